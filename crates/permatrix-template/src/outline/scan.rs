//! Follows the top level of YAML documents through every text of a form.
//!
//! Once a document has a key in column 0, all its keys are there, and an indented line is nested. Whatever
//! else starts a document, or stands in column 0, makes the answer unknown.

use std::collections::BTreeSet;
use std::rc::Rc;

use memchr::{memchr, memchr2};
use permatrix_value::Str;
use rustc_hash::FxHashMap;

use super::DocumentOutline;
use super::forms::{Form, FormId, Forms, Spread, has_rare_break};

/// The most states at one point of a template.
const MAX_STATES: usize = 256;
/// The most pairs of a form and a state that are worked out for one file.
const MAX_SCAN_WORK: usize = 200_000;
/// No key or kind that is worth knowing is longer.
const MAX_WORD: usize = 200;

/// Where in its line the output stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum LinePosition {
    Start,
    /// After nothing but spaces.
    Margin,
    /// In text that began in column 0.
    Key(Vec<u8>),
    /// In the value of `kind`.
    Kind(Vec<u8>),
    /// In a comment, a value or a nested line.
    Rest,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct ScanState {
    column: LinePosition,
    has_key: bool,
    /// Each value of `kind`, since a line that looks like a second one may be inside quotes.
    kinds: BTreeSet<Option<Str>>,
    keys: BTreeSet<&'static str>,
}

/// The states after some text, and the documents that ended within it.
#[derive(Default)]
struct ScanResult {
    states: BTreeSet<ScanState>,
    ended: BTreeSet<DocumentOutline>,
}

pub(super) struct Scanner {
    keys: Vec<&'static str>,
    known: FxHashMap<(FormId, ScanState), Option<Rc<ScanResult>>>,
    work: usize,
}

/// Plain or quoted text without escapes, anchors or tags.
fn word(text: &[u8]) -> Option<&[u8]> {
    let inner = match text.trim_ascii() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
        plain => plain,
    };
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-./".contains(byte);
    (!inner.is_empty() && inner.iter().all(is_plain)).then_some(inner)
}

impl ScanState {
    fn new() -> ScanState {
        let (kinds, keys) = Default::default();
        ScanState { column: LinePosition::Start, has_key: false, kinds, keys }
    }

    fn end_document(&mut self, ended: &mut BTreeSet<DocumentOutline>) {
        let ScanState { has_key, mut kinds, keys, .. } = std::mem::replace(self, ScanState::new());
        if has_key && kinds.is_empty() {
            kinds.insert(None);
        }
        ended.extend(kinds.into_iter().map(|kind| DocumentOutline { kind, keys: keys.clone() }));
    }

    fn end_line(&mut self) -> Option<()> {
        match std::mem::replace(&mut self.column, LinePosition::Start) {
            LinePosition::Key(text) => (self.has_key && text == b"-").then_some(())?,
            LinePosition::Kind(text) => {
                let value = &text[..memchr(b'#', &text).unwrap_or(text.len())];
                self.kinds.insert(word(value).map(Str::from));
            }
            _ => {}
        }
        Some(())
    }

    /// Text of which only is known that it stays within the line, or goes on in indented ones.
    fn unknown_text(&mut self) -> Option<()> {
        match self.column {
            LinePosition::Margin if self.has_key => {}
            LinePosition::Start | LinePosition::Margin | LinePosition::Key(_) => return None,
            LinePosition::Kind(_) => _ = self.kinds.insert(None),
            LinePosition::Rest => {}
        }
        self.column = LinePosition::Rest;
        Some(())
    }

