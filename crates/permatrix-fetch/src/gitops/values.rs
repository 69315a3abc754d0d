//! The values of a release, in the order in which its tool lays them over each other.

use std::collections::BTreeMap;

use permatrix_chart::files::Files;
use permatrix_chart::{UserValues, ValueFlags};
use permatrix_value::{Helm, Map, Str, Value};
use serde::Serialize;
use serde_json::Value as Json;

use super::open::{self, Opening};

#[derive(Clone, Debug)]
pub(super) enum Layer {
    Document(Json),
    /// The argument of `--set`, `--set-string` or `--set-literal`.
    Set(String),
    SetString(String),
    SetLiteral(String),
    /// A document that may set anything.
    Unknown(Opening),
    /// A file of a chart that has yet to be fetched.
    InChart {
        path: String,
        is_optional: bool,
    },
}

/// A value that the repository does not settle.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct OpenValue {
    /// Empty for all that the release does not set later on.
    pub path: Vec<String>,
    /// Such as `the variable DOMAIN`.
    pub source: String,
    #[serde(skip)]
    digest: String,
}

#[derive(Clone, Default)]
pub(super) struct Merged {
    /// Without what is open as a whole.
    pub passed: UserValues,
    /// With `***` for what is secret.
    pub shown: Json,
    pub open: Vec<OpenValue>,
    /// What is passed, unless an unknown document says otherwise.
    pub overridable: Vec<Vec<String>>,
}

impl Layer {
    /// A values file as Helm reads it. What SOPS has encrypted is open.
    pub fn of_file(name: &str, content: Str, helm: Helm) -> Result<Layer, String> {
        let values = nothing(helm).with_file(name, content).map_err(|error| error.to_string())?;
        Ok(Layer::of_document(Value::from(values.to_map()).to_json(), name))
    }

    pub fn of_document(mut json: Json, source: &str) -> Layer {
        let is_sealed = json.pointer("/sops/mac").is_some();
        if let Some(entries) = json.as_object_mut().filter(|_| is_sealed) {
            entries.remove("sops");
            // That is how SOPS stores a file that it does not take for YAML.
            if let (1, Some(Json::String(whole))) = (entries.len(), entries.get("data")) {
                return Layer::Unknown(Opening::secret(source, whole));
            }
        }
        open::conceal_where(&mut json, source, &open::is_encrypted);
        Layer::Document(json)
    }

    /// Keeps the values of a document out of every report.
    pub fn concealed(mut self, source: &str) -> Layer {
        if let Layer::Document(json) = &mut self {
            open::conceal(json, source);
        }
        self
    }

    fn laid_over(&self, below: &UserValues) -> Result<UserValues, String> {
        let mut flags = ValueFlags::default();
        match self {
            Layer::Document(json) => {
                return match Value::from(json).as_map() {
                    Some(map) => Ok(below.with_map(map)),
                    None if json.is_null() => Ok(below.clone()),
                    None => Err("its values are not a map".into()),
                };
            }
            Layer::Set(argument) => flags.set.push(argument.clone()),
            Layer::SetString(argument) => flags.set_string.push(argument.clone()),
            Layer::SetLiteral(argument) => flags.set_literal.push(argument.clone()),
            Layer::Unknown(_) | Layer::InChart { .. } => {}
        }
        below.with_flags(&flags).map_err(|error| error.to_string())
    }
}

pub(super) fn nothing(helm: Helm) -> UserValues {
    UserValues::from_map(&Map::default(), helm)
}

fn paths(values: &UserValues) -> Vec<Vec<String>> {
    values.paths().iter().map(|path| path.iter().map(Str::to_string).collect()).collect()
}

