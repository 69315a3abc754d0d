//! Pairs the undecided tests of the two sides that ask the same, so that conditions on them can be compared.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Dimension, within_budget};
use permatrix_template::SliceSeed;

use super::sliced_chart::{Dependencies, SlicedChart};

const TRANSLATION_EFFORT: usize = 200_000;

#[derive(Default)]
pub(super) struct Twins {
    /// The unknown of each test, with that of the same test on the other side if there is one.
    tests: BTreeMap<Dimension, Option<Dimension>>,
}

impl Twins {
    /// Tests with the same grounds in the same file are paired in the order in which they ran.
    pub fn new(sliced_charts: [&SlicedChart<'_>; 2]) -> Twins {
        let (mut twins, mut kinds) = (Twins::default(), Vec::<Dependencies>::new());
        let mut alike = BTreeMap::<_, [Vec<Dimension>; 2]>::new();
        for (side, sliced) in sliced_charts.into_iter().enumerate() {
            let (model, mut known) = (sliced.model, BTreeMap::new());
            let listed: BTreeSet<_> =
                model.undecided.iter().map(|it| (it.site.file, it.site.line)).collect();
            for doubt in &model.record.doubts {
                let unknowns = doubt.outcome.map(Cond::dimensions).unwrap_or_default();
                twins.tests.extend(unknowns.iter().map(|it| (*it, None)));
                let step = sliced.step(sliced.outermost(doubt.site));
                let is_listed = listed.contains(&(doubt.site.file, doubt.site.line));
                let Some(step) = step.filter(|_| is_listed && !unknowns.is_empty()) else {
                    continue;
                };
                let lines = (step.file, sliced.lines_to(doubt.site));
                let kind = *known.entry(lines).or_insert_with_key(|(_, lines)| {
                    let seeds = lines.iter().map(|&(file, line)| SliceSeed::Line(file, line));
                    let grounds = sliced.grounds(step, &Vec::from_iter(seeds));
                    kinds.iter().position(|it| it.is_like(&grounds)).unwrap_or_else(|| {
                        kinds.push(grounds);
                        kinds.len() - 1
                    })
                });
                alike.entry((&step.name, &doubt.reason, kind)).or_default()[side].extend(unknowns);
            }
        }
        for [old, new] in alike.into_values().filter(|[old, new]| old.len() == new.len()) {
            for (old, new) in old.into_iter().zip(new) {
                twins.tests.extend([(old, Some(new)), (new, Some(old))]);
            }
        }
        twins
    }

    /// One side's condition, in the unknowns of the other. One that is too large stays as it is.
    pub fn translated(&self, cond: Cond) -> Cond {
        let pairs =
            cond.unknowns().into_iter().filter_map(|it| Some((it, (*self.tests.get(&it)?)?)));
        let translate = |cond: Cond, (own, twin): (Dimension, Dimension)| {
            (cond.given([(own, 1)]) & twin.is(1)) | (cond.given([(own, 0)]) - twin.is(1))
        };
        within_budget(TRANSLATION_EFFORT, || pairs.fold(cond, translate)).unwrap_or(cond)
    }

    /// Whether two conditions differ only in the unknowns that stand for no test, but mark them as inexact
    /// for the same reasons. Where a change reaches such a place, that has a note of its own.
    pub fn differ_in_marks(&self, one: Cond, other: Cond) -> bool {
        let essence = |cond: Cond| {
            let mut marks = cond.unknowns();
            marks.retain(|it| !self.tests.contains_key(it));
            let reasons = Vec::from_iter(marks.iter().map(|it| it.unknown_reason()));
            (reasons, cond.exists(&marks), cond.for_all(&marks), cond.at_baseline(&marks))
        };
        one.outgrown().is_none() && essence(one) == essence(other)
    }
}
