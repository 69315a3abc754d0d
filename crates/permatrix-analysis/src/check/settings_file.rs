//! Reads a contract or a policy: one YAML document with a version.

use permatrix_explore::{Error, Location, Result};
use permatrix_rbac::did_you_mean;
use permatrix_yaml::{Node, Quote};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

use super::scalar::parsed;

#[derive(Clone, Debug, Default)]
pub(super) struct FormatVersion;

/// What the file says, and its document for the lines. `None` if it is empty.
pub(super) fn read<T: DeserializeOwned>(text: &str, file: &str) -> Result<Option<(T, Node)>> {
    let text = text.trim_start_matches('\u{feff}');
    let at = |line| Location { file: file.to_owned(), line };
    let documents = permatrix_yaml::parse(text.as_bytes(), Default::default())
        .map_err(|error| Error::at(at(error.line), error.explain(text.as_bytes(), Quote::Line)))?;
    let mut filled = documents.into_iter().enumerate().filter(|(_, document)| !document.is_null());
    let Some((index, document)) = filled.next() else { return Ok(None) };
    if let Some((_, second)) = filled.next() {
        return Err(Error::at(at(second.site.line), "a second document; there can be only one"));
    }
    let typed = serde_yaml::Deserializer::from_str(text).nth(index).map(T::deserialize);
    let typed = typed.ok_or_else(|| Error::at(at(document.site.line), "not valid YAML"))?;
    let typed = typed.map_err(|error| {
        let line = error.location().map_or(0, |location| location.line() as u32);
        Error::at(at(line), explain(&error.to_string()))
    })?;
    Ok(Some((typed, document)))
}

/// Serde's message without its position, and with a suggestion for an unknown key.
pub(super) fn explain(message: &str) -> String {
    let message = message.rsplit_once(" at line ").map_or(message, |(message, _)| message);
    let suggestion = message.split_once("unknown field ").and_then(|(_, names)| {
        let mut names = names.split('`').skip(1).step_by(2);
        did_you_mean(names.next()?, names)
    });
    match suggestion {
        Some(key) => format!("{message}; did you mean `{key}`?"),
        None => message.to_owned(),
    }
}

impl<'de> Deserialize<'de> for FormatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<FormatVersion, D::Error> {
        parsed(deserializer, |text| match text {
            "1" => Ok(FormatVersion),
            _ => Err(format!("this permatrix reads version 1, not {text:?}")),
        })
    }
}
