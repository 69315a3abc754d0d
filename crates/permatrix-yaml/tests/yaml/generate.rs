//! Seeded manifests with guards in likely and unlikely places.

use std::rc::Rc;

use fastrand::Rng;
use permatrix_value::{Cond, Piece, Text};

use crate::support::{Probe, lazy, source};

const KEYS: &[&str] = &["kind", "rules", "name", "a", "b", "'a'", "\"b c\"", "on", "x y", "k/v.w"];
const VALUES: &[&str] = &[
    "word",
    "two words",
    "1",
    "0x1f",
    "yes",
    "~",
    "''",
    "'it''s'",
    "\"a: b\"",
    "\"q\\\"#\"",
    "[]",
    "{}",
    "[a, \"b\", 'c']",
    "{name: x, a: [1]}",
    "it's",
    "a#b",
    "x # note",
    "http://h:1",
    "-x",
    "é",
    "[ a , b, ]",
    "\"x\" # it's",
    "1.5",
    "a[0]",
    "pods/*",
];
const ODD_VALUES: &[&str] = &[
    "&x v",
    "*x",
    "&x",
    "!!str 1",
    "a: b",
    "\"open",
    "close\"",
    "[open,",
    "close]",
    "- x",
    "\tx",
    "@",
    "a\rb: c",
    "|",
    "\"a\" b",
    "[a,,b]",
    "!!map",
    "'a\\'",
    "[a:]",
    "[a?]",
    "x\t",
    "\"\\n\\u00e9\"",
];
const ODD_LINES: &[&str] = &[
    "---",
    "--- # c",
    "...",
    "? a",
    ": b",
    "<<: {a: 1}",
    "<<: *x",
    "stray",
    "\t",
    "-",
    "- x",
    "|",
    "kind: Odd",
    "&x",
    "[a]",
    "---a: 1",
    "----",
    "%x",
    "&y k: v",
    "\"k\" : v",
    "# it's \"",
];

const SCRAPS: &[&str] = &[
    "\n",
    "\n",
    "\n ",
    "\n  ",
    "\n- ",
    "\n  - ",
    "\nkind:",
    "\n  a:",
    "\n    name:",
    " ",
    " ",
    " ",
    "a",
    "a: ",
    "- ",
    "-",
    ":",
    "? ",
    "#",
    "'",
    "\"",
    "\\",
    "[",
    "]",
    "{",
    "}",
    ",",
    " |",
    " >+",
    "&x",
    "*x",
    "!t",
    "\t",
    "\n---",
];

struct Generator<'a> {
    rng: Rng,
    flags: &'a [Cond],
    /// One in this many lines is damaged or unusual; none if 0.
    oddity: u32,
    /// Whether line breaks come before their lines, as with `{{-`.
    breaks_first: bool,
    line_break: &'static str,
    pieces: Vec<Piece>,
}

pub fn manifests(seed: u64, flags: &[Cond]) -> Text {
    let rng = Rng::with_seed(seed);
    if seed.is_multiple_of(3) { jumble(rng, flags) } else { structured(rng, flags) }
}

fn jumble(mut rng: Rng, flags: &[Cond]) -> Text {
    let mut pieces = vec![source(Cond::TRUE, 1, "rules:")];
    for _ in 0..rng.usize(..12) {
        let when = flags.get(rng.usize(..2 * flags.len())).copied().unwrap_or(Cond::TRUE);
        pieces.push(source(when, 1, SCRAPS[rng.usize(..SCRAPS.len())]));
    }
    pieces.into()
}

fn structured(mut rng: Rng, flags: &[Cond]) -> Text {
    let (oddity, breaks_first) = ([0, 60, 12][rng.usize(..3)], rng.bool());
    let line_break = if rng.u8(..10) == 0 { "\r\n" } else { "\n" };
    let mut generator = Generator { rng, flags, oddity, breaks_first, line_break, pieces: vec![] };
    for index in 0..generator.rng.usize(1..4) {
        let when = generator.guard(Cond::TRUE);
        if index > 0 || generator.rng.bool() {
            let separator = generator.guard(when);
            generator.line(separator, 0, "---");
        }
        generator.mapping(when, 0, 3, "");
    }
    generator.pieces.into()
}

