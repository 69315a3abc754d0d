//! Helm reads a schema's patterns as Go does, and the validator as Rust does.

use std::collections::BTreeMap;

use permatrix_functions::rust_pattern;
use serde_json::{Map, Value as Json};

/// Keywords that hold values, in which `pattern` is a key like any other.
const VALUES: [&str; 4] = ["const", "default", "enum", "examples"];
/// Keywords that hold schemas under names of the author's choice.
const NAMED: [&str; 6] =
    ["$defs", "definitions", "dependencies", "dependentSchemas", "patternProperties", "properties"];

#[derive(Default)]
pub(super) struct Patterns {
    /// Each pattern as it was written, by its translation.
    written: BTreeMap<String, String>,
    /// Why the first pattern without a translation has none.
    pub fault: Option<String>,
}

impl Patterns {
    /// Rewrites every pattern in a schema.
    pub fn translate(&mut self, schema: &mut Json) {
        match schema {
            Json::Array(schemas) => schemas.iter_mut().for_each(|it| self.translate(it)),
            Json::Object(keywords) => {
                keywords.iter_mut().for_each(|(keyword, value)| self.keyword(keyword, value))
            }
            _ => {}
        }
    }

    pub fn as_written<'a>(&'a self, translation: &'a str) -> &'a str {
        self.written.get(translation).map_or(translation, String::as_str)
    }

    fn keyword(&mut self, keyword: &str, value: &mut Json) {
        match value {
            _ if VALUES.contains(&keyword) => {}
            Json::String(pattern) if keyword == "pattern" => *pattern = self.translation(pattern),
            Json::Object(schemas) if NAMED.contains(&keyword) => {
                schemas.values_mut().for_each(|schema| self.translate(schema));
                if keyword == "patternProperties" {
                    let renamed = |(key, schema): (String, Json)| (self.translation(&key), schema);
                    *schemas = Map::from_iter(std::mem::take(schemas).into_iter().map(renamed));
                }
            }
            _ => self.translate(value),
        }
    }

    /// One that no other pattern has, since keys must stay apart.
    fn translation(&mut self, pattern: &str) -> String {
        let mut translation = rust_pattern(pattern).unwrap_or_else(|fault| {
            self.fault.get_or_insert(fault.to_string());
            // The validator refuses this, unless it stands where no schema does.
            format!("*{pattern}")
        });
        while self.written.entry(translation.clone()).or_insert_with(|| pattern.into()) != pattern {
            translation.push_str("(?:)");
        }
        translation
    }
}