/// Without `chart`, the files that are in the chart are left out.
pub(super) fn merged(
    layers: &[Layer],
    chart: Option<&Files>,
    helm: Helm,
) -> Result<Merged, String> {
    let (mut values, mut merged) = (nothing(helm), Merged::default());
    for layer in layers {
        let layer = match (layer, chart) {
            (Layer::InChart { path, is_optional }, Some(files)) => {
                match files.iter().find(|(name, _)| name == path) {
                    Some((_, content)) => &Layer::of_file(path, content.clone(), helm)?,
                    None if *is_optional => continue,
                    None => return Err(format!("its chart has no values file {path}")),
                }
            }
            _ => layer,
        };
        if let Layer::Unknown(opening) = layer {
            merged.overridable = paths(&values);
            merged.open.push(OpenValue::new(Vec::new(), opening.clone()));
        } else if !merged.overridable.is_empty() {
            let set = paths(&layer.laid_over(&nothing(helm))?);
            merged.overridable.retain(|path| !set.iter().any(|it| path.starts_with(it)));
        }
        values = layer.laid_over(&values)?;
    }
    let map = values.to_map();
    merged.shown = open::shown_json(&Value::from(map.clone()).to_json());
    merged.passed = UserValues::from_map(&without_marks(&map, &[], &mut merged.open), helm);
    Ok(merged)
}

/// A value that is open as a whole is left out. Within a text or a list, a stand-in keeps the rest in place.
fn without_marks(map: &Map, path: &[String], found: &mut Vec<OpenValue>) -> Map {
    let mut kept = BTreeMap::new();
    for (key, value) in map.to_vec() {
        let (key, inner) = (key.to_string(), [path, &[key.to_string()]].concat());
        let in_key = open::openings(&key);
        let marked = match value.as_map().filter(|_| in_key.is_empty()) {
            Some(map) => {
                kept.insert(key, without_marks(map, &inner, found).into());
                continue;
            }
            None => value.to_json(),
        };
        let (whole, within) =
            (marked.as_str().and_then(open::whole), open::openings(&marked.to_string()));
        if !in_key.is_empty() {
            found.extend(in_key.into_iter().map(|it| OpenValue::new(path.to_vec(), it)));
            kept.insert(stand_in(&key), Value::from(&with_stand_ins(&marked)));
        } else if let Some(switch) = whole.as_ref().and_then(|it| it.switch) {
            kept.insert(key, switch.into());
        } else if within.is_empty() {
            kept.insert(key, value);
        } else {
            found.extend(within.into_iter().map(|it| OpenValue::new(inner.clone(), it)));
            kept.extend(whole.is_none().then(|| (key, Value::from(&with_stand_ins(&marked)))));
        }
    }
    found.dedup();
    kept.into_iter().map(|(key, value)| (Str::from(key), value)).collect()
}

/// Unquoted in a template, `***` would be an alias.
fn stand_in(text: &str) -> String {
    open::shown(text).replace("***", "secret")
}

fn with_stand_ins(json: &Json) -> Json {
    match json {
        Json::String(text) if !open::openings(text).is_empty() => stand_in(text).into(),
        Json::Array(items) => items.iter().map(with_stand_ins).collect(),
        Json::Object(entries) => {
            entries.iter().map(|(key, value)| (stand_in(key), with_stand_ins(value))).collect()
        }
        other => other.clone(),
    }
}

impl OpenValue {
    fn new(path: Vec<String>, Opening { source, digest, .. }: Opening) -> OpenValue {
        OpenValue { path, source, digest }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_unknown_document_overrides_only_what_came_before() {
        let layers = [
            Layer::Document(json!({"a": {"b": 1, "c": 2}})),
            Layer::Unknown(Opening::secret("the Secret s", "ENC")),
            Layer::Set("a.c=3".into()),
        ];
        let merged = merged(&layers, None, Helm::V4).unwrap();
        assert_eq!(merged.shown, json!({"a": {"b": 1, "c": 3}}));
        assert_eq!(merged.overridable, [["a", "b"]]);
    }

    #[test]
    fn of_a_secret_only_the_switches_are_passed() {
        let layer = Layer::Document(json!({"on": true, "word": "true", "db": {"password": "x"}}));
        let merged = merged(&[layer.concealed("the Secret s")], None, Helm::V4).unwrap();
        assert_eq!(merged.shown, json!({"on": "***", "word": "***", "db": {"password": "***"}}));
        assert_eq!(paths(&merged.passed), [["on"]]);
        assert_eq!(
            Vec::from_iter(merged.open.iter().map(|it| it.path.join("."))),
            ["db.password", "word"]
        );
    }
}
