//! A values file as its reader sees it: the line of each key, and the examples in its comments.

use std::ops::RangeInclusive;

use permatrix_explore::ValuesPath;
use permatrix_value::FileId;
use permatrix_yaml::{Entry, Node};
use serde_json::Value as Json;

use super::nodes::entries;

/// The most lines of one example.
const MAX_EXAMPLE: usize = 60;
/// How a comment may introduce an example on the same line.
const INTRODUCTIONS: [&str; 5] = ["e.g.", "e.g:", "eg.", "example:", "ex:"];
/// Prose that reads as YAML.
const NO_KEYS: [&str; 8] = ["ref", "see", "note", "example", "examples", "default", "e.g", "docs"];

pub(super) struct ValuesFile {
    lines: Vec<String>,
    /// Those that name a value in a template, even in a comment.
    templates: Vec<String>,
    pub documents: Vec<Node>,
}

impl ValuesFile {
    pub fn new(text: &str) -> ValuesFile {
        let text = text.trim_start_matches('\u{feff}');
        let documents = permatrix_yaml::parse(text.as_bytes(), FileId::default());
        let documents = Vec::from_iter(documents.into_iter().flatten().filter(|it| !it.is_null()));
        let templates = text
            .lines()
            .filter(|it| it.contains("{{") && it.contains(".Values."))
            .map(str::to_owned)
            .collect();
        ValuesFile { lines: text.lines().map(str::to_owned).collect(), templates, documents }
    }

    pub fn entry(&self, keys: &[String]) -> Option<&Entry> {
        let (mut node, mut found) = (self.documents.first()?, None);
        for key in keys {
            let entry = entries(node).iter().rfind(|it| it.key == **key)?;
            (node, found) = (&entry.value, Some(entry));
        }
        found
    }

    /// Whether a template names the value, or with `or_below` something in it.
    pub fn is_in_a_template(&self, path: &ValuesPath, or_below: bool) -> bool {
        let goes_on = |it: char| it.is_alphanumeric() || it == '.' && !or_below;
        let mut rests = self.templates.iter().flat_map(|line| line.split(".Values.").skip(1));
        rests
            .any(|it| it.strip_prefix(&path.to_string()).is_some_and(|it| !it.starts_with(goes_on)))
    }

    /// Whether one of these lines has an anchor that an alias uses.
    pub fn has_anchor(&self, lines: RangeInclusive<u32>) -> bool {
        let rests = lines.flat_map(|it| self.line(it).split('&').skip(1));
        let mut names = rests
            .filter_map(|it| it.split([' ', ',', ']', '}']).next())
            .filter(|it| !it.is_empty());
        names.any(|name| {
            self.lines.iter().any(|it| it.split('*').skip(1).any(|it| it.starts_with(name)))
        })
    }

    pub fn line(&self, number: u32) -> &str {
        self.lines.get((number as usize).wrapping_sub(1)).map_or("", String::as_str)
    }

    /// Whether the file has the key, even if only in a comment.
    pub fn mentions(&self, keys: &[String]) -> bool {
        let Some((key, parent)) = keys.split_last() else { return true };
        let is_key = |line: &String| {
            line.trim_start().strip_prefix(key).is_some_and(|it| it.starts_with(':'))
        };
        self.entry(keys).is_some()
            || self.comments_within(parent).is_some_and(|it| it.0.iter().any(is_key))
    }

    /// The comments beneath a key, and the key's indentation.
    fn comments_within(&self, keys: &[String]) -> Option<(Vec<String>, usize)> {
        let start = if keys.is_empty() { 0 } else { self.entry(keys)?.site.line };
        let depth = indent(self.line(start));
        let is_within = |it: &&String| {
            start == 0 || is_comment(it) || it.trim().is_empty() || indent(it) > depth
        };
        let within = self.lines.get(start as usize..)?.iter().take_while(is_within);
        // At the top, a comment that is indented belongs to another key.
        let own = within.filter(|it| is_comment(it) && (start > 0 || it.starts_with('#')));
        Some((own.map(|it| uncommented(it)).collect(), depth))
    }

    /// What the comments offer for a value that is empty or only commented out.
    pub fn example(&self, keys: &[String], default: &Json) -> Option<Json> {
        let (key, parent) = keys.split_last()?;
        let Some(entry) = self.entry(keys) else {
            let (comments, depth) = self.comments_within(parent)?;
            return keyed(&comments, key, Some(depth + 1..depth + 7));
        };
        let (before, rest) = self.lines.split_at_checked(entry.site.line as usize - 1)?;
        let (own, after) = rest.split_first()?;
        let start = before.len() - before.iter().rev().take_while(is_comment).count();
        // The `{}` of an empty map may stand on a line of its own.
        let after = after.iter().skip_while(|it| matches!(it.trim(), "{}" | "[]"));
        let above = Vec::from_iter(before[start..].iter().map(|it| uncommented(it)));
        let below = Vec::from_iter(after.take_while(is_comment).map(|it| uncommented(it)));
        let found = keyed(&above, key, None).or_else(|| keyed(&below, key, None));
        let fits = |it: &Json| match default {
            Json::Array(_) | Json::Object(_) => it.is_array() || it.is_object(),
            _ => true,
        };
        found.or_else(|| body(&below, indent(own))).filter(fits)
    }
}

