"""The plugin under the real Helm 3 and Helm 4."""

import json
import shutil
from functools import partial

import pytest
import yaml

from support import BINARY, CHART, HELMS, OLDEST_HELM, ROOT, WITH_CARGO, Repository, run


class Helm:
    def __init__(self, major, home):
        self.major = major
        self.home = home
        self.env = {"HOME": str(home), "PERMATRIX": str(BINARY)}

    def __call__(self, *args, **options):
        return run(HELMS[self.major], *args, cwd=self.home, env=self.env, **options)

    def install(self, source, **options):
        # Helm 4 refuses a git URL otherwise, as only an archive can carry a signature.
        unsigned = ["--verify=false"] if self.major == 4 else []
        return self("plugin", "install", source, *unsigned, **options)


@pytest.fixture(params=HELMS)
def helm(request, tmp_path):
    (tmp_path / "my home").mkdir()
    return Helm(request.param, tmp_path / "my home")


@pytest.fixture
def plugin(helm, project):
    helm.install(f"file://{project.path}")
    return lambda *args, **options: helm("permatrix", *args, **options)


def namespaces(listing):
    return {it["subject"]["namespace"] for it in json.loads(listing.stdout)["permissions"]}


def test_prints_what_the_binary_prints(plugin, tmp_path):
    assert plugin("analyze", CHART).stdout == run(BINARY, "analyze", CHART).stdout
    chart = Repository(tmp_path / "web")
    chart.add_small_chart(".")
    chart.break_service(".")
    assert "invalid-object" in plugin("lint", chart.path, status=1).stdout


def test_has_the_version_of_the_binary(plugin):
    version = yaml.safe_load((ROOT / "plugin.yaml").read_text())["version"]
    assert plugin("--version").stdout == f"permatrix {version}\n"


def test_gets_the_namespace_that_helm_keeps_for_itself(plugin):
    for flags in (["-n", "ops"], ["--namespace", "ops"], ["--namespace=ops", "--debug"]):
        assert namespaces(plugin("list", CHART, "--format=json", *flags)) == {"ops"}
    assert namespaces(plugin("list", CHART, "--format=json")) == {"default"}


def test_renders_as_the_helm_that_runs_it(helm, plugin):
    chart = ROOT / "charts-testdata/storefront"
    assert plugin("render", chart).stdout == helm("template", chart).stdout
    other = f"--helm-version={7 - helm.major}"
    assert plugin("render", chart, other).stdout != helm("template", chart).stdout


def test_passes_on_standard_input_and_the_exit_status(plugin):
    assert "secrets" in plugin("list", CHART, "-f", "-", stdin="sources: [secret]").stdout
    plugin("matrix", CHART, "--fail-on-diff", status=1)
    assert "nowhere" in plugin("analyze", "./nowhere", status=2).stderr


def test_uses_the_binary_on_path_and_survives_an_update(helm, project):
    (helm.home / "bin").mkdir()
    (helm.home / "bin/permatrix").symlink_to(BINARY)
    helm.env |= {"PERMATRIX": "", "PATH": f"{helm.home}/bin:/usr/bin:/bin"}
    helm.install(f"file://{project.path}")
    helm("plugin", "update", "permatrix")
    assert "crds.maintain" in helm("permatrix", "analyze", CHART).stdout


def test_installing_says_what_is_missing(helm, project):
    (helm.home / "bin").mkdir()
    for program in ("sh", "git"):
        (helm.home / "bin" / program).symlink_to(shutil.which(program))
    helm.env |= {"PERMATRIX": "", "PATH": str(helm.home / "bin")}
    assert "no cargo to build it" in helm.install(project.path, status=1).stderr


def test_the_oldest_helm_runs_it_and_keeps_the_other_plugins(project, tmp_path):
    helm = partial(run, OLDEST_HELM, env={"HOME": str(tmp_path), "PERMATRIX": str(BINARY)})
    (tmp_path / "other").mkdir()
    (tmp_path / "other/plugin.yaml").write_text("name: other\ncommand: echo works\n")
    helm("plugin", "install", tmp_path / "other")
    assert "permatrix " in helm("plugin", "install", f"file://{project.path}").stdout
    helm("plugin", "update", "permatrix")
    assert helm("other").stdout == "works\n"
    chart = ROOT / "charts-testdata/storefront"
    as_helm_3 = run(BINARY, "render", chart, "--helm-version=3", "--namespace=ops")
    assert helm("permatrix", "render", chart, "-n", "ops").stdout == as_helm_3.stdout


def test_an_unpacked_archive_is_a_plugin_that_needs_no_shell(helm, unpacked):
    helm.env |= {"PERMATRIX": "", "PATH": ""}
    helm.install(unpacked)
    assert "crds.maintain" in helm("permatrix", "analyze", CHART).stdout


@pytest.mark.builds
def test_a_checkout_builds_its_own_binary(helm):
    # With its own bin/ first on PATH, the script finds only itself.
    helm.env = WITH_CARGO | {"HOME": str(helm.home), "PATH": f"{ROOT}/bin:{WITH_CARGO['PATH']}"}
    helm.install(ROOT)
    assert "crds.maintain" in helm("permatrix", "analyze", CHART).stdout
