//! The doubts of a run that bear on a fact, each with its line.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use permatrix_cond::Cond;
use permatrix_objects::{Facts, Grounds, UndecidedPart};
use permatrix_template::{Failure, FailureKind, RunRecord, Stumble};
use permatrix_value::{FileId, UndecidedCause};

use crate::discovery::knowledge::Knowledge;
use crate::discovery::origins;
use crate::model::{ChartModel, Doubted, UndecidedPlace};
use crate::question::{Question, Terminology};
use crate::space::Space;

/// With more dimensions, comparing what their other choices give can take any amount of memory.
const MAX_COMPARED_INPUTS: usize = 4;

/// Makes a fact inexact where named tests lead to it, and the choices do not bear them out.
pub(crate) fn doubt_named_tests<Q: Question>(model: &mut ChartModel<Q>, space: &Space) {
    if space.tests.is_empty() {
        return;
    }
    let Terminology { source, verb, .. } = Q::TERMINOLOGY;
    let unwitnessed =
        &*format!("no values were found that pass the tests around this {source} together");
    let unexplained_reason =
        &*format!("values that pass the same tests differ in whether they {verb} this {source}");
    let families = families::<Q>(&model.facts);
    let scope = model.facts_scope();
    let judge = |conds: &BTreeSet<Cond>| {
        let is_shown = |when: &Cond| {
            let concrete = space.concrete(*when);
            concrete == *when || !concrete.implies(scope.fails)
        };
        let unexplained =
            space.unexplained(Cond::any(conds.iter().copied()).possibly(), !scope.fails);
        match unexplained.is_false() {
            true => (!conds.iter().any(is_shown)).then_some((unwitnessed, Cond::FALSE)),
            false => Some((unexplained_reason, unexplained)),
        }
    };
    let (mut judged, mut unknowns) = (BTreeMap::new(), BTreeMap::new());
    for (fact, family) in model.facts.all_mut().values_mut().zip(&families) {
        let doubt = *judged.entry(&**family).or_insert_with_key(|conds| judge(conds));
        let Some(((reason, more), site)) = doubt.zip(fact.ways.first().map(|way| way.site()))
        else {
            continue;
        };
        let unknown = *unknowns
            .entry((site.file, site.line, reason))
            .or_insert_with(|| Cond::unknown(reason));
        model.output_doubts.push(UndecidedPart::new(fact.when, site, reason));
        fact.revise(|when| (when | more) & unknown);
    }
    // Such a fact has a name that is spelt from the example, and that no values give.
    let mut belied = BTreeMap::new();
    model.facts.all_mut().retain(|_, fact| {
        !*belied
            .entry(fact.when)
            .or_insert_with_key(|when| when.unknowns().is_empty() && space.belies_example(*when))
    });
}

/// For each fact, the conditions of all in its family. Names follow values, so those are judged together.
fn families<Q: Question>(facts: &Q::Facts) -> Vec<Rc<BTreeSet<Cond>>> {
    let mut families = BTreeMap::<_, BTreeSet<Cond>>::new();
    for (key, fact) in facts.all() {
        families.entry(Q::family(key)).or_default().insert(fact.when);
    }
    let shared =
        BTreeMap::from_iter(families.into_iter().map(|(family, conds)| (family, Rc::new(conds))));
    facts.all().keys().map(|key| shared[&Q::family(key)].clone()).collect()
}

/// Where a call stumbled, the rest of its file may have gone otherwise with better values. That shows in
/// a fact which depends on the call's inputs, and nowhere else than where it stumbled.
pub(crate) fn doubt_stumbles<Q: Question>(model: &mut ChartModel<Q>) {
    let mut stumbles = BTreeMap::<_, (Cond, &Stumble)>::new();
    for it in &model.record.stumbles {
        let key = (it.file, it.site.file, it.site.line, &it.inputs);
        stumbles.entry(key).or_insert((Cond::FALSE, it)).0 |= it.when;
    }
    for (failing, stumble) in stumbles.into_values() {
        let unknown = LazyCell::new(|| Cond::unknown(&stumble.reason));
        let mut regions = BTreeMap::<Cond, Cond>::new();
        for fact in model.facts.all_mut().values_mut() {
            if !fact
                .ways
                .iter()
                .flat_map(Grounds::object_sites)
                .any(|site| site.file == stumble.file)
            {
                continue;
            }
            let region = *regions.entry(fact.when).or_insert_with_key(|when| {
                if stumble.inputs.len() > MAX_COMPARED_INPUTS {
                    let depends = when.dimensions().iter().any(|it| stumble.inputs.contains(it));
                    return failing & depends.into();
                }
                let elsewhere = |it: Cond| (it - failing).exists(&stumble.inputs);
                let (holding, withheld) = (elsewhere(*when), elsewhere(!*when));
                failing & ((holding - *when) | (withheld & *when))
            });
            if !region.is_false() {
                let doubted = |when: Cond| (when - region) | (region & *unknown);
                model.output_doubts.push(UndecidedPart::new(region, stumble.site, &stumble.reason));
                fact.revise(doubted);
            }
        }
    }
}

