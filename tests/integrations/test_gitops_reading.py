"""`releases` where it takes the real kustomize, flux or helmfile, and held against the last two."""

import json
import sys

import pytest

from chart_server import NAME
from gitops import application, data, flux, helm_release, kustomization
from support import BINARY, PLAIN, ROOT, run

NO_TOOLS = {"PATH": PLAIN["PATH"]}


def agrees(fleet, *flags):
    script = ROOT / "scripts/compare_releases.py"
    return run(
        sys.executable, script, fleet.path, "--permatrix", BINARY, *flags, env=fleet.env
    ).stdout


def patch(kind, **operation):
    return {"target": {"kind": kind}, "patch": json.dumps([{"op": "add"} | operation])}


@pytest.fixture
def overlays(fleet):
    """Two clusters over one base, with all that a Kustomization can do to it."""
    values = {"replicas": "${REPLICAS:=1}", "host": "${NAME^^}.${UNSET}", "kept": "$${NAME}"}
    release = helm_release(
        "1.0.0", values=values, valuesFrom=[{"kind": "ConfigMap", "name": "shop"}]
    )
    fleet.put("apps/base/shop.yaml", fleet.store(), release)
    reference = {
        "kind": "ConfigMap",
        "version": "v1",
        "fieldSpecs": [{"path": "spec/valuesFrom/name", "kind": "HelmRelease"}],
    }
    fleet.put("apps/base/names.yaml", {"nameReference": [reference]})
    fleet.write("apps/base/values.yaml", "replicas: 9\nbase: true\n")
    generator = {"name": "shop", "namespace": "apps", "files": ["values.yaml"]}
    fleet.put(
        "apps/base/kustomization.yaml",
        {
            "resources": ["shop.yaml"],
            "configMapGenerator": [generator],
            "configurations": ["names.yaml"],
        },
    )
    component = {"apiVersion": "kustomize.config.k8s.io/v1alpha1", "kind": "Component"}
    fleet.put(
        "parts/audit/kustomization.yaml",
        component | {"patches": [patch("HelmRelease", path="/spec/values/audit", value=True)]},
    )
    fleet.put(
        "apps/prod/kustomization.yaml",
        {
            "resources": ["../base"],
            "patches": [patch("HelmRelease", path="/spec/chart/spec/version", value="2.0.0")],
        },
    )
    prod = kustomization(
        "apps",
        "./apps/prod",
        targetNamespace="live",
        components=["../../parts/audit"],
        postBuild={"substitute": {"NAME": "p", "REPLICAS": "3"}},
    )
    fleet.put("clusters/prod/apps.yaml", prod, kustomization("infra", "./infra"))
    named = [patch("HelmRelease", path="/spec/targetNamespace", value="test")]
    fleet.put(
        "clusters/staging/apps.yaml",
        kustomization(
            "apps", "./apps/base", patches=named, postBuild={"substitute": {"NAME": "s"}}
        ),
    )
    fleet.put("infra/deep/down/store.yaml", fleet.store("infra"))
    written = json.dumps(
        flux(
            "HelmRelease",
            "db",
            "infra",
            releaseName="data",
            chart=release["spec"]["chart"],
            values={"a": "NO"},
        )
    )
    fleet.write(
        "infra/db.yaml",
        "\ufeff# No kustomization here.\r\n---\r\n" + written.replace('"NO"', "no") + "\r\n---\r\n",
    )
    return fleet


def test_flux_builds_the_same(overlays):
    assert "3 releases judged, 0 differences" in agrees(
        overlays, "--flux=clusters/prod", "--flux=clusters/staging"
    )
    releases = overlays.releases()
    assert list(releases) == [
        "clusters/prod: infra/data",
        "clusters/prod: live/shop",
        "clusters/staging: test/test-shop",
    ]
    prod = releases["clusters/prod: live/shop"]
    assert prod["values"] == {
        "replicas": 3,
        "host": "P.",
        "kept": "${NAME}",
        "base": True,
        "audit": True,
    }
    assert (prod["file"], prod["line"]) == ("apps/base/shop.yaml", 9)


def test_a_change_to_an_overlay_touches_its_cluster_alone(overlays):
    overlays.commit()
    overlays.replace("parts/audit/kustomization.yaml", "values/audit", "values/nodes")
    assert [it["id"] for it in overlays.diff(status=1)["releases"]] == ["clusters/prod: live/shop"]


def test_a_missing_program_is_asked_for_only_where_it_is_needed(overlays):
    report = overlays.report("releases", ".", env=NO_TOOLS)
    assert [it["name"] for it in report["releases"]] == ["data"]
    assert [it["file"] for it in report["unread"]] == [
        "clusters/prod/apps.yaml",
        "clusters/staging/apps.yaml",
    ]
    assert all("brew install kustomize" in it["reason"] for it in report["unread"])


