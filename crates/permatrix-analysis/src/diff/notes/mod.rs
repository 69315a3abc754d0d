//! What a change does besides granting and revoking.

mod installer;
mod no_effect;
mod unread;
mod unseen;
mod upgrade;

use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Attempt, Location, SearchLimits, ValuesPath, WitnessSearch};
use permatrix_objects::Field;

use super::pair::{NEW, OLD, Pair, View};
use super::reach::{MAX_NAMED_INPUTS, SidePlace};
use super::{Change, Direction, Note, Renamed, Topic};

/// Nobody would pass more.
const MAX_PINS: usize = 20;

pub(super) fn find(
    pair: &Pair<'_>,
    views: &[View<'_>; 2],
    changes: &[Change],
    renamed: &[Renamed],
    places: &[SidePlace<'_>],
) -> Vec<Note> {
    let mut notes = [
        upgrade::changed_role_refs(pair),
        changes.iter().filter(|it| !it.is_echo).filter_map(upgrade::lost_finalizer).collect(),
        upgrade::new_failures(pair),
        upgrade::new_refusals(pair),
        installer::further_needs(pair, changes),
        no_effect::rules_without_effect(pair, views),
        undecided(pair, places),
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
    let outcome = WitnessSearch::new(&pair.space, SearchLimits::replays(1)).find(
        cond.surely() & pair.care,
        |at| match [OLD, NEW].into_iter().all(|side| pair.replay(side, at).is_ok()) {
            true => Attempt::Shown(pair.space.witness(at).args()),
            false => Attempt::Refuted,
        },
    );
    outcome.found()
}

fn text_at(field: &Field, configuration: &Configuration) -> String {
    field.at(configuration).next().map(ToString::to_string).unwrap_or_default()
}

/// One note for each line and reason, at the new side's line if both have it there.
pub(super) fn of_places(pair: &Pair<'_>, places: &[SidePlace<'_>], are_reached: bool) -> Vec<Note> {
    let mut notes = BTreeMap::new();
    for place in places.iter().filter(|it| it.is_reached == are_reached) {
        let location = pair.models[place.side].locate(place.undecided.site);
        let reason = pair.space.labels(place.undecided.when).explain_text(&place.undecided.reason);
        let note = Note::new(
            Topic::Undecided,
            reason.clone() + &remedy(&place.inputs),
            Some(location.clone()),
        );
        let has_moved = |it: &SidePlace<'_>| {
            it.side == NEW
                && it.is_reached == are_reached
                && it.undecided.reason == place.undecided.reason
                && it.inputs == place.inputs
                && pair.models[NEW].locate(it.undecided.site).file == location.file
        };
        if place.side == NEW || !places.iter().any(has_moved) {
            notes.insert((location, reason), Note { in_old: place.side == OLD, ..note });
        }
    }
    notes.into_values().collect()
}

fn remedy(inputs: &[ValuesPath]) -> String {
    let names = Vec::from_iter(inputs.iter().map(ValuesPath::to_string)).join(", ");
    let pin = |path: &ValuesPath| {
        format!("--pin {}", quoted(&glob::Pattern::escape(&path.keys().join("."))))
    };
    let flags = Vec::from_iter(inputs.iter().map(pin)).join(" ");
    match inputs.len() {
        0 => String::new(),
        1..=MAX_NAMED_INPUTS => format!(". It depends on {names}; {flags} settles it"),
        count if count <= MAX_PINS => {
            format!(". To hold the values that it depends on, pass {flags}")
        }
        _ => ". It depends on many values; --pin '*' compares the defaults alone".into(),
    }
}

/// As one word of a shell line.
fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|it| it.is_ascii_alphanumeric() || "._-/".contains(it));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

fn undecided(pair: &Pair<'_>, places: &[SidePlace<'_>]) -> Vec<Note> {
    let apart = pair.care.is_false().then(|| {
        let message = "No values were found with which both sides render.";
        Note::new(Topic::Undecided, message.into(), None)
    });
    of_places(pair, places, true).into_iter().chain(apart).collect()
}
