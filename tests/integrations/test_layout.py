"""scripts/layout.py refuses what the architecture forbids."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/layout.py"


def faults(folder, files, name="permatrix-fetch", dependencies=""):
    (folder / "Cargo.toml").write_text(f'[package]\nname = "{name}"\n{dependencies}')
    for path, text in {"lib.rs": "", **files}.items():
        (folder / "src" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "src" / path).write_text(text)
    run = subprocess.run([sys.executable, SCRIPT, folder], capture_output=True, text=True)
    assert (run.stderr, run.returncode) == ("", 1 if run.stdout else 0)
    return run.stdout


@pytest.mark.parametrize("section", ["dependencies", "dev-dependencies"])
def test_a_crate_may_only_use_those_beneath_it(tmp_path, section):
    assert faults(tmp_path, {}, dependencies=f"[{section}]\npermatrix-cond.workspace = true") == ""
    upward = faults(tmp_path, {}, dependencies=f"[{section}]\npermatrix-rbac.workspace = true")
    assert "permatrix-fetch may not depend on permatrix-rbac" in upward


def test_a_new_crate_needs_a_place(tmp_path):
    assert "has no place" in faults(tmp_path, {}, name="permatrix-new")


@pytest.mark.parametrize(
    "files",
    [
        {"a.rs": "use crate::b::B;", "b.rs": "use crate::{a::{A, C as D}};"},
        {"a.rs": "fn f() { crate::b::g() }", "b/mod.rs": "", "b/c.rs": "use super::super::a::A;"},
        {"m/mod.rs": "pub use b::B;", "m/a.rs": "use super::B;", "m/b.rs": "use super::a::A;"},
    ],
)
def test_a_circle_is_found_however_it_is_spelt(tmp_path, files):
    assert "a circle of" in faults(tmp_path, files)


def test_an_import_through_the_root_is_refused(tmp_path):
    files = {"lib.rs": "pub use b::B;", "a.rs": "use crate::B;", "b.rs": ""}
    assert "goes through the crate's root" in faults(tmp_path, files)


def test_comments_strings_and_submodules_make_no_circle(tmp_path):
    files = {
        "a/mod.rs": "use inner::I; use crate::b::B;",
        "a/inner.rs": "use super::A;",
        "b.rs": '// crate::a::A\nconst TEXT: &str = "crate::a::A";',
    }
    assert faults(tmp_path, files) == ""
