//! Values that a schema is likely to accept.

use permatrix_chart::Hints;
use serde_json::{Value as Json, json};

use super::pattern;
use crate::placeholder::{ANY_KEY, ANY_VALUE};

const MAX_LENGTH: usize = 300;

/// Filled values that follow the hints. Only validation tells whether they are right.
pub fn allowed_by(hints: &Hints, word: &str) -> Vec<Json> {
    if !hints.members.is_empty() {
        return hints.members.clone();
    }
    let implied = match () {
        _ if !hints.required.is_empty() => "object",
        _ if hints.items.is_some() || hints.min_items > 0 => "array",
        _ if !hints.bounds.is_empty() => "number",
        _ => "string",
    };
    let types = hints.types.iter().map(String::as_str);
    let of_type = |name| match name {
        "string" => texts(hints, word).into_iter().map(Json::from).collect(),
        "integer" | "number" => {
            let around = hints.bounds.iter().flat_map(|at| [*at, at + 1.0, at - 1.0]);
            around.chain([1.0]).map(|it| permatrix_value::Value::from(it).to_json()).collect()
        }
        "boolean" => vec![true.into()],
        "array" => vec![list(hints, word)],
        "object" => vec![record(hints, word)],
        _ => Vec::new(),
    };
    types.chain(hints.types.is_empty().then_some(implied)).flat_map(of_type).collect()
}

fn texts(hints: &Hints, word: &str) -> Vec<String> {
    let formatted = hints.formats.iter().map(|format| match format.as_str() {
        "email" => "user@example.com",
        "uri" | "url" => "https://example.com",
        "ipv4" => "192.0.2.1",
        "date-time" => "2000-01-01T00:00:00Z",
        _ => "example.com",
    });
    let matching = hints.patterns.iter().flat_map(|it| pattern::examples(it));
    let long = format!("{word:x<width$}", width = hints.min_length.min(MAX_LENGTH));
    let short = "x".repeat(hints.min_length.clamp(1, MAX_LENGTH));
    let all = matching.chain(formatted.map(str::to_owned)).chain([long, short]);
    all.filter(|text| !text.is_empty()).collect()
}

fn first(hints: &Hints, word: &str) -> Json {
    allowed_by(hints, word).into_iter().next().unwrap_or_default()
}

fn list(hints: &Hints, word: &str) -> Json {
    let items = hints.items.as_deref().cloned().unwrap_or_default();
    let item = |at: usize| match items.members.get(at - 1) {
        Some(member) => member.clone(),
        None if at == 1 => first(&items, word),
        None => first(&items, &format!("{word}-{at}")),
    };
    (1..=hints.min_items.clamp(1, MAX_LENGTH)).map(item).collect()
}

fn record(hints: &Hints, word: &str) -> Json {
    match hints.required_fields.is_empty() {
        true => json!({ANY_KEY: ANY_VALUE}),
        false => hints.required_fields.iter().map(|(key, it)| (key, first(it, word))).collect(),
    }
}
