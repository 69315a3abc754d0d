use std::collections::BTreeSet;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not, Sub, SubAssign};
use std::rc::Rc;

use biodivine_lib_bdd::{Bdd, BddVariable, op_function};

use crate::store::{self, Operation};
use crate::{Configuration, Dimension};

/// A set of configurations. Equal sets are equal handles. `&`, `|`, `-` and `!` combine them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cond(pub(crate) u32);

impl Cond {
    pub const FALSE: Cond = Cond(0);
    pub const TRUE: Cond = Cond(1);

    /// A fresh stand-in for a test that cannot be decided. See [`Cond::possibly`] and [`Cond::surely`].
    pub fn unknown(reason: &str) -> Cond {
        store::with(|store| store.unknown(reason))
    }

    /// Whether this thread ran out of variables, after which its conditions cannot be trusted.
    pub fn exhausted() -> bool {
        store::with(|store| store.exhausted())
    }

    pub fn is_true(self) -> bool {
        self == Cond::TRUE
    }

    pub fn is_false(self) -> bool {
        self == Cond::FALSE
    }

    pub fn implies(self, other: Cond) -> bool {
        match (self, other) {
            (Cond::FALSE, _) | (_, Cond::TRUE) => true,
            (Cond::TRUE, _) | (_, Cond::FALSE) => false,
            _ if self == other => true,
            _ => !store::with(|store| store.is_satisfiable(Operation::Minus, self, other)),
        }
    }

    pub fn intersects(self, other: Cond) -> bool {
        match (self.min(other), self.max(other)) {
            (Cond::FALSE, _) => false,
            (Cond::TRUE, _) => true,
            (first, second) if first == second => true,
            (first, second) => {
                store::with(|store| store.is_satisfiable(Operation::And, first, second))
            }
        }
    }

    /// The union, joined pairwise so that many small conditions cost little more than their sum.
    pub fn any(conds: impl IntoIterator<Item = Cond>) -> Cond {
        let parts: Vec<Cond> = conds.into_iter().filter(|cond| !cond.is_false()).collect();
        let union = union(&parts);
        if parts.len() > 2 {
            store::with(|store| store.note_union(&parts, union));
        }
        union
    }

    pub fn all(conds: impl IntoIterator<Item = Cond>) -> Cond {
        !Cond::any(conds.into_iter().map(Not::not))
    }

    /// The number of nodes in the diagram: a measure of how involved the condition is.
    pub fn size(self) -> usize {
        store::with(|store| store.diagram(self).size())
    }

    /// The dimensions that the condition depends on, unknowns included.
    pub fn dimensions(self) -> BTreeSet<Dimension> {
        store::with(|store| {
            let diagram = store.diagram(self);
            diagram.pointers().skip(2).map(|node| store.meaning(diagram.var_of(node)).0).collect()
        })
    }

    /// The unknowns that the condition depends on. With none, it is exact.
    pub fn doubts(self) -> Vec<Dimension> {
        self.dimensions().into_iter().filter(|dimension| dimension.doubt().is_some()).collect()
    }

    /// The limit that made a part of the condition unknown, if one did.
    pub fn outgrown(self) -> Option<Rc<str>> {
        let mut reasons = self.dimensions().into_iter().filter_map(Dimension::doubt);
        reasons.find(|reason| reason.starts_with(store::OUTGREW))
    }

    /// Where the condition holds for some outcome of its unknowns.
    pub fn possibly(self) -> Cond {
        self.exists(&self.doubts())
    }

    /// Where the condition holds for every outcome of its unknowns.
    pub fn surely(self) -> Cond {
        self.for_all(&self.doubts())
    }

    /// Where some choice in `dimensions` makes the condition hold.
    pub fn exists(self, dimensions: &[Dimension]) -> Cond {
        if dimensions.is_empty() || self.is_true() || self.is_false() {
            return self;
        }
        store::with(|store| {
            let variables = dimensions
                .iter()
                .flat_map(|dimension| store.layouts[dimension.index()].variables.clone());
            let variables: Vec<BddVariable> = variables.map(BddVariable::from_index).collect();
            let projected = store.diagram(self).exists(&variables);
            canonical(store, &projected)
        })
    }

    /// Where every choice in `dimensions` makes the condition hold.
    pub fn for_all(self, dimensions: &[Dimension]) -> Cond {
        if dimensions.is_empty() { self } else { !(!self).exists(dimensions) }
    }

    /// What is left of the condition once these choices are made.
    pub fn given(self, choices: impl IntoIterator<Item = (Dimension, usize)>) -> Cond {
        let (dimensions, made): (Vec<Dimension>, Vec<Cond>) = choices
            .into_iter()
            .map(|(dimension, choice)| (dimension, dimension.is(choice)))
            .unzip();
        (self & Cond::all(made)).exists(&dimensions)
    }

