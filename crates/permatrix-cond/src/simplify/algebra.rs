//! Operations on whole dimensions, within a budget. Each gives `None` once the budget is spent.

use std::collections::BTreeSet;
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
    pub fn choices(&mut self, root: Node, dimension: Dimension) -> Option<Vec<bool>> {
        let alone = self.project(root, |other| other == dimension)?;
        let is_possible = |choice| self.child(alone, dimension, choice) != FALSE;
        Some((0..dimension.choices()).map(is_possible).collect())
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
        let mut outline = Outline { nodes: Vec::new(), dimensions: BTreeSet::new() };
        let (mut seen, mut waiting) = (FxHashSet::default(), vec![root]);
        while let Some(node) = waiting.pop() {
            if let Some((dimension, next)) = self.test(node).filter(|_| seen.insert(node)) {
                outline.nodes.push(node);
                outline.dimensions.insert(dimension);
                waiting.extend(next);
            }
        }
        outline.nodes.sort_unstable();
        self.outlines.entry(root).or_insert(Rc::new(outline)).clone()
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
        self.fuel = self.fuel.checked_sub(1)?;
        let tests = [left, right].into_iter().filter_map(|node| self.test(node));
        let (dimension, count) = tests.map(|(dimension, next)| (dimension, next.len())).min()?;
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
