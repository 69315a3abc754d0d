//! The language in which conditions are printed and written.

mod abridge;
mod display;
mod expressions;
mod parse;
mod pattern;
mod scenes;
mod written_path;

use std::cmp::Ordering;
use std::collections::BTreeSet;

use permatrix_cond::Formula;
use serde_json::Value as Json;

use crate::expression::{Expression, Variable};
use crate::path::ValuesPath;

pub use parse::ConditionError;
pub use pattern::MemberPattern;
pub(crate) use scenes::{holds, item, items};

/// A formula over values and the cluster, such as `metrics.enabled and "ingress" in sources`.
///
/// To evaluate one that a user wrote, first pass it to the exploration in
/// [`Options::conditions`](crate::Options::conditions).
#[derive(Clone, Debug, PartialEq)]
pub struct Condition(pub(crate) Formula<Literal>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Literal {
    pub test: Test,
    pub passes: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Test {
    Value(ValuesPath, ValueCheck),
    /// It fails wherever a template that made it would.
    Holds(Expression),
    /// The inner condition knows no values but `item` and `key`.
    SomeItem(ValuesPath, Box<Condition>),
    Kubernetes(Bound),
    Api(String),
    Upgrade,
    Lookup(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ValueCheck {
    /// What a template's `if` asks.
    Filled,
    Unset,
    Among(Vec<Json>),
    Has(Json),
    /// The list has an item that the chart does not look for.
    HasOthers,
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
    pub(crate) fn negated(self) -> Literal {
        Literal { passes: !self.passes, ..self }
    }
}

impl Test {
    pub(crate) fn of(path: &ValuesPath, check: ValueCheck) -> Test {
        Test::Value(path.clone(), check)
    }

    /// A template's test, in the plainest form that the language has for it.
    pub(crate) fn from_expression(expression: &Expression) -> Test {
        let is_invalid = |kind: &Expression| kind.as_literal().is_some_and(|it| it == "invalid");
        match (expression, expression.as_equality().or(expression.as_spelling())) {
            (Expression::Read(Variable::Value(path)), _) => Test::of(path, ValueCheck::Filled),
            (_, Some((path, literal))) => Test::of(path, ValueCheck::Among(vec![literal.clone()])),
            (Expression::Call("deepEqual", args), _)
                if let [Expression::Read(Variable::Value(path)), Expression::Literal(literal)] =
                    &args[..]
                    && (literal.is_boolean() || literal.is_string()) =>
            {
                Test::of(path, ValueCheck::Among(vec![literal.clone()]))
            }
            (Expression::Call("kindIs", args), _) if args.first().is_some_and(is_invalid) => {
                let path = args.get(1).and_then(Expression::as_path);
                path.map_or_else(
                    || Test::Holds(expression.clone()),
                    |it| Test::of(it, ValueCheck::Unset),
                )
            }
            _ => Test::Holds(expression.clone()),
        }
    }

    /// The tests that a template would make to decide this one.
    pub fn expressions(&self) -> Vec<Expression> {
        let call = |name, path: &ValuesPath, literal: &Json| {
            let args = [Expression::value(path.clone()), Expression::Literal(literal.clone())];
            Expression::call(name, args)
        };
        match self {
            Test::Holds(expression) => vec![expression.clone()],
            Test::Value(path, ValueCheck::Filled) => vec![Expression::value(path.clone())],
            Test::Value(path, ValueCheck::Unset) => vec![call("eq", path, &Json::Null)],
            Test::Value(path, ValueCheck::Among(values)) => values
                .iter()
                .filter(|it| !it.is_number())
                .map(|it| call("deepEqual", path, it))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub(crate) fn path(&self) -> Option<&ValuesPath> {
        if let Test::Value(path, _) | Test::SomeItem(path, _) = self { Some(path) } else { None }
    }

    pub(crate) fn is(self, passes: bool) -> Formula<Literal> {
        Formula::Atom(Literal { test: self, passes })
    }
}

impl Condition {
    /// How the condition that always holds is written.
    pub const ALWAYS: &str = "always";

    pub fn is_always(&self) -> bool {
        self.0 == Formula::all([])
    }

    /// The values that it names, apart from those within a function's arguments.
    pub fn paths(&self) -> BTreeSet<&ValuesPath> {
        self.tests().filter_map(Test::path).collect()
    }

    /// Those too.
    pub fn all_paths(&self) -> BTreeSet<ValuesPath> {
        let computed = self
            .tests()
            .flat_map(|test| if let Test::Holds(it) = test { it.variables() } else { Vec::new() });
        let computed = computed
            .filter_map(|it| if let Variable::Value(path) = it { Some(path) } else { None });
        self.paths().into_iter().cloned().chain(computed).collect()
    }

    pub(crate) fn tests(&self) -> impl Iterator<Item = &Test> {
        self.0.atoms().into_iter().map(|literal| &literal.test)
    }
}