impl Generator<'_> {
    fn one_in(&mut self, count: u32) -> bool {
        count > 0 && self.rng.u32(..count) == 0
    }

    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options[self.rng.usize(..options.len())]
    }

    fn test(&mut self) -> Cond {
        let flag = self.rng.choice(self.flags).copied().unwrap_or(Cond::TRUE);
        if self.rng.bool() { flag } else { !flag }
    }

    fn guard(&mut self, when: Cond) -> Cond {
        if self.one_in(3) { when & self.test() } else { when }
    }

    fn put(&mut self, when: Cond, text: &str) {
        let cut = text.floor_char_boundary(self.rng.usize(..=text.len()));
        let cut = if self.one_in(5) && !text.contains('\r') { cut } else { 0 };
        self.pieces.extend([source(when, 1, &text[..cut]), source(when, 1, &text[cut..])]);
    }

    fn open(&mut self, when: Cond, mut indent: usize, text: &str) {
        if self.one_in(self.oddity * 2) {
            indent = (indent + self.rng.usize(..5)).saturating_sub(2);
        }
        let before = if self.breaks_first { self.line_break } else { "" };
        self.put(when, &format!("{before}{:indent$}{text}", ""));
    }

    fn close(&mut self, when: Cond) {
        if !self.breaks_first {
            self.put(when, self.line_break);
        }
    }

    fn line(&mut self, when: Cond, indent: usize, text: &str) {
        self.open(when, indent, text);
        self.close(when);
    }

    fn filler(&mut self, when: Cond, indent: usize) {
        let (guard, anywhere) = (self.guard(when), self.rng.usize(..6));
        if self.one_in(8) {
            let text = self.pick(&["", "", "# note", "# a: 'b"]);
            self.line(guard, anywhere, text);
        } else if self.one_in(self.oddity) {
            let (text, indent) = (self.pick(ODD_LINES), if anywhere < 2 { 0 } else { indent });
            self.line(guard, indent, text);
        }
    }

    /// `dash` is what precedes the first key on its line.
    fn mapping(&mut self, when: Cond, indent: usize, depth: usize, mut dash: &str) {
        for _ in 0..self.rng.usize(1..4) {
            let guard = if dash.is_empty() { self.guard(when) } else { when };
            let key = self.pick(KEYS);
            self.open(guard, indent - dash.len(), &format!("{dash}{key}:"));
            self.value(guard, indent, depth, true);
            self.filler(when, indent);
            dash = "";
        }
    }

    fn sequence(&mut self, when: Cond, indent: usize, depth: usize) {
        for _ in 0..self.rng.usize(1..4) {
            let guard = self.guard(when);
            if self.one_in(3) {
                let dash = self.pick(&["- ", "- ", "-   ", "- - "]);
                self.mapping(guard, indent + dash.len(), depth, dash);
            } else {
                self.open(guard, indent, "-");
                self.value(guard, indent, depth, false);
            }
            self.filler(when, indent);
        }
    }

    /// What follows a key or a dash in column `indent`.
    fn value(&mut self, when: Cond, indent: usize, depth: usize, after_key: bool) {
        let inner = indent + self.rng.usize(1..4);
        match self.rng.usize(if depth == 0 { 5..14 } else { 0..14 }) {
            0 | 1 => {
                self.close(when);
                self.mapping(when, inner, depth - 1, "");
            }
            2 | 3 => {
                let is_flush = after_key && self.rng.bool();
                self.close(when);
                self.sequence(when, if is_flush { indent } else { inner }, depth - 1);
            }
            4 => {
                let test = self.test();
                self.value(when & test, indent, depth - 1, after_key);
                self.value(when - test, indent, depth - 1, after_key);
            }
            5 => {
                let header = self.pick(&[" |", " |-", " >", " |+", " >- # c", " |1", " word", ""]);
                let words =
                    ["text", "text", "it's", "more text", "", "\"", "# no", "a: [b", " - x"];
                let count = if header.contains(['|', '>']) { words.len() } else { 5 };
                self.lines_between(when, inner, (header, ""), &words[..count]);
            }
            6 => {
                let indent = if self.one_in(3) { 0 } else { inner };
                match self.rng.u8(..3) {
                    0 => self.lines_between(when, indent, (" \"a", "z\""), &["kind: X", "", "b\\"]),
                    1 => self.lines_between(
                        when,
                        indent,
                        (" [", "]"),
                        &["a,", "'b', # ]", "{c: d},"],
                    ),
                    _ => self.lines_between(when, indent, (" {", "}"), &["kind: X,", "a: [1],"]),
                }
            }
            7 => self.lazy_value(when, inner),
            _ => {
                self.put(when, " ");
                let test = if self.one_in(3) { self.test() } else { Cond::TRUE };
                for guard in [when & test, when - test] {
                    let values = if self.one_in(self.oddity) { ODD_VALUES } else { VALUES };
                    let value = self.pick(values);
                    self.put(guard, value);
                }
                self.close(when);
            }
        }
    }

    fn lines_between(
        &mut self,
        when: Cond,
        indent: usize,
        ends: (&str, &str),
        lines: &[&'static str],
    ) {
        self.put(when, ends.0);
        self.close(when);
        for _ in 0..self.rng.usize(..4) {
            let (guard, text) = (self.guard(when), self.pick(lines));
            self.line(guard, indent, text);
        }
        if !ends.1.is_empty() {
            self.line(when, indent, ends.1);
        }
    }

    fn lazy_value(&mut self, when: Cond, indent: usize) {
        let one_line = self.rng.bool();
        let blocks = ["name: x\nkind: y", "- a\n- b: |\n    c", "", "a:\n  b: 1\n", "[]"];
        let result = self.pick(if one_line { VALUES } else { &blocks });
        let probe = Rc::new(Probe { result: Some(result.into()), one_line, ..Probe::default() });
        if one_line {
            self.put(when, " ");
        } else {
            self.put(when, &format!("\n{:indent$}", ""));
        }
        let guard = self.guard(when);
        self.pieces.push(lazy(guard, &probe, indent));
        self.close(when);
    }
}
