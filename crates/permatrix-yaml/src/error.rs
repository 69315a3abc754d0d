//! Why YAML could not be read or written.

use permatrix_value::{Cond, MAX_DEPTH, MAX_ITEMS, Site};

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
    pub(crate) problem: Problem,
}

/// The sorts of error that something depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Problem {
    /// A character that may not stand where it does.
    Character,
    /// A line that is neither the next key nor the next dash of its block.
    BlockStructure,
    /// No comma or closing bracket where one is due.
    MissingComma,
    UnknownAnchor,
    /// Too deep, or too many nodes.
    TooLarge,
    Other,
}

impl Error {
    pub(crate) fn new(line: u32, message: impl Into<String>) -> Error {
        Error { line, message: message.into(), is_limit: false, problem: Problem::Other }
    }

    pub(crate) fn about(self, problem: Problem) -> Error {
        Error { problem, ..self }
    }

    /// The line that Go's parser names. It counts from 0 for a mistake in block structure, and names no
    /// line for a bad token on the first.
    pub fn line_in_go(&self) -> Option<u32> {
        let line = match self.problem {
            Problem::BlockStructure => self.line.saturating_sub(1),
            Problem::MissingComma => self.line,
            _ if self.line == 1 => 0,
            _ => self.line,
        };
        (line > 0).then_some(line)
    }

    pub(crate) fn limit(line: u32, message: String) -> Error {
        Error { is_limit: true, ..Error::new(line, message) }
    }

    pub(crate) fn unknown_anchor(line: u32) -> Error {
        Error::new(line, "unknown anchor referenced; quote text that starts with *")
            .about(Problem::UnknownAnchor)
    }

    pub(crate) fn too_deep(line: u32) -> Error {
        Error::limit(line, format!("YAML is nested more than the limit of {MAX_DEPTH} levels deep"))
            .about(Problem::TooLarge)
    }

    pub(crate) fn too_many_nodes(line: u32) -> Error {
        Error::limit(line, format!("YAML expands to more than the limit of {MAX_ITEMS} nodes"))
            .about(Problem::TooLarge)
    }
}

/// Where guarded text is invalid YAML, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub when: Cond,
    pub site: Site,
    pub message: String,
}
