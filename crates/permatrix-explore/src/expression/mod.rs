//! How a value derives from a chart's inputs.

mod evaluate;
mod shape;
mod some_item;

use serde_json::Value as Json;

use crate::path::ValuesPath;

pub use evaluate::Scene;

/// No template function has this name. Its arguments are the collection, and a test of [`ITEM`] and [`KEY`].
pub const SOME_ITEM: &str = "some item";
/// The only values that the test of an item knows.
pub const ITEM: &str = "item";
pub const KEY: &str = "key";

/// Something that the chart is given.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variable {
    Value(ValuesPath),
    /// With its `v` and any suffix.
    KubeVersion,
    KubeMinor,
    ApiVersions,
    ReleaseName,
    ReleaseNamespace,
}

/// As a test, it passes where a template's `if` would.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Read(Variable),
    /// As in a template, a number without a point is an integer.
    Literal(Json),
    /// A template function, with its arguments in the template's order.
    Call(&'static str, Vec<Expression>),
}

impl Expression {
    pub fn value(path: ValuesPath) -> Expression {
        Expression::Read(Variable::Value(path))
    }

    pub fn literal(value: impl Into<Json>) -> Expression {
        Expression::Literal(value.into())
    }

    pub fn call(function: &'static str, args: impl Into<Vec<Expression>>) -> Expression {
        Expression::Call(function, args.into())
    }

    /// Whether the map above `path` has its key.
    pub fn has_key(path: &ValuesPath) -> Expression {
        let args = [Expression::value(path.parent()), Expression::literal(path.last())];
        Expression::call("hasKey", args)
    }

    pub fn as_literal(&self) -> Option<&Json> {
        if let Expression::Literal(value) = self { Some(value) } else { None }
    }

    pub fn as_path(&self) -> Option<&ValuesPath> {
        if let Expression::Read(Variable::Value(path)) = self { Some(path) } else { None }
    }

    /// The value and the literal, if it compares just those.
    pub fn as_equality(&self) -> Option<(&ValuesPath, &Json)> {
        match self {
            Expression::Call("eq", args) if args.len() == 2 => {
                args[0].as_path().zip(args[1].as_literal())
            }
            _ => None,
        }
    }

    /// The value, if it asks only whether that is there.
    pub fn as_presence(&self) -> Option<ValuesPath> {
        match self {
            Expression::Call("hasKey", args) if args.len() == 2 => {
                Some(args[0].as_path()?.join(args[1].as_literal()?.as_str()?))
            }
            _ => None,
        }
    }

    /// What it depends on, each once. The minor version counts as the version.
    pub fn variables(&self) -> Vec<Variable> {
        let mut found = Vec::new();
        self.add_variables(&mut found);
        found
    }

    fn add_variables(&self, found: &mut Vec<Variable>) {
        let variable = match (self, self.as_presence()) {
            (_, Some(path)) => Variable::Value(path),
            (Expression::Read(Variable::KubeMinor), _) => Variable::KubeVersion,
            (Expression::Read(variable), _) => variable.clone(),
            (Expression::Literal(_), _) => return,
            (Expression::Call(name, args), _) => {
                let outer = if *name == SOME_ITEM { 1 } else { args.len() };
                return args.iter().take(outer).for_each(|arg| arg.add_variables(found));
            }
        };
        if !found.contains(&variable) {
            found.push(variable);
        }
    }

    /// Whether it takes a part of a list by position, and so fails on one that is too short.
    pub fn needs_length(&self) -> bool {
        self.calls(&|name| ["slice", "mustSlice", "index", "chunk", "mustChunk"].contains(&name))
    }

    /// Whether it takes one item of a list by its place.
    pub fn reads_position(&self) -> bool {
        let Expression::Call(name, args) = self else { return false };
        let is_number = |arg: &Expression| arg.as_literal().is_some_and(Json::is_number);
        ["first", "last", "mustFirst", "mustLast"].contains(name)
            || *name == "index" && args.iter().any(is_number)
            || args.iter().any(Expression::reads_position)
    }

    /// Whether it calls a function that passes `test`.
    pub fn calls(&self, test: &impl Fn(&str) -> bool) -> bool {
        match self {
            Expression::Call(name, args) => test(name) || args.iter().any(|arg| arg.calls(test)),
            _ => false,
        }
    }
}
