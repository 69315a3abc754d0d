//! Where the argument of a call came from, and its expression.

use permatrix_value::{Body, Data, Origin, Value};
use serde_json::Value as Json;

use super::Origins;
use super::derivation::{Derivation, Meaning, TracedOperand};
use crate::discovery::origins;

/// Beyond these sizes an expression would not be read, and the result is opaque.
pub(super) const MAX_CALLS: usize = 24;
const MAX_LITERAL_BYTES: usize = 256;
const MAX_LITERAL_PARTS: usize = 64;
/// The most parts of one argument that are searched for inputs. A larger one is taken to hold some.
const MAX_SEARCHED: usize = 20_000;

/// An argument: where it came from, and its expression if it has one.
pub(super) struct Argument {
    pub derivation: Derivation,
    pub operand: Option<TracedOperand>,
}

pub(super) fn is_collection(value: &Value) -> bool {
    matches!(value.data, Data::List(_) | Data::Map(_))
}

impl Origins {
    pub(super) fn argument(&mut self, value: &Value) -> Argument {
        let whole = self.whole(value);
        let (mut derivation, origin) = (self.described(whole), self.resolved(whole));
        if self.is_known_literal(origin, value) {
            derivation.varies = false;
        }
        let operand = match (&value.data, &derivation.meaning) {
            (Data::Text(_) | Data::Choice(_), _) => None,
            _ if !derivation.is_dependent() => None,
            // Users' own values beneath it keep the input from being varied as a whole.
            (_, Meaning::Same(_))
                if self.derivation(origin).is_none()
                    && !self.is_free(origin)
                    && origins::is_value(origin) =>
            {
                None
            }
            (_, Meaning::Same(_) | Meaning::Call(..)) => Some(TracedOperand::Traced(origin)),
            _ => return Argument { derivation, operand: None },
        };
        if operand.is_some() {
            return Argument { derivation, operand };
        }
        if value.is_plain() && !is_collection(value) {
            derivation.meaning = Meaning::Constant;
            return Argument { derivation, operand: literal(value) };
        }
        let mut inside = Derivation::default();
        self.search(value, &mut inside, &mut { MAX_SEARCHED });
        let items = value.as_list().filter(|list| inside.varies && list.len() <= MAX_CALLS);
        if let Some(items) =
            items.filter(|list| list.items().iter().all(|it| it.is_plain() && !is_collection(it)))
        {
            let origin = self.derive("list", &items.to_vec());
            let derivation = Derivation { is_loose: false, ..self.described(origin) };
            let is_call = matches!(derivation.meaning, Meaning::Call(..));
            return Argument {
                derivation,
                operand: is_call.then_some(TracedOperand::Traced(origin)),
            };
        }
        if !value.is_plain() {
            derivation.absorb(&inside);
            derivation.is_filled = self.is_surely_filled(value);
        }
        derivation.varies |= inside.varies;
        derivation.meaning = if inside.is_loose { Meaning::Opaque } else { Meaning::Gathered };
        let operand = (!derivation.varies).then(|| literal(value)).flatten();
        Argument { derivation, operand }
    }

    /// Adds the origins within a value. `is_loose` is set if one of them is opaque.
    fn search(&mut self, value: &Value, found: &mut Derivation, budget: &mut usize) {
        let Some(left) = budget.checked_sub(1) else { return found.varies = true };
        *budget = left;
        let whole = self.whole(value);
        if self.add_found(whole, found) && is_collection(value) {
            return;
        }
        // A value may contain itself, so the depth counts against the budget many times over.
        let mut inner = |this: &mut Origins, part: &Value| {
            let toll = if is_collection(part) { (*budget).min(MAX_SEARCHED / 100) } else { 0 };
            *budget -= toll;
            this.search(part, found, budget);
            *budget += if *budget > 0 { toll } else { 0 };
        };
        match &value.data {
            Data::List(list) => list.items().iter().for_each(|item| inner(self, item)),
            Data::Map(map) => map.entries().values().for_each(|entry| inner(self, entry)),
            Data::Choice(choice) => choice.alternatives().iter().for_each(|it| inner(self, &it.1)),
            Data::Lazy(lazy) => lazy.serialized().into_iter().for_each(|it| inner(self, it)),
            Data::Text(text) => {
                for piece in text.pieces() {
                    match &piece.body {
                        Body::Lazy { text, .. } if !piece.origin.is_some() => {
                            inner(self, &text.clone().into());
                        }
                        _ if piece.origin.is_some() => {
                            inner(self, &Value::NIL.with_origin(piece.origin));
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }

    /// Returns whether the origin varies.
    fn add_found(&mut self, origin: Origin, found: &mut Derivation) -> bool {
        if !origin.is_some() {
            return false;
        }
        let own = self.described(origin);
        found.absorb(&own);
        found.is_loose |= own.meaning == Meaning::Opaque;
        own.varies
    }

    fn is_surely_filled(&mut self, value: &Value) -> bool {
        value.alternatives(permatrix_cond::Cond::TRUE).all(|(_, case)| {
            let derivation = self.described(case.origin);
            derivation.is_filled
                || !derivation.varies && case.as_str().is_some_and(|it| has_word(it))
        })
    }
}

pub(super) fn has_word(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_alphanumeric)
}

/// The value as a literal of an expression, if it is plain and small.
pub(super) fn literal(value: &Value) -> Option<TracedOperand> {
    fn written(value: &Value, parts: &mut usize) -> Option<Json> {
        *parts = parts.checked_sub(1)?;
        match &value.data {
            Data::Float(number) => serde_json::Number::from_f64(*number).map(Json::Number),
            Data::Str(text) if text.len() > MAX_LITERAL_BYTES => None,
            Data::List(list) => list.items().iter().map(|item| written(item, parts)).collect(),
            Data::Map(map) => {
                let entries = map.entries();
                entries
                    .iter()
                    .map(|(key, it)| Some((key.to_string(), written(it, parts)?)))
                    .collect()
            }
            Data::Record(_) | Data::Bytes(_) => None,
            _ => value.is_plain().then(|| value.to_json()),
        }
    }
    written(value, &mut { MAX_LITERAL_PARTS }).map(TracedOperand::Literal)
}
