//! What a condition means in a space.

use std::cmp::Ordering;

use permatrix_chart::{Plan, Settings, Subcharts, built_in_api_versions};
use permatrix_cond::{Cond, Dimension, Formula};
use permatrix_functions::semver::Version;
use permatrix_value::Value;
use serde_json::Value as Json;

use super::{Bound, Check, Condition, Literal, Operand, Test};
use crate::{Axis, Input, Result, Side, Source, Space, ValuesPath};

/// What the inputs are where they are no dimension.
#[derive(Clone, Debug, Default)]
pub struct Fixed {
    /// The defaults of the chart and all its subcharts, under the user's values.
    pub values: Json,
    pub settings: Settings,
}

impl Fixed {
    pub fn new(side: Side<'_>, settings: &Settings) -> Result<Fixed> {
        let values = match side.source {
            Source::Chart(chart) => {
                Value::from(Plan::new(chart, side.values, settings, Subcharts::All)?.values)
                    .to_json()
            }
            Source::Manifests(_) => Json::Null,
        };
        Ok(Fixed { values, settings: settings.clone() })
    }

    pub fn value(&self, path: &ValuesPath) -> Option<&Json> {
        path.find(&self.values)
    }

    fn passes(&self, test: &Test) -> bool {
        let settings = &self.settings;
        match test {
            Test::Value(operand, _) => {
                test.passes(self.value(&operand.path).unwrap_or(&Json::Null), false, &[])
            }
            Test::Kubernetes(bound) => bound.admits(&settings.cluster_version().into()),
            Test::Api(api) => {
                settings.api_versions.contains(api)
                    || built_in_api_versions(settings.helm).any(|known| known == *api)
            }
            Test::Upgrade => settings.is_upgrade,
            Test::Lookup(_) => false,
        }
    }
}

impl Condition {
    /// Where it holds.
    pub fn evaluate(&self, space: &Space, fixed: &Fixed) -> Cond {
        evaluate(&self.0, space, fixed)
    }
}

pub(super) fn evaluate(formula: &Formula<Literal>, space: &Space, fixed: &Fixed) -> Cond {
    let part = |part| evaluate(part, space, fixed);
    match formula {
        Formula::All(parts) => Cond::all(parts.iter().map(part)),
        Formula::Any(parts) => Cond::any(parts.iter().map(part)),
        Formula::Atom(Literal { test, passes: true }) => test.evaluate(space, fixed),
        Formula::Atom(Literal { test, passes: false }) => !test.evaluate(space, fixed),
    }
}

fn choosing(dimension: Dimension, passing: Vec<bool>) -> Cond {
    Cond::any((0..).zip(passing).filter(|(_, is_in)| *is_in).map(|(index, _)| dimension.is(index)))
}

impl Space {
    /// The items of a list that are dimensions, and where the list has each.
    pub(super) fn members(&self, list: &ValuesPath) -> Vec<(&Json, Cond)> {
        let members = self.axes_at(list).filter_map(|(dimension, axis)| match &axis.input {
            Input::Member(_, item) => {
                Some((item, dimension.is(usize::from(axis.choices[0].value == false))))
            }
            _ => None,
        });
        members.collect()
    }
}

impl Test {
    fn evaluate(&self, space: &Space, fixed: &Fixed) -> Cond {
        let members = self.path().map(|path| space.members(path)).unwrap_or_default();
        let items: Vec<&Json> = members.iter().map(|(item, _)| *item).collect();
        let own = |test: &Test| match test.axis(space) {
            Some((dimension, axis)) => choosing(dimension, test.passing(axis, &items)),
            None => match test.path().and_then(|path| space.lists.get(path)) {
                Some(list) => test.passes(&list.clone().into(), false, &items).into(),
                None => fixed.passes(test).into(),
            },
        };
        match self {
            Test::Value(Operand { path, within }, check) if within.is_empty() => match check {
                Check::Has(item) => {
                    let member = members.iter().find(|(other, _)| *other == item);
                    member.map_or_else(|| own(self), |(_, when)| *when)
                }
                Check::Filled if !members.is_empty() => {
                    own(&Test::of(path, Check::HasOthers))
                        | Cond::any(members.iter().map(|(_, when)| *when))
                }
                _ => own(self),
            },
            _ => own(self),
        }
    }

    fn axis<'s>(&self, space: &'s Space) -> Option<(Dimension, &'s Axis)> {
        let is_own = |(_, axis): &(Dimension, &Axis)| self.is_about(&axis.input);
        match self.path() {
            Some(path) => space.axes_at(path).find(is_own),
            None => space.axes().find(is_own),
        }
    }

    fn is_about(&self, input: &Input) -> bool {
        match (self, input) {
            (Test::Value(operand, _), Input::Value(path)) => operand.path == *path,
            (Test::Api(name), Input::ApiVersion(other))
            | (Test::Lookup(name), Input::Lookup(other)) => name == other,
            (Test::Kubernetes(_), Input::KubeVersion) | (Test::Upgrade, Input::Upgrade) => true,
            _ => false,
        }
    }

    /// Whether each choice passes. `members` are the items that have dimensions of their own.
    pub(super) fn passing(&self, axis: &Axis, members: &[&Json]) -> Vec<bool> {
        let choices = axis.choices.iter().enumerate();
        choices.map(|(index, choice)| self.passes(&choice.value, index > 0, members)).collect()
    }

    fn passes(&self, value: &Json, is_passed: bool, members: &[&Json]) -> bool {
        let (operand, check) = match self {
            Test::Value(operand, check) => (operand, check),
            Test::Kubernetes(bound) => return bound.admits(value),
            Test::Api(_) | Test::Upgrade | Test::Lookup(_) => return *value == true,
        };
        let parts = operand.within.iter().fold(vec![value], |parts, keys| {
            let items = parts.into_iter().flat_map(items);
            items.map(|item| keys.find(item).unwrap_or(&Json::Null)).collect()
        });
        parts.into_iter().any(|part| match check {
            Check::Filled => Value::from(part).is_truthy(),
            Check::Unset => part.is_null(),
            Check::Among(values) => values.iter().any(|value| same(value, part)),
            Check::Has(item) => items(part).contains(&item),
            Check::HasOthers => items(part).iter().any(|item| !members.contains(item)),
            Check::Length(count) => items(part).len() >= *count,
            Check::Within(bound) => bound.admits(part),
            Check::Passed => is_passed,
            Check::SetTo(values) => is_passed && values.iter().any(|value| same(value, part)),
        })
    }
}

/// The items of a list, or the values of a map.
pub(super) fn items(value: &Json) -> Vec<&Json> {
    match value {
        Json::Array(items) => items.iter().collect(),
        Json::Object(entries) => entries.values().collect(),
        _ => Vec::new(),
    }
}

fn same(left: &Json, right: &Json) -> bool {
    left == right || left.is_number() && left.as_f64() == right.as_f64()
}

impl Bound {
    /// What is neither a number nor a version is on neither side.
    fn admits(&self, value: &Json) -> bool {
        let order = || match value {
            Json::Number(number) => number.as_f64()?.partial_cmp(&self.limit.parse().ok()?),
            _ => {
                Some(Version::parse(value.as_str()?).ok()?.cmp(&Version::parse(&self.limit).ok()?))
            }
        };
        order() == Some(self.side) || self.is_inclusive && order() == Some(Ordering::Equal)
    }
}
