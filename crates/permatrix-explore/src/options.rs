//! What varies in an exploration, and how hard it tries.

use permatrix_chart::{UserValues, ValueFlags};
use permatrix_value::Helm;

use crate::condition::Condition;
use crate::error::Result;
use crate::path::ValuesPath;

/// By default everything varies that the user did not pass.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub vary: Vec<Variation>,
    /// Globs for paths that keep their defaults.
    pub pin: Vec<String>,
    /// Whatever these test varies too, unless it is pinned, so that they can be evaluated.
    pub conditions: Vec<Condition>,
    /// Spend far more on the objects that only a wide interest reads.
    pub is_patient: bool,
    /// Otherwise the release's name varies where the templates test it.
    pub is_release_given: bool,
    /// Otherwise its namespace does.
    pub is_namespace_given: bool,
    /// Multiplies the work that a file may take before it becomes undecided. 0 counts as 1.
    pub effort: u8,
}

impl Options {
    /// Whether only the values vary that are named.
    pub fn pins_the_rest(&self) -> bool {
        self.pin.iter().any(|glob| glob == "*")
    }
}

/// `--vary PATH[=A,B]` for an analysis: the path varies even if it was passed, and takes these values too.
#[derive(Clone, Debug)]
pub struct Variation {
    pub path: ValuesPath,
    pub candidates: Vec<serde_json::Value>,
}

impl Variation {
    pub fn parse(argument: &str, helm: Helm) -> Result<Variation> {
        let (path, listed) = argument
            .split_once('=')
            .map_or((argument, Vec::new()), |(path, listed)| (path, Variation::split(listed)));
        let typed = |value: &str| {
            let values = UserValues::new(
                &ValueFlags { set: vec![format!("value={value}")], ..ValueFlags::default() },
                helm,
            )?;
            Ok(values.to_map().get("value").unwrap_or_default().to_json())
        };
        Ok(Variation {
            path: ValuesPath::parse(path),
            candidates: listed.into_iter().map(typed).collect::<Result<_>>()?,
        })
    }

    /// Splits at the commas that `--set` would not take as part of one value.
    pub fn split(listed: &str) -> Vec<&str> {
        let (mut escaped, mut in_list) = (false, false);
        let separates = |character| {
            let literal = std::mem::take(&mut escaped);
            match character {
                '\\' => escaped = !literal,
                '{' | '}' if !literal => in_list = character == '{',
                _ => {}
            }
            character == ',' && !literal && !in_list
        };
        let mut values = Vec::new();
        for value in listed.split(separates) {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        values
    }
}
