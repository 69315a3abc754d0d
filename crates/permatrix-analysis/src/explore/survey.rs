//! Listens to the interpreter, and remembers what the templates do with each input.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;
use permatrix_cond::{Cond, Dimension};
use permatrix_template::{Failure, FailureKind, Frame, Probe, Shape, Step, Usage};
use permatrix_value::{Lazy, Map, Origin, Str, Undecided, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::Breadth;
use super::facts::{Fact, Facts};
use super::origins::{self, Origins};
use super::pins::Pins;
use super::placeholder::Words;

/// Comparisons with computed strings could otherwise go on giving new literals.
const MAX_FACTS: usize = 5000;

pub(super) struct Knowledge {
    pub origins: Origins,
    pub pins: Pins,
    pub words: Words,
    facts: FxHashMap<Origin, Facts>,
    no_facts: Facts,
    /// The inputs whose default is a boolean.
    pub booleans: FxHashSet<Origin>,
    /// The names of the files that a computed path was looked up among.
    pub file_names: BTreeSet<String>,
    /// The objects that `lookup` asks for, and in this run where it finds them.
    pub lookups: indexmap::IndexMap<String, Cond>,
    /// The inputs in the order in which this run first used them, and then those of earlier runs.
    pub order: IndexSet<Origin, FxBuildHasher>,
    /// The inputs that vary in this run.
    pub varied: FxHashSet<Origin>,
    /// The inputs that were reported at once, and not only because something came of them.
    pub observed: FxHashSet<Origin>,
    /// The dimensions of this run that vary no observed input.
    pub escapes: FxHashSet<Dimension>,
    /// The failures that hide a permission.
    pub obstacles: FxHashSet<Vec<Frame>>,
    guesses: FxHashMap<(Origin, Fact), Cond>,
    /// How many facts there are. It tells whether a run found any.
    pub count: usize,
}

pub(super) struct Survey {
    pub knowledge: RefCell<Knowledge>,
    breadth: Breadth,
}

impl Survey {
    pub fn new(pins: Pins, breadth: Breadth) -> Survey {
        let knowledge = Knowledge {
            origins: Origins::new(),
            pins,
            words: Words::default(),
            facts: FxHashMap::default(),
            no_facts: Facts::default(),
            booleans: FxHashSet::default(),
            file_names: BTreeSet::new(),
            lookups: Default::default(),
            order: Default::default(),
            varied: FxHashSet::default(),
            observed: FxHashSet::default(),
            escapes: FxHashSet::default(),
            obstacles: FxHashSet::default(),
            guesses: FxHashMap::default(),
            count: 0,
        };
        Survey { knowledge: RefCell::new(knowledge), breadth }
    }

    /// Whether this run has followed a guess, which makes its output worthless.
    pub fn has_guessed(&self) -> bool {
        !self.knowledge.borrow().guesses.is_empty()
    }
}

impl Knowledge {
    pub fn facts(&self, origin: Origin) -> &Facts {
        self.facts.get(&origin).unwrap_or(&self.no_facts)
    }

    pub fn begin_run(&mut self) {
        self.guesses.clear();
        self.order.clear();
        self.escapes.clear();
    }

    /// Each input that something is known about, by the first use.
    pub fn known_inputs(&self) -> Vec<Origin> {
        let mut earlier: Vec<Origin> = self.facts.keys().copied().collect();
        earlier.sort();
        let holders =
            self.order.iter().copied().chain(earlier).map(|origin| self.origins.holder(origin));
        holders.collect::<IndexSet<Origin, FxBuildHasher>>().into_iter().collect()
    }

    pub fn public_inputs(&mut self, origin: Origin) -> origins::Inputs {
        let mut inputs = self.origins.inputs(origin);
        if self.origins.has_aliases() {
            inputs.iter_mut().for_each(|input| *input = self.origins.public(*input));
            inputs.sort();
            inputs.dedup();
        }
        inputs
    }

    /// Returns whether the fact is new, and about an input that may vary.
    pub fn learn(&mut self, input: Origin, fact: &Fact) -> bool {
        self.order.insert(input);
        // A boolean that was made up says nothing about the input's type.
        if *fact == Fact::Like(Shape::Bool) && self.varied.contains(&self.origins.holder(input)) {
            return false;
        }
        // Nor is a comparison with another input's placeholder a mode of this one.
        if let Fact::Equals(Json::String(text)) | Fact::Contains(Json::String(text)) = fact
            && self.words.appear_in(text)
        {
            return false;
        }
        let facts = self.facts.entry(input).or_default();
        if facts.0.contains(fact) || facts.0.len() >= MAX_FACTS {
            return false;
        }
        facts.0.insert(fact.clone());
        let is_free = self.pins.allows(input, &self.origins);
        self.count += usize::from(is_free);
        is_free
    }

    pub fn learn_all(&mut self, origin: Origin, fact: &Fact) {
        for input in self.public_inputs(origin) {
            self.learn(input, fact);
        }
    }

    fn names_an_account_or_namespace(&self, input: Origin) -> bool {
        let keys = self
            .origins
            .last_keys(input)
            .iter()
            .map(|key| key.text().to_lowercase())
            .collect::<String>();
        keys.contains("serviceaccount") && !keys.ends_with('s')
            || keys.ends_with("override")
            || keys.ends_with("namespace")
    }
}

impl Probe for Survey {
    fn part(&self, whole: Origin, step: Step<'_>, own: Origin) -> Origin {
        let origins = &mut self.knowledge.borrow_mut().origins;
        if own.is_some() && !origins.is_joined(whole) {
            return own;
        }
        // A merged map's entry could come from any of the maps, also one that lacks it now.
        let inherited = origins.step(whole, step);
        origins.either(own, inherited)
    }

    fn either(&self, first: Origin, second: Origin) -> Origin {
        self.knowledge.borrow_mut().origins.either(first, second)
    }

    fn merged(&self, under: Origin, over: Origin) -> Origin {
        let origins = &mut self.knowledge.borrow_mut().origins;
        if origins.alias(under, over) { under } else { origins.either(under, over) }
    }

    fn observe(&self, origin: Origin, usage: &Usage) -> Cond {
        let knowledge = &mut *self.knowledge.borrow_mut();
        if let Usage::FileName { files, .. } = usage {
            knowledge.file_names.extend(files.entries().keys().map(Str::to_string));
        }
        let (fact, mut guess) = (Fact::from(usage), Cond::FALSE);
        for input in knowledge.public_inputs(origin) {
            knowledge.observed.extend(fact.is_test().then(|| knowledge.origins.holder(input)));
            if knowledge.learn(input, &fact) && fact.is_test() {
                // The run now only serves to find inputs.
                permatrix_cond::coarsen();
                let fresh = Dimension::new(2).map_or(Cond::FALSE, |dimension| dimension.is(1));
                knowledge.guesses.insert((input, fact.clone()), fresh);
            }
            if guess.is_false() && !knowledge.guesses.is_empty() {
                guess =
                    knowledge.guesses.get(&(input, fact.clone())).copied().unwrap_or(Cond::FALSE);
            }
        }
        guess
    }

    fn is_open_ended(&self, origin: Origin, usage: &Usage) -> bool {
        let knowledge = self.knowledge.borrow();
        let is_open = |input: Origin| match input {
            origins::KUBE_VERSION => !matches!(usage, Usage::Version(_)),
            origins::API_VERSIONS => matches!(usage, Usage::Iterated),
            _ => input.0 > origins::UPGRADE.0 && !knowledge.booleans.contains(&input),
        };
        let is_free = |input: &Origin| knowledge.pins.allows(*input, &knowledge.origins);
        !matches!(usage, Usage::Like(_))
            && knowledge
                .origins
                .inputs(origin)
                .into_iter()
                .filter(|input| is_open(*input))
                .any(|input| is_free(&input))
    }

    fn reads_workloads(&self) -> bool {
        self.breadth == Breadth::Workloads
    }

    fn wants(&self, origin: Origin, usage: &Usage) -> bool {
        let knowledge = &mut *self.knowledge.borrow_mut();
        matches!(usage, Usage::Like(_))
            || self.breadth == Breadth::Workloads
                && (matches!(usage, Usage::Equals(_))
                    || knowledge.origins.inputs(origin).into_iter().any(|input| {
                        input.0 <= origins::UPGRADE.0
                            || knowledge.booleans.contains(&input)
                            || knowledge.names_an_account_or_namespace(input)
                    }))
    }

    /// Following up every failure would spread the search over the whole chart. So it is done for those of
    /// the defaults, for refusals of one change to them, and for those found to hide a permission.
    fn seeks_escape(&self, failure: &Failure) -> bool {
        let knowledge = self.knowledge.borrow();
        let cost = |dimension: Dimension| {
            if knowledge.escapes.contains(&dimension) || dimension.doubt().is_some() {
                2
            } else {
                1
            }
        };
        let changes = failure
            .when
            .cheapest(|dimension, _| cost(dimension))
            .map(|choices| choices.into_keys().map(cost).sum::<u64>());
        changes.is_some_and(|changes| {
            changes == 0 || changes == 1 && failure.kind == FailureKind::Refusal
        }) || knowledge.obstacles.contains(&failure.frames)
    }

    fn adopt(&self, origin: Origin, usage: &Usage) {
        self.knowledge.borrow_mut().learn_all(origin, &usage.into());
    }

    fn lookup(&self, query: &[Str]) -> Value {
        let [api_version, kind, namespace, name] = query else { return Map::default().into() };
        let parts =
            [namespace, name].into_iter().filter(|part| !part.is_empty()).map(Str::to_string);
        let object =
            format!("{kind} {}", parts.collect::<Vec<_>>().join("/")).trim_end().to_owned();
        let knowledge = &mut *self.knowledge.borrow_mut();
        knowledge.count += usize::from(!knowledge.lookups.contains_key(&object));
        let unknown = || {
            Value::from(
                Rc::new(Undecided::new(format!("it depends on the cluster's {object}"))) as Lazy
            )
        };
        let metadata = [("name", name.clone().into()), ("namespace", namespace.clone().into())];
        let metadata: Map = metadata
            .into_iter()
            .chain(["labels", "annotations", "uid"].map(|key| (key, unknown())))
            .collect();
        let known = [
            ("apiVersion", api_version.clone().into()),
            ("kind", kind.clone().into()),
            ("metadata", metadata.into()),
        ];
        let content = ["items", "data", "spec", "status", "rules", "subjects", "roleRef"]
            .map(|key| (key, unknown()));
        let found: Map = known.into_iter().chain(content).collect();
        Value::either(
            *knowledge.lookups.entry(object).or_insert(Cond::FALSE),
            found.into(),
            Map::default().into(),
        )
    }
}
