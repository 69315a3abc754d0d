//! Listens to the interpreter, and remembers what the templates do with each input.

mod tracer;

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use permatrix_cond::{Cond, Dimension};
use permatrix_template::{Decision, Failure, FailureKind, InputUse, Probe, Prospect, TestVerdict};
use permatrix_value::{Lazy, Map, Origin, Str, Undecided, Value};

use super::knowledge::{Knowledge, Observation};
use super::origins;
use super::origins::{Origins, Pins};
use super::setup::Setup;

pub(crate) struct UsageRecorder {
    pub knowledge: RefCell<Knowledge>,
    is_wide: bool,
}

impl UsageRecorder {
    pub fn new(pins: Pins, setup: &Setup<'_>) -> UsageRecorder {
        UsageRecorder {
            knowledge: RefCell::new(Knowledge::new(pins, setup)),
            is_wide: setup.interest.is_wide,
        }
    }

    pub fn origins(&self) -> RefMut<'_, Origins> {
        RefMut::map(self.knowledge.borrow_mut(), |knowledge| &mut knowledge.origins)
    }

    /// Whether another run with the same axes could decide more.
    pub fn is_outdated(&self) -> bool {
        let ledger = &self.knowledge.borrow().ledger;
        ledger.has_open_tests && ledger.knows_more
    }

    /// How many observations there are, and how many inputs this run has used.
    pub fn progress(&self) -> (usize, usize) {
        let knowledge = self.knowledge.borrow();
        (knowledge.count, knowledge.order.len())
    }

    /// The inputs that were first used since then, unless something was learnt.
    pub fn used_since(&self, (observations, inputs): (usize, usize)) -> Option<Vec<Origin>> {
        let knowledge = self.knowledge.borrow();
        (knowledge.count == observations)
            .then(|| knowledge.order.iter().skip(inputs).copied().collect())
    }

    /// Whether this run has followed a guess, which makes its output worthless.
    pub fn has_guessed(&self) -> bool {
        !self.knowledge.borrow().guesses.is_empty()
    }
}

impl Probe for UsageRecorder {
    fn decide(&self, decision: Decision) -> TestVerdict {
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
            knowledge.contrived.contains(&(at, choice)) || at.unknown_reason().is_some()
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

    fn observe(&self, origin: Origin, usage: &InputUse) -> Cond {
        let knowledge = &mut *self.knowledge.borrow_mut();
        if knowledge.enter_in_ledger(origin, usage) {
            return Cond::FALSE;
        }
        let (observation, mut guess) = (Observation::from(usage), Cond::FALSE);
        for input in knowledge.public_inputs(origin) {
            knowledge
                .observed
                .extend(observation.is_test().then(|| knowledge.origins.holder(input)));
            if knowledge.learn(input, &observation) && observation.is_test() {
                knowledge.guess(input, &observation);
            }
            if guess.is_false() && !knowledge.guesses.is_empty() {
                guess = knowledge
                    .guesses
                    .get(&(input, observation.clone()))
                    .copied()
                    .unwrap_or(Cond::FALSE);
            }
        }
        guess
    }

    fn guesses(&self) -> Vec<Dimension> {
        self.knowledge.borrow().guesses.values().flat_map(|guess| guess.dimensions()).collect()
    }

    fn reads_unwatched_files(&self) -> bool {
        self.is_wide
    }

    fn takes_text_as_item(&self, value: &Value) -> bool {
        self.knowledge.borrow_mut().takes_text_as_item(value)
    }

    fn takes_suggestions(&self) -> bool {
        !self.knowledge.borrow().learns_only_for_facts
    }

    fn wants(&self, origin: Origin, usage: &InputUse) -> bool {
        let knowledge = &mut *self.knowledge.borrow_mut();
        if knowledge.learns_only_for_facts {
            return false;
        }
        matches!(usage, InputUse::Like(_))
            || self.is_wide
                && !matches!(usage, InputUse::Shows | InputUse::Fails)
                && (matches!(usage, InputUse::Equals(_))
                    || knowledge.origins.inputs(origin).into_iter().any(|input| {
                        !origins::is_value(input)
                            || knowledge.booleans.contains(&input)
                            || knowledge.sounds_like_a_name(input)
                    }))
    }

    /// Following up every failure would spread the search over the whole chart. So it is done for those of
    /// the defaults, and for those found to hide a fact.
    fn needs_escape(&self, failure: &Failure) -> bool {
        failure.when.holds(&Default::default())
            || self.knowledge.borrow().obstacles.contains(&failure.frames)
    }

    /// And for refusals of one change to the defaults, which conditions then need not mention.
    fn seeks_escape(&self, failure: &Failure) -> bool {
        let knowledge = self.knowledge.borrow();
        if failure.kind != FailureKind::Refusal || knowledge.learns_only_for_facts {
            return false;
        }
        let cost = |dimension: Dimension, choice: usize| {
            let is_remote = knowledge.escapes.contains(&dimension)
                || knowledge.contrived.contains(&(dimension, choice))
                || dimension.unknown_reason().is_some();
            1 + u64::from(is_remote)
        };
        let changes = failure
            .when
            .cheapest(cost)
            .map(|choices| choices.into_iter().map(|(at, choice)| cost(at, choice)).sum::<u64>());
        changes == Some(1)
    }

    fn adopt(&self, origin: Origin, usage: &InputUse) {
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
        let content = knowledge.habits.looked_up_keys.iter().map(|key| (*key, unknown()));
        let found: Map = known.into_iter().chain(content).collect();
        Value::either(
            *knowledge.lookups.entry(object).or_insert(Cond::FALSE),
            found.into(),
            Map::default().into(),
        )
    }
}
