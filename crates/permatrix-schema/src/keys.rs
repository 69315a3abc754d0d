//! Duplicate keys, of which Helm sends only the last.

use permatrix_value::Site;
use permatrix_yaml::Entry;
use rustc_hash::FxHashMap;

use crate::fault::FaultKind;
use crate::place::Place;
use crate::report::Report;

/// Up to here comparing all pairs beats a hash table.
const FEW: usize = 32;

/// Visits the entries of a mapping that reach the server, and reports the others.
pub fn each_entry<'n>(
    at: &Place<'n, '_>,
    report: &mut Report,
    mut visit: impl FnMut(&'n [u8], &Place<'n, '_>, &mut Report),
) {
    let entries = at.entries();
    let last_of: Option<FxHashMap<&[u8], &Entry>> = (entries.len() > FEW)
        .then(|| entries.iter().map(|entry| (entry.key.as_bytes(), entry)).collect());
    for (index, entry) in entries.iter().enumerate() {
        let winner = match &last_of {
            Some(last_of) => {
                last_of.get(&*entry.key).copied().filter(|it| !std::ptr::eq(*it, entry))
            }
            None => entries[index + 1..].iter().rfind(|later| later.key == entry.key),
        };
        match winner {
            None => visit(&entry.key, &at.entry(entry), report),
            Some(winner) if is_merged(at, entry.site) || is_merged(at, winner.site) => {}
            Some(winner) => {
                let clause = "is written twice, and only the last one counts";
                report.add(FaultKind::DuplicateKey, &at.entry(winner), Some(entry.site), &clause);
            }
        }
    }
}

/// What `<<: *anchor` brings in is meant to be overridden. It is written above the mapping.
fn is_merged(mapping: &Place, key: Site) -> bool {
    mapping.node.is_some_and(|node| {
        key.line < node.site.line && Site { line: key.line, ..node.site } == key
    })
}

/// The only check for a place that takes anything.
pub fn check_untyped(at: &Place, report: &mut Report) {
    each_entry(at, report, |_, value, report| check_untyped(value, report));
    at.items().for_each(|item| check_untyped(&item, report));
}
