//! From template text to a tree.

pub(crate) mod ast;
pub(crate) mod callee;
mod include_name;
mod lexer;
mod literal;
mod parser;
mod pipeline;
mod queries;

use std::sync::Arc;

use permatrix_value::{FileId, Helm, Str};

use crate::failure::FailureKind;
use ast::{Position, Template};

pub(crate) use include_name::IncludeName;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    pub line: u32,
    /// Bytes from the start of the file.
    pub offset: u32,
    pub message: String,
    /// A crash, unless the text passes a limit that Helm does not have.
    pub kind: FailureKind,
}

impl ParseError {
    fn new(at: Position, message: impl Into<String>) -> ParseError {
        let Position { line, offset } = at;
        ParseError { line, offset, message: message.into(), kind: FailureKind::Crash }
    }
}

/// One parsed file: its own body and the templates that it defines. It can be shared between threads.
#[derive(Debug)]
pub struct ParsedFile {
    pub(crate) body: Arc<Template>,
    pub(crate) defines: Vec<(Str, Arc<Template>)>,
    /// The first function in it that Helm 4.2 lacks, and its line.
    pub call_of_helm_4_3: Option<(&'static str, u32)>,
}

impl ParsedFile {
    pub fn parse(source: &Str, helm: Helm) -> Result<ParsedFile, ParseError> {
        parser::parse(source, helm)
    }
}

/// A template together with the file that it was loaded as. One text may serve several aliases of a chart.
#[derive(Clone, Debug)]
pub(crate) struct TemplateDefinition {
    pub template: Arc<Template>,
    /// `None` for text given to `tpl`, whose lines belong to no file.
    pub file: Option<FileId>,
}
