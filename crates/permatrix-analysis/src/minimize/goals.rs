//! The unwanted permissions as conditions to avoid, and what must hold meanwhile.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Configuration, Dimension};
use permatrix_explore::{Input, Space, ValuesPath};
use permatrix_rbac::{Permission, Subject, Way, risks};

use super::unwanted::Unwanted;
use crate::permissions::PermissionModel;
use crate::permissions::holders::{Holders, union};

/// One unwanted action of one holder, under all the names that it can have.
struct Goal<'w> {
    permissions: BTreeSet<&'w Permission>,
    /// Stands for the others: it has the holder's usual name.
    sample: Permission,
    granted: Cond,
}

/// Conditions here depend on values only. Each holds where the thing that it names is preserved.
pub(super) struct Objective<'w> {
    /// The widest and worst first.
    goals: Vec<Goal<'w>>,
    pub renders: Cond,
    /// The values of `--keep`.
    pub kept_values: Cond,
    pub workloads: Cond,
    /// Each workload that has permissions and is still there has some. So does the chart as a whole.
    pub rbac: Cond,
}

impl<'w> Objective<'w> {
    pub fn new(
        space: &Space,
        model: &'w PermissionModel,
        unwanted: &Unwanted,
        keep: &[ValuesPath],
    ) -> Self {
        let holders = Holders::new(space, model);
        let mut goals = goals(model, &holders, unwanted);
        let baseline = Configuration::new();
        let at_baseline = |cond: &Cond| cond.possibly().holds(&baseline);
        let running = holders.workloads().iter().filter(|workload| at_baseline(&workload.when));
        let managed = running.clone().map(|workload| (workload.when, holders.holds_any(workload)));
        let is_bound = |permission: &Permission| !permission.subject.is_unbound_role();
        let bound = model.facts.permissions.iter().filter(|(permission, _)| is_bound(permission));
        let managed = managed.chain([(Cond::TRUE, union(bound.map(|(_, grant)| grant.when)))]);

        let scope = model.scope(goals.iter().map(|goal| goal.granted));
        let axes = |test: fn(&Input) -> bool| -> Vec<Dimension> {
            space
                .axes()
                .filter(|(_, axis)| test(&axis.input))
                .map(|(dimension, _)| dimension)
                .collect()
        };
        let mut free =
            axes(|input| matches!(input, Input::Value(_) | Input::Member(..) | Input::Entry(..)));
        free.retain(|dimension| scope.dimensions.contains(dimension));
        let over_values = |cond: Cond| {
            let cond = cond.possibly();
            let fixed = cond.dimensions().into_iter().filter(|one| !free.contains(one));
            cond.given(fixed.map(|dimension| (dimension, 0)))
        };
        // The same values serve the next upgrade, whatever it finds in the cluster.
        let later = axes(|input| matches!(input, Input::Upgrade | Input::Lookup(_)));
        let mut narrowed = BTreeMap::new();
        for goal in &mut goals {
            let narrow = |granted: &Cond| over_values(granted.exists(&later));
            goal.granted = *narrowed.entry(goal.granted).or_insert_with_key(narrow);
        }
        // Among equals, what is absent stays absent: one permission is not traded for another.
        goals.sort_by_cached_key(|goal| {
            let Permission { namespace, resource_name, .. } = &goal.sample;
            let severity = risks(&goal.sample).first().map(|worst| worst.severity());
            let is_present = at_baseline(&goal.granted);
            (resource_name.is_some(), namespace.is_some(), Reverse(severity), is_present)
        });

        let is_kept = |dimension: &&Dimension| {
            let path = space.axis(**dimension).and_then(|axis| axis.path());
            path.is_some_and(|path| keep.iter().any(|kept| overlap(path, kept)))
        };
        let managed = managed.filter(|(_, holds)| at_baseline(holds));
        Objective {
            goals,
            renders: !over_values(scope.fails),
            kept_values: Cond::all(free.iter().filter(is_kept).map(|dimension| dimension.is(0))),
            workloads: Cond::all(running.map(|workload| over_values(workload.when))),
            rbac: Cond::all(managed.map(|(when, holds)| !over_values(when) | over_values(holds))),
        }
    }

    pub fn acceptable(&self) -> Cond {
        self.renders & self.kept_values & self.workloads & self.rbac
    }

    /// Where the holder has this unwanted permission, or a wider one that allows the same.
    pub fn allowing(&self, held: &Permission) -> Cond {
        let own: Vec<&Goal> =
            self.goals.iter().filter(|goal| goal.permissions.contains(held)).collect();
        let allows = |goal: &&Goal| own.iter().any(|own| goal.sample.covers(&own.sample));
        if own.is_empty() {
            Cond::TRUE
        } else {
            union(self.goals.iter().filter(allows).map(|goal| goal.granted))
        }
    }

    /// The acceptable values that reach the most goals, the earlier ones first.
    pub fn best(&self) -> Cond {
        let (mut best, mut missed) = (self.acceptable(), Vec::<&Goal>::new());
        for goal in &self.goals {
            // Nothing is won while the holder keeps a permission that allows the same and more.
            let is_pointless = |wider: &&Goal| {
                wider.sample.namespace.is_none() && wider.sample.covers(&goal.sample)
            };
            match best - goal.granted {
                _ if missed.iter().any(is_pointless) => {}
                Cond::FALSE => missed.push(goal),
                narrower => best = narrower,
            }
        }
        best
    }
}

pub(super) fn overlap(one: &ValuesPath, other: &ValuesPath) -> bool {
    one.starts_with(other) || other.starts_with(one)
}

fn goals<'w>(model: &'w PermissionModel, holders: &Holders, unwanted: &Unwanted) -> Vec<Goal<'w>> {
    let holder = |way: &Way| match (way.binding, way.subject, way.role) {
        (Some(binding), Some(subject), _) => {
            // Values may move the account, and what moves along is not gone.
            Subject { namespace: None, ..holders.bound(binding.index, subject.index).usual.clone() }
        }
        (.., role) => Subject::new("Role", None, &role.map_or(0, |role| role.index).to_string()),
    };
    let mut found = BTreeMap::<Permission, (BTreeSet<&Permission>, Vec<Cond>)>::new();
    for (held, grant) in model.facts.permissions.iter().filter(|(held, _)| unwanted.includes(held))
    {
        for way in &grant.ways {
            let sample = Permission {
                subject: holder(way),
                namespace: held.namespace.as_ref().map(|_| "some".into()),
                resource_name: held.resource_name.as_ref().map(|_| "some".into()),
                builtin_role: None,
                ..held.clone()
            };
            let (permissions, conds) = found.entry(sample).or_default();
            permissions.insert(held);
            conds.push(way.when);
        }
    }
    (found.into_iter())
        .map(|(sample, (permissions, conds))| Goal { permissions, sample, granted: union(conds) })
        .collect()
}
