//! The plainest test that tells some choices of an axis from the others.

use std::cmp::Ordering;

use permatrix_cond::Formula;
use permatrix_functions::semver::Version;
use serde_json::Value as Json;

use super::evaluate::items;
use super::{Bound, Check, Literal, Operand, Test};
use crate::{Axis, Choice, Input, Space, ValuesPath};

/// A formula about one axis, and whether each choice passes it.
type Worded = (Formula<Literal>, Vec<bool>);

/// Pairs are only tried among this many tests.
const MAX_PAIRED: usize = 64;

fn join(is_all: bool, parts: Vec<Worded>, choices: usize) -> Worded {
    let passes = |choice: usize| parts.iter().any(|part| part.1[choice] != is_all) != is_all;
    let passing = (0..choices).map(passes).collect();
    (Formula::join(is_all, parts.into_iter().map(|part| part.0)), passing)
}

impl Space {
    pub(super) fn word(&self, axis: &Axis, wanted: &[Option<bool>]) -> Worded {
        let fits = |passes: &dyn Fn(usize) -> bool| {
            wanted.iter().enumerate().all(|(at, wanted)| wanted.is_none_or(|is| is == passes(at)))
        };
        let tests = self.tests(axis, wanted);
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
        for choice in (0..wanted.len()).filter(|&choice| wanted[choice] == Some(true)) {
            if !any.iter().any(|known| known.1[choice]) {
                any.push(self.single_out(axis, choice, wanted, &tests));
            }
        }
        join(false, any, wanted.len())
    }

    /// Tests that `choice` passes and that together leave out each choice that must fail.
    fn single_out(
        &self,
        axis: &Axis,
        choice: usize,
        wanted: &[Option<bool>],
        tests: &[Worded],
    ) -> Worded {
        let mut left: Vec<usize> =
            (0..wanted.len()).filter(|&at| wanted[at] == Some(false)).collect();
        let mut all = Vec::new();
        while !left.is_empty() {
            let kept = |test: &&Worded| left.iter().filter(|&&at| test.1[at]).count();
            let best = tests.iter().filter(|test| test.1[choice]).min_by_key(kept);
            let Some(best) = best.filter(|best| kept(best) < left.len()) else {
                // Nothing but its whole value sets this choice apart.
                let path = axis.path().cloned().unwrap_or_default();
                let value = vec![axis.choices[choice].value.clone()];
                let test = match choice {
                    0 => Test::of(&path, Check::Passed).is(false),
                    _ => Test::of(&path, Check::SetTo(value)).is(true),
                };
                return (test, (0..wanted.len()).map(|at| at == choice).collect());
            };
            left.retain(|&at| best.1[at]);
            all.push(best.clone());
        }
        join(true, all, wanted.len())
    }

    /// What can be asked about an axis, the plainest first.
    fn tests(&self, axis: &Axis, wanted: &[Option<bool>]) -> Vec<Worded> {
        let members = axis.path().map(|path| self.members(path)).unwrap_or_default();
        let members: Vec<&Json> = members.into_iter().map(|(item, _)| item).collect();
        let tests = match &axis.input {
            Input::Value(path) => value_tests(path, axis, wanted, !members.is_empty()),
            Input::Member(path, item) => vec![Test::of(path, Check::Has(item.clone()))],
            Input::KubeVersion => bounds(axis, ".0").map(Test::Kubernetes).collect(),
            Input::ApiVersion(api) => vec![Test::Api(api.clone())],
            Input::Upgrade => vec![Test::Upgrade],
            Input::Lookup(object) => vec![Test::Lookup(object.clone())],
        };
        let mut worded = Vec::new();
        for test in tests {
            let passing = match axis.input {
                Input::Member(..) => axis.choices.iter().map(|is| is.value == true).collect(),
                _ => test.passing(axis, &members),
            };
            let failing = passing.iter().map(|passes| !passes).collect();
            let is_bound = matches!(test, Test::Kubernetes(_) | Test::Value(_, Check::Within(_)));
            worded.push((test.clone().is(true), passing));
            worded.extend((!is_bound).then(|| (test.is(false), failing)));
        }
        if let Some(path) = axis.path().filter(|_| axis.defaults_differ) {
            // The baseline is no one value, so no test of the value may speak for it.
            let passed = Test::of(path, Check::Passed);
            let passed = (passed.clone().is(true), passed.passing(axis, &[]));
            let is_about_user = |test: &Worded| {
                let check = |literal: &&Literal| {
                    matches!(literal.test, Test::Value(_, Check::Passed | Check::SetTo(_)))
                };
                test.0.atoms().iter().all(check)
            };
            for test in worded.iter_mut().filter(|test| !is_about_user(test)) {
                *test = join(true, vec![passed.clone(), test.clone()], wanted.len());
            }
        }
        worded
    }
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
        _ if choice.is_placeholder => false,
        Json::Number(number) if axis.is_ordered => {
            number.as_f64().is_some_and(|at| (at == 0.0 || starts_at(at)) && starts_at(at + 1.0))
        }
        Json::String(text) if axis.is_ordered => Version::parse(text).is_err(),
        Json::Array(items) => items.iter().all(Json::is_string),
        Json::Object(_) => false,
        _ => true,
    }
}