fn is_comment(line: &&String) -> bool {
    line.trim_start().starts_with('#')
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

/// Keeps the columns, less those of the signs.
fn uncommented(line: &str) -> String {
    format!("{}{}", " ".repeat(indent(line)), line.trim_start().trim_start_matches('#'))
}

/// An example that repeats the key, in one of these columns if they are given.
fn keyed(comments: &[String], key: &str, columns: Option<std::ops::Range<usize>>) -> Option<Json> {
    comments.iter().enumerate().find_map(|(at, line)| {
        let content = line.trim_start();
        let introduced = INTRODUCTIONS.iter().find_map(|it| {
            let (start, rest) = content.split_at_checked(it.len())?;
            start.eq_ignore_ascii_case(it).then(|| rest.trim_start())
        });
        let first = introduced.unwrap_or(content);
        first.strip_prefix(key)?.strip_prefix(':')?;
        columns.as_ref().is_none_or(|it| it.contains(&indent(line))).then_some(())?;
        let block = block(&comments[at + 1..], indent(line), true);
        let value = parsed(&[first.to_owned()].into_iter().chain(block).collect::<Vec<_>>())?;
        let is_prose =
            |it: &Json| it.as_str().is_some_and(|it| it.contains(' ') && !it.contains('\n'));
        value.get(key).filter(|it| is_filled(it) && !is_prose(it)).cloned()
    })
}

/// An example that stands beneath the key as its value would.
fn body(comments: &[String], depth: usize) -> Option<Json> {
    let first = comments.first()?;
    let is_list = first.trim_start().starts_with("- ");
    if !is_list && indent(first) <= depth + 1 && !first.contains(':') {
        return None;
    }
    let lines = Vec::from_iter(block(comments, indent(first), false));
    let lines = lines
        .iter()
        .take_while(|it| !is_list || it.starts_with([' ', '-']) && !it.starts_with("--"));
    let value = parsed(&Vec::from_iter(lines.cloned()))?;
    let is_key = |it: &String| !it.contains(' ') && !NO_KEYS.contains(&&*it.to_lowercase());
    let is_nested = indent(first) > depth + 1;
    let is_example = match &value {
        Json::Object(entries) => is_nested && entries.keys().all(is_key),
        Json::Array(items) => {
            items.iter().all(|it| it.as_object().is_none_or(|it| it.keys().all(is_key)))
        }
        _ => false,
    };
    is_example.then_some(value).filter(is_filled)
}

/// The lines that stay within `depth`, moved to the margin.
fn block(comments: &[String], depth: usize, is_below_key: bool) -> impl Iterator<Item = String> {
    let is_within = move |it: &&String| match indent(it).cmp(&depth) {
        _ if it.trim().is_empty() => false,
        std::cmp::Ordering::Equal => !is_below_key || it.trim_start().starts_with("- "),
        order => order.is_gt(),
    };
    comments.iter().take_while(is_within).take(MAX_EXAMPLE).map(move |it| it[depth..].to_owned())
}

fn parsed(lines: &[String]) -> Option<Json> {
    let value = permatrix_yaml::parse_value((lines.join("\n") + "\n").as_bytes()).ok()?.to_json();
    // An elision stands for what the reader is to fill in.
    (!lines.iter().any(|it| it.contains("...") || it.contains("(or ") || is_choice(it)))
        .then_some(value)
}

/// `true|false`
fn is_choice(line: &str) -> bool {
    line.split_once('|').is_some_and(|(before, after)| {
        before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
    })
}

pub(super) fn is_filled(value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(truth) => *truth,
        Json::Number(number) => number.as_f64() != Some(0.0),
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(entries) => !entries.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn example(text: &str, path: &str, default: Json) -> Option<Json> {
        ValuesFile::new(text).example(&Vec::from_iter(path.split('.').map(Into::into)), &default)
    }

    #[test]
    fn examples_stand_above_below_or_in_place_of_a_key() {
        assert_eq!(example("# eg. wait: 10\nwait:\n", "wait", json!(null)), Some(json!(10)));
        let below = "env: []\n# - name: A\n#   value: b\n# -- The next key\nother: 1\n";
        assert_eq!(example(below, "env", json!([])), Some(json!([{"name": "A", "value": "b"}])));
        let nested = "limits: {}\r\n  # cpu: 1\r\n";
        assert_eq!(example(nested, "limits", json!({})), Some(json!({"cpu": 1})));
        let absent = "disk:\n  size: 1Gi\n  # class: fast\n";
        assert_eq!(example(absent, "disk.class", json!(null)), Some(json!("fast")));
    }

    #[test]
    fn prose_is_no_example() {
        assert_eq!(
            example("labels: {}\n  # ref: https://example.com\n", "labels", json!({})),
            None
        );
        assert_eq!(example("# name: the name of it\nname: ''\n", "name", json!("")), None);
    }
}
