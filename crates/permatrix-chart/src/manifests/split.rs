//! Cuts a rendered file into documents.

use std::ops::Range;

use bstr::ByteSlice;
use permatrix_value::Helm;

const SEPARATOR: &[u8] = b"---";

/// The documents of a rendered file. Helm cuts at each `---` that starts a line, without parsing.
pub(super) fn documents(text: &[u8], helm: Helm) -> Vec<Range<usize>> {
    let skip_space = |at: usize| text.len() - text[at..].trim_start_with(char::is_whitespace).len();
    let mut documents = Vec::new();
    let mut start = skip_space(0);
    if text[start..].starts_with(SEPARATOR) {
        start = skip_space(start + SEPARATOR.len());
    }
    // A separator takes the line break after it along, so one that follows at once is only text.
    while let Some(length) = text[start..].find("\n---") {
        let end = start + length;
        documents.push(start..start + trimmed_length(&text[start..end], helm));
        start = skip_space(end + 1 + SEPARATOR.len());
    }
    documents.push(match helm {
        Helm::V3 => start..start + trimmed_length(&text[start..], helm),
        Helm::V4 => start..text.len(),
    });
    documents.retain(|range| !range.is_empty());
    documents
}

fn trimmed_length(document: &[u8], helm: Helm) -> usize {
    match helm {
        Helm::V3 => document.trim_end_with(char::is_whitespace).len(),
        Helm::V4 => document.trim_ascii_end().len(),
    }
}
