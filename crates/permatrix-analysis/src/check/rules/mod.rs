//! One module for each fault rule, and one for all the risks.

mod cluster_resource_in_role;
mod cluster_version;
mod default_service_account;
mod duplicate_object;
mod forbidden_permission;
mod hook_order;
mod ignored_toggle;
mod ineffective_resource_names;
pub(super) mod invalid_object;
pub(super) mod lint;
mod missing_permission;
mod missing_role;
mod missing_service_account;
mod plain;
pub(super) mod pods;
pub(super) mod policy;
mod release_collision;
pub(super) mod render_failure;
mod risks;
mod shadowed_rule;
mod subject_mismatch;
mod token_not_mounted;
mod unbound_account;
mod unbound_role;
mod undocumented_rule;
mod unknown_resource;
mod unknown_verb;
pub(super) mod unread;
mod unused_permission;

use permatrix_explore::{Error, Result};
use permatrix_rbac::{RISKS, did_you_mean};

use super::context::Context;
use super::suspect::Suspect;

/// What a finding's id stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    pub summary: &'static str,
    pub explanation: &'static str,
    pub fix: &'static str,
}

type Find = for<'a> fn(&'a Context<'a>) -> Vec<Suspect<'a>>;

const FAULTS: &[(Rule, Find)] = &[
    (missing_role::RULE, missing_role::find),
    (missing_service_account::RULE, missing_service_account::find),
    (subject_mismatch::RULE, subject_mismatch::find),
    (unbound_role::RULE, unbound_role::find),
    (unbound_account::RULE, unbound_account::find),
    (token_not_mounted::RULE, token_not_mounted::find),
    (hook_order::RULE, hook_order::find),
    (ignored_toggle::RULE, ignored_toggle::find),
    (duplicate_object::RULE, duplicate_object::find),
    (release_collision::RULE, release_collision::find),
    (invalid_object::RULE, invalid_object::find),
    (render_failure::RULE, render_failure::find),
    (cluster_resource_in_role::RULE, cluster_resource_in_role::find),
    (unknown_resource::RULE, unknown_resource::find),
    (unknown_verb::RULE, unknown_verb::find),
    (ineffective_resource_names::RULE, ineffective_resource_names::find),
    (shadowed_rule::RULE, shadowed_rule::find),
    (default_service_account::RULE, default_service_account::find),
    (missing_permission::RULE, missing_permission::find),
    (forbidden_permission::RULE, forbidden_permission::find),
    (unused_permission::RULE, unused_permission::find),
    (undocumented_rule::RULE, undocumented_rule::find),
];

/// Those that the entries of a contract give.
pub(super) const OF_CONTRACT: [&str; 3] =
    [missing_permission::RULE.id, forbidden_permission::RULE.id, pods::FORBIDDEN.id];

/// The faults, and then the risks.
pub fn rules() -> impl Iterator<Item = Rule> {
    let faults = FAULTS.iter().map(|(rule, _)| *rule).chain([pods::FORBIDDEN, unread::RULE]);
    let faults = faults.chain([policy::BREACH, policy::UNDECIDED, policy::EXCEPTION]);
    let faults =
        faults.chain([lint::DANGLING_REFERENCE, lint::DEAD_VALUE, lint::INEFFECTIVE_VALUE]);
    faults.chain(RISKS.iter().map(risks::rule)).chain(pods::risks())
}

pub fn rule(id: &str) -> Result<Rule> {
    rules().find(|rule| rule.id == id).ok_or_else(|| {
        Error::invalid(match did_you_mean(id, rules().map(|rule| rule.id)) {
            Some(meant) => format!("no rule is called {id:?}; did you mean {meant}?"),
            None => format!("no rule is called {id:?}; `permatrix check --explain` lists them"),
        })
    })
}

/// What the rules could not judge. Call it after [`suspects`].
pub(super) fn notes(context: &Context) -> Vec<String> {
    [cluster_version::notes(context), risks::notes(context)].concat()
}

/// A release that a repository declares has its one name, and so cannot collide with itself.
pub(super) fn suspects<'a>(
    context: &'a Context<'a>,
    is_declared: bool,
) -> Vec<(Rule, Vec<Suspect<'a>>)> {
    let applied = FAULTS.iter().filter(|it| !is_declared || it.0 != release_collision::RULE);
    let faults = applied.map(|(rule, find)| (*rule, find(context)));
    faults.chain(risks::find(context)).collect()
}
