//! In each configuration, reading guarded text gives what the plain reader gives for that text.

use permatrix_cond::Configuration;
use permatrix_value::Cond;
use permatrix_yaml::{Node, Select, documents, parse_first, read};
use serde_json::Value as Json;

use crate::generate::manifests;
use crate::support::{FILE, configurations, flags, json_at, selected, text_at};

const SEEDS: u64 = 500;
const SOME_KEYS: Select = Select::Keys(&[
    ("kind", Select::All),
    ("rules", Select::Keys(&[("name", Select::All), ("a", Select::All)])),
]);

fn plain(text: &str) -> Option<Json> {
    let node = parse_first(text.as_bytes(), FILE).ok()?;
    json_at(&node, &Configuration::new()).ok()
}

/// Helm's split, and each document as it is printed.
fn split(text: &str) -> Vec<String> {
    let text = text.trim_start();
    let mut rest = text.strip_prefix("---").unwrap_or(text).trim_start();
    let mut parts = Vec::new();
    while !rest.is_empty() {
        let (part, after) = rest.split_once("\n---").unwrap_or((rest, ""));
        let content = part.trim_end();
        let last_spaces = part[content.len()..].split(['\r', '\n']).next().unwrap();
        parts.push(format!("{content}{last_spaces}\n"));
        rest = after.trim_start();
    }
    parts
}

fn assert_reads_as(node: &Node, at: &Configuration, expected: Json, seed: u64, text: &str) {
    assert_eq!(json_at(node, at), Ok(expected), "seed {seed}:\n{text}\n{text:?}");
}

#[test]
fn documents_match_the_plain_reader() {
    let flags = flags(4);
    let (mut valid, mut invalid) = (0, 0);
    for seed in 0..SEEDS {
        let text = manifests(seed, &flags);
        let context = if seed % 4 == 0 { flags[0] | flags[1] } else { Cond::TRUE };
        let has_lazy = text.pieces().iter().any(|piece| piece.literal().is_none());
        let found: Vec<_> = documents(&text, context)
            .into_iter()
            .map(|document| {
                let errors = Cond::any(document.syntax_errors().iter().map(|error| error.when));
                (document.when, document.read(&Select::All), document.read(&SOME_KEYS), errors)
            })
            .collect();
        for at in configurations(&flags).iter().filter(|at| context.holds(at)) {
            let whole = text_at(&text, at);
            let present: Vec<_> = found.iter().filter(|(when, ..)| when.holds(at)).collect();
            let parts = split(&whole);
            assert_eq!(present.len(), parts.len(), "seed {seed}:\n{whole}");
            for (part, (_, all, some, errors)) in parts.iter().zip(present) {
                let Some(expected) = plain(part) else {
                    invalid += 1;
                    assert!(has_lazy || errors.holds(at), "seed {seed} is invalid:\n{part}");
                    continue;
                };
                valid += 1;
                assert!(!errors.holds(at), "seed {seed} is valid:\n{part}");
                assert_reads_as(some, at, selected(expected.clone(), &SOME_KEYS), seed, part);
                assert_reads_as(all, at, expected, seed, part);
            }
        }
    }
    assert!(valid > invalid && invalid > SEEDS as usize, "{valid} valid, {invalid} invalid");
}

#[test]
fn the_first_document_matches_the_plain_reader() {
    let flags = flags(4);
    for seed in SEEDS..2 * SEEDS {
        let text = manifests(seed, &flags);
        let (node, invalid) = read(&text, Cond::TRUE);
        for at in &configurations(&flags) {
            let whole = text_at(&text, at);
            let expected = plain(&whole);
            assert_eq!(invalid.holds(at), expected.is_none(), "seed {seed}:\n{whole}\n{whole:?}");
            if let Some(expected) = expected {
                assert_reads_as(&node, at, expected, seed, &whole);
            }
        }
    }
}
