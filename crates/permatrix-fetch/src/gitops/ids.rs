//! What reports call each release.

use std::collections::BTreeSet;

use super::object::or;
use super::release::{DeclaredRelease, Tool};

/// Gives each release its id, and sorts them.
pub(super) fn assign(releases: &mut Vec<DeclaredRelease>) {
    let short = |it: &DeclaredRelease| {
        let own = match it.tool {
            Tool::Manifests => it.chart().name.clone(),
            _ => format!("{}/{}", it.settings.namespace, it.settings.release),
        };
        if it.is_passed_over {
            format!("{own} (not applied)")
        } else if it.cluster().is_empty() {
            own
        } else {
            format!("{}: {own}", it.cluster())
        }
    };
    releases.iter_mut().for_each(|it| it.id = short(it));
    releases.sort_by_cached_key(|it| {
        (it.id.clone(), it.file.clone(), it.line, it.placement.owner.clone())
    });
    releases.dedup_by(|one, other| {
        (&one.id, &one.file, one.line) == (&other.id, &other.file, other.line)
            && one.digest() == other.digest()
    });
    for namesakes in
        releases.chunk_by_mut(|one, other| one.id == other.id).filter(|it| it.len() > 1)
    {
        let marks: [fn(&DeclaredRelease) -> &str; 3] =
            [|it| &it.file, |it| &it.chart().name, |it| &it.placement.owner];
        let is_telling = |mark: &&fn(&DeclaredRelease) -> &str| {
            BTreeSet::from_iter(namesakes.iter().map(mark)).len() == namesakes.len()
        };
        let mark = marks.iter().find(is_telling);
        for (number, release) in (1..).zip(namesakes) {
            release.id = format!(
                "{} ({})",
                release.id,
                or(mark.map_or("", |it| it(release)), &number.to_string())
            );
        }
    }
}
