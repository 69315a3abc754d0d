//! The pods of the chart, in the same space as its permissions.

use permatrix_chart::{Chart, Release};
use permatrix_cond::Configuration;
use permatrix_explore::{Axis, ConditionScope, Input, Space, failures_in};
use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_rbac::pods::Level;

use super::{ChartAnalysis, WordedCondition};
use crate::caveats::UndecidedLine;
use crate::permissions::Permissions;
use crate::pods::Workload;
use permatrix_rbac::PERMISSIONS;

impl ChartAnalysis<'_> {
    pub fn undecided_pods(&self) -> Vec<UndecidedLine> {
        let Some(pods) = &self.pods else { return Vec::new() };
        let mut lines = pods.undecided(&self.space, self.pod_care());
        lines.extend(pods.untried(&self.space, self.pod_care()));
        lines
    }

    /// What decides which workloads run, which controls they break, and whether the chart renders.
    pub fn pod_dimensions(&self) -> BTreeSet<Dimension> {
        let workloads = self.pods.iter().flat_map(|it| it.workloads.values());
        let grounds = workloads
            .flat_map(|it| it.breaches.values().flat_map(|it| it.values()).chain([&it.runs]));
        let conds = BTreeSet::from_iter(
            grounds.map(|it| it.when).chain(self.pods.iter().map(|it| it.fails)),
        );
        conds.into_iter().flat_map(Cond::dimensions).collect()
    }

    /// Where the choices of the permissions and the pods are known not to render, with the `held` ones at their
    /// baselines. Each exploration only knows that for its own choices, so the chart runs once more.
    pub fn known_failures(&self, held: &[Dimension]) -> Cond {
        let (space, mut varied) = (&self.space, self.whole.dimensions.clone());
        varied.retain(|it| !held.contains(it));
        if varied.iter().all(|it| self.scope.dimensions.contains(it)) {
            return self.whole.fails.at_baseline(held);
        }
        let mut failures = failures_in::<Permissions>(&self.renderer, &PERMISSIONS, space, &varied)
            .unwrap_or_default();
        failures.push(refused_entries(self.release, space, &self.whole));
        self.whole.fails_with(failures).at_baseline(held)
    }

    /// Where the chart renders, as far as the pods' conditions go.
    pub fn pod_care(&self) -> Cond {
        !self.whole.hopeless
    }

    /// As [`ChartAnalysis::verdict`], for a condition of pods.
    pub fn pod_verdict(&self, cond: Cond, care: Cond) -> WordedCondition {
        WordedCondition::new(&self.space, cond, care, &self.usual)
    }

    /// By default, or else with the fewest changes that render it. What may be privileged counts as that.
    pub fn usual_level(&self, workload: &Workload) -> Level {
        let nearest = match workload.runs.when.possibly().holds(&self.usual) {
            true => self.usual.clone(),
            false => self.space.simplest(workload.runs.when - self.whole.fails).unwrap_or_default(),
        };
        let mut broken = workload
            .breaches
            .iter()
            .filter(|it| it.1.values().any(|it| it.when.possibly().holds(&nearest)));
        match broken.next().map(|(control, _)| control.level) {
            Some(Level::Restricted) => Level::Baseline,
            Some(_) => Level::Privileged,
            None => Level::Restricted,
        }
    }

    /// The levels that a workload can have, each with where it has that one. The usual one is first.
    pub fn levels(&self, workload: &Workload) -> Vec<(Level, Cond)> {
        let [privileged, unrestricted] =
            [Level::Baseline, Level::Restricted].map(|it| workload.falls_short_of(it));
        let mut levels = vec![
            (Level::Restricted, workload.runs.when - unrestricted),
            (Level::Baseline, unrestricted - privileged),
            (Level::Privileged, privileged),
        ];
        levels.retain(|(_, when)| !self.space.is_never(*when, self.pod_care()));
        let usual = self.usual_level(workload);
        levels.sort_by_key(|(level, _)| *level != usual);
        levels
    }

    /// Helm's arguments for the simplest configuration in which a condition holds. They are not rendered.
    pub fn simplest_args(&self, cond: Cond) -> Option<Vec<String>> {
        let simplest = match cond.surely().holds(&self.usual) {
            true => self.usual.clone(),
            false => self.space.simplest(cond - self.whole.fails)?,
        };
        Some(self.space.witness(&simplest).args())
    }
}

/// Where the pods' exploration has made up an entry of a map that the chart's schema refuses. It stands for others
/// that the schema takes, so this is never hopeless.
fn refused_entries(release: &Release<'_>, space: &Space, whole: &ConditionScope) -> Cond {
    let has_one_schema = |chart: &Chart| {
        chart.schema.is_some()
            && chart
                .subcharts
                .iter()
                .all(|it| it.with_subcharts().into_iter().all(|it| it.schema.is_none()))
    };
    let is_refused = |at: &Configuration| {
        let plan = |it: Release<'_>| Some(it.full_plan().ok()??.validate().is_err());
        space.witness(at).applied_to(release).ok().and_then(plan) == Some(true)
    };
    let shown = || space.axes().filter(|it| whole.dimensions.contains(&it.0));
    let entries = Vec::from_iter(shown().filter(|(dimension, axis)| {
        space.is_guest(*dimension) && matches!(axis.input, Input::Entry(..))
    }));
    if entries.is_empty()
        || !release.source.chart().is_some_and(has_one_schema)
        || is_refused(&Configuration::new())
    {
        return Cond::FALSE;
    }
    Cond::any(entries.into_iter().map(|(dimension, axis)| {
        let replaces = |outer: &Axis| matches!(&outer.input, Input::Value(path) if axis.path().is_some_and(|it| it.starts_with(path)));
        let choices = (1..axis.choices.len()).filter(|it| is_refused(&[(dimension, *it)].into()));
        Cond::any(choices.map(|it| dimension.is(it))) & Cond::all(shown().filter(|it| replaces(it.1)).map(|it| it.0.is(0)))
    }))
}