    /// What is left of the condition with these dimensions at their baselines.
    pub fn at_baseline(self, dimensions: &[Dimension]) -> Cond {
        let own = self.dimensions();
        self.given(dimensions.iter().filter(|it| own.contains(it)).map(|&dimension| (dimension, 0)))
    }

    /// Whether the condition holds in one configuration. Unknowns that it does not name count as false.
    pub fn holds(self, configuration: &Configuration) -> bool {
        store::with(|store| {
            let diagram = store.diagram(self);
            let mut node = diagram.root_pointer();
            while !node.is_terminal() {
                let (dimension, choice) = store.meaning(diagram.var_of(node));
                let chosen = configuration.get(&dimension) == Some(&choice);
                node = if chosen { diagram.high_link_of(node) } else { diagram.low_link_of(node) };
            }
            node.is_one()
        })
    }

    /// The configuration in which the condition holds at the least total cost. Baseline choices are free.
    pub fn cheapest(self, cost: impl Fn(Dimension, usize) -> u64) -> Option<Configuration> {
        let diagram = store::with(|store| store.diagram(self));
        let meaning = |node| store::with(|store| store.meaning(diagram.var_of(node)));
        // Children come before their parents, so one pass finds every node's cost.
        let mut best: Vec<Option<(u64, bool)>> = vec![None, Some((0, false))];
        for node in diagram.pointers().skip(2) {
            let (dimension, choice) = meaning(node);
            let low = best[diagram.low_link_of(node).to_index()].map(|(total, _)| (total, false));
            let high = best[diagram.high_link_of(node).to_index()]
                .map(|(total, _)| (total.saturating_add(cost(dimension, choice)), true));
            best.push(low.into_iter().chain(high).min());
        }
        let mut configuration = Configuration::new();
        let mut node = diagram.root_pointer();
        while !node.is_one() {
            let (_, take) = best[node.to_index()]?;
            if take {
                configuration.extend([meaning(node)]);
            }
            node = if take { diagram.high_link_of(node) } else { diagram.low_link_of(node) };
        }
        Some(configuration)
    }

    fn apply(self, operation: Operation, other: Cond) -> Cond {
        store::with(|store| store.apply(operation, self, other))
    }
}

fn union(parts: &[Cond]) -> Cond {
    match parts {
        [] => Cond::FALSE,
        [only] => *only,
        _ => {
            let (earlier, later) = parts.split_at(parts.len().next_power_of_two() / 2);
            union(earlier) | union(later)
        }
    }
}

/// Only binary operations promise the node order that interning relies on.
fn canonical(store: &mut store::Store, diagram: &Bdd) -> Cond {
    let ordered = Bdd::binary_op(diagram, &store.diagram(Cond::TRUE), op_function::and);
    store.intern(ordered)
}

impl From<bool> for Cond {
    fn from(truth: bool) -> Cond {
        Cond(truth.into())
    }
}

impl BitAnd for Cond {
    type Output = Cond;
    #[inline]
    fn bitand(self, other: Cond) -> Cond {
        match (self.min(other), self.max(other)) {
            (Cond::FALSE, _) => Cond::FALSE,
            (Cond::TRUE, rest) => rest,
            (first, second) if first == second => first,
            (first, second) => first.apply(Operation::And, second),
        }
    }
}

impl BitOr for Cond {
    type Output = Cond;
    #[inline]
    fn bitor(self, other: Cond) -> Cond {
        match (self.min(other), self.max(other)) {
            (Cond::FALSE, rest) => rest,
            (Cond::TRUE, _) => Cond::TRUE,
            (first, second) if first == second => first,
            (first, second) => first.apply(Operation::Or, second),
        }
    }
}

impl Sub for Cond {
    type Output = Cond;
    #[inline]
    fn sub(self, other: Cond) -> Cond {
        match (self, other) {
            (_, Cond::FALSE) => self,
            (Cond::FALSE, _) | (_, Cond::TRUE) => Cond::FALSE,
            _ if self == other => Cond::FALSE,
            _ => self.apply(Operation::Minus, other),
        }
    }
}

impl Not for Cond {
    type Output = Cond;
    #[inline]
    fn not(self) -> Cond {
        Cond::TRUE - self
    }
}

impl BitAndAssign for Cond {
    fn bitand_assign(&mut self, other: Cond) {
        *self = *self & other;
    }
}

impl BitOrAssign for Cond {
    fn bitor_assign(&mut self, other: Cond) {
        *self = *self | other;
    }
}

impl SubAssign for Cond {
    fn sub_assign(&mut self, other: Cond) {
        *self = *self - other;
    }
}
