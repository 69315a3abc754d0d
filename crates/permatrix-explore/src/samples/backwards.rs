//! Works from a wanted result back to the input, one function at a time.
//!
//! Each step only proposes. The proposals are judged by evaluating the test, so a poor one does no harm.

use indexmap::IndexSet;
use permatrix_chart::Settings;
use permatrix_functions::semver::{Constraint, Version};
use serde_json::{Value as Json, json};

use super::{for_tests, pattern};
use crate::expression::{Expression, ITEM, KEY, SOME_ITEM, Scene, Variable};
use crate::placeholder::{ANY_KEY, ANY_VALUE};

/// The most proposals that are carried through one function.
const MAX_PROPOSALS: usize = 400;
/// The longest list or text that is made up to have a length.
const MAX_LENGTH: u64 = 300;

pub(super) struct BackwardSearch<'a> {
    pub input: &'a Variable,
    pub word: &'a str,
    pub settings: &'a Settings,
    pub found: &'a mut IndexSet<Json>,
}

impl BackwardSearch<'_> {
    /// Proposes values of the input with which `expression` might be one of `wanted`.
    pub fn reach(&mut self, expression: &Expression, wanted: &[Json]) {
        match expression {
            Expression::Read(Variable::KubeMinor) if *self.input == Variable::KubeVersion => {
                let minors = wanted.iter().filter_map(|it| text(it).parse::<u16>().ok());
                self.found.extend(minors.map(|minor| format!("1.{minor}.0").into()));
            }
            Expression::Read(variable) if variable == self.input => {
                self.found.extend(wanted.iter().map(as_written_in_values));
            }
            Expression::Call(SOME_ITEM, args) if let [collection, test] = &args[..] => {
                self.reach(collection, &[&self.with_passing_item(test), wanted].concat());
            }
            Expression::Call(name, args) if self.is_read_by(expression) => {
                let name = &without_must(name);
                let literals: Vec<&Json> = args.iter().filter_map(Expression::as_literal).collect();
                let mut proposals: IndexSet<Json> = self.of_test(name, &literals).collect();
                proposals.extend(wanted.iter().flat_map(|it| self.undo(name, &literals, it)));
                let proposals: Vec<Json> = proposals.into_iter().take(MAX_PROPOSALS).collect();
                args.iter().for_each(|arg| self.reach(arg, &proposals));
            }
            _ => {}
        }
    }

    /// A map and a list whose one item passes the test.
    fn with_passing_item(&self, test: &Expression) -> Vec<Json> {
        let [keys, items] = [(KEY, ANY_KEY), (ITEM, self.word)].map(|(name, word)| {
            let variable = Variable::Value([name].into_iter().collect());
            for_tests(&variable, test.simple_tests(), word, self.settings)
        });
        let scene = Scene { values: &Json::Null, settings: self.settings };
        let passes = |collection: &Json| test.passes_for_some(collection, scene) == Some(true);
        let keys = keys.iter().filter_map(Json::as_str);
        let maps = keys.flat_map(|key| items.iter().map(move |item| json!({key: item})));
        let list = items.iter().map(|item| json!([item])).find(passes);
        list.into_iter().chain(maps.take(MAX_PROPOSALS).find(passes)).collect()
    }

    fn is_read_by(&self, expression: &Expression) -> bool {
        match expression {
            Expression::Read(Variable::KubeMinor) => *self.input == Variable::KubeVersion,
            Expression::Read(variable) => variable == self.input,
            Expression::Call(_, args) => args.iter().any(|arg| self.is_read_by(arg)),
            _ => false,
        }
    }

    /// What a function's literal arguments suggest for its other one.
    fn of_test(&self, function: &str, literals: &[&Json]) -> impl Iterator<Item = Json> + use<> {
        let first = literals.first().map(|it| text(it)).unwrap_or_default();
        let around = || {
            let sides = [format!("{first}x"), format!("x{first}"), format!("x{first}x")];
            [first.clone()].into_iter().chain(sides).map(Json::from)
        };
        let proposals: Vec<Json> = match function {
            "eq" | "ne" | "deepEqual" => literals.iter().flat_map(|it| equal_or_near(it)).collect(),
            "lt" | "le" | "gt" | "ge" => literals.iter().flat_map(|it| neighbours(it)).collect(),
            "contains" | "hasPrefix" | "hasSuffix" => {
                let parts = (1..first.len()).filter_map(|end| first.get(..end)).take(1);
                around().chain(parts.map(Json::from)).collect()
            }
            "semverCompare" | "semver" => versions(&first),
            "has" | "without" | "hasKey" | "pick" | "omit" => {
                literals.iter().flat_map(|it| self.with_member(it)).collect()
            }
            "kindIs" | "typeIs" | "typeIsLike" | "printf" | "print" | "index" | "get" | "join"
            | "trimSuffix" => Vec::new(),
            _ if function.to_ascii_lowercase().contains("regex") => {
                let others = ["a", "A", "0", "a-b", "a.b c"].map(str::to_owned);
                pattern::examples(&first).into_iter().chain(others).map(Json::from).collect()
            }
            _ if function.to_ascii_lowercase().contains("split") => {
                let parts = |count| vec![self.word; count].join(&first).into();
                let ends = [format!("{}{first}", self.word), format!("{first}{}", self.word)];
                (2..=4).map(parts).chain(ends.map(Json::from)).collect()
            }
            "rest" | "initial" | "slice" | "chunk" | "uniq" => {
                let twice = json!([self.word, self.word]);
                (2..=4).flat_map(|count| self.of_length(count)).chain([twice]).collect()
            }
            _ => literals.iter().flat_map(|it| equal_or_near(it)).collect(),
        };
        proposals.into_iter()
    }

    /// The collections that hold a literal, or if it is a collection itself, its members.
    fn with_member(&self, literal: &Json) -> Vec<Json> {
        match literal {
            Json::Array(items) => items.clone(),
            Json::Object(entries) => entries.keys().map(|key| key.as_str().into()).collect(),
            _ => vec![json!([literal]), json!({text(literal): true}), json!([literal, self.word])],
        }
    }

    fn of_length(&self, length: u64) -> Vec<Json> {
        let numbered = |stem: &'_ str| {
            let name = |at| if at == 1 { stem.to_owned() } else { format!("{stem}-{at}") };
            (1..=length.min(MAX_LENGTH)).map(name).collect::<Vec<_>>()
        };
        let map = numbered(ANY_KEY).into_iter().map(|key| (key, ANY_VALUE)).collect();
        let letters = "x".repeat(length.min(MAX_LENGTH) as usize);
        vec![numbered(self.word).into(), letters.into(), map]
    }

    /// The arguments from which a function might make `result`.
    fn undo(&self, function: &str, literals: &[&Json], result: &Json) -> Vec<Json> {
        let (written, own) = (text(result), result.clone());
        let literal = |at: usize| literals.get(at).map(|it| text(it)).unwrap_or_default();
        let texts = |texts: &[String]| texts.iter().map(|it| it.as_str().into()).collect();
        let by = |inverse: &'static str| {
            let call = Expression::call(inverse, [Expression::Literal(own.clone())]);
            let value = call.evaluate(Scene { values: &Json::Null, settings: self.settings });
            value.map(|it| it.to_json())
        };
        let others: Vec<Json> = match function {
            "len" => return result.as_u64().map(|it| self.of_length(it)).unwrap_or_default(),
            "toString" | "printed" | "print" | "printf" | "cat" | "quote" | "squote" => {
                let inner = without_frame(function, literals, &written);
                return [inner.into()].into_iter().chain(parsed(inner)).chain([own]).collect();
            }
            "index" | "get" => {
                let whole = literals.iter().rev().fold(own, |part, key| self.holding(key, part));
                return vec![whole];
            }
            "first" | "last" => {
                return vec![
                    json!([result]),
                    json!([result, self.word]),
                    json!([self.word, result]),
                ];
            }
            "fromYaml" | "fromJson" | "fromYamlArray" | "fromJsonArray" => {
                vec![result.to_string().into()]
            }
            "int" | "int64" | "float64" | "atoi" => {
                let hexadecimal = result.as_u64().map(|number| format!("{number:#x}"));
                let fractions =
                    result.as_f64().into_iter().flat_map(|it| [json!(it + 0.5), json!(it - 0.5)]);
                // A bound takes it for a version, and these functions for zero.
                let version = result.as_u64().map(|number| format!("v{number}"));
                [written]
                    .into_iter()
                    .chain(hexadecimal)
                    .chain(version)
                    .map(Json::from)
                    .chain(fractions)
                    .collect()
            }
            _ if result.is_number() => numbers(function, literals, result),
            "keys" => {
                let keys = result.as_array().into_iter().flatten();
                vec![keys.map(|key| (text(key), ANY_VALUE)).collect()]
            }
            "splitList" | "regexSplit" | "split" => {
                let parts = result.as_array().into_iter().flatten();
                let fields = result.as_object().into_iter().flatten().map(|(_, part)| part);
                let joined = parts.chain(fields).map(text).collect::<Vec<_>>().join(&literal(0));
                texts(&[joined.clone(), format!("{}{}{joined}", self.word, literal(0))])
            }
            _ if !result.is_string() => Vec::new(),
            "lower" | "upper" | "title" | "untitle" | "swapcase" => {
                ["lower", "upper", "title"].into_iter().filter_map(by).collect()
            }
            "trim" | "nospace" => texts(&[format!(" {written}")]),
            "trimPrefix" => texts(&[literal(0) + &written]),
            // Nearly every name is trimmed like this, and none is a lone dash.
            "trimSuffix" if written.is_empty() && literal(0) == "-" => Vec::new(),
            "trimSuffix" | "trimAll" => texts(&[written + &literal(0)]),
            "trunc" | "substr" => texts(&[format!("{written}x"), format!("x{written}")]),
            "replace" => texts(&[written.replace(&literal(1), &literal(0))]),
            "base" => texts(&[format!("x/{written}")]),
            "dir" => texts(&[format!("{written}/x")]),
            "ext" => texts(&[format!("x{written}")]),
            "b64dec" => by("b64enc").into_iter().collect(),
            "b64enc" => by("b64dec").into_iter().collect(),
            "join" => vec![json!([result]), written.split(&literal(0)).collect()],
            _ if function.contains("Yaml") || function.contains("Json") => {
                let holders = [json!({ANY_KEY: result}), json!([result])];
                by("fromYaml").into_iter().chain(parsed(&written)).chain(holders).collect()
            }
            _ => Vec::new(),
        };
        [own].into_iter().chain(others).collect()
    }

    fn holding(&self, key: &Json, part: Json) -> Json {
        match key.as_u64() {
            Some(at) => (0..at.min(MAX_LENGTH)).map(|_| self.word.into()).chain([part]).collect(),
            None => json!({text(key): part}),
        }
    }
}

