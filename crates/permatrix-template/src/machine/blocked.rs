//! Crashes behind a test that this run's values do not really pass. Such a crash may be the fault of those
//! values alone, and says nothing about the ones that do pass.

use permatrix_cond::Dimension;
use permatrix_value::{Cond, Site};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Machine, RunRecord, RunResult, Stop};
use crate::failure::{Doubt, FailureKind};
use crate::syntax::ast::{Pipeline, address};

const REASON: &str = "no value was found that gets past this line";

/// Statements are known by their addresses.
#[derive(Default)]
pub(super) struct BlockedStatements {
    /// The dimensions of the named tests so far.
    pub reversals: FxHashSet<Dimension>,
    /// The next failure may be averted by values that were not found.
    pub has_escape: bool,
    /// The last failure was a function's refusal of a value that varies.
    pub is_about_input: bool,
    passed: FxHashSet<usize>,
    failed: FxHashMap<usize, (Cond, Site)>,
}

impl Machine<'_> {
    pub(super) fn note_outcome<T>(&mut self, statement: &Pipeline, outcome: &RunResult<T>) {
        if !self.watched || self.only_suggests || self.probe.is_none() {
            return;
        }
        let address = address(statement);
        let is_about_input = std::mem::take(&mut self.blocked.is_about_input);
        let last = self.record.failures.last();
        let is_own_crash = last.is_some_and(|failure| {
            failure.kind == FailureKind::Crash && failure.frames.len() == self.callers.len() + 1
        });
        let is_supposed =
            |it: &Dimension| self.blocked.reversals.contains(it) || self.assumptions.contains(it);
        match outcome {
            Ok(_) => _ = self.blocked.passed.insert(address),
            Err(Stop::Failed)
                if is_own_crash
                    && (is_about_input
                        || last.is_some_and(|it| it.may_have_escape)
                        || self.context.dimensions().iter().any(is_supposed)) =>
            {
                let site = self.site();
                self.blocked.failed.entry(address).or_insert((Cond::FALSE, site)).0 |= self.context;
            }
            Err(_) => {}
        }
    }

    /// A failure that rests on an assumption is kept as it is for the values of this run, and other values
    /// may avert it. So may they one on a line that is in doubt.
    pub fn into_record(self) -> RunRecord {
        let Machine {
            mut record,
            assumptions,
            blocked: BlockedStatements { passed, failed, .. },
            ..
        } = self;
        let mut stuck: Vec<_> =
            failed.into_iter().filter(|it| !passed.contains(&it.0)).map(|it| it.1).collect();
        stuck.sort_by_key(|(_, site)| (site.file, site.line));
        let doubt = |(when, site)| Doubt::unseen(when, site, REASON);
        record.doubts.extend(stuck.into_iter().map(doubt));
        let unseen: FxHashSet<_> = record
            .doubts
            .iter()
            .filter(|it| it.outcome.is_none())
            .map(|it| (it.site.file, it.site.line))
            .collect();
        for failure in record.failures.iter_mut().filter(|it| it.kind != FailureKind::Limit) {
            let as_computed = if assumptions.is_empty() {
                failure.when
            } else {
                failure.when.at_baseline(&assumptions)
            };
            failure.may_have_escape |= as_computed != failure.when
                || failure.frames.first().is_some_and(|at| unseen.contains(&(at.file, at.line)));
            failure.when = as_computed;
        }
        record.failures.retain(|failure| !failure.when.is_false());
        record
    }
}
