//! Listens to the interpreter, and remembers what the templates do with each input.

use std::cell::{RefCell, RefMut};
use std::collections::BTreeSet;
use std::rc::Rc;

use indexmap::IndexSet;
use permatrix_chart::Settings;
use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{Expression, ValuesPath, Variable, samples};
use permatrix_template::{
    Decision, Failure, FailureKind, Frame, Probe, Prospect, Shape, Usage, Verdict,
};
use permatrix_value::{Lazy, Map, Origin, Str, Undecided, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde_json::Value as Json;

use super::facts::{Fact, Facts};
use super::ledger::Ledger;
use super::origins::{Inputs, Origins};
use super::pins::Pins;
use super::placeholder::Words;
use super::{Breadth, Options, origins};

/// Comparisons with computed strings could otherwise go on giving new literals. Further tests are undecided.
pub(super) const MAX_FACTS: usize = 5000;

pub(super) struct Knowledge {
    pub origins: Origins,
    pub ledger: Ledger,
    pub settings: Settings,
    pub words: Words,
    facts: FxHashMap<Origin, Facts>,
    no_facts: Facts,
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
    /// See [`Stage::suppliers`](super::stage::Stage::suppliers).
    pub suppliers: Vec<(Origin, Cond)>,
    /// The inputs that are tested where a subchart that may supply their default is off.
    pub read_while_off: FxHashSet<Origin>,
    /// The section of the values that the running file sees.
    pub section: ValuesPath,
    /// For each tested global, the sections in which it was.
    pub global_readers: FxHashMap<Origin, BTreeSet<ValuesPath>>,
    /// The failures that hide a permission.
    pub obstacles: FxHashSet<Vec<Frame>>,
    entered: FxHashSet<(Origin, Fact)>,
    guesses: FxHashMap<(Origin, Fact), Cond>,
    /// Nothing more is learnt, and each new test is undecided.
    pub is_closed: bool,
    /// Nothing more is learnt that no permission depends on.
    pub is_thrifty: bool,
    /// What [`Knowledge::samples`] has worked out.
    samples: RefCell<FxHashMap<SampleRequest, Vec<Json>>>,
    /// How many facts there are. It tells whether a run found any.
    pub count: usize,
}

type SampleRequest = (Variable, Vec<Expression>, String);

pub(super) struct Survey {
    pub knowledge: RefCell<Knowledge>,
    breadth: Breadth,
}

impl Survey {
    pub fn new(pins: Pins, options: &Options) -> Survey {
        let knowledge = Knowledge {
            origins: Origins::new(pins),
            ledger: Ledger::default(),
            settings: options.settings.clone(),
            words: Words::default(),
            facts: FxHashMap::default(),
            no_facts: Facts::default(),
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
            is_thrifty: false,
            samples: RefCell::default(),
            count: 0,
        };
        Survey { knowledge: RefCell::new(knowledge), breadth: options.breadth }
    }

    pub fn origins(&self) -> RefMut<'_, Origins> {
        RefMut::map(self.knowledge.borrow_mut(), |knowledge| &mut knowledge.origins)
    }

    /// Whether another run with the same axes could decide more.
    pub fn is_outdated(&self) -> bool {
        let ledger = &self.knowledge.borrow().ledger;
        ledger.has_open_tests && ledger.knows_more
    }

    /// How many facts there are, and how many inputs this run has used.
    pub fn progress(&self) -> (usize, usize) {
        let knowledge = self.knowledge.borrow();
        (knowledge.count, knowledge.order.len())
    }

    /// The inputs that were first used since then, unless something was learnt.
    pub fn used_since(&self, (facts, inputs): (usize, usize)) -> Option<Vec<Origin>> {
        let knowledge = self.knowledge.borrow();
        (knowledge.count == facts).then(|| knowledge.order.iter().skip(inputs).copied().collect())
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
        let mut earlier: Vec<Origin> = self.facts.keys().copied().collect();
        earlier.sort();
        let holders =
            self.order.iter().copied().chain(earlier).map(|origin| self.origins.holder(origin));
        holders.collect::<IndexSet<Origin, FxBuildHasher>>().into_iter().collect()
    }

    pub fn public_inputs(&mut self, origin: Origin) -> Inputs {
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
        if self.is_closed && fact.is_test() || facts.0.contains(fact) || facts.0.len() >= MAX_FACTS
        {
            return false;
        }
        facts.0.insert(fact.clone());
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
    pub fn guess(&mut self, origin: Origin, fact: &Fact) -> Cond {
        *self.guesses.entry((origin, fact.clone())).or_insert_with(|| {
            permatrix_cond::coarsen();
            Dimension::new(2).map_or(Cond::FALSE, |dimension| dimension.is(1))
        })
    }

    /// Returns whether the use was one that only the ledger cares about.
    fn enter_in_ledger(&mut self, origin: Origin, usage: &Usage) -> bool {
        let fact = match usage {
            Usage::Decides => {
                self.adopt_test(origin);
                return true;
            }
            // A guess leads values into branches that they never take.
            Usage::Shows | Usage::Fails if !self.guesses.is_empty() => return true,
            // What one input happens to be is no item that the chart looks for in another.
            Usage::Contains(item) if self.origins.is_incidental(item) => return true,
            Usage::Shows => Fact::Truth,
            Usage::Fails => Fact::Required,
            // An input that is only one part of a parsed text is no document itself.
            Usage::Parsed if self.origins.inputs(origin).len() > 1 => return true,
            // Too many inputs behind an opaque value make poor hints.
            _ => return self.origins.is_opaque_mixture(origin),
        };
        if self.entered.insert((origin, fact)) {
            match usage {
                Usage::Shows => _ = self.ask_emptiness(origin),
                _ => self.note_failure(origin),
            }
        }
        true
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
    fn decide(&self, decision: Decision) -> Verdict {
        self.knowledge.borrow_mut().decide(decision)
    }

    fn prospect(&self, call: Origin, context: Cond) -> Prospect {
        let knowledge = &mut *self.knowledge.borrow_mut();
        if knowledge.reads_left_over(call) {
            return Prospect::Open;
        }
        if !knowledge.may_succeed_unseen(call) {
            return Prospect::Fails;
        }
        let is_contrived = |at: Dimension, choice| {
            knowledge.contrived.contains(&(at, choice)) || at.doubt().is_some()
        };
        let cheapest = context.cheapest(|at, choice| is_contrived(at, choice).into());
        match cheapest
            .is_some_and(|it| !it.into_iter().any(|(at, choice)| is_contrived(at, choice)))
        {
            true => Prospect::Open,
            false => {
                let inputs = knowledge
                    .public_inputs(call)
                    .into_iter()
                    .map(|it| knowledge.origins.holder(it));
                let dimensions = inputs.filter_map(|input| knowledge.dimensions.get(&input));
                let dimensions = dimensions.flatten().copied().collect();
                match knowledge.origins.expression(call) {
                    Some(_) => Prospect::Unclear(dimensions),
                    None => Prospect::Unnamed(dimensions),
                }
            }
        }
    }

    fn observe(&self, origin: Origin, usage: &Usage) -> Cond {
        let knowledge = &mut *self.knowledge.borrow_mut();
        if knowledge.enter_in_ledger(origin, usage) {
            return Cond::FALSE;
        }
        let (fact, mut guess) = (Fact::from(usage), Cond::FALSE);
        for input in knowledge.public_inputs(origin) {
            knowledge.observed.extend(fact.is_test().then(|| knowledge.origins.holder(input)));
            if knowledge.learn(input, &fact) && fact.is_test() {
                knowledge.guess(input, &fact);
            }
            if guess.is_false() && !knowledge.guesses.is_empty() {
                guess =
                    knowledge.guesses.get(&(input, fact.clone())).copied().unwrap_or(Cond::FALSE);
            }
        }
        guess
    }

    fn guesses(&self) -> Vec<Dimension> {
        self.knowledge.borrow().guesses.values().flat_map(|guess| guess.dimensions()).collect()
    }

    fn reads_workloads(&self) -> bool {
        self.breadth == Breadth::Workloads
    }

    fn takes_text_as_item(&self, value: &Value) -> bool {
        self.knowledge.borrow_mut().takes_text_as_item(value)
    }

    fn takes_suggestions(&self) -> bool {
        !self.knowledge.borrow().is_thrifty
    }

    fn wants(&self, origin: Origin, usage: &Usage) -> bool {
        let knowledge = &mut *self.knowledge.borrow_mut();
        if knowledge.is_thrifty {
            return false;
        }
        matches!(usage, Usage::Like(_))
            || self.breadth == Breadth::Workloads
                && !matches!(usage, Usage::Shows | Usage::Fails)
                && (matches!(usage, Usage::Equals(_))
                    || knowledge.origins.inputs(origin).into_iter().any(|input| {
                        !origins::is_value(input)
                            || knowledge.booleans.contains(&input)
                            || knowledge.names_an_account_or_namespace(input)
                    }))
    }

    /// Following up every failure would spread the search over the whole chart. So it is done for those of
    /// the defaults, for refusals of one change to them, and for those found to hide a permission.
    fn seeks_escape(&self, failure: &Failure) -> bool {
        let knowledge = self.knowledge.borrow();
        let cost = |dimension: Dimension, choice: usize| {
            let is_remote = knowledge.escapes.contains(&dimension)
                || knowledge.contrived.contains(&(dimension, choice))
                || dimension.doubt().is_some();
            1 + u64::from(is_remote)
        };
        let changes = failure
            .when
            .cheapest(cost)
            .map(|choices| choices.into_iter().map(|(at, choice)| cost(at, choice)).sum::<u64>());
        changes.is_some_and(|changes| {
            changes == 0
                || changes == 1 && failure.kind == FailureKind::Refusal && !knowledge.is_thrifty
        }) || knowledge.obstacles.contains(&failure.frames)
    }

    fn adopt(&self, origin: Origin, usage: &Usage) {
        let knowledge = &mut *self.knowledge.borrow_mut();
        if !knowledge.enter_in_ledger(origin, usage) {
            knowledge.learn_all(origin, &usage.into());
        }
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
