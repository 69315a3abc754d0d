//! What a chart offers its users: in `values.yaml` and its comments, in its schema and in its README.

use std::borrow::Cow;

use permatrix_chart::{Chart, GLOBAL, Hints, Source};
use permatrix_explore::ValuesPath;
use permatrix_value::{Str, Value};
use serde_json::Value as Json;

pub(super) const VALUES_FILE: &str = "values.yaml";

/// A chart that may tell of a value, and the value's keys in that chart.
struct Owner<'a> {
    chart: &'a Chart,
    keys: &'a [String],
}

/// Whether users can know of a value. A chart without any values tells nothing, so all count there.
pub(super) fn has_value(source: &Source, path: &ValuesPath) -> bool {
    let Source::Chart(root) = source else { return true };
    owners(root, path.keys()).iter().any(Owner::has_value)
        || defaults(root) == serde_json::json!({})
}

/// Whether users can know of a word that the templates compare a value with.
pub(super) fn has_word(source: &Source, path: &ValuesPath, word: &str) -> bool {
    let Source::Chart(root) = source else { return true };
    let lower_case = word.to_lowercase();
    owners(root, path.keys()).iter().any(|owner| {
        owner.hints(owner.keys).members.contains(&word.into())
            || owner.texts().any(|text| text.to_lowercase().contains(&lower_case))
    })
}

/// The number and the text of the line that gives a value in the root chart's `values.yaml`.
pub(super) fn line_of(source: &Source, path: &ValuesPath) -> Option<(u32, String)> {
    let Source::Chart(root) = source else { return None };
    let text = root.values_text.text();
    // The keys around the line at hand, each with its indentation.
    let mut around = Vec::<(usize, &str)>::new();
    for (number, line) in (1..).zip(text.lines()) {
        let content = line.trim_start();
        let Some((key, _)) = content.split_once(':').filter(|_| !content.starts_with('#')) else {
            continue;
        };
        let depth = line.len() - content.len();
        around.retain(|(outer, _)| *outer < depth);
        around.push((depth, key));
        if around.iter().map(|(_, key)| key).eq(path.keys()) {
            return Some((number, line.trim_end().to_owned()));
        }
    }
    None
}

fn defaults(chart: &Chart) -> Json {
    Value::from(chart.defaults()).to_json()
}

fn owners<'a>(chart: &'a Chart, keys: &'a [String]) -> Vec<Owner<'a>> {
    let mut found = vec![Owner { chart, keys }];
    let Some((first, rest)) = keys.split_first() else { return found };
    for subchart in &chart.subcharts {
        let name = &subchart.metadata.name;
        let mut dependencies = chart.metadata.dependencies.iter().flatten();
        if first == GLOBAL {
            found.extend(owners(subchart, keys));
        } else if first == name || dependencies.any(|it| it.name == *name && it.key() == first) {
            found.extend(owners(subchart, rest));
        }
    }
    found
}

impl Owner<'_> {
    fn has_value(&self) -> bool {
        let defaults = defaults(self.chart);
        let (mut holder, mut depth) = (&defaults, 0);
        while let Some(inner) = self.keys.get(depth).and_then(|key| holder.get(key)) {
            (holder, depth) = (inner, depth + 1);
        }
        // What a chart leaves empty is the user's to fill.
        let is_open = depth > 0 && holder.as_object().is_none_or(|map| map.is_empty());
        let is_told = |(at, key): (usize, &String)| {
            self.texts().any(|text| names_key(&text, key))
                || self.hints(&self.keys[..at]).properties.contains(key)
        };
        is_open || self.keys.iter().enumerate().skip(depth).all(is_told)
    }

    fn texts(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let files = self.chart.files.iter();
        let pages = files.filter(|(path, _)| path.to_lowercase().contains(".md"));
        [&self.chart.values_text].into_iter().chain(pages.map(|(_, text)| text)).map(Str::text)
    }

    fn hints(&self, keys: &[String]) -> Hints {
        let keys: Vec<Str> = keys.iter().map(|key| key.as_str().into()).collect();
        self.chart.schema.as_ref().map(|schema| schema.hints(&keys)).unwrap_or_default()
    }
}

/// Whether the text has the key as a key, and not as a word of a sentence.
fn names_key(text: &str, key: &str) -> bool {
    text.match_indices(key).any(|(start, _)| {
        let before = text[..start].chars().next_back().unwrap_or(' ');
        let after = text[start + key.len()..].chars().next().unwrap_or(' ');
        let is_marked = before == '.' || ":=`".contains(after) || key.contains(char::is_uppercase);
        is_marked && !before.is_alphanumeric() && !after.is_alphanumeric()
    })
}
