//! Whatever the quick reader accepts, it reads as libyaml does.

use fastrand::Rng;
use permatrix_value::FileId;

use crate::plain::{compose, quick};

const SEEDS: u64 = 20_000;
const DOCUMENT: &str = "\
# comment
---
plain: two words # note
'quoted key': \"a\\n\\\"b\\\" é\"
on: 0x1f
folded: one
  two

  three
long: 'it''s
  long'
escaped: \"one \\
  \\ two\"
empty:
list:
- a
-
- - b: 1
    c: [x, 'y', {\"k\":1, m: [], n: a:b}]
  -   d: -1.5
nested:
  flow: [
    a, # note
    b,
  ]
  literal: |
    one

      two
  kept: >+
    one
    two

  stripped: |-
    # text
last: ~
";
const DAMAGE: &[&str] = &[
    "", "", " ", " ", "  ", "\n", "\n", "\n  ", "\n    ", ":", ": ", "-", "- ", "#", " #", "'",
    "\"", "\\", "[", "]", "{", "}", ",", "|", ">", "+", "?", "\t", "&a ", "*a", "!", "%", "é",
    "k: ", "2", "\n---", "\n...", "\n--- ", "<<: ", ".inf", "\r",
];

fn damaged(rng: &mut Rng) -> String {
    let lines: Vec<&str> = DOCUMENT.split_inclusive('\n').collect();
    let first = rng.usize(..lines.len());
    let mut text = lines[first..].iter().take(rng.usize(1..12)).copied().collect::<String>();
    for _ in 0..rng.usize(..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..3));
        text.replace_range(start..end, DAMAGE[rng.usize(..DAMAGE.len())]);
    }
    text
}

/// Whether the quick reader accepts the text.
fn compare(text: &str) -> bool {
    let full = compose::documents(text.as_bytes(), &FileId(1), usize::MAX);
    let Some(node) = quick::document(text.as_bytes(), &FileId(1)) else { return false };
    assert_eq!(Ok(vec![node]), full, "{text:?}");
    true
}

#[test]
fn ordinary_yaml_takes_the_quick_path() {
    assert!(compare(DOCUMENT));
}

#[test]
fn the_quick_reader_agrees_with_libyaml() {
    let accepted = (0..SEEDS).filter(|seed| compare(&damaged(&mut Rng::with_seed(*seed)))).count();
    assert!(accepted as u64 > SEEDS / 10, "only {accepted} were accepted");
}
