//! Reading the text of all configurations at once.
//!
//! Pieces become [`lines`], lines are [`split`] into documents, and a document's [`tokens`] show its
//! [`block`] structure. Each part that is small enough is enumerated and goes to the real parser as a
//! [`fragment`]. Lazy pieces stay unforced until a selected part runs into one; then the document is
//! read again.

mod block;
mod document;
mod flow;
mod fragment;
mod inline;
mod line;
mod lines;
mod reader;
mod split;
mod states;
mod tokens;

pub use document::{Document, documents, read};

/// The most spellings of one line, or of one node that does not split.
const VARIANTS: usize = 256;
