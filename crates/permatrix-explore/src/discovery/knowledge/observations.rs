//! What the templates were seen to do with one input.

use indexmap::IndexSet;
use permatrix_template::{Shape, Usage};
use rustc_hash::FxBuildHasher;
use serde_json::Value as Json;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fact {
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
    Like(Shape),
    /// It is printed as rules, subjects or whole objects.
    Open,
    /// It is printed in the name or namespace of an object.
    Name,
}

impl From<&Usage> for Fact {
    fn from(usage: &Usage) -> Fact {
        match usage {
            Usage::Truth => Fact::Truth,
            Usage::Fallback => Fact::Fallback,
            Usage::Presence => Fact::Presence,
            Usage::Required => Fact::Required,
            Usage::Equals(literal) if literal.as_str().is_some_and(|text| *text == "<nil>") => {
                Fact::Presence
            }
            Usage::Equals(literal) => Fact::Equals(literal.to_json()),
            Usage::Contains(item) => Fact::Contains(item.to_json()),
            Usage::Substring(part) => Fact::Substring(part.to_string()),
            Usage::Compared(number) => Fact::Compared((*number).into()),
            Usage::Version(constraint) => Fact::Version(constraint.to_string()),
            Usage::Iterated => Fact::Iterated,
            Usage::Parsed => Fact::Parsed,
            Usage::Decides | Usage::Shows | Usage::Fails => Fact::Decided,
            Usage::Like(shape) => Fact::Like(*shape),
        }
    }
}

impl Fact {
    /// Whether another value could make the templates take another way.
    pub fn is_test(&self) -> bool {
        !matches!(self, Fact::Like(_) | Fact::Open | Fact::Parsed)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Facts(pub IndexSet<Fact, FxBuildHasher>);

impl Facts {
    pub fn has(&self, fact: Fact) -> bool {
        self.0.contains(&fact)
    }

    pub fn has_any(&self, facts: &[Fact]) -> bool {
        facts.iter().any(|fact| self.0.contains(fact))
    }

    pub fn is_tested(&self) -> bool {
        self.0.iter().any(Fact::is_test)
    }

    /// Whether being empty or not makes a difference.
    pub fn emptiness_matters(&self) -> bool {
        self.has_any(&[Fact::Truth, Fact::Fallback, Fact::Presence, Fact::Required, Fact::Iterated])
    }

    pub fn literals(&self) -> impl Iterator<Item = &Json> {
        self.0
            .iter()
            .filter_map(|fact| if let Fact::Equals(literal) = fact { Some(literal) } else { None })
    }

    pub fn members(&self) -> impl Iterator<Item = &Json> {
        self.0
            .iter()
            .filter_map(|fact| if let Fact::Contains(item) = fact { Some(item) } else { None })
    }

    pub fn substrings(&self) -> impl Iterator<Item = Json> {
        self.0.iter().filter_map(|fact| match fact {
            Fact::Substring(part) if part.chars().any(char::is_alphanumeric) => {
                Some(part.as_str().into())
            }
            _ => None,
        })
    }

    pub fn constraints(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|fact| {
            if let Fact::Version(text) = fact { Some(text.as_str()) } else { None }
        })
    }

    /// The numbers at which a comparison can change.
    pub fn thresholds(&self) -> impl Iterator<Item = f64> {
        self.0.iter().filter_map(|fact| match fact {
            Fact::Compared(number) | Fact::Equals(number) => number.as_f64(),
            _ => None,
        })
    }
}
