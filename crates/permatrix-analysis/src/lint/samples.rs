//! What an empty value is filled with: the chart's own example, or else something made up for its uses.

use std::sync::OnceLock;

use permatrix_explore::samples::allowed_by;
use permatrix_template::TypeHint;
use permatrix_template::flow::{Constant, Key, PathId, PathUse};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::subject::Subject;
use super::values_file::is_filled;
use crate::habits::{VALUE_NAMES, sounds_like_a_switch};

const MARK: &str = "pmxmark";

/// How the parts of a sample look that the chart leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Style {
    #[default]
    Usual,
    /// Each is a mark, to be found again in the output.
    Marked,
    /// Other guesses. A crash is the chart's only if none of them averts it.
    Text,
    Record,
    List,
    Number,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Bool,
    Number,
    Text,
    List,
    Map,
}

pub(super) struct Samples<'a> {
    subject: &'a Subject<'a>,
    examples: FxHashMap<PathId, Json>,
    /// Two different values that are valid where the value lands.
    fitted: OnceLock<FxHashMap<PathId, [Json; 2]>>,
    /// What the defaults or the schema say.
    declared: Vec<Option<Shape>>,
    /// A member of the schema's `enum`, or a text of its pattern.
    prescribed: FxHashMap<PathId, Json>,
    offered: Vec<bool>,
}

/// The value that printed this word, if it is a mark.
pub(super) fn marked(word: &[u8]) -> Option<PathId> {
    str::from_utf8(word.strip_prefix(MARK.as_bytes())?).ok()?.parse().ok().map(PathId)
}

fn shape_of(value: &Json) -> Option<Shape> {
    Some(match value {
        Json::Null => return None,
        Json::Bool(_) => Shape::Bool,
        Json::Number(_) => Shape::Number,
        Json::String(_) => Shape::Text,
        Json::Array(_) => Shape::List,
        Json::Object(_) => Shape::Map,
    })
}

/// The first item or entry stands for any.
pub(super) fn part<'v>(whole: &'v Json, key: &Key) -> &'v Json {
    match (key, whole) {
        (Key::Name(name), _) => &whole[&*name.text()],
        (Key::Any, Json::Object(entries)) => entries.values().next().unwrap_or(&Json::Null),
        (Key::Any, _) => &whole[0],
    }
}

