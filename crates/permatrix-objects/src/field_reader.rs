//! Reads strings, lists and mappings, and notes whatever is not one.

use permatrix_cond::Cond;
use permatrix_value::{Origin, Site, UndecidedCause};
use permatrix_yaml::{Kind, Node, Scalar, Unreadable};
use rustc_hash::FxHashMap;
use std::rc::Rc;

use super::cursor::{NodeCursor, describe, is_unknown};
use crate::field::{Field, UNDECIDED, Word};

/// Reads fields, and keeps what it came across besides them.
#[derive(Clone, Debug, Default)]
pub struct FieldReader {
    /// Where an object has a shape that the API server would not take. That part is left out.
    pub malformed: Vec<Malformed>,
    pub undecided: Vec<UndecidedPart>,
    /// These matter only if a selector looks at them.
    pub undecided_labels: Vec<UndecidedPart>,
    /// Where whole parts of objects are printed from an input.
    pub pass_throughs: Vec<(Cond, Origin, Site)>,
    /// The inputs that print a boolean which decides a fact, each with the key that it stands under.
    pub switches: Vec<(Origin, Rc<str>)>,
    /// The inputs that print a number of which zero means none.
    pub amounts: Vec<Origin>,
    /// Unknowns are scarce, so all that rests on one unknown node shares one.
    doubts: FxHashMap<(Site, String), Cond>,
}

