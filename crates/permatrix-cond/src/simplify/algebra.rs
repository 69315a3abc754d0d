//! Operations on whole dimensions, within a budget. Each gives `None` once the budget is spent.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Diagram, DiagramNode, Dimension};

/// An index into the diagram.
pub(super) type Node = usize;
pub(super) const FALSE: Node = 0;
pub(super) const TRUE: Node = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operation {
    And,
    Or,
    Minus,
}

#[derive(Debug, Default)]
pub(super) struct Algebra {
    pub diagram: Diagram,
    /// The steps that are left.
    pub fuel: usize,
    results: FxHashMap<(Operation, Node, Node), Node>,
    outlines: FxHashMap<Node, Rc<Outline>>,
}

#[derive(Debug)]
pub(super) struct Outline {
    /// The tests below a root, children first.
    nodes: Vec<Node>,
    pub dimensions: BTreeSet<Dimension>,
    /// The dimensions that cannot make every choice, with those that they can.
    pub required: BTreeMap<Dimension, Vec<bool>>,
}

impl Algebra {
    pub fn and(&mut self, left: Node, right: Node) -> Option<Node> {
        self.apply(Operation::And, left.min(right), left.max(right))
    }

    pub fn or(&mut self, left: Node, right: Node) -> Option<Node> {
        self.apply(Operation::Or, left.min(right), left.max(right))
    }

    pub fn minus(&mut self, left: Node, right: Node) -> Option<Node> {
        self.apply(Operation::Minus, left, right)
    }

    /// Where the dimension makes one of the marked choices.
    pub fn among(&mut self, dimension: Dimension, choices: &[bool]) -> Node {
        self.diagram.test(dimension, choices.iter().map(|&is_in| Node::from(is_in)).collect())
    }

    /// The choices that the dimension can make where `root` holds.
    pub fn choices(&mut self, root: Node, dimension: Dimension) -> Vec<bool> {
        let required = self.outline(root).required.get(&dimension).cloned();
        required.unwrap_or_else(|| vec![root != FALSE; dimension.choices()])
    }

    /// Where some choice in the dimensions that are not kept makes `root` hold.
    pub fn project(&mut self, root: Node, keeps: impl Fn(Dimension) -> bool) -> Option<Node> {
        let outline = self.outline(root);
        self.fuel = self.fuel.checked_sub(outline.nodes.len())?;
        let mut projected = FxHashMap::from_iter([(FALSE, FALSE), (TRUE, TRUE)]);
        projected.reserve(outline.nodes.len());
        for &node in &outline.nodes {
            let Some((dimension, next)) = self.test(node) else { continue };
            let result = if keeps(dimension) {
                let next = next.iter().map(|child| projected[child]).collect();
                self.diagram.test(dimension, next)
            } else {
                (0..next.len()).try_fold(FALSE, |union, choice| {
                    self.or(union, projected[&self.child(node, dimension, choice)])
                })?
            };
            projected.insert(node, result);
        }
        Some(projected[&root])
    }

    /// Whether two sets meet. Unlike [`Algebra::and`], it stops at the first common configuration.
    pub fn meets(&mut self, left: Node, right: Node) -> Option<bool> {
        let (left, right) = (left.min(right), left.max(right));
        if left <= TRUE || left == right {
            return Some(left != FALSE);
        }
        let key = (Operation::And, left, right);
        if let Some(&known) = self.results.get(&key) {
            return Some(known != FALSE);
        }
        let (dimension, count) = self.step(left, right)?;
        for choice in 0..count {
            let [left, right] = [left, right].map(|node| self.child(node, dimension, choice));
            if self.meets(left, right)? {
                return Some(true);
            }
        }
        self.results.insert(key, FALSE);
        Some(false)
    }

    /// The choices along one way to truth, the earliest that there are.
    pub fn path(&self, mut node: Node) -> Vec<(Dimension, usize)> {
        let mut path = Vec::new();
        while let Some((dimension, next)) = self.test(node) {
            let choice = next.iter().position(|&child| child != FALSE).unwrap_or_default();
            path.push((dimension, choice));
            node = next[choice];
        }
        path
    }

