//! The language in which conditions are printed and written.

mod display;
mod evaluate;
mod parse;
mod phrase;
#[cfg(test)]
mod tests;
mod wording;

use std::cmp::Ordering;
use std::collections::BTreeSet;

use permatrix_cond::Formula;
use serde_json::Value as Json;

use crate::ValuesPath;
pub use evaluate::Fixed;
pub use parse::SyntaxError;
pub use phrase::Phrase;
pub(crate) use phrase::Phrases;

/// A formula over values and the cluster, such as `rbac.create and "ingress" in sources`.
///
/// To evaluate one that a user wrote, first pass it to the exploration in
/// [`Options::conditions`](crate::Options::conditions).
#[derive(Clone, Debug, PartialEq)]
pub struct Condition(Formula<Literal>);

#[derive(Clone, Debug, PartialEq)]
struct Literal {
    test: Test,
    passes: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Value(Operand, Check),
    Kubernetes(Bound),
    Api(String),
    Upgrade,
    Lookup(String),
}

/// A value, or with `roles[].name` a part of any of its items.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Operand {
    pub path: ValuesPath,
    /// For each `[]`, the keys that follow it.
    pub within: Vec<ValuesPath>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Check {
    /// What a template's `if` asks.
    Filled,
    Unset,
    Among(Vec<Json>),
    Has(Json),
    /// The list has an item that is no dimension of its own.
    HasOthers,
    /// It has at least so many items.
    Length(usize),
    Within(Bound),
    /// The user set it, to anything.
    Passed,
    /// The user set it, to one of these.
    SetTo(Vec<Json>),
}

/// One side of a number or a version.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bound {
    pub side: Ordering,
    pub is_inclusive: bool,
    pub limit: String,
}

impl Bound {
    pub fn operator(&self) -> &'static str {
        match (self.side, self.is_inclusive) {
            (Ordering::Less, false) => "<",
            (Ordering::Less, true) => "<=",
            (_, false) => ">",
            (_, true) => ">=",
        }
    }
}

impl Literal {
    fn negated(self) -> Literal {
        Literal { passes: !self.passes, ..self }
    }
}

impl Test {
    fn of(path: &ValuesPath, check: Check) -> Test {
        Test::Value(Operand { path: path.clone(), within: Vec::new() }, check)
    }

    fn path(&self) -> Option<&ValuesPath> {
        if let Test::Value(operand, _) = self { Some(&operand.path) } else { None }
    }

    fn is(self, passes: bool) -> Formula<Literal> {
        Formula::Atom(Literal { test: self, passes })
    }
}

impl Condition {
    /// The values that it names.
    pub fn paths(&self) -> BTreeSet<&ValuesPath> {
        self.tests().filter_map(Test::path).collect()
    }

    pub(crate) fn tests(&self) -> impl Iterator<Item = &Test> {
        self.0.atoms().into_iter().map(|literal| &literal.test)
    }
}