/// A part of the output that could not be worked out.
#[derive(Clone, Debug, PartialEq)]
pub struct UndecidedPart {
    pub when: Cond,
    pub site: Site,
    pub reason: String,
    pub cause: UndecidedCause,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Malformed {
    pub when: Cond,
    pub site: Site,
    pub kind: Malformation,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformation {
    WrongType,
    WrongValue,
    MissingName,
    MissingNamespace,
    MissingField,
}

/// A repeated note comes from the same document, so it is among the latest.
const RECENT_NOTES: usize = 64;

impl UndecidedPart {
    pub fn new(when: Cond, site: Site, reason: &str) -> UndecidedPart {
        UndecidedPart { when, site, reason: reason.to_owned(), cause: UndecidedCause::Other }
    }
}

impl FieldReader {
    pub fn note_malformed(
        &mut self,
        when: Cond,
        site: Site,
        kind: Malformation,
        message: impl Into<String>,
    ) {
        if when.is_false() {
            return;
        }
        let message = message.into();
        let mut recent = self.malformed.iter_mut().rev().take(RECENT_NOTES);
        match recent.find(|it| it.site == site && it.message == message) {
            Some(known) => known.when |= when,
            None => self.malformed.push(Malformed { when, site, kind, message }),
        }
    }

    /// A string. Null is absent.
    pub fn string(&mut self, at: &NodeCursor) -> Field {
        self.expect(at, "a string", |kind| matches!(kind, Kind::Scalar(Scalar::Str(_))));
        let texts = at.nodes.iter().filter(|(_, node)| node.as_str().is_some() || is_unknown(node));
        let words = texts.map(|&(when, node)| self.word(when, node));
        Field { site: at.site, words: words.collect() }
    }

    /// The first of two strings that is not empty.
    pub fn first_string(&mut self, preferred: &NodeCursor, fallback: &NodeCursor) -> Field {
        let fallback = self.string(fallback).or_else(preferred.context, &[]);
        let mut first = self.string(preferred);
        if first.words.is_empty() && !fallback.words.is_empty() {
            first.site = fallback.site;
        }
        first.or_else(preferred.context, &fallback.words)
    }

    /// A string without which the API server refuses the object.
    pub fn required(&mut self, at: &NodeCursor, owner: &str) -> Field {
        let given =
            at.wherever(|node| !node.is_null() && node.as_str().is_none_or(|s| !s.is_empty()));
        if given != at.context {
            let is_name = &*at.label == "name";
            let kind = if is_name { Malformation::MissingName } else { Malformation::MissingField };
            self.note_malformed(
                at.context - given,
                at.site,
                kind,
                format!("{owner} has no {}", at.label),
            );
        }
        self.string(at)
    }

    /// A list's item or a label's value, which has a word whatever is there: null decodes as the
    /// empty string, and leaving out a name of the wrong type would widen its rule.
    pub fn element(&mut self, at: &NodeCursor) -> Field {
        self.expect(at, "a string", |kind| matches!(kind, Kind::Scalar(Scalar::Str(_))));
        let words = at.nodes.iter().map(|&(when, node)| self.word(when, node));
        Field { site: at.site, words: words.collect() }
    }

    /// Where a boolean is `truth`, or may be.
    pub fn boolean(&mut self, at: &NodeCursor, truth: bool) -> Cond {
        let perhaps = Cond::any(self.unknowns(at).iter().map(|it| it.when & it.doubt));
        perhaps | at.wherever(|node| node.kind == Kind::Scalar(Scalar::Bool(truth)))
    }

    /// As [`FieldReader::boolean`], and the value that is printed there varies, also within a map that passes through.
    pub fn switch(&mut self, at: &NodeCursor, truth: bool) -> Cond {
        let origins = at.nodes.iter().map(|(_, node)| node.origin).filter(|it| it.is_some());
        self.switches.extend(origins.map(|origin| (origin, at.label.clone())));
        self.boolean(at, truth)
    }

    /// As [`FieldReader::scalar`], and a value that prints zero or nothing there varies.
    pub fn amount(&mut self, at: &NodeCursor) -> Field {
        let none = at
            .nodes
            .iter()
            .filter(|(_, node)| node.is_null() || node.kind == Kind::Scalar(Scalar::Int(0)));
        self.amounts.extend(none.map(|(_, node)| node.origin).filter(|it| it.is_some()));
        self.scalar(at)
    }

    /// A scalar of any type, as text. Null is absent.
    pub fn scalar(&mut self, at: &NodeCursor) -> Field {
        let words = at.nodes.iter().filter(|(_, node)| !node.is_null()).map(|&(when, node)| {
            let word = self.word(when, node);
            match node.kind {
                Kind::Scalar(Scalar::Int(number)) => {
                    Word { text: number.to_string().into(), ..word }
                }
                Kind::Scalar(Scalar::Float(number)) => {
                    Word { text: number.to_string().into(), ..word }
                }
                _ => word,
            }
        });
        Field { site: at.site, words: words.collect() }
    }

    pub fn strings(&mut self, at: &NodeCursor) -> Field {
        let items = self.list(at);
        let words = items.iter().flat_map(|item| self.element(item).words);
        Field { site: at.site, words: words.collect() }
    }

    pub fn list<'a>(&mut self, at: &NodeCursor<'a>) -> Vec<NodeCursor<'a>> {
        self.expect(at, "a list", |kind| matches!(kind, Kind::Sequence(_)));
        at.items()
    }

