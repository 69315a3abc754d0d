//! The bare numbers of nodes and dimensions, and the operations on nodes.

/// An index into a table. A node's children have lower ones.
pub(crate) type Node = u32;
pub(crate) const FALSE: Node = 0;
pub(crate) const TRUE: Node = 1;

/// Scatters the bits of what it multiplies.
pub(crate) const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// A dimension's place in the order in which diagrams test them, which is that of their creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Level(pub u32);

impl Level {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    And,
    Or,
    Minus,
}

pub(crate) type Task = (Operation, Node, Node);

/// The result, if it takes no look into the diagrams.
#[inline]
pub(crate) fn evident(task: Task) -> Option<Node> {
    use Operation::{And, Minus, Or};
    match task {
        (And | Minus, FALSE, _) | (And, _, FALSE) | (Minus, _, TRUE) => Some(FALSE),
        (Or, TRUE, _) | (Or, _, TRUE) => Some(TRUE),
        (And, TRUE, rest) | (And, rest, TRUE) | (Or, FALSE, rest) | (Or | Minus, rest, FALSE) => {
            Some(rest)
        }
        (Minus, left, right) if left == right => Some(FALSE),
        (_, left, right) => (left == right).then_some(left),
    }
}
