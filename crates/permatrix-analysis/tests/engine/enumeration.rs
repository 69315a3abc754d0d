//! Every combination of a generated chart's values is rendered, whether the engine varied them or not.

use std::collections::BTreeSet;

use permatrix_analysis::permissions::Snapshot;
use permatrix_chart::{Release, UserValues};
use permatrix_cond::Configuration;
use permatrix_explore::{Input, Renderer, Space};
use permatrix_value::{Helm, Value};
use serde_json::{Value as Json, json};

use crate::generator::{Generator, ITEMS, MODES};

const SEEDS: u64 = 40;

fn all_values() -> impl Iterator<Item = Json> {
    (0..64).flat_map(|bits: u32| {
        let bit = move |index: usize| bits >> index & 1 == 1;
        let list: Vec<&str> = (0..2).filter(|index| bit(4 + index)).map(|index| ITEMS[index]).collect();
        MODES.map(|mode| {
            json!({"a": bit(0), "b": bit(1), "nested": {"c": bit(2)}, "sub": {"enabled": bit(3)}, "list": list, "mode": mode})
        })
    })
}

/// The choices that stand for these values. A mode that is no choice is "something else".
fn configuration(space: &Space, values: &Json) -> Configuration {
    let choice = |axis: &permatrix_explore::Axis| {
        let found = axis.path()?.keys().iter().try_fold(values, |at, key| at.get(key))?;
        let wanted = match &axis.input {
            Input::Member(_, item) => found.as_array()?.contains(item).into(),
            _ if found.is_array() => return None,
            _ => found.clone(),
        };
        let other = || axis.choices.iter().position(|choice| choice.is_placeholder);
        axis.choices.iter().position(|choice| choice.value == wanted).or_else(other)
    };
    space.axes().filter_map(|(dimension, axis)| Some((dimension, choice(axis)?))).collect()
}

#[test]
fn conditions_agree_with_rendering_every_configuration() {
    let (mut rendered, mut refused) = (0, 0);
    let seeds = std::env::var("PERMATRIX_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let files = Generator::new(seed).chart();
        let source = crate::chart(
            &files.iter().map(|(path, text)| (*path, text.as_str())).collect::<Vec<_>>(),
        );
        let exploration = crate::explored(&source, &crate::values(&[]));
        let (space, model) = (&exploration.space, &exploration.models[0]);
        // Random guards often contradict each other, which leaves rules that no values reach.
        assert!(
            model.undecided.iter().all(|it| it.reason.starts_with("no values were found")),
            "seed {seed}"
        );
        for values in all_values() {
            let choices = configuration(space, &values);
            let user = UserValues::from_map(Value::from(&values).as_map().unwrap(), Helm::V4);
            let snapshot = Snapshot::of(&Renderer::new(&Release::new(&source).with_values(user)));
            let explain = || {
                format!(
                    "seed {seed}, {values}, {:?}\n{}",
                    snapshot.as_ref().err(),
                    files.iter().map(|file| file.1.as_str()).collect::<Vec<_>>().join("\n")
                )
            };
            assert_eq!(model.failure_at(&choices).is_some(), snapshot.is_err(), "{}", explain());
            let Ok(actual) = &snapshot else {
                refused += 1;
                continue;
            };
            let said =
                model.facts.permissions.iter().filter(|(_, grant)| grant.when.holds(&choices));
            let said: BTreeSet<_> = said.map(|(permission, _)| permission).collect();
            assert_eq!(said, actual.permissions.keys().collect(), "{}", explain());
            rendered += 1;
        }
    }
    assert!(rendered > 4 * refused && refused > 0, "{rendered} rendered, {refused} refused");
}
