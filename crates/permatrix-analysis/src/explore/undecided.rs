//! The doubts of a run that bear on a permission, each with its line.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_rbac::{Grants, Permission};
use permatrix_template::{Failure, FailureKind, Record, Stumble};
use permatrix_value::{FileId, Site};

use super::origins;
use super::reading::BROKEN_YAML;
use super::survey::Knowledge;
use crate::space::Space;
use crate::world::{Doubted, Undecided, World};

const UNWITNESSED: &str = "no values were found that pass the tests around this rule together";

const UNEXPLAINED: &str = "values that pass the same tests differ in whether they grant this rule";

/// With more dimensions, comparing what their other choices give can take any amount of memory.
const MAX_COMPARED_INPUTS: usize = 4;

/// Makes a permission inexact where named tests lead to it, and the choices do not bear them out.
pub(super) fn doubt_named_tests(world: &mut World, space: &Space) {
    if space.tests.is_empty() {
        return;
    }
    // Names follow values, so permissions that differ in nothing else are judged together.
    let action = |held: &Permission| {
        let Permission { api_group, resource, non_resource_url, verb, .. } = held.clone();
        (
            held.subject.kind.clone(),
            api_group,
            resource,
            non_resource_url,
            verb,
            held.namespace.is_some(),
        )
    };
    let mut actions = BTreeMap::<_, BTreeSet<Cond>>::new();
    for (held, grant) in &world.grants.permissions {
        actions.entry(action(held)).or_default().insert(grant.when);
    }
    let scope = world.permissions_scope();
    let judge = |conds: &BTreeSet<Cond>| {
        let is_shown = |when: &Cond| {
            let concrete = space.concrete(*when);
            concrete == *when || !concrete.implies(scope.fails)
        };
        let unexplained =
            space.unexplained(Cond::any(conds.iter().copied()).possibly(), !scope.fails);
        match unexplained.is_false() {
            true => (!conds.iter().any(is_shown)).then_some((UNWITNESSED, Cond::FALSE)),
            false => Some((UNEXPLAINED, unexplained)),
        }
    };
    let (mut judged, mut unknowns) = (BTreeMap::new(), BTreeMap::new());
    for (held, grant) in &mut world.grants.permissions {
        let doubt = *judged.entry(&actions[&action(held)]).or_insert_with_key(|conds| judge(conds));
        let Some(((reason, more), site)) = doubt.zip(grant.ways.first().map(|way| way.site)) else {
            continue;
        };
        let unknown = *unknowns
            .entry((site.file, site.line, reason))
            .or_insert_with(|| Cond::unknown(reason));
        world.grants.undecided.push((grant.when, site, reason.into()));
        grant.when = (grant.when | more) & unknown;
        grant.ways.iter_mut().for_each(|way| way.when = (way.when | more) & unknown);
    }
    // Such a permission has a name that is spelt from the example, and that no values give.
    let mut belied = BTreeMap::new();
    world.grants.permissions.retain(|_, grant| {
        !*belied
            .entry(grant.when)
            .or_insert_with_key(|when| when.doubts().is_empty() && space.belies_example(*when))
    });
}

/// Where a call stumbled, the rest of its file may have gone otherwise with better values. That shows in
/// a permission which depends on the call's inputs, and nowhere else than where it stumbled.
pub(super) fn doubt_stumbles(world: &mut World) {
    let mut stumbles = BTreeMap::<_, (Cond, &Stumble)>::new();
    for it in &world.record.stumbles {
        let key = (it.file, it.site.file, it.site.line, &it.inputs);
        stumbles.entry(key).or_insert((Cond::FALSE, it)).0 |= it.when;
    }
    for (failing, stumble) in stumbles.into_values() {
        let unknown = LazyCell::new(|| Cond::unknown(&stumble.reason));
        let mut regions = BTreeMap::<Cond, Cond>::new();
        for grant in world.grants.permissions.values_mut() {
            let mut links = grant.ways.iter().flat_map(|way| [way.role, way.binding]).flatten();
            if !links.any(|link| link.site.file == stumble.file) {
                continue;
            }
            let region = *regions.entry(grant.when).or_insert_with_key(|when| {
                if stumble.inputs.len() > MAX_COMPARED_INPUTS {
                    let depends = when.dimensions().iter().any(|it| stumble.inputs.contains(it));
                    return failing & depends.into();
                }
                let elsewhere = |it: Cond| (it - failing).exists(&stumble.inputs);
                let (granted, withheld) = (elsewhere(*when), elsewhere(!*when));
                failing & ((granted - *when) | (withheld & *when))
            });
            if !region.is_false() {
                let doubted = |when: Cond| (when - region) | (region & *unknown);
                world.grants.undecided.push((region, stumble.site, stumble.reason.clone()));
                grant.when = doubted(grant.when);
                grant.ways.iter_mut().for_each(|way| way.when = doubted(way.when));
            }
        }
    }
}

/// Where a line crashes that other values might get past. What its file had printed by then is no evidence
/// of broken YAML.
pub(super) fn cut_short(world: &World) -> Cond {
    let skipped = world.record.doubts.iter().filter(|doubt| doubt.outcome.is_none());
    let lines: BTreeSet<_> = skipped.map(|doubt| (doubt.site.file, doubt.site.line)).collect();
    let is_doubted = |failure: &&Failure| {
        failure.frames.first().is_some_and(|at| lines.contains(&(at.file, at.line)))
    };
    let crashes = world.failures.iter().filter(is_doubted).map(|failure| failure.when);
    Cond::any(crashes.chain(world.record.stumbles.iter().map(|it| it.when)))
}

