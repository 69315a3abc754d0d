//! Decision diagrams that share their nodes, so that equal sets of configurations are one node.

use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use crate::cache::ResultCache;
use crate::node::{FALSE, Level, MIXER, Node, Operation, TRUE, Task, evident};
use crate::samples::{Samples, Truths};

/// What the two leaves have for a dimension, since they come after every test.
const LEAF: Level = Level(u32::MAX);

#[derive(Debug)]
struct Test {
    dimension: Level,
    /// The last dimension that is tested here or below.
    deepest: Level,
    /// A child for each choice, among the table's edges.
    next: Range<u32>,
    truths: Truths,
}

#[derive(Debug)]
pub(crate) struct Table {
    tests: Vec<Test>,
    edges: Vec<Node>,
    /// Each node with its hash.
    unique: HashTable<(Node, u32)>,
    /// The children of the nodes that are being made, innermost last.
    pending: Vec<Node>,
    /// For each node, the last walk that came by.
    visits: Vec<u32>,
    walks: u32,
    pub cache: ResultCache,
    samples: Samples,
    /// The steps that are left. An operation that needs more gives `None`.
    pub fuel: usize,
}

impl Default for Table {
    fn default() -> Table {
        let leaf = |truths| Test { dimension: LEAF, deepest: Level(0), next: 0..0, truths };
        let (edges, unique, pending, visits, walks, cache, samples, fuel) = Default::default();
        let tests = vec![leaf(0), leaf(Truths::MAX)];
        Table { tests, edges, unique, pending, visits, walks, cache, samples, fuel }
    }
}

/// The table wants its hashes to differ in their highest bits too.
fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(MIXER)
}

impl Table {
    /// Keeps the memory, since the next run needs about as much and fresh pages are slow to come by.
    pub fn clear(&mut self) {
        self.tests.truncate(TRUE as usize + 1);
        self.edges.clear();
        self.unique.clear();
        self.cache.clear();
        self.samples.clear();
    }

    /// A measure of the memory in use.
    pub fn edges(&self) -> usize {
        self.edges.len()
    }

    /// The dimension that a node tests, and its child for each choice. `None` for a leaf.
    pub fn test(&self, node: Node) -> Option<(Level, &[Node])> {
        let Test { dimension, next, .. } = &self.tests[node as usize];
        (node > TRUE).then(|| (*dimension, &self.edges[next.start as usize..next.end as usize]))
    }

    /// Whether the node or one below it tests this dimension or a later one.
    pub fn reaches(&self, node: Node, dimension: Level) -> bool {
        node > TRUE && self.tests[node as usize].deepest >= dimension
    }

    #[inline]
    pub fn child(&self, node: Node, dimension: Level, choice: usize) -> Node {
        let test = &self.tests[node as usize];
        if test.dimension == dimension {
            self.edges[test.next.start as usize + choice]
        } else {
            node
        }
    }

    /// The node that tests a dimension, unless all choices lead to the same. `next` gives each child.
    #[inline]
    pub fn node(
        &mut self,
        (dimension, choices): (Level, usize),
        mut next: impl FnMut(&mut Table, usize) -> Option<Node>,
    ) -> Option<Node> {
        let start = self.pending.len();
        let children = (0..choices).try_for_each(|choice| {
            let child = next(self, choice)?;
            self.pending.push(child);
            Some(())
        });
        let node = children.map(|()| self.intern(dimension, start));
        self.pending.truncate(start);
        node
    }

    /// Where the dimension makes one of the marked choices.
    pub fn among(&mut self, dimension: (Level, usize), is_in: impl Fn(usize) -> bool) -> Node {
        self.node(dimension, |_, choice| Some(is_in(choice).into())).unwrap_or(FALSE)
    }

    fn intern(&mut self, dimension: Level, start: usize) -> Node {
        let Table { tests, edges, unique, pending, cache, samples, .. } = self;
        let next = &pending[start..];
        if next.iter().all(|child| *child == next[0]) {
            return next[0];
        }
        let hash = (next.iter().fold(spread(dimension.0), |hash, child| {
            (hash.rotate_left(23) ^ u64::from(*child)).wrapping_mul(MIXER)
        }) >> 32) as u32;
        let is_it = |&(node, own_hash): &(Node, u32)| {
            own_hash == hash && {
                let test = &tests[node as usize];
                test.dimension == dimension
                    && edges[test.next.start as usize..]
                        .iter()
                        .zip(next)
                        .all(|(own, child)| own == child)
            }
        };
        let entry = unique.entry(spread(hash), is_it, |it| spread(it.1));
        let new = || {
            let deepest =
                next.iter().map(|it| tests[*it as usize].deepest).fold(dimension, Ord::max);
            let truths = (next.iter().zip(samples.choosing(dimension, next.len())))
                .fold(0, |all, (child, choosing)| all | tests[*child as usize].truths & choosing);
            let first = edges.len() as u32;
            edges.extend_from_slice(next);
            tests.push(Test { dimension, deepest, next: first..edges.len() as u32, truths });
            cache.make_room(tests.len());
            (tests.len() as Node - 1, hash)
        };
        entry.or_insert_with(new).get().0
    }