impl<'a> Samples<'a> {
    pub fn new(subject: &'a Subject<'a>) -> Samples<'a> {
        let (examples, fitted, declared, prescribed, offered) = Default::default();
        let mut samples = Samples { subject, examples, fitted, declared, prescribed, offered };
        let file = subject.values_file();
        for path in subject.flow.paths.ids() {
            let keys = &subject.flow.paths[path].keys;
            let default = keys.iter().fold(&subject.values, part);
            let mut shape = shape_of(default);
            if !is_filled(default) && !default.is_boolean() {
                let example = (!keys.contains(&Key::Any))
                    .then(|| file.example(subject.named_part(path).keys(), default));
                samples.examples.extend(example.flatten().map(|it| (path, it)));
                let hints = subject.hints(keys);
                let allowed = allowed_by(&hints, "example").into_iter().find(is_filled);
                let is_strict = !hints.members.is_empty() || !hints.patterns.is_empty();
                shape = shape
                    .or(allowed.as_ref().filter(|_| !hints.types.is_empty()).and_then(shape_of));
                samples.prescribed.extend(allowed.filter(|_| is_strict).map(|it| (path, it)));
            }
            samples.declared.push(shape);
            let is_named =
                !keys.contains(&Key::Any) && file.mentions(subject.named_part(path).keys());
            let in_example = subject.flow.paths.upwards(path).any(|above| {
                let below = &keys[subject.flow.paths[above].keys.len()..];
                samples
                    .examples
                    .get(&above)
                    .is_some_and(|it| !below.iter().fold(it, part).is_null())
            });
            samples
                .offered
                .push(shape.is_some() || is_named || in_example || keys.last() == Some(&Key::Any));
        }
        samples
    }

    /// Takes what the marks have shown. Call it once, before any usual sample is rendered.
    pub fn fit(&self, fitted: FxHashMap<PathId, [Json; 2]>) {
        self.fitted.get_or_init(|| fitted);
    }

    /// Whether more than a guess says what the value looks like.
    pub fn is_known(&self, path: PathId) -> bool {
        self.has_example(path) || self.is_fitted(path)
    }

    pub fn is_fitted(&self, path: PathId) -> bool {
        self.fitted.get().is_some_and(|it| it.contains_key(&path))
    }

    /// Whether the defaults, their comments or the schema have the value.
    pub fn is_offered(&self, path: PathId) -> bool {
        self.offered[path.0]
    }

    pub fn has_declared_shape(&self, path: PathId) -> bool {
        self.declared[path.0].is_some()
    }

    pub fn has_example(&self, path: PathId) -> bool {
        self.examples.contains_key(&path)
    }

    pub fn shape(&self, path: PathId) -> Shape {
        let used = &self.subject.flow.paths[path];
        let (declared, has) = (self.declared[path.0], |hint| used.hints.contains(&hint));
        let name = self.name(path).to_lowercase();
        let sounds_listed = name.ends_with('s')
            && !VALUE_NAMES.map_endings.iter().any(|it| name.ends_with(it))
            && used.keys.last() != Some(&Key::Any);
        let compares =
            |is_of_type: fn(&Constant) -> bool| used.literals.first().is_some_and(is_of_type);
        let has_items = used.children.contains_key(&Key::Any);
        match declared {
            Some(Shape::Text) if has(TypeHint::Number) => Shape::Number,
            Some(shape) if shape != Shape::Text || used.children.is_empty() => shape,
            _ if has_items && used.children.len() == 1 && (!used.has_keys || sounds_listed) => {
                Shape::List
            }
            _ if !used.children.is_empty() || has(TypeHint::Map) => Shape::Map,
            _ if has(TypeHint::List) || has(TypeHint::Serialized) && sounds_listed => Shape::List,
            _ if has(TypeHint::Serialized) => Shape::Map,
            _ if has(TypeHint::Number) || compares(|it| matches!(it, Constant::Int(_))) => {
                Shape::Number
            }
            _ if compares(|it| matches!(it, Constant::Bool(_))) || sounds_like_a_switch(&name) => {
                Shape::Bool
            }
            _ if has(TypeHint::Bool) || used.is_tested && !self.is_printed(used) => Shape::Bool,
            _ => Shape::Text,
        }
    }

    fn is_printed(&self, used: &PathUse) -> bool {
        let paths = &self.subject.flow.paths;
        let mut above = used
            .parent
            .into_iter()
            .flat_map(|it| paths.upwards(it))
            .filter(|it| *it != PathId::ROOT);
        let is_looped_over = used.parent.is_some_and(|it| {
            paths[it].children.get(&Key::Any).is_some_and(|it| paths[*it].is_used_whole)
        });
        used.is_used_whole || is_looped_over || above.any(|it| paths[it].is_used_whole)
    }

    /// Whether it is worth finding out where the value lands.
    pub fn is_made_up(&self, path: PathId) -> bool {
        let mut above = self.subject.flow.paths.upwards(path);
        !above.any(|it| self.has_example(it))
            && !matches!(self.shape(path), Shape::Bool | Shape::Number)
    }

    fn name(&self, path: PathId) -> String {
        let mut keys = self.subject.flow.paths[path].keys.iter().rev();
        keys.find_map(|it| if let Key::Name(name) = it { Some(name.to_string()) } else { None })
            .unwrap_or_default()
    }

    /// `my-existing-secret`
    pub fn word(&self, path: PathId, nth: usize) -> String {
        let (mut word, mut follows_small) = (String::from("my-"), false);
        for letter in self.name(path).chars().filter(char::is_ascii_alphanumeric).take(24) {
            word.extend((letter.is_uppercase() && follows_small).then_some('-'));
            follows_small = letter.is_lowercase();
            word.push(letter.to_ascii_lowercase());
        }
        if nth == 0 { word } else { format!("{word}-{}", nth + 1) }
    }

    /// `nth` tells the items of a list apart.
    pub fn filled(&self, path: PathId, nth: usize, style: Style) -> Json {
        let is_usual = matches!(style, Style::Usual | Style::Marked);
        let offered = self.examples.get(&path).filter(|_| is_usual);
        if let Some(given) = offered.or(self.prescribed.get(&path)) {
            return given.clone();
        }
        let used = &self.subject.flow.paths[path];
        let fitted = self
            .fitted
            .get()
            .and_then(|it| it.get(&path))
            .filter(|_| is_usual)
            .map(|it| it[nth % 2].clone());
        let (shape, word) = match style {
            Style::Marked => (self.shape(path), format!("{MARK}{}", path.0)),
            _ => (self.shape(path), self.word(path, nth)),
        };
        if let Some(&item) = used.children.get(&Key::Any).filter(|_| used.children.len() == 1) {
            let count = if style == Style::Marked { 1 } else { 2 };
            let items =
                (0..count).map(|at| (self.word(path, 2 * nth + at), self.filled(item, at, style)));
            let is_plain = !self.subject.flow.paths[item].is_used_whole
                && self.subject.flow.paths[item].children.is_empty();
            return match (shape, fitted) {
                (_, Some(fitted)) if is_plain => fitted,
                (Shape::List, _) if is_plain && style == Style::Marked => json!([word]),
                (Shape::Map, _) => items.collect(),
                _ => items.map(|it| it.1).collect(),
            };
        }
        match fitted {
            _ if !used.children.is_empty() => self.record(path, (nth, style), fitted, word),
            Some(fitted) => fitted,
            None => leaf((shape, self.declared[path.0].is_some()), style, word, nth),
        }
    }

    /// It has the fields that templates use without a test.
    fn record(
        &self,
        path: PathId,
        (nth, style): (usize, Style),
        fitted: Option<Json>,
        word: String,
    ) -> Json {
        let paths = &self.subject.flow.paths;
        let mut fields = fitted.and_then(|it| it.as_object().cloned()).unwrap_or_default();
        let named = paths[path].children.iter().filter_map(|(key, child)| match key {
            Key::Name(name) if !permatrix_template::ROOT_FIELDS.contains(&&*name.text()) => {
                Some((name.to_string(), *child))
            }
            _ => None,
        });
        let named = Vec::from_iter(named);
        for (name, child) in named.iter().filter(|it| !paths[it.1].is_tested || it.0 == "name") {
            fields.entry(name).or_insert_with(|| self.filled(*child, nth, style));
        }
        let is_whole = paths.upwards(path).take(2).any(|it| paths[it].is_used_whole);
        let is_probed = style == Style::Marked && is_whole;
        match named.first() {
            Some((name, child)) if fields.is_empty() && !is_probed => {
                json!({name: self.filled(*child, nth, style)})
            }
            _ if is_probed || fields.is_empty() => {
                fields.into_iter().chain([(word, "example".into())]).collect()
            }
            _ => fields.into(),
        }
    }
}

