//! Booleans and numbers that templates only print, and that decide a fact all the same.

use std::collections::BTreeSet;

use permatrix_objects::FieldReader;
use permatrix_template::TypeHint;
use permatrix_value::Origin;

use crate::discovery::knowledge::{Knowledge, Observation};

pub(super) fn learn_switches(fields: &FieldReader, knowledge: &mut Knowledge) {
    // They are few, and no test would be left undecided in their place, so they are learnt beyond the limit too.
    let was_closed = std::mem::take(&mut knowledge.is_closed);
    for origin in BTreeSet::from_iter(&fields.amounts) {
        for input in knowledge.public_inputs(*origin) {
            if !is_collection(input, knowledge) {
                knowledge.learn(input, &Observation::Like(TypeHint::Number));
                knowledge.learn(input, &Observation::Truth);
                knowledge.ask_emptiness(input);
            }
        }
    }
    for (origin, key) in BTreeSet::from_iter(&fields.switches) {
        for input in knowledge.public_inputs(*origin) {
            let switches = match is_collection(input, knowledge) {
                true => defaults_within(input, key, knowledge),
                false => vec![input],
            };
            for switch in switches {
                knowledge.learn(switch, &Observation::Equals(true.into()));
                knowledge.ask_emptiness(switch);
            }
        }
    }
    knowledge.is_closed = was_closed;
}

fn is_collection(input: Origin, knowledge: &Knowledge) -> bool {
    let is_serialized = knowledge.observations(input).has(Observation::Like(TypeHint::Serialized));
    !knowledge.booleans.contains(&input)
        && (is_serialized
            || knowledge.origins.children(input).next().is_some()
            || knowledge.origins.item(input).is_some())
}

/// The booleans under this key that the default of a map holds, at any depth.
fn defaults_within(map: Origin, key: &str, knowledge: &Knowledge) -> Vec<Origin> {
    let (mut pending, mut found) = (vec![map], BTreeSet::new());
    while let Some(outer) = pending.pop() {
        for (own, inner) in knowledge.origins.children(outer) {
            found.extend((own == key && knowledge.booleans.contains(&inner)).then_some(inner));
            // A subchart's globals lead back up.
            pending.extend(knowledge.origins.is_within(inner, outer).then_some(inner));
        }
    }
    found.into_iter().collect()
}
