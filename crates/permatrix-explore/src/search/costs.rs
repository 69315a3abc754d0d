//! Which of the configurations that show something is the best to offer.

use std::collections::{BTreeMap, HashMap};

use permatrix_cond::{Cond, Configuration, Dimension};

use crate::space::{Axis, Choice, Input, Space};

/// A flag costs more than any number of facts that it touches.
const FLAG: u64 = 1 << 24;

impl Space {
    /// The configuration with the fewest changes in which a condition holds. Real values come before
    /// placeholders, and what Helm's flags can say before what they cannot. Up to three plain changes
    /// come before one that [nobody would type](Axis::is_odd).
    pub fn simplest(&self, cond: Cond) -> Option<Configuration> {
        self.cheapest(cond, |dimension, choice| self.plain_cost(dimension, choice))
    }

    /// It is one in which the condition surely holds, if there is such a one.
    pub(super) fn cheapest(
        &self,
        cond: Cond,
        cost: impl Fn(Dimension, usize) -> u64,
    ) -> Option<Configuration> {
        let cond = self.concrete(cond);
        let mut configuration = cond.surely().cheapest(&cost).or_else(|| cond.cheapest(&cost))?;
        configuration.retain(|dimension, _| self.axis(*dimension).is_some());
        Some(configuration)
    }

    fn plain_cost(&self, dimension: Dimension, choice: usize) -> u64 {
        const CHANGE: u64 = 1000;
        let Some(axis) = self.axis(dimension) else { return 0 };
        match axis.choices.get(choice) {
            _ if matches!(axis.input, Input::Lookup(_)) => CHANGE * CHANGE,
            Some(chosen) => {
                CHANGE
                    + (2 * CHANGE + CHANGE / 2) * u64::from(axis.is_odd(choice))
                    + 20 * u64::from(chosen.is_placeholder || chosen.value.is_null())
                    + 40 * u64::from(chosen.is_contrived)
                    + self.items_to_repeat(axis, chosen).min(30)
                    + choice.min(10) as u64
            }
            None => CHANGE,
        }
    }

    /// A flag cannot add or drop one item of a list. It has to spell out all the others.
    fn items_to_repeat(&self, axis: &Axis, chosen: &Choice) -> u64 {
        let Input::Member(path, _) = &axis.input else { return 0 };
        let items = self.lists.get(path).map_or(0, Vec::len) as u64;
        items.saturating_sub(u64::from(chosen.value == false))
    }
}

/// What each choice costs in flags that a user is to pass. Among equally few flags: values before the cluster, and those that change the
/// least else.
pub struct FlagCosts<'a> {
    space: &'a Space,
    /// How many facts depend on each dimension.
    weights: HashMap<Dimension, u64>,
}

impl<'a> FlagCosts<'a> {
    pub fn new(space: &'a Space, facts: impl IntoIterator<Item = Cond>) -> FlagCosts<'a> {
        let mut counts = BTreeMap::<Cond, u64>::new();
        facts.into_iter().for_each(|when| *counts.entry(when).or_default() += 1);
        let mut weights = HashMap::new();
        for (when, count) in counts {
            when.dimensions().into_iter().for_each(|at| *weights.entry(at).or_default() += count);
        }
        FlagCosts { space, weights }
    }

    pub fn of(&self, dimension: Dimension, choice: usize) -> u64 {
        let Some(axis) = self.space.axis(dimension) else { return 0 };
        let Some(chosen) = axis.choices.get(choice) else { return FLAG };
        let flag = match axis.input {
            Input::Lookup(_) => 1000 * FLAG,
            Input::KubeVersion
            | Input::ApiVersion(_)
            | Input::Upgrade
            | Input::ReleaseName
            | Input::ReleaseNamespace => FLAG + FLAG / 8,
            _ if axis.is_odd(choice) => 3 * FLAG + FLAG / 2,
            _ if chosen.is_contrived => FLAG + FLAG / 12,
            _ if chosen.is_placeholder || chosen.value.is_null() => FLAG + FLAG / 16,
            _ => FLAG,
        };
        flag + self.weights.get(&dimension).unwrap_or(&0)
    }
}