    /// Text without a line break.
    fn line_text(
        &mut self,
        mut text: &[u8],
        keys: &[&'static str],
        ended: &mut BTreeSet<DocumentOutline>,
    ) -> Option<()> {
        while let Some((&byte, rest)) = text.split_first() {
            match (&mut self.column, byte) {
                (LinePosition::Rest, _) => break,
                (LinePosition::Start | LinePosition::Margin, b'#') => {
                    self.column = LinePosition::Rest
                }
                (LinePosition::Start, b']' | b'}') | (LinePosition::Margin, b'!'..)
                    if self.has_key =>
                {
                    self.column = LinePosition::Rest;
                }
                (LinePosition::Start | LinePosition::Margin, b' ' | b'\t') => {
                    self.column = LinePosition::Margin
                }
                (LinePosition::Margin, _) => return None,
                (LinePosition::Start, _) => self.column = LinePosition::Key(vec![byte]),
                // Helm cuts here whatever follows.
                (LinePosition::Key(key), b'-') if key == b"--" => self.end_document(ended),
                (LinePosition::Key(key), b' ') if key == b"-" && self.has_key => {
                    self.column = LinePosition::Rest;
                }
                (LinePosition::Key(key), b':') => {
                    let key = word(key)?;
                    self.has_key = true;
                    self.keys.extend(keys.iter().find(|known| known.as_bytes() == key));
                    self.column = if key == b"kind" {
                        LinePosition::Kind(Vec::new())
                    } else {
                        LinePosition::Rest
                    };
                }
                (LinePosition::Key(word) | LinePosition::Kind(word), _) => {
                    (word.len() < MAX_WORD).then(|| word.push(byte))?;
                }
            }
            text = rest;
        }
        Some(())
    }

    fn text(
        &mut self,
        mut text: &[u8],
        keys: &[&'static str],
        ended: &mut BTreeSet<DocumentOutline>,
    ) -> Option<()> {
        if has_rare_break(text) {
            return None;
        }
        while let Some(end) = memchr2(b'\n', b'\r', text) {
            let is_nested = self.has_key && self.column == LinePosition::Start && text[0] == b' ';
            if !is_nested {
                self.line_text(&text[..end], keys, ended)?;
                self.end_line()?;
            }
            text = &text[end + 1..];
        }
        self.line_text(text, keys, ended)
    }
}

impl ScanResult {
    fn finish(mut self) -> Option<BTreeSet<DocumentOutline>> {
        for mut state in self.states {
            state.end_line()?;
            state.end_document(&mut self.ended);
        }
        Some(self.ended)
    }
}

impl Scanner {
    pub fn new(keys: &[&'static str]) -> Scanner {
        Scanner { keys: keys.to_vec(), known: FxHashMap::default(), work: 0 }
    }

    pub fn outlines(&mut self, forms: &Forms, form: FormId) -> Option<BTreeSet<DocumentOutline>> {
        self.work = 0;
        let mut ended = BTreeSet::new();
        let states = self.after(forms, form, &[ScanState::new()].into(), &mut ended)?;
        ScanResult { states, ended }.finish()
    }

    pub fn outlines_of_text(&self, text: &[u8]) -> Option<BTreeSet<DocumentOutline>> {
        let (mut state, mut ended) = (ScanState::new(), BTreeSet::new());
        state.text(text, &self.keys, &mut ended)?;
        ScanResult { states: [state].into(), ended }.finish()
    }

    fn after(
        &mut self,
        forms: &Forms,
        form: FormId,
        before: &BTreeSet<ScanState>,
        ended: &mut BTreeSet<DocumentOutline>,
    ) -> Option<BTreeSet<ScanState>> {
        let mut states = BTreeSet::new();
        for state in before {
            let key = (form, state.clone());
            let effect = match self.known.get(&key) {
                Some(effect) => effect.clone(),
                None => {
                    let effect = self.effect(forms, form, state.clone()).map(Rc::new);
                    self.known.insert(key, effect.clone());
                    effect
                }
            }?;
            states.extend(effect.states.iter().cloned());
            ended.extend(effect.ended.iter().cloned());
        }
        (states.len().max(ended.len()) <= MAX_STATES).then_some(states)
    }

    fn effect(&mut self, forms: &Forms, form: FormId, mut state: ScanState) -> Option<ScanResult> {
        self.work += 1;
        if self.work > MAX_SCAN_WORK {
            return None;
        }
        let ScanResult { mut states, mut ended } = ScanResult::default();
        match &**forms.get(form) {
            Form::Sequence(parts) => {
                states.insert(state);
                for part in parts {
                    states = self.after(forms, *part, &states, &mut ended)?;
                }
            }
            Form::Either(cases) => {
                let before = [state].into();
                for case in cases {
                    states.extend(self.after(forms, *case, &before, &mut ended)?);
                }
            }
            Form::Repeated(part) => {
                let mut new = BTreeSet::from([state]);
                while !new.is_empty() {
                    states.extend(new.iter().cloned());
                    new = &self.after(forms, *part, &new, &mut ended)? - &states;
                    (states.len() <= MAX_STATES).then_some(())?;
                }
            }
            Form::Literal(text) => {
                state.text(text, &self.keys, &mut ended)?;
                states.insert(state);
            }
            Form::Indented(_) => {
                state.has_key.then_some(())?;
                state.line_text(b" ", &self.keys, &mut ended)?;
                state.unknown_text()?;
                states.insert(state);
            }
            Form::Unknown(_) | Form::Map(_) => {
                match forms.spread(form) {
                    Spread::Line => {}
                    // Only a scalar belongs after other text.
                    Spread::Yaml if state.column == LinePosition::Rest => {}
                    _ => return None,
                }
                state.unknown_text()?;
                states.insert(state);
            }
        }
        Some(ScanResult { states, ended })
    }
}
