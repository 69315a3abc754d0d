//! The fewest changes to the values that take permissions away and leave the release working.

mod goals;
mod level;
mod needs;
mod trial;
mod unwanted;

use std::collections::BTreeMap;

use permatrix_chart::Release;
use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{
    Attempt, Error, Location, Options, Renderer, Result, SearchLimits, Space, ValuesPath, Witness,
    WitnessSearch, explore,
};
use permatrix_rbac::{PERMISSIONS_AND_WORKLOADS, Permission};
use permatrix_value::Str;
use serde::Serialize;

use crate::permissions::{PermissionModel, Permissions};
use crate::unknown_values::look_up;
use goals::{Objective, overlap};
use level::Raiser;
use trial::Trial;
use unwanted::Unwanted;

pub use level::{LevelOutcome, Shortfall};
pub use unwanted::Wishes;

/// The most answers that may turn out not to render.
const MAX_ATTEMPTS: usize = 64;
/// The most answers of equal length among which the one that takes the least else away is chosen.
const MAX_RIVALS: usize = 8;

/// All of it was seen in a render with `values_file`.
pub struct Minimized {
    pub witness: Witness,
    pub values_file: String,
    pub changes: usize,
    /// The changed values that are made up, for the user to replace.
    pub placeholders: Vec<ValuesPath>,
    pub removed: Vec<Permission>,
    /// Lost too, though nobody asked.
    pub also_removed: Vec<Permission>,
    pub added: Vec<Permission>,
    pub remaining: BTreeMap<Obstacle, Vec<Permission>>,
    /// Still granted, and as revealing as what was to go: `list` where only `get` was named.
    pub equivalent: Vec<Permission>,
    pub undecided: Vec<(Location, String)>,
    /// Only if a level was asked for.
    pub level: Option<LevelOutcome>,
}

/// Why a permission stays: what the simplest values that remove it would cost.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Obstacle {
    /// Helm's arguments. `None` if no values remove it. With no cost below, they are at odds with
    /// removing the other permissions.
    pub witness: Option<Vec<String>>,
    pub changes_kept: Vec<ValuesPath>,
    pub drops_workloads: Vec<String>,
    /// The workloads that are left without any permission.
    pub strips_workloads: Vec<String>,
    pub switches_off_rbac: bool,
    /// Each is a workload that would lack an object, with that object.
    pub deprives_workloads: Vec<String>,
}

struct Minimizer<'a> {
    space: &'a Space,
    model: &'a PermissionModel,
    keep: &'a [ValuesPath],
    render: &'a dyn Fn(&Witness) -> Result<Trial>,
    before: &'a Trial,
}

pub fn minimize(release: &Release<'_>, options: &Options, wishes: &Wishes) -> Result<Minimized> {
    let renderer = Renderer::new(release);
    let Some(engine) = renderer.engine() else {
        return Err(Error::invalid("plain manifests have no values to change; name a chart"));
    };
    let keep: Vec<ValuesPath> = wishes.keep.iter().map(|path| ValuesPath::parse(path)).collect();
    let before = Trial::new(engine, release, &Witness::default())?;
    let raise = |level| {
        let render = &|witness: &Witness| Trial::new(engine, release, witness);
        Raiser { level, renderer: &renderer, keep: &keep, before: &before, render }.raise(options)
    };
    // The level comes first, and its values then count as given.
    let raised = wishes.level.map(raise).transpose()?.unwrap_or_default();
    let on_top = |witness: &Witness| {
        let mut both = witness.clone();
        both.lay_over(raised.witness.values.clone().into());
        both
    };
    let render = |witness: &Witness| Trial::new(engine, release, &on_top(witness));
    let exploration = explore::<Permissions>(
        &[&raised.witness.applied_to(release)?],
        &PERMISSIONS_AND_WORKLOADS,
        options,
    )?;
    let (space, model) = (&exploration.space, &exploration.models[0]);
    let unwanted = Unwanted::new(wishes, model)?;

    let is_read =
        |kept| space.axes().any(|(_, axis)| axis.path().is_some_and(|path| path.starts_with(kept)));
    for kept in keep.iter().filter(|kept| !is_read(*kept)) {
        let known = release.full_plan()?.map(|plan| plan.values).unwrap_or_default();
        let keys: Vec<Str> = kept.keys().iter().map(|key| key.as_str().into()).collect();
        look_up(&known, &keys).map_err(|why| Error::invalid(format!("--keep {kept}: {why}")))?;
    }

    let minimizer = Minimizer { space, model, keep: &keep, render: &render, before: &before };
    let mut objective = Objective::new(space, model, &unwanted, &keep);
    let (configuration, after) = minimizer.solve(&mut objective)?;
    let (removed, also_removed) =
        before.beyond(&after).into_iter().partition(|held| unwanted.includes(held));
    let equivalent = after.permissions.iter().filter(|held| unwanted.is_circumvented_by(held));
    let placeholders = configuration.iter().filter_map(|(dimension, choice)| {
        space.axis(*dimension).filter(|axis| axis.choices[*choice].is_placeholder)?.path().cloned()
    });
    let undecided = model.undecided.iter().map(|one| (model.locate(one.site), one.reason.clone()));
    let witness = on_top(&space.witness(&configuration));
    Ok(Minimized {
        level: wishes
            .level
            .map(|level| LevelOutcome::new(level, &renderer, &witness))
            .transpose()?,
        witness,
        changes: configuration.len() + raised.changes,
        placeholders: placeholders.collect(),
        removed,
        also_removed,
        added: after.beyond(&before),
        remaining: minimizer.remaining(&objective, &unwanted, &after),
        equivalent: equivalent.cloned().collect(),
        undecided: undecided.chain(raised.undecided.iter().cloned()).collect(),
        values_file: after.values_file,
    })
}