/// `mustSlice` is `slice`, but for how it fails.
fn without_must(function: &str) -> String {
    match function.strip_prefix("must").and_then(|rest| rest.split_at_checked(1)) {
        Some((first, rest)) => first.to_lowercase() + rest,
        None => function.to_owned(),
    }
}

fn text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A values file cannot tell `1` from `1.0`.
fn as_written_in_values(value: &Json) -> Json {
    permatrix_value::Value::from(value).to_json()
}

/// The value of another type that prints as this text.
fn parsed(printed: &str) -> Option<Json> {
    match printed {
        "<nil>" | "<no value>" => Some(Json::Null),
        "map[]" => Some(json!({})),
        _ => serde_json::from_str(printed).ok(),
    }
}

/// A printed text without the literals that were printed around the input.
fn without_frame<'t>(function: &str, literals: &[&Json], printed: &'t str) -> &'t str {
    let mut frame: Vec<String> = literals.iter().map(|it| text(it)).collect();
    if function == "printf" && !frame.is_empty() {
        let format = frame.remove(0);
        let mut parts = format.split('%');
        let start = parts.next().map(str::to_owned);
        let later = parts.map(|part| part.chars().skip(1).collect());
        frame.splice(..0, start.into_iter().chain(later));
    }
    frame.retain(|part| !part.is_empty());
    let mut inner = printed.trim_matches(['"', '\'']);
    while let Some((at, shorter)) = frame.iter().enumerate().find_map(|(at, part)| {
        Some((at, inner.strip_prefix(part.as_str()).or(inner.strip_suffix(part.as_str()))?))
    }) {
        frame.remove(at);
        inner = shorter;
    }
    inner
}

