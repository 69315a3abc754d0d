//! From a set of configurations to words.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use permatrix_cond::{Cond, Formula, Simplifier};
use rustc_hash::FxHashMap;

use super::evaluate::evaluate;
use super::{Check, Condition, Fixed, Literal, Test};
use crate::Space;

/// A longer formula would not be read.
const MAX_TESTS: usize = 120;

/// A condition as people read it.
#[derive(Clone, Debug, PartialEq)]
pub enum Phrase {
    Exact(Condition),
    /// No short formula was found. These are the inputs that it depends on.
    Involved(Vec<String>),
}

/// What a space has worded so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Phrases(Rc<RefCell<Memory>>);

#[derive(Debug, Default)]
struct Memory {
    simplifier: Simplifier,
    phrases: FxHashMap<(Cond, Cond), Phrase>,
}

impl Space {
    /// A short formula that equals `cond` wherever `care` holds. Unknowns count as possibly true.
    pub fn phrase(&self, cond: Cond, care: Cond) -> Phrase {
        let Memory { simplifier, phrases } = &mut *self.phrases.0.borrow_mut();
        let phrase = phrases.entry((cond, care)).or_insert_with(|| {
            let cond = cond.possibly();
            let formula = simplifier.formula(cond, care, &mut |dimension, wanted| {
                let no_axis = || (Formula::all([]), vec![true; wanted.len()]);
                self.axis(dimension).map_or_else(no_axis, |axis| self.word(axis, wanted))
            });
            match formula.filter(|formula| formula.atoms().len() <= MAX_TESTS) {
                Some(formula) => Phrase::Exact(Condition(self.with_whole_lists(formula))),
                None => {
                    let axes = cond.dimensions().into_iter().filter_map(|at| self.axis(at));
                    let names =
                        axes.map(|axis| axis.path().map_or(axis.name(), ToString::to_string));
                    Phrase::Involved(names.collect::<BTreeSet<_>>().into_iter().collect())
                }
            }
        });
        phrase.clone()
    }

    /// Whether `cond` is known to hold nowhere that `care` does. It builds no diagram for their product.
    pub fn is_never(&self, cond: Cond, care: Cond) -> bool {
        !self.phrases.0.borrow_mut().simplifier.meets(cond, care)
    }

    /// Says `sources` where the parts ask for each item that it can have.
    fn with_whole_lists(&self, formula: Formula<Literal>) -> Formula<Literal> {
        let (is_all, parts) = match formula {
            Formula::All(parts) if !self.lists.is_empty() => (true, parts),
            Formula::Any(parts) if !self.lists.is_empty() => (false, parts),
            _ => return formula,
        };
        let mut parts: Vec<_> = parts.into_iter().map(|part| self.with_whole_lists(part)).collect();
        for path in self.lists.keys() {
            let is_about = |part: &Formula<Literal>| matches!(part, Formula::Atom(literal) if literal.test.path() == Some(path));
            let about: Vec<_> = parts.iter().filter(|part| is_about(part)).cloned().collect();
            let whole = Test::of(path, Check::Filled).is(!is_all);
            let meaning = |formula| evaluate(formula, self, &Fixed::default());
            if about.len() > 1 && meaning(&Formula::join(is_all, about)) == meaning(&whole) {
                parts.retain(|part| !is_about(part));
                parts.push(whole);
            }
        }
        Formula::join(is_all, parts)
    }
}

impl Phrase {
    pub fn is_always(&self) -> bool {
        *self == Phrase::Exact(Condition(Formula::all([])))
    }

    pub fn is_never(&self) -> bool {
        *self == Phrase::Exact(Condition(Formula::any([])))
    }

    /// How long it is.
    pub fn tests(&self) -> usize {
        match self {
            Phrase::Exact(condition) => condition.tests().count(),
            Phrase::Involved(_) => usize::MAX,
        }
    }

    /// The conditions that it joins with "and": none for "always", and itself if it is no such join.
    pub fn conjuncts(&self) -> Vec<Phrase> {
        match self {
            Phrase::Exact(Condition(Formula::All(parts))) => {
                parts.iter().map(|part| Phrase::Exact(Condition(part.clone()))).collect()
            }
            _ => vec![self.clone()],
        }
    }
}

impl fmt::Display for Phrase {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Phrase::Exact(condition) => condition.fmt(out),
            Phrase::Involved(names) => {
                write!(out, "a condition too long to print, which depends on {}", names.join(", "))
            }
        }
    }
}
