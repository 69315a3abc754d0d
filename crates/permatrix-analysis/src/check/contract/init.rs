//! A first contract, which the chart as it stands fulfils.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::Release;
use permatrix_cond::{Cond, Configuration};
use permatrix_explore::{Location, Options, Phrase, Result, Space, explore};
use permatrix_rbac::{Catalogue, Grant, Permission, PolicyRule, Subject, Way};
use permatrix_value::Site;

use super::entry::ClauseScope;
use super::principal::Principal;
use super::principal_names::PrincipalNames;
use super::spelling::check_spelling;
use crate::check::vocabulary::catalogue;
use crate::check::{INTEREST, unknown_accounts};
use crate::permissions::collisions::Collisions;
use crate::permissions::holders::{Held, Holders, union};
use crate::permissions::{PermissionModel, Permissions, reason_above};
use crate::rule_text::{fields, rules_for, scalar};

const HEADER: &str = "\
# What this chart must grant, and must not. `permatrix check` proves it for all values.
#
# The requirements are what the chart grants today. Go through them with the program in mind:
# delete what it does not need, and the `when` of what it needs regardless.
version: 1
";

const COLLISIONS: &str =
    "# Left out: what accounts gain where values give two roles one name. See `permatrix check`.\n";

const RBAC: &str = "rbac.authorization.k8s.io";
/// A group, resources, verbs and a reason. Each is forbidden from the start if no values grant it.
const PROHIBITIONS: [(&str, &str, &str, &str); 7] = [
    ("", "secrets", "get list watch", "Secrets hold the credentials of others."),
    ("", "pods/exec pods/attach", "get create", "That runs commands as the pod's account."),
    ("", "nodes/proxy", "get create", "The kubelet's API runs commands in any pod."),
    ("", "serviceaccounts/token", "create", "That mints tokens for other accounts."),
    ("", "users groups serviceaccounts", "impersonate", "That borrows the permissions of others."),
    (RBAC, "roles clusterroles", "bind escalate", "That grants what the account does not hold."),
    (
        "admissionregistration.k8s.io",
        "mutatingwebhookconfigurations",
        "create update patch",
        "A webhook can change any object.",
    ),
];

/// The text of a `permatrix.yaml`.
pub fn starting_contract(release: &Release<'_>, options: &Options) -> Result<String> {
    let principal_names = PrincipalNames::of_defaults(release, options)?;
    let explore = |options: &Options| explore::<Permissions>(&[release], &INTEREST, options);
    let mut exploration = explore(options)?;
    if unknown_accounts(&exploration.models[0]).next().is_some() {
        exploration = explore(&Options { is_patient: true, ..options.clone() })?;
    }
    let (space, model) = (&exploration.space, &exploration.models[0]);
    let scope = model.facts_scope();
    model.check_renders(&scope)?;
    let holders = Holders::new(space, model);
    let principal_names = principal_names.unwrap_or_else(|| PrincipalNames::new(&holders, model));
    let collisions = Collisions::new(space, model);
    let mut principals = Principal::all(&holders, &principal_names, space, model);
    principals.retain(|principal| principal.holder.workload.is_some());
    let own = principals.iter().map(|principal| own_grants(principal, &holders, &collisions));
    let own: Vec<Vec<Grant>> = own.collect();
    for (principal, grants) in principals.iter_mut().zip(&own) {
        principal.held.iter_mut().zip(grants).for_each(|(held, own)| held.grant = own);
        principal.held.retain(|held| !held.grant.ways.is_empty());
    }
    let mut accounts = BTreeMap::<&str, Vec<&Principal>>::new();
    for principal in &principals {
        accounts.entry(principal.listing.subject_name()).or_default().push(principal);
    }
    let writer =
        Writer { space, model, renders: !scope.fails, catalogue: catalogue(release.source, model) };
    let required =
        accounts.iter().flat_map(|(name, principals)| writer.requirements(name, principals));
    let header = [HEADER, if collisions.crossing().is_false() { "" } else { COLLISIONS }].concat();
    Ok([header, list("require", required), list("forbid", prohibitions(model))].join("\n"))
}

/// What a principal holds, less what it only gets from a role or an account that comes to share a name
/// with its own. No program needs that, and a requirement without those cases still holds.
fn own_grants(principal: &Principal, holders: &Holders, collisions: &Collisions) -> Vec<Grant> {
    let is_for_another = |way: &Way| {
        way.binding.zip(way.subject).is_some_and(|(binding, subject)| {
            let meant = &holders.bound(binding.index, subject.index).usual;
            *meant != principal.holder.usual
                && holders.workloads().iter().any(|it| it.usual == *meant)
        })
    };
    let own = |held: &Held| {
        let mut ways = held.grant.ways.clone();
        ways.retain(|way| !is_for_another(way) && !collisions.is_crossed(way));
        match ways.len() == held.grant.ways.len() {
            true => Grant { when: held.grant.when, ways },
            false => Grant { when: union(ways.iter().map(|way| way.when)), ways },
        }
    };
    principal.held.iter().map(own).collect()
}

