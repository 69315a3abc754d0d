//! The plainest test that tells some choices of an axis from the others.

use std::cmp::Ordering;

use permatrix_cond::Formula;
use permatrix_functions::semver::Version;
use serde_json::Value as Json;

use super::rows::SampleRows;
use crate::classes::Purpose;
use crate::condition::{Bound, Literal, Test, ValueCheck};
use crate::expression::{Expression, Variable};
use crate::path::ValuesPath;
use crate::placeholder::MADE_UP;
use crate::space::{Axis, Choice, Input, Space};

/// A formula about one axis, and whether each row passes it.
pub(crate) type Worded = (Formula<Literal>, Vec<bool>);

/// Pairs are only tried among this many tests.
const MAX_PAIRED: usize = 64;

fn join(is_all: bool, parts: Vec<Worded>, choices: usize) -> Worded {
    let passes = |choice: usize| parts.iter().any(|part| part.1[choice] != is_all) != is_all;
    let passing = (0..choices).map(passes).collect();
    (Formula::join(is_all, parts.into_iter().map(|part| part.0)), passing)
}

/// One of the tests that fits, or else a pair, or else a sum. `by_value` words a row that no test sets apart.
pub(crate) fn plainest(
    tests: &[Worded],
    wanted: &[Option<bool>],
    by_value: &dyn Fn(usize) -> Formula<Literal>,
) -> Worded {
    let fits = |passes: &dyn Fn(usize) -> bool| {
        wanted.iter().enumerate().all(|(at, wanted)| wanted.is_none_or(|is| is == passes(at)))
    };
    if let Some(single) = tests.iter().find(|test| fits(&|at| test.1[at])) {
        return single.clone();
    }
    for (index, second) in tests.iter().enumerate().take(MAX_PAIRED) {
        for first in &tests[..index] {
            let is_all = fits(&|at| first.1[at] && second.1[at]);
            if is_all || fits(&|at| first.1[at] || second.1[at]) {
                return join(is_all, vec![first.clone(), second.clone()], wanted.len());
            }
        }
    }
    let mut any: Vec<Worded> = Vec::new();
    for row in (0..wanted.len()).filter(|&row| wanted[row] == Some(true)) {
        if !any.iter().any(|known| known.1[row]) {
            let alone = || (by_value(row), (0..wanted.len()).map(|at| at == row).collect());
            any.push(single_out(row, wanted, tests).unwrap_or_else(alone));
        }
    }
    join(false, any, wanted.len())
}

/// Tests that a row passes and that together leave out each row that must fail.
fn single_out(row: usize, wanted: &[Option<bool>], tests: &[Worded]) -> Option<Worded> {
    let mut left: Vec<usize> = (0..wanted.len()).filter(|&at| wanted[at] == Some(false)).collect();
    let mut all = Vec::new();
    while !left.is_empty() {
        let kept = |test: &&Worded| left.iter().filter(|&&at| test.1[at]).count();
        let best = tests.iter().filter(|test| test.1[row]).min_by_key(kept);
        let best = best.filter(|best| kept(best) < left.len())?;
        left.retain(|&at| best.1[at]);
        all.push(best.clone());
    }
    Some(join(true, all, wanted.len()))
}

pub(crate) fn yes_or_no(test: Test, wanted: &[Option<bool>]) -> Worded {
    let passes = wanted[1].or(wanted[0].map(|it| !it)) != Some(false);
    (test.is(passes), vec![!passes, passes])
}

impl Space {
    pub(crate) fn word(
        &self,
        axis: &Axis,
        rows: &mut SampleRows,
        of_choices: &[Option<bool>],
    ) -> Worded {
        let wanted: Vec<Option<bool>> = rows.all.iter().map(|row| row.wanted(of_choices)).collect();
        let by_value = |row: usize| match (axis.choices.get(row), axis.variable()) {
            (Some(_), Some(Variable::Value(path))) if row == 0 => {
                Test::of(&path, ValueCheck::Passed).is(false)
            }
            (Some(choice), Some(Variable::Value(path))) => {
                Test::of(&path, ValueCheck::SetTo(vec![choice.value.clone()])).is(true)
            }
            (Some(choice), Some(variable)) => is_spelt(variable, choice).is(true),
            _ => Formula::any([]),
        };
        let (formula, mut passing) =
            plainest(&self.tests(axis, rows, of_choices), &wanted, &by_value);
        passing.truncate(axis.choices.len());
        (formula, passing)
    }

