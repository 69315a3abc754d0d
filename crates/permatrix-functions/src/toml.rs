//! TOML, written in the layout of Helm's encoder.

use std::borrow::Cow;

use bstr::ByteVec;
use permatrix_value::{Data, Helm, List, Map, Str, Value};

use crate::error::{Error, Result};
use crate::format::display;
use crate::function::Env;
use crate::json::map_or_message;
use crate::lists::as_slice;
use crate::table::Returned;
use crate::{limits, time, types};

table!(functions {
    "toToml" => to_toml(env, Any);
    "mustToToml" => must_to_toml(env, Any);
    "fromToml" => from_toml(Str);
});

fn from_toml(text: Cow<str>) -> Result<Map> {
    let table = text.parse().map_err(|error: toml::de::Error| match error.message() {
        // The parser tells its own limit from a syntax error only in words.
        message if message.contains("recurs") => {
            Error::Limit("TOML passes the limit of 80 nested levels".into())
        }
        message => Error::failed(format!("toml: {message}")),
    });
    map_or_message(table.and_then(read_table))
}

fn read_table(table: toml::Table) -> Result<Map> {
    table.into_iter().map(|(key, value)| Ok((key, read(value)?))).collect()
}

fn read(value: toml::Value) -> Result<Value> {
    Ok(match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => Value::int64(number),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(truth) => truth.into(),
        toml::Value::Array(items) => items.into_iter().map(read).collect::<Result<List>>()?.into(),
        toml::Value::Table(table) => read_table(table)?.into(),
        toml::Value::Datetime(moment) => {
            let layout = match (moment.date, moment.time, moment.offset) {
                (None, ..) => "15:04:05",
                (_, None, _) => "2006-01-02",
                (_, _, None) => "2006-01-02T15:04:05",
                _ => "2006-01-02T15:04:05Z07:00",
            };
            time::must_to_date(layout.into(), moment.to_string().into()).into_value()?
        }
    })
}

fn to_toml(env: &Env, value: &Value) -> Result<Vec<u8>> {
    match must_to_toml(env, value) {
        Err(Error::Failed(message)) if !value.is_nil() => Ok(message.into()),
        result => result,
    }
}

fn must_to_toml(env: &Env, value: &Value) -> Result<Vec<u8>> {
    let mut writer = TomlWriter { helm: env.helm, ..TomlWriter::default() };
    match shape(value)? {
        _ if value.is_nil() => return Err(Error::failed("cannot write nil as TOML")),
        Shape::Absent => {}
        Shape::Inline => writer.inline(value)?,
        Shape::Table(map) => writer.table(&map)?,
        Shape::Tables(_) => {
            return Err(Error::failed("toml: top-level values must be Go maps or structs"));
        }
    }
    Ok(writer.out)
}

enum Shape {
    Absent,
    Inline,
    Table(Map),
    Tables(Vec<Map>),
}

fn as_table(value: &Value) -> Option<Map> {
    match &value.data {
        Data::Map(map) => Some(map.clone()),
        Data::Record(record) if record.text.is_none() && types::integer(value).is_none() => {
            Some(record.data_fields().cloned().collect())
        }
        _ => None,
    }
}

fn shape(value: &Value) -> Result<Shape> {
    Ok(match &value.data {
        Data::Missing | Data::Nil => Shape::Absent,
        Data::Map(map) if map.is_nil() => Shape::Absent,
        Data::List(list) if list.is_nil() => Shape::Absent,
        Data::List(list) if list.items().iter().any(Value::is_nil) => return Err(nil_item()),
        Data::List(list) if !list.is_empty() => list
            .items()
            .iter()
            .map(as_table)
            .collect::<Option<_>>()
            .map_or(Shape::Inline, Shape::Tables),
        _ => as_table(value).map_or(Shape::Inline, Shape::Table),
    })
}

fn nil_item() -> Error {
    Error::failed("toml: cannot encode array with nil element")
}

