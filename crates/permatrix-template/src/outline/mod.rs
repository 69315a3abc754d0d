//! Proves, without running a template, which YAML documents it can print under any branch.
//!
//! [`flow`] turns a template into a [`forms`] grammar that covers all its outputs, and [`scan`] follows
//! the top level of YAML through that grammar. One thing is assumed: a value that is printed in the
//! middle of a line brings no line break of its own, also through `tpl` or `toYaml`. The chart's text, from
//! a literal, a helper or a file, gets no such credit.

mod flow;
mod forms;
mod functions;
mod scan;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use permatrix_value::Str;

use crate::library::Library;
use flow::Flow;
use scan::Scanner;

/// The top level of one document.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DocumentOutline {
    /// `None` unless the value of `kind` is a literal word.
    pub kind: Option<Str>,
    /// Those that it has of the keys that were asked about.
    pub keys: BTreeSet<&'static str>,
}

/// It remembers each helper, so one outliner should serve all files.
pub struct Outliner<'a> {
    flow: Flow<'a>,
    scanner: Scanner,
}

impl<'a> Outliner<'a> {
    /// A text with one of `telling_words` may bring a key that changes what a document is.
    pub fn new(
        library: &'a Library,
        keys: &[&'static str],
        telling_words: &'static [&'static str],
    ) -> Outliner<'a> {
        Outliner { flow: Flow::new(library, telling_words), scanner: Scanner::new(keys) }
    }

    /// Every outline that a document of the file can have, or `None` if that is unknown.
    pub fn outlines(&mut self, file: &Str) -> Option<BTreeSet<DocumentOutline>> {
        let form = self.flow.file(file);
        self.scanner.outlines(&self.flow.forms, form)
    }
}

impl DocumentOutline {
    /// As [`Outliner::outlines`], for text that is no template.
    pub fn of_text(text: &Str, keys: &[&'static str]) -> Option<BTreeSet<DocumentOutline>> {
        Scanner::new(keys).outlines_of_text(text)
    }
}
