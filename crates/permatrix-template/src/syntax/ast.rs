//! The syntax tree of a template.

use std::ops::Range;

use permatrix_value::Str;

use super::callee::Callee;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub line: u32,
    pub offset: u32,
}

#[derive(Debug)]
pub(crate) struct Template {
    pub nodes: Box<[Node]>,
    /// How many variables a run needs. Slot 0 is `$`.
    pub slots: usize,
}

impl Template {
    /// A blank definition never replaces another.
    pub fn is_blank(&self) -> bool {
        self.nodes
            .iter()
            .all(|node| matches!(node, Node::Text { text, .. } if text.text().trim().is_empty()))
    }
}

#[derive(Debug)]
pub(crate) enum Node {
    Text { text: Str, line: u32 },
    Action(Pipeline),
    If(Block),
    With(Block),
    Range(Block),
    Template { name: Str, argument: Option<Pipeline>, at: Position },
    Break,
    Continue,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub test: Pipeline,
    pub body: Box<[Node]>,
    pub otherwise: Box<[Node]>,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub targets: Box<[Variable]>,
    /// `=` rather than `:=`.
    pub assigns: bool,
    pub commands: Box<[Command]>,
    pub at: Position,
}

#[derive(Debug)]
pub(crate) struct Command {
    pub head: Operand,
    pub arguments: Box<[Operand]>,
    pub at: Position,
}

#[derive(Clone, Debug)]
pub(crate) enum Variable {
    Slot(usize),
    /// Go's parser accepts some names that its interpreter then cannot find.
    Undefined(Str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Number {
    /// The value, if it is whole and fits.
    pub integer: Option<i64>,
    pub float: f64,
    pub written_as_float: bool,
}

#[derive(Debug)]
pub(crate) enum Operand {
    Dot,
    Nil,
    Bool(bool),
    Number(Number),
    Str(Str),
    Variable(Variable),
    Function(Box<Callee>),
    Pipeline(Box<Pipeline>),
    Fields { of: Box<Operand>, names: Box<[Str]>, at: Position },
}

/// What tells a part of a syntax tree from all others, for as long as the tree lives.
pub(crate) fn address<T>(part: &T) -> usize {
    std::ptr::from_ref(part).addr()
}

pub(crate) type Span = Range<usize>;