/// Every configuration that makes these changes.
fn including(configuration: &Configuration) -> Cond {
    Cond::all(configuration.iter().map(|(dimension, choice)| dimension.is(*choice)))
}

impl Minimizer<'_> {
    fn solve(&self, objective: &mut Objective) -> Result<(Configuration, Trial)> {
        for _ in 0..MAX_ATTEMPTS {
            let mut best = objective.best();
            let mut rivals: Vec<(Configuration, Trial)> = Vec::new();
            while let Some(next) = self.space.simplest(best) {
                let rank = |configuration| self.rank(configuration);
                let is_worse = rivals.first().is_some_and(|(first, _)| rank(&next) > rank(first));
                if is_worse || rivals.len() == MAX_RIVALS {
                    break;
                }
                best -= including(&next);
                match (self.render)(&self.space.witness(&next)) {
                    Ok(trial) if self.before.survives_in(&trial) => rivals.push((next, trial)),
                    Ok(_) if rivals.is_empty() => {
                        objective.workloads -= including(&next);
                        break;
                    }
                    _ if rivals.is_empty() => {
                        objective.renders -= self.alike(&next);
                        break;
                    }
                    _ => break,
                }
            }
            let side_effects = |(_, after): &(_, Trial)| self.before.beyond(after).len();
            if let Some(answer) = rivals.into_iter().min_by_key(side_effects) {
                return Ok(answer);
            }
        }
        Err(Error::invalid(format!(
            "none of the {MAX_ATTEMPTS} shortest answers renders and keeps the workloads; \
             hold some values with --keep"
        )))
    }

    /// The number of changes, then of those that need a made-up value.
    fn rank(&self, configuration: &Configuration) -> (usize, usize) {
        let made_up = configuration.iter().filter(|(dimension, choice)| {
            self.space.axis(**dimension).is_some_and(|axis| axis.choices[**choice].is_placeholder)
        });
        (configuration.len(), made_up.count())
    }

    /// What to rule out along with a configuration that proved useless.
    fn alike(&self, useless: &Configuration) -> Cond {
        let Some(failure) = self.model.failure_at(useless) else { return including(useless) };
        let when = failure.when.surely();
        let is_value =
            |dimension| self.space.axis(dimension).is_some_and(|axis| axis.path().is_some());
        when.given(when.dimensions().into_iter().filter(|one| !is_value(*one)).map(|one| (one, 0)))
    }

    fn remaining(
        &self,
        objective: &Objective,
        unwanted: &Unwanted,
        after: &Trial,
    ) -> BTreeMap<Obstacle, Vec<Permission>> {
        let mut by_cond = BTreeMap::<Cond, Vec<Permission>>::new();
        for held in after.permissions.iter().filter(|held| unwanted.includes(held)) {
            by_cond.entry(objective.allowing(held)).or_default().push(held.clone());
        }
        let mut remaining = BTreeMap::<Obstacle, Vec<Permission>>::new();
        for (granted, permissions) in by_cond {
            let obstacle = self.obstacle(objective, granted, &permissions);
            let all = remaining.entry(obstacle).or_default();
            all.extend(permissions);
            all.sort();
        }
        remaining
    }

    /// Gives up one guarantee after the other, until some values remove the permissions.
    fn obstacle(
        &self,
        objective: &Objective,
        granted: Cond,
        permissions: &[Permission],
    ) -> Obstacle {
        let Objective { kept_values, workloads, rbac, .. } = *objective;
        let ladder =
            [kept_values & workloads & rbac, workloads & rbac, rbac, workloads, Cond::TRUE];
        let (mut removes, mut attempts) = (objective.renders - granted, MAX_ATTEMPTS);
        let is_gone =
            |after: &Trial| permissions.iter().all(|held| !after.permissions.contains(held));
        let found = ladder.into_iter().find_map(|kept| {
            let search = WitnessSearch::new(self.space, SearchLimits::replays(attempts));
            let outcome =
                search.find(removes & kept, |at| match (self.render)(&self.space.witness(at)) {
                    Ok(after) if is_gone(&after) => Attempt::Shown(after),
                    _ => {
                        let useless = self.alike(at);
                        (removes, attempts) = (removes - useless, attempts - 1);
                        Attempt::Obstacle(useless)
                    }
                });
            outcome.found()
        });
        let Some((configuration, after)) = found else { return Obstacle::default() };
        let changed = configuration.keys().filter_map(|one| self.space.axis(*one)?.path());
        let is_changed = |kept: &&ValuesPath| changed.clone().any(|path| overlap(path, kept));
        Obstacle {
            witness: Some(self.space.witness(&configuration).args()),
            changes_kept: self.keep.iter().filter(is_changed).cloned().collect(),
            drops_workloads: self.before.dropped_in(&after),
            strips_workloads: self.before.stripped_in(&after),
            deprives_workloads: self.before.deprived_in(&after),
            switches_off_rbac: self.before.binds_anything() && !after.binds_anything(),
        }
    }
}
