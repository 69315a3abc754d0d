//! Which template files can affect a permission: those that may hold RBAC objects, and those that may
//! change what such a file reads. The tests of the others need not vary.

use std::collections::BTreeMap;

use memchr::memmem;
use permatrix_chart::Program;
use permatrix_chart::manifests::is_manifest_file;
use permatrix_template::{Attention, ChangeFinder, SharedChange, Spots};
use permatrix_value::{Piece, Str, Text};
use rustc_hash::FxHashSet;

use super::Breadth;

/// The rest of each line that has `start`, after at most `indent` spaces and dashes.
fn lines_after<'a>(
    sources: &'a [Str],
    start: &'a str,
    indent: usize,
) -> impl Iterator<Item = &'a [u8]> {
    sources.iter().flat_map(move |source| {
        let starts_line = move |at: &usize| {
            let margin = source[..*at].iter().rev().take_while(|byte| b" -".contains(byte)).count();
            margin <= indent && (margin == *at || b"\n}".contains(&source[at - margin - 1]))
        };
        memmem::find_iter(source, start).filter(starts_line).map(move |at| {
            let rest = source[at + start.len()..].trim_ascii_start();
            &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
        })
    })
}

fn has(text: &[u8], word: &str) -> bool {
    memmem::find(text, word.as_bytes()).is_some()
}

/// The attention that each file gets, by its template name.
pub(super) type Watched = BTreeMap<Str, Attention>;

/// Gives a file with RBAC full attention, and in the others picks the changes that such a file may read.
pub(super) fn choose(program: &Program, breadth: Breadth, watched: &mut Watched) {
    if program.steps.iter().all(|step| watched.contains_key(&step.name)) {
        return;
    }
    let mut read_later: Vec<Str> = Vec::new();
    let mut finder = ChangeFinder::new(&program.library);
    let mut seen = FxHashSet::default();
    for step in program.steps.iter().rev() {
        let sources = program.library.reachable_sources(&step.name);
        let is_read = |word: &Str| {
            let spellings = [format!(".{word}"), format!("\"{word}")];
            let ends_there = |source: &Str, end: usize| {
                source.get(end).is_none_or(|next| !next.is_ascii_alphanumeric())
            };
            let is_in = |source, text: &String| {
                memmem::find_iter(source as &Str, text)
                    .any(|at| ends_there(source, at + text.len()))
            };
            read_later.iter().any(|source| spellings.iter().any(|text| is_in(source, text)))
        };
        let matters = |change: &SharedChange| match (&change.map, &change.key) {
            (Some(map), Some(key)) => is_read(key) || *map != "Values" && is_read(map),
            (Some(word), None) | (None, Some(word)) => is_read(word),
            (None, None) => !read_later.is_empty(),
        };
        let attention =
            watched.entry(step.name.clone()).or_insert(Attention::Only(Spots::default()));
        if is_manifest_file(&step.name.text()) && may_hold_rbac(&sources, breadth) {
            *attention = Attention::All;
        }
        if let Attention::Only(spots) = attention {
            let changes = finder.changes(&step.name);
            changes
                .iter()
                .filter(|(change, _)| matters(change))
                .for_each(|(_, more)| spots.add(more));
        }
        if *attention != Attention::Only(Spots::default()) {
            read_later.extend(sources.into_iter().filter(|source| seen.insert(source.clone())));
        }
    }
}

fn may_hold_rbac(sources: &[Str], breadth: Breadth) -> bool {
    let (top_level, in_list) =
        (|key| lines_after(sources, key, 0), |key| lines_after(sources, key, 4));
    let is_literal = |rest: &[u8]| rest.first().is_some_and(u8::is_ascii_alphabetic);
    let is_something_else = top_level("kind:").chain(top_level("apiVersion:")).any(is_literal)
        || top_level("spec:").chain(top_level("data:")).next().is_some();
    let prints_value =
        |line: &[u8]| line.starts_with(b"{{") && (has(line, "toYaml") || has(line, "tpl"));
    !is_something_else
        || top_level("---").any(prints_value)
        || top_level("kind:").any(|kind| kind.trim_ascii_end().ends_with(b"List"))
        || in_list("kind:").any(|kind| has(kind, "Role"))
        || in_list("apiVersion:").any(|version| has(version, "rbac"))
        || breadth == Breadth::Workloads
            && top_level("kind:").any(|kind| has(kind, "ServiceAccount"))
}

/// Whether a file turned out to print RBAC objects, though its source does not show it.
pub(super) fn shows_rbac(output: &Text) -> bool {
    let finder = memmem::Finder::new("rbac.authorization.k8s.io/v");
    output.pieces().iter().filter_map(Piece::literal).any(|text| finder.find(text).is_some())
}
