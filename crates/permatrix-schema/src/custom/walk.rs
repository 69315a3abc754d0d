//! Holds a custom resource against its schema.

use super::definitions::Resource;
use super::schema::{Details, Schema, Type};
use super::value::check_value;
use crate::built_in::{check_embedded_metadata, check_metadata};
use crate::fault::FaultKind;
use crate::format;
use crate::keys::{check_untyped, each_entry};
use crate::place::Place;
use crate::report::{Report, alternatives};
use crate::spelling::closest;

pub fn check(resource: &Resource, object: &Place, report: &mut Report) {
    let kind = &resource.definition.kind;
    let Some(version) = resource.version else {
        let served = alternatives(resource.definition.versions.iter().map(|it| &it.name));
        let served = if served.is_empty() { "none" } else { &served };
        let clause = format_args!(
            "names a version of {kind} that is not served; its definition serves {served}"
        );
        return report.add(FaultKind::UnservedApi, &object.field("apiVersion"), None, &clause);
    };
    let (schema, walk) = (&version.schema, Walk { kind, prunes: true, validates: true });
    let metadata = object.field("metadata");
    check_metadata(&metadata, resource.definition.is_namespaced, report);
    if let Some(own) = schema.property(b"metadata").filter(|_| metadata.is_mapping()) {
        Walk { prunes: false, ..walk }.check(own, &metadata, report);
    }
    each_entry(object, report, |key, value, report| match key {
        b"apiVersion" | b"kind" | b"metadata" => {}
        b"status" if version.has_status_subresource => {
            Walk { validates: false, ..walk }.check_entry(schema, key, value, report);
        }
        _ => walk.check_entry(schema, key, value, report),
    });
    walk.check_whole(schema, object, report);
}

pub fn check_default(schema: &Schema, value: &Place, report: &mut Report) {
    Walk { kind: "its schema", prunes: true, validates: true }.check(schema, value, report);
}

/// The server drops unknown fields, and then validates what is left.
#[derive(Clone, Copy)]
struct Walk<'a> {
    kind: &'a str,
    prunes: bool,
    validates: bool,
}

impl Walk<'_> {
    fn check(self, schema: &Schema, at: &Place, report: &mut Report) {
        if at.is_open() || (at.is_nil() && (schema.is_nullable || schema.default_value().is_some()))
        {
            return;
        }
        // The server takes a list for a string that has a format.
        if schema.of == Type::String
            && at.is_list()
            && schema.details.as_ref().is_some_and(|it| !it.format.is_empty())
        {
            return;
        }
        if let Some(expected) = wanted_instead(schema.of, at).filter(|_| self.validates) {
            return report.wrong_type(at, expected);
        }
        each_entry(at, report, |key, value, report| match key {
            b"apiVersion" | b"kind" if schema.is_embedded => {}
            b"metadata" if schema.is_embedded => check_embedded_metadata(value, report),
            _ => self.check_entry(schema, key, value, report),
        });
        for item in at.items() {
            match &schema.inner {
                Some(inner) if schema.keeps_unknown => {
                    Walk { prunes: false, ..self }.check(inner, &item, report)
                }
                Some(inner) => self.check(inner, &item, report),
                None => check_untyped(&item, report),
            }
        }
        if self.validates {
            self.check_whole(schema, at, report);
        }
    }

    fn check_entry(self, owner: &Schema, key: &[u8], value: &Place, report: &mut Report) {
        match owner.property(key).or(owner.inner.as_deref()) {
            // The server takes a null for an absent field.
            Some(_) if value.is_nil() => {}
            Some(schema) => self.check(schema, value, report),
            None if owner.keeps_unknown || !self.prunes => check_untyped(value, report),
            None => {
                let meant = closest(key, owner.properties.iter().map(|(name, _)| name.as_bytes()));
                let hint =
                    meant.map(|name| format!("; did you mean {}?", String::from_utf8_lossy(name)));
                let clause =
                    format_args!("is no field of {}{}", self.kind, hint.unwrap_or_default());
                report.add(FaultKind::UnknownField, value, None, &clause);
            }
        }
    }

    fn check_whole(self, schema: &Schema, at: &Place, report: &mut Report) {
        if at.is_mapping() {
            for name in &schema.required {
                let (value, own) = (at.field(name), schema.property(name));
                let stays_null = own.map_or(schema.inner.is_none(), |own| own.is_nullable);
                let is_absent = value.node.is_none() || (value.is_nil() && !stays_null);
                if is_absent && own.is_none_or(|own| own.default_value().is_none()) {
                    report.missing(&value);
                }
            }
            if schema.is_embedded {
                check_embedded_type(schema, at, report);
            }
        }
        if let Some(details) = &schema.details {
            check_value(schema, details, at, report);
            self.check_alternatives(schema, details, at, report);
        }
    }

    fn check_alternatives(
        self,
        schema: &Schema,
        details: &Details,
        at: &Place,
        report: &mut Report,
    ) {
        // The alternatives see the value after defaults are added and nulls dropped.
        let is_changed = || at.is_mapping() && is_changed_first(schema, at);
        let (walk, minor) = (Walk { prunes: false, ..self }, report.minor);
        let matches = |other: &&Schema| {
            let mut trial = Report::new(minor);
            walk.check(other, at, &mut trial);
            trial.faults.iter().all(|fault| fault.kind == FaultKind::DuplicateKey)
        };
        let fits = details.all_of.iter().all(|other| matches(&other))
            && (details.any_of.is_empty() || details.any_of.iter().any(|other| matches(&other)))
            && (details.one_of.is_empty() || details.one_of.iter().filter(matches).count() == 1)
            && !details.not.iter().any(|other| matches(&other));
        if !fits && !is_changed() {
            report.bad(at, "has none of the forms that the definition allows");
        }
    }
}

fn check_embedded_type(schema: &Schema, object: &Place, report: &mut Report) {
    for (name, format) in [("apiVersion", &format::API_VERSION), ("kind", &format::KIND)] {
        let value = object.field(name);
        match value.string() {
            None if value.is_nil()
                && schema
                    .property(name.as_bytes())
                    .is_some_and(|it| it.default_value().is_some()) => {}
            _ if value.is_zero() => report.missing(&value),
            None => report.wrong_type(&value, "a string"),
            Some(text) if !(format.accepts)(text) => report.must_be(&value, format.what),
            Some(_) => {}
        }
    }
}

fn is_changed_first(schema: &Schema, at: &Place) -> bool {
    at.entries().iter().any(|entry| entry.value.is_null())
        || schema.properties.iter().any(|(name, own)| match at.field(name) {
            value if value.is_nil() => own.default_value().is_some(),
            value => value.is_mapping() && is_changed_first(own, &value),
        })
}

/// None if the value has the type.
fn wanted_instead(of: Type, at: &Place) -> Option<&'static str> {
    let (fits, name) = match of {
        Type::Any => return None,
        Type::Object => (at.is_mapping(), "a mapping"),
        Type::Array => (at.is_list(), "a list"),
        Type::String => (at.string().is_some(), "a string"),
        Type::Integer => (at.integer().is_some(), "an integer"),
        Type::Number => (at.number().is_some(), "a number"),
        Type::Boolean => (at.truth().is_some(), "a boolean"),
        Type::IntOrString => {
            (at.integer().is_some() || at.string().is_some(), "an integer or a string")
        }
    };
    (!fits).then_some(name)
}
