//! Keeps what the user passed out of the messages of failing templates, which end up in CI logs.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use permatrix_functions::{Env, display, lookup};
use permatrix_template::{Failure, FailureKind};
use permatrix_value::{Data, Helm, Map, Value};

use crate::file_table::FileTable;

const MASK: &str = "***";
/// A shorter word of a longer text is too common to give anything away.
const SHORTEST: usize = 4;

/// The strings and numbers of some values, as they are and in base64.
#[derive(Default)]
pub(crate) struct PassedTexts {
    texts: BTreeSet<String>,
    words: BTreeSet<String>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn base64(value: &Value) -> Option<Value> {
    let env = Env { helm: Helm::V4, stand_ins: true };
    (lookup("b64enc", env.helm)?.call)(&env, std::slice::from_ref(value)).ok()
}

impl PassedTexts {
    pub fn of(values: &Map) -> PassedTexts {
        let mut passed = PassedTexts::default();
        passed.add(&values.clone().into());
        passed
    }

    fn add(&mut self, value: &Value) {
        match &value.data {
            Data::Map(map) => map.entries().values().for_each(|entry| self.add(entry)),
            Data::List(list) => list.items().iter().for_each(|item| self.add(item)),
            Data::Missing | Data::Nil | Data::Bool(_) => {}
            _ => {
                for form in [value].into_iter().chain(&base64(value)) {
                    let text = display(form).to_string();
                    let is_telling = |word: &&str| word.len() >= SHORTEST || **word == *text;
                    self.words.extend(words(&text).filter(is_telling).map(str::to_lowercase));
                    self.texts.extend((text.len() >= SHORTEST).then_some(text));
                }
            }
        }
    }

    /// Masks them in a failure's message. What the failing templates spell out themselves stays, so
    /// that "mode must be ha or single" is still readable with `--set mode=ha`.
    pub fn conceal(&self, failure: &mut Failure, sources: &FileTable) {
        if failure.kind == FailureKind::Limit || self.texts.is_empty() && self.words.is_empty() {
            return;
        }
        let is_public = |text: &str| {
            failure.frames.iter().any(|frame| sources.get(frame.file).text.contains_str(text))
        };
        let mut message = failure.message.clone();
        let mut texts: Vec<_> = self.texts.iter().filter(|text| message.contains(*text)).collect();
        texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
        for text in texts.into_iter().filter(|text| !is_public(text)) {
            message = message.replace(text, MASK);
        }
        // Quoting, indenting and changing case leave the words of a text.
        let mask = |part: &str| match words(part).next() {
            Some(word) if self.words.contains(&word.to_lowercase()) && !is_public(word) => {
                part.replacen(word, MASK, 1)
            }
            _ => part.to_owned(),
        };
        let escapes_apart = message.split(r"\n").map(|line| {
            line.split_inclusive(|character: char| !character.is_alphanumeric()).map(mask).collect()
        });
        failure.message = escapes_apart.collect::<Vec<String>>().join(r"\n");
    }
}
