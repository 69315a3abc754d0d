//! The thread's dimensions and conditions, and the limits on the work that they may take.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::handle::StoreId;
use crate::node::{FALSE, Level, Node, Operation, TRUE, Task};
use crate::table::{Removal, Table};

/// The most diagram nodes that one operation visits. Beyond that, an operand is replaced by an unknown.
pub const MAX_NODES: usize = 100_000;
/// The [`effort`] at which the caller should give up. The store counts as full from half of it on.
pub const MAX_EFFORT: usize = 30_000_000;

/// Once the store holds this many edges, an operation may only visit [`MAX_NODES_WHEN_FULL`].
const FULL_STORE: usize = 10_000_000;
const MAX_NODES_WHEN_FULL: usize = 128;
const MAX_NODES_WHEN_COARSE: usize = 4096;
/// A shorter operation costs little more than noting what follows from it.
const WORTH_NOTING: usize = 6;
/// A union of so many parts takes long to compare with one of them, so they are never forgotten.
const MANY_PARTS: usize = 24;

/// The most choices of all dimensions together, their baselines left out.
const MAX_CHOICES: usize = 60_000;

pub(crate) struct DimensionEntry {
    pub choices: usize,
    pub unknown: Option<Unknown>,
}

/// Why a dimension stands for something undecided.
pub(crate) struct Unknown {
    pub reason: Rc<str>,
    /// Whether it takes the place of a condition that outgrew a limit.
    pub is_stand_in: bool,
}

/// What a walk through a condition's diagram finds.
pub(crate) struct Summary {
    pub size: usize,
    /// In order.
    pub dimensions: Vec<Level>,
}

#[derive(Default)]
pub(crate) struct Store {
    pub table: Table,
    pub dimensions: Vec<DimensionEntry>,
    choices: usize,
    pub first_unknown: Option<Level>,
    summaries: FxHashMap<Node, Rc<Summary>>,
    stand_ins: FxHashMap<Node, Node>,
    /// The results in which an unknown stands for an operand. They must stay the same.
    outgrown: FxHashMap<Task, Node>,
    /// Each large union with each of its parts.
    unions: FxHashSet<(Node, Node)>,
    is_coarse: bool,
    /// The effort from which operations are kept short.
    approximate_from: Option<usize>,
    /// The effort at which operations give up.
    deadline: Option<usize>,
    effort: usize,
}

thread_local! {
    static STORE: RefCell<Store> = RefCell::default();
}

pub(crate) fn with<T>(action: impl FnOnce(&mut Store) -> T) -> T {
    STORE.with_borrow_mut(action)
}

pub(crate) fn choices(dimension: Level) -> usize {
    with(|store| store.dimensions[dimension.index()].choices)
}

/// Forgets every dimension and condition of this thread. Using one that was made before panics.
pub fn reset() {
    StoreId::renew();
    with(|store| {
        let mut table = std::mem::take(&mut store.table);
        table.clear();
        *store = Store { table, ..Store::default() };
    });
}

/// Starts counting [`effort`] anew, for the next of several pieces of work that share their conditions.
pub fn renew_effort() {
    with(|store| store.effort = 0);
}

/// Keeps further operations short until the next reset, for work whose conditions need not be exact.
pub fn coarsen() {
    with(|store| store.is_coarse = true);
}

/// Whether so much work was done since the last reset that only short operations are exact.
pub fn is_full() -> bool {
    with(|store| store.is_full())
}

/// The operations made and the diagram nodes visited since the last reset.
pub fn effort() -> usize {
    with(|store| store.effort)
}

/// Runs `action`, which lowers its precision instead of going on for long: beyond this [`effort`], a large
/// condition becomes an unknown.
pub fn approximate_beyond<T>(effort: usize, action: impl FnOnce() -> T) -> T {
    with(|store| store.approximate_from = Some(store.effort + effort));
    let result = action();
    with(|store| store.approximate_from = None);
    result
}

/// Runs `action`, unless its operations on conditions take more [`effort`] than this. From then on they
/// all give false, so that it ends soon; it must keep none of its results elsewhere.
pub fn within_budget<T>(effort: usize, action: impl FnOnce() -> T) -> Option<T> {
    let (outer, start) =
        with(|store| (store.deadline.replace(store.effort.saturating_add(effort)), store.effort));
    let result = action();
    with(|store| {
        let is_in_time = !store.is_late();
        store.deadline = outer.map(|outer| outer.saturating_add(store.effort - start));
        is_in_time.then_some(result)
    })
}

impl Store {
    pub fn add_dimension(&mut self, choices: usize, unknown: Option<Unknown>) -> Option<Level> {
        self.choices =
            Some(self.choices + choices.saturating_sub(1)).filter(|it| *it <= MAX_CHOICES)?;
        self.dimensions.push(DimensionEntry { choices: choices.max(1), unknown });
        Some(Level(self.dimensions.len() as u32 - 1))
    }

    pub fn choice(&mut self, dimension: Level, choice: usize) -> Node {
        self.table
            .among((dimension, self.dimensions[dimension.index()].choices), |own| own == choice)
    }

    /// With every choice taken, the last dimension is shared; [`Store::exhausted`] then voids the results.
    pub fn unknown(&mut self, unknown: Unknown) -> Node {
        self.add_dimension(2, Some(unknown));
        let last = Level(self.dimensions.len().saturating_sub(1) as u32);
        self.first_unknown.get_or_insert(last);
        self.choice(last, 1)
    }

