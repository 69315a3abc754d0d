//! The permissions that one side may have where the other lacks them.

use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::{Permission, Way};
use rustc_hash::FxHashMap;

use super::pair::{NEW, OLD, Pair, View};
use super::reach::ChangeReach;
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
    reach: &ChangeReach<'_>,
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
        for (usual, names) in by_usual_name(pair, views, direction, reach) {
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
    pair: &Pair<'_>,
    views: &[View<'p>; 2],
    direction: Direction,
    reach: &ChangeReach<'_>,
) -> BTreeMap<Permission, Vec<(&'p Permission, Cond)>> {
    let (side, other_side) = direction.sides();
    let (has, lacks) = (&views[side], &views[other_side]);
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    let mut alike = FxHashMap::<(Cond, Cond), bool>::default();
    let mut translations = FxHashMap::<Cond, Cond>::default();
    let mut certain = FxHashMap::<(Cond, Cond), Cond>::default();
    for (permission, grant) in &has.model.facts.permissions {
        let allowed = lacks.coverage.allowed(permission);
        let others = lacks.model.facts.permissions.get(permission).map_or(&[][..], |it| &it.ways);
        let mut own = BTreeMap::<Permission, Cond>::new();
        for way in &grant.ways {
            let is_exact = way.when.unknowns().is_empty() && allowed.unknowns().is_empty();
            let mut translated =
                |cond| *translations.entry(cond).or_insert_with(|| reach.twins().translated(cond));
            let is_twin = |other: &Way| {
                *alike.entry((way.when, other.when)).or_insert_with(|| {
                    reach.twins().differ_in_marks(way.when, translated(other.when))
                })
            };
            // What is unknown on both sides, and out of the change's reach, comes out alike.
            let mut changed = if is_exact {
                way.when - allowed
            } else if reach.is_way_untouched(side, way)
                && others.iter().all(|it| reach.is_way_untouched(other_side, it))
            {
                *certain
                    .entry((way.when, allowed))
                    .or_insert_with(|| way.when.surely() - allowed.possibly())
            } else if others.iter().any(is_twin) {
                Cond::FALSE
            } else {
                way.when - translated(allowed)
            };
            // What the old side only has where it does not render, it does not have.
            let (old_fails, new_fails) = (pair.scopes[OLD].fails, pair.scopes[NEW].fails);
            if side == NEW && old_fails != new_fails && allowed.implies(old_fails) {
                let before = lacks.usual_coverage.allowed(&has.usual_names.usual(permission, way));
                changed |= (way.when - new_fails) & before.implies(old_fails).into();
            }
            if !changed.is_false() {
                *own.entry(has.usual_names.usual(permission, way)).or_insert(Cond::FALSE) |=
                    changed;
            }
        }
        for (usual, when) in own {
            groups.entry(usual).or_default().push((permission, when));
        }
    }
    groups
}
