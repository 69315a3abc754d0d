//! JSON as Go's `encoding/json` reads and writes it.

mod read;
mod write;

use permatrix_value::{Data, Entries, List, ListKind, Map, MapKind, Value};

use crate::error::{Error, Result};
use read::{parse, parse_past_overflow};
use write::{Style, write};

table!(functions {
    "toJson" => to_json(Any);
    "mustToJson" => must_to_json(Any);
    "toPrettyJson" => to_pretty_json(Any);
    "mustToPrettyJson" => must_to_pretty_json(Any);
    "toRawJson" | "mustToRawJson" => to_raw_json(Any);
    "fromJson" => from_json(Str);
    "fromJsonArray" => from_json_array(Str);
    "mustFromJson" => parse(Str);
});

fn to_json(value: &Value) -> Result<String> {
    must_to_json(value).or_else(Error::into_default)
}

fn must_to_json(value: &Value) -> Result<String> {
    write(value, Style::Compact)
}

fn to_pretty_json(value: &Value) -> Result<String> {
    must_to_pretty_json(value).or_else(Error::into_default)
}

fn must_to_pretty_json(value: &Value) -> Result<String> {
    write(value, Style::Pretty)
}

fn to_raw_json(value: &Value) -> Result<String> {
    write(value, Style::Raw)
}

fn from_json(text: &[u8]) -> Result<Map> {
    map_or_message(parse_past_overflow(text).and_then(|(value, overflow)| {
        match (value.as_map(), overflow) {
            (_, None) => {}
            (Some(map), Some(error)) => map.insert("Error", error.to_string()),
            (None, Some(error)) => return Err(error),
        }
        decode_map(&value)
    }))
}

fn from_json_array(text: &[u8]) -> Result<List> {
    list_or_message(parse(text).and_then(|value| decode_list(&value)))
}

pub(crate) fn decode_map(value: &Value) -> Result<Map> {
    match &value.data {
        Data::Map(map) => Ok(map.clone()),
        Data::Nil => Ok(Map::new(MapKind::Nil, Entries::new())),
        _ => Err(mismatch(value, "map[string]interface {}")),
    }
}

pub(crate) fn decode_list(value: &Value) -> Result<List> {
    match &value.data {
        Data::List(list) => Ok(list.clone()),
        Data::Nil => Ok(List::nil(ListKind::Any)),
        _ => Err(mismatch(value, "[]interface {}")),
    }
}

fn mismatch(value: &Value, wanted: &str) -> Error {
    let found = match value.data {
        Data::Map(_) => "object",
        Data::List(_) => "array",
        Data::Str(_) => "string",
        Data::Bool(_) => "bool",
        _ => "number",
    };
    Error::failed(format!("json: cannot unmarshal {found} into Go value of type {wanted}"))
}

/// Helm's readers do not fail: they give the message as data.
pub(crate) fn map_or_message(result: Result<Map>) -> Result<Map> {
    result.or_else(|error| Ok([("Error", error.unless_limit()?)].into_iter().collect()))
}

pub(crate) fn list_or_message(result: Result<List>) -> Result<List> {
    result.or_else(|error| Ok([error.unless_limit()?.into()].into_iter().collect()))
}
