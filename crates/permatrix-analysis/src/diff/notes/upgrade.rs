//! What breaks an upgrade.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{
    Attempt, FixedInputs, Location, SearchLimits, SearchOutcome, WitnessSearch,
};
use permatrix_objects::{Malformed, Meta};
use permatrix_rbac::{Permission, qualified};
use permatrix_template::{Failure, FailureKind};

use super::{example, text_at};
use crate::diff::pair::{NEW, OLD, Pair};
use crate::diff::{Change, ChangeKind, Direction, Note, Topic};

/// A longer condition says less than the failure's own message and its witness.
const MAX_TESTS: usize = 6;

/// Where two bindings are one object to the API server.
fn is_same_object(one: &Meta, other: &Meta) -> Cond {
    match one.kind.text == other.kind.text {
        true if one.is_cluster_scoped() => one.name.equals(&other.name),
        true => one.name.equals(&other.name) & one.namespace.equals(&other.namespace),
        false => Cond::FALSE,
    }
}

pub(super) fn changed_role_refs(pair: &Pair<'_>) -> Vec<Note> {
    let olds = &pair.models[OLD].objects.bindings;
    let notes = pair.models[NEW].objects.bindings.iter().filter_map(|new| {
        let mut before: Vec<_> =
            olds.iter().map(|old| (old, is_same_object(&old.meta, &new.meta))).collect();
        before.retain(|(_, is_same)| !is_same.is_false());
        let keeps = before.iter().map(|(old, is_same)| {
            *is_same & old.role_name.equals(&new.role_name) & old.role_kind.equals(&new.role_kind)
        });
        // Helm deletes a hook before it creates the next.
        let breaks = Cond::any(before.iter().map(|it| it.1)) - Cond::any(keeps) - new.meta.hook;
        let (at, witness) = example(pair, breaks)?;
        let (old, _) = before.into_iter().find(|(_, is_same)| is_same.holds(&at))?;
        let [before, after] = [old, new].map(|binding| {
            format!("{} {}", text_at(&binding.role_kind, &at), text_at(&binding.role_name, &at))
        });
        let message = format!(
            "{} {} changes its roleRef from {before} to {after}. A roleRef cannot change, \
             so the upgrade fails unless the binding gets a new name.",
            new.meta.kind.text,
            text_at(&new.meta.name, &at),
        );
        let location = pair.models[NEW].locate(new.role_name.site);
        Some(Note { witness, ..Note::new(Topic::RoleRefChanged, message, Some(location)) })
    });
    notes.collect()
}

pub(super) fn lost_finalizer(change: &Change) -> Option<Note> {
    let Permission { subject, api_group, resource, verb, .. } = &change.shown;
    let (group, resource) = (api_group.as_deref()?, resource.as_deref()?);
    let can_update = |held: &Permission| matches!(&*held.verb, "update" | "*");
    let is_finalizer = |name: &str| name == "*" || name.ends_with("/finalizers");
    let remains = change
        .narrower
        .iter()
        .any(|held| can_update(held) && held.resource.as_deref().is_some_and(is_finalizer));
    // Whoever loses `*` on everything, and keeps nothing, no longer owns objects either.
    let is_at_stake =
        is_finalizer(resource) && (resource != "*" || change.kind == ChangeKind::Narrowed);
    let is_lost = change.direction == Direction::Lost && change.kind != ChangeKind::Renamed;
    if !is_lost || !is_at_stake || !matches!(&**verb, "update" | "*") || remains {
        return None;
    }
    let target = qualified(group, if resource == "*" { "*/finalizers" } else { resource });
    let message = format!(
        "{subject} loses update on {target}. Clusters that enforce owner references, such as \
         OpenShift, require it of whoever sets blockOwnerDeletion."
    );
    let note = Note::new(Topic::FinalizersLost, message, change.sources.first().cloned());
    Some(Note { in_old: true, witness: change.witness.args(), ..note })
}