/// Where something was not run, a role may have a binding after all, and what a crashing file printed
/// means nothing.
pub(super) fn doubt_unseen(world: &mut World) {
    let skipped = || world.record.doubts.iter().filter(|doubt| doubt.outcome.is_none());
    let Some(first) = skipped().next() else { return };
    let (unknown, unseen) = (Cond::unknown(&first.reason), Cond::any(skipped().map(|it| it.when)));
    let crashing = |file: &FileId| {
        let crashes = world.failures.iter().filter(|it| {
            it.kind == FailureKind::Crash
                && it.may_have_escape
                && it.frames.last().is_some_and(|outermost| outermost.file == *file)
        });
        Cond::any(crashes.map(|it| it.when & unseen))
    };
    let mut known = BTreeMap::<FileId, Cond>::new();
    for (held, grant) in &mut world.grants.permissions {
        let files = grant
            .ways
            .iter()
            .flat_map(|way| [way.role, way.binding])
            .flatten()
            .map(|link| link.site.file);
        let doubtful = match held.subject.is_unbound_role() {
            true => unseen,
            false => Cond::any(
                files
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .map(|it| *known.entry(it).or_insert_with_key(crashing)),
            ),
        };
        let certain = unknown | !doubtful;
        grant.when &= certain;
        grant.ways.iter_mut().for_each(|way| way.when &= certain);
    }
}

pub(super) fn doubted_inputs(record: &Record, space: &Space, knowledge: &mut Knowledge) -> Doubted {
    let mut doubted = Doubted::new();
    for doubt in record.doubts.iter().filter(|it| it.origin.is_some()) {
        let inputs = knowledge.public_inputs(doubt.origin).into_iter();
        let holders = inputs.map(|it| knowledge.origins.holder(it));
        let free = holders.filter(|it| origins::is_value(*it) && knowledge.origins.is_free(*it));
        let paths = free.map(|it| knowledge.origins.path(it)).filter(|it| !it.keys().is_empty());
        doubted.entry((doubt.site.file, doubt.site.line)).or_default().extend(paths);
    }
    for Stumble { site, inputs, .. } in &record.stumbles {
        let paths = inputs.iter().filter_map(|it| space.axis(*it)?.path().cloned());
        doubted.entry((site.file, site.line)).or_default().extend(paths);
    }
    doubted
}

pub(super) fn undecided(grants: &Grants, record: &Record, failures: &[Failure]) -> Vec<Undecided> {
    let conds: BTreeSet<Cond> = grants.permissions.values().map(|grant| grant.when).collect();
    let mut unexplained: BTreeSet<_> = conds.into_iter().flat_map(Cond::doubts).collect();
    let mut all: Vec<(Cond, Site, String)> = grants.undecided.clone();
    for doubt in &record.doubts {
        let unknowns = doubt.outcome.map(Cond::dimensions);
        if unknowns
            .is_none_or(|unknowns| unknowns.iter().any(|unknown| unexplained.remove(unknown)))
        {
            all.push((doubt.when, doubt.site, doubt.reason.clone()));
        }
    }
    for unknown in unexplained {
        let reason = unknown.doubt().unwrap_or_default();
        let has_unknown = |when: Cond| when.dimensions().contains(&unknown);
        let ways = || grants.permissions.values().flat_map(|grant| &grant.ways);
        // The unknown may also have come from joining the ways to one permission.
        let joined = || {
            let grant = grants.permissions.values().find(|grant| has_unknown(grant.when))?;
            Some((grant.when, grant.ways.first()?.site))
        };
        if !all.iter().any(|(_, _, known)| known.contains(&*reason)) {
            let own = ways().find(|way| has_unknown(way.when)).map(|way| (way.when, way.site));
            all.extend(own.or_else(joined).map(|(when, site)| (when, site, reason.to_string())));
        }
    }
    let certain_failures: LazyCell<Vec<Cond>, _> = LazyCell::new(|| {
        failures
            .iter()
            .filter(|it| !it.may_have_escape || it.message.starts_with(BROKEN_YAML))
            .map(|it| it.when.surely())
            .collect()
    });
    let mut distinct: BTreeMap<(FileId, u32, String), Undecided> = BTreeMap::new();
    for (when, site, reason) in all {
        // With a part of a condition unknown, lines seem to meet that are never printed together.
        let outgrown = reason.starts_with("invalid YAML").then(|| when.outgrown()).flatten();
        let reason = outgrown.map_or(reason, |limit| limit.to_string());
        // Nothing is granted where the chart does not render, so nothing there is undecided.
        let overlapping = certain_failures.iter().copied().filter(|fails| fails.intersects(when));
        let when = when.possibly();
        if !overlapping.fold(when, |left, fails| left - fails).is_false() {
            distinct
                .entry((site.file, site.line, reason.clone()))
                .or_insert(Undecided { when, site, reason })
                .when |= when;
        }
    }
    distinct.into_values().collect()
}
