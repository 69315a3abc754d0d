//! Tries many cases, counts what happens, and shrinks the first breach of each kind.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, TestCaseError, TestError, TestRunner};

use crate::case::Case;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    LeftOut,
    GrantedThoughConditionIsFalse,
    NotGrantedThoughConditionIsTrue,
    ConditionDoesNotParse,
    ConditionDoesNotEvaluate,
    ChangeNotReported,
    Panic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Chart,
    ChartBreaches(Fault),
    /// The engine gives an error, though some of the values render. That is a gap, but no silent one.
    ChartRefused,
    ChartWithoutDifference,
    ValuesRender,
    ValuesFail,
    Exact,
    ExactlyNotGranted,
    Inexact,
    OpenInput,
    Undecided,
    ChangeReported,
}

pub struct Breach(pub Fault, pub String);

#[derive(Debug, Default)]
pub struct Tally(BTreeMap<Outcome, usize>);

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        *self.0.entry(outcome).or_default() += 1;
    }

    /// Fails unless `part` is at least so many percent of itself and `others`.
    pub fn assert_share(&self, part: Outcome, percent: usize, others: &[Outcome]) {
        let count = |outcome| self.0.get(outcome).copied().unwrap_or(0);
        let whole = count(&part) + others.iter().map(count).sum::<usize>();
        // The shares of a few charts are chance, and one is run alone to look at a breach.
        let is_enough =
            count(&Outcome::Chart) < 100 || 100 * count(&part) >= percent * whole.max(1);
        assert!(is_enough, "{part:?} is under {percent}% beside {others:?}: {self:?}");
    }
}

type Check = fn(&Case, &mut Tally) -> Result<(), Breach>;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

fn breach_of(check: Check, case: &Case, tally: &mut Tally) -> Option<Breach> {
    let result = catch_unwind(AssertUnwindSafe(|| check(case, tally)));
    result.unwrap_or_else(|_| Err(Breach(Fault::Panic, "its message is above".into()))).err()
}

/// Chart `n` comes from the seed `PROMISE_SEED + n`, so that one can be run again by itself.
pub fn search(generate: fn(u64) -> Case, check: Check) -> Tally {
    let (first, charts) = (setting("PROMISE_SEED", 1), setting("PROMISE_CHARTS", 150));
    let shown = setting("PROMISE_SHOWN", 1) as usize;
    let (mut tally, mut breaches, start) = (Tally::default(), BTreeMap::new(), Instant::now());
    for seed in (0..charts).map(|index| first.wrapping_add(index)) {
        let case = generate(seed);
        tally.add(Outcome::Chart);
        if let Some(Breach(fault, _)) = breach_of(check, &case, &mut tally) {
            tally.add(Outcome::ChartBreaches(fault));
            let alike: &mut Vec<_> = breaches.entry(fault).or_default();
            alike.extend((alike.len() < shown).then_some((seed, case)));
        }
    }
    println!("{:?} in {:.1?}", tally.0, start.elapsed());
    for (fault, alike) in &breaches {
        for (seed, case) in alike {
            println!(
                "\n{fault:?}, with PROMISE_SEED={seed} PROMISE_CHARTS=1\n{}",
                shrunk(case, *fault, check)
            );
        }
    }
    assert!(breaches.is_empty(), "found {:?}", breaches.keys());
    tally
}

fn shrunk(case: &Case, fault: Fault, check: Check) -> String {
    let config = Config { failure_persistence: None, max_shrink_iters: 5000, ..Config::default() };
    let tree = Shrinking { failing: case.clone(), smaller: Vec::new(), trying: None, left: 0 };
    let result = TestRunner::new(config).run_one(tree, |case| {
        // Sliding into another kind of breach would hide this one.
        match breach_of(check, &case, &mut Tally::default()) {
            Some(Breach(own, detail)) if own == fault => Err(TestCaseError::fail(detail)),
            _ => Ok(()),
        }
    });
    match result {
        Err(TestError::Fail(detail, case)) => format!("{case}{detail}"),
        _ => format!("{case}the breach did not happen again"),
    }
}

/// Shrinks the finished case. Strategies would draw other values as the chart's literals change.
struct Shrinking {
    failing: Case,
    smaller: Vec<Case>,
    trying: Option<usize>,
    /// How many of `smaller` have not been tried.
    left: usize,
}

impl Shrinking {
    fn try_from(&mut self, index: usize) -> bool {
        self.trying = (self.left > 0).then(|| index % self.smaller.len());
        self.left = self.left.saturating_sub(1);
        self.trying.is_some()
    }
}

impl ValueTree for Shrinking {
    type Value = Case;

    fn current(&self) -> Case {
        self.trying.map_or(&self.failing, |index| &self.smaller[index]).clone()
    }

    fn simplify(&mut self) -> bool {
        self.failing = self.current();
        self.smaller = self.failing.smaller();
        self.left = self.smaller.len();
        // What came earlier has just been tried in vain, so it comes last.
        self.try_from(self.trying.unwrap_or(0))
    }

    fn complicate(&mut self) -> bool {
        self.trying.is_some_and(|index| self.try_from(index + 1))
    }
}
