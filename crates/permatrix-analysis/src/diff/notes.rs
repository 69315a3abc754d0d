//! What a change does besides granting and revoking.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_rbac::{Field, Meta, Permission, Role, Way, label_risks, qualified};

use super::pair::{NEW, OLD, Pair, View};
use super::{Change, Direction, Kind, Note, Topic};
use crate::{Fixed, Location, ValuesPath};

pub(super) fn find(pair: &Pair<'_>, views: &[View<'_>; 2], changes: &[Change]) -> Vec<Note> {
    let mut notes = [
        changed_role_refs(pair),
        changes.iter().filter(|it| !it.is_echo).filter_map(lost_finalizer).collect(),
        new_failures(pair),
        new_aggregation(pair),
        open_inputs(pair),
        rules_without_effect(pair, views),
        undecided(pair),
    ]
    .concat();
    notes.sort();
    notes.dedup();
    notes
}

impl Note {
    fn new(topic: Topic, message: String, location: Option<Location>) -> Note {
        Note { topic, message, location, in_old: false, related: None, witness: Vec::new() }
    }
}

/// The simplest configuration in which `cond` surely holds, with its flags, if both sides render there.
fn example(pair: &Pair<'_>, cond: Cond) -> Option<(Configuration, Vec<String>)> {
    let configuration = pair.space.simplest(cond.surely() & pair.care)?;
    let witness = pair.space.witness(&configuration);
    let renders = [OLD, NEW].into_iter().all(|side| pair.replay(side, &witness).is_ok());
    renders.then(|| (configuration, witness.args()))
}

fn text_at(field: &Field, configuration: &Configuration) -> String {
    field.at(configuration).next().map(ToString::to_string).unwrap_or_default()
}

/// Where two bindings are one object to the API server.
fn is_same_object(one: &Meta, other: &Meta) -> Cond {
    match one.kind.text == other.kind.text {
        true if one.is_cluster_scoped() => one.name.equals(&other.name),
        true => one.name.equals(&other.name) & one.namespace.equals(&other.namespace),
        false => Cond::FALSE,
    }
}

fn changed_role_refs(pair: &Pair<'_>) -> Vec<Note> {
    let olds = &pair.worlds[OLD].objects.bindings;
    let notes = pair.worlds[NEW].objects.bindings.iter().filter_map(|new| {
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
        let location = pair.worlds[NEW].locate(new.role_name.site);
        Some(Note { witness, ..Note::new(Topic::RoleRefChanged, message, Some(location)) })
    });
    notes.collect()
}

fn lost_finalizer(change: &Change) -> Option<Note> {
    let Permission { subject, api_group, resource, verb, .. } = &change.shown;
    let (group, resource) = (api_group.as_deref()?, resource.as_deref()?);
    let can_update = |held: &Permission| matches!(&*held.verb, "update" | "*");
    let is_finalizer = |name: &str| name == "*" || name.ends_with("/finalizers");
    let remains = change
        .narrower
        .iter()
        .any(|held| can_update(held) && held.resource.as_deref().is_some_and(is_finalizer));
    // Whoever loses `*` on everything, and keeps nothing, no longer owns objects either.
    let is_at_stake = is_finalizer(resource) && (resource != "*" || change.kind == Kind::Narrowed);
    let is_lost = change.direction == Direction::Lost && change.kind != Kind::Renamed;
    if !is_lost || !is_at_stake || !matches!(&**verb, "update" | "*") || remains {
        return None;
    }
    let target = qualified(group, if resource == "*" { "*/finalizers" } else { resource });
    let message = format!(
        "{subject} loses update on {target}. No code calls it, but clusters that enforce owner \
         references, such as OpenShift, need it to set blockOwnerDeletion."
    );
    let note = Note::new(Topic::FinalizersLost, message, change.sources.first().cloned());
    Some(Note { in_old: true, witness: change.witness.args(), ..note })
}

