//! Collects the faults of one object, and words the common ones.

use std::fmt::{self, Display};

use permatrix_value::Site;
use permatrix_yaml::{Kind, Scalar};

use crate::fault::{Fault, FaultKind, dotted};
use crate::place::Place;

/// Keeps the time for a hopeless object in bounds.
const MOST_FAULTS: usize = 1000;
const LONGEST_QUOTE: usize = 80;

pub struct Report {
    /// The cluster's version.
    pub minor: u32,
    pub faults: Vec<Fault>,
}

impl Report {
    pub fn new(minor: u32) -> Report {
        Report { minor, faults: Vec::new() }
    }

    /// The message is the place's path, then `clause`. A place keeps only its first fault.
    #[cold]
    pub fn add(
        &mut self,
        kind: FaultKind,
        at: &Place,
        related: Option<Site>,
        clause: &dyn Display,
    ) {
        if self.faults.len() >= MOST_FAULTS {
            return;
        }
        let path = at.path();
        let is_key = |kind| kind == FaultKind::DuplicateKey;
        if !self.faults.iter().any(|old| old.path == path && is_key(old.kind) == is_key(kind)) {
            let subject = if path.is_empty() { "the object".into() } else { dotted(&path) };
            let message = format!("{subject} {clause}");
            self.faults.push(Fault { kind, path, site: at.site, message, related });
        }
    }

    pub fn bad(&mut self, at: &Place, clause: impl Display) {
        self.add(FaultKind::BadValue, at, None, &clause);
    }

    /// Quotes the value, so it is not for secrets.
    pub fn must_be(&mut self, at: &Place, expected: impl Display) {
        self.bad(at, format_args!("is {}, and must be {expected}", Quoted(at)));
    }

    pub fn missing(&mut self, at: &Place) {
        self.missing_because(at, "");
    }

    /// `reason` follows the word "required".
    pub fn missing_because(&mut self, at: &Place, reason: impl Display) {
        let state = if at.node.is_none() { "missing" } else { "empty" };
        let clause = format_args!("is {state}, and is required{reason}");
        self.add(FaultKind::MissingField, at, None, &clause);
    }

    pub fn wrong_type(&mut self, at: &Place, expected: &str) {
        let found = match at.kind() {
            None | Some(Kind::Scalar(Scalar::Null)) => "null",
            Some(Kind::Scalar(Scalar::Bool(_))) => "a boolean",
            Some(Kind::Scalar(Scalar::Int(_) | Scalar::Float(_))) => "a number",
            Some(Kind::Scalar(Scalar::Str(_))) => "a string",
            Some(Kind::Sequence(_)) => "a list",
            Some(Kind::Mapping(_)) => "a mapping",
            Some(Kind::Choice(_) | Kind::Unknown(_)) => return,
        };
        self.add(
            FaultKind::WrongType,
            at,
            None,
            &format_args!("is {found}, and must be {expected}"),
        );
    }

    pub fn repeated(&mut self, at: &Place, first: Site) {
        let clause = format_args!("is {} twice", Quoted(at));
        self.add(FaultKind::DuplicateItem, at, Some(first), &clause);
    }
}

/// A value as a message shows it.
pub struct Quoted<'a>(pub &'a Place<'a, 'a>);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.scalar() {
            Some(Scalar::Str(text)) if text.len() > LONGEST_QUOTE => {
                write!(out, "{} bytes long", text.len())
            }
            Some(Scalar::Str(text)) if !text.is_empty() => write!(out, "{text:?}"),
            Some(Scalar::Int(number)) => number.fmt(out),
            Some(Scalar::Float(number)) => number.fmt(out),
            Some(Scalar::Bool(truth)) => truth.fmt(out),
            _ if self.0.is_zero() => out.write_str("empty"),
            _ => out.write_str("the same"),
        }
    }
}

/// Such as `a, b or c`.
pub fn alternatives<T: Display>(words: impl IntoIterator<Item = T>) -> String {
    let words: Vec<String> = words.into_iter().map(|word| word.to_string()).collect();
    match &words[..] {
        [some @ .., last] if !some.is_empty() => format!("{} or {last}", some.join(", ")),
        _ => words.concat(),
    }
}
