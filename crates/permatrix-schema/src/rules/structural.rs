//! What the server demands of the schema in a CustomResourceDefinition.

use crate::format::may_be_regex;
use crate::place::Place;
use crate::report::Report;

const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
const KEEPS_UNKNOWN: &str = "x-kubernetes-preserve-unknown-fields";
const LIST_TYPE: &str = "x-kubernetes-list-type";
const MAP_KEYS: &str = "x-kubernetes-list-map-keys";
const MAP_TYPE: &str = "x-kubernetes-map-type";

pub fn structural(root: &Place, report: &mut Report) {
    let of = root.field("type");
    if !matches!(of.text(), b"" | b"object") {
        report.must_be(&of, "object");
    }
    if root.field("nullable").is_true() {
        report.bad(&root.field("nullable"), "cannot be set at the root");
    }
    check_object_fields(root, report);
    root.below("properties.metadata", |metadata| {
        let properties = metadata.field("properties");
        let others =
            properties.entries().iter().filter(|it| it.key != "name" && it.key != "generateName");
        others.for_each(|other| {
            report
                .bad(&properties.entry(other), "cannot be set, since only names can be restricted")
        });
        let is_restriction = |key: &[u8]| {
            matches!(
                key,
                b"description" | b"required" | b"enum" | b"pattern" | b"format" | b"title"
            )
        };
        for entry in metadata
            .entries()
            .iter()
            .filter(|it| is_restriction(&it.key) && !metadata.entry(it).is_zero())
        {
            report.bad(&metadata.entry(entry), "cannot be set, since only names can be restricted");
        }
    });
    check_node(root, report);
}

fn check_object_fields(schema: &Place, report: &mut Report) {
    let properties = schema.field("properties");
    for (name, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        let property = properties.field(name);
        if !property.is_nil() && property.field("type").text() != wanted.as_bytes() {
            report.must_be(&property.field("type"), wanted);
        }
    }
}

fn check_node(schema: &Place, report: &mut Report) {
    let of = schema.field("type");
    match of.text() {
        b"" if schema.field(INT_OR_STRING).is_true() || schema.field(KEEPS_UNKNOWN).is_true() => {}
        b"" => report.missing(&of),
        b"array" if !schema.field("items").is_mapping() => {
            report.missing_because(&schema.field("items"), " for an array")
        }
        _ => {}
    }
    for entry in schema.entries().iter().filter(|entry| entry.key != "description") {
        let value = schema.field(&entry.key);
        check_keyword(&entry.key, &value, schema, report);
        match &*entry.key {
            b"properties" => {
                value.entries().iter().for_each(|it| check_node(&value.entry(it), report))
            }
            b"items" | b"additionalProperties" if value.is_mapping() => check_node(&value, report),
            b"allOf" | b"anyOf" | b"oneOf" | b"not" => {
                check_alternatives(&entry.key, &value, report)
            }
            _ => {}
        }
    }
}

