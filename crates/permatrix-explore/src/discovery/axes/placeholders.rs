//! Made-up values, of the type that an input's default, schema or use implies.

use permatrix_chart::Hints;
use permatrix_template::{ROOT_FIELDS, TypeHint};
use permatrix_value::Origin;
use serde_json::{Value as Json, json};

use crate::discovery::knowledge::{Knowledge, Observation, Observations};
use crate::habits::ends_with_any;
use crate::json::is_empty;
use crate::placeholder::{ANY_KEY, ANY_VALUE, MADE_UP};

/// The most variants of one made-up record. They are hints: the classes of its fields are planned apart.
const MAX_RECORDS: usize = 24;
/// Names are cut at 63 characters, and a placeholder should survive that with a prefix.
const MAX_WORD: usize = 28;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueType {
    Bool,
    Number,
    Text,
    List,
    Map,
}

impl ValueType {
    pub fn of(value: &Json) -> Option<ValueType> {
        match value {
            Json::Null => None,
            Json::Bool(_) => Some(ValueType::Bool),
            Json::Number(_) => Some(ValueType::Number),
            Json::String(_) => Some(ValueType::Text),
            Json::Array(_) => Some(ValueType::List),
            Json::Object(_) => Some(ValueType::Map),
        }
    }

    pub fn named(name: &str) -> Option<ValueType> {
        match name {
            "boolean" => Some(ValueType::Bool),
            "integer" | "number" => Some(ValueType::Number),
            "string" => Some(ValueType::Text),
            "array" => Some(ValueType::List),
            "object" => Some(ValueType::Map),
            _ => None,
        }
    }
}

pub(crate) struct Placeholders<'a> {
    pub knowledge: &'a Knowledge,
}

fn kebab_case(text: &str) -> String {
    let mut word = String::new();
    let mut after_lowercase = false;
    for character in text.chars() {
        if (character.is_ascii_uppercase() && after_lowercase || !character.is_ascii_alphanumeric())
            && !word.ends_with('-')
        {
            word.push('-');
        }
        word.extend(character.is_ascii_alphanumeric().then(|| character.to_ascii_lowercase()));
        after_lowercase = character.is_ascii_lowercase();
    }
    word
}

