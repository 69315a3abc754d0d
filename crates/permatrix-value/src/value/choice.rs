//! Values that differ between configurations.

use std::rc::Rc;

use permatrix_cond::Cond;

use super::{Data, Value};
use crate::site::Origin;

/// Two or more alternatives under disjoint conditions, none of them a choice itself. The conditions need
/// only cover the configurations in which the value is used.
#[derive(Clone, Debug)]
pub struct Choice(Rc<[(Cond, Value)]>);

impl Choice {
    pub fn alternatives(&self) -> &[(Cond, Value)] {
        &self.0
    }

    pub(crate) fn same(&self, other: &Choice) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn map_distinct(&self, change: impl Fn(&Value) -> Value) -> Choice {
        Choice(self.0.iter().map(|(when, value)| (*when, change(value))).collect())
    }
}

/// Equal values from different inputs stay apart, so that a later test is traced to each input.
fn joinable(left: &Value, right: &Value) -> bool {
    left.origin == right.origin && left.interchangeable(right)
}

impl Value {
    /// One value from alternatives under disjoint conditions. With none, it is missing.
    pub fn choice(alternatives: impl IntoIterator<Item = (Cond, Value)>) -> Value {
        let mut joined: Vec<(Cond, Value)> = Vec::new();
        let mut add = |when: Cond, value: Value| {
            if when.is_false() {
                return;
            }
            match joined.iter_mut().find(|(_, known)| joinable(known, &value)) {
                Some((known_when, _)) => *known_when |= when,
                None => joined.push((when, value)),
            }
        };
        for (when, value) in alternatives {
            match &value.data {
                Data::Choice(inner) => {
                    inner.0.iter().for_each(|(also, value)| add(when & *also, value.clone()))
                }
                _ => add(when, value),
            }
        }
        match joined.len() {
            0 | 1 => joined.pop().map_or(Value::MISSING, |(_, value)| value),
            _ => Value { data: Data::Choice(Choice(joined.into())), origin: Origin::NONE },
        }
    }

    /// `then` where the condition holds, `otherwise` elsewhere.
    pub fn either(when: Cond, then: Value, otherwise: Value) -> Value {
        match when {
            Cond::TRUE => then,
            Cond::FALSE => otherwise,
            _ => Value::choice([(when, then), (!when, otherwise)]),
        }
    }

    /// A boolean that is true where the condition holds.
    pub fn truth(when: Cond) -> Value {
        Value::either(when, true.into(), false.into())
    }

    /// An entry or item that is absent outside the condition.
    pub fn only(self, when: Cond) -> Value {
        Value::either(when, self, Value::MISSING)
    }

    /// The alternatives that are possible within `context`, with their conditions not narrowed to it.
    /// A value that is no choice is its own single alternative.
    pub fn alternatives(&self, context: Cond) -> impl Iterator<Item = (Cond, &Value)> {
        let (several, single) = match &self.data {
            Data::Choice(choice) => (choice.alternatives(), None),
            _ => (&[][..], Some((Cond::TRUE, self))),
        };
        let possible = several.iter().filter(move |(when, _)| when.intersects(context));
        possible.map(|(when, value)| (*when, value)).chain(single)
    }

    /// The value with each alternative that `change` has a replacement for replaced.
    #[inline]
    pub fn map_alternatives(self, change: impl Fn(&Value) -> Option<Value>) -> Value {
        match &self.data {
            Data::Choice(choice) if choice.0.iter().any(|(_, case)| change(case).is_some()) => {
                Value::choice(
                    choice
                        .0
                        .iter()
                        .map(|(when, case)| (*when, change(case).unwrap_or_else(|| case.clone()))),
                )
            }
            Data::Choice(_) => self,
            _ => change(&self).unwrap_or(self),
        }
    }

    /// Where an entry or item with this value exists.
    pub fn presence(&self) -> Cond {
        match &self.data {
            Data::Missing => Cond::FALSE,
            Data::Choice(choice) => {
                !Cond::any(choice.0.iter().filter(|(_, v)| v.is_missing()).map(|(when, _)| *when))
            }
            _ => Cond::TRUE,
        }
    }

    /// The value without the alternatives that `context` rules out.
    pub fn within(&self, context: Cond) -> Value {
        let Data::Choice(choice) = &self.data else { return self.clone() };
        let mut possible: Vec<_> =
            self.alternatives(context).map(|(when, value)| (when, value.clone())).collect();
        match possible.len() {
            count if count == choice.0.len() => self.clone(),
            0 | 1 => possible.pop().map_or(Value::MISSING, |(_, value)| value),
            _ => Value::new(Data::Choice(Choice(possible.into()))),
        }
    }
}