    fn is_full(&self) -> bool {
        self.table.edges() >= FULL_STORE || self.effort >= MAX_EFFORT / 2
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| self.effort >= deadline)
    }

    pub fn as_unknown(&self, dimension: Level) -> Option<&Unknown> {
        self.dimensions[dimension.index()].unknown.as_ref()
    }

    /// Those that a diagram tests, in order.
    pub fn unknowns(&mut self, root: Node) -> Vec<Level> {
        if self.first_unknown.is_none_or(|first| !self.table.reaches(root, first)) {
            return Vec::new();
        }
        let summary = self.summary(root);
        summary.dimensions.iter().copied().filter(|it| self.as_unknown(*it).is_some()).collect()
    }

    pub fn exhausted(&self) -> bool {
        self.choices >= MAX_CHOICES
    }

    /// Gives the table this many steps for an action, and counts those that it takes.
    fn within<T>(
        &mut self,
        steps: usize,
        action: impl FnOnce(&mut Table) -> Option<T>,
    ) -> Option<T> {
        self.table.fuel = steps;
        let result = action(&mut self.table);
        self.effort += 1 + (steps - self.table.fuel);
        result
    }

    pub fn apply(&mut self, task: Task) -> Node {
        if self.is_late() { FALSE } else { self.finish(task) }
    }

    fn finish(&mut self, task: Task) -> Node {
        if let Some(known) = self.outgrown.get(&task).copied().or_else(|| self.of_union(task)) {
            return known;
        }
        let limit = match (
            self.is_full() || self.approximate_from.is_some_and(|from| self.effort > from),
            self.is_coarse,
        ) {
            (true, _) => MAX_NODES_WHEN_FULL,
            (false, true) => MAX_NODES_WHEN_COARSE,
            (false, false) => MAX_NODES,
        };
        if let Some(result) = self.within(limit, |table| table.apply(task)) {
            if limit - self.table.fuel >= WORTH_NOTING {
                self.note_consequences(task, result);
            }
            return result;
        }
        let (operation, left, right) = task;
        let result = match self.summary(left).size >= self.summary(right).size {
            true => (operation, self.stand_in(left, limit), right),
            false => (operation, left, self.stand_in(right, limit)),
        };
        let result = self.finish(result);
        self.outgrown.insert(task, result);
        result
    }

    /// The unknown that takes the place of a large condition. It is always the same one, so that the two
    /// sides of a branch still exclude each other.
    fn stand_in(&mut self, node: Node, limit: usize) -> Node {
        if let Some(&known) = self.stand_ins.get(&node) {
            return known;
        }
        let reason = format!("the condition outgrew the limit of {limit} diagram nodes").into();
        let unknown = self.unknown(Unknown { reason, is_stand_in: true });
        self.stand_ins.insert(node, unknown);
        unknown
    }

    pub fn summary(&mut self, root: Node) -> Rc<Summary> {
        let Store { summaries, table, .. } = self;
        let summary = summaries.entry(root).or_insert_with(|| {
            let nodes = table.below(root);
            let mut dimensions: Vec<Level> =
                nodes.iter().filter_map(|it| Some(table.test(*it)?.0)).collect();
            dimensions.sort_unstable();
            dimensions.dedup();
            dimensions.shrink_to_fit();
            Summary { size: nodes.len() + 2, dimensions }.into()
        });
        summary.clone()
    }

    /// Whether the result of an operation holds anywhere. If that takes too long to tell, it may.
    pub fn is_satisfiable(&mut self, task: Task) -> bool {
        match self.of_union(task) {
            _ if self.is_late() => false,
            Some(known) => known != FALSE,
            None => {
                self.within(100 * MAX_NODES, |table| table.is_satisfiable(task)).unwrap_or(true)
            }
        }
    }

    /// The result is always exact, since callers rely on the dimensions being gone.
    pub fn remove(&mut self, root: Node, mut removals: Vec<(Level, Removal)>) -> Node {
        removals.sort_by_key(|it| it.0);
        let Some((first, last)) = removals.first().zip(removals.last()) else { return root };
        let removal = |dimension| {
            Some(removals[removals.binary_search_by_key(&dimension, |it| it.0).ok()?].1)
        };
        let remove = |table: &mut Table| {
            table.remove(root, (first.0, last.0), &removal, &mut FxHashMap::default())
        };
        self.within(usize::MAX, remove).unwrap_or(TRUE)
    }

    /// A result is mostly compared with its operands next.
    fn note_consequences(&mut self, (operation, left, right): Task, result: Node) {
        match operation {
            Operation::Minus if left == TRUE => {
                self.table.cache.note((operation, left, result), right)
            }
            Operation::Minus => self.note_part(result, left),
            Operation::And => [left, right].into_iter().for_each(|it| self.note_part(result, it)),
            Operation::Or => [left, right].into_iter().for_each(|it| self.note_part(it, result)),
        }
    }

    /// Spares the operations that would narrow each part to its large union.
    pub fn note_union(&mut self, parts: impl ExactSizeIterator<Item = Node>, union: Node) {
        if !self.is_late() && self.outgrown.is_empty() {
            match parts.len() >= MANY_PARTS {
                true => self.unions.extend(parts.map(|part| (union, part))),
                false => parts.for_each(|part| self.note_part(part, union)),
            }
        }
    }

    fn of_union(&self, (operation, left, right): Task) -> Option<Node> {
        match operation {
            Operation::And if self.unions.contains(&(left, right)) => Some(right),
            Operation::And => self.unions.contains(&(right, left)).then_some(left),
            Operation::Minus => self.unions.contains(&(right, left)).then_some(FALSE),
            Operation::Or => None,
        }
    }

    fn note_part(&mut self, part: Node, whole: Node) {
        self.table.cache.note((Operation::And, part, whole), part);
        self.table.cache.note((Operation::Minus, part, whole), FALSE);
    }
}
