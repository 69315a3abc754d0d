//! The fewest changes to the values with which workloads meet a level of the Pod Security Standards.

use std::collections::BTreeSet;

use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::{Location, Options, Renderer, Result, ValuesPath, Witness};
use permatrix_rbac::pods::Level;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::goals::overlap;
use super::trial::Trial;
use crate::habits;
use crate::pods::{PodExploration, WorkloadName, Workloads, open_inputs, replayed_workloads};

/// The most switches that are tried for one workload and turn out to harm the release.
const MAX_ATTEMPTS: usize = 8;

/// What a render with the values showed.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LevelOutcome {
    pub level: Level,
    /// The workloads that meet the level now, and did not.
    pub reached: Vec<WorkloadName>,
    pub short: Vec<Shortfall>,
}

/// A control that a workload still breaks.
#[derive(Clone, Debug, Serialize)]
pub struct Shortfall {
    pub workload: WorkloadName,
    pub control: &'static str,
    pub details: Vec<String>,
    pub sources: BTreeSet<Location>,
}

#[derive(Clone, PartialEq)]
enum Change {
    Choice(Dimension, usize),
    /// A field in a map that passes through.
    Field(ValuesPath, Json),
}

#[derive(Default)]
pub(super) struct Raise {
    pub witness: Witness,
    pub changes: usize,
    pub undecided: Vec<(Location, String)>,
}

pub(super) struct Raiser<'a> {
    pub level: Level,
    pub renderer: &'a Renderer<'a>,
    pub keep: &'a [ValuesPath],
    pub before: &'a Trial,
    pub render: &'a dyn Fn(&Witness) -> Result<Trial>,
}

fn short_of(level: Level, workloads: &Workloads) -> BTreeSet<WorkloadName> {
    workloads
        .iter()
        .filter(|it| !it.1.falls_short_of(level).is_false())
        .map(|it| it.0.clone())
        .collect()
}

/// What the levels ask of a `securityContext`, as far as it takes no knowledge of the image.
fn remedies(context: &ValuesPath) -> [Change; 6] {
    let field = |path: &[&str], value| {
        Change::Field(path.iter().fold(context.clone(), |at, key| at.join(key)), value)
    };
    [
        field(&["privileged"], json!(false)),
        field(&["capabilities", "add"], json!([])),
        field(&["capabilities", "drop"], json!(["ALL"])),
        field(&["allowPrivilegeEscalation"], json!(false)),
        field(&["runAsNonRoot"], json!(true)),
        field(&["seccompProfile", "type"], json!("RuntimeDefault")),
    ]
}

impl LevelOutcome {
    pub(super) fn new(
        level: Level,
        renderer: &Renderer<'_>,
        witness: &Witness,
    ) -> Result<LevelOutcome> {
        let before = short_of(level, &replayed_workloads(renderer, &Witness::default())?);
        let (after, mut short) = (replayed_workloads(renderer, witness)?, Vec::new());
        for (name, workload) in &after {
            short.extend(workload.causes().filter(|it| it.0.level <= level).map(
                |(control, details)| Shortfall {
                    workload: name.clone(),
                    control: control.id,
                    details: details.iter().map(|it| it.0.clone()).collect(),
                    sources: details.iter().flat_map(|it| &it.1.sources).cloned().collect(),
                },
            ));
        }
        Ok(LevelOutcome {
            level,
            reached: before.difference(&short_of(level, &after)).cloned().collect(),
            short,
        })
    }
}

