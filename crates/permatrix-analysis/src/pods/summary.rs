//! All that reports need of one release's pods. It can move into the space of the permissions.

use permatrix_cond::Configuration;
use permatrix_template::FailureKind;
use std::collections::BTreeSet;

use permatrix_cond::{Cond, Dimension};
use permatrix_explore::{ConditionScope, Conditional, Error, Location, Space};

use super::grounded::explained;
use super::passed::made_up_parts;
use super::question::PodModel;
use super::workloads::{Workloads, workloads};
use crate::caveats::{OpenInputLine, UndecidedLine};

/// How much an analysis tells of pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodDetail {
    Nothing,
    /// And the borrowed accounts.
    Privileges,
    /// Also as whom each workload runs, and whether it has a token.
    Accounts,
}

pub struct PodSummary {
    pub workloads: Workloads,
    /// Without those within another.
    pub open_inputs: Vec<OpenInputLine>,
    pub(crate) undecided: Vec<(Location, String, Cond)>,
    /// As in a [`ConditionScope`].
    pub fails: Cond,
    pub hopeless: Cond,
}

impl Conditional for PodSummary {
    fn each_condition(&mut self, visit: &mut dyn FnMut(&mut Cond)) {
        self.workloads.values_mut().for_each(|it| it.each_condition(visit));
        self.undecided.iter_mut().for_each(|it| visit(&mut it.2));
        visit(&mut self.fails);
        visit(&mut self.hopeless);
    }
}

impl PodSummary {
    pub fn new(space: &Space, model: &PodModel, detail: PodDetail) -> PodSummary {
        let care = !model.facts_scope().hopeless;
        let mut workloads = workloads(space, model, care);
        for workload in workloads.values_mut().filter(|_| detail != PodDetail::Accounts) {
            // The values that only these depend on drop out.
            workload
                .accounts
                .values_mut()
                .chain([&mut workload.token])
                .for_each(|it| it.when = Cond::FALSE);
        }
        let open_inputs = open_inputs(space, model, care);
        let (needed, made_up) = (needed_defaults(space, model), made_up_parts(space, &open_inputs));
        let is_passed = |it: &Location| open_inputs.iter().any(|open| open.location == *it);
        for workload in workloads.values_mut() {
            workload.each_condition(&mut |cond| *cond = cond.at_baseline(&needed));
            let breaches = workload.breaches.values_mut().flat_map(|it| it.values_mut());
            for grounds in breaches.filter(|it| it.sources.iter().all(is_passed)) {
                grounds.when = grounds.when.at_baseline(&made_up);
            }
        }
        let mut conds = Vec::new();
        workloads.values_mut().for_each(|it| it.each_condition(&mut |cond| conds.push(*cond)));
        let ConditionScope { mut dimensions, fails, hopeless } = model.scope(conds.clone());
        // A value that can only break the chart is of no use to a reader, unless it takes one to mend the defaults.
        if !fails.holds(&Configuration::new()) {
            let deciding = BTreeSet::from_iter(
                BTreeSet::from_iter(conds).into_iter().chain([hopeless]).flat_map(Cond::dimensions),
            );
            dimensions.retain(|it| deciding.contains(it));
        }
        let fails = fails.at_baseline(&Vec::from_iter(&fails.dimensions() - &dimensions));
        let within_scope =
            |cond: Cond| cond.exists(&Vec::from_iter(&cond.dimensions() - &dimensions));
        let undecided = model.undecided_by_line().into_iter().map(|it| {
            (model.locate(it.site), explained(space, it.when, &it.reason), within_scope(it.when))
        });
        PodSummary { workloads, open_inputs, undecided: undecided.collect(), fails, hopeless }
    }

    /// For a chart whose permissions could be worked out, and whose pods could not.
    pub fn of_error(error: Error) -> PodSummary {
        let (location, reason) = match error {
            Error::File { location, message } => (location, message),
            other => (Location { file: "values.yaml".into(), line: 0 }, other.to_string()),
        };
        let undecided = vec![(location, format!("no pod was read: {reason}"), Cond::TRUE)];
        PodSummary {
            workloads: Workloads::new(),
            open_inputs: Vec::new(),
            undecided,
            fails: Cond::FALSE,
            hopeless: Cond::FALSE,
        }
    }

    pub fn undecided(&self, space: &Space, care: Cond) -> Vec<UndecidedLine> {
        let line = |(location, reason, when): &(Location, String, Cond)| UndecidedLine {
            location: location.clone(),
            reason: reason.clone(),
            when_text: space.phrase(*when, care).to_string(),
        };
        self.undecided.iter().map(line).collect()
    }

    /// The first line that became inexact only when the pods moved into the space of the permissions.
    pub(crate) fn untried(&self, space: &Space, care: Cond) -> Option<UndecidedLine> {
        let unknown = space.untried()?;
        let mut grounds = self.workloads.values().flat_map(|it| {
            let breaches = it.breaches.values().flat_map(|it| it.values());
            [&it.runs].into_iter().chain(breaches).chain(it.borrowed.iter().map(|it| &it.grounds))
        });
        let first = grounds.find(|it| {
            it.when.unknowns().contains(&unknown)
                && !space.is_never(it.when.possibly() - it.when.surely(), care)
        })?;
        Some(UndecidedLine {
            location: first.sources.first()?.clone(),
            reason: unknown.unknown_reason()?.to_string(),
            when_text: space.phrase(first.when.possibly(), care).to_string(),
        })
    }

    /// The scope of the pods together with that of the permissions. A failure that some other value might avert is only known while the other's values stay.
    pub fn joined(&mut self, scope: &ConditionScope, space: &Space) -> ConditionScope {
        let pods = self.dimensions();
        let unchanged = |dimensions: BTreeSet<Dimension>| {
            Cond::all(
                dimensions.into_iter().filter(|it| space.axis(*it).is_some()).map(|it| it.is(0)),
            )
        };
        let mut dimensions = &pods | &scope.dimensions;
        dimensions.retain(|it| it.unknown_reason().is_none());
        let hopeless = scope.hopeless | self.hopeless.surely();
        let fails = hopeless
            | (scope.fails
                & unchanged(pods.iter().copied().filter(|it| space.is_guest(*it)).collect()))
            | (self.fails.surely() & unchanged(&scope.dimensions - &pods));
        ConditionScope { dimensions, fails: fails.surely(), hopeless: hopeless.surely() }
    }
}

/// The default maps that a template crashes without. Deleting one is no way to configure the chart.
fn needed_defaults(space: &Space, model: &PodModel) -> Vec<Dimension> {
    let crashes =
        |at: &Configuration| model.failure_at(at).is_some_and(|it| it.kind == FailureKind::Crash);
    let needed = space.axes().filter(|(dimension, axis)| {
        axis.choices[0].value.as_object().is_some_and(|it| !it.is_empty())
            && (1..axis.choices.len())
                .all(|it| axis.choices[it].value.is_null() && crashes(&[(*dimension, it)].into()))
    });
    needed.map(|(dimension, _)| dimension).filter(|_| !crashes(&Configuration::new())).collect()
}

/// Without those within another.
pub(crate) fn open_inputs(space: &Space, model: &PodModel, care: Cond) -> Vec<OpenInputLine> {
    let all = &model.open_inputs;
    let outermost = all.iter().filter(|it| {
        !all.iter().any(|outer| outer.path != it.path && it.path.starts_with(&outer.path))
    });
    let open = outermost.filter(|it| !space.is_never(it.when, care));
    open.map(|it| OpenInputLine { path: it.path.clone(), location: model.locate(it.site) })
        .collect()
}
