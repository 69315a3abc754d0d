//! What a change does besides granting and revoking.

mod no_effect;
mod unseen;
mod upgrade;

use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::Field;

use super::pair::{NEW, OLD, Pair, View};
use super::{Change, Direction, Note, Renamed, Topic};
use crate::Location;

pub(super) fn find(
    pair: &Pair<'_>,
    views: &[View<'_>; 2],
    changes: &[Change],
    renamed: &[Renamed],
) -> Vec<Note> {
    let mut notes = [
        upgrade::changed_role_refs(pair),
        changes.iter().filter(|it| !it.is_echo).filter_map(upgrade::lost_finalizer).collect(),
        upgrade::new_failures(pair),
        upgrade::new_refusals(pair),
        no_effect::rules_without_effect(pair, views),
        undecided(pair),
    ]
    .concat();
    for direction in [Direction::Gained, Direction::Lost] {
        notes.extend(unseen::find(pair, renamed, direction));
    }
    notes.sort();
    notes.dedup();
    notes
}

impl Note {
    pub(super) fn new(topic: Topic, message: String, location: Option<Location>) -> Note {
        let (direction, in_old, related, witness) = Default::default();
        Note { topic, message, direction, location, in_old, related, witness }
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
