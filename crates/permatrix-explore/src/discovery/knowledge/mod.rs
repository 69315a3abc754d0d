//! What the runs so far have shown about each input.

mod judge;
mod ledger;
mod observations;
mod words;

use std::cell::RefCell;
use std::collections::BTreeSet;

use indexmap::IndexSet;
use permatrix_chart::Settings;
use permatrix_cond::{Cond, Dimension};
use permatrix_template::{Frame, InputUse, TypeHint};
use permatrix_value::Origin;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::origins::{InputOrigins, Origins, Pins};
use super::setup::Setup;
use crate::expression::{Expression, Variable};
use crate::habits::{Habits, ends_with_any};
use crate::path::ValuesPath;
use crate::samples;
use ledger::Ledger;
use words::MadeUpWords;

pub(super) use ledger::TestSwitch;
pub(super) use observations::{Observation, Observations};

/// Comparisons with computed strings could otherwise go on giving new literals. Further tests are undecided.
pub(crate) const MAX_OBSERVATIONS: usize = 5000;

pub(crate) struct Knowledge {
    pub origins: Origins,
    pub ledger: Ledger,
    pub settings: Settings,
    pub habits: &'static Habits,
    pub words: MadeUpWords,
    observations: FxHashMap<Origin, Observations>,
    no_observations: Observations,
    /// The inputs whose default is a boolean.
    pub booleans: FxHashSet<Origin>,
    /// The objects that `lookup` asks for, and in this run where it finds them.
    pub lookups: indexmap::IndexMap<String, Cond>,
    /// The inputs in the order in which this run first used them, and then those of earlier runs.
    pub order: IndexSet<Origin, FxBuildHasher>,
    /// The inputs whose defaults a schema refuses.
    pub must_be_set: FxHashSet<Origin>,
    /// The inputs that vary in this run.
    pub varied: FxHashSet<Origin>,
    /// Their dimensions.
    pub dimensions: FxHashMap<Origin, Vec<Dimension>>,
    /// The inputs that were reported at once, and not only because something came of them.
    pub observed: FxHashSet<Origin>,
    /// The dimensions of this run that vary no observed input.
    pub escapes: FxHashSet<Dimension>,
    /// The choices of this run that the chart does not suggest.
    pub contrived: FxHashSet<(Dimension, usize)>,
    /// See [`PreparedChart::suppliers`](super::prepared::PreparedChart::suppliers).
    pub suppliers: Vec<(Origin, Cond)>,
    /// The inputs that are tested where a subchart that may supply their default is off.
    pub read_while_off: FxHashSet<Origin>,
    /// The section of the values that the running file sees.
    pub section: ValuesPath,
    /// For each tested global, the sections in which it was.
    pub global_readers: FxHashMap<Origin, BTreeSet<ValuesPath>>,
    /// The failures that hide a fact.
    pub obstacles: FxHashSet<Vec<Frame>>,
    entered: FxHashSet<(Origin, Observation)>,
    /// Where each new use is taken to come out the other way in this run.
    pub guesses: FxHashMap<(Origin, Observation), Cond>,
    /// Nothing more is learnt, and each new test is undecided.
    pub is_closed: bool,
    /// Nothing more is learnt that no fact depends on.
    pub learns_only_for_facts: bool,
    /// What [`Knowledge::samples`] has worked out.
    samples: RefCell<FxHashMap<SampleRequest, Vec<Json>>>,
    /// How many observations there are. It tells whether a run found any.
    pub count: usize,
}

type SampleRequest = (Variable, Vec<Expression>, String);

impl Knowledge {
    pub fn new(pins: Pins, setup: &Setup<'_>) -> Knowledge {
        Knowledge {
            origins: Origins::new(pins),
            ledger: Ledger::default(),
            settings: setup.settings.clone(),
            habits: setup.habits,
            words: MadeUpWords::default(),
            observations: FxHashMap::default(),
            no_observations: Observations::default(),
            booleans: FxHashSet::default(),

            lookups: Default::default(),
            order: Default::default(),
            must_be_set: FxHashSet::default(),
            varied: FxHashSet::default(),
            dimensions: FxHashMap::default(),
            observed: FxHashSet::default(),
            escapes: FxHashSet::default(),
            contrived: FxHashSet::default(),
            suppliers: Vec::new(),
            section: ValuesPath::default(),
            global_readers: FxHashMap::default(),
            read_while_off: FxHashSet::default(),
            obstacles: FxHashSet::default(),
            guesses: FxHashMap::default(),
            entered: FxHashSet::default(),
            is_closed: false,
            learns_only_for_facts: false,
            samples: RefCell::default(),
            count: 0,
        }
    }

    pub fn observations(&self, origin: Origin) -> &Observations {
        self.observations.get(&origin).unwrap_or(&self.no_observations)
    }

