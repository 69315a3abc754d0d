//! Words for the members of a list or a map: `"x" in list`, or `some item of list (...)` for a class.

use permatrix_cond::{Dimension, Formula};
use serde_json::Value as Json;

use super::choices::{Worded, plainest};
use crate::classes::{Predicate, Purpose};
use crate::condition::{Condition, Literal, Test, ValueCheck, holds, item, items};
use crate::expression::{ITEM, KEY, Scene, Variable};
use crate::path::ValuesPath;
use crate::space::{Axis, Input, Space};

/// An item that a collection can have.
struct Member {
    /// Where it has it. The chart's own entries of a map have axes of their own instead.
    choice: Option<(Dimension, usize)>,
    values: Json,
    /// It stands for a class of items.
    is_made_up: bool,
}

impl Member {
    /// A made-up record also stands for one that lacks its empty fields, on which a function may fail.
    fn without_empty_fields(&self, predicates: &[Predicate]) -> Option<Member> {
        let mut values = self.is_made_up.then(|| self.values.clone())?;
        for path in predicates.iter().filter_map(|it| it.expression.as_path()) {
            let is_compared = |it: &Predicate| {
                it.expression.is_elementary()
                    && it.expression.as_path().is_none()
                    && it.purpose != Purpose::Call
                    && it.expression.variables() == [Variable::Value(path.clone())]
            };
            if let [_, field] = path.keys()
                && !predicates.iter().any(is_compared)
                && values[ITEM].get(field).is_some_and(|it| it == "")
            {
                values[ITEM].as_object_mut()?.remove(field);
            }
        }
        (values != self.values).then_some(Member { values, ..*self })
    }
}

impl Space {
    fn members_of(&self, path: &ValuesPath) -> Vec<Member> {
        let own = self.maps.get(path).map(items).unwrap_or_default().into_iter();
        let own = own.chain(self.taken.get(path).into_iter().flatten().cloned());
        let mut members: Vec<Member> =
            own.map(|values| Member { choice: None, values, is_made_up: false }).collect();
        for (dimension, axis) in self.axes_at(path) {
            for (at, choice) in axis.choices.iter().enumerate() {
                let values = match &axis.input {
                    Input::Member(_, own) if choice.value == true => item(Json::Null, own),
                    Input::Entry(_, key) if at > 0 => item(key.as_str(), &choice.value),
                    _ => continue,
                };
                let is_made_up = choice.is_placeholder;
                members.push(Member { choice: Some((dimension, at)), values, is_made_up });
            }
        }
        // A default item that no test names, and no made-up one resembles, stands for its class as well.
        let predicates = self.item_predicates.get(path).map_or(&[][..], Vec::as_slice);
        let outcomes = |values: &Json| {
            let scene = Scene { values, settings: &self.settings };
            predicates.iter().map(|it| it.expression.passes(scene)).collect::<Vec<_>>()
        };
        if predicates.iter().any(|it| it.expression.as_equality().is_none()) {
            let classes: Vec<_> = members.iter().map(|it| outcomes(&it.values)).collect();
            let made_up: Vec<_> =
                members.iter().zip(&classes).filter(|it| it.0.is_made_up).map(|it| it.1).collect();
            for (member, class) in members.iter_mut().zip(&classes) {
                let is_named = predicates.iter().zip(class).any(|(it, passes)| {
                    it.expression.as_equality().is_some() && *passes == Some(true)
                });
                member.is_made_up |=
                    member.choice.is_some() && !is_named && !made_up.contains(&class);
            }
        }
        let bare: Vec<Member> =
            members.iter().filter_map(|it| it.without_empty_fields(predicates)).collect();
        members.extend(bare);
        members
    }

    pub(crate) fn word_member(
        &self,
        dimension: Dimension,
        axis: &Axis,
        wanted: &[Option<bool>],
    ) -> Worded {
        let (Input::Member(path, _) | Input::Entry(path, _)) = &axis.input else {
            return (Formula::all([]), vec![true; wanted.len()]);
        };
        let absent = usize::from(axis.choices[0].value == true);
        let without = wanted[absent].or(wanted.iter().flatten().next().map(|it| !it)) == Some(true);
        let passing: Vec<bool> = wanted.iter().map(|it| it.unwrap_or(without)).collect();
        let members = self.members_of(path);
        let is_meant = |it: &Member| {
            it.choice.is_some_and(|(own, at)| own == dimension && passing[at] != without)
        };
        let meant: Vec<bool> = members.iter().map(is_meant).collect();
        let some = self.some_of(path, &members, &meant);
        (if without { some.negated(&Literal::negated) } else { some }, passing)
    }