impl Raiser<'_> {
    /// Takes every change that may help, and then gives back each that is not needed. So a workload that cannot meet
    /// the level stays as it is.
    pub fn raise(&self, options: &Options) -> Result<Raise> {
        let pods = PodExploration::new(self.renderer, options)?;
        let short = |changes: &[Change]| {
            let witness = witness(&pods, changes);
            (self.render)(&witness).ok().filter(|after| self.before.survives_in(after))?;
            Some(short_of(self.level, &replayed_workloads(self.renderer, &witness).ok()?))
        };
        let at_first = short(&[]).unwrap_or_default();
        let is_harmless =
            |changes: &[Change]| short(changes).is_some_and(|now| now.len() <= at_first.len());
        let mut groups = vec![self.switches(&pods, &is_harmless)];
        let open = open_inputs(&pods.space, &pods.model, pods.care()).into_iter().map(|it| it.path);
        for context in open.filter(|it| !at_first.is_empty() && habits::is_a_security_context(it)) {
            let is_free =
                |change: &Change| !matches!(change, Change::Field(path, _) if self.is_kept(path));
            groups.push(remedies(&context).into_iter().filter(is_free).collect());
            // A schema may allow some fields only.
            if !is_harmless(&groups.concat()) {
                for change in groups.pop().into_iter().flatten() {
                    groups.extend(
                        is_harmless(&[groups.concat(), vec![change.clone()]].concat())
                            .then(|| vec![change]),
                    );
                }
            }
        }
        let least = short(&groups.concat()).unwrap_or(at_first).len();
        let suffices = |changes: &[Change]| short(changes).is_some_and(|now| now.len() <= least);
        let singles = pruned(groups, &suffices).into_iter().map(|it| vec![it]);
        let changes = pruned(singles.collect(), &suffices);
        let undecided =
            pods.model.undecided.iter().map(|it| (pods.model.locate(it.site), it.reason.clone()));
        Ok(Raise {
            witness: witness(&pods, &changes),
            changes: changes.len(),
            undecided: undecided.collect(),
        })
    }

    fn is_kept(&self, path: &ValuesPath) -> bool {
        self.keep.iter().any(|kept| overlap(path, kept))
    }

    /// The chart's own values that end the most breaches, the gravest first.
    fn switches(
        &self,
        pods: &PodExploration<'_>,
        is_harmless: &dyn Fn(&[Change]) -> bool,
    ) -> Vec<Change> {
        let space = &pods.space;
        let fixed =
            space.axes().filter(|(_, axis)| axis.path().is_none_or(|path| self.is_kept(path)));
        let fixed = Vec::from_iter(fixed.map(|(dimension, _)| dimension));
        let over_values = |cond: Cond| space.concrete(cond).possibly().at_baseline(&fixed);
        let is_usual = |cond: &Cond| cond.holds(&Configuration::new());
        let runs = pods.workloads.values().map(|it| over_values(it.runs.when));
        let mut best = Cond::all(runs.filter(is_usual)) - over_values(pods.scope.fails);
        let mut breaches = Vec::from_iter(
            pods.workloads
                .values()
                .flat_map(|it| &it.breaches)
                .filter(|it| it.0.level <= self.level),
        );
        breaches.sort_by_key(|it| it.0);
        let breaches = breaches
            .into_iter()
            .map(|(_, details)| over_values(Cond::any(details.values().map(|it| it.when))));
        let (present, absent): (Vec<Cond>, Vec<Cond>) = breaches.partition(is_usual);
        best -= Cond::any(absent);
        let mut changes = Vec::new();
        for breach in present {
            let mut left = space.without(best - breach, |_, choice| choice.is_placeholder);
            for _ in 0..MAX_ATTEMPTS {
                let Some(at) = space.simplest(left) else { break };
                let next = Vec::from_iter(
                    at.iter().map(|(dimension, choice)| Change::Choice(*dimension, *choice)),
                );
                if next == changes || is_harmless(&next) {
                    (best, changes) = (left, next);
                    break;
                }
                left -= Cond::all(at.iter().map(|(dimension, choice)| dimension.is(*choice)));
            }
        }
        changes
    }
}

fn witness(pods: &PodExploration<'_>, changes: &[Change]) -> Witness {
    let choices = changes.iter().filter_map(|it| match it {
        Change::Choice(dimension, choice) => Some((*dimension, *choice)),
        Change::Field(..) => None,
    });
    let mut witness = pods.space.witness(&choices.collect());
    for change in changes {
        if let Change::Field(path, value) = change {
            witness.lay_over(path.wrap(value.clone()));
        }
    }
    witness
}

/// Without the groups that the rest can do without.
fn pruned(mut groups: Vec<Vec<Change>>, suffices: &dyn Fn(&[Change]) -> bool) -> Vec<Change> {
    for index in (0..groups.len()).rev() {
        let group = groups.remove(index);
        if !group.is_empty() && !suffices(&groups.concat()) {
            groups.insert(index, group);
        }
    }
    groups.concat()
}