impl Placeholders<'_> {
    fn observations(&self, origin: Origin) -> &Observations {
        self.knowledge.observations(origin)
    }

    fn key(&self, origin: Origin) -> String {
        self.knowledge
            .origins
            .last_keys(origin)
            .last()
            .map(|key| key.text().to_lowercase())
            .unwrap_or_default()
    }

    /// Such as `my-watch-namespace`, or `my-service-account-name`.
    pub fn word(&self, origin: Origin) -> String {
        let keys = self.knowledge.origins.last_keys(origin);
        let is_vague = keys.last().is_some_and(|key| key.len() <= 4);
        let keys = keys
            .iter()
            .skip(usize::from(keys.len() > 1 && !is_vague))
            .map(|key| kebab_case(&key.text()));
        let mut stem =
            format!("{MADE_UP}{}", keys.collect::<Vec<_>>().join("-")).replace("--", "-");
        stem.truncate(MAX_WORD);
        let stem = stem.trim_end_matches('-');
        self.knowledge.words.claim(stem, origin)
    }

    /// Whether whole objects or parts of them pass through, so that nothing but an empty one may be made up.
    fn is_open(&self, origin: Origin) -> bool {
        let (key, item) = (self.key(origin), self.knowledge.origins.item(origin));
        let sounds_open = ends_with_any(&key, self.knowledge.habits.pass_through_endings);
        sounds_open
            || [Some(origin), item]
                .into_iter()
                .flatten()
                .any(|origin| self.observations(origin).has(Observation::Open))
    }

    fn has_fields(&self, origin: Origin) -> bool {
        self.knowledge.origins.children(origin).any(|(key, _)| !ROOT_FIELDS.contains(&&*key.text()))
    }

    /// The type of an input that has no default.
    pub fn kind(&self, origin: Origin, hints: &Hints) -> ValueType {
        let observations = self.observations(origin);
        let like = |shape| observations.has(Observation::Like(shape));
        let is_word =
            |text: &Json| text.as_str().is_some_and(|text| text != "true" && text != "false");
        let is_textual = |observation: &Observation| {
            matches!(
                observation,
                Observation::Substring(_)
                    | Observation::Version(_)
                    | Observation::Parsed
                    | Observation::Name
            )
        };
        let (key, habits) = (self.key(origin), self.knowledge.habits);
        let is_collection = observations.has(Observation::Iterated) || like(TypeHint::Serialized);
        let by_use = match () {
            _ if self.has_fields(origin) || like(TypeHint::Map) => ValueType::Map,
            _ if like(TypeHint::Text)
                || observations.0.iter().any(is_textual)
                || observations.literals().any(is_word) =>
            {
                ValueType::Text
            }
            _ if like(TypeHint::List) || observations.members().next().is_some() => ValueType::List,
            _ if like(TypeHint::Number)
                || observations.thresholds().next().is_some() && !is_collection =>
            {
                ValueType::Number
            }
            _ if like(TypeHint::Bool) || observations.literals().next().is_some() => {
                ValueType::Bool
            }
            _ if is_collection
                && !ends_with_any(&key, habits.map_endings)
                && (ends_with_any(&key, habits.list_endings)
                    || observations.has(Observation::Iterated)) =>
            {
                ValueType::List
            }
            _ if is_collection => ValueType::Map,
            _ if like(TypeHint::Printed)
                || observations.has_any(&[Observation::Required, Observation::Fallback]) =>
            {
                ValueType::Text
            }
            _ => ValueType::Bool,
        };
        let allowed: Vec<ValueType> =
            hints.types.iter().filter_map(|name| ValueType::named(name)).collect();
        if allowed.contains(&by_use) { by_use } else { allowed.first().copied().unwrap_or(by_use) }
    }

    /// Whether an input without a default is only printed as a whole, so that a list fits as well as a map.
    pub fn may_be_list(&self, origin: Origin, hints: &Hints) -> bool {
        let like = |shape| self.observations(origin).has(Observation::Like(shape));
        like(TypeHint::Serialized)
            && !(like(TypeHint::Map)
                || self.has_fields(origin)
                || ends_with_any(&self.key(origin), self.knowledge.habits.map_endings))
            && (hints.types.is_empty() || hints.types.iter().any(|name| name == "array"))
    }

    /// Values that are not empty. There is always one; a record has several variants, the fullest first.
    pub fn values(&self, origin: Origin, kind: ValueType, hints: &Hints) -> Vec<Json> {
        if let Some(member) = hints.members.iter().find(|member| !is_empty(member)) {
            return vec![member.clone()];
        }
        let observations = self.observations(origin);
        match kind {
            ValueType::Bool => vec![true.into()],
            ValueType::Number => vec![1.into()],
            ValueType::Text if observations.has(Observation::Yaml) => self.yaml_texts(origin),
            ValueType::Text if self.is_open(origin) => {
                let is_list =
                    ends_with_any(&self.key(origin), self.knowledge.habits.list_text_endings);
                vec![if is_list { "- {}" } else { "{}" }.into()]
            }
            // A name can be one word of a parsed text, such as a block of labels.
            ValueType::Text
                if observations.has(Observation::Parsed)
                    && !observations.has(Observation::Name)
                    && !self.knowledge.sounds_like_a_name(origin) =>
            {
                vec![json!({ANY_KEY: ANY_VALUE}).to_string().into()]
            }
            ValueType::Text => vec![self.word(origin).into()],
            ValueType::List => {
                self.items(origin, hints).into_iter().map(|item| json!([item])).collect()
            }
            ValueType::Map if self.has_fields(origin) || !hints.required.is_empty() => {
                self.records(origin, hints)
            }
            ValueType::Map => {
                self.items(origin, hints).into_iter().map(|item| json!({ANY_KEY: item})).collect()
            }
        }
    }

    /// A list item and an entry, since either may be what fits among the lines around it.
    fn yaml_texts(&self, origin: Origin) -> Vec<Json> {
        let holds_records =
            ends_with_any(&self.key(origin), self.knowledge.habits.list_text_endings);
        let item = if holds_records { "{}".into() } else { self.word(origin) };
        vec![format!("- {item}").into(), format!("{ANY_KEY}: {ANY_VALUE}").into()]
    }

    pub fn items(&self, whole: Origin, hints: &Hints) -> Vec<Json> {
        let hints = hints.items.as_deref().cloned().unwrap_or_default();
        let item = self.knowledge.origins.item(whole);
        let is_text =
            item.is_some_and(|item| self.observations(item).has(Observation::Like(TypeHint::Text)));
        let wants_map = hints.types.iter().any(|name| name == "object")
            && !hints.types.iter().any(|name| name == "string");
        let holds_yaml = item.into_iter().chain([whole]).any(|it| {
            self.observations(it).has(Observation::Yaml)
                && !self.observations(it).has(Observation::Like(TypeHint::Serialized))
        });
        let key = self.key(whole);
        if let Some(example) =
            self.knowledge.habits.item_examples.iter().find(|it| key.ends_with(it.ending))
        {
            return vec![(example.make)(&|| self.word(whole))];
        }
        match item {
            Some(item) if self.has_fields(item) => self.records(item, &hints),
            // Only root fields are read from it, which says nothing about its type.
            Some(item) if self.knowledge.origins.children(item).next().is_some() => {
                vec![self.word(whole).into()]
            }
            _ if holds_yaml => self.yaml_texts(whole),
            _ if self.is_open(whole) && is_text => vec!["{}".into()],
            _ if self.is_open(whole) || wants_map => vec![json!({})],
            Some(item)
                if matches!(self.kind(item, &hints), ValueType::List | ValueType::Number)
                    || self.observations(item).has(Observation::Like(TypeHint::Map)) =>
            {
                self.values(item, self.kind(item, &hints), &hints)
            }
            _ => vec![hints.members.first().cloned().unwrap_or_else(|| self.word(whole).into())],
        }
    }

    /// A map with the fields that the templates read. Those that vary on their own are left to do so.
    fn records(&self, origin: Origin, hints: &Hints) -> Vec<Json> {
        let origins = &self.knowledge.origins;
        let is_item = origins.holder(origin) != origin;
        let (mut full, mut optional, mut others) = (serde_json::Map::new(), Vec::new(), Vec::new());
        for (key, field) in
            origins.children(origin).filter(|(key, _)| !ROOT_FIELDS.contains(&&*key.text()))
        {
            let observations = self.observations(field);
            if origins.holder(field) == field
                && (observations.is_tested() || self.has_fields(field))
            {
                continue;
            }
            let kind = match self.kind(field, &Hints::default()) {
                ValueType::Bool
                    if observations
                        .0
                        .iter()
                        .all(|observation| *observation == Observation::Decided) =>
                {
                    ValueType::Text
                }
                kind => kind,
            };
            let mut values = self.values(field, kind, &Hints::default()).into_iter();
            full.insert(key.to_string(), values.next().unwrap_or_default());
            others.extend(
                values
                    .chain(observations.literals().cloned())
                    .map(|value| (key.to_string(), value)),
            );
            others.extend(observations.members().map(|member| (key.to_string(), json!([member]))));
            others.extend(observations.substrings().map(|part| (key.to_string(), part)));
            others.extend(
                observations.thresholds().map(|at| (key.to_string(), json!(at as i64 + 1))),
            );
            optional.extend(
                observations
                    .has_any(&[Observation::Truth, Observation::Fallback, Observation::Presence])
                    .then(|| key.to_string()),
            );
        }
        for key in &hints.required {
            full.entry(key).or_insert_with(|| self.word(origin).into());
        }
        if full.is_empty() && !is_item {
            full.insert(ANY_KEY.into(), ANY_VALUE.into());
        }
        let without = |keys: &[String]| {
            full.clone().into_iter().filter(|(key, _)| !keys.contains(key)).collect::<Json>()
        };
        let mut records = vec![without(&[]), without(&optional)];
        let changed = |record: &Json, (key, value): &(String, Json)| {
            let mut record = record.clone();
            record[key] = value.clone();
            record
        };
        let singles: Vec<Json> = others.iter().map(|change| changed(&records[0], change)).collect();
        let minimal: Vec<Json> = others.iter().map(|change| changed(&records[1], change)).collect();
        let pairs = singles
            .iter()
            .flat_map(|single| others.iter().map(move |change| changed(single, change)));
        records
            .extend(singles.iter().cloned().chain(minimal).chain(optional.chunks(1).map(without)));
        records.extend(pairs.take(MAX_RECORDS * MAX_RECORDS));
        let distinct: indexmap::IndexSet<Json> = records.into_iter().collect();
        distinct.into_iter().take(if is_item { MAX_RECORDS } else { 1 }).collect()
    }
}