    /// Pays for a step, and gives the first dimension that either node tests, with its number of choices.
    #[inline]
    pub fn step(&mut self, left: Node, right: Node) -> Option<(Level, usize)> {
        let (left, right) = (&self.tests[left as usize], &self.tests[right as usize]);
        let first = if left.dimension < right.dimension { left } else { right };
        self.fuel = self.fuel.checked_sub(first.next.len().div_ceil(4))?;
        Some((first.dimension, first.next.len()))
    }

    #[inline]
    pub fn apply(&mut self, task: Task) -> Option<Node> {
        evident(task).or_else(|| self.cache.result(task)).or_else(|| self.compute(task))
    }

    fn compute(&mut self, task: Task) -> Option<Node> {
        let (operation, left, right) = task;
        let first = self.step(left, right)?;
        let result = self.node(first, |table, choice| {
            table.apply((
                operation,
                table.child(left, first.0, choice),
                table.child(right, first.0, choice),
            ))
        })?;
        self.cache.note(task, result);
        Some(result)
    }

    /// Whether the result holds anywhere. Unlike [`Table::apply`], it stops at the first configuration.
    pub fn is_satisfiable(&mut self, task: Task) -> Option<bool> {
        let (operation, left, right) = task;
        let [own, others] = [left, right].map(|it| self.tests[it as usize].truths);
        if own & (if operation == Operation::Minus { !others } else { others }) != 0 {
            return Some(true);
        }
        let known = evident(task).map(|it| it != FALSE).or_else(|| self.cache.is_satisfiable(task));
        if known.is_some() || left == TRUE {
            return known.or(Some(true));
        }
        let (dimension, choices) = self.step(left, right)?;
        for choice in 0..choices {
            let (left, right) =
                (self.child(left, dimension, choice), self.child(right, dimension, choice));
            if self.is_satisfiable((operation, left, right))? {
                self.cache.note_satisfiable(task);
                return Some(true);
            }
        }
        self.cache.note(task, FALSE);
        Some(false)
    }

    /// The tests of a diagram, children first.
    pub fn below(&mut self, root: Node) -> Vec<Node> {
        self.visits.resize(self.tests.len(), 0);
        self.walks += 1;
        let mut nodes = Vec::new();
        self.walk(root, &mut nodes);
        nodes
    }

    fn walk(&mut self, node: Node, nodes: &mut Vec<Node>) {
        if node > TRUE
            && std::mem::replace(&mut self.visits[node as usize], self.walks) != self.walks
        {
            for edge in self.tests[node as usize].next.clone() {
                self.walk(self.edges[edge as usize], nodes);
            }
            nodes.push(node);
        }
    }

    /// The diagram without the tests of some dimensions, which all lie within `span`.
    pub fn remove(
        &mut self,
        root: Node,
        span: (Level, Level),
        removal: &impl Fn(Level) -> Option<Removal>,
        done: &mut FxHashMap<Node, Node>,
    ) -> Option<Node> {
        if !self.reaches(root, span.0) || self.tests[root as usize].dimension > span.1 {
            return Some(root);
        }
        if let Some(&known) = done.get(&root) {
            return Some(known);
        }
        let (dimension, choices) = self.step(root, root)?;
        let mut next = |table: &mut Table, choice| {
            table.remove(table.child(root, dimension, choice), span, removal, done)
        };
        let result = match removal(dimension) {
            None => self.node((dimension, choices), next)?,
            Some(Removal::Choose(choice)) if choice < choices => next(self, choice)?,
            Some(Removal::Choose(_)) => FALSE,
            Some(Removal::Join(operation)) => {
                let first = next(self, 0)?;
                (1..choices).try_fold(first, |joined, choice| {
                    let child = next(self, choice)?;
                    self.apply((operation, joined, child))
                })?
            }
        };
        done.insert(root, result);
        Some(result)
    }
}

/// What takes the place of a test.
#[derive(Clone, Copy)]
pub(crate) enum Removal {
    Choose(usize),
    /// Its children, joined by this operation.
    Join(Operation),
}
