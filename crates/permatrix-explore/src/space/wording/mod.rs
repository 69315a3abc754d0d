//! From a set of configurations to words.

mod choices;
mod coherence;
mod members;
mod rows;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::rc::Rc;

use permatrix_cond::{Cond, Dimension, Formula, Simplifier};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::named::NamedTest;
use crate::condition::{Condition, Literal, Test, ValueCheck};
use crate::expression::ITEM;
use crate::path::ValuesPath;
use crate::space::{Input, Space};
use choices::{Worded, yes_or_no};
use rows::SampleRows;

/// A condition as people read it.
#[derive(Clone, Debug, PartialEq)]
pub enum Phrase {
    Exact(Condition),
    /// No exact formula was found. This one comes near it, and mostly holds in more places.
    Wider(Condition),
}

/// What a space has worded so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct Phrases(Rc<RefCell<WordingMemory>>);

#[derive(Debug, Default)]
struct WordingMemory {
    simplifier: Simplifier,
    phrases: FxHashMap<(Cond, Cond), Phrase>,
    rows: FxHashMap<Dimension, SampleRows>,
    words: FxHashMap<(Dimension, Vec<Option<bool>>), Worded>,
    /// Each care set by the outcomes of the named tests, for what was then known of those.
    cares: FxHashMap<(Cond, Vec<Cond>), Cond>,
}

impl Space {
    /// A short formula that equals `cond` wherever `care` holds. Unknowns count as possibly true.
    pub fn phrase(&self, cond: Cond, care: Cond) -> Phrase {
        let WordingMemory { simplifier, phrases, rows, words, cares } =
            &mut *self.phrases.0.borrow_mut();
        let phrase = phrases.entry((cond, care)).or_insert_with(|| {
            let outcomes = self.by_outcomes(cond.possibly());
            let known = (care, self.tests.values().map(NamedTest::passing).collect());
            let care = *cares.entry(known).or_insert_with(|| self.by_outcomes(care));
            let (mut cond, care) = self.coherent(outcomes, care);
            let mut formula = |cond: Cond| {
                let word = &mut |dimension, wanted: &[_]| {
                    let known = words.entry((dimension, wanted.to_vec()));
                    known.or_insert_with(|| self.word_dimension(dimension, wanted, rows)).clone()
                };
                let formula = self.with_members_joined(simplifier.formula(cond, care, word)?);
                Some(Condition(self.with_single_texts(formula)))
            };
            if let Some(exact) = formula(cond) {
                return if self.names_placeholder(&exact) {
                    Phrase::Wider(exact)
                } else {
                    Phrase::Exact(exact)
                };
            }
            // The outermost switches come first, and say the most.
            while cond.size() > 2 {
                let dimensions: Vec<Dimension> = cond.dimensions().into_iter().collect();
                cond = cond.exists(&dimensions[dimensions.len() / 2..]);
                if let Some(wider) = formula(cond) {
                    return Phrase::Wider(wider);
                }
            }
            Phrase::Wider(Condition(Formula::all([])))
        });
        phrase.clone()
    }

    /// Words a condition that has no formula of its own by those of its parts, if each has one.
    pub fn phrase_by_parts(&self, parts: impl IntoIterator<Item = Cond>, care: Cond) {
        let parts = BTreeSet::from_iter(parts.into_iter().map(Cond::possibly));
        let formulas = parts.iter().map(|part| match self.phrase(*part, care) {
            Phrase::Exact(Condition(formula)) => Some(formula),
            Phrase::Wider(_) => None,
        });
        if let Some(formulas) = formulas.collect::<Option<Vec<_>>>() {
            let phrase = Phrase::Exact(Condition(Formula::any(formulas)));
            self.phrases.0.borrow_mut().phrases.insert((Cond::any(parts), care), phrase);
        }
    }

    /// No choice shows the text that a list of one stands for, so the wording adds it.
    fn with_single_texts(&self, formula: Formula<Literal>) -> Formula<Literal> {
        match formula {
            _ if self.one_or_many.is_empty() => formula,
            Formula::All(parts) => {
                Formula::all(parts.into_iter().map(|it| self.with_single_texts(it)))
            }
            Formula::Any(parts) => {
                Formula::any(parts.into_iter().map(|it| self.with_single_texts(it)))
            }
            Formula::Atom(Literal {
                test: Test::Value(ref path, ValueCheck::Has(ref item)),
                passes,
            }) if item.is_string() && self.one_or_many.contains(path) => {
                let alone = Test::of(path, ValueCheck::Among(vec![item.clone()])).is(passes);
                Formula::join(!passes, [alone, formula])
            }
            Formula::Atom(_) => formula,
        }
    }

