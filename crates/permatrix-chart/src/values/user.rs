//! The values that the user passes, apart from any chart.

use permatrix_value::{Data, Helm, Map, Str, Value};
use permatrix_yaml::Quote;

use super::file::ValuesFile;
use super::input::read_input;
use super::set::Flag;
use super::{lay_over, set};
use crate::error::Result;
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
    entries: Vec<(Str, SendableValue)>,
}

#[derive(Clone, Debug, PartialEq)]
enum SendableValue {
    Nil,
    Bool(bool),
    Int64(i64),
    Float(f64),
    Str(Str),
    List(Vec<SendableValue>),
    Map(Vec<(Str, SendableValue)>),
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
        Ok(self.with_map(&self.parse(content, name)?))
    }

    /// These values with others laid on top, as a values file would be.
    pub fn with_map(&self, above: &Map) -> UserValues {
        let values = self.to_map();
        lay_over(&values, above);
        UserValues::from_map(&values, self.helm)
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

fn leaves(entries: &[(Str, SendableValue)], prefix: &[Str]) -> Vec<Vec<Str>> {
    let below = |(key, value): &(Str, SendableValue)| {
        let path = [prefix, std::slice::from_ref(key)].concat();
        if let SendableValue::Map(inner) = value { leaves(inner, &path) } else { vec![path] }
    };
    entries.iter().flat_map(below).collect()
}

fn freeze_map(map: &Map) -> Vec<(Str, SendableValue)> {
    map.entries().iter().map(|(key, value)| (key.clone(), freeze(value))).collect()
}

fn freeze(value: &Value) -> SendableValue {
    match &value.data {
        Data::Bool(truth) => SendableValue::Bool(*truth),
        Data::Int(number) | Data::Int64(number) => SendableValue::Int64(*number),
        Data::Float(number) => SendableValue::Float(*number),
        Data::Str(text) => SendableValue::Str(text.clone()),
        Data::List(list) => SendableValue::List(list.items().iter().map(freeze).collect()),
        Data::Map(map) => SendableValue::Map(freeze_map(map)),
        _ => SendableValue::Nil,
    }
}

fn thaw_map(entries: &[(Str, SendableValue)]) -> Map {
    entries.iter().map(|(key, value)| (key.clone(), thaw(value))).collect()
}

fn thaw(value: &SendableValue) -> Value {
    match value {
        SendableValue::Nil => Value::NIL,
        SendableValue::Bool(truth) => (*truth).into(),
        SendableValue::Int64(number) => Value::int64(*number),
        SendableValue::Float(number) => (*number).into(),
        SendableValue::Str(text) => text.clone().into(),
        SendableValue::List(items) => items.iter().map(thaw).collect::<Vec<_>>().into(),
        SendableValue::Map(entries) => thaw_map(entries).into(),
    }
}
