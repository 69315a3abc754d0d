use std::fmt;

use serde::Serialize;
use serde_json::Value as Json;

/// The keys that lead to a value. It prints as `--set` takes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct ValuesPath(Vec<String>);

impl ValuesPath {
    /// Reads `a.b\.c`.
    pub fn parse(text: &str) -> ValuesPath {
        let (mut keys, mut key, mut characters) = (Vec::new(), String::new(), text.chars());
        while let Some(character) = characters.next() {
            match character {
                '.' => keys.push(std::mem::take(&mut key)),
                '\\' => key.extend(characters.next()),
                _ => key.push(character),
            }
        }
        keys.push(key);
        ValuesPath(keys)
    }

    pub fn keys(&self) -> &[String] {
        &self.0
    }

    pub fn last(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// Whether this is `other` or lies beneath it.
    pub fn starts_with(&self, other: &ValuesPath) -> bool {
        self.0.starts_with(&other.0)
    }

    pub fn join(&self, key: impl ToString) -> ValuesPath {
        self.0.iter().cloned().chain([key.to_string()]).collect()
    }

    /// The path without its last key.
    pub fn parent(&self) -> ValuesPath {
        self.0[..self.0.len().saturating_sub(1)].iter().collect()
    }

    /// A document that holds only `value`, at this path.
    pub fn wrap(&self, value: Json) -> Json {
        self.0.iter().rev().fold(value, |inner, key| Json::from_iter([(key.as_str(), inner)]))
    }

    pub fn find<'a>(&self, document: &'a Json) -> Option<&'a Json> {
        self.0.iter().try_fold(document, |at, key| at.get(key))
    }
}

impl<K: ToString> FromIterator<K> for ValuesPath {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> ValuesPath {
        ValuesPath(keys.into_iter().map(|key| key.to_string()).collect())
    }
}

/// Makes `special` characters literal for Helm's `--set`.
pub fn escaped(text: &str, special: &str) -> String {
    let escape = |character| (character == '\\' || special.contains(character)).then_some('\\');
    text.chars().flat_map(|character| escape(character).into_iter().chain([character])).collect()
}

impl fmt::Display for ValuesPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().map(|key| escaped(key, ".,=[")).collect::<Vec<_>>().join(".").fmt(formatter)
    }
}
