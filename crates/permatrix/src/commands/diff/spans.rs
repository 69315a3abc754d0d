//! The pieces of sentences and of cells.

use permatrix_explore::Location;
use permatrix_objects::Name;
use permatrix_rbac::Exposure;
use serde::Serialize;

use super::Compared;
use crate::output::shell_line;

/// A stretch of a sentence or of a table's cell.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Span {
    pub text: String,
    pub code: bool,
    pub link: Option<String>,
    /// What `text` spells, if it is Helm's arguments.
    #[serde(skip)]
    pub args: Vec<String>,
}

/// Spans, read with a space between them.
pub type Spans = Vec<Span>;

pub fn plain(text: impl Into<String>) -> Span {
    Span { text: text.into(), code: false, link: None, args: Vec::new() }
}

pub fn code(text: impl Into<String>) -> Span {
    Span { code: true, ..plain(text) }
}

pub fn flags(args: Vec<String>) -> Span {
    let text = code(shell_line(&args));
    Span { args, ..text }
}

pub fn place(chart: &Compared, in_old: bool, location: &Location) -> Span {
    Span { link: chart.link(in_old, location), ..code(location.to_string()) }
}

pub fn named(names: &[Name]) -> Spans {
    let visible = names.iter().map(|name| code(if name.is_empty() { "\"\"" } else { name }));
    (!names.is_empty()).then(|| plain("named")).into_iter().chain(visible).collect()
}

pub fn risk_words(risk: Exposure) -> String {
    format!("{}: {}", format!("{:?}", risk.severity()).to_lowercase(), risk.risk.title)
}
