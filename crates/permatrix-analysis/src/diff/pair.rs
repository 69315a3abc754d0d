//! Two revisions over one space.

use permatrix_explore::{ChartModel, Question};
use std::collections::BTreeSet;

use permatrix_chart::{Release, Source};
use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{
    ConditionScope, Error, Options, Renderer, Result, Space, Witness, explore_with,
};
use permatrix_rbac::{Coverage, PERMISSIONS, Permission, Subject};

use super::Direction;
use crate::permissions::{PermissionModel, Permissions, Snapshot, UsualNames, accounts};

pub(super) const OLD: usize = 0;
pub(super) const NEW: usize = 1;

pub(super) struct Pair<'a> {
    pub sides: [&'a Release<'a>; 2],

    pub space: Space,
    pub models: Vec<PermissionModel>,
    pub scopes: [ConditionScope; 2],
    /// Where both sides render.
    pub care: Cond,
    pub usual: Configuration,
    pub is_drift: bool,
    usual_names: [UsualNames; 2],
    pub renderers: [Renderer<'a>; 2],
}

/// One side's permissions, ready to be searched.
pub(super) struct View<'p> {
    pub model: &'p PermissionModel,
    pub coverage: Coverage<'p>,
    pub usual_names: &'p UsualNames,
    /// Of the permissions under their usual names.
    pub usual_coverage: Coverage<'p>,
}

impl Direction {
    /// The side that has the permission, and the one that lacks it.
    pub(super) fn sides(self) -> (usize, usize) {
        match self {
            Direction::Gained => (NEW, OLD),
            Direction::Lost => (OLD, NEW),
        }
    }
}

fn is_drift(sides: [&Release<'_>; 2]) -> bool {
    let is_chart = |side: &&Release<'_>| matches!(side.source, Source::Chart(_));
    let is_static =
        |side: &&Release<'_>| matches!(side.source, Source::Manifests(files) if !files.is_empty());
    sides.iter().any(is_chart) && sides.iter().any(is_static)
}

/// A chart is compared with manifests only at the values given.
pub(super) fn options_for(sides: [&Release<'_>; 2], options: &Options) -> Options {
    match is_drift(sides) {
        true => Options { pin: vec!["*".into()], vary: Vec::new(), ..options.clone() },
        false => options.clone(),
    }
}

/// The configurations in which the sides are compared.
pub(super) fn considered(sides: [&Release<'_>; 2], space: &Space) -> Cond {
    Cond::all(space.axes().filter(|_| is_drift(sides)).map(|(dimension, _)| dimension.is(0)))
}

/// A configuration as one side is run with it.
pub(super) fn witness_of<Q: Question>(
    space: &Space,
    model: &ChartModel<Q>,
    at: &Configuration,
) -> Witness {
    let mut known = at.clone();
    known.retain(|at, choice| !model.unknown_choices.contains(&(*at, *choice)));
    space.witness(&known)
}

impl<'a> Pair<'a> {
    pub fn explore(sides: [&'a Release<'a>; 2], options: &Options) -> Result<Pair<'a>> {
        let is_drift = is_drift(sides);
        let renderers = sides.map(Renderer::new);
        let exploration = explore_with::<Permissions>(
            &renderers.each_ref(),
            &PERMISSIONS,
            &options_for(sides, options),
        )?;
        let (space, models) = (exploration.space, exploration.models);
        let considered = considered(sides, &space);
        let granted = models.iter().flat_map(|model| model.facts.permissions.values());
        let conds: BTreeSet<Cond> = granted.map(|grant| grant.when).collect();
        // What averts a failure of one side may cause one of the other.
        let scope = |side: usize, other: Cond| {
            let mut scope = models[side].scope(conds.iter().copied().chain([other]));
            scope.fails |= !considered;
            scope.hopeless |= !considered;
            models[side].check_renders(&scope).map(|()| scope)
        };
        let new = scope(NEW, models[OLD].scope(conds.iter().copied()).fails)?;
        let old = scope(OLD, new.fails).map_err(|error| {
            Error::invalid(format!("the old side does not render with any values: {error}"))
        })?;
        let (care, scopes) = (!(old.fails | new.fails), [old, new]);
        Ok(Pair {
            usual: space.simplest(care).unwrap_or_default(),
            usual_names: [OLD, NEW]
                .map(|side| UsualNames::new(&space, &models[side], &scopes[side])),
            renderers,
            sides,
            space,
            models,
            scopes,
            care,
            is_drift,
        })
    }

    pub fn views(&self) -> [View<'_>; 2] {
        [OLD, NEW].map(|side| {
            let (model, usual_names) = (&self.models[side], &self.usual_names[side]);
            let usual = usual_names.permissions.iter().map(|(held, grant)| (held, grant.when));
            let coverage = model.facts.coverage();
            View { model, coverage, usual_names, usual_coverage: usual.collect() }
        })
    }

    pub fn witness(&self, side: usize, at: &Configuration) -> Witness {
        witness_of(&self.space, &self.models[side], at)
    }

    pub fn replay(&self, side: usize, at: &Configuration) -> Result<Snapshot> {
        Snapshot::replay(&self.renderers[side], &self.witness(side, at))
    }

    /// Whether a side creates an account, or runs a workload as it, in a configuration.
    pub fn has_account(&self, side: usize, account: &Subject, at: &Configuration) -> bool {
        let accounts = accounts(&self.renderers[side], &self.witness(side, at));
        accounts.is_ok_and(|accounts| accounts.contains(account))
    }

    /// Whether `cond` may hold somewhere that both sides render.
    pub fn occurs(&self, cond: Cond) -> bool {
        cond.intersects(self.care)
    }

    pub fn words(&self, cond: Cond) -> String {
        self.space.phrase(cond, self.care).to_string()
    }
}

impl View<'_> {
    /// The permissions of `like`'s subject, under their usual names.
    pub fn of_subject<'v>(
        &'v self,
        like: &'v Permission,
    ) -> impl Iterator<Item = (&'v Permission, Cond)> {
        let first = Permission::on_url(like.subject.clone(), "", "");
        let first = Permission { non_resource_url: None, ..first };
        let from = self.usual_names.permissions.range(first..);
        from.take_while(|(held, _)| held.subject == like.subject)
            .map(|(held, grant)| (held, grant.when))
    }
}
