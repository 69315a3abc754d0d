//! Whether a test passes for one set of values.

use std::cmp::Ordering;

use permatrix_chart::built_in_api_versions;
use permatrix_cond::Formula;
use permatrix_functions::semver::Version;
use permatrix_value::Value;
use serde_json::{Value as Json, json};

use super::{Bound, Literal, Test, ValueCheck};
use crate::expression::{Expression, ITEM, KEY, Scene};
use crate::placeholder::ANY_KEY;

pub(crate) fn holds(formula: &Formula<Literal>, scene: Scene<'_>) -> bool {
    match formula {
        Formula::All(parts) => parts.iter().all(|part| holds(part, scene)),
        Formula::Any(parts) => parts.iter().any(|part| holds(part, scene)),
        Formula::Atom(literal) => literal.test.holds(scene, false) == literal.passes,
    }
}

impl Test {
    /// `is_passed` tells whether the user set the value that it asks about.
    pub(crate) fn holds(&self, scene: Scene<'_>, is_passed: bool) -> bool {
        let settings = scene.settings;
        let value = self.path().and_then(|path| path.find(scene.values)).unwrap_or(&Json::Null);
        match self {
            Test::Value(_, check) => check.holds(value, is_passed),
            Test::Holds(expression) => expression.passes(scene) == Some(true),
            Test::SomeItem(_, inner) => {
                items(value).iter().any(|values| holds(&inner.0, Scene { values, settings }))
            }
            Test::Kubernetes(bound) => {
                let numbers = settings.cluster_version().split(['-', '+']).next();
                bound.admits(&numbers.into())
            }
            Test::Api(api) => {
                settings.api_versions.contains(api)
                    || built_in_api_versions(settings.helm).any(|known| known == *api)
            }
            Test::Upgrade => settings.is_upgrade,
            Test::Lookup(_) => false,
        }
    }
}

impl ValueCheck {
    pub(crate) fn holds(&self, value: &Json, is_passed: bool) -> bool {
        match self {
            ValueCheck::Filled | ValueCheck::HasOthers => Value::from(value).is_truthy(),
            ValueCheck::Unset => value.is_null(),
            ValueCheck::Among(values) => values.iter().any(|it| same(it, value)),
            ValueCheck::Has(item) => match value {
                Json::Array(items) => items.contains(item),
                Json::Object(entries) => entries.values().any(|it| it == item),
                _ => false,
            },
            ValueCheck::Within(bound) => bound.admits(value),
            ValueCheck::Passed => is_passed,
            ValueCheck::SetTo(values) => is_passed && values.iter().any(|it| same(it, value)),
        }
    }
}

/// What a test of one item knows.
pub(crate) fn item(key: impl Into<Json>, value: &Json) -> Json {
    json!({KEY: key.into(), ITEM: value})
}

pub(crate) fn items(collection: &Json) -> Vec<Json> {
    match collection {
        Json::Array(items) => items.iter().enumerate().map(|(at, it)| item(at, it)).collect(),
        Json::Object(entries) => entries.iter().map(|(key, it)| item(key.as_str(), it)).collect(),
        // A chart that takes it at all finds it filled, as if it had an item.
        _ if Value::from(collection).is_truthy() => vec![item(ANY_KEY, collection)],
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
            Json::String(text) => match (as_int_reads_it(text), self.limit.parse::<f64>()) {
                (Some(number), Ok(limit)) => (number as f64).partial_cmp(&limit),
                _ => Some(Version::parse(text).ok()?.cmp(&Version::parse(&self.limit).ok()?)),
            },
            _ => None,
        };
        order() == Some(self.side) || self.is_inclusive && order() == Some(Ordering::Equal)
    }
}

/// `int` also reads octal and hexadecimal numbers, and makes 0 of whatever it cannot read.
fn as_int_reads_it(text: &str) -> Option<i64> {
    let call = Expression::call("int64", [Expression::literal(text)]);
    let number = call.evaluate(Scene { values: &Json::Null, settings: &Default::default() })?;
    number.as_integer().filter(|number| *number != 0)
}