    /// Whether no test set a made-up value apart, so that the wording spells it out.
    fn names_placeholder(&self, condition: &Condition) -> bool {
        condition.tests().any(|test| match test {
            Test::Value(path, ValueCheck::Among(values) | ValueCheck::SetTo(values)) => {
                let is_last_resort = matches!(test, Test::Value(_, ValueCheck::SetTo(_)))
                    && self.axes_at(path).all(|it| !it.1.defaults_differ);
                self.spells_made_up_choice(path, values, is_last_resort)
            }
            Test::SomeItem(path, inner) => self.spells_made_up_item(path, inner),
            _ => false,
        })
    }

    /// Only a name that is spelt from it needs one example and not its whole class, and is then exact.
    fn spells_made_up_choice(&self, path: &ValuesPath, values: &[Json], is_any: bool) -> bool {
        self.axes_at(path).any(|(dimension, axis)| {
            let mut spelt =
                axis.choices.iter().enumerate().filter(|it| values.contains(&it.1.value));
            spelt.any(|(at, it)| {
                (is_any || it.is_placeholder || it.is_example && !it.is_fragment)
                    && !self.is_explained(dimension, at)
            })
        })
    }

    fn spells_made_up_item(&self, path: &ValuesPath, inner: &Condition) -> bool {
        let is_made_up = |value: &Json| {
            self.axes_at(path).any(|(_, axis)| match &axis.input {
                Input::Member(_, item) => {
                    item == value && (axis.choices[1].is_placeholder || !item.is_string())
                }
                _ => axis.choices[1..].iter().any(|it| it.value == *value),
            })
        };
        let predicates = self.item_predicates.get(path).into_iter().flatten();
        let asked: Vec<Test> = predicates.map(|it| Test::from_expression(&it.expression)).collect();
        inner.tests().filter(|test| !asked.contains(test)).any(|test| match test {
            Test::Value(part, ValueCheck::Among(values)) => {
                part.keys() == [ITEM] && values.iter().any(is_made_up)
            }
            _ => false,
        })
    }

    fn word_dimension(
        &self,
        dimension: Dimension,
        wanted: &[Option<bool>],
        rows: &mut FxHashMap<Dimension, SampleRows>,
    ) -> Worded {
        if let Some(named) = self.tests.get(&dimension) {
            return yes_or_no(Test::Holds(named.expression.clone()), wanted);
        }
        let Some(axis) = self.axis(dimension) else {
            return (Formula::<Literal>::all([]), vec![true; wanted.len()]);
        };
        match (&axis.input, axis.variable()) {
            (Input::Member(..) | Input::Entry(..), _) => self.word_member(dimension, axis, wanted),
            (Input::ApiVersion(api), _) => yes_or_no(Test::Api(api.clone()), wanted),
            (Input::Lookup(object), _) => yes_or_no(Test::Lookup(object.clone()), wanted),
            (_, None) => yes_or_no(Test::Upgrade, wanted),
            (_, Some(variable)) => {
                let rows = rows
                    .entry(dimension)
                    .or_insert_with(|| SampleRows::new(self.rows(axis, &variable)));
                self.word(axis, rows, wanted)
            }
        }
    }

    /// Whether its phrase holds just where `cond` does, as far as `care` reaches.
    pub fn is_exact(&self, cond: Cond, care: Cond) -> bool {
        let possibly = cond.possibly();
        self.phrase(possibly, care).is_exact()
            && (possibly == cond || self.is_never(possibly - cond.surely(), care))
    }

    /// Whether `cond` is known to hold nowhere that `care` does.
    pub fn is_never(&self, cond: Cond, care: Cond) -> bool {
        !cond.intersects(care)
    }
}

impl Phrase {
    pub fn condition(&self) -> &Condition {
        let (Phrase::Exact(condition) | Phrase::Wider(condition)) = self;
        condition
    }

    pub fn is_always(&self) -> bool {
        *self == Phrase::Exact(Condition(Formula::all([])))
    }

    pub fn is_never(&self) -> bool {
        *self == Phrase::Exact(Condition(Formula::any([])))
    }

    pub fn is_exact(&self) -> bool {
        matches!(self, Phrase::Exact(_))
    }

    /// How long it is.
    pub fn tests(&self) -> usize {
        match self {
            Phrase::Exact(condition) => condition.tests().count(),
            Phrase::Wider(_) => usize::MAX,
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
        self.condition().fmt(out)
    }
}