fn value_tests(
    path: &ValuesPath,
    axis: &Axis,
    wanted: &[Option<bool>],
    has_members: bool,
) -> Vec<Test> {
    let literals = |is_wanted: &dyn Fn(usize) -> bool| -> Vec<Json> {
        let choices = axis.choices.iter().enumerate().skip(axis.defaults_differ.into());
        let choices = choices.filter(|(at, choice)| is_wanted(*at) && is_literal(axis, choice));
        choices.map(|(_, choice)| choice.value.clone()).filter(|value| !value.is_null()).collect()
    };
    // The shorter list first, and of equal ones that which names what the user would have to set.
    let mut sides = [true, false].map(|side| literals(&|at| wanted[at] == Some(side)));
    sides.sort_by_key(|side| (side.len(), side.contains(&axis.choices[0].value)));
    let lists = sides.into_iter().filter(|side| !side.is_empty());

    let mut checks = Vec::new();
    if axis.defaults_differ {
        checks.push(Check::Passed);
        let passing = literals(&|at| wanted[at] == Some(true));
        checks.extend((!passing.is_empty()).then_some(Check::SetTo(passing)));
    }
    // Where a mode can only be empty or one word, other words are not known to do the same.
    let is_mode = axis.choices.iter().all(|choice| !choice.is_placeholder)
        && axis.choices[1..]
            .iter()
            .any(|choice| choice.value.as_str().is_some_and(|t| !t.is_empty()));
    let is_counted = axis.is_ordered && axis.choices.iter().any(|choice| choice.value.is_number());
    let filled = if has_members { Check::HasOthers } else { Check::Filled };
    if !is_mode && !is_counted {
        checks.extend([filled.clone(), Check::Unset]);
    }
    checks.extend(bounds(axis, "").map(Check::Within));
    checks.extend(lists.map(Check::Among));
    checks.extend((!is_counted).then_some(filled));
    checks.extend([Check::Unset, Check::Length(2)]);
    checks.extend(literals(&|_| true).into_iter().map(|value| Check::Among(vec![value])));

    let mut tests: Vec<Test> = checks.into_iter().map(|check| Test::of(path, check)).collect();
    for choice in &axis.choices {
        let operand = Operand { path: path.clone(), within: Vec::new() };
        item_tests(&operand, &choice.value, &mut tests);
    }
    tests
}

/// Tests of the fields of the records in a list or a map.
fn item_tests(holder: &Operand, value: &Json, tests: &mut Vec<Test>) {
    let mut waiting: Vec<_> =
        items(value).into_iter().map(|it| (ValuesPath::default(), it)).collect();
    while let Some((keys, part)) = waiting.pop() {
        let mut operand = holder.clone();
        operand.within.push(keys.clone());
        let is_real = part.as_str().is_some_and(|text| !text.starts_with("my-"));
        let checks = [Some(Check::Filled), is_real.then(|| Check::Among(vec![part.clone()]))];
        for test in checks.into_iter().flatten().map(|check| Test::Value(operand.clone(), check)) {
            if !tests.contains(&test) {
                tests.push(test);
            }
        }
        match part {
            Json::Object(fields) => waiting.extend(fields.iter().map(|(k, it)| (keys.join(k), it))),
            _ => item_tests(&operand, part, tests),
        }
    }
}
