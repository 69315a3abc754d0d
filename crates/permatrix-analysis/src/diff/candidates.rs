//! The permissions that one side may have where the other lacks them.

use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::{Permission, Way};
use rustc_hash::FxHashMap;

use super::pair::{NEW, Pair, View};
use super::reach::{Place, are_alike};
use super::{Direction, Evidence};

pub(super) struct Candidate<'p> {
    pub direction: Direction,
    /// What it is called when no value renames anything.
    pub usual: Permission,
    /// Where it changes under any name.
    pub when: Cond,
    /// The name that the fewest flags show, and where it changes under that one.
    pub permission: &'p Permission,
    pub own_when: Cond,
    /// Where the sides that are to show it render.
    pub care: Cond,
    pub evidence: Evidence,
    pub configuration: Configuration,
    pub is_renamed: bool,
}

pub(super) fn find<'p>(
    pair: &Pair<'_>,
    views: &[View<'p>; 2],
    places: &[Place<'_>],
) -> Vec<Candidate<'p>> {
    let hopeless = pair.scopes[0].hopeless | pair.scopes[1].hopeless;
    let new_renders = !pair.scopes[NEW].fails;
    let mut costs = FxHashMap::<Cond, (bool, usize, usize)>::default();
    let mut cost = |shows: Cond| {
        *costs.entry(shows).or_insert_with(|| match pair.space.simplest(shows) {
            Some(simplest) => (false, pair.space.witness(&simplest).lookups.len(), simplest.len()),
            None => (true, 0, 0),
        })
    };
    let mut found = Vec::new();
    for direction in [Direction::Gained, Direction::Lost] {
        let (has, lacks) = direction.sides();
        for (usual, names) in by_usual_name(&views[has], &views[lacks], places) {
            let when = Cond::any(names.iter().map(|(_, when)| *when));
            // What a chart grants anyway is no gain where it has merely stopped failing.
            let is_new_ground = || {
                let [before, now] = [lacks, has].map(|it| views[it].usual_coverage.allowed(&usual));
                let fresh = &when.dimensions() - &before.dimensions();
                let anyway = match before.implies(pair.scopes[lacks].fails) {
                    true => Cond::FALSE,
                    false => now.given(fresh.into_iter().map(|dimension| (dimension, 0))),
                };
                has == NEW && (when - anyway).intersects(new_renders)
            };
            let (care, evidence) = if pair.occurs(when) {
                (pair.care, Evidence::Replayed)
            } else if is_new_ground() {
                (new_renders, Evidence::OldSideFails)
            } else if !when.implies(hopeless) {
                // Values that were not varied might avert the failure that hides it.
                (!hopeless, Evidence::Unconfirmed)
            } else {
                continue;
            };
            let rank = |(name, when): &(&Permission, Cond)| (cost(*when & care), **name != usual);
            if let Some((permission, own_when)) = names.into_iter().min_by_key(rank) {
                found.push(Candidate {
                    direction,
                    usual,
                    when,
                    permission,
                    own_when,
                    care,
                    evidence,
                    configuration: Configuration::new(),
                    is_renamed: false,
                });
            }
        }
    }
    found
}

/// Compares under the real names, and only then folds them: a change may show under just one.
fn by_usual_name<'p>(
    has: &View<'p>,
    lacks: &View<'_>,
    places: &[Place<'_>],
) -> BTreeMap<Permission, Vec<(&'p Permission, Cond)>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut alike = FxHashMap::<(Cond, Cond), bool>::default();
    for (permission, grant) in &has.world.grants.permissions {
        let allowed = lacks.coverage.allowed(permission);
        if grant.when.implies(allowed) {
            continue;
        }
        let mut own = BTreeMap::<Permission, Cond>::new();
        let others = lacks.world.grants.permissions.get(permission).map_or(&[][..], |it| &it.ways);
        let mut has_twin = |when: Cond| {
            let is_twin = |other: &Way| {
                *alike
                    .entry((when, other.when))
                    .or_insert_with(|| are_alike(when, other.when, places))
            };
            !when.doubts().is_empty() && others.iter().any(is_twin)
        };
        for way in grant.ways.iter().filter(|way| !has_twin(way.when)) {
            *own.entry(has.renames.usual(permission, way)).or_insert(Cond::FALSE) |= way.when;
        }
        for (usual, when) in own.into_iter().filter(|(_, when)| !when.implies(allowed)) {
            groups.entry(usual).or_default().push((permission, when - allowed));
        }
    }
    groups
}
