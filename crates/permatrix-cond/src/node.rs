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
    #[inline]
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
#[inline(always)]
pub(crate) fn evident<T: Copy + Eq + From<bool>>(
    (operation, left, right): (Operation, T, T),
) -> Option<T> {
    let (never, always) = (T::from(false), T::from(true));
    match operation {
        Operation::And if left == always || right == never => Some(right),
        Operation::And if right == always || left == never || left == right => Some(left),
        Operation::Or if left == never || right == always => Some(right),
        Operation::Or if right == never || left == always || left == right => Some(left),
        Operation::Minus if left == never || right == always || left == right => Some(never),
        Operation::Minus if right == never => Some(left),
        _ => None,
    }
}
