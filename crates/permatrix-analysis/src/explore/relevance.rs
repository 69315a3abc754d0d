//! Which template files may hold RBAC objects. Only their tests, and those that lead to a failure or
//! change shared state, can affect a permission; the others need not vary.

use memchr::memmem;
use permatrix_chart::manifests::is_manifest_file;
use permatrix_chart::{Program, Step};

use super::Breadth;

const RBAC_WORDS: [&str; 5] =
    ["rbac.authorization", "ClusterRole", "RoleBinding", "kind: Role", "kind: \"Role"];

pub(super) fn may_hold_rbac(program: &Program, step: &Step, breadth: Breadth) -> bool {
    if !is_manifest_file(&step.name.text()) {
        return false;
    }
    let sources = program.library.reachable_sources(&step.name);
    let mentions =
        |word: &str| sources.iter().any(|source| memmem::find(source, word.as_bytes()).is_some());
    let after_line_start = |start: &str, test: fn(&[u8]) -> bool| {
        sources.iter().any(|source| {
            let at_line_start = |at: &usize| *at == 0 || source[at - 1] == b'\n';
            memmem::find_iter(source, start)
                .filter(at_line_start)
                .any(|at| test(source[at + start.len()..].trim_ascii_start()))
        })
    };
    let is_literal: fn(&[u8]) -> bool = |rest| rest.first().is_some_and(u8::is_ascii_alphabetic);
    let prints_value: fn(&[u8]) -> bool = |rest| {
        let action = rest
            .strip_prefix(b"{{")
            .map(|action| &action[..memmem::find(action, b"}}").unwrap_or(0)]);
        action.is_some_and(|action| {
            ["toYaml", "tpl"].iter().any(|name| memmem::find(action, name.as_bytes()).is_some())
        })
    };
    let says_what_it_is =
        after_line_start("kind:", is_literal) || after_line_start("apiVersion:", is_literal);
    !says_what_it_is
        || after_line_start("---", prints_value)
        || !after_line_start("kind:", |rest| rest.starts_with(b"CustomResourceDefinition"))
            && RBAC_WORDS.into_iter().any(mentions)
        || after_line_start("apiVersion:", |rest| rest.starts_with(b"rbac."))
        || breadth == Breadth::Workloads && mentions("kind: ServiceAccount")
}
