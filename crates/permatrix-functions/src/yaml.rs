//! Helm's YAML functions.

use permatrix_value::{List, Map, Str, Value};

use crate::error::{Error, Result};
use crate::json::{decode_list, decode_map, list_or_message, map_or_message};

table!(functions {
    "toYaml" => to_yaml(Any);
    "mustToYaml" => must_to_yaml(Any);
    "toYamlPretty" => to_pretty_yaml(Any);
    "fromYaml" => from_yaml(Str);
    "fromYamlArray" => from_yaml_array(Str);
});

fn error(context: &str, error: permatrix_yaml::Error) -> Error {
    match (error.is_limit, error.line_in_go()) {
        (true, _) => Error::Limit(error.message),
        (false, None) => Error::Failed(format!("{context}: {error}")),
        (false, Some(line)) => Error::Failed(format!("{context}: line {line}: {error}")),
    }
}

pub(crate) fn to_yaml(value: &Value) -> Result<Str> {
    must_to_yaml(value).or_else(Error::into_default)
}

pub(crate) fn must_to_yaml(value: &Value) -> Result<Str> {
    permatrix_yaml::to_yaml(value).map_err(|cause| error("error marshaling into YAML", cause))
}

fn to_pretty_yaml(value: &Value) -> Result<Str> {
    permatrix_yaml::to_yaml_pretty(value).or_else(|cause| error("yaml", cause).into_default())
}

/// Helm turns the YAML into JSON and decodes that, which shows in its messages.
fn read<T: Default>(text: &[u8], decode: fn(&Value) -> Result<T>) -> Result<T> {
    let value = permatrix_yaml::parse_value(text)
        .map_err(|cause| error("error converting YAML to JSON: yaml", cause))?;
    if value.is_nil() {
        return Ok(T::default());
    }
    decode(&value).map_err(|cause| {
        Error::Failed(format!("error unmarshaling JSON: while decoding JSON: {cause}"))
    })
}

fn from_yaml(text: &[u8]) -> Result<Map> {
    map_or_message(read(text, decode_map))
}

fn from_yaml_array(text: &[u8]) -> Result<List> {
    list_or_message(read(text, decode_list))
}