    /// [`samples::for_tests`], which each plan asks again.
    pub fn samples<'e>(
        &self,
        input: &Variable,
        tests: impl IntoIterator<Item = &'e Expression>,
        word: &str,
    ) -> Vec<Json> {
        let key = (input.clone(), tests.into_iter().cloned().collect(), word.to_owned());
        let find = |key: &(_, Vec<_>, _)| samples::for_tests(input, &key.1, word, &self.settings);
        self.samples.borrow_mut().entry(key).or_insert_with_key(find).clone()
    }

    pub fn begin_run(&mut self) {
        self.guesses.clear();
        self.order.clear();
        self.escapes.clear();
        self.dimensions.clear();
        self.contrived.clear();
        self.ledger.switches.clear();
        self.ledger.seen.clear();
        (self.ledger.has_open_tests, self.ledger.knows_more) = (false, false);
    }

    /// Each input that something is known about, by the first use.
    pub fn known_inputs(&self) -> Vec<Origin> {
        let mut earlier: Vec<Origin> = self.observations.keys().copied().collect();
        earlier.sort();
        let holders =
            self.order.iter().copied().chain(earlier).map(|origin| self.origins.holder(origin));
        holders.collect::<IndexSet<Origin, FxBuildHasher>>().into_iter().collect()
    }

    pub fn public_inputs(&mut self, origin: Origin) -> InputOrigins {
        let mut inputs = self.origins.inputs(origin);
        if self.origins.has_aliases() {
            inputs.iter_mut().for_each(|input| *input = self.origins.public(*input));
            inputs.sort();
            inputs.dedup();
        }
        inputs
    }

    /// Returns whether the observation is new, and about an input that may vary.
    pub fn learn(&mut self, input: Origin, observation: &Observation) -> bool {
        self.order.insert(input);
        // A boolean that was made up says nothing about the input's type.
        if *observation == Observation::Like(TypeHint::Bool)
            && self.varied.contains(&self.origins.holder(input))
        {
            return false;
        }
        // Nor is a comparison with another input's placeholder a mode of this one.
        if let Observation::Equals(Json::String(text)) | Observation::Contains(Json::String(text)) =
            observation
            && self.words.appear_in(text)
        {
            return false;
        }
        let observations = self.observations.entry(input).or_default();
        if self.is_closed && observation.is_test()
            || observations.0.contains(observation)
            || observations.0.len() >= MAX_OBSERVATIONS
        {
            return false;
        }
        observations.0.insert(observation.clone());
        let is_free = self.origins.is_free(input);
        self.count += usize::from(is_free);
        is_free
    }

    pub fn note_reader(&mut self, input: Origin) {
        if self.origins.is_global(input) {
            let readers = self.global_readers.entry(input).or_default();
            if !readers.contains(&self.section) {
                readers.insert(self.section.clone());
                self.count += 1;
            }
        }
    }

    /// Where a new use is taken to come out the other way. The run then only serves to find inputs.
    pub fn guess(&mut self, origin: Origin, observation: &Observation) -> Cond {
        *self.guesses.entry((origin, observation.clone())).or_insert_with(|| {
            permatrix_cond::coarsen();
            Dimension::new(2).map_or(Cond::FALSE, |dimension| dimension.is(1))
        })
    }

    /// Returns whether the use was one that only the ledger cares about.
    pub(crate) fn enter_in_ledger(&mut self, origin: Origin, usage: &InputUse) -> bool {
        let observation = match usage {
            InputUse::Decides => {
                self.adopt_test(origin);
                return true;
            }
            // A guess leads values into branches that they never take.
            InputUse::Shows | InputUse::Fails if !self.guesses.is_empty() => return true,
            // What one input happens to be is no item that the chart looks for in another.
            InputUse::Contains(item) if self.origins.is_incidental(item) => return true,
            InputUse::Shows => Observation::Truth,
            InputUse::Fails => Observation::Required,
            // An input that is only one part of a parsed text is no document itself.
            InputUse::Parsed if self.origins.inputs(origin).len() > 1 => return true,
            // Too many inputs behind an opaque value make poor hints.
            _ => return self.origins.is_opaque_mixture(origin),
        };
        if self.entered.insert((origin, observation)) {
            match usage {
                InputUse::Shows => _ = self.ask_emptiness(origin),
                _ => self.note_failure(origin),
            }
        }
        true
    }

    pub fn learn_all(&mut self, origin: Origin, observation: &Observation) {
        for input in self.public_inputs(origin) {
            self.learn(input, observation);
        }
    }

    pub(crate) fn sounds_like_a_name(&self, input: Origin) -> bool {
        let keys = self
            .origins
            .last_keys(input)
            .iter()
            .map(|key| key.text().to_lowercase())
            .collect::<String>();
        self.habits.name_words.iter().any(|it| keys.contains(it))
            && !ends_with_any(&keys, self.habits.list_endings)
            || ends_with_any(&keys, self.habits.name_endings)
    }
}
