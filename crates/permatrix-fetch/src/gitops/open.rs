//! What a repository leaves open or keeps secret. It travels through patches, substitutions and merges as a
//! mark: a word of letters and digits, which any YAML can hold.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::cache::digest;

const HIDDEN: &str = "***";
static MARK: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new("permatrixopen((?:[0-9a-f]{2})+)x").ok());

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Opening {
    /// Such as `the variable DOMAIN`.
    pub source: String,
    /// What stands for it in a report.
    pub shown: String,
    /// Changes with the content, as far as the repository has that.
    pub digest: String,
    /// A switch from a Secret that is not encrypted. To use it gives nothing away that the answer does not.
    pub switch: Option<bool>,
}

impl Opening {
    pub fn unknown(source: String, shown: &str) -> Opening {
        Opening { source, shown: shown.to_owned(), digest: String::new(), switch: None }
    }

    pub fn secret(source: &str, content: &str) -> Opening {
        let (digest, switch) = (format!("{:.16}", digest([content])), content.parse().ok());
        Opening { digest, switch, ..Opening::unknown(source.to_owned(), HIDDEN) }
    }

    pub fn mark(&self) -> String {
        let bytes = serde_json::to_vec(self).unwrap_or_default();
        format!("permatrixopen{}x", String::from_iter(bytes.iter().map(|it| format!("{it:02x}"))))
    }

    fn of(mark: &Captures) -> Option<Opening> {
        let pairs = mark[1].as_bytes().chunks(2);
        let bytes = pairs.map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
        serde_json::from_slice(&bytes.collect::<Option<Vec<u8>>>()?).ok()
    }
}

/// Those whose marks a text has.
pub(super) fn openings(text: &str) -> Vec<Opening> {
    MARK.iter().flat_map(|it| it.captures_iter(text)).filter_map(|it| Opening::of(&it)).collect()
}

/// The one whose mark is all of a text.
pub(super) fn whole(text: &str) -> Option<Opening> {
    openings(text).pop().filter(|opening| opening.mark() == text)
}

/// A text as a report may have it.
pub(super) fn shown(text: &str) -> Cow<'_, str> {
    let shown = |mark: &Captures| Opening::of(mark).map_or(mark[0].to_owned(), |it| it.shown);
    MARK.as_ref().map_or(text.into(), |mark| mark.replace_all(text, shown))
}

pub(super) fn shown_json(json: &Json) -> Json {
    match json {
        Json::String(text) => public(text).into(),
        Json::Array(items) => items.iter().map(shown_json).collect(),
        Json::Object(entries) => {
            entries.iter().map(|(key, value)| (shown(key), shown_json(value))).collect()
        }
        other => other.clone(),
    }
}

/// Refuses a text that cannot vary, such as a chart's version. `what` names it.
pub(super) fn settled<'t>(text: &'t str, what: &str) -> Result<&'t str, String> {
    match openings(text).first() {
        Some(opening) => Err(format!("its {what} is open: it comes from {}", opening.source)),
        None => Ok(text),
    }
}

pub(super) fn is_encrypted(text: &str) -> bool {
    text.contains("ENC[AES256_GCM,")
}

/// Puts a mark for each string that `is_secret` accepts.
pub(super) fn conceal_where(json: &mut Json, source: &str, is_secret: &dyn Fn(&str) -> bool) {
    replace_where(json, is_secret, &|text| Opening::secret(source, text));
}

pub(super) fn replace_where(
    json: &mut Json,
    is_open: &dyn Fn(&str) -> bool,
    opening: &dyn Fn(&str) -> Opening,
) {
    match json {
        Json::String(text) if is_open(text) => *text = opening(text).mark(),
        Json::Array(items) => items.iter_mut().for_each(|it| replace_where(it, is_open, opening)),
        Json::Object(entries) => {
            entries.values_mut().for_each(|it| replace_where(it, is_open, opening))
        }
        _ => {}
    }
}

/// Puts a mark for each value of a document. Its keys stay.
pub(super) fn conceal(json: &mut Json, source: &str) {
    match json {
        Json::Object(entries) => entries.values_mut().for_each(|it| conceal(it, source)),
        Json::Null => {}
        _ => *json = Opening::secret(source, &json.to_string()).mark().into(),
    }
}

/// A text without the user and the password of any address in it, and without marks.
pub(super) fn public(text: &str) -> String {
    static LOGIN: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"((?:https?|oci)://)[^/\s]*@|(://)[^/\s:]*:[^/\s]*@").ok());
    let text = shown(text);
    LOGIN.as_ref().map_or(text.to_string(), |it| it.replace_all(&text, "$1$2***@").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_keeps_its_source_and_not_the_secret() {
        let opening = Opening::secret("the Secret a/b", "hunter2");
        let text = format!("https://me:hunter2@host/{}/x", opening.mark());
        assert_eq!(public(&text), "https://***@host/***/x");
        assert_eq!((whole(&text), whole(&opening.mark())), (None, Some(opening.clone())));
        assert_ne!(opening, Opening::secret("the Secret a/b", "hunter3"));
    }
}
