//! Excerpts of templates.

use std::collections::BTreeMap;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use permatrix_chart::{TemplateError, TemplatePlace};

use super::harmless::harmless;

/// Runaway recursion has a thousand callers that say nothing new.
const MAX_CALLERS: usize = 12;

/// The line at which a template failed, and the includes that led there.
pub fn of_failure(error: &TemplateError) -> Option<String> {
    let (place, callers) = error.places.split_first()?;
    let (before, after) = split_line(place);
    let word = after.split([' ', '}']).next().unwrap_or_default();
    let snippet = Snippet::source(format!("{before}{after}"))
        .path(harmless(&place.file.path))
        .line_start(place.line as usize)
        .annotation(AnnotationKind::Primary.span(before.len()..before.len() + word.len()));

    let mut notes: Vec<String> = (callers.iter())
        .map(|caller| format!("included from {}:{}", harmless(&caller.file.path), caller.line))
        .collect();
    if notes.len() > MAX_CALLERS {
        let omitted = MAX_CALLERS - 2..notes.len() - 1;
        let summary = format!("and {} more", omitted.len());
        notes.splice(omitted, [summary]);
    }
    let notes = notes.into_iter().map(|note| Level::NOTE.message(note));
    let group = Group::with_level(Level::ERROR).element(snippet).elements(notes);
    Some(Renderer::plain().render(&[group]))
}

/// The place's line, fit for a terminal: what comes before the place, and the rest.
fn split_line(place: &TemplatePlace) -> (String, String) {
    let text = &place.file.text;
    let (before, after) = text.split_at(place.offset.min(text.len()));
    let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    let after = after.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let show = |bytes| harmless(&String::from_utf8_lossy(bytes).replace('\t', "    "));
    (show(before), show(after.trim_ascii_end()))
}

/// The lines of a file that have notes, which are given by line number. A line is cut at `room` characters.
pub fn annotated(path: &str, text: &[u8], notes: &BTreeMap<u32, String>, room: usize) -> String {
    let (mut source, mut annotations) = (String::new(), Vec::new());
    for (number, line) in (1..).zip(String::from_utf8_lossy(text).lines()) {
        let line = harmless(&line.trim_end().replace('\t', "    "));
        let cut = line.chars().nth(room).map(|_| '…');
        let line: String = line.chars().take(room).chain(cut).collect();
        let span = source.len() + line.len() - line.trim_start().len()..source.len() + line.len();
        let note = notes.get(&number).map(|note| harmless(note));
        annotations.extend(note.map(|note| AnnotationKind::Primary.span(span).label(note)));
        source.extend([&line, "\n"]);
    }
    let snippet = Snippet::source(source).path(harmless(path)).annotations(annotations);
    Renderer::plain()
        .term_width(2 * room)
        .render(&[Group::with_level(Level::NOTE).element(snippet)])
}