    pub fn outline(&mut self, root: Node) -> Rc<Outline> {
        if let Some(known) = self.outlines.get(&root) {
            return known.clone();
        }
        let mut tests = Vec::new();
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![root]);
        while let Some(node) = waiting.pop() {
            if let Some((dimension, next)) = self.test(node).filter(|_| seen.insert(node)) {
                tests.push((dimension, node));

                waiting.extend(next);
            }
        }
        tests.sort_unstable();
        let outline = Outline {
            nodes: tests.iter().rev().map(|(_, node)| *node).collect(),
            dimensions: tests.iter().map(|(dimension, _)| *dimension).collect(),
            required: self.required(&tests),
        };
        self.outlines.entry(root).or_insert(Rc::new(outline)).clone()
    }

    /// `tests` are in order. A dimension is free if any way to truth leaps over it.
    fn required(&self, tests: &[(Dimension, Node)]) -> BTreeMap<Dimension, Vec<bool>> {
        let (mut required, mut furthest) = (BTreeMap::new(), 0);
        for level in tests.chunk_by(|one, other| one.0 == other.0) {
            let dimension = level[0].0;
            let is_passed_over = furthest > dimension.index();
            let mut choices = vec![is_passed_over; dimension.choices()];
            for (_, next) in level.iter().filter_map(|(_, node)| self.test(*node)) {
                for (choice, &child) in next.iter().enumerate().filter(|it| *it.1 != FALSE) {
                    choices[choice] = true;
                    furthest = furthest.max(self.test(child).map_or(usize::MAX, |it| it.0.index()));
                }
            }
            required.extend(choices.contains(&false).then_some((dimension, choices)));
        }
        required
    }

    fn test(&self, node: Node) -> Option<(Dimension, &[Node])> {
        match &self.diagram.nodes()[node] {
            DiagramNode::Test { dimension, next } => Some((*dimension, next)),
            DiagramNode::Leaf(_) => None,
        }
    }

    fn child(&self, node: Node, dimension: Dimension, choice: usize) -> Node {
        self.test(node).filter(|test| test.0 == dimension).map_or(node, |(_, next)| next[choice])
    }

    /// Pays for a step, and gives the first dimension that either node tests, with its number of choices.
    fn step(&mut self, left: Node, right: Node) -> Option<(Dimension, usize)> {
        self.fuel = self.fuel.checked_sub(1)?;
        let tests = [left, right].into_iter().filter_map(|node| self.test(node));
        tests.map(|(dimension, next)| (dimension, next.len())).min()
    }

    /// Whether some configuration of `on` and one of `off` differ in nothing but `dimension`.
    pub fn hinges_on(
        &mut self,
        dimension: Dimension,
        on: Node,
        off: Node,
        seen: &mut FxHashSet<(Node, Node)>,
    ) -> Option<bool> {
        if on.min(off) == FALSE || !seen.insert((on, off)) {
            return Some(false);
        }
        let (first, count) = self.step(on, off)?;
        for choice in (0..count).filter(|_| first <= dimension) {
            let [on_next, off_next] = [on, off].map(|node| self.child(node, first, choice));
            if first < dimension && self.hinges_on(dimension, on_next, off_next, seen)? {
                return Some(true);
            }
            for other in (0..count).filter(|other| first == dimension && *other != choice) {
                if self.meets(on_next, self.child(off, first, other))? {
                    return Some(true);
                }
            }
        }
        Some(false)
    }

    fn apply(&mut self, operation: Operation, left: Node, right: Node) -> Option<Node> {
        use Operation::{And, Minus, Or};
        match (operation, left, right) {
            (And | Minus, FALSE, _) | (Minus, _, TRUE) => return Some(FALSE),
            (Or, TRUE, _) => return Some(TRUE),
            (And, TRUE, rest) | (Or, FALSE, rest) | (Minus, rest, FALSE) => return Some(rest),
            _ if left == right => return Some(if operation == Minus { FALSE } else { left }),
            _ => {}
        }
        if let Some(&known) = self.results.get(&(operation, left, right)) {
            return Some(known);
        }
        let (dimension, count) = self.step(left, right)?;
        let next = (0..count).map(|choice| {
            let [left, right] = [left, right].map(|node| self.child(node, dimension, choice));
            match operation {
                And => self.and(left, right),
                Or => self.or(left, right),
                Minus => self.minus(left, right),
            }
        });
        let next = next.collect::<Option<_>>()?;
        let result = self.diagram.test(dimension, next);
        self.results.insert((operation, left, right), result);
        Some(result)
    }
}
