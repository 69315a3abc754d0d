//! Finds a witness for each candidate, and believes it only once the renderer agrees.

use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::Coverage;
use rustc_hash::FxHashMap;

use super::Evidence;
use super::candidates::Candidate;
use super::pair::{NEW, OLD, Pair};

/// The most witnesses tried for one change.
const MAX_ATTEMPTS: usize = 4;

pub(super) fn confirm(pair: &Pair<'_>, candidates: &mut [Candidate<'_>]) {
    let mut open: Vec<(&mut Candidate<'_>, Cond)> = Vec::new();
    for candidate in candidates.iter_mut().filter(|it| it.evidence != Evidence::Unconfirmed) {
        let shows = candidate.own_when & candidate.care;
        open.push((candidate, shows));
    }
    let mut simplest = FxHashMap::<Cond, Option<Configuration>>::default();
    for _ in 0..MAX_ATTEMPTS {
        let mut batches = BTreeMap::<Configuration, Vec<_>>::new();
        for (candidate, shows) in open.drain(..) {
            match simplest.entry(shows).or_insert_with(|| pair.space.simplest(shows)) {
                Some(found) => batches.entry(found.clone()).or_default().push((candidate, shows)),
                None => candidate.evidence = Evidence::Unconfirmed,
            }
        }
        for (configuration, batch) in batches {
            let witness = pair.space.witness(&configuration);
            let snapshots = [OLD, NEW].map(|side| pair.replay(side, &configuration).ok());
            let coverages = snapshots.each_ref().map(|snapshot| {
                snapshot.as_ref().map(|it| it.permissions.keys().collect::<Coverage<'_>>())
            });
            for (candidate, shows) in batch {
                let (has, lacks) = candidate.direction.sides();
                let wanted = candidate.permission;
                let is_held = snapshots[has].as_ref().map(|it| it.permissions.contains_key(wanted));
                let is_covered = coverages[lacks].as_ref().map(|it| it.allowed(wanted).is_true());
                candidate.evidence = match (is_held, is_covered) {
                    (Some(true), Some(false)) => Evidence::Replayed,
                    (Some(true), None) if candidate.evidence == Evidence::OldSideFails => {
                        Evidence::OldSideFails
                    }
                    _ if !witness.lookups.is_empty() && shows.surely().holds(&configuration) => {
                        Evidence::NeedsLookup
                    }
                    _ => {
                        open.push((candidate, without(pair, shows, &configuration)));
                        continue;
                    }
                };
                candidate.configuration = configuration.clone();
            }
        }
    }
    open.into_iter().for_each(|(candidate, _)| candidate.evidence = Evidence::Unconfirmed);
}

fn without(pair: &Pair<'_>, cond: Cond, tried: &Configuration) -> Cond {
    let known = cond.dimensions().into_iter().filter(|it| pair.space.axis(*it).is_some());
    cond - Cond::all(known.map(|it| it.is(tried.get(&it).copied().unwrap_or(0))))
}
