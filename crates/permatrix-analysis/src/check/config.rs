//! `permatrix.yaml`

use std::path::Path;

use glob::Pattern;
use permatrix_rbac::did_you_mean;
use serde::{Deserialize, Deserializer, de};

use super::rule;
use crate::source::read_file;
use crate::{Error, Location, Result};

/// The name under which the file is looked for beside `Chart.yaml`.
pub const CONFIG_FILE: &str = "permatrix.yaml";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping that starts with `version: 1`")]
pub struct Config {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(default)]
    pub ignore: Vec<Ignore>,
}

/// Findings that someone has looked at and accepted.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping with a rule and a reason")]
pub struct Ignore {
    #[serde(deserialize_with = "rule_id")]
    pub rule: String,
    /// Matches paths from the chart's folder. Without it, every file.
    #[serde(default, deserialize_with = "file_pattern")]
    pub file: Option<Pattern>,
    #[serde(deserialize_with = "reason")]
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
struct Version;

impl Config {
    pub fn load(path: &Path) -> Result<Config> {
        Config::parse(&read_file(path)?.text(), &path.to_string_lossy())
    }

    /// The file in a chart's folder, or the defaults if there is none.
    pub fn beside(chart: &Path) -> Result<Config> {
        let path = chart.join(CONFIG_FILE);
        if path.exists() { Config::load(&path) } else { Ok(Config::default()) }
    }

    pub fn parse(text: &str, file: &str) -> Result<Config> {
        serde_yaml::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            let line = error.location().map_or(0, |location| location.line() as u32);
            Error::at(Location { file: file.to_owned(), line }, explain(&error.to_string()))
        })
    }
}

/// Serde's message without its position, and with a suggestion for an unknown key.
fn explain(message: &str) -> String {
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

/// Reads a scalar with `parse`. An error from within a visitor gets the scalar's own line.
pub(super) fn parsed<'de, D: Deserializer<'de>, T>(
    deserializer: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<T, D::Error> {
    struct Text<T>(fn(&str) -> Result<T, String>);

    impl<T> de::Visitor<'_> for Text<T> {
        type Value = T;

        fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
            out.write_str("a string")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            self.0(text).map_err(E::custom)
        }
    }
    deserializer.deserialize_str(Text(parse))
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Version, D::Error> {
        parsed(deserializer, |text| match text {
            "1" => Ok(Version),
            _ => Err(format!("this permatrix reads version 1, not {text:?}")),
        })
    }
}

fn rule_id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    parsed(deserializer, |id| {
        rule(id).map(|rule| rule.id.to_owned()).map_err(|error| error.to_string())
    })
}

fn file_pattern<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Pattern>, D::Error> {
    parsed(deserializer, |glob| Pattern::new(glob).map(Some).map_err(|error| error.msg.to_owned()))
}

fn reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    parsed(deserializer, |text| match text.trim() {
        "" => Err("say why the finding is ignored".to_owned()),
        reason => Ok(reason.to_owned()),
    })
}
