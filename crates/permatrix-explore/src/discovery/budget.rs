//! What each file may cost in a run, and which files to do without when a run costs too much.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_value::{Origin, Str};

use super::relevance::WatchedFiles;

/// The most effort for the watched files of one run together, and for one of them.
const RUN_EFFORT: usize = 3_000_000;
const FILE_EFFORT: usize = 800_000;
/// The most effort for a file that is only suspected of bearing on a fact, for a manifest that does not, and
/// for a file that is no manifest.
const SUSPECT_EFFORT: usize = 700_000;
const MANIFEST_EFFORT: usize = 1_200_000;
const NOTES_EFFORT: usize = 300_000;
/// What is left for each such manifest once those of a run have taken [`RUN_EFFORT`] together.
const LATE_MANIFEST_EFFORT: usize = 300_000;
/// The effort for reading one file with objects of interest, beyond which large conditions become unknowns.
pub(super) const READING_EFFORT: usize = 1_500_000;
/// The effort of one run beyond which the overrides of names stop varying, where only a wide interest asks for them.
pub(super) const CROWDED_EFFORT: usize = 2_000_000;
/// See [`FileBudget::is_spent`].
const LEARNING_EFFORT: usize = 3_000_000;
/// About how much effort takes as long as a step of a template.
const STEP_EFFORT: usize = 8;
/// A file that costs less runs every time. So do all, if together they cost less than a few such files.
const WORTH_SKIPPING: usize = 5_000;
const WORTH_A_RUN: usize = 100_000;
/// Files with at least this many steps, and about as costly as each other, are taken to run the same helpers.
const PEER_STEPS: usize = 1_500;

/// Why a run was given up, which says what the next one does without.
pub(super) enum Overrun {
    Suspects,
    Files(BTreeSet<Str>),
    Overrides,
}

#[derive(Clone, Copy)]
pub(super) struct FileCost {
    pub effort: usize,
    pub steps: usize,
}

/// What the runs of one chart have found out about its files.
#[derive(Default)]
pub(super) struct FileBudget {
    /// The costly files that taught nothing new when they last ran, with the inputs that they were the first to use.
    pub settled: BTreeMap<Str, Vec<Origin>>,
    /// The files that bear on no fact, and that passed their limit.
    pub abandoned: BTreeSet<Str>,
    /// What each file took when it last ran, and the same before this run.
    costs: BTreeMap<Str, FileCost>,
    earlier: BTreeMap<Str, FileCost>,
    /// The effort of each of this run's watched files.
    spent: BTreeMap<Str, usize>,
    spent_on_others: usize,
    /// The time of all runs so far, as effort.
    total: usize,
    /// What the user multiplies the limits by.
    factor: usize,
}

impl FileCost {
    fn time(&self) -> usize {
        self.effort + STEP_EFFORT * self.steps
    }

    /// The later files lack the changes of one that is skipped, and so may learn less.
    pub fn is_worth_skipping(&self, makes_changes: bool) -> bool {
        self.time() > if makes_changes { 4 * WORTH_A_RUN } else { WORTH_SKIPPING }
    }
}

impl FileBudget {
    /// For when fewer values vary than before.
    pub fn forget_files(&mut self) {
        *self = FileBudget { total: self.total, ..FileBudget::default() };
    }

    /// Whether it is time to stop learning what no fact depends on. A larger chart gets longer.
    pub fn is_spent(&self, template_bytes: usize) -> bool {
        self.total / self.factor > LEARNING_EFFORT + 2 * template_bytes
    }

    pub fn begin_run(&mut self, factor: usize) {
        (self.factor, self.spent_on_others) = (factor, 0);
        (self.earlier, self.spent) = (self.costs.clone(), BTreeMap::new());
    }

    /// A run that leaves files out must be followed by one that does not, even if it shows nothing new.
    pub fn is_skipping_worth_a_run(&self) -> bool {
        let saved = self.settled.keys().filter_map(|name| self.costs.get(name));
        let saved: usize = saved.map(FileCost::time).sum();
        saved > WORTH_A_RUN && 2 * saved > self.costs.values().map(FileCost::time).sum()
    }

    pub fn limit(&self, file: &Str, is_manifest: bool, watched: &WatchedFiles) -> usize {
        let own = match (watched.is_watched(file), is_manifest) {
            (true, _) if watched.is_followed_on_suspicion(file) => SUSPECT_EFFORT,
            (true, _) => FILE_EFFORT,
            (false, true) if self.spent_on_others > RUN_EFFORT * self.factor => {
                return LATE_MANIFEST_EFFORT * self.factor;
            }
            (false, true) => return MANIFEST_EFFORT * self.factor,
            (false, false) => return NOTES_EFFORT * self.factor,
        };
        (own * self.factor)
            .min((RUN_EFFORT * self.factor).saturating_sub(self.spent.values().sum()))
    }

    /// A short file that costs much has a few large conditions. Those become unknowns, and the rest stays exact.
    pub fn is_short(&self, file: &Str) -> bool {
        self.earlier.get(file).is_some_and(|it| it.steps < PEER_STEPS)
    }

    pub fn note(&mut self, file: &Str, cost: FileCost, watched: &WatchedFiles) {
        self.costs.insert(file.clone(), cost);
        self.total += cost.time();
        match watched.is_watched(file) {
            true => _ = self.spent.insert(file.clone(), cost.effort),
            false => self.spent_on_others += cost.effort,
        }
    }

    /// Whether a costly file has stopped growing.
    fn is_affordable(&self, file: &Str) -> bool {
        self.settled.contains_key(file)
            && self.costs.get(file).is_some_and(|it| it.effort > NOTES_EFFORT)
    }

    /// For a run that passed a limit: the costliest files, and their peers, which may not have run yet.
    pub fn overrun(&self, watched: &WatchedFiles) -> Overrun {
        let suspected = self.spent.iter().filter(|it| watched.is_followed_on_suspicion(it.0));
        if 2 * suspected.map(|it| it.1).sum::<usize>() > self.spent.values().sum() {
            return Overrun::Suspects;
        }
        let most = self.spent.values().max().copied().unwrap_or(0);
        let costliest = || self.spent.iter().filter(|it| 2 * *it.1 >= most).map(|it| it.0);
        let is_peer = |cost: &FileCost| {
            let mut others = costliest().filter_map(|it| self.earlier.get(it));
            cost.steps >= PEER_STEPS
                && others.any(|it| {
                    it.steps.max(cost.steps) <= 3 * it.steps.min(cost.steps)
                        && it.effort <= 5 * cost.effort
                })
        };
        let peers = self
            .earlier
            .iter()
            .filter(|it| watched.is_watched(it.0) && !self.is_affordable(it.0) && is_peer(it.1));
        Overrun::Files(costliest().chain(peers.map(|it| it.0)).cloned().collect())
    }
}
