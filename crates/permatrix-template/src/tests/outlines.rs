//! The documents that a file can print, each as its kind and its keys among those of RBAC.

use super::cases::{FILE, assert_snapshots, library};
use crate::outline::{DocumentOutline, Outliner};

#[test]
fn kinds_and_keys() {
    assert_snapshots("outlines", |_, case| {
        let library = library(&[case]);
        let mut outliner = Outliner::new(
            &library,
            &["rules", "roleRef", "subjects"],
            &["rule", "Rule", "roleRef"],
        );
        let Some(outlines) = outliner.outlines(&FILE.into()) else { return "unknown".into() };
        let line = |DocumentOutline { kind, keys }: &DocumentOutline| {
            format!("{} with {keys:?}", kind.as_ref().map_or("any kind".into(), |it| it.text()))
        };
        Vec::from_iter(outlines.iter().map(line)).join("\n")
    });
}