fn check_keyword(key: &[u8], value: &Place, schema: &Place, report: &mut Report) {
    let needs_type = |wanted: &str, report: &mut Report| {
        if schema.field("type").text() != wanted.as_bytes() {
            report.bad(value, format_args!("cannot be set unless type is {wanted}"));
        }
    };
    match (str::from_utf8(key).unwrap_or_default(), value.text()) {
        _ if value.is_nil() => {}
        ("type", b"" | b"object" | b"array" | b"string" | b"integer" | b"number" | b"boolean") => {}
        ("type", _) => report.must_be(value, "object, array, string, integer, number or boolean"),
        ("uniqueItems" | "id" | "$ref" | "$schema" | "additionalItems", _) if !value.is_zero() => {
            report.bad(value, "is not supported");
        }
        ("definitions" | "dependencies" | "patternProperties", _)
            if !value.entries().is_empty() =>
        {
            report.bad(value, "is not supported");
        }
        ("items", _) if value.items().len() > 0 => report.wrong_type(value, "a mapping"),
        ("additionalProperties", _) if !value.is_mapping() && value.truth().is_none() => {
            report.wrong_type(value, "a mapping or a boolean");
        }
        ("additionalProperties", _)
            if !value.is_true() && !schema.field("properties").entries().is_empty() =>
        {
            report.bad(value, "cannot be set together with properties");
        }
        ("pattern", text) if !may_be_regex(text) => {
            report.must_be(value, "a regular expression that Go can compile")
        }
        (KEEPS_UNKNOWN, _) if value.truth() == Some(false) => {
            report.must_be(value, "true or left out")
        }
        ("x-kubernetes-embedded-resource", _) if value.is_true() => {
            needs_type("object", report);
            check_object_fields(schema, report);
            if !schema.field(KEEPS_UNKNOWN).is_true()
                && schema.field("properties").entries().is_empty()
            {
                report.missing_because(&schema.field("properties"), " for an embedded resource");
            }
        }
        (MAP_TYPE, b"atomic" | b"granular") => needs_type("object", report),
        (MAP_TYPE, _) => report.must_be(value, "atomic or granular"),
        (LIST_TYPE, of @ (b"atomic" | b"set" | b"map")) => {
            needs_type("array", report);
            check_list(of, schema, report);
        }
        (LIST_TYPE, _) => report.must_be(value, "atomic, set or map"),
        (MAP_KEYS, _) if !value.is_zero() && schema.field(LIST_TYPE).text() != b"map" => {
            report.bad(value, format_args!("cannot be set unless {LIST_TYPE} is map"));
        }
        ("x-kubernetes-validations", _) => {
            for validation in value.items().filter(|it| it.field("rule").is_zero()) {
                report.missing(&validation.field("rule"));
            }
        }
        _ => {}
    }
}

fn check_list(of: &[u8], schema: &Place, report: &mut Report) {
    let (items, keys) = (schema.field("items"), schema.field(MAP_KEYS));
    let holds_objects = items.field("type").text() == b"object";
    if of == b"set" && holds_objects && items.field(MAP_TYPE).text() != b"atomic" {
        report.must_be(&items.field(MAP_TYPE), "atomic in a set");
    }
    if of != b"map" {
        return;
    }
    if keys.is_zero() {
        report.missing_because(&keys, " for a list of the type map");
    } else if !holds_objects {
        report.must_be(&items.field("type"), "object in a list of the type map");
    }
    let (properties, required) = (items.field("properties"), items.field("required"));
    for (index, key) in keys.items().enumerate() {
        let property = properties.field(key.text());
        let is_key = |other: Place| other.text() == key.text();
        if keys.items().take(index).any(is_key) {
            report.repeated(&key, keys.site);
        } else if property.is_nil() || matches!(property.field("type").text(), b"object" | b"array")
        {
            report.must_be(&key, "a scalar property of the items");
        } else if property.field("default").is_nil() && !required.items().any(is_key) {
            report.must_be(&key, "a property that is required or has a default");
        }
    }
}

fn check_alternatives(key: &[u8], value: &Place, report: &mut Report) {
    let has_only =
        |at: &Place, of: &str| at.entries().len() == 1 && at.field("type").text() == of.as_bytes();
    let is_int_or_string = key == b"anyOf"
        && value.items().len() == 2
        && value.items().zip(["integer", "string"]).all(|(item, of)| has_only(&item, of));
    if key == b"not" {
        check_alternative(value, report);
    } else if !is_int_or_string {
        value.items().for_each(|item| check_alternative(&item, report));
    }
}

/// An alternative may restrict values, but not say what the fields are.
fn check_alternative(schema: &Place, report: &mut Report) {
    for entry in schema.entries() {
        let value = schema.entry(entry);
        match &*entry.key {
            _ if value.is_zero() => {}
            b"type" | b"description" | b"title" | b"default" | b"nullable" => {
                report.bad(&value, "cannot be set in allOf, anyOf, oneOf or not");
            }
            b"properties" => {
                value.entries().iter().for_each(|it| check_alternative(&value.entry(it), report))
            }
            b"items" => check_alternative(&value, report),
            b"allOf" | b"anyOf" | b"oneOf" | b"not" => {
                check_alternatives(&entry.key, &value, report)
            }
            _ => {}
        }
    }
}
