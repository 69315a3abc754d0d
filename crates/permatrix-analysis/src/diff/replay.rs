//! Finds a witness for each candidate, and believes it only once the renderer agrees.

use permatrix_explore::{Attempt, SearchLimits, WitnessSearch};
use permatrix_rbac::Coverage;

use super::Evidence;
use super::candidates::Candidate;
use super::pair::{NEW, OLD, Pair};

const LIMITS: SearchLimits = SearchLimits::replays(4);

pub(super) fn confirm(pair: &Pair<'_>, candidates: &mut [Candidate<'_>]) {
    let open =
        Vec::from_iter(candidates.iter_mut().filter(|it| it.evidence != Evidence::Unconfirmed));
    let wanted = open.iter().map(|candidate| candidate.own_when & candidate.care);
    let outcomes = WitnessSearch::new(&pair.space, LIMITS).find_each(wanted, |at, batch| {
        let needs_lookup = !pair.space.witness(at).lookups.is_empty();
        let snapshots = [OLD, NEW].map(|side| pair.replay(side, at).ok());
        let coverages = snapshots.each_ref().map(|snapshot| {
            snapshot.as_ref().map(|it| it.permissions.keys().collect::<Coverage<'_>>())
        });
        let attempts = batch.iter().map(|&(index, shows)| {
            let Candidate { direction, permission, evidence, .. } = *open[index];
            let (has, lacks) = direction.sides();
            let is_held = snapshots[has].as_ref().map(|it| it.permissions.contains_key(permission));
            let is_covered = coverages[lacks].as_ref().map(|it| it.allowed(permission).is_true());
            match (is_held, is_covered) {
                (Some(true), Some(false)) => Attempt::Shown(Evidence::Replayed),
                (Some(true), None) if evidence == Evidence::OldSideFails => {
                    Attempt::Shown(evidence)
                }
                _ if needs_lookup && shows.surely().holds(at) => {
                    Attempt::Shown(Evidence::NeedsLookup)
                }
                _ => Attempt::Refuted,
            }
        });
        attempts.collect()
    });
    for (candidate, outcome) in open.into_iter().zip(outcomes) {
        (candidate.configuration, candidate.evidence) =
            outcome.found().unwrap_or((Default::default(), Evidence::Unconfirmed));
    }
}
