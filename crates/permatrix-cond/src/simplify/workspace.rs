//! Operations on whole dimensions, within a budget. Each gives `None` once the budget is spent.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::cond::Cond;
use crate::node::{FALSE, Level, Node, Operation, TRUE};
use crate::store;
use crate::table::{Removal, Table};

/// It has a table of its own, so that its drafts do not fill the store.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    pub table: Table,
    /// What each of the store's nodes is here.
    copies: FxHashMap<Node, Node>,
    supports: FxHashMap<Node, Rc<Support>>,
}

/// The dimensions that a diagram tests.
#[derive(Debug)]
pub(super) struct Support {
    pub dimensions: BTreeSet<Level>,
    /// The dimensions that cannot make every choice, with those that they can.
    pub required: BTreeMap<Level, Vec<bool>>,
}

impl Workspace {
    pub fn add(&mut self, cond: Cond) -> Node {
        let root = cond.node();
        store::with(|store| copy(&store.table, root, &mut self.table, &mut self.copies))
            .unwrap_or(TRUE)
    }

    pub fn and(&mut self, left: Node, right: Node) -> Option<Node> {
        self.table.apply((Operation::And, left, right))
    }

    pub fn or(&mut self, left: Node, right: Node) -> Option<Node> {
        self.table.apply((Operation::Or, left, right))
    }

    pub fn minus(&mut self, left: Node, right: Node) -> Option<Node> {
        self.table.apply((Operation::Minus, left, right))
    }

    /// Where the dimension makes one of the marked choices.
    pub fn among(&mut self, dimension: Level, choices: &[bool]) -> Node {
        self.table.among((dimension, choices.len()), |choice| choices[choice])
    }

    /// The choices that the dimension can make where `root` holds.
    pub fn choices(&mut self, root: Node, dimension: Level) -> Vec<bool> {
        let required = self.support(root).required.get(&dimension).cloned();
        required.unwrap_or_else(|| vec![root != FALSE; store::choices(dimension)])
    }

    /// Where some choice in these dimensions, which are in order, makes `root` hold.
    pub fn forget(&mut self, root: Node, dimensions: &[Level]) -> Option<Node> {
        let Some((first, last)) = dimensions.first().zip(dimensions.last()) else {
            return Some(root);
        };
        let removal = |it| dimensions.binary_search(&it).ok().map(|_| Removal::Join(Operation::Or));
        self.table.remove(root, (*first, *last), &removal, &mut FxHashMap::default())
    }

    pub fn meets(&mut self, left: Node, right: Node) -> Option<bool> {
        self.table.is_satisfiable((Operation::And, left, right))
    }

    /// The choices along one way to truth, the earliest that there are.
    pub fn path(&self, mut node: Node) -> Vec<(Level, usize)> {
        let mut path = Vec::new();
        while let Some((dimension, next)) = self.table.test(node) {
            let choice = next.iter().position(|&child| child != FALSE).unwrap_or_default();
            path.push((dimension, choice));
            node = next[choice];
        }
        path
    }

    pub fn support(&mut self, root: Node) -> Rc<Support> {
        if let Some(known) = self.supports.get(&root) {
            return known.clone();
        }
        let nodes = self.table.below(root).into_iter();
        let mut tests: Vec<_> =
            nodes.filter_map(|node| Some((self.table.test(node)?.0, node))).collect();
        tests.sort_unstable();
        let support = Support {
            dimensions: tests.iter().map(|(dimension, _)| *dimension).collect(),
            required: self.required(&tests),
        };
        self.supports.entry(root).or_insert(Rc::new(support)).clone()
    }

    /// `tests` are in order. A dimension is free if any way to truth leaps over it.
    fn required(&self, tests: &[(Level, Node)]) -> BTreeMap<Level, Vec<bool>> {
        let (mut required, mut furthest) = (BTreeMap::new(), 0);
        for level in tests.chunk_by(|one, other| one.0 == other.0) {
            let dimension = level[0].0;
            let is_passed_over = furthest > dimension.index();
            let mut choices = vec![is_passed_over; store::choices(dimension)];
            for (_, next) in level.iter().filter_map(|(_, node)| self.table.test(*node)) {
                for (choice, &child) in next.iter().enumerate().filter(|it| *it.1 != FALSE) {
                    choices[choice] = true;
                    furthest =
                        furthest.max(self.table.test(child).map_or(usize::MAX, |it| it.0.index()));
                }
            }
            required.extend(choices.contains(&false).then_some((dimension, choices)));
        }
        required
    }

    /// Whether some configuration of `on` and one of `off` differ in nothing but `dimension`.
    pub fn hinges_on(
        &mut self,
        dimension: Level,
        on: Node,
        off: Node,
        seen: &mut FxHashSet<(Node, Node)>,
    ) -> Option<bool> {
        if on.min(off) == FALSE || !seen.insert((on, off)) {
            return Some(false);
        }
        let (first, count) = self.table.step(on, off)?;
        for choice in (0..count).filter(|_| first <= dimension) {
            let [on_next, off_next] = [on, off].map(|node| self.table.child(node, first, choice));
            if first < dimension && self.hinges_on(dimension, on_next, off_next, seen)? {
                return Some(true);
            }
            for other in (0..count).filter(|other| first == dimension && *other != choice) {
                if self.meets(on_next, self.table.child(off, first, other))? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }
}

fn copy(
    from: &Table,
    node: Node,
    to: &mut Table,
    copies: &mut FxHashMap<Node, Node>,
) -> Option<Node> {
    let Some((dimension, next)) = from.test(node) else { return Some(node) };
    if let Some(&known) = copies.get(&node) {
        return Some(known);
    }
    let copied =
        to.node((dimension, next.len()), |to, choice| copy(from, next[choice], to, copies))?;
    copies.insert(node, copied);
    Some(copied)
}
