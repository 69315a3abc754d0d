//! Why a chart or its values cannot be used.

use std::fmt::Display;

use crate::file_table::TemplateError;
use crate::violation::Violation;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a chart or its values cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A fault in one file.
    #[error("{file}{}: {message}", .line.map(|line| format!(":{line}")).unwrap_or_default())]
    File { file: String, line: Option<u32>, message: String },
    /// A fault in the flags or the merged values.
    #[error("{0}")]
    Invalid(String),
    /// Values that a schema forbids, each with the schema's file. Paths start at the root's values.
    #[error("the values do not satisfy the chart's schema{}", list(.0))]
    Schema(Vec<(String, Violation)>),
    /// A template that does not parse, or fails.
    #[error("{0}")]
    Template(Box<TemplateError>),
}

impl Error {
    pub(crate) fn file(file: impl Display, message: impl Display) -> Error {
        Error::File { file: file.to_string(), line: None, message: message.to_string() }
    }

    pub(crate) fn at(file: impl Display, line: u32, message: impl Display) -> Error {
        Error::File { file: file.to_string(), line: Some(line), message: message.to_string() }
    }
}

fn list(violations: &[(String, Violation)]) -> String {
    violations.iter().map(|(file, violation)| format!("\n{violation} ({file})")).collect()
}