    pub fn mapping<'a>(&mut self, at: NodeCursor<'a>) -> NodeCursor<'a> {
        self.expect(&at, "a mapping", |kind| matches!(kind, Kind::Mapping(_)));
        at
    }

    /// The items of a list of mappings, leaving out empty ones.
    pub fn records<'a>(&mut self, at: &NodeCursor<'a>) -> Vec<NodeCursor<'a>> {
        let filled = self.list(at).into_iter().map(|item| {
            let item = self.mapping(item);
            item.within(item.has_entries() | item.wherever(is_unknown))
        });
        filled.filter(|item| !item.context.is_false()).collect()
    }

    /// The mapping at the end of a path, along which an input may supply any part or add any key.
    pub fn open_mapping<'a>(&mut self, object: &NodeCursor<'a>, keys: &[&str]) -> NodeCursor<'a> {
        self.passed_keys(object);
        keys.iter().fold(object.clone(), |outer, key| {
            let inner = self.mapping(outer.get(key));
            self.passed_into(&outer, &inner);
            self.passed_keys(&inner);
            inner
        })
    }

    /// The records of a list that an input may supply, as a whole or item by item.
    pub fn open_records<'a>(&mut self, object: &NodeCursor<'a>, key: &str) -> Vec<NodeCursor<'a>> {
        let list = object.get(key);
        self.passed_into(object, &list);
        for item in list.items() {
            self.passed_into(&list, &item);
            self.passed_keys(&item);
        }
        self.records(&list)
    }

    /// An undecided word for each unknown node that is here.
    pub fn unknowns(&mut self, at: &NodeCursor) -> Vec<Word> {
        let unknown = at.nodes.iter().filter(|(_, node)| is_unknown(node));
        unknown.map(|&(when, node)| self.word(when, node)).collect()
    }

    /// Notes where the node here was printed from an input, and gives that condition.
    pub fn passed_through(&mut self, at: &NodeCursor) -> Cond {
        for &(when, node) in at.nodes.iter().filter(|(_, node)| node.origin.is_some()) {
            match self.pass_throughs.last_mut() {
                Some(last) if (last.1, last.2) == (node.origin, node.site) => last.0 |= when,
                _ => self.pass_throughs.push((when, node.origin, node.site)),
            }
        }
        at.wherever(|node| node.origin.is_some())
    }

    /// Notes a part that comes from another input than the start of the whole, whose origin the whole has.
    fn passed_into(&mut self, whole: &NodeCursor<'_>, part: &NodeCursor<'_>) {
        for &(when, node) in part.nodes.iter().filter(|(_, node)| node.origin.is_some()) {
            let own = when - whole.wherever(|it| it.origin == node.origin);
            self.passed_through(&NodeCursor::new(node, own, part.label.clone()));
        }
    }

    /// Notes the keys that other inputs print into a mapping: they could be any field.
    pub fn passed_keys(&mut self, at: &NodeCursor) {
        for &(when, node) in &at.nodes {
            let Kind::Mapping(entries) = &node.kind else { continue };
            let printed =
                entries.iter().filter(|it| it.origin.is_some() && it.origin != node.origin);
            self.pass_throughs.extend(printed.map(|it| (when & it.when, it.origin, it.site)));
        }
    }

    /// Runs `read` on labels, keeping what is undecided in them apart.
    pub fn in_labels<T>(&mut self, read: impl FnOnce(&mut FieldReader) -> T) -> T {
        std::mem::swap(&mut self.undecided, &mut self.undecided_labels);
        let labels = read(self);
        std::mem::swap(&mut self.undecided, &mut self.undecided_labels);
        labels
    }

    fn word(&mut self, when: Cond, node: &Node) -> Word {
        let word = |text: &str| Word {
            origin: node.origin,
            later_origins: node.later_origins.clone(),
            ..Word::new(when, text, node.site)
        };
        match &node.kind {
            Kind::Scalar(Scalar::Str(text)) => word(&text.text()),
            Kind::Scalar(Scalar::Null) => word(""),
            Kind::Unknown(Unreadable { message: reason, cause }) => {
                self.note_undecided(UndecidedPart {
                    cause: *cause,
                    ..UndecidedPart::new(when, node.site, reason)
                });
                let doubt = self.doubts.entry((node.site, reason.to_string()));
                Word { doubt: *doubt.or_insert_with(|| Cond::unknown(reason)), ..word(UNDECIDED) }
            }
            _ => word(&format!("({})", describe(node))),
        }
    }

    fn note_undecided(&mut self, part: UndecidedPart) {
        let mut recent = self.undecided.iter_mut().rev().take(RECENT_NOTES);
        match recent.find(|it| it.site == part.site && it.reason == part.reason) {
            Some(known) => known.when |= part.when,
            None if part.when.is_false() => {}
            None => self.undecided.push(part),
        }
    }

    fn expect(&mut self, at: &NodeCursor, wanted: &str, fits: fn(&Kind) -> bool) {
        for &(when, node) in &at.nodes {
            if !(fits(&node.kind) || node.is_null() || is_unknown(node)) {
                let message = format!("{} must be {wanted}, not {}", at.label, describe(node));
                self.note_malformed(when, node.site, Malformation::WrongType, message);
            }
        }
    }
}
