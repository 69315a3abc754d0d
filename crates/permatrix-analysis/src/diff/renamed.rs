//! Tells an account that got another name from one that went and one that came.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_rbac::{Permission, Subject};

use super::candidates::Candidate;
use super::pair::{Pair, View};
use super::{Direction, Evidence, Renamed};

/// A permission without its holder, and where it changes.
type ChangedAction = (Permission, Cond);

/// Marks the candidates that merely follow the name. It takes most of both accounts' permissions.
pub(super) fn find(
    pair: &Pair<'_>,
    views: &[View<'_>; 2],
    candidates: &mut [Candidate<'_>],
) -> Vec<Renamed> {
    let holders = |direction: Direction| {
        let mut holders = BTreeMap::<Subject, BTreeSet<ChangedAction>>::new();
        let other = &views[direction.sides().1];
        for candidate in candidates.iter().filter(|it| it.direction == direction) {
            let usual = &candidate.usual;
            let is_shown = candidate.evidence != Evidence::Unconfirmed;
            if is_shown && is_own(&usual.subject) && other.of_subject(usual).next().is_none() {
                holders.entry(usual.subject.clone()).or_default().insert(action(candidate));
            }
        }
        holders
    };
    let (gone, mut come) = (holders(Direction::Lost), holders(Direction::Gained));
    let mut found = Vec::new();
    for (from, had) in gone {
        let alike = come.iter().filter_map(|(to, has)| {
            let shared = &had & has;
            let is_alike = (&from.kind, &from.namespace) == (&to.kind, &to.namespace);
            (is_alike && 2 * shared.len() > had.len().max(has.len())).then(|| (to.clone(), shared))
        });
        let Some((to, shared)) = alike.max_by_key(|(_, shared)| shared.len()) else { continue };
        // An account that the other side has too did not move: it lost or gained its binding.
        let is_on_both_sides = |subject: &Subject| {
            let own = candidates.iter().filter(|it| it.usual.subject == *subject);
            own.min_by_key(|it| it.configuration.len()).is_some_and(|it| {
                pair.has_account(it.direction.sides().1, &it.permission.subject, &it.configuration)
            })
        };
        if !from.is_unbound_role() && [&from, &to].into_iter().any(is_on_both_sides) {
            continue;
        }
        come.remove(&to);
        for candidate in candidates.iter_mut() {
            candidate.is_renamed |= [&from, &to].contains(&&candidate.usual.subject)
                && shared.contains(&action(candidate));
        }
        found.push(Renamed { from, to, permissions: shared.len() });
    }
    found
}

/// Another user or group is somebody else, and every pod of a namespace may run as `default`.
fn is_own(subject: &Subject) -> bool {
    subject.is_unbound_role() || &*subject.kind == "ServiceAccount" && &*subject.name != "default"
}

fn action(candidate: &Candidate<'_>) -> ChangedAction {
    (candidate.usual.without_subject(), candidate.when & candidate.care)
}
