//! Choices that show both outcomes of a test which reads several values.

use permatrix_value::Origin;
use serde_json::{Value as Json, json};

use super::placeholders::ValueType;
use super::value::ValueProfile;
use super::{Axes, Planner};
use crate::discovery::origins;
use crate::expression::{Expression, Scene, Variable};
use crate::json::{applied, is_empty, lay_over};
use crate::space::{Choice, Input};

/// The most values of each input that are tried in pairs.
const MAX_PAIRED: usize = 40;

/// A value for each input, by its position.
type ExampleTrial = Vec<Json>;

impl Planner<'_> {
    pub(super) fn add_examples(&self, planned: &mut Axes) {
        let ledger = &self.placeholders.knowledge.ledger;
        for (test, inputs) in ledger.named.iter().filter(|(_, inputs)| inputs.len() > 1) {
            for wanted in [true, false] {
                self.show(test, inputs, &|outcome| outcome == Some(wanted), planned);
            }
        }
        for (call, inputs) in &ledger.calls {
            if !self.show(call, inputs, &|outcome| outcome.is_some(), planned) {
                planned.stuck.insert(call.clone());
            }
        }
    }

    /// Searches from the defaults, and again with every input filled. Returns whether either succeeds.
    fn show(
        &self,
        test: &Expression,
        inputs: &[Origin],
        is_wanted: &dyn Fn(Option<bool>) -> bool,
        planned: &mut Axes,
    ) -> bool {
        let values = inputs.iter().filter(|input| origins::is_value(**input));
        let subjects: Vec<ValueProfile<'_>> = values.map(|input| self.profile(*input)).collect();
        let defaults: ExampleTrial = subjects.iter().map(|it| self.whole_default(it)).collect();
        let works = |trial: &ExampleTrial| {
            let mut values = json!({});
            for ((profile, default), value) in subjects.iter().zip(&defaults).zip(trial) {
                applied(default, value)
                    .into_iter()
                    .for_each(|it| lay_over(&mut values, profile.path.wrap(it)));
            }
            let is_valid =
                |at: usize| trial[at] == defaults[at] || self.is_valid(&subjects[at], &trial[at]);
            is_wanted(test.passes(Scene { values: &values, settings: self.setup.settings }))
                && (0..trial.len()).all(is_valid)
        };
        let mut is_shown = false;
        for must_be_filled in [false, true] {
            let pools: Vec<Vec<Json>> = (0..subjects.len())
                .map(|at| self.pool(test, (&subjects, at), must_be_filled, planned))
                .collect();
            let start = |(default, pool): (&Json, &Vec<Json>)| match pool.first() {
                Some(filled) if must_be_filled && is_empty(default) => filled.clone(),
                _ => default.clone(),
            };
            let start: ExampleTrial = defaults.iter().zip(&pools).map(start).collect();
            let Some(found) = search(&start, &pools, &works) else { continue };
            is_shown = true;
            for ((profile, default), value) in subjects.iter().zip(&defaults).zip(found) {
                let input = Input::Value(profile.path.clone());
                let axis = planned.axes.iter_mut().find(|axis| axis.input == input);
                let is_new = |choices: &[Choice]| {
                    value != *default && choices.iter().all(|it| it.value != value)
                };
                if let Some(axis) = axis.filter(|axis| is_new(&axis.choices)) {
                    axis.choices.push(Choice {
                        is_example: true,
                        is_contrived: true,
                        ..Choice::of(value)
                    });
                }
            }
        }
        is_shown
    }

    /// What one input might be: its present choices, a word of its own, the others' values, then samples.
    fn pool(
        &self,
        test: &Expression,
        (subjects, at): (&[ValueProfile<'_>], usize),
        must_be_filled: bool,
        planned: &Axes,
    ) -> Vec<Json> {
        let choices = |profile: &ValueProfile<'_>| {
            let input = Input::Value(profile.path.clone());
            let axis = planned.axes.iter().find(|axis| axis.input == input);
            let own = axis.into_iter().flat_map(|axis| axis.choices.iter().skip(1));
            let mut values = vec![self.whole_default(profile)];
            values.extend(own.map(|choice| choice.value.clone()));
            values
        };
        let profile = &subjects[at];
        let (variable, word) =
            (Variable::Value(profile.path.clone()), self.placeholders.word(profile.origin));
        let mut others: Vec<Json> = subjects.iter().flat_map(choices).collect();
        others.extend(subjects.iter().map(|it| self.placeholders.word(it.origin).into()));
        let near = others.iter().flat_map(|other| match other {
            Json::Number(number) => {
                let number = number.as_f64().unwrap_or_default() as i64;
                vec![number.saturating_add(1).into(), number.saturating_sub(1).into()]
            }
            Json::String(text) => vec![json!([text]), json!({text: true})],
            Json::Array(items) => items.clone(),
            Json::Object(entries) => entries.keys().map(|key| key.as_str().into()).collect(),
            _ => Vec::new(),
        });
        let mut all = choices(profile);
        let fresh = self.placeholders.knowledge.samples(&variable, [test], &word);
        let rest = [word.into()].into_iter().chain(others.clone()).chain(near).chain(fresh);
        let mut rest: Vec<Json> =
            rest.chain([2, 3].map(Json::from)).filter(|it| !it.is_null()).collect();
        let kind = self.kind(profile);
        rest.sort_by_key(|value| ValueType::of(value) != Some(kind));
        all.extend(rest);
        all.retain(|value| !(must_be_filled && is_empty(value)));
        all.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }
}

/// The start itself, or with one input changed, or with two.
fn search(
    start: &ExampleTrial,
    pools: &[Vec<Json>],
    works: &dyn Fn(&ExampleTrial) -> bool,
) -> Option<ExampleTrial> {
    let changed = |from: &ExampleTrial, first: usize, most: usize| {
        let changes = pools.iter().enumerate().skip(first);
        let changes = changes
            .flat_map(|(at, pool)| pool.iter().take(most).enumerate().map(move |it| (at, it)));
        let mut changes: Vec<_> = changes.collect();
        changes.sort_by_key(|(_, (rank, _))| *rank);
        let from = from.clone();
        changes.into_iter().map(move |(at, (_, value))| {
            let mut trial = from.clone();
            trial[at] = value.clone();
            (at, trial)
        })
    };
    let pairs =
        changed(start, 0, MAX_PAIRED).flat_map(|(at, one)| changed(&one, at + 1, MAX_PAIRED));
    let trials = changed(start, 0, usize::MAX).chain(pairs).map(|(_, trial)| trial);
    [start.clone()].into_iter().chain(trials).find(works)
}
