//! A symptom in one scenario, and the experiments that tell who is to blame for it.

use permatrix_explore::Result;
use permatrix_template::flow::{Key, PathId};
use serde_json::Value as Json;

use super::inputs::{Choice, Inputs, Scenario};
use super::observe::Symptom;
use super::samples::Style;
use super::trials::Trials;
use crate::habits::exclude_each_other;

#[derive(Clone)]
pub(super) struct Case {
    /// The file whose output shows it.
    pub file: usize,
    pub scenario: Scenario,
    pub symptom: Symptom,
}

impl Case {
    pub fn has_odd_choice(&self, inputs: &Inputs) -> bool {
        inputs.chosen(&self.scenario).any(|it| matches!(it.1, Choice::Odd(_)))
    }

    /// Whether it takes so many values at once, or such an odd pair, that few releases will meet it.
    pub fn is_far_fetched(&self, inputs: &Inputs) -> bool {
        let values = self.scenario.keys().filter(|it| **it < inputs.defaults.len());
        let paths = Vec::from_iter(values.map(|it| inputs.subject.named_part(PathId(*it))));
        paths.len() > MOST_AT_ONCE
            || paths
                .iter()
                .any(|one| paths.iter().any(|other| one != other && exclude_each_other(one, other)))
    }

    /// The values that have their samples, also for the sake of an item's field.
    pub fn filled(&self, inputs: &Inputs) -> Vec<PathId> {
        let filled = inputs.chosen(&self.scenario).filter(|it| *it.1 == Choice::Filled);
        filled.map(|it| it.0).collect()
    }

    pub fn changes_items(&self, inputs: &Inputs) -> bool {
        let mut values = self.scenario.keys().filter(|it| **it < inputs.defaults.len());
        values.any(|it| inputs.subject.flow.paths[PathId(*it)].keys.contains(&Key::Any))
    }

    /// The texts and keys that the witness brings.
    pub fn words(&self, inputs: &Inputs) -> Vec<String> {
        let mut words = Vec::new();
        for (path, choice) in inputs.chosen(&self.scenario) {
            (0..2).for_each(|nth| {
                add_words(&inputs.value(path, choice, (nth, Style::Usual)), &mut words)
            });
        }
        words
    }

    /// Whether the file stops showing it once one more of its empty values is filled.
    pub fn wants_a_value(&self, inputs: &Inputs, trials: &mut Trials) -> Result<Option<PathId>> {
        let (subject, paths) = (inputs.subject, &inputs.subject.flow.paths);
        let used = subject.flow_of(self.file).into_iter().flat_map(|it| &it.uses).map(|it| it.0);
        let mut empty = Vec::from_iter(
            used.filter(|it| !self.scenario.contains_key(&it.0)).filter_map(|path| {
                Some((path, inputs.choices[path.0].iter().position(|it| *it == Choice::Filled)?))
            }),
        );
        empty.sort_unstable();
        empty.dedup();
        let site = self.symptom.site;
        let line = subject.line(site);
        empty.sort_by_cached_key(|(path, _)| {
            let first = paths[*path].site;
            (
                !line.contains(&subject.spelled(*path)),
                first.file != site.file,
                first.line.abs_diff(site.line),
            )
        });
        for (path, choice) in empty.into_iter().take(MAX_WANTED) {
            let scenario =
                self.scenario.iter().map(|it| (*it.0, *it.1)).chain([(path.0, choice)]).collect();
            let seen = trials.observe(inputs, self.file, &scenario, Style::Usual)?;
            if !seen.symptoms.iter().any(|it| it.is_like(&self.symptom))
                && (!seen.fails || !seen.symptoms.is_empty())
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }
}

const MOST_AT_ONCE: usize = 4;
/// How many empty values near a fault are filled in turn.
const MAX_WANTED: usize = 8;

pub(super) fn add_words(value: &Json, words: &mut Vec<String>) {
    match value {
        Json::String(text) if text.contains('\n') || text.contains(": ") => {
            words.extend(
                text.split_whitespace()
                    .map(|it| it.trim_end_matches(':').to_owned())
                    .filter(|it| it.len() > 2),
            );
        }
        Json::String(text) if !text.is_empty() => words.push(text.clone()),
        Json::Array(items) => items.iter().for_each(|it| add_words(it, words)),
        Json::Object(entries) => entries.iter().for_each(|(key, it)| {
            words.extend(key.starts_with("my-").then(|| key.clone()));
            add_words(it, words);
        }),
        _ => {}
    }
}
