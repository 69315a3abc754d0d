//! Plain values to and from JSON data, for schemas and reports.

use serde_json::Value as Json;

use super::map::Map;
use super::{Data, Value};

impl From<&Json> for Value {
    /// Every number becomes a float, as in Helm.
    fn from(json: &Json) -> Value {
        match json {
            Json::Null => Value::NIL,
            Json::Bool(truth) => (*truth).into(),
            Json::Number(number) => number.as_f64().map_or(Value::NIL, Value::from),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => items.iter().map(Value::from).collect::<Vec<_>>().into(),
            Json::Object(entries) => {
                entries.iter().map(|(key, item)| (key.as_str(), item)).collect::<Map>().into()
            }
        }
    }
}

impl Value {
    /// The value as JSON data, whole floats as integers. What is not plain data becomes null.
    pub fn to_json(&self) -> Json {
        const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;
        match &self.data {
            Data::Bool(truth) => (*truth).into(),
            Data::Int(number) | Data::Int64(number) => (*number).into(),
            Data::Float(number) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => {
                (*number as i64).into()
            }
            Data::Float(number) => (*number).into(),
            Data::Str(text) => text.text().into(),
            Data::List(list) => list.items().iter().map(Value::to_json).collect(),
            Data::Map(map) => map
                .entries()
                .iter()
                .map(|(key, value)| (key.to_string(), value.to_json()))
                .collect(),
            _ => Json::Null,
        }
    }
}
