//! Sets of configurations, and the operations on them.

use std::collections::BTreeSet;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not, Sub, SubAssign};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::dimension::{Configuration, Dimension, check_configuration};
use crate::handle::{Handle, StoreId};
use crate::node::{self, Level, Node, Operation};
use crate::store::{self, Unknown};
use crate::table::Removal;

/// A set of configurations. Equal sets are equal handles. `&`, `|`, `-` and `!` combine them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cond(Handle);

impl Cond {
    pub const FALSE: Cond = Cond(Handle::new(StoreId::ANY, node::FALSE));
    pub const TRUE: Cond = Cond(Handle::new(StoreId::ANY, node::TRUE));

    /// The handle of a node of this thread's store.
    #[inline]
    fn at(node: Node) -> Cond {
        Cond(Handle::new(if node > node::TRUE { StoreId::current() } else { StoreId::ANY }, node))
    }

    /// Panics on a condition of another store.
    #[inline]
    pub(crate) fn check(self) {
        self.0.store().check("condition");
    }

    #[inline]
    pub(crate) fn node(self) -> Node {
        self.check();
        self.0.number()
    }

    /// A fresh stand-in for a test that cannot be decided. See [`Cond::possibly`] and [`Cond::surely`].
    pub fn unknown(reason: &str) -> Cond {
        let unknown = Unknown { reason: reason.into(), is_stand_in: false };
        Cond::at(store::with(|store| store.unknown(unknown)))
    }

    /// Whether this thread ran out of dimensions, after which its conditions cannot be trusted.
    pub fn exhausted() -> bool {
        store::with(|store| store.exhausted())
    }

    #[inline]
    pub fn is_true(self) -> bool {
        self == Cond::TRUE
    }

    #[inline]
    pub fn is_false(self) -> bool {
        self == Cond::FALSE
    }

    #[inline]
    pub fn implies(self, other: Cond) -> bool {
        !self.is_satisfiable(Operation::Minus, other)
    }

    #[inline]
    pub fn intersects(self, other: Cond) -> bool {
        self.is_satisfiable(Operation::And, other)
    }

    pub fn any(conds: impl IntoIterator<Item = Cond>) -> Cond {
        let parts: Vec<Cond> = conds.into_iter().filter(|cond| !cond.is_false()).collect();
        let union = join(Operation::Or, &parts).unwrap_or(Cond::FALSE);
        if parts.len() > 2 {
            store::with(|store| {
                store.note_union(parts.iter().map(|part| part.node()), union.node())
            });
        }
        union
    }

    pub fn all(conds: impl IntoIterator<Item = Cond>) -> Cond {
        let parts: Vec<Cond> = conds.into_iter().filter(|cond| !cond.is_true()).collect();
        join(Operation::And, &parts).unwrap_or(Cond::TRUE)
    }

    /// The number of nodes in the diagram: a measure of how involved the condition is.
    pub fn size(self) -> usize {
        store::with(|store| store.summary(self.node()).size)
    }

    /// The dimensions that the condition depends on, unknowns included.
    pub fn dimensions(self) -> BTreeSet<Dimension> {
        let summary = store::with(|store| store.summary(self.node()));
        summary.dimensions.iter().copied().map(Dimension::at).collect()
    }

    /// The unknowns that the condition depends on. With none, it is exact.
    pub fn unknowns(self) -> Vec<Dimension> {
        store::with(|store| store.unknowns(self.node())).into_iter().map(Dimension::at).collect()
    }

    /// The limit that made a part of the condition unknown, if one did.
    pub fn outgrown(self) -> Option<Rc<str>> {
        store::with(|store| {
            let levels = store.unknowns(self.node());
            let mut unknowns = levels.into_iter().filter_map(|level| store.as_unknown(level));
            Some(unknowns.find(|unknown| unknown.is_stand_in)?.reason.clone())
        })
    }

    /// Where the condition holds for some outcome of its unknowns.
    pub fn possibly(self) -> Cond {
        self.exists(&self.unknowns())
    }

    /// Where the condition holds for every outcome of its unknowns.
    pub fn surely(self) -> Cond {
        self.for_all(&self.unknowns())
    }

    /// Where some choice in `dimensions` makes the condition hold.
    pub fn exists(self, dimensions: &[Dimension]) -> Cond {
        self.without(dimensions.iter().map(|it| (*it, Removal::Join(Operation::Or))))
    }

    /// Where every choice in `dimensions` makes the condition hold.
    pub fn for_all(self, dimensions: &[Dimension]) -> Cond {
        self.without(dimensions.iter().map(|it| (*it, Removal::Join(Operation::And))))
    }

    /// What is left of the condition once these choices are made.
    pub fn given(self, choices: impl IntoIterator<Item = (Dimension, usize)>) -> Cond {
        self.without(
            choices.into_iter().map(|(dimension, choice)| (dimension, Removal::Choose(choice))),
        )
    }

