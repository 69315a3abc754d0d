//! What the templates were seen to do with one input.

use indexmap::IndexSet;
use permatrix_template::{InputUse, TypeHint};
use rustc_hash::FxBuildHasher;
use serde_json::Value as Json;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Observation {
    Truth,
    Fallback,
    Presence,
    Required,
    Equals(Json),
    Contains(Json),
    Substring(String),
    Compared(Json),
    Version(String),
    Iterated,
    Parsed,
    /// The ledger has a test of it.
    Decided,
    Like(TypeHint),
    /// It is printed as rules, subjects or whole objects.
    Open,
    /// It is printed as lines of YAML, where a mere word would not fit.
    Yaml,
    /// It is printed in the name or namespace of an object.
    Name,
}

impl From<&InputUse> for Observation {
    fn from(usage: &InputUse) -> Observation {
        match usage {
            InputUse::Truth => Observation::Truth,
            InputUse::Fallback => Observation::Fallback,
            InputUse::Presence => Observation::Presence,
            InputUse::Required => Observation::Required,
            InputUse::Equals(literal) if literal.as_str().is_some_and(|text| *text == "<nil>") => {
                Observation::Presence
            }
            InputUse::Equals(literal) => Observation::Equals(literal.to_json()),
            InputUse::Contains(item) => Observation::Contains(item.to_json()),
            InputUse::Substring(part) => Observation::Substring(part.to_string()),
            InputUse::Compared(number) => Observation::Compared((*number).into()),
            InputUse::Version(constraint) => Observation::Version(constraint.to_string()),
            InputUse::Iterated => Observation::Iterated,
            InputUse::Parsed => Observation::Parsed,
            InputUse::Indented => Observation::Yaml,
            InputUse::Decides | InputUse::Shows | InputUse::Fails => Observation::Decided,
            InputUse::Like(shape) => Observation::Like(*shape),
        }
    }
}

impl Observation {
    /// Whether another value could make the templates take another way.
    pub fn is_test(&self) -> bool {
        !matches!(
            self,
            Observation::Like(_) | Observation::Open | Observation::Yaml | Observation::Parsed
        )
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Observations(pub IndexSet<Observation, FxBuildHasher>);

impl Observations {
    pub fn has(&self, observation: Observation) -> bool {
        self.0.contains(&observation)
    }

    pub fn has_any(&self, observations: &[Observation]) -> bool {
        observations.iter().any(|observation| self.0.contains(observation))
    }

    pub fn is_tested(&self) -> bool {
        self.0.iter().any(Observation::is_test)
    }

    /// Whether being empty or not makes a difference.
    pub fn emptiness_matters(&self) -> bool {
        self.has_any(&[
            Observation::Truth,
            Observation::Fallback,
            Observation::Presence,
            Observation::Required,
            Observation::Iterated,
        ])
    }

    pub fn literals(&self) -> impl Iterator<Item = &Json> {
        self.0.iter().filter_map(|observation| {
            if let Observation::Equals(literal) = observation { Some(literal) } else { None }
        })
    }

    pub fn members(&self) -> impl Iterator<Item = &Json> {
        self.0.iter().filter_map(|observation| {
            if let Observation::Contains(item) = observation { Some(item) } else { None }
        })
    }

    pub fn substrings(&self) -> impl Iterator<Item = Json> {
        self.0.iter().filter_map(|observation| match observation {
            Observation::Substring(part) if part.chars().any(char::is_alphanumeric) => {
                Some(part.as_str().into())
            }
            _ => None,
        })
    }

    pub fn constraints(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|observation| {
            if let Observation::Version(text) = observation { Some(text.as_str()) } else { None }
        })
    }

    /// The numbers at which a comparison can change.
    pub fn thresholds(&self) -> impl Iterator<Item = f64> {
        self.0.iter().filter_map(|observation| match observation {
            Observation::Compared(number) | Observation::Equals(number) => number.as_f64(),
            _ => None,
        })
    }
}