/// Where a line crashes that other values might get past. What its file had printed by then is no evidence
/// of broken YAML.
pub(crate) fn cut_short(record: &RunRecord, failures: &[Failure]) -> Cond {
    let skipped = record.doubts.iter().filter(|doubt| doubt.outcome.is_none());
    let lines: BTreeSet<_> = skipped.map(|doubt| (doubt.site.file, doubt.site.line)).collect();
    let is_doubted = |failure: &&Failure| {
        failure.frames.first().is_some_and(|at| lines.contains(&(at.file, at.line)))
    };
    let crashes = failures.iter().filter(is_doubted).map(|failure| failure.when);
    Cond::any(crashes.chain(record.stumbles.iter().map(|it| it.when)))
}

/// Where something was not run, a missing object may be there after all, and what a crashing file printed
/// means nothing.
pub(crate) fn doubt_unseen<Q: Question>(model: &mut ChartModel<Q>) {
    let skipped = || model.record.doubts.iter().filter(|doubt| doubt.outcome.is_none());
    let Some(first) = skipped().next() else { return };
    let (unknown, unseen) = (Cond::unknown(&first.reason), Cond::any(skipped().map(|it| it.when)));
    let crashing = |file: &FileId| {
        let crashes = model.failures.iter().filter(|it| {
            it.kind == FailureKind::Crash
                && it.may_have_escape
                && it.frames.last().is_some_and(|outermost| outermost.file == *file)
        });
        Cond::any(crashes.map(|it| it.when & unseen))
    };
    let mut known = BTreeMap::<FileId, Cond>::new();
    for (key, fact) in model.facts.all_mut() {
        let files = || fact.ways.iter().flat_map(Grounds::object_sites).map(|site| site.file);
        let doubtful = match Q::rests_on_absence(key) {
            true => unseen,
            false => Cond::any(
                files()
                    .collect::<BTreeSet<_>>()
                    .into_iter()
                    .map(|it| *known.entry(it).or_insert_with_key(crashing)),
            ),
        };
        let certain = unknown | !doubtful;
        fact.revise(|when| when & certain);
    }
}

pub(crate) fn doubted_inputs(
    record: &RunRecord,
    space: &Space,
    knowledge: &mut Knowledge,
) -> Doubted {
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

pub(crate) fn undecided<Q: Question>(model: &ChartModel<Q>) -> Vec<UndecidedPlace> {
    let ChartModel { facts, record, failures, .. } = model;
    let conds: BTreeSet<Cond> = facts.all().values().map(|fact| fact.when).collect();
    let mut unexplained: BTreeSet<_> = conds.into_iter().flat_map(Cond::unknowns).collect();
    let mut all: Vec<UndecidedPart> = model.output_doubts.clone();
    for doubt in &record.doubts {
        let unknowns = doubt.outcome.map(Cond::dimensions);
        if unknowns
            .is_none_or(|unknowns| unknowns.iter().any(|unknown| unexplained.remove(unknown)))
        {
            all.push(UndecidedPart {
                cause: doubt.cause,
                ..UndecidedPart::new(doubt.when, doubt.site, &doubt.reason)
            });
        }
    }
    for unknown in unexplained {
        let reason = unknown.unknown_reason().unwrap_or_default();
        let has_unknown = |when: Cond| when.dimensions().contains(&unknown);
        let ways = || facts.all().values().flat_map(|fact| &fact.ways);
        // The unknown may also have come from joining the ways to one fact.
        let joined = || {
            let fact = facts.all().values().find(|fact| has_unknown(fact.when))?;
            Some((fact.when, fact.ways.first()?.site()))
        };
        if !all.iter().any(|known| known.reason == *reason) {
            let own =
                ways().find(|way| has_unknown(way.when())).map(|way| (way.when(), way.site()));
            all.extend(
                own.or_else(joined).map(|(when, site)| UndecidedPart::new(when, site, &reason)),
            );
        }
    }
    let certain_failures: LazyCell<Vec<Cond>, _> = LazyCell::new(|| {
        failures
            .iter()
            .filter(|it| !it.may_have_escape || it.is_broken_yaml())
            .map(|it| it.when.surely())
            .collect()
    });
    let mut distinct: BTreeMap<(FileId, u32, String), UndecidedPlace> = BTreeMap::new();
    for UndecidedPart { when, site, reason, cause } in all {
        // With a part of a condition unknown, lines seem to meet that are never printed together.
        let outgrown = (cause == UndecidedCause::InvalidYaml).then(|| when.outgrown()).flatten();
        let reason = outgrown.map_or(reason, |limit| limit.to_string());
        // Nothing holds where the chart does not render, so nothing there is undecided.
        let overlapping = certain_failures.iter().copied().filter(|fails| fails.intersects(when));
        let when = when.possibly();
        if !overlapping.fold(when, |left, fails| left - fails).is_false() {
            distinct
                .entry((site.file, site.line, reason.clone()))
                .or_insert(UndecidedPlace { when, site, reason })
                .when |= when;
        }
    }
    distinct.into_values().collect()
}
