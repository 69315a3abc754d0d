//! Go's names for types and kinds, and the integer types that have no variant of their own.

use std::rc::Rc;

use permatrix_value::{Data, Helm, ListKind, MapKind, Record, Value};

use crate::function::Env;
use crate::table::Argument;

table!(functions {
    "typeOf" => type_of(env, Any);
    "typeIs" => type_is(env, Str, Any);
    "typeIsLike" => type_is_like(env, Str, Any);
    "kindOf" => kind_name(Any);
    "kindIs" => kind_is(Str, Any);
});

/// Go's `%T`.
pub fn type_name(value: &Value, helm: Helm) -> String {
    let chart_package = match helm {
        Helm::V3 => "chartutil",
        Helm::V4 => "common",
    };
    match &value.data {
        Data::Missing | Data::Nil => "<nil>",
        Data::Bytes(_) => "[]uint8",
        Data::List(list) => match list.kind() {
            ListKind::Any => "[]interface {}",
            ListKind::Strings => "[]string",
            ListKind::Ints => "[]int",
            ListKind::Lists => "[][]interface {}",
            ListKind::ApiVersions => return format!("{chart_package}.VersionSet"),
            ListKind::Named(name) => name,
        },
        Data::Map(map) => match map.kind() {
            MapKind::Any | MapKind::Nil => "map[string]interface {}",
            MapKind::Strings => "map[string]string",
            MapKind::Values => return format!("{chart_package}.Values"),
            MapKind::Files => "engine.files",
        },
        Data::Record(record) => record.type_name,
        _ => kind_name(value),
    }
    .to_owned()
}

/// The name of the value's `reflect.Kind`.
pub fn kind_name(value: &Value) -> &'static str {
    match &value.data {
        Data::Missing | Data::Nil => "invalid",
        Data::Bool(_) => "bool",
        Data::Int(_) => "int",
        Data::Int64(_) => "int64",
        Data::Float(_) => "float64",
        Data::Str(_) | Data::Text(_) => "string",
        Data::Bytes(_) | Data::List(_) => "slice",
        Data::Map(_) => "map",
        Data::Record(record) => match record.type_name {
            "uint8" | "uint64" => record.type_name,
            "time.Duration" => "int64",
            "time.Month" | "time.Weekday" => "int",
            name if name.starts_with('*') => "ptr",
            _ => "struct",
        },
        Data::Choice(_) | Data::Lazy(_) => "interface",
    }
}

/// An integer of a type such as `uint64` or `time.Month`, with the text of its `String` method.
pub(crate) fn typed_integer(type_name: &'static str, number: i128, text: Option<String>) -> Value {
    Value::from(Record {
        type_name,
        text: text.map(Into::into),
        json: Some(i64::try_from(number).map_or(Value::from(number as f64), Value::int64)),
        native: Some(Rc::new(number)),
        ..Record::default()
    })
}

/// An integer of any type.
pub(crate) fn integer(value: &Value) -> Option<i128> {
    value.as_integer().map(i128::from).or_else(|| Rc::<i128>::from_value(value).map(|rc| *rc))
}

fn type_of(env: &Env, value: &Value) -> String {
    type_name(value, env.helm)
}

fn type_is(env: &Env, name: &[u8], value: &Value) -> bool {
    type_of(env, value).as_bytes() == name
}

fn type_is_like(env: &Env, name: &[u8], value: &Value) -> bool {
    let actual = type_of(env, value);
    actual.as_bytes() == name || actual.as_bytes().strip_prefix(b"*") == Some(name)
}

fn kind_is(name: &[u8], value: &Value) -> bool {
    kind_name(value).as_bytes() == name
}
