//! The search for a witness: values with which an ordinary render shows what a condition claims.

mod costs;

use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::model::{ChartModel, ConditionScope};
use crate::question::Question;
use crate::space::{Space, Witness};

pub use costs::FlagCosts;

/// Tries the simplest configuration in which a condition holds. If that is of no use, it is ruled out and the
/// next is tried.
pub struct WitnessSearch<'a> {
    space: &'a Space,
    limits: SearchLimits,
    costs: Option<&'a FlagCosts<'a>>,
}

/// When the search for one witness gives up.
#[derive(Clone, Copy, Debug)]
pub struct SearchLimits {
    /// The most configurations that are looked at.
    pub attempts: usize,
    /// The most of them that a render may refute.
    pub replays: usize,
}

/// What came of one configuration.
pub enum Attempt<T> {
    /// A render bears it out.
    Shown(T),
    /// A render does not.
    Refuted,
    /// None of these configurations is of use, this one among them.
    Obstacle(Cond),
}

pub enum SearchOutcome<T> {
    Found(Configuration, T),
    /// No render refuted anything, and yet no choices are left. The rest of the condition needs values that are no choice.
    Exhausted(Cond),
    GaveUp,
}

/// How a user can see something for themselves.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "result", rename_all = "camelCase")]
pub enum Reproduction {
    /// A render with these arguments showed it. With none, that is the defaults.
    Replayed {
        args: Vec<String>,
    },
    /// It also takes objects in the cluster, which no render here can have.
    NeedsLookup {
        args: Vec<String>,
        lookups: Vec<String>,
    },
    Impossible,
    /// Some values may do it, but none that were tried did.
    NotFound,
}

/// One search among several.
struct PendingSearch {
    index: usize,
    left: Cond,
    replays: usize,
}

impl SearchLimits {
    /// For a caller that renders each configuration that it looks at.
    pub const fn replays(count: usize) -> SearchLimits {
        SearchLimits { attempts: count, replays: count }
    }
}

impl<'a> WitnessSearch<'a> {
    pub fn new(space: &'a Space, limits: SearchLimits) -> WitnessSearch<'a> {
        WitnessSearch { space, limits, costs: None }
    }

    /// Goes by these costs, in place of those of [`Space::simplest`].
    pub fn by_costs(self, costs: &'a FlagCosts<'a>) -> WitnessSearch<'a> {
        WitnessSearch { costs: Some(costs), ..self }
    }

    /// Helm's arguments for a configuration in which `wanted` holds and the chart renders. `bears_out` renders one.
    pub fn reproduce<Q: Question>(
        &self,
        wanted: Cond,
        (model, scope): (&ChartModel<Q>, &ConditionScope),
        mut bears_out: impl FnMut(&Configuration, &Witness) -> bool,
    ) -> Reproduction {
        let wanted = !scope.fails & wanted;
        if wanted.is_false() {
            return Reproduction::Impossible;
        }
        let outcome = self.find(wanted, |at| {
            if let Some(failure) = model.failure_at(at) {
                return Attempt::Obstacle(failure.when.surely());
            }
            let witness = self.space.witness(at);
            let args = witness.args();
            match witness.lookups.is_empty() {
                false => {
                    Attempt::Shown(Reproduction::NeedsLookup { args, lookups: witness.lookups })
                }
                true if bears_out(at, &witness) => Attempt::Shown(Reproduction::Replayed { args }),
                true => Attempt::Refuted,
            }
        });
        outcome.found().map_or(Reproduction::NotFound, |(_, reproduction)| reproduction)
    }

    pub fn find<T>(
        &self,
        wanted: Cond,
        mut attempt: impl FnMut(&Configuration) -> Attempt<T>,
    ) -> SearchOutcome<T> {
        self.find_each([wanted], |at, _| vec![attempt(at)]).pop().unwrap_or(SearchOutcome::GaveUp)
    }

    /// Searches for many witnesses at once, so that one render serves all that get to the same configuration.
    /// `attempt` is given the index of each such condition with what is left of it, and answers for each.
    pub fn find_each<T>(
        &self,
        wanted: impl IntoIterator<Item = Cond>,
        mut attempt: impl FnMut(&Configuration, &[(usize, Cond)]) -> Vec<Attempt<T>>,
    ) -> Vec<SearchOutcome<T>> {
        let mut open = Vec::from_iter((0..).zip(wanted).map(|(index, left)| PendingSearch {
            index,
            left,
            replays: 0,
        }));
        let mut outcomes = Vec::from_iter(open.iter().map(|_| SearchOutcome::GaveUp));
        let mut simplest = FxHashMap::<Cond, Option<Configuration>>::default();
        for _ in 0..self.limits.attempts {
            let mut batches = BTreeMap::<Configuration, Vec<PendingSearch>>::new();
            for search in open.drain(..).filter(|it| it.replays < self.limits.replays) {
                match simplest.entry(search.left).or_insert_with(|| self.best(search.left)) {
                    Some(at) => batches.entry(at.clone()).or_default().push(search),
                    None if search.replays == 0 => {
                        outcomes[search.index] = SearchOutcome::Exhausted(search.left)
                    }
                    None => {}
                }
            }
            for (at, batch) in batches {
                let attempts =
                    attempt(&at, &Vec::from_iter(batch.iter().map(|it| (it.index, it.left))));
                for (PendingSearch { index, left, replays }, attempt) in
                    batch.into_iter().zip(attempts)
                {
                    match attempt {
                        Attempt::Shown(shown) => {
                            outcomes[index] = SearchOutcome::Found(at.clone(), shown)
                        }
                        Attempt::Obstacle(useless) => {
                            open.push(PendingSearch { index, left: left - useless, replays })
                        }
                        Attempt::Refuted => open.push(PendingSearch {
                            index,
                            left: left - self.exactly(&at, left),
                            replays: replays + 1,
                        }),
                    }
                }
            }
            if open.is_empty() {
                break;
            }
        }
        outcomes
    }

    fn best(&self, cond: Cond) -> Option<Configuration> {
        match self.costs {
            Some(costs) => {
                self.space.cheapest(cond, |dimension, choice| costs.of(dimension, choice))
            }
            None => self.space.simplest(cond),
        }
    }

    /// The configurations that agree with this one in each choice that `cond` depends on.
    fn exactly(&self, at: &Configuration, cond: Cond) -> Cond {
        let axes = cond.dimensions().into_iter().filter(|it| self.space.axis(*it).is_some());
        Cond::all(axes.map(|it| it.is(at.get(&it).copied().unwrap_or(0))))
    }
}

impl<T> SearchOutcome<T> {
    pub fn found(self) -> Option<(Configuration, T)> {
        match self {
            SearchOutcome::Found(at, shown) => Some((at, shown)),
            SearchOutcome::Exhausted(_) | SearchOutcome::GaveUp => None,
        }
    }
}
