//! The values against which a wording is tried: an axis's choices, and samples that they stand for.
//! A test that told the choices apart only by chance would be false of other values.

use std::cmp::Reverse;

use permatrix_chart::Settings;
use serde_json::Value as Json;

use crate::classes::{Classes, Predicate, Purpose};
use crate::condition::Test;
use crate::expression::{Scene, Variable};
use crate::json::applied;
use crate::samples;
use crate::space::{Axis, Input, Space};

/// The rows of one axis. Many conditions ask the same of them, so the answers are kept.
#[derive(Debug)]
pub(crate) struct SampleRows {
    pub all: Vec<SampleRow>,
    outcomes: Vec<(Test, Vec<bool>)>,
}

impl SampleRows {
    pub fn new(all: Vec<SampleRow>) -> SampleRows {
        SampleRows { all, outcomes: Vec::new() }
    }

    /// Whether each row passes the test.
    pub fn passing(&mut self, test: &Test) -> Vec<bool> {
        if let Some((_, known)) = self.outcomes.iter().find(|(known, _)| known == test) {
            return known.clone();
        }
        let passing: Vec<bool> = self.all.iter().map(|row| row.passes(test)).collect();
        self.outcomes.push((test.clone(), passing.clone()));
        passing
    }
}

#[derive(Debug)]
pub(crate) struct SampleRow {
    values: Json,
    settings: Settings,
    is_passed: bool,
    /// The choices that it behaves like.
    like: Vec<usize>,
    /// It behaves like each of them in every test, so that the first can speak for it.
    is_alike: bool,
}

impl SampleRow {
    fn passes(&self, test: &Test) -> bool {
        test.holds(Scene { values: &self.values, settings: &self.settings }, self.is_passed)
    }

    /// What a wording must say of this row, given what it must say of each choice.
    pub fn wanted(&self, of_choices: &[Option<bool>]) -> Option<bool> {
        let mut wanted = self.like.iter().filter_map(|choice| of_choices[*choice]);
        wanted.next().filter(|first| self.is_alike || wanted.all(|other| other == *first))
    }
}

impl Space {
    /// The tests that an axis's own choices answer.
    pub(crate) fn predicates_of(&self, axis: &Axis) -> Vec<Predicate> {
        let all = axis.variable().and_then(|variable| self.predicates.get(&variable));
        let has_members = axis.path().is_some_and(|path| self.has_members(path));
        let is_own = |it: &&Predicate| !has_members || it.expression.as_path().is_none();
        all.into_iter().flatten().filter(is_own).cloned().collect()
    }

    /// One for each choice, in their order, and then the samples.
    pub(crate) fn rows(&self, axis: &Axis, input: &Variable) -> Vec<SampleRow> {
        let predicates = &self.predicates_of(axis);
        let classes = Classes { input, predicates, settings: &self.settings };
        let row = |value: Option<&Json>, is_passed, like, is_alike| {
            classes.with(value, |Scene { values, settings }| SampleRow {
                values: values.clone(),
                settings: settings.clone(),
                is_passed,
                like,
                is_alike,
            })
        };
        let default = &axis.choices[0].value;
        let choices = axis.applied_choices();
        let own = choices.iter().enumerate();
        let mut rows: Vec<SampleRow> =
            own.map(|(at, it)| row(it.as_ref(), at > 0, vec![at], true)).collect();
        if predicates.iter().all(|it| it.purpose == Purpose::Call) {
            return rows;
        }
        let mut order: Vec<usize> = (usize::from(axis.defaults_differ)..choices.len()).collect();
        order.sort_by_key(|at| {
            (axis.choices[*at].is_example, Reverse(axis.choices[*at].is_placeholder))
        });
        let known: Vec<_> = choices.iter().map(|it| classes.outcomes(it.as_ref())).collect();
        let tests = predicates.iter().map(|it| &it.expression);
        let others = samples::for_tests(input, tests, "any-word", &self.settings).into_iter();
        let others = others.map(|it| if it.is_null() { None } else { applied(default, &it) });
        // Helm keeps a null for which the chart has no default.
        let null = (default.is_null() && matches!(axis.input, Input::Value(_)))
            .then_some(Some(Json::Null));
        for sample in others.chain(null).filter(|sample| !choices.contains(sample)) {
            let outcomes = classes.outcomes(sample.as_ref());
            let mut like = order.clone();
            like.retain(|at| classes.stands_for(&known[*at], &outcomes));
            let is_alike = like.iter().all(|at| classes.stands_for(&outcomes, &known[*at]));
            rows.extend((!like.is_empty()).then(|| row(sample.as_ref(), true, like, is_alike)));
        }
        rows
    }
}