fn new_failures(pair: &Pair<'_>) -> Vec<Note> {
    let (old, new) = (&pair.worlds[OLD], &pair.worlds[NEW]);
    let mut seen: BTreeSet<Cond> = old.failures.iter().map(|it| it.when.surely()).collect();
    let fresh: Vec<_> = new.failures.iter().filter(|it| seen.insert(it.when.surely())).collect();
    let defaults = |side: usize| Fixed::new(pair.sides[side], pair.settings).ok();
    let had_chart = matches!(pair.sides[OLD].source, crate::Source::Chart(_));
    if fresh.is_empty() || !had_chart || pair.is_drift {
        return Vec::new();
    }
    let (Some(before), Some(after)) = (defaults(OLD), defaults(NEW)) else { return Vec::new() };
    let granted = old.grants.permissions.values().map(|grant| grant.when);
    let old_conds: BTreeSet<Cond> = granted.chain(old.failures.iter().map(|it| it.when)).collect();
    let read_before: BTreeSet<Dimension> =
        old_conds.into_iter().flat_map(Cond::dimensions).collect();
    // Nobody has set a value that the chart only now introduces.
    let introduced = pair.space.axes().filter(|(dimension, axis)| {
        let is_new = |path| before.value(path).is_none() && after.value(path).is_some();
        !read_before.contains(dimension) && axis.path().is_some_and(is_new)
    });
    let in_use = Cond::all(introduced.map(|(dimension, _)| dimension.is(0)));
    let mut tried = BTreeSet::new();
    let notes = fresh.into_iter().filter_map(|failure| {
        let when = failure.when.surely();
        let rendered = !old.scope([when]).fails;
        let configuration = pair.space.simplest(when & rendered & in_use)?;
        let witness = pair.space.witness(&configuration);
        let is_shown = tried.insert(configuration)
            && pair.replay(NEW, &witness).is_err()
            && pair.replay(OLD, &witness).is_ok();
        let cause: Vec<&str> = failure.message.split_whitespace().collect();
        let condition = pair.space.phrase(when, rendered);
        let scope =
            if condition.is_always() { String::new() } else { format!(" when {condition}") };
        let message = format!("The chart no longer renders{scope}: {}", cause.join(" "));
        let location = failure.frames.first().map(|frame| Location {
            file: new.sources.get(frame.file).path.clone(),
            line: frame.line,
        });
        is_shown.then(|| Note {
            witness: witness.args(),
            ..Note::new(Topic::NowFails, message, location)
        })
    });
    notes.collect()
}

/// A label hands a role's rules to everyone with admin, edit or view, and no permission shows that.
fn new_aggregation(pair: &Pair<'_>) -> Vec<Note> {
    let labelled = |role: &Role, key: &str| {
        let labels = role.policy.labels.iter().filter(|label| &*label.key.text == key);
        Cond::any(labels.map(|label| label.value.has("true")))
    };
    let mut notes = Vec::new();
    for role in pair.worlds[NEW].objects.roles.iter().filter(|it| it.meta.is_cluster_scoped()) {
        for key in role.policy.labels.iter().map(|label| &label.key) {
            if label_risks(&key.text, "true").next().is_none() {
                continue;
            }
            let before = pair.worlds[OLD].objects.roles.iter();
            let before =
                before.map(|old| labelled(old, &key.text) & old.meta.name.equals(&role.meta.name));
            let gained = labelled(role, &key.text) - Cond::any(before);
            let Some((at, witness)) = example(pair, gained) else { continue };
            let built_in = key.text.rsplit('-').next().unwrap_or_default();
            let message = format!(
                "ClusterRole {} is now aggregated into {built_in}: whoever has that role gains its rules.",
                text_at(&role.meta.name, &at),
            );
            let location = pair.worlds[NEW].locate(key.site);
            notes.push(Note { witness, ..Note::new(Topic::Aggregated, message, Some(location)) });
        }
    }
    notes
}