/// A value of which templates read no part.
fn leaf((shape, is_declared): (Shape, bool), style: Style, word: String, nth: usize) -> Json {
    let second = format!("{word}-b");
    let record = json!({&word: "example", &second: "example"});
    match (shape, style) {
        (Shape::Bool, _) => true.into(),
        (Shape::Number, _) => (nth + 2).into(),
        (Shape::Text, Style::Usual | Style::Marked) => word.into(),
        (Shape::List, Style::Marked) => json!([word]),
        (Shape::Map, Style::Marked) => json!({word: "example"}),
        (Shape::List, Style::Record) => json!([{"name": word}, {"name": second}]),
        (Shape::List, Style::Usual) => json!([word, second]),
        (Shape::Map, Style::Usual) => record,
        (Shape::Map, Style::Record) if is_declared => json!({word: record}),
        (Shape::Map, Style::List) if is_declared => json!({word: [second]}),
        (Shape::List | Shape::Map, _) if is_declared => {
            leaf((shape, true), Style::Usual, word, nth)
        }
        (Shape::Text, Style::List) if is_declared => format!("- {word}").into(),
        (Shape::Text, Style::Number) if is_declared => "1".into(),
        (_, Style::Record) if !is_declared => record,
        (_, Style::List) => json!([word, second]),
        (_, Style::Number) => 1.into(),
        _ => format!("{word}: example").into(),
    }
}