pub(super) fn new_failures(pair: &Pair<'_>) -> Vec<Note> {
    let (old, new) = (&pair.models[OLD], &pair.models[NEW]);
    let mut seen: BTreeSet<Cond> = old.failures.iter().map(|it| it.when.surely()).collect();
    let fresh: Vec<_> = new.failures.iter().filter(|it| seen.insert(it.when.surely())).collect();
    let defaults = |side: usize| FixedInputs::new(pair.sides[side]).ok();
    let had_chart = pair.sides[OLD].source.chart().is_some();
    if fresh.is_empty() || !had_chart || pair.is_drift {
        return Vec::new();
    }
    let (Some(before), Some(after)) = (defaults(OLD), defaults(NEW)) else { return Vec::new() };
    let granted = old.facts.permissions.values().map(|grant| grant.when);
    let old_conds: BTreeSet<Cond> = granted.chain(old.failures.iter().map(|it| it.when)).collect();
    let read_before: BTreeSet<Dimension> =
        old_conds.into_iter().flat_map(Cond::dimensions).collect();
    // Nobody has set a value that the chart only now introduces.
    let introduced = pair.space.axes().filter(|(dimension, axis)| {
        let is_new = |path| before.value(path).is_none() && after.value(path).is_some();
        !read_before.contains(dimension) && axis.path().is_some_and(is_new)
    });
    let in_use = Cond::all(introduced.map(|(dimension, _)| dimension.is(0)));
    let (mut tried, mut noted) = (BTreeSet::new(), BTreeSet::new());
    let notes = fresh.into_iter().filter_map(|failure| {
        let line = failure.frames.first().map(|frame| (frame.file, frame.line));
        if line.is_some_and(|line| noted.contains(&line)) {
            return None;
        }
        let when = failure.when.surely();
        let rendered = !old.scope([when]).fails;
        let likely = without_guesses(pair, when) & rendered;
        let is_deliberate = failure.kind == FailureKind::Refusal && line.is_some();
        let mut show = |wanted: Cond| {
            WitnessSearch::new(&pair.space, SearchLimits::replays(1)).find(wanted, |at| {
                let is_shown = tried.insert(at.clone())
                    && pair.replay(NEW, at).is_err()
                    && pair.replay(OLD, at).is_ok();
                if is_shown { Attempt::Shown(()) } else { Attempt::Refuted }
            })
        };
        let ((configuration, ()), change) = match show(likely & in_use) {
            SearchOutcome::Exhausted(_) if is_deliberate => {
                (show(likely).found()?, "refuses a new option")
            }
            outcome => (outcome.found()?, "no longer renders"),
        };
        noted.extend(line);
        let is_here = |it: &&Failure| {
            line.is_some() && it.frames.first().map(|at| (at.file, at.line)) == line
        };
        let wherever = new.failures.iter().filter(is_here).map(|it| it.when.surely());
        let condition = pair.space.phrase(Cond::any(wherever.chain([when])), rendered);
        let scope = match condition.tests() {
            _ if condition.is_always() => String::new(),
            ..=MAX_TESTS => format!(" when {condition}"),
            _ => " with some values".into(),
        };
        let cause: Vec<&str> = failure.message.split_whitespace().collect();
        let message = format!("The chart {change}{scope}: {}", cause.join(" "));
        let location =
            line.map(|(file, line)| Location { file: new.sources.get(file).path.clone(), line });
        let witness = pair.space.witness(&configuration).args();
        Some(Note { witness, ..Note::new(Topic::NowFails, message, location) })
    });
    notes.collect()
}

/// Objects that the API server refuses now, and did not for that reason before.
pub(super) fn new_refusals(pair: &Pair<'_>) -> Vec<Note> {
    let [old, new] = [OLD, NEW].map(|side| {
        let model = &pair.models[side];
        let faults = model.facts.malformed.iter().cloned();
        faults.chain(model.objects.incomplete_rules()).collect::<Vec<_>>()
    });
    let notes = new.into_iter().filter_map(|Malformed { when, site, message: fault, .. }| {
        let before = Cond::any(old.iter().filter(|it| it.message == fault).map(|it| it.when));
        let (_, witness) = example(pair, without_guesses(pair, when) - before)?;
        let message = format!("The API server now refuses an object: {fault}.");
        let location = pair.models[NEW].locate(site);
        Some(Note { witness, ..Note::new(Topic::NowInvalid, message, Some(location)) })
    });
    notes.collect()
}

/// Leaves out the made-up lists and maps of values without a default, whose very type is a guess.
fn without_guesses(pair: &Pair<'_>, cond: Cond) -> Cond {
    pair.space.without(cond, |axis, choice| {
        axis.choices[0].value.is_null() && choice.is_placeholder && !choice.value.is_string()
    })
}
