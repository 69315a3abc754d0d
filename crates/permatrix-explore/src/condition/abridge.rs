//! A long condition, cut down to its shortest sufficient cases.

use std::collections::BTreeSet;

use permatrix_cond::Formula;
use permatrix_value::Value;

use super::{Condition, Literal, Test, ValueCheck};
use crate::expression::Variable;
use crate::path::ValuesPath;

/// So many of the best cases are followed through each step.
const MAX_CASES: usize = 12;

/// Tests that together suffice, as indices into [`Cases::tests`].
type Case = BTreeSet<usize>;

struct Cases<'a> {
    /// Each distinct test with its length, and whether it is preferred.
    tests: Vec<(&'a Literal, usize, bool)>,
}

impl Condition {
    /// Some of its cases in about `room` characters, and `…` for the rest. Wherever one of them holds,
    /// so does the whole. A case whose tests are all preferred comes first. `None` if that is no shorter.
    pub fn abridged(
        &self,
        room: usize,
        is_preferred: &dyn Fn(&Condition) -> bool,
    ) -> Option<Condition> {
        let mut cases = Cases { tests: Vec::new() };
        for literal in self.0.atoms() {
            if cases.index(literal).is_none() {
                let alone = Condition(Formula::Atom(literal.clone()));
                cases.tests.push((literal, length(&alone), is_preferred(&alone)));
            }
        }
        let mut best = cases.of(&self.0);
        best.retain(|case| !case.is_empty());
        let mut shown =
            (1..=best.len()).filter_map(|count| Some(cases.written(best.get(..count)?)));
        let first = shown.next()?;
        let short = shown.take_while(|it| length(it) <= room).last().unwrap_or(first);
        (length(&short) < length(self)).then_some(short)
    }
}

fn length(condition: &Condition) -> usize {
    condition.to_string().chars().count()
}

impl Cases<'_> {
    fn index(&self, literal: &Literal) -> Option<usize> {
        self.tests.iter().position(|(known, ..)| *known == literal)
    }

    fn tests_of<'c>(&'c self, case: &'c Case) -> impl Iterator<Item = (&'c Literal, usize, bool)> {
        case.iter().filter_map(|index| self.tests.get(*index).copied())
    }

    /// The best first.
    fn of(&self, formula: &Formula<Literal>) -> Vec<Case> {
        match formula {
            Formula::Atom(literal) => {
                self.index(literal).map(|it| [it].into()).into_iter().collect()
            }
            Formula::Any(parts) => self.best(parts.iter().flat_map(|part| self.of(part))),
            Formula::All(parts) => parts.iter().fold(vec![Case::new()], |earlier, part| {
                let own = self.of(part);
                let pairs =
                    earlier.iter().flat_map(|one| own.iter().map(move |other| (one, other)));
                let possible = pairs.filter(|(one, other)| self.agree(one, other));
                self.best(possible.map(|(one, other)| one | other))
            }),
        }
    }

    /// A case that contradicts itself would suffice, and say nothing.
    fn agree(&self, one: &Case, other: &Case) -> bool {
        self.tests_of(one).all(|(one, ..)| {
            self.tests_of(other).all(|(other, ..)| !rules_out(one, other) && !rules_out(other, one))
        })
    }

    fn best(&self, cases: impl Iterator<Item = Case>) -> Vec<Case> {
        let mut cases: Vec<Case> = cases.collect();
        cases.sort_by_cached_key(|case| {
            let length: usize = self.tests_of(case).map(|(_, length, _)| length).sum();
            (self.tests_of(case).any(|(.., is_preferred)| !is_preferred), length)
        });
        let mut best: Vec<Case> = Vec::new();
        for case in cases {
            if best.len() < MAX_CASES && !best.iter().any(|known| known.is_subset(&case)) {
                best.push(case);
            }
        }
        best
    }

    /// What the cases share is written once, and `…` stands for whatever may lack even that.
    fn written(&self, cases: &[Case]) -> Condition {
        let all =
            |case: &Case| Formula::all(self.tests_of(case).map(|it| Formula::Atom(it.0.clone())));
        let shared = cases.iter().cloned().reduce(|one, other| &one & &other).unwrap_or_default();
        let rests = Formula::any(cases.iter().map(|case| all(&(case - &shared))));
        let ellipsis = Test::Value(ValuesPath::default().join("…"), ValueCheck::Filled).is(true);
        Condition(Formula::any([Formula::all([all(&shared), rests]), ellipsis]))
    }
}

/// Whether `other` is unlikely to hold where `one` does. A wrong yes only costs a case.
fn rules_out(one: &Literal, other: &Literal) -> bool {
    match (&one.test, one.passes) {
        _ if one.test == other.test => one.passes != other.passes,
        (Test::Value(path, ValueCheck::Filled), false)
        | (Test::Value(path, ValueCheck::Unset), true) => {
            other.passes && needs_filled(&other.test, path)
        }
        (Test::Holds(expression), false) => {
            other.passes
                && expression.as_presence().is_some_and(|it| needs_filled(&other.test, &it))
        }
        (Test::Value(path, check @ ValueCheck::Among(values)), true) => match &other.test {
            Test::Value(own, asked) if own == path && asked != check => {
                values.iter().all(|value| asked.holds(value, true) != other.passes)
            }
            _ => false,
        },
        _ => false,
    }
}

fn needs_filled(test: &Test, path: &ValuesPath) -> bool {
    let is_within = |it: &Variable| matches!(it, Variable::Value(own) if own.starts_with(path));
    match test {
        Test::Holds(expression) => expression.variables().iter().any(is_within),
        Test::Value(_, ValueCheck::Unset | ValueCheck::Passed) => false,
        Test::Value(own, ValueCheck::Among(values) | ValueCheck::SetTo(values)) if own == path => {
            values.iter().all(|value| Value::from(value).is_truthy())
        }
        _ => test.path().is_some_and(|own| own.starts_with(path)),
    }
}
