//! Valid values for the places of custom resources.

use serde_json::{Map, Value as Json, json};

use super::definitions::Resource;
use super::schema::{Details, Schema, Type};
use crate::built_in::metadata_example;
use crate::fault::Step;
use crate::format::fill;

/// Tried in turn against a pattern.
#[rustfmt::skip]
const STRINGS: &[&str] = &[
    "$NAME", "example$N", "example", "$Ns", "$N", "/$NAME", "https://$NAME.example.com",
    "$NAME.example.com", "example.com/$NAME", "Example", "EXAMPLE", "$N%", "$NMB", "192.0.2.$N",
    "10.$N.0.0/16", "v1.0.$N", "oci://example.com/$NAME", "a",
];
const LONGEST: usize = 64;

pub fn example(resource: &Resource, path: &[Step], nth: usize) -> Option<Json> {
    let mut schema = &resource.version?.schema;
    for (index, step) in path.iter().enumerate() {
        schema = match step {
            Step::Key(key) if key == "metadata" && (index == 0 || schema.is_embedded) => {
                return metadata_example(&path[index + 1..], nth);
            }
            Step::Key(key) if schema.of != Type::Array => {
                schema.property(key.as_bytes()).or(schema.inner.as_deref())?
            }
            Step::Item(_) if schema.of == Type::Array => schema.inner.as_deref()?,
            _ => return None,
        };
    }
    build(schema, nth)
}

fn build(schema: &Schema, nth: usize) -> Option<Json> {
    let none = Details::default();
    let details = schema.details.as_deref().unwrap_or(&none);
    let members: Vec<_> = details.members.iter().filter(|it| !it.is_null() && **it != "").collect();
    if let Some(member) = members.get(nth).or(members.first()) {
        return Some((*member).clone());
    }
    match schema.of {
        Type::Any => None,
        Type::Boolean => Some(true.into()),
        Type::Integer | Type::Number | Type::IntOrString => Some(number(details, nth)),
        Type::String => string(details, nth),
        Type::Array => {
            let (inner, count) = (schema.inner.as_deref()?, details.least_size.clamp(1, LONGEST));
            (0..count)
                .map(|index| build(inner, nth.wrapping_mul(count).wrapping_add(index)))
                .collect()
        }
        Type::Object => object(schema, details, nth),
    }
}

fn number(details: &Details, nth: usize) -> Json {
    let least = details.minimum.map(|it| it.ceil() + f64::from(details.excludes_minimum));
    let most = details.maximum.map(|it| it.floor() - f64::from(details.excludes_maximum));
    let number = least.unwrap_or(1.0).max(1.0) + (nth % 1000) as f64;
    (number.min(most.unwrap_or(number)) as i64).into()
}

fn string(details: &Details, nth: usize) -> Option<Json> {
    let candidates: &[&str] = match &*details.format {
        b"byte" => &["ZXhhbXBsZQ=="],
        b"date" => &["2006-01-02"],
        b"date-time" | b"datetime" => &["2006-01-02T15:04:05Z"],
        b"duration" => &["$Ns"],
        b"ipv4" => &["192.0.2.$N"],
        b"ipv6" => &["2001:db8::$N"],
        b"cidr" => &["10.$N.0.0/16"],
        b"uri" => &["https://$NAME.example.com"],
        b"email" => &["$NAME@example.com"],
        b"uuid" => &["123e4567-e89b-42d3-a456-426614174000"],
        _ => STRINGS,
    };
    let fits = |text: &String| {
        (details.least_size..=details.most_size.unwrap_or(usize::MAX)).contains(&text.len())
            && details.pattern.as_ref().is_none_or(|pattern| pattern.may_match(text.as_bytes()))
    };
    let found = candidates.iter().map(|pattern| fill(pattern, nth)).find(fits);
    found.map(Json::from).or_else(|| details.default.clone())
}

fn object(schema: &Schema, details: &Details, nth: usize) -> Option<Json> {
    let alternative = details.one_of.first().or(details.any_of.first());
    let required =
        schema.required.iter().chain(alternative.into_iter().flat_map(|it| &it.required));
    let mut entries = Map::new();
    for name in required.chain(&details.map_keys) {
        let own = schema.property(name).or(schema.inner.as_deref())?;
        let takes_anything = own.keeps_unknown || own.of == Type::Any;
        entries.insert(name.to_string(), build(own, nth).or(takes_anything.then(|| json!({})))?);
    }
    if schema.is_embedded {
        entries.extend([("apiVersion".into(), "v1".into()), ("kind".into(), "ConfigMap".into())]);
    }
    if entries.is_empty() {
        // A plain field is the least likely to need others.
        let mut properties: Vec<_> = schema.properties.iter().collect();
        properties.sort_by_key(|(name, own)| {
            (*name != "name", matches!(own.of, Type::Object | Type::Array))
        });
        let first =
            properties.iter().find_map(|(name, own)| Some((name.to_string(), build(own, nth)?)));
        entries.extend(
            first.or_else(|| Some((fill("$NAME", nth), build(schema.inner.as_deref()?, nth)?))),
        );
    }
    (!entries.is_empty() || !schema.keeps_unknown).then(|| entries.into())
}