    /// What can be asked about an axis, the plainest first.
    fn tests(&self, axis: &Axis, rows: &mut SampleRows, wanted: &[Option<bool>]) -> Vec<Worded> {
        let (mut tests, last) = match (&axis.input, axis.variable()) {
            (Input::Value(path), _) => value_tests(path, axis, wanted, self.has_members(path)),
            (Input::KubeVersion, _) => {
                (bounds(axis, ".0").map(Test::Kubernetes).collect(), Vec::new())
            }
            (_, variable) => {
                let named = axis.choices.iter().filter(|choice| !choice.is_placeholder);
                (
                    Vec::new(),
                    named.filter_map(|choice| Some(is_spelt(variable.clone()?, choice))).collect(),
                )
            }
        };
        let predicates = self.predicates_of(axis);
        let own = predicates.iter().filter(|it| it.purpose == Purpose::Partition);
        let own: Vec<Test> = own.map(|it| Test::from_expression(&it.expression)).collect();
        // A list of choices can only be guessed to mean the same as a test of what a function makes of them.
        let is_guess = |test: &mut Test| {
            let is_computed = |it: &Test| matches!(it, Test::Holds(Expression::Call(name, _)) if !["kindIs", "typeIs", "hasKey"].contains(name));
            !own.contains(test)
                && !matches!(
                    test,
                    Test::Kubernetes(_)
                        | Test::Value(_, ValueCheck::Within(_) | ValueCheck::Passed)
                )
                && own.iter().any(is_computed)
        };
        let mut guesses: Vec<Test> = tests.extract_if(.., is_guess).collect();
        guesses.extend(last);
        guesses.retain_mut(|test| {
            !(is_guess(test) && matches!(test, Test::Value(_, ValueCheck::Among(_))))
        });
        tests.extend(own.into_iter().chain(guesses));
        let (mut worded, mut negated_bounds) = (Vec::new(), Vec::new());
        for test in tests {
            let passing = rows.passing(&test);
            let failing = passing.iter().map(|passes| !passes).collect();
            let is_bound =
                matches!(test, Test::Kubernetes(_) | Test::Value(_, ValueCheck::Within(_)));
            // A list of one item stands for the longer lists that have it too.
            let wider = as_membership(&test).filter(|wider| rows.passing(wider) == passing);
            worded.push((wider.unwrap_or_else(|| test.clone()).is(true), passing));
            (if is_bound { &mut negated_bounds } else { &mut worded })
                .push((test.is(false), failing));
        }
        worded.append(&mut negated_bounds);
        if let Some(path) = axis.path().filter(|_| axis.defaults_differ) {
            // The baseline is no one value, so no test of the value may speak for it.
            let passed = (
                Test::of(path, ValueCheck::Passed).is(true),
                (0..rows.all.len()).map(|at| at > 0).collect(),
            );
            let is_about_user = |test: &Worded| {
                let check = |literal: &&Literal| {
                    matches!(
                        literal.test,
                        Test::Value(_, ValueCheck::Passed | ValueCheck::SetTo(_))
                    )
                };
                test.0.atoms().iter().all(check)
            };
            for test in worded.iter_mut().filter(|test| !is_about_user(test)) {
                *test = join(true, vec![passed.clone(), test.clone()], rows.all.len());
            }
        }
        worded
    }
}

/// `"a" in x` for `x == ["a"]`.
fn as_membership(test: &Test) -> Option<Test> {
    let Test::Value(path, ValueCheck::Among(values)) = test else { return None };
    let [Json::Array(items)] = &values[..] else { return None };
    let [item] = &items[..] else { return None };
    Some(Test::of(path, ValueCheck::Has(item.clone())))
}

/// For the cluster's version and the release.
fn is_spelt(variable: Variable, choice: &Choice) -> Test {
    let prefix = if variable == Variable::KubeVersion { "v" } else { "" };
    let text = Expression::literal(format!("{prefix}{}", choice.label()));
    Test::Holds(Expression::call("eq", [Expression::Read(variable), text]))
}