    /// What is left of the condition with these dimensions at their baselines.
    pub fn at_baseline(self, dimensions: &[Dimension]) -> Cond {
        self.given(dimensions.iter().map(|&dimension| (dimension, 0)))
    }

    /// Whether the condition holds in one configuration. Unknowns that it does not name count as false.
    pub fn holds(self, configuration: &Configuration) -> bool {
        check_configuration(configuration);
        store::with(|store| {
            let mut node = self.node();
            while let Some((dimension, next)) = store.table.test(node) {
                node = next[configuration
                    .get(&Dimension::at(dimension))
                    .copied()
                    .filter(|it| *it < next.len())
                    .unwrap_or(0)];
            }
            node == node::TRUE
        })
    }

    /// The configuration in which the condition holds at the least total cost. Baseline choices are free.
    pub fn cheapest(self, cost: impl Fn(Dimension, usize) -> u64) -> Option<Configuration> {
        if self.holds(&Configuration::new()) {
            return Some(Configuration::new());
        }
        // `cost` may ask the store, so it is called first.
        let costs = |&level: &Level| {
            let dimension = Dimension::at(level);
            let others = (1..dimension.choices()).map(|choice| cost(dimension, choice));
            (level, [0].into_iter().chain(others).collect())
        };
        let costs: FxHashMap<Level, Vec<u64>> =
            store::with(|store| store.summary(self.node())).dimensions.iter().map(costs).collect();
        store::with(|store| {
            let mut best = FxHashMap::from_iter([(node::TRUE, (0_u64, 0))]);
            for node in store.table.below(self.node()) {
                let (dimension, next) = store.table.test(node)?;
                let costs = &costs[&dimension];
                let total = |choice: usize| {
                    Some((best.get(&next[choice])?.0.saturating_add(costs[choice]), choice))
                };
                let choices = [0].into_iter().chain((1..next.len()).rev());
                best.insert(node, choices.filter_map(total).min_by_key(|it| it.0)?);
            }
            let (mut configuration, mut node) = (Configuration::new(), self.node());
            while node != node::TRUE {
                let ((dimension, next), (_, choice)) =
                    store.table.test(node).zip(best.get(&node).copied())?;
                configuration.extend((choice > 0).then_some((Dimension::at(dimension), choice)));
                node = next[choice];
            }
            Some(configuration)
        })
    }

    /// Most operations end here, so this is kept short enough to be inlined.
    #[inline(always)]
    fn evident(self, operation: Operation, other: Cond) -> Option<Cond> {
        let result = node::evident((operation, self, other))?;
        self.check();
        other.check();
        Some(result)
    }

    #[inline(always)]
    fn apply(self, operation: Operation, other: Cond) -> Cond {
        self.evident(operation, other).unwrap_or_else(|| self.apply_in_store(operation, other))
    }

    #[inline(never)]
    fn apply_in_store(self, operation: Operation, other: Cond) -> Cond {
        let task = (operation, self.node(), other.node());
        Cond::at(store::with(|store| store.apply(task)))
    }

    #[inline(always)]
    fn is_satisfiable(self, operation: Operation, other: Cond) -> bool {
        match self.evident(operation, other) {
            Some(result) => !result.is_false(),
            None => self.is_satisfiable_in_store(operation, other),
        }
    }

    #[inline(never)]
    fn is_satisfiable_in_store(self, operation: Operation, other: Cond) -> bool {
        let task = (operation, self.node(), other.node());
        store::with(|store| store.is_satisfiable(task))
    }

    fn without(self, removals: impl Iterator<Item = (Dimension, Removal)>) -> Cond {
        let removals = removals.map(|(dimension, removal)| (dimension.level(), removal)).collect();
        Cond::at(store::with(|store| store.remove(self.node(), removals)))
    }
}

impl Dimension {
    /// The configurations that make this choice.
    pub fn is(self, choice: usize) -> Cond {
        Cond::at(store::with(|store| store.choice(self.level(), choice)))
    }
}

/// Pairwise, so that many small conditions cost little more than their sum. `None` if there are none.
fn join(operation: Operation, parts: &[Cond]) -> Option<Cond> {
    if parts.len() < 2 {
        return parts.first().copied().inspect(|only| only.check());
    }
    let (earlier, later) = parts.split_at(parts.len().next_power_of_two() / 2);
    Some(join(operation, earlier)?.apply(operation, join(operation, later)?))
}

impl From<bool> for Cond {
    #[inline]
    fn from(truth: bool) -> Cond {
        if truth { Cond::TRUE } else { Cond::FALSE }
    }
}

impl BitAnd for Cond {
    type Output = Cond;
    #[inline]
    fn bitand(self, other: Cond) -> Cond {
        self.apply(Operation::And, other)
    }
}

impl BitOr for Cond {
    type Output = Cond;
    #[inline]
    fn bitor(self, other: Cond) -> Cond {
        self.apply(Operation::Or, other)
    }
}

impl Sub for Cond {
    type Output = Cond;
    #[inline]
    fn sub(self, other: Cond) -> Cond {
        self.apply(Operation::Minus, other)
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
