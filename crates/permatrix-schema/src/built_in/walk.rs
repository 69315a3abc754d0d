//! Holds a node against a built-in type.

use permatrix_yaml::Scalar;

use super::hint::{self, Owner};
use super::model::{Layer, Leaf, Shape, Type};
use super::types::{MINOR, MODEL};
use crate::format;
use crate::keys::{check_untyped, each_entry};
use crate::place::Place;
use crate::report::Report;

/// How far the server looks at a part of an object.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Decoded,
    Validated,
}

pub fn check_struct(
    of: &Type,
    at: &Place,
    depth: Depth,
    outer: Option<&Owner>,
    report: &mut Report,
) {
    if !at.is_mapping() && !at.is_nil() {
        return report.wrong_type(at, "a mapping");
    }
    let owner = Owner { of, at, outer };
    each_entry(at, report, |key, value, report| {
        let Some(field) = of.field(key).filter(|field| field.minors.contains(&report.minor)) else {
            return hint::report_unknown(key, value, &owner, report);
        };
        if value.is_nil() {
            return;
        }
        let constraint = field.constraint.as_deref().filter(|_| depth == Depth::Validated);
        let depth =
            if constraint.is_some_and(|it| it.is_unchecked) { Depth::Decoded } else { depth };
        check_shape(field.shape, value, depth, &owner, report);
        match constraint.filter(|it| !it.is_unset(value)) {
            Some(constraint) if constraint.is_forbidden => report.bad(value, "cannot be set here"),
            Some(constraint) => constraint.check(value, report.minor > MINOR, report),
            None => {}
        }
    });
    if depth == Depth::Validated {
        for field in of.required.iter().filter_map(|index| of.fields.get(*index)) {
            let value = at.field(field.name);
            let is_empty_map =
                field.shape.layers == "{}" && value.is_mapping() && value.entries().is_empty();
            if field.constraint().is_unset(&value) || is_empty_map {
                report.missing(&value);
            }
        }
        of.conditionals.iter().for_each(|conditional| conditional.check(at, report));
    }
}

fn check_shape(shape: Shape, at: &Place, depth: Depth, owner: &Owner, report: &mut Report) {
    match shape.outermost() {
        // A null item is a struct with nothing set.
        Layer::Leaf(Leaf::Struct(id)) => {
            check_struct(&MODEL.types[id], at, depth, Some(owner), report)
        }
        _ if at.is_nil() => {}
        Layer::Leaf(Leaf::StructOrOther(id)) if at.is_mapping() => {
            check_struct(&MODEL.types[id], at, depth, Some(owner), report);
        }
        Layer::Leaf(leaf) => check_leaf(leaf, at, report),
        Layer::List(inner) if at.is_list() => {
            at.items().for_each(|item| check_shape(inner, &item, depth, owner, report));
        }
        Layer::Map(inner) if at.is_mapping() => {
            each_entry(at, report, |_, value, report| {
                check_shape(inner, value, depth, owner, report)
            });
        }
        Layer::List(_) => report.wrong_type(at, "a list"),
        Layer::Map(_) => report.wrong_type(at, "a mapping"),
    }
}

fn check_leaf(leaf: Leaf, at: &Place, report: &mut Report) {
    const BASE64: &str = "a string in base64";
    match (leaf, at.scalar()) {
        (Leaf::String | Leaf::IntOrString, Some(Scalar::Str(_))) => {}
        (Leaf::Bool, Some(Scalar::Bool(_))) => {}
        (Leaf::Number | Leaf::Quantity, _) if at.number().is_some() => {}
        (Leaf::Int32 | Leaf::Int64 | Leaf::IntOrString, _) if at.number().is_some() => {
            match at.integer() {
                Some(number) if leaf == Leaf::Int64 || i32::try_from(number).is_ok() => {}
                Some(_) => report.must_be(at, "an integer of 32 bits"),
                None => report.wrong_type(at, "an integer"),
            }
        }
        (Leaf::Bytes, Some(Scalar::Str(text))) if format::is_base64(text) => {}
        (Leaf::Bytes, Some(Scalar::Str(_))) => report.bad(at, "is not valid base64"),
        // Go also reads bytes from a list of numbers.
        (Leaf::Bytes, _) if at.is_list() && at.items().all(|item| is_byte(&item)) => {}
        (Leaf::Time, Some(Scalar::Str(text))) if format::is_time(text) => {}
        (Leaf::Time, Some(Scalar::Str(_))) => {
            report.must_be(at, "a time such as 2006-01-02T15:04:05Z")
        }
        (Leaf::Quantity, Some(Scalar::Str(text))) if format::quantity(text).is_some() => {}
        (Leaf::Quantity, Some(Scalar::Str(_))) => {
            report.must_be(at, "a quantity such as 500m or 1Gi")
        }
        (Leaf::Any | Leaf::Struct(_) | Leaf::StructOrOther(_), _) => check_untyped(at, report),
        (Leaf::String | Leaf::Time, _) => report.wrong_type(at, "a string"),
        (Leaf::Bytes, _) => report.wrong_type(at, BASE64),
        (Leaf::Bool, _) => report.wrong_type(at, "a boolean"),
        (Leaf::Number, _) => report.wrong_type(at, "a number"),
        (Leaf::Int32 | Leaf::Int64, _) => report.wrong_type(at, "an integer"),
        (Leaf::IntOrString, _) => report.wrong_type(at, "an integer or a string"),
        (Leaf::Quantity, _) => report.wrong_type(at, "a quantity"),
    }
}

fn is_byte(at: &Place) -> bool {
    at.is_nil() || at.integer().is_some_and(|number| u8::try_from(number).is_ok())
}
