//! The thread's table of diagrams: equal conditions get equal handles, and operations are remembered.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use biodivine_lib_bdd::{Bdd, BddNode, BddPointer, BddVariable, op_function};
use rustc_hash::FxHashMap;

use crate::{Cond, Dimension};

/// The most nodes in one condition. A larger result is replaced by an unknown.
pub const MAX_NODES: usize = 100_000;
/// The [`effort`] at which the caller should give up. The store counts as full from half of it on.
pub const MAX_EFFORT: usize = 60_000_000;
/// Once the store holds this many nodes, only results of [`MAX_NODES_WHEN_FULL`] are kept.
const FULL_STORE: usize = 12_000_000;
const MAX_NODES_WHEN_FULL: usize = 32;
const VARIABLES: u16 = 60_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    And,
    Or,
    Minus,
}

/// A dimension of `n` choices owns `n - 1` variables: choice `i` is "variable `i` is the first true one",
/// and choice 0 is "none is true". Every assignment then means a choice, so no side constraint is needed.
pub(crate) struct Layout {
    pub variables: Range<usize>,
    pub doubt: Option<Rc<str>>,
}

pub(crate) struct Store {
    diagrams: Vec<Rc<Bdd>>,
    handles: FxHashMap<Rc<Bdd>, Cond>,
    results: FxHashMap<(Operation, Cond, Cond), Cond>,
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
            handles: FxHashMap::default(),
            results: FxHashMap::default(),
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
        if let Some(&known) = self.handles.get(&diagram) {
            return known;
        }
        let handle = Cond(self.diagrams.len() as u32);
        let diagram = Rc::new(diagram);
        self.nodes += diagram.size();
        self.diagrams.push(diagram.clone());
        self.handles.insert(diagram, handle);
        handle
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
        let is_full = self.nodes >= FULL_STORE || self.effort >= MAX_EFFORT / 2;
        let limit = if is_full { MAX_NODES_WHEN_FULL } else { MAX_NODES };
        let (left, right) = (&self.diagrams[left.0 as usize], &self.diagrams[right.0 as usize]);
        let result = match operation {
            Operation::And => Bdd::binary_op_with_limit(limit, left, right, op_function::and),
            Operation::Or => Bdd::binary_op_with_limit(limit, left, right, op_function::or),
            Operation::Minus => Bdd::binary_op_with_limit(limit, left, right, op_function::and_not),
        };
        let visited = left.size() + right.size() + result.as_ref().map_or(limit, Bdd::size);
        self.effort += visited;
        self.budget = self.budget.saturating_sub(visited);
        let result = match result {
            Some(diagram) => self.intern(diagram),
            None => {
                self.unknown(&format!("the condition outgrew the limit of {limit} diagram nodes"))
            }
        };
        self.results.insert(key, result);
        result
    }

    /// The dimension and choice that a variable stands for.
    pub fn meaning(&self, variable: BddVariable) -> (Dimension, usize) {
        let dimension = self.owners[variable.to_index()];
        (dimension, variable.to_index() - self.layouts[dimension.index()].variables.start + 1)
    }
}
