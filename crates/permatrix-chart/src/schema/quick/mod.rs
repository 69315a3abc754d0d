//! A quick validator for ordinary schemas, which spares valid values the compilation of the full one.
//!
//! It knows the common keywords of drafts 7 and 2020-12, and references within the document. It only ever
//! says that values are valid. A rare keyword, a broken schema or a violation is left to the full
//! validator, which also words every message.
//!
//! So it has one duty: what it accepts, the full validator must accept. `tests.rs` holds it to that on
//! seeded random schemas and values.

mod read;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use regex::Regex;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

/// References may form a circle, or multiply.
const DEEPEST: usize = 100;
const MOST_STEPS: usize = 1_000_000;

pub(super) struct QuickValidator {
    root: Rules,
    /// By the `$ref` that leads to them.
    definitions: FxHashMap<String, Rules>,
}

type Rules = Vec<Rule>;

enum Rule {
    Never,
    /// A bit for each of [`TYPES`].
    Types(u8),
    Among(Vec<Json>),
    Within(Measure, fn(f64, f64) -> bool, f64),
    Pattern(Regex),
    /// Only the full validator knows the formats.
    Format,
    Items(Rules),
    UniqueItems,
    Required(Vec<String>),
    Properties {
        named: FxHashMap<String, Rules>,
        patterns: Vec<(Regex, Rules)>,
        others: Rules,
    },
    Reference(String),
    AllOf(Vec<Rules>),
    AnyOf(Vec<Rules>),
    OneOf(Vec<Rules>),
    Choose {
        test: Rules,
        then: Rules,
        otherwise: Rules,
    },
}

/// The number that a bound applies to, if the value is of its type.
type Measure = fn(&Json) -> Option<f64>;
type TypeTest = fn(&Json) -> bool;

const TYPES: [(&str, TypeTest); 7] = [
    ("object", Json::is_object),
    ("string", Json::is_string),
    ("boolean", Json::is_boolean),
    ("array", Json::is_array),
    ("integer", |value| value.as_f64().is_some_and(|number| number.fract() == 0.0)),
    ("number", Json::is_number),
    ("null", Json::is_null),
];

impl QuickValidator {
    /// True only if the full validator has no objection either.
    pub fn accepts(&self, values: &Json) -> bool {
        Validation { schema: self, steps: Cell::new(0) }.passes(&self.root, values, 0) == Some(true)
    }
}

/// Each of its verdicts is `None` where it cannot tell.
struct Validation<'a> {
    schema: &'a QuickValidator,
    steps: Cell<usize>,
}

impl Validation<'_> {
    fn passes(&self, rules: &Rules, value: &Json, depth: usize) -> Option<bool> {
        self.steps.set(self.steps.get() + 1);
        if depth > DEEPEST || self.steps.get() > MOST_STEPS {
            return None;
        }
        all(rules.iter().map(|rule| self.obeys(rule, value, depth + 1)))
    }

    fn obeys(&self, rule: &Rule, value: &Json, depth: usize) -> Option<bool> {
        let passes = |rules| self.passes(rules, value, depth);
        match (rule, value) {
            (Rule::Never, _) => Some(false),
            (Rule::Types(bits), _) => {
                Some((0..).zip(TYPES).any(|(bit, (_, has))| bits >> bit & 1 == 1 && has(value)))
            }
            (Rule::Among(members), _) => any(members.iter().map(|member| equal(member, value))),
            (Rule::Within(measure, fits, bound), _) => {
                Some(measure(value).is_none_or(|number| fits(number, *bound)))
            }
            (Rule::Pattern(pattern), Json::String(text)) => Some(pattern.is_match(text)),
            (Rule::Format, Json::String(_)) => None,
            (Rule::Items(rules), Json::Array(items)) => {
                all(items.iter().map(|item| self.passes(rules, item, depth)))
            }
            (Rule::UniqueItems, Json::Array(items)) => are_distinct(items),
            (Rule::Required(keys), Json::Object(entries)) => {
                Some(keys.iter().all(|key| entries.contains_key(key)))
            }
            (Rule::Properties { named, patterns, others }, Json::Object(entries)) => {
                all(entries.iter().map(|(key, value)| {
                    let matching = patterns.iter().filter(|(pattern, _)| pattern.is_match(key));
                    let mut own = named.get(key).into_iter().chain(matching.map(|it| &it.1));
                    let first = own.next().unwrap_or(others);
                    all([first].into_iter().chain(own).map(|it| self.passes(it, value, depth)))
                }))
            }
            (Rule::Reference(name), _) => passes(self.schema.definitions.get(name)?),
            (Rule::AllOf(parts), _) => all(parts.iter().map(passes)),
            (Rule::AnyOf(parts), _) => any(parts.iter().map(passes)),
            (Rule::OneOf(parts), _) => {
                let counts = parts.iter().map(|part| passes(part).map(usize::from));
                Some(counts.sum::<Option<usize>>()? == 1)
            }
            (Rule::Choose { test, then, otherwise }, _) => {
                passes(if passes(test)? { then } else { otherwise })
            }
            _ => Some(true),
        }
    }
}

fn all(mut verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    verdicts.find(|verdict| *verdict != Some(true)).unwrap_or(Some(true))
}

fn any(mut verdicts: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    verdicts.find(|verdict| *verdict != Some(false)).unwrap_or(Some(false))
}

/// To a schema `1` equals `1.0`, also within lists and maps.
fn equal(left: &Json, right: &Json) -> Option<bool> {
    match (left, right) {
        _ if left == right => Some(true),
        (Json::Number(left), Json::Number(right)) if left.as_f64() == right.as_f64() => None,
        (Json::Array(_), Json::Array(_)) | (Json::Object(_), Json::Object(_)) => None,
        _ => Some(false),
    }
}

fn are_distinct(items: &[Json]) -> Option<bool> {
    /// Each pair is compared.
    const LONGEST: usize = 64;
    let pairs =
        (0..items.len()).flat_map(|end| items[..end].iter().map(move |it| (it, &items[end])));
    (items.len() <= LONGEST)
        .then(|| any(pairs.map(|(one, other)| equal(one, other))))?
        .map(|it| !it)
}
