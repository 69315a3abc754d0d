//! Made-up names, shown as the values that they stand for.

use std::cmp::Reverse;

use permatrix_cond::Cond;
use serde_json::{Value as Json, json};

use super::{Input, Space};
use crate::placeholder::MADE_UP;

/// Each made-up word with what replaces it, the longest first.
pub struct PlaceholderLabels(Vec<(String, String)>);

impl Space {
    /// The placeholders that a condition depends on.
    pub fn labels(&self, cond: Cond) -> PlaceholderLabels {
        let mut words = Vec::new();
        for axis in cond.dimensions().into_iter().filter_map(|dimension| self.axis(dimension)) {
            for choice in axis.choices.iter().filter(|choice| choice.is_placeholder) {
                match &axis.input {
                    Input::Member(path, item) => add_words(&format!("{path}[]"), item, &mut words),
                    Input::Entry(path, key) => {
                        add_words(&path.to_string(), &json!({key: choice.value}), &mut words);
                    }
                    _ => add_words(&axis.name(), &choice.value, &mut words),
                }
            }
        }
        words.sort_by_key(|(word, _)| Reverse(word.len()));
        PlaceholderLabels(words)
    }
}

fn add_words(path: &str, value: &Json, words: &mut Vec<(String, String)>) {
    match value {
        Json::String(word) if word.starts_with(MADE_UP) => {
            words.push((word.clone(), format!("<{path}>")))
        }
        Json::Array(items) => {
            items.iter().for_each(|item| add_words(&format!("{path}[]"), item, words))
        }
        Json::Object(fields) => {
            for (key, field) in fields {
                let is_made_up = key.starts_with(MADE_UP);
                words.extend(is_made_up.then(|| (key.clone(), format!("<key of {path}>"))));
                let path = if is_made_up { format!("{path}[]") } else { format!("{path}.{key}") };
                add_words(&path, field, words);
            }
        }
        _ => {}
    }
}

impl PlaceholderLabels {
    /// Whether the text has one of the made-up words.
    pub fn appear_in(&self, text: &str) -> bool {
        self.0.iter().any(|(word, _)| text.contains(word))
    }

    pub fn explain_text(&self, text: &str) -> String {
        self.0.iter().fold(text.to_owned(), |text, (word, value)| text.replace(word, value))
    }
}
