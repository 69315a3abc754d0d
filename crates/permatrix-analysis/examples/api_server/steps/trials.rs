//! From a row of the table to its trials: each way to meet its needs, and each way to just miss.

use std::fmt;

use permatrix_rbac::paths::{Names, Need, Outcome, Place, Step};

/// The wrong name of a near miss. There is a role of that name, which leads nowhere.
pub const HARMLESS: &str = "view";
/// A role that is less than cluster-admin, and leads there.
pub const POWERFUL: &str = "edit";

/// Where a grant is bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Cluster,
    /// The namespace of the trial's target.
    Here,
    System,
    Elsewhere,
    Withheld,
}

/// The `resourceNames` of a grant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    None,
    Exactly(&'static str),
    /// The name of the account, user, group or workload that the step aims at.
    Target,
    /// The name that the actor gives to what it creates, or uses where any will do.
    Own,
    /// The name of the role that the actor is bound to.
    Held,
}

/// What the actor gets for one need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grant {
    pub verb: &'static str,
    pub group: &'static str,
    pub resource: &'static str,
    pub scope: Scope,
    pub limit: Limit,
}

pub struct Trial {
    pub step: &'static Step,
    /// One for each need.
    pub grants: Vec<Grant>,
    pub is_near_miss: bool,
}

impl Trial {
    /// The row that permatrix tells. Whoever may bind any ClusterRole need not write a new one.
    pub fn first_row(&self) -> &'static str {
        let binds_any = self.grants.iter().any(|it| it.verb == "bind" && it.limit == Limit::None);
        match self.step.id {
            "bind-new-cluster-role" if binds_any => "bind-cluster-role",
            own => own,
        }
    }
}

/// Each differs in one respect from the least that the row asks for.
pub fn trials(step: &'static Step) -> Vec<Trial> {
    let least = Vec::from_iter(step.needs.iter().map(least));
    let mut trials = vec![Trial { step, grants: least.clone(), is_near_miss: false }];
    for (index, need) in step.needs.iter().enumerate() {
        let usual = least[index];
        let enough = alternatives(need, usual).into_iter().filter(|it| *it != usual);
        let misses = near_misses(step, need, usual).into_iter().map(|it| (it, true));
        for (grant, is_near_miss) in enough.map(|it| (it, false)).chain(misses) {
            let mut grants = least.clone();
            grants[index] = grant;
            trials.push(Trial { step, grants, is_near_miss });
        }
    }
    trials
}

fn least(need: &Need) -> Grant {
    let scope = match need.place {
        Place::Cluster => Scope::Cluster,
        Place::Here => Scope::Here,
        Place::System => Scope::System,
        Place::Anywhere => Scope::Elsewhere,
    };
    let limit = match need.names {
        Names::Unnamed => Limit::None,
        Names::Any | Names::Chosen => Limit::Own,
        Names::Among(names) => Limit::Exactly(names[0]),
        Names::Target | Names::Running => Limit::Target,
        Names::BoundRole => Limit::Held,
        Names::NamedRole => Limit::Exactly(POWERFUL),
    };
    let (group, resource) = need.resources[0];
    Grant { verb: need.verbs[0], group, resource, scope, limit }
}

fn alternatives(need: &Need, usual: Grant) -> Vec<Grant> {
    let unlimited = Grant { limit: Limit::None, ..usual };
    let mut all = Vec::from_iter((!matches!(need.names, Names::NamedRole)).then_some(unlimited));
    for &(group, resource) in need.resources {
        all.extend(need.verbs.iter().map(|verb| Grant { verb, group, resource, ..usual }));
    }
    if let Names::Among(names) = need.names {
        all.extend(names.iter().map(|name| Grant { limit: Limit::Exactly(name), ..usual }));
    }
    all
}

fn near_misses(step: &Step, need: &Need, usual: Grant) -> Vec<Grant> {
    let mut all = vec![Grant { scope: Scope::Withheld, ..usual }];
    let any_namespace_does = matches!(
        (need.place, need.names, step.outcome),
        (Place::Anywhere, ..) | (Place::Here, Names::Unnamed, Outcome::Goal(_))
    );
    if !any_namespace_does {
        all.push(Grant { scope: Scope::Elsewhere, ..usual });
    }
    if need.place == Place::Cluster {
        all.push(Grant { scope: Scope::Here, ..usual });
    }
    let chosen = step.needs.iter().filter(|it| matches!(it.names, Names::Chosen)).count();
    let limit = match need.names {
        // Even the very name that the actor uses is not enough.
        Names::Unnamed => Some(Limit::Own),
        Names::Among(_) | Names::Target | Names::BoundRole | Names::NamedRole => {
            Some(Limit::Exactly(HARMLESS))
        }
        Names::Chosen if chosen > 1 => Some(Limit::Exactly(HARMLESS)),
        // A workload of another name may exist, though no manifest has it.
        Names::Any | Names::Chosen | Names::Running => None,
    };
    all.extend(limit.map(|limit| Grant { limit, ..usual }));
    all
}

impl fmt::Display for Trial {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let what = if self.is_near_miss { "a near miss of" } else { "the step" };
        write!(out, "{what} {}", self.step.id)?;
        self.grants.iter().try_for_each(|Grant { verb, resource, scope, limit, .. }| {
            write!(out, ", {verb} {resource} ({scope:?}, {limit:?})")
        })
    }
}
