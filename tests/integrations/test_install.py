"""Each way to install gives a binary that does the main job outside the checkout."""

import shutil

import pytest

from support import CHART, ROOT, WITH_CARGO, run

# Dependencies that the tests and lints have compiled are not compiled again.
TARGET = f"--target-dir={ROOT / 'target'}"


def assert_analyzes(binary, folder):
    shutil.copytree(CHART, folder / "chart")
    assert "crds.maintain" in run(binary, "analyze", "chart", cwd=folder).stdout


def test_the_archive_has_a_working_binary(unpacked, tmp_path):
    assert_analyzes(unpacked / "bin/permatrix", tmp_path)


def test_the_archive_has_man_pages_that_man_reads(unpacked):
    page = run("man", "--warnings", "-M", unpacked / "share/man", "permatrix-analyze")
    assert "--kube-version" in page.stdout
    assert page.stderr == ""


def test_the_archive_has_completions_that_bash_runs(unpacked):
    script = """
        source "$1"
        COMP_WORDS=(permatrix check --fail-on w) COMP_CWORD=3
        _permatrix permatrix w --fail-on
        echo "${COMPREPLY[@]}"
    """
    completions = unpacked / "share/bash-completion/completions/permatrix"
    assert run("bash", "-c", script, "bash", completions).stdout == "warning\n"


@pytest.mark.builds
def test_cargo_installs_from_a_git_url(project, tmp_path):
    install = ["cargo", "install", "--locked", "--git", f"file://{project.path}", "permatrix"]
    run(*install, "--debug", TARGET, "--root", tmp_path, cwd=tmp_path, env=WITH_CARGO)
    assert_analyzes(tmp_path / "bin/permatrix", tmp_path)


@pytest.mark.builds
def test_the_packaged_crates_need_no_file_outside_them(project, tmp_path):
    # Checked together, which is far quicker than the build of each that `make package` does.
    package = ["cargo", "package", "--workspace", "--locked", "--no-verify"]
    run(*package, "--target-dir", tmp_path, cwd=project.path, env=WITH_CARGO)
    unpacked = tmp_path / "unpacked"
    patches = []
    for crate in (tmp_path / "package").glob("*.crate"):
        name = crate.stem.rpartition("-")[0]
        folder = unpacked / "crates" / name
        folder.mkdir(parents=True)
        run("tar", "-xzmf", crate, "-C", folder, "--strip-components=1")
        assert (folder / "LICENSE").is_file()
        patches.append(f'{name} = {{ path = "crates/{name}" }}\n')
    workspace = (ROOT / "Cargo.toml").read_text() + "\n[patch.crates-io]\n" + "".join(patches)
    (unpacked / "Cargo.toml").write_text(workspace)
    shutil.copy(ROOT / "Cargo.lock", unpacked)
    run("cargo", "check", "--workspace", TARGET, cwd=unpacked, env=WITH_CARGO)
