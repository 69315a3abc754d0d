//! What a chart's schema objects to in values.

use std::fmt;

/// One rule of a schema that values break.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Violation {
    /// Keys and list indexes. For a missing or unexpected key it leads to the map.
    pub path: Vec<String>,
    /// The schema's keyword, such as `enum` or `required`; `false` for a schema that allows nothing.
    pub keyword: &'static str,
    /// Never quotes a string from the values, which may be a secret.
    pub message: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = if self.path.is_empty() { "top level".into() } else { self.path.join(".") };
        write!(formatter, "{place}: {}", self.message)
    }
}
