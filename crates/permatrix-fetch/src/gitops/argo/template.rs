//! Fills an ApplicationSet's templates with one set of parameters.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use permatrix_template::{Attention, Library, Machine, ParsedFile, RunOptions};
use permatrix_value::{Cond, FileId, Helm, Str, Value};
use regex::{Captures, Regex};
use serde_json::Value as Json;

use crate::gitops::object::{entries, word};

/// Argo CD's own function `normalize`, as a template.
const NORMALIZE: &str = r#"{{ define "normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}{{ end }}"#;

static ACTION: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?s)\{\{(.*?)\}\}").ok());

#[derive(Clone, Copy)]
pub enum Dialect {
    /// `{{ name }}` is replaced, and nothing else.
    Plain,
    Go,
}

/// Under keys such as `path.basename`.
pub fn flattened(parameters: &Json) -> BTreeMap<String, String> {
    let parts: Vec<(String, &Json)> = match parameters {
        Json::Array(items) => {
            items.iter().enumerate().map(|(index, it)| (index.to_string(), it)).collect()
        }
        _ => entries(parameters).map(|(key, it)| (key.clone(), it)).collect(),
    };
    let mut flat = BTreeMap::new();
    for (key, value) in parts {
        match value {
            Json::Array(_) | Json::Object(_) => {
                flat.extend(
                    flattened(value).into_iter().map(|(inner, it)| (format!("{key}.{inner}"), it)),
                );
            }
            scalar => _ = flat.insert(key, word(scalar)),
        }
    }
    flat
}

pub fn normalized(name: &str) -> String {
    let lower =
        name.to_lowercase().replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "-");
    lower[..lower.len().min(253)].trim_matches(['-', '.']).to_owned()
}

impl Dialect {
    /// Each string and each key is a template of its own.
    pub fn fill(self, template: &Json, parameters: &Json) -> Result<Json, String> {
        Ok(match template {
            Json::String(text) => self.fill_text(text, parameters)?.into(),
            Json::Array(items) => {
                items.iter().map(|it| self.fill(it, parameters)).collect::<Result<_, _>>()?
            }
            Json::Object(entries) => {
                let entry = |(key, value): (&String, _)| {
                    Ok((self.fill_text(key, parameters)?, self.fill(value, parameters)?))
                };
                entries.iter().map(entry).collect::<Result<_, String>>()?
            }
            other => other.clone(),
        })
    }

    pub fn fill_text(self, text: &str, parameters: &Json) -> Result<String, String> {
        let Some(action) = ACTION.as_ref().filter(|_| text.contains("{{")) else {
            return Ok(text.to_owned());
        };
        match self {
            Dialect::Plain => {
                let flat = flattened(parameters);
                let value = |it: &Captures| {
                    flat.get(it[1].trim()).cloned().unwrap_or_else(|| it[0].to_owned())
                };
                Ok(action.replace_all(text, value).into())
            }
            Dialect::Go => {
                run(&action.replace_all(text, |it: &Captures| with_includes(&it[0])), parameters)
            }
        }
    }
}

fn with_includes(action: &str) -> String {
    static CALL: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"([{(|\s])normalize([\s)}|])").ok());
    CALL.as_ref()
        .map_or(action.into(), |it| it.replace_all(action, r#"${1}include "normalize"$2"#).into())
}

fn run(text: &str, parameters: &Json) -> Result<String, String> {
    let failed = |cause: &str| format!("its template fails: {cause}");
    let (name, source, helm) =
        (Str::from("template"), Str::from(format!("{NORMALIZE}{text}")), Helm::V4);
    let parsed = ParsedFile::parse(&source, helm).map_err(|error| failed(&error.message))?;
    let mut library = Library::default();
    library.add(name.clone(), FileId(0), &parsed, Cond::TRUE);
    let mut machine =
        Machine::new(&library, RunOptions { helm, stand_ins: true, positions: false }, None);
    let output = machine.run(&name, Value::from(parameters), Cond::TRUE, &Attention::All);
    match machine.failures().first() {
        Some(failure) => Err(failed(&failure.message)),
        None => Ok(output.and_then(|it| it.uniform(Cond::TRUE)).unwrap_or_default().to_string()),
    }
}
