//! Which findings a change brings, and which the chart had before.

use std::collections::BTreeSet;

use permatrix_chart::source::versioned;

use super::finding::{Excerpt, Finding};

type Likeness = fn(&Finding, &Finding) -> bool;

/// The ways in which a finding can be an old one, the surest first. Each old finding answers for one
/// new one, so a looser way only pairs a finding that has come with one that has gone.
const LIKENESSES: [Likeness; 5] = [
    |old, new| old.fingerprint == new.fingerprint && old.message == new.message,
    |old, new| old.fingerprint == new.fingerprint,
    is_rewritten_or_moved,
    is_led_by_another_line,
    has_shrunk,
];

/// What identifies a finding while its line stays as it is.
pub(super) fn fingerprint(rule: &str, place: &Excerpt, cause: &str) -> String {
    [rule, &unversioned(&place.location.file), place.excerpt.trim(), cause].join("|")
}

/// Drops the findings that `old` has too, at the same severity or a higher one.
pub(super) fn keep_new(findings: &mut Vec<Finding>, old: &[Finding]) {
    let mut unmatched: Vec<&Finding> = old.iter().collect();
    for is_alike in LIKENESSES {
        findings.retain(|new| {
            let is_same = |old: &&Finding| {
                old.rule == new.rule && old.severity >= new.severity && is_alike(old, new)
            };
            unmatched.iter().position(is_same).map(|at| unmatched.remove(at)).is_none()
        });
    }
}

/// It says the same, and has kept its file, its line's text or its witness.
fn is_rewritten_or_moved(old: &Finding, new: &Finding) -> bool {
    let (was, is) = (old.anchor(), new.anchor());
    old.message == new.message
        && cause(old) == cause(new)
        && (unversioned(&was.location.file) == unversioned(&is.location.file)
            || was.excerpt.trim() == is.excerpt.trim()
            || old.witness == new.witness && !new.witness.is_empty())
}

/// One cause shows on several lines, and the witness decides which of them comes first.
fn is_led_by_another_line(old: &Finding, new: &Finding) -> bool {
    let lists = |finding: &Finding, place| finding.places().any(|it| is_same_line(it, place));
    cause(old) == cause(new) && (lists(old, new.anchor()) || lists(new, old.anchor()))
}

/// It was about several resources or verbs, and some of those are gone.
fn has_shrunk(old: &Finding, new: &Finding) -> bool {
    let [was, is] = [old, new].map(|it| BTreeSet::from_iter(cause(it).split([' ', ','])));
    is.len() < was.len()
        && is.is_subset(&was)
        && old.places().any(|was| new.places().any(|is| is_same_line(was, is)))
}

fn is_same_line(one: &Excerpt, other: &Excerpt) -> bool {
    one.excerpt.trim() == other.excerpt.trim()
        && unversioned(&one.location.file) == unversioned(&other.location.file)
}

pub(super) fn cause(finding: &Finding) -> &str {
    let start = fingerprint(finding.rule, finding.anchor(), "");
    finding.fingerprint.strip_prefix(&start).unwrap_or(&finding.fingerprint)
}

/// The path with `db` for each `db-1.2.3.tgz`, so that it outlasts an update of a subchart.
fn unversioned(path: &str) -> String {
    let folders = path.split('/').map(|folder| match versioned(folder) {
        Some((name, _)) => name,
        None => folder.strip_suffix(".tgz").unwrap_or(folder),
    });
    folders.collect::<Vec<_>>().join("/")
}

#[cfg(test)]
mod tests {
    use super::unversioned;

    #[test]
    fn a_packed_subchart_loses_its_version_and_nothing_else() {
        let path = unversioned("charts/s3-2-db-1.2.3-rc.1.tgz/templates/role-1.0.yaml");
        assert_eq!(path, "charts/s3-2-db/templates/role-1.0.yaml");
    }
}
