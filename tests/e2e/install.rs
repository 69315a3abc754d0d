//! `completions` and `man`.

use std::fs;

use tempfile::TempDir;

use crate::support::{assert_contains, permatrix};

#[test]
fn each_shell_completes_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = permatrix(&["completions", shell]).success();
        assert_contains(&script, "analyze");
        assert_contains(&script, "kube-version");
    }
    assert_contains(&permatrix(&["completions", "csh"]).refusal(), "bash");
}

#[test]
fn each_command_has_a_man_page_with_its_examples() {
    let prefix = TempDir::new().unwrap();
    let folder = prefix.path().join("man/man1");
    permatrix(&["man", folder.to_str().unwrap()]).success();
    let page = |name| fs::read_to_string(folder.join(name)).unwrap();
    assert_contains(&page("permatrix.1"), "permatrix\\-analyze(1)");
    assert_contains(&page("permatrix-check.1"), "permatrix check ./chart");
}

#[test]
fn a_man_folder_that_cannot_be_made_is_named() {
    assert_contains(&permatrix(&["man", "Cargo.toml/man1"]).refusal(), "Cargo.toml/man1: ");
}
