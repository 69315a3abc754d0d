//! The thread's table of diagrams: equal conditions get equal handles, and operations are remembered.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use biodivine_lib_bdd::{Bdd, BddNode, BddPointer, BddVariable, op_function};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::samples::{self, Samples};
use crate::{Cond, Dimension};

/// The most nodes in one condition. For a larger result, an operand is replaced by an unknown.
pub const MAX_NODES: usize = 100_000;
/// The [`effort`] at which the caller should give up. The store counts as full from half of it on.
pub const MAX_EFFORT: usize = 60_000_000;
/// Once the store holds this many nodes, only results of [`MAX_NODES_WHEN_FULL`] are kept.
const FULL_STORE: usize = 12_000_000;
const MAX_NODES_WHEN_FULL: usize = 128;
const MAX_NODES_WHEN_COARSE: usize = 4096;
/// On smaller diagrams an operation costs little more than remembering its result.
const WORTH_NOTING: usize = 12;
pub(crate) const OUTGREW: &str = "the condition outgrew";
const TERMINALS: usize = 2;
const VARIABLES: u16 = 60_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    And,
    Or,
    Minus,
}

type Task = (Operation, Cond, Cond);

/// A dimension of `n` choices owns `n - 1` variables: choice `i` is "variable `i` is the first true one",
/// and choice 0 is "none is true". Every assignment then means a choice, so no side constraint is needed.
pub(crate) struct Layout {
    pub variables: Range<usize>,
    pub doubt: Option<Rc<str>>,
}

pub(crate) struct Store {
    diagrams: Vec<Rc<Bdd>>,
    samples: Vec<Samples>,
    handles: FxHashMap<Rc<Bdd>, Cond>,
    results: FxHashMap<Task, Cond>,
    satisfiable: FxHashSet<Task>,
    stand_ins: FxHashMap<Cond, Cond>,
    /// The most nodes in a result, while the store is not full.
    limit: usize,
    nodes: usize,
    /// The nodes that operations may still visit. At zero they give up.
    budget: usize,
    effort: usize,
    pub layouts: Vec<Layout>,
    pub owners: Vec<Dimension>,
}

thread_local! {
    static STORE: RefCell<Store> = RefCell::new(Store::new());
}

pub(crate) fn with<T>(action: impl FnOnce(&mut Store) -> T) -> T {
    STORE.with_borrow_mut(action)
}

/// Forgets every dimension and condition of this thread. Handles made before must not be used again.
pub fn reset() {
    STORE.set(Store::new());
}

/// Keeps further results small until the next reset, for work whose conditions need not be exact.
pub fn coarsen() {
    with(|store| store.limit = MAX_NODES_WHEN_COARSE);
}

/// Whether so much work was done since the last reset that only small results are exact.
pub fn is_full() -> bool {
    with(|store| store.is_full())
}

/// The operations made and the diagram nodes visited since the last reset.
pub fn effort() -> usize {
    with(|store| store.effort)
}

/// Runs `action`, unless its operations on conditions visit more than `nodes` diagram nodes. From then
/// on they all give false, so that it ends soon; it must keep none of its results elsewhere.
pub fn within_budget<T>(nodes: usize, action: impl FnOnce() -> T) -> Option<T> {
    let outer = with(|store| std::mem::replace(&mut store.budget, nodes));
    let result = action();
    with(|store| std::mem::replace(&mut store.budget, outer) > 0).then_some(result)
}

fn diagram_of(nodes: &[BddNode]) -> Bdd {
    Bdd::from_nodes(nodes).expect("terminals and single tests are well formed")
}

impl Store {
    fn new() -> Self {
        let mut store = Store {
            diagrams: Vec::new(),
            samples: Vec::new(),
            handles: FxHashMap::default(),
            results: FxHashMap::default(),
            satisfiable: FxHashSet::default(),
            stand_ins: FxHashMap::default(),
            limit: MAX_NODES,
            nodes: 0,
            budget: usize::MAX,
            effort: 0,
            layouts: Vec::new(),
            owners: Vec::new(),
        };
        store.intern(diagram_of(&[BddNode::mk_zero(VARIABLES)]));
        store.intern(diagram_of(&[BddNode::mk_zero(VARIABLES), BddNode::mk_one(VARIABLES)]));
        store
    }

    pub fn diagram(&self, cond: Cond) -> Rc<Bdd> {
        self.diagrams[cond.0 as usize].clone()
    }

    pub fn intern(&mut self, diagram: Bdd) -> Cond {
        let samples = samples::of(&diagram);
        self.intern_sampled(diagram, samples)
    }

    fn intern_sampled(&mut self, diagram: Bdd, samples: Samples) -> Cond {
        *self.handles.entry(Rc::new(diagram)).or_insert_with_key(|diagram| {
            self.nodes += diagram.size();
            self.diagrams.push(diagram.clone());
            self.samples.push(samples);
            Cond(self.diagrams.len() as u32 - 1)
        })
    }

    pub fn add_dimension(&mut self, choices: usize, doubt: Option<Rc<str>>) -> Option<Dimension> {
        let variables = self.owners.len()..self.owners.len() + choices.saturating_sub(1);
        if variables.end > usize::from(VARIABLES) {
            return None;
        }
        let dimension = Dimension(self.layouts.len() as u32);
        self.owners.resize(variables.end, dimension);
        self.layouts.push(Layout { variables, doubt });
        Some(dimension)
    }