/// The entries that are present, plain ones before tables.
fn ordered(map: &Map) -> Result<Vec<(Str, Value, Shape)>> {
    let shaped = |(key, value): (Str, Value)| shape(&value).map(|shape| (key, value, shape));
    let mut entries = map.to_vec().into_iter().map(shaped).collect::<Result<Vec<_>>>()?;
    entries.retain(|(.., shape)| !matches!(shape, Shape::Absent));
    entries.sort_by_key(|(.., shape)| !matches!(shape, Shape::Inline));
    Ok(entries)
}

#[derive(Default)]
struct TomlWriter {
    helm: Helm,
    out: Vec<u8>,
    /// The keys that lead to the current entry, quoted where needed.
    path: Vec<Vec<u8>>,
}

impl TomlWriter {
    fn table(&mut self, map: &Map) -> Result<()> {
        let indent = "  ".repeat(self.path.len());
        for (name, value, shape) in ordered(map)? {
            self.path.push(key(&name));
            match shape {
                Shape::Table(map) => self.section(["[", "]"], indent.is_empty(), &map)?,
                Shape::Tables(maps) => {
                    maps.iter().try_for_each(|map| self.section(["[[", "]]"], true, map))?
                }
                _ => {
                    self.out.push_str(&indent);
                    self.assignment(&name, &value)?;
                    self.out.push(b'\n');
                }
            }
            self.path.pop();
        }
        Ok(())
    }

    fn section(&mut self, [open, close]: [&str; 2], set_apart: bool, map: &Map) -> Result<()> {
        limits::string(self.out.len())?;
        if set_apart && !self.out.is_empty() {
            self.out.push(b'\n');
        }
        self.out.push_str("  ".repeat(self.path.len() - 1) + open);
        self.out.push_str(bstr::join(".", &self.path));
        self.out.push_str(close.to_owned() + "\n");
        self.table(map)
    }

    fn assignment(&mut self, name: &[u8], value: &Value) -> Result<()> {
        self.out.push_str(key(name));
        self.out.push_str(" = ");
        self.inline(value)
    }

    fn inline(&mut self, value: &Value) -> Result<()> {
        limits::string(self.out.len())?;
        let separator = |position: usize| if position > 0 { ", " } else { "" };
        if let Some(map) = as_table(value) {
            self.out.push(b'{');
            for (position, (name, value, _)) in ordered(&map)?.iter().enumerate() {
                self.out.push_str(separator(position));
                self.assignment(name, value)?;
            }
            self.out.push(b'}');
        } else if let Ok(list) = as_slice(value) {
            self.out.push(b'[');
            for (position, item) in list.items().iter().enumerate() {
                self.out.push_str(separator(position));
                self.inline(item)?;
            }
            self.out.push(b']');
        } else {
            self.out.extend(scalar(value, self.helm)?);
        }
        Ok(())
    }
}

fn scalar(value: &Value, helm: Helm) -> Result<Vec<u8>> {
    let text = match value.data {
        Data::Float(number) if helm == Helm::V3 => number.to_string().into(),
        _ => display(value),
    };
    Ok(match &value.data {
        Data::Missing | Data::Nil => return Err(nil_item()),
        Data::Float(number) if !number.is_finite() => number.to_string().to_lowercase().into(),
        Data::Float(_) if !text.iter().any(|byte| b".e".contains(byte)) => {
            format!("{text}.0").into()
        }
        Data::Record(record) if record.type_name == time::GO_TYPE => {
            record.json.as_ref().map(display).unwrap_or_default().to_vec()
        }
        Data::Record(record) if record.text.is_some() => string(&text),
        Data::Str(_) => string(&text),
        _ => text.to_vec(),
    })
}

fn key(name: &[u8]) -> Vec<u8> {
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    if !name.is_empty() && name.iter().all(is_bare) { name.to_vec() } else { string(name) }
}

fn string(text: &[u8]) -> Vec<u8> {
    let mut out = vec![b'"'];
    for &byte in text {
        match byte {
            b'"' | b'\\' | b'\t' | b'\n' | b'\r' => out.extend(byte.escape_ascii()),
            8 => out.push_str(r"\b"),
            12 => out.push_str(r"\f"),
            _ if byte.is_ascii_control() => out.push_str(format!("\\u{byte:04x}")),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
    out
}
