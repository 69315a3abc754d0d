//! The schema of a custom resource, without its prose.

use permatrix_value::Str;
use permatrix_yaml::{Kind, Scalar};
use serde_json::Value as Json;

use super::pattern::Pattern;
use crate::place::Place;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Type {
    #[default]
    Any,
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
}

#[derive(Debug, Default)]
pub struct Schema {
    pub of: Type,
    /// Sorted by name.
    pub properties: Vec<(Str, Schema)>,
    /// The items of an array, or the additional properties of an object.
    pub inner: Option<Box<Schema>>,
    pub required: Vec<Str>,
    pub is_nullable: bool,
    pub keeps_unknown: bool,
    pub is_embedded: bool,
    /// Most schemas have none.
    pub details: Option<Box<Details>>,
}

#[derive(Debug, Default)]
pub struct Details {
    pub default: Option<Json>,
    pub members: Vec<Json>,
    pub format: Str,
    pub pattern: Option<Pattern>,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub excludes_minimum: bool,
    pub excludes_maximum: bool,
    /// Of a string, array or object.
    pub least_size: usize,
    pub most_size: Option<usize>,
    pub is_set: bool,
    pub map_keys: Vec<Str>,
    pub all_of: Vec<Schema>,
    pub any_of: Vec<Schema>,
    pub one_of: Vec<Schema>,
    pub not: Option<Schema>,
}

impl Schema {
    pub fn anything() -> Schema {
        Schema { keeps_unknown: true, is_nullable: true, ..Schema::default() }
    }

    pub fn read(at: &Place) -> Schema {
        if !at.is_mapping() {
            return Schema::anything();
        }
        let mut schema = Schema::default();
        for entry in at.entries() {
            let value = at.entry(entry);
            match &*entry.key {
                _ if value.is_nil() => {}
                b"description" => {}
                b"type" if schema.of == Type::Any => schema.of = type_named(value.text()),
                b"x-kubernetes-int-or-string" if value.is_true() => schema.of = Type::IntOrString,
                b"properties" => {
                    // The last of duplicate keys counts.
                    let entries = value.entries().iter().rev();
                    schema.properties = entries
                        .map(|it| (it.key.clone(), Schema::read(&value.entry(it))))
                        .collect();
                    schema.properties.sort_by(|one, other| one.0.cmp(&other.0));
                    schema.properties.dedup_by(|one, other| one.0 == other.0);
                }
                b"items" | b"additionalProperties" if value.truth() != Some(false) => {
                    schema.inner = Some(Box::new(Schema::read(&value)));
                }
                b"required" => schema.required = strings(&value),
                b"nullable" => schema.is_nullable = value.is_true(),
                b"x-kubernetes-preserve-unknown-fields" => schema.keeps_unknown = value.is_true(),
                b"x-kubernetes-embedded-resource" => schema.is_embedded = value.is_true(),
                key => schema.details.get_or_insert_default().read(key, &value),
            }
        }
        schema
    }

    pub fn property(&self, name: &[u8]) -> Option<&Schema> {
        let index =
            self.properties.binary_search_by(|(known, _)| known.as_bytes().cmp(name)).ok()?;
        Some(&self.properties[index].1)
    }

    pub fn default_value(&self) -> Option<&Json> {
        self.details.as_ref()?.default.as_ref()
    }
}

impl Details {
    fn read(&mut self, key: &[u8], value: &Place) {
        let size = || value.integer().and_then(|size| usize::try_from(size).ok());
        let schemas = || value.items().map(|item| Schema::read(&item)).collect();
        match key {
            b"default" => self.default = Some(json(value)),
            b"enum" => self.members = value.items().map(|item| json(&item)).collect(),
            b"format" => self.format = value.text().into(),
            b"pattern" => self.pattern = Some(Pattern::new(value.text())),
            b"minimum" => self.minimum = value.number(),
            b"maximum" => self.maximum = value.number(),
            b"exclusiveMinimum" => self.excludes_minimum = value.is_true(),
            b"exclusiveMaximum" => self.excludes_maximum = value.is_true(),
            b"minLength" | b"minItems" | b"minProperties" => self.least_size = size().unwrap_or(0),
            b"maxLength" | b"maxItems" | b"maxProperties" => self.most_size = size(),
            b"x-kubernetes-list-type" => self.is_set = value.text() == b"set",
            b"x-kubernetes-list-map-keys" => self.map_keys = strings(value),
            b"allOf" => self.all_of = schemas(),
            b"anyOf" => self.any_of = schemas(),
            b"oneOf" => self.one_of = schemas(),
            b"not" => self.not = Some(Schema::read(value)),
            _ => {}
        }
    }
}

fn type_named(name: &[u8]) -> Type {
    match name {
        b"object" => Type::Object,
        b"array" => Type::Array,
        b"string" => Type::String,
        b"integer" => Type::Integer,
        b"number" => Type::Number,
        b"boolean" => Type::Boolean,
        _ => Type::Any,
    }
}

fn strings(list: &Place) -> Vec<Str> {
    list.items().filter_map(|item| item.node?.as_str().cloned()).collect()
}

pub fn json(at: &Place) -> Json {
    match at.kind() {
        Some(Kind::Scalar(Scalar::Str(text))) => text.text().into(),
        Some(Kind::Scalar(Scalar::Bool(truth))) => (*truth).into(),
        Some(Kind::Sequence(_)) => at.items().map(|item| json(&item)).collect(),
        Some(Kind::Mapping(entries)) => {
            entries.iter().map(|it| (it.key.text(), json(&at.entry(it)))).collect()
        }
        _ => at.integer().map_or_else(|| at.number().into(), Json::from),
    }
}