    pub fn variable(&mut self, index: usize) -> Cond {
        let test =
            BddNode::mk_node(BddVariable::from_index(index), BddPointer::zero(), BddPointer::one());
        self.intern(diagram_of(&[BddNode::mk_zero(VARIABLES), BddNode::mk_one(VARIABLES), test]))
    }

    /// With every variable taken, the last one is shared; [`Cond::exhausted`] then voids the results.
    pub fn unknown(&mut self, reason: &str) -> Cond {
        self.add_dimension(2, Some(reason.into()));
        self.variable(self.owners.len().saturating_sub(1))
    }

    fn is_full(&self) -> bool {
        self.nodes >= FULL_STORE || self.effort >= MAX_EFFORT / 2
    }

    pub fn exhausted(&self) -> bool {
        self.owners.len() >= usize::from(VARIABLES)
    }

    pub fn apply(&mut self, operation: Operation, left: Cond, right: Cond) -> Cond {
        let key = (operation, left, right);
        self.effort += 1;
        if let Some(&known) = self.results.get(&key) {
            return known;
        }
        if self.budget == 0 {
            return Cond::FALSE;
        }
        let limit = if self.is_full() { MAX_NODES_WHEN_FULL } else { self.limit };
        let result = match self.combine(key, limit) {
            Some(diagram) => {
                let result = self.intern_sampled(diagram, self.sampled(key));
                self.note_consequences(key, result);
                result
            }
            None => {
                let (left, right) = match self.size(left) >= self.size(right) {
                    true => (self.stand_in(left, limit), right),
                    false => (left, self.stand_in(right, limit)),
                };
                // An operation that was begun is finished, since its result is remembered.
                let budget = std::mem::replace(&mut self.budget, usize::MAX);
                let result = self.apply(operation, left, right);
                self.budget = budget;
                result
            }
        };
        self.results.insert(key, result);
        result
    }

    /// The unknown that takes the place of a large condition. It is always the same one, so that the two
    /// sides of a branch still exclude each other.
    fn stand_in(&mut self, cond: Cond, limit: usize) -> Cond {
        if let Some(&known) = self.stand_ins.get(&cond) {
            return known;
        }
        let unknown = self.unknown(&format!("{OUTGREW} the limit of {limit} diagram nodes"));
        self.stand_ins.insert(cond, unknown);
        unknown
    }

    fn size(&self, cond: Cond) -> usize {
        self.diagrams[cond.0 as usize].size()
    }

    /// Whether the result of an operation holds anywhere. Mostly a sample shows that. If not, the operation
    /// is stopped at its first node.
    pub fn is_satisfiable(&mut self, operation: Operation, left: Cond, right: Cond) -> bool {
        let task = (operation, left, right);
        self.effort += 1;
        if self.budget > 0 && self.sampled(task) != 0 {
            return true;
        }
        if let Some(known) = self.results.get(&task) {
            return !known.is_false();
        }
        if self.budget == 0 || self.satisfiable.contains(&task) {
            return self.budget > 0;
        }
        let is_empty = self.combine(task, TERMINALS).is_some_and(|diagram| diagram.is_false());
        if is_empty {
            self.results.insert(task, Cond::FALSE);
        } else {
            self.satisfiable.insert(task);
        }
        !is_empty
    }

    fn sampled(&self, (operation, left, right): Task) -> Samples {
        let (left, right) = (self.samples[left.0 as usize], self.samples[right.0 as usize]);
        match operation {
            Operation::And => left & right,
            Operation::Or => left | right,
            Operation::Minus => left & !right,
        }
    }

    fn combine(&mut self, (operation, left, right): Task, limit: usize) -> Option<Bdd> {
        let (left, right) = (&self.diagrams[left.0 as usize], &self.diagrams[right.0 as usize]);
        let result = match operation {
            Operation::And => Bdd::binary_op_with_limit(limit, left, right, op_function::and),
            Operation::Or => Bdd::binary_op_with_limit(limit, left, right, op_function::or),
            Operation::Minus => Bdd::binary_op_with_limit(limit, left, right, op_function::and_not),
        };
        // An operation that stops early has mostly just made room for its operands.
        let operands = left.size() + right.size();
        let visited = result.as_ref().map_or(operands / 4 + limit, |it| operands + it.size());
        self.effort += visited;
        self.budget = self.budget.saturating_sub(visited);
        result
    }

    /// A result is mostly compared with its operands next.
    fn note_consequences(&mut self, (operation, left, right): Task, result: Cond) {
        if self.size(result) < WORTH_NOTING {
            return;
        }
        match operation {
            Operation::Minus if left.is_true() => {
                self.results.insert((Operation::Minus, left, result), right);
            }
            Operation::Minus => self.note_part(result, left),
            Operation::And => [left, right].into_iter().for_each(|it| self.note_part(result, it)),
            Operation::Or => [left, right].into_iter().for_each(|it| self.note_part(it, result)),
        }
    }

    /// Spares the operations that would narrow each part to its large union.
    pub fn note_union(&mut self, parts: &[Cond], union: Cond) {
        if self.budget > 0 && self.size(union) >= WORTH_NOTING {
            parts.iter().for_each(|&part| self.note_part(part, union));
        }
    }

    fn note_part(&mut self, part: Cond, whole: Cond) {
        self.results.insert((Operation::And, part.min(whole), part.max(whole)), part);
        self.results.insert((Operation::Minus, part, whole), Cond::FALSE);
    }

    /// The dimension and choice that a variable stands for.
    pub fn meaning(&self, variable: BddVariable) -> (Dimension, usize) {
        let dimension = self.owners[variable.to_index()];
        (dimension, variable.to_index() - self.layouts[dimension.index()].variables.start + 1)
    }
}
