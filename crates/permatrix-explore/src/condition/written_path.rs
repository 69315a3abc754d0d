//! How a condition spells a values path.

use std::fmt::{self, Display, Formatter};

use serde_json::Value as Json;

use super::parse::{KEYWORDS, is_word_character};
use crate::path::ValuesPath;

pub(crate) struct Written<'a>(pub &'a ValuesPath);

impl Display for Written<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let path = escaped(self.0);
        let is_ambiguous = KEYWORDS.contains(&&*path)
            || path.starts_with(".Values")
            || serde_json::from_str::<Json>(&path).is_ok();
        match &*path {
            "" => out.write_str(".Values"),
            _ => write!(out, "{}{path}", if is_ambiguous { ".Values." } else { "" }),
        }
    }
}

fn escaped(path: &ValuesPath) -> String {
    let escape = |character| (character == '.' || !is_word_character(character)).then_some('\\');
    let key = |key: &String| key.chars().flat_map(|c| escape(c).into_iter().chain([c])).collect();
    path.keys().iter().map(key).collect::<Vec<String>>().join(".")
}