def test_a_patched_role_keeps_its_lines(fleet):
    fleet.put("clusters/prod/apps.yaml", kustomization("apps", "./apps", targetNamespace="live"))
    rbac = "apiVersion: rbac.authorization.k8s.io/v1\nmetadata: {name: a}\n"
    binding = (
        "kind: RoleBinding\nroleRef: {kind: Role, name: a}\nsubjects: [{kind: Group, name: devs}]\n"
    )
    rules = "rules:\n  # Why.\n  - apiGroups: ['']\n    resources: [secrets]\n    verbs: [get]\n"
    fleet.write("apps/rbac.yaml", f"{rbac}{binding}---\n{rbac}kind: Role\n{rules}")
    [held] = fleet.report("list", ".")["permissions"]
    assert (held["namespace"], held["sources"]) == (
        "live",
        [{"file": "apps/rbac.yaml", "line": 12}],
    )


def test_kustomize_runs_no_plugin_and_reads_nothing_from_elsewhere(fleet):
    marker, outside = fleet.path.parent / "ran", fleet.path.parent / "outside.yaml"
    outside.write_text("password: hunter2")
    fleet.write("app/run.sh", f"#!/bin/sh\ntouch {marker}\n")
    (fleet.path / "app/run.sh").chmod(0o755)
    function = {"config.kubernetes.io/function": "exec: {path: ./run.sh}"}
    fleet.put(
        "app/plugin.yaml",
        {
            "apiVersion": "example.com/v1",
            "kind": "Make",
            "metadata": {"name": "a", "annotations": function},
        },
    )
    fleet.put(
        "app/shop.yaml",
        fleet.store(),
        helm_release("1.0.0", valuesFrom=[{"kind": "ConfigMap", "name": "shop"}]),
    )
    (fleet.path / "app/link.yaml").symlink_to(outside)
    for more, reason in [
        ({"generators": ["plugin.yaml"]}, "runs the plugin Make"),
        ({"components": [f"{fleet.server.url}/base"]}, "not fetched"),
        ({"helmCharts": [{"name": NAME, "repo": fleet.server.url}]}, "inflates Helm charts"),
        ({"patches": [{"PATH": f"{fleet.server.url}/patch.yaml"}]}, "no file of the repository"),
        *(
            (
                {"configMapGenerator": [{"name": "shop", "files": [f"values.yaml={it}"]}]},
                "no file of the repository",
            )
            for it in (outside, "../../outside.yaml", "link.yaml")
        ),
    ]:
        fleet.put("app/kustomization.yaml", {"resources": ["shop.yaml"]} | more)
        assert reason in fleet.unread("--allow-exec")[0]
    assert not marker.exists()
    assert fleet.server.requests == []


def test_an_application_builds_its_kustomization(fleet):
    fleet.put("base/shop.yaml", fleet.store(), helm_release("1.0.0"), data("ConfigMap", "a", {}))
    fleet.put("base/kustomization.yaml", {"resources": ["shop.yaml"]})
    settings = {
        "namespace": "live",
        "patches": [patch("HelmRelease", path="/spec/releaseName", value="store")],
    }
    fleet.put(
        "root.yaml",
        application(
            source={"repoURL": "https://git.example/a", "path": "base", "kustomize": settings}
        ),
    )
    assert list(fleet.releases()) == ["live/store"]


def helmfile(fleet, file, text):
    fleet.write(
        file,
        f"repositories: [{{name: store, url: '{fleet.server.oci}'}}]\n{text}".replace(
            "oci://", ""
        ).replace("'}]", "', oci: true}]", 1),
    )


def test_a_helmfile_without_templates_needs_no_leave(fleet):
    fleet.put(
        "envs.yaml",
        {
            "environments": {
                "prod": {"values": [{"db": {"enabled": True}}]},
                "test": {"values": [{"db": {"enabled": False}}]},
            }
        },
    )
    fleet.write("shop.yaml", "audit: yes\nnote: '{{ .Release.Name }}'\n")
    shop = (
        f"{{name: shop, chart: store/{NAME}, version: ^1, "
        "inherit: [{template: usual}], set: [{name: a.b, value: 1.10}]}"
    )
    db = f"{{name: db, chart: store/{NAME}, version: 2.0.0, condition: db.enabled}}"
    helmfile(
        fleet,
        "helmfile.yaml",
        f"# {{{{ a comment }}}}\nbases: [envs.yaml]\n"
        f"templates: {{usual: {{namespace: apps, values: [shop.yaml]}}}}\n"
        f"releases: [{shop}, {db}]\n",
    )
    locked = [
        {"name": NAME, "repository": fleet.server.oci, "version": it} for it in ("1.0.0", "2.0.0")
    ]
    fleet.put("helmfile.lock", {"version": "1.5.2", "dependencies": locked})
    releases = fleet.releases()
    assert list(releases) == ["prod: apps/shop", "prod: default/db", "test: apps/shop"]
    assert releases["test: apps/shop"]["values"] == {
        "audit": True,
        "note": "{{ .Release.Name }}",
        "a": {"b": "1.10"},
    }
    assert "2 releases judged, 0 differences" in agrees(
        fleet, "--environment=prod", "--helmfile", "helmfile.yaml"
    )
    assert fleet.server.requests == []
    assert "brew install helmfile" in fleet.unread(env=NO_TOOLS)[0]


