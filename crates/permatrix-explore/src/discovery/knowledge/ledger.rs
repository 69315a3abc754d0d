//! Accounts for every test of a dependent value. Either the choices of one input partition it, or it is a
//! named test with a dimension of its own, or it is unknown.

use indexmap::{IndexMap, IndexSet};
use permatrix_cond::{Cond, Dimension};
use permatrix_template::{Decision, TestVerdict};
use permatrix_value::{Origin, Undecided, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Knowledge;
use super::observations::Observation;
use crate::classes::{Predicate, Purpose};
use crate::discovery::origins::Meaning;
use crate::expression::{Expression, Variable};

const TOO_MANY_CLASSES: &str = "the items are tested in too many ways to follow this one too";
const CHANGED_DEFAULT: &str = "this test combines a default that changed with other values";

#[derive(Clone, Debug)]
pub(crate) enum Judgement {
    Partitioned,
    /// By the members of a collection, unless one of these parts of its items is left over.
    ByItems(Vec<Origin>),
    /// The test's number, and whether the decision passes where it does.
    Named(usize, bool),
    Unknown(&'static str),
}

/// A named test during one run.
#[derive(Clone, Copy)]
pub(crate) struct TestSwitch {
    pub dimension: Dimension,
    /// Where it comes out otherwise than for the inputs' choices.
    pub reversed: Cond,
}

/// Where one side of a run made a named test, and where it passed.
#[derive(Clone, Copy)]
pub(crate) struct TestSighting {
    pub reached: Cond,
    pub passing: Cond,
}

#[derive(Default)]
pub(crate) struct Ledger {
    judged: FxHashMap<Origin, Judgement>,
    pub predicates: FxHashMap<Origin, IndexSet<Predicate, FxBuildHasher>>,
    /// With the inputs that each reads.
    pub named: IndexMap<Expression, Vec<Origin>, FxBuildHasher>,
    /// The failed calls that read several inputs.
    pub calls: IndexMap<Expression, Vec<Origin>, FxBuildHasher>,
    /// The tests of unwatched files that turned out to matter.
    pub adopted: FxHashSet<Origin>,
    /// The parts of items whose tests the members do not cover.
    pub left_over: FxHashSet<Origin>,
    /// The lists for which one text counts as a list of it, and needs no choices of its own.
    pub one_or_many: FxHashSet<Origin>,
    /// The calls that fail on every choice.
    pub stuck: FxHashSet<Expression>,
    /// See [`Axes::unshared`](crate::discovery::axes::Axes::unshared).
    pub unshared: FxHashSet<usize>,
    pub switches: FxHashMap<usize, TestSwitch>,
    /// For each side so far.
    pub seen: Vec<FxHashMap<usize, TestSighting>>,
    /// This run has left some test open, and has learnt something that may close one.
    pub has_open_tests: bool,
    pub knows_more: bool,
}

impl Knowledge {
    pub fn decide(&mut self, decision: Decision) -> TestVerdict {
        let test = decision.test;
        let is_heard = decision.is_watched || self.ledger.adopted.contains(&test);
        let judgement = match self.ledger.judged.get(&test) {
            Some(known @ Judgement::Named(..)) => known.clone(),
            _ if !is_heard => return TestVerdict::AsComputed,
            _ => self.judgement(test),
        };
        if decision.is_watched {
            self.touch(test, &decision);
        }
        let unknown = |why| TestVerdict::Unknown(Undecided::new(why));
        let verdict = match judgement {
            Judgement::ByItems(parts)
                if parts.iter().any(|it| self.ledger.left_over.contains(it)) =>
            {
                unknown(TOO_MANY_CLASSES)
            }
            Judgement::Partitioned | Judgement::ByItems(_) => return TestVerdict::AsComputed,
            Judgement::Unknown(why) => unknown(why),
            Judgement::Named(number, _) if self.ledger.unshared.contains(&number) => {
                unknown(CHANGED_DEFAULT)
            }
            Judgement::Named(number, agrees) => self.switch(number, agrees, &decision),
        };
        self.ledger.has_open_tests = true;
        verdict
    }

    /// Keeps the inputs in the order of their use, which keeps conditions small.
    fn touch(&mut self, test: Origin, decision: &Decision) {
        for input in self.public_inputs(test) {
            let holder = self.origins.holder(input);
            let is_off = |&(section, enabled): &(Origin, Cond)| {
                self.origins.is_within(holder, section)
                    && !decision.context.implies(enabled)
                    && !(decision.context & decision.here).implies(enabled)
            };
            if self.suppliers.iter().any(is_off) {
                self.count += usize::from(self.read_while_off.insert(holder));
            }
            self.order.insert(input);
            self.observed.insert(holder);
            self.note_reader(holder);
        }
    }

    fn switch(&mut self, number: usize, agrees: bool, decision: &Decision) -> TestVerdict {
        let Some(switch) = self.ledger.switches.get(&number) else {
            return TestVerdict::ReversedWhere(self.guess(decision.test, &Observation::Decided));
        };
        if let Some(side) = self.ledger.seen.last_mut() {
            let reached = decision.context & decision.here;
            let passing = if agrees { decision.computed } else { !decision.computed };
            let seen = side.entry(number).or_insert(TestSighting { reached, passing: Cond::FALSE });
            seen.reached |= reached;
            seen.passing |= reached & passing;
        }
        TestVerdict::ReversedWhere(switch.reversed)
    }

    /// That needs a single input, of which nothing is asked that could tell a text from a list.
    pub fn takes_text_as_item(&mut self, value: &Value) -> bool {
        let mut inputs = FxHashSet::default();
        for (_, case) in value.alternatives(Cond::TRUE) {
            if case.as_list().is_none() && case.is_truthy() || !case.is_plain() {
                return false;
            }
            let origin = self.origins.resolved(case.origin);
            inputs.extend(self.origins.varies(origin).then_some(origin));
            if !self.origins.varies(origin) {
                inputs.extend(self.origins.inputs(origin));
            }
        }
        let [input] = Vec::from_iter(inputs)[..] else { return false };
        let is_alike = self.origins.derivation(input).is_none()
            && self.origins.holder(input) == input
            && self.origins.is_free(input)
            && self.predicates(input).iter().all(|it| it.expression.as_path().is_some())
            && !self.ledger.named.values().any(|inputs| inputs.contains(&input));
        match is_alike {
            true => self.ledger.one_or_many.insert(input),
            false => self.ledger.one_or_many.remove(&input),
        };
        is_alike
    }

    /// A test in an unwatched file counts from the next run on.
    pub fn adopt_test(&mut self, test: Origin) {
        if self.ledger.adopted.insert(test) {
            self.ledger.knows_more |= !matches!(self.judgement(test), Judgement::Partitioned);
            self.ledger.has_open_tests |= self.ledger.knows_more;
        }
    }

    fn judgement(&mut self, test: Origin) -> Judgement {
        if let Some(known) = self.ledger.judged.get(&test) {
            return known.clone();
        }
        let judgement = self.judge(test);
        self.ledger.judged.insert(test, judgement.clone());
        judgement
    }

    /// Looks for choices with which a call that failed succeeds.
    pub fn note_failure(&mut self, call: Origin) {
        let Some((call, collection)) = self.origins.expression(call) else { return };
        match &self.inputs_of(&call, collection)[..] {
            [(Variable::Value(_), input)] => self.add_predicate(*input, call, Purpose::Call),
            inputs @ [_, _, ..] if collection.is_none() => {
                let inputs: Vec<Origin> = inputs.iter().map(|(_, input)| *input).collect();
                inputs.iter().for_each(|input| _ = self.learn(*input, &Observation::Decided));
                self.count += usize::from(self.ledger.calls.insert(call, inputs).is_none());
            }
            _ => {}
        }
    }

    /// Whether a call reads a part of an item for which the members have no classes.
    pub fn reads_left_over(&mut self, call: Origin) -> bool {
        let Some((call, collection @ Some(_))) = self.origins.expression(call) else {
            return false;
        };
        self.inputs_of(&call, collection).iter().any(|it| self.ledger.left_over.contains(&it.1))
    }

    pub fn may_succeed_unseen(&mut self, call: Origin) -> bool {
        match self.origins.expression(call) {
            // Only the classes of a single value tell where a call fails. Its members have none for that.
            Some((call, collection)) => {
                let inputs = self.inputs_of(&call, collection);
                let by_length = call.needs_length();
                let has_members =
                    |it: &(Variable, Origin)| by_length && !self.tested_parts(it.1).is_empty();
                self.is_closed
                    || inputs.len() > 1
                    || inputs.iter().any(has_members)
                    || self.ledger.stuck.contains(&call)
            }
            None => {
                matches!(self.origins.described(call).meaning, Meaning::Opaque | Meaning::Call(..))
            }
        }
    }

    pub fn predicates(&self, input: Origin) -> Vec<Predicate> {
        self.ledger.predicates.get(&input).into_iter().flatten().cloned().collect()
    }

    /// The parts of a collection's items that are tested, its keys among them, outermost first.
    pub fn tested_parts(&self, collection: Origin) -> Vec<Origin> {
        let mut parts = self.origins.parts_of_items(collection);
        parts.retain(|part| self.ledger.predicates.contains_key(part));
        parts
    }
}
