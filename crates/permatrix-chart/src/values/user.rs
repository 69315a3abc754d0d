//! The values that the user passes, apart from any chart.

use std::io::Read;

use permatrix_value::{Data, Helm, MAX_STRING, Map, Str, Value};
use permatrix_yaml::Quote;

use super::file::ValuesFile;
use super::set::Flag;
use super::{lay_over, set};
use crate::error::{Error, Result};
use crate::load::without_bom;

/// The arguments of Helm's values flags.
#[derive(Clone, Debug, Default)]
pub struct ValueFlags {
    /// Paths of values files; `-` is standard input.
    pub files: Vec<String>,
    pub set: Vec<String>,
    pub set_string: Vec<String>,
    pub set_json: Vec<String>,
    pub set_file: Vec<String>,
    pub set_literal: Vec<String>,
}

/// The user's values, in a form that threads can share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserValues {
    helm: Helm,
    entries: Vec<(Str, Frozen)>,
}

#[derive(Clone, Debug, PartialEq)]
enum Frozen {
    Nil,
    Bool(bool),
    Int64(i64),
    Float(f64),
    Str(Str),
    List(Vec<Frozen>),
    Map(Vec<(Str, Frozen)>),
}

impl UserValues {
    pub fn new(flags: &ValueFlags, helm: Helm) -> Result<UserValues> {
        UserValues { helm, entries: Vec::new() }.with_flags(flags)
    }

    /// Plain values as they are, for a configuration that was worked out and not typed.
    pub fn from_map(values: &Map, helm: Helm) -> UserValues {
        UserValues { helm, entries: freeze_map(values) }
    }

    /// These values with more flags laid on top, in Helm's order.
    pub fn with_flags(&self, flags: &ValueFlags) -> Result<UserValues> {
        let values = self.to_map();
        for path in &flags.files {
            lay_over(&values, &self.parse(read_input(path)?, path)?);
        }
        for (flag, arguments) in [
            (Flag::Json, &flags.set_json),
            (Flag::Typed, &flags.set),
            (Flag::String, &flags.set_string),
            (Flag::File, &flags.set_file),
            (Flag::Literal, &flags.set_literal),
        ] {
            for argument in arguments {
                set::apply(&values, flag, argument, self.helm)?;
            }
        }
        Ok(UserValues::from_map(&values, self.helm))
    }

    /// These values with the content of a values file laid on top. `name` is for errors.
    pub fn with_file(&self, name: &str, content: Str) -> Result<UserValues> {
        let values = self.to_map();
        lay_over(&values, &self.parse(content, name)?);
        Ok(UserValues::from_map(&values, self.helm))
    }

    /// A fresh copy.
    pub fn to_map(&self) -> Map {
        thaw_map(&self.entries)
    }

    /// The paths of what was passed, in byte order. A list is one leaf; an empty map sets nothing.
    pub fn paths(&self) -> Vec<Vec<Str>> {
        leaves(&self.entries, &[])
    }

    fn parse(&self, content: Str, name: &str) -> Result<Map> {
        Ok(ValuesFile::parse(&without_bom(content), name, self.helm, Quote::Key)?.to_map())
    }
}

/// Reads a file that the user named.
pub(super) fn read_input(path: &str) -> Result<Str> {
    if path.contains("://") {
        return Err(Error::file(path, "permatrix reads no URLs; download the file first"));
    }
    let failed = |error| Error::file(path, error);
    let source: Box<dyn Read> = match path.trim() {
        "-" => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path).map_err(failed)?),
    };
    let mut content = Vec::new();
    source.take(MAX_STRING as u64 + 1).read_to_end(&mut content).map_err(failed)?;
    if content.len() > MAX_STRING {
        let cause = format!("larger than the limit of {} MiB", MAX_STRING >> 20);
        return Err(Error::file(path, cause));
    }
    Ok(content.into())
}

fn leaves(entries: &[(Str, Frozen)], prefix: &[Str]) -> Vec<Vec<Str>> {
    let below = |(key, value): &(Str, Frozen)| {
        let path = [prefix, std::slice::from_ref(key)].concat();
        if let Frozen::Map(inner) = value { leaves(inner, &path) } else { vec![path] }
    };
    entries.iter().flat_map(below).collect()
}

fn freeze_map(map: &Map) -> Vec<(Str, Frozen)> {
    map.entries().iter().map(|(key, value)| (key.clone(), freeze(value))).collect()
}

fn freeze(value: &Value) -> Frozen {
    match &value.data {
        Data::Bool(truth) => Frozen::Bool(*truth),
        Data::Int(number) | Data::Int64(number) => Frozen::Int64(*number),
        Data::Float(number) => Frozen::Float(*number),
        Data::Str(text) => Frozen::Str(text.clone()),
        Data::List(list) => Frozen::List(list.items().iter().map(freeze).collect()),
        Data::Map(map) => Frozen::Map(freeze_map(map)),
        _ => Frozen::Nil,
    }
}

fn thaw_map(entries: &[(Str, Frozen)]) -> Map {
    entries.iter().map(|(key, value)| (key.clone(), thaw(value))).collect()
}

fn thaw(value: &Frozen) -> Value {
    match value {
        Frozen::Nil => Value::NIL,
        Frozen::Bool(truth) => (*truth).into(),
        Frozen::Int64(number) => Value::int64(*number),
        Frozen::Float(number) => (*number).into(),
        Frozen::Str(text) => text.clone().into(),
        Frozen::List(items) => items.iter().map(thaw).collect::<Vec<_>>().into(),
        Frozen::Map(entries) => thaw_map(entries).into(),
    }
}