/// Both sides of the start of each interval, spelt without `suffix`.
fn bounds<'a>(axis: &'a Axis, suffix: &'a str) -> impl Iterator<Item = Bound> + 'a {
    axis.choices.iter().filter_map(|choice| choice.from.as_deref()).flat_map(move |from| {
        let limit = from.strip_suffix(suffix).unwrap_or(from);
        [(Ordering::Greater, true), (Ordering::Less, false)].map(|(side, is_inclusive)| Bound {
            side,
            is_inclusive,
            limit: limit.into(),
        })
    })
}

/// Whether a choice stands for its own value only, and not for an interval or for any value.
fn is_literal(axis: &Axis, choice: &Choice) -> bool {
    let starts_at = |number: f64| {
        axis.choices.iter().any(|other| other.from.as_ref() == Some(&number.to_string()))
    };
    match &choice.value {
        _ if choice.is_placeholder || choice.is_example && !choice.is_fragment => false,
        Json::Number(number) if axis.is_ordered && !choice.is_example => {
            number.as_f64().is_some_and(|at| (at == 0.0 || starts_at(at)) && starts_at(at + 1.0))
        }
        Json::String(text) if axis.is_ordered && !choice.is_example => {
            Version::parse(text).is_err()
        }

        Json::Array(items) => items.iter().all(Json::is_string),
        Json::Object(_) => false,
        _ => true,
    }
}

/// The tests to prefer to the templates' own, and those to try after them.
fn value_tests(
    path: &ValuesPath,
    axis: &Axis,
    wanted: &[Option<bool>],
    has_members: bool,
) -> (Vec<Test>, Vec<Test>) {
    let literals = |is_wanted: &dyn Fn(usize) -> bool| -> Vec<Json> {
        let choices = axis.choices.iter().enumerate().skip(axis.defaults_differ.into());
        let choices = choices.filter(|(at, choice)| is_wanted(*at) && is_literal(axis, choice));
        // A list whose members vary is not its default, though this axis is at its baseline.
        let is_list = |choice: &Choice| choice.value.as_array().is_some_and(|it| !it.is_empty());
        let choices = choices.filter(|(_, choice)| !(has_members && is_list(choice)));
        choices.map(|(_, choice)| choice.value.clone()).filter(|value| !value.is_null()).collect()
    };
    // The shorter list first, and of equal ones that which names what the user would have to set.
    let mut sides = [true, false].map(|side| literals(&|at| wanted[at] == Some(side)));
    sides.sort_by_key(|side| (side.len(), side.contains(&axis.choices[0].value)));
    let lists = sides.into_iter().filter(|side| !side.is_empty());

    let mut checks = Vec::new();
    if axis.defaults_differ {
        checks.push(ValueCheck::Passed);
        let sides = [true, false].map(|side| literals(&|at| wanted[at] == Some(side)));
        checks.extend(sides.into_iter().filter(|side| !side.is_empty()).map(ValueCheck::SetTo));
    }
    // Where a mode can only be empty or one word, other words are not known to do the same.
    let is_mode = axis.choices.iter().all(|choice| !choice.is_placeholder)
        && axis.choices[1..]
            .iter()
            .any(|choice| choice.value.as_str().is_some_and(|t| !t.is_empty()));
    let is_counted = axis.is_ordered && axis.choices.iter().any(|choice| choice.value.is_number());
    let filled = (!has_members).then_some(ValueCheck::Filled);
    if !is_mode && !is_counted {
        checks.extend(filled.clone().into_iter().chain([ValueCheck::Unset]));
    }
    checks.extend(bounds(axis, "").map(ValueCheck::Within));
    checks.extend(lists.map(ValueCheck::Among));
    checks.extend(filled.filter(|_| !is_counted).into_iter().chain([ValueCheck::Unset]));
    let singles = literals(&|_| true).into_iter().map(|value| ValueCheck::Among(vec![value]));
    let items = axis.choices.iter().filter_map(|choice| choice.value.as_array()).flatten();
    let items = items
        .filter(|item| !has_members && item.as_str().is_some_and(|it| !it.starts_with(MADE_UP)));
    let last =
        singles.chain(items.cloned().map(ValueCheck::Has)).map(|check| Test::of(path, check));
    (checks.into_iter().map(|check| Test::of(path, check)).collect(), last.collect())
}