fn equal_or_near(literal: &Json) -> Vec<Json> {
    if literal.is_number() { neighbours(literal) } else { vec![literal.clone()] }
}

fn neighbours(bound: &Json) -> Vec<Json> {
    match (bound.as_i64(), bound.as_f64()) {
        (Some(at), _) => [0, 1, -1].map(|step| at.saturating_add(step).into()).into(),
        (_, Some(at)) => [0.0, 1.0, -1.0, 0.015625, -0.015625].map(|step| json!(at + step)).into(),
        _ => vec![bound.clone(), format!("{}x", text(bound)).into(), "!".into(), "~".into()],
    }
}

/// The operands from which arithmetic with a literal, or with something small, might give `result`.
fn numbers(function: &str, literals: &[&Json], result: &Json) -> Vec<Json> {
    let result = result.as_f64().unwrap_or_default();
    let operands = literals.iter().filter_map(|it| it.as_f64()).chain([1.0]);
    let each = operands.flat_map(|it| match function.trim_end_matches('f') {
        "mul" => vec![(result / it).ceil(), (result / it).floor()],
        "div" => vec![result * it],
        _ => vec![result - it, result + it, it - result],
    });
    each.filter(|number| number.is_finite()).map(|it| as_written_in_values(&json!(it))).collect()
}

/// The versions at which a constraint can change its answer, and a prerelease.
fn versions(constraint: &str) -> Vec<Json> {
    let named = Constraint::parse(constraint).map(|it| it.mentioned_versions()).unwrap_or_default();
    let around = named.into_iter().flat_map(|Version { major, minor, patch, .. }| {
        let next = |number: u64| number.saturating_add(1);
        let (later, prerelease) = (next(minor), format!("{major}.{}.0-1", next(minor)));
        let earlier = minor.saturating_sub(1);
        let points = [(minor, patch), (minor, next(patch)), (later, 0), (earlier, 0)];
        let points = points.map(|(minor, patch)| format!("{major}.{minor}.{patch}"));
        points.into_iter().chain([
            format!("{}.0.0", next(major)),
            prerelease,
            format!("{major}.{minor}.{patch}-1"),
        ])
    });
    around.chain(["0.0.0".into(), "1.0.0".into()]).map(Json::from).collect()
}