fn open_inputs(pair: &Pair<'_>) -> Vec<Note> {
    let input = |side: usize, path: &ValuesPath| {
        pair.worlds[side].open_inputs.iter().find(|it| it.path == *path && pair.occurs(it.when))
    };
    let all = pair.worlds.iter().flat_map(|world| &world.open_inputs).filter(|_| !pair.is_drift);
    let notes = all.map(|input| &input.path).filter_map(|path| {
        let (side, input, change) = match (input(OLD, path), input(NEW, path)) {
            (None, Some(new)) => (NEW, new, "is new: it grants whatever users put in it".into()),
            (Some(old), None) => {
                (OLD, old, "is gone: what users put in it is no longer granted".into())
            }
            (Some(old), Some(new))
                if pair.occurs((old.when - new.when) | (new.when - old.when)) =>
            {
                let [before, after] = [old, new].map(|input| pair.words(input.when));
                (
                    NEW,
                    new,
                    format!("applies under another condition. Before: {before}. Now: {after}"),
                )
            }
            _ => return None,
        };
        let (message, location) =
            (format!("The open input {path} {change}."), pair.worlds[side].locate(input.site));
        Some(Note { in_old: side == OLD, ..Note::new(Topic::OpenInput, message, Some(location)) })
    });
    notes.collect()
}

fn rules_without_effect(pair: &Pair<'_>, [old, new]: &[View<'_>; 2]) -> Vec<Note> {
    let mut rules = BTreeMap::<_, Vec<(&Permission, &Way)>>::new();
    for (held, grant) in &new.renames.permissions {
        for way in grant.ways.iter().filter(|way| way.role.is_some()) {
            rules.entry((way.site.file, way.site.line)).or_default().push((held, way));
        }
    }
    let notes = rules.values().filter_map(|granted| {
        let (_, way) =
            granted.iter().find(|(held, _)| !old.renames.permissions.contains_key(held))?;
        let mut broader = None;
        for &(held, own) in granted {
            let others = new.usual_coverage.covering(held).filter(|(other, _)| !held.covers(other));
            let mut ways: Vec<&Way> =
                others.flat_map(|(other, _)| &new.renames.permissions[other].ways).collect();
            ways.retain(|other| other.site != own.site && other.when.intersects(own.when));
            let covered =
                Cond::any(ways.iter().map(|way| way.when)) & old.usual_coverage.allowed(held);
            if pair.occurs(own.when - covered) {
                return None;
            }
            broader = broader.or(ways.first().map(|way| way.site));
        }
        let targets: BTreeSet<String> = (granted.iter())
            .map(|(held, _)| match &held.non_resource_url {
                Some(url) => url.to_string(),
                None => qualified(
                    held.api_group.as_deref().unwrap_or(""),
                    held.resource.as_deref().unwrap_or(""),
                ),
            })
            .collect();
        let message = format!(
            "The new rule on {} has no effect, because a broader rule still allows all of it.",
            Vec::from_iter(targets).join(", ")
        );
        let note = Note::new(Topic::NoEffect, message, Some(new.world.locate(way.site)));
        Some(Note { related: Some(new.world.locate(broader?)), ..note })
    });
    notes.collect()
}

fn undecided(pair: &Pair<'_>) -> Vec<Note> {
    let mut notes = BTreeMap::new();
    for (side, world) in pair.worlds.iter().enumerate() {
        for doubt in
            world.undecided.iter().filter(|it| !it.when.implies(pair.scopes[side].hopeless))
        {
            let location = world.locate(doubt.site);
            let note = Note::new(Topic::Undecided, doubt.reason.clone(), Some(location.clone()));
            notes.insert((location, &doubt.reason), Note { in_old: side == OLD, ..note });
        }
    }
    let apart = pair.care.is_false().then(|| {
        let message = "No values were found with which both sides render.";
        Note::new(Topic::Undecided, message.into(), None)
    });
    notes.into_values().chain(apart).collect()
}
