//! The results of recent operations. Each has one slot, which a later one may take over.

use crate::node::{FALSE, MIXER, Node, Operation, Task};

const FEWEST_SLOTS: usize = 1 << 10;
const MOST_SLOTS: usize = 1 << 18;
/// In place of a result of which it is only known that it holds somewhere.
const SATISFIABLE: Node = Node::MAX;
/// Its result is evident, so nobody asks for it.
const VACANT: (Task, Node) = ((Operation::And, FALSE, FALSE), FALSE);

#[derive(Debug)]
pub(crate) struct ResultCache(Vec<(Task, Node)>);

impl Default for ResultCache {
    fn default() -> ResultCache {
        ResultCache(vec![VACANT; FEWEST_SLOTS])
    }
}

impl ResultCache {
    /// The task with its operands in one order, if that does not matter, and its slot.
    #[inline]
    fn place(&self, (operation, left, right): Task) -> (Task, usize) {
        let swaps = operation != Operation::Minus && left > right;
        let task = if swaps { (operation, right, left) } else { (operation, left, right) };
        let bits = (u64::from(task.1) << 32 | u64::from(task.2) << 2) ^ operation as u64;
        (task, ((bits ^ bits >> 29).wrapping_mul(MIXER) >> 40) as usize & (self.0.len() - 1))
    }

    #[inline]
    fn recall(&self, task: Task) -> Option<Node> {
        let (task, slot) = self.place(task);
        let (known, result) = self.0[slot];
        (known == task).then_some(result)
    }

    #[inline]
    pub fn result(&self, task: Task) -> Option<Node> {
        self.recall(task).filter(|result| *result != SATISFIABLE)
    }

    pub fn is_satisfiable(&self, task: Task) -> Option<bool> {
        self.recall(task).map(|result| result != FALSE)
    }

    #[inline]
    pub fn note(&mut self, task: Task, result: Node) {
        let (task, slot) = self.place(task);
        self.0[slot] = (task, result);
    }

    pub fn note_satisfiable(&mut self, task: Task) {
        self.note(task, SATISFIABLE);
    }

    pub fn clear(&mut self) {
        self.0.fill(VACANT);
    }

    /// Keeps a few slots for each node.
    #[inline]
    pub fn make_room(&mut self, nodes: usize) {
        if 2 * nodes > self.0.len() && self.0.len() < MOST_SLOTS {
            let larger = vec![VACANT; (self.0.len() * 4).min(MOST_SLOTS)];
            let known =
                std::mem::replace(&mut self.0, larger).into_iter().filter(|it| *it != VACANT);
            known.for_each(|(task, result)| self.note(task, result));
        }
    }
}
