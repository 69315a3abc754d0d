//! Why YAML could not be read or written.

use permatrix_value::{Cond, MAX_DEPTH, MAX_ITEMS, Site};

const UNKNOWN_ANCHOR: &str = "unknown anchor";

/// Why YAML could not be read or written. It displays as the message alone, which never quotes the
/// text: that may be a password.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Counted from 1; 0 for an error in writing.
    pub line: u32,
    pub message: String,
    /// Whether one of our limits was reached, on input that Helm may accept.
    pub is_limit: bool,
}

impl Error {
    pub(crate) fn new(line: u32, message: impl Into<String>) -> Error {
        Error { line, message: message.into(), is_limit: false }
    }

    pub(crate) fn limit(line: u32, message: String) -> Error {
        Error { line, message, is_limit: true }
    }

    /// Whether the reason for which a node is unknown is that the YAML is too deep or too large.
    pub fn is_about_size(reason: &str) -> bool {
        [Error::too_deep(0), Error::too_many_nodes(0)].iter().any(|it| reason.contains(&it.message))
    }

    pub(crate) fn unknown_anchor(line: u32) -> Error {
        Error::new(line, format!("{UNKNOWN_ANCHOR} referenced; quote text that starts with *"))
    }

    pub(crate) fn is_unknown_anchor(&self) -> bool {
        self.message.starts_with(UNKNOWN_ANCHOR)
    }

    pub(crate) fn too_deep(line: u32) -> Error {
        Error::limit(line, format!("YAML is nested more than the limit of {MAX_DEPTH} levels deep"))
    }

    pub(crate) fn too_many_nodes(line: u32) -> Error {
        Error::limit(line, format!("YAML expands to more than the limit of {MAX_ITEMS} nodes"))
    }
}

/// Where guarded text is invalid YAML, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub when: Cond,
    pub site: Site,
    pub message: String,
}