fn list(key: &str, entries: impl Iterator<Item = Vec<String>>) -> String {
    let entries: String = entries.map(|lines| format!("\n  - {}", lines.join("\n    "))).collect();
    format!("{key}:{}\n", if entries.is_empty() { " []" } else { &entries })
}

/// Prose is quoted only where YAML would misread it.
fn prose(text: &str) -> String {
    let is_plain = text.starts_with(|first: char| first.is_ascii_alphabetic())
        && text.contains([' ', '.'])
        && text.chars().all(|c| c.is_ascii_graphic() || c == ' ')
        && !(text.contains(": ") || text.contains(" #") || text.ends_with([':', ' ']));
    match text.contains('"') && !text.contains(|c: char| c == '\'' || c.is_control()) {
        _ if is_plain => text.to_owned(),
        true => format!("'{text}'"),
        false => scalar(text),
    }
}

fn prohibitions(model: &PermissionModel) -> impl Iterator<Item = Vec<String>> {
    PROHIBITIONS.into_iter().filter_map(|(group, resources, verbs, reason)| {
        let on = |resource| {
            verbs
                .split(' ')
                .map(move |verb| Permission::on_resource(Subject::default(), verb, group, resource))
        };
        let actions: Vec<Permission> = resources.split(' ').flat_map(on).collect();
        let overlaps =
            |held: &&Permission| actions.iter().any(|action| held.intersection(action).is_some());
        let granted: Vec<&Permission> = model.facts.permissions.keys().filter(overlaps).collect();
        granted.iter().all(|held| held.namespace.is_some()).then(|| {
            let scope = (!granted.is_empty()).then(|| "scope: cluster".to_owned());
            rules_for(&actions)
                .iter()
                .flat_map(fields)
                .chain(scope)
                .chain([format!("reason: {reason}")])
                .collect()
        })
    })
}

struct Writer<'a> {
    space: &'a Space,
    model: &'a PermissionModel,
    renders: Cond,
    catalogue: Catalogue,
}

impl Writer<'_> {
    /// One entry for each rule, condition and scope, in the order of the templates.
    fn requirements(&self, account: &str, principals: &[&Principal]) -> Vec<Vec<String>> {
        let mut actions = BTreeMap::<Permission, (Location, Site)>::new();
        for (principal, held) in principals
            .iter()
            .flat_map(|principal| principal.held.iter().map(move |held| (principal, held)))
        {
            if let Some((action, site)) = self.action(principal, held) {
                actions.entry(action).or_insert_with(|| (self.model.locate(site), site));
            }
        }
        let care = self.renders & union(principals.iter().map(|principal| principal.managed));
        let mut entries = BTreeMap::<(&Location, Vec<String>), BTreeSet<&Permission>>::new();
        for (action, (location, site)) in &actions {
            let gap = |scope| {
                let lacks = |principal: &&Principal| {
                    principal.managed - principal.allowed(action, scope, &self.catalogue)
                };
                union(principals.iter().map(lacks)).possibly()
            };
            let (anywhere, cluster) = (gap(&ClauseScope::Anywhere), gap(&ClauseScope::Cluster));
            let when = self.space.phrase(!anywhere, care);
            if matches!(when, Phrase::Exact(_)) && !when.is_never() {
                let reason = reason_above(self.model.sources.get(site.file), site.line);
                let extras = [
                    (cluster & care).implies(anywhere).then(|| "scope: cluster".to_owned()),
                    (!when.is_always()).then(|| format!("when: {}", prose(&when.to_string()))),
                    reason.map(|reason| format!("reason: {}", prose(&reason))),
                ];
                entries
                    .entry((location, extras.into_iter().flatten().collect()))
                    .or_default()
                    .insert(action);
            }
        }
        let subject = format!("subject: {}", scalar(account));
        let written = entries.into_iter().flat_map(|((_, extras), actions)| {
            let rules = rules_for(actions).into_iter().filter(|rule| check_spelling(rule).is_ok());
            let entry =
                |rule: PolicyRule| [vec![subject.clone()], fields(&rule), extras.clone()].concat();
            rules.map(entry).collect::<Vec<_>>()
        });
        written.collect()
    }

    /// What to require for a permission, and its rule. Made-up values give nothing to require, and a
    /// name that the template works out becomes `*`.
    fn action(&self, principal: &Principal, held: &Held) -> Option<(Permission, Site)> {
        let permission = held.permission;
        let way = held.grant.ways.iter().find(|way| principal.is_own(way))?;
        let text = self.model.sources.get(way.resource_site.file).text.text();
        let target = permission.resource.as_deref().or(permission.non_resource_url.as_deref())?;
        let is_written = text.contains(target) && text.contains(&*permission.verb);
        let is_real = is_written || way.when.holds(&Configuration::new());
        let name = permission
            .resource_name
            .clone()
            .map(|name| if text.contains(&*name) { name } else { "*".into() });
        let action = Permission {
            subject: Subject::default(),
            namespace: None,
            resource_name: name,
            ..permission.clone()
        };
        (is_real && permission.builtin_role.is_none() && way.when.unknowns().is_empty())
            .then_some((action, way.site))
    }
}