    /// "The collection has one of these members."
    fn some_of(&self, path: &ValuesPath, members: &[Member], meant: &[bool]) -> Formula<Literal> {
        let chosen = || members.iter().zip(meant).filter(|it| *it.1).map(|it| it.0);
        let is_named =
            |it: &Member| !it.is_made_up && it.values[ITEM].is_string() && it.values[KEY].is_null();
        if chosen().all(is_named) {
            let has =
                |it: &Member| Test::of(path, ValueCheck::Has(it.values[ITEM].clone())).is(true);
            return Formula::any(chosen().map(has));
        }
        let wanted: Vec<Option<bool>> = meant.iter().copied().map(Some).collect();
        if meant.iter().all(|is_meant| *is_meant) {
            return Test::of(path, ValueCheck::Filled).is(true);
        }
        let mut tests = Vec::new();
        for test in self.item_tests(path, members, meant) {
            let scene = |values| Scene { values, settings: &self.settings };
            let passing: Vec<bool> =
                members.iter().map(|it| test.holds(scene(&it.values), false)).collect();
            let failing = passing.iter().map(|passes| !passes).collect();
            tests.extend([(test.clone().is(true), passing), (test.is(false), failing)]);
        }
        let by_value = |at: usize| {
            let own = ValueCheck::Among(vec![members[at].values[ITEM].clone()]);
            Test::Value(ValuesPath::default().join(ITEM), own).is(true)
        };
        let inner = plainest(&tests, &wanted, &by_value).0;
        Test::SomeItem(path.clone(), Condition(inner).into()).is(true)
    }

    /// The templates' own tests of an item, and then those that single out the members with names.
    fn item_tests(&self, path: &ValuesPath, members: &[Member], meant: &[bool]) -> Vec<Test> {
        let predicates = self.item_predicates.get(path).into_iter().flatten();
        let predicates = predicates.filter(|it| it.purpose != Purpose::Call);
        let mut tests: Vec<Test> =
            predicates.map(|it| Test::from_expression(&it.expression)).collect();
        let own = tests.clone();
        let part = if self.maps.contains_key(path) { KEY } else { ITEM };
        let among = |values: Vec<Json>| {
            Test::Value(ValuesPath::default().join(part), ValueCheck::Among(values))
        };
        let is_named = |it: &Member| {
            let is_asked = |test: &Test| *test == among(vec![it.values[KEY].clone()]);
            !it.is_made_up || part == KEY && own.iter().any(is_asked)
        };
        for side in [false, true] {
            let named = members
                .iter()
                .zip(meant)
                .filter(|(it, is_meant)| is_named(it) && **is_meant == side);
            let mut names: indexmap::IndexSet<Json> =
                named.map(|(it, _)| it.values[part].clone()).collect();
            // An empty name stands for the empty values of every type.
            names.retain(|it| {
                *it != ""
                    || !own.contains(&Test::Value(
                        ValuesPath::default().join(part),
                        ValueCheck::Filled,
                    ))
            });
            tests.extend((names.len() > 1).then(|| among(names.iter().cloned().collect())));
            tests.extend(names.into_iter().map(|name| among(vec![name])));
        }
        tests
    }

    /// Joins the parts of an "or" that each ask for some members of one collection, and those of an "and"
    /// that each rule some out.
    pub(crate) fn with_members_joined(&self, formula: Formula<Literal>) -> Formula<Literal> {
        let (is_all, parts) = match formula {
            _ if self.lists.is_empty() && self.maps.is_empty() => return formula,
            Formula::All(parts) => (true, parts),
            Formula::Any(parts) => (false, parts),
            Formula::Atom(_) => return formula,
        };
        let mut parts: Vec<_> =
            parts.into_iter().map(|part| self.with_members_joined(part)).collect();
        for path in self.lists.keys().chain(self.maps.keys()) {
            let asks = |part: &Formula<Literal>| match part {
                Formula::Atom(Literal { test, passes })
                    if *passes != is_all && test.path() == Some(path) =>
                {
                    matches!(test, Test::SomeItem(..) | Test::Value(_, ValueCheck::Has(_)))
                        .then(|| test.clone())
                }
                _ => None,
            };
            let tests: Vec<Test> = parts.iter().filter_map(asks).collect();
            if tests.len() < 2 || !tests.iter().any(|test| matches!(test, Test::SomeItem(..))) {
                continue;
            }
            let members = self.members_of(path);
            let passes = |test: &Test, member: &Member| match test {
                Test::SomeItem(_, inner) => {
                    holds(&inner.0, Scene { values: &member.values, settings: &self.settings })
                }
                Test::Value(_, ValueCheck::Has(own)) => member.values[ITEM] == *own,
                _ => false,
            };
            let meant: Vec<bool> =
                members.iter().map(|it| tests.iter().any(|test| passes(test, it))).collect();
            let some = self.some_of(path, &members, &meant);
            parts.retain(|part| asks(part).is_none());
            parts.push(if is_all { some.negated(&Literal::negated) } else { some });
        }
        Formula::join(is_all, parts)
    }
}