@pytest.mark.parametrize(
    ("file", "release", "other"),
    [
        ("helmfile.yaml.gotmpl", "labels: {a: 'RUN'}", ""),
        ("helmfile.yaml", "values: [values.yaml.gotmpl]", "a: 'RUN'"),
        ("helmfile.yaml", "hooks: [{events: [prepare], command: touch, args: [MARKER]}]", ""),
        ("helmfile.yaml", 'namespace: "ESCAPED"', ""),
    ],
)
def test_nothing_of_a_helmfile_runs_without_leave(fleet, file, release, other):
    marker = fleet.path.parent / "ran"
    call = "{{ exec `touch` (list `MARKER`) }}"

    def filled(text):
        return (
            text.replace("RUN", call)
            .replace("ESCAPED", call.replace("{", "\\x7b"))
            .replace("MARKER", str(marker))
        )

    fleet.write("values.yaml.gotmpl", filled(other))
    helmfile(
        fleet,
        file,
        filled(f"releases: [{{name: shop, chart: store/{NAME}, version: 1.0.0, {release}}}]\n"),
    )
    assert "--allow-exec" in fleet.unread()[0]
    assert not marker.exists()
    assert len(fleet.releases("--allow-exec")) == 1
    assert marker.exists()


def test_templates_give_each_environment_its_values(fleet):
    fleet.write("shop.yaml.gotmpl", 'audit: {{ .Values.audit }}\nlogin: {{ env "CI_TOKEN" }}\n')
    helmfile(
        fleet,
        "apps/helmfile.yaml",
        f"releases: [{{name: shop, chart: store/{NAME}, version: 2.0.0, "
        "values: [../shop.yaml.gotmpl]}]\n",
    )
    fleet.replace(
        "apps/helmfile.yaml",
        "repositories",
        "environments: {prod: {}, test: {}}\n---\nrepositories",
    )
    environments = (
        "environments:\n  prod: {values: [{audit: true}]}\n  test: {values: [{audit: false}]}\n"
    )
    fleet.write(
        "helmfile.yaml.gotmpl",
        environments
        + "---\nhelmfiles:\n  - {path: apps/helmfile.yaml, values: [{{ toJson .Values }}]}\n",
    )
    releases = fleet.releases("--allow-exec", env={"CI_TOKEN": "hunter2"})
    assert {key: it["values"] for key, it in releases.items()} == {
        "prod: default/shop": {"audit": True, "login": "***"},
        "test: default/shop": {"audit": False, "login": "***"},
    }
    fleet.commit()
    fleet.replace("helmfile.yaml.gotmpl", "audit: false", "audit: true")
    assert [
        it["id"] for it in fleet.diff("--allow-exec", "--plain-http", status=1)["releases"]
    ] == ["test: default/shop"]
    assert "--allow-exec" in fleet.diff(status=1)["notes"][0]["message"]


def test_the_default_environment_counts_and_a_misspelt_one_is_named(fleet):
    release = f"releases: [{{name: shop, chart: store/{NAME}, version: 2.0.0}}]\n"
    helmfile(fleet, "helmfile.yaml", release)
    fleet.replace("helmfile.yaml", "repositories", "environments: {prod: {}}\n---\nrepositories")
    assert list(fleet.releases()) == ["default/shop", "prod: default/shop"]
    assert list(fleet.releases("--environment=prod")) == ["prod: default/shop"]
    assert "no helmfile declares it" in fleet.unread("--environment=prdo")[0]


def test_a_patch_for_a_part_that_is_left_out_is_a_change(fleet):
    fleet.put("clusters/prod/apps.yaml", kustomization("apps", "./apps"))
    fleet.put("apps/kustomization.yaml", {"resources": ["a.yaml", f"{fleet.server.url}/base"]})
    fleet.put("apps/a.yaml", data("ConfigMap", "a", {}))
    fleet.commit()
    fleet.put("apps/a.yaml", data("ConfigMap", "a", {"b": "c"}))
    fleet.diff(status=0)
    fleet.put(
        "clusters/prod/apps.yaml",
        kustomization("apps", "./apps", patches=[patch("ClusterRole", path="/rules/-", value={})]),
    )
    fleet.diff(status=1)


def test_kustomize_gives_no_secret_away(fleet):
    values = {"password": "x", "db": "postgres://me:hunter2@db"}
    fleet.put(
        "shop.yaml",
        fleet.store(),
        helm_release("1.0.0", values=values),
        data("Secret", "a", {"it": "hunter2"}),
    )
    copy = {
        "source": {"kind": "Secret", "fieldPath": "stringData.it"},
        "targets": [{"select": {"kind": "HelmRelease"}, "fieldPaths": ["spec.values.password"]}],
    }
    fleet.put("kustomization.yaml", {"resources": ["shop.yaml"], "replacements": [copy]})
    assert fleet.releases()["apps/shop"]["values"] == {"password": "***", "db": "postgres://***@db"}
    fleet.put(
        "kustomization.yaml",
        {
            "resources": ["shop.yaml"],
            "secretGenerator": [{"name": "b", "literals": ["a=hunter2", "hunter2"]}],
        },
    )
    assert "hunter2" not in fleet.unread()[0]
