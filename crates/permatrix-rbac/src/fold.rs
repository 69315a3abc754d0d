//! Folds single permissions into rows for people, and back into rules.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::rbac::v1::PolicyRule;
use permatrix_objects::Name;
use serde::Serialize;

use crate::permission::{Permission, Subject, target};

const USUAL_ORDER: [&str; 9] =
    ["*", "get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];

/// Every one of `verbs` on every one of `resource_names`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub subject: Subject,
    pub namespace: Option<Name>,
    pub builtin_role: Option<Name>,
    #[serde(rename = "nonResourceURL")]
    pub non_resource_url: Option<Name>,
    pub api_group: Option<Name>,
    pub resource: Option<Name>,
    /// Empty is every name.
    pub resource_names: Vec<Name>,
    pub verbs: Vec<Name>,
}

impl Row {
    /// The URL, or the resource as kubectl spells it.
    pub fn target(&self) -> String {
        target(&self.api_group, &self.resource, &self.non_resource_url)
    }

    /// The permissions that were folded into the row.
    pub fn permissions(&self) -> impl Iterator<Item = Permission> {
        let every_name = self.resource_names.is_empty().then_some(None);
        self.resource_names.iter().map(Some).chain(every_name).flat_map(move |name| {
            self.verbs.iter().map(move |verb| Permission {
                subject: self.subject.clone(),
                namespace: self.namespace.clone(),
                api_group: self.api_group.clone(),
                resource: self.resource.clone(),
                resource_name: name.cloned(),
                non_resource_url: self.non_resource_url.clone(),
                verb: verb.clone(),
                builtin_role: self.builtin_role.clone(),
            })
        })
    }
}

/// A sort key for Kubernetes' usual order: reads, then writes, then the rest by name.
pub fn verb_order(verb: &str) -> (usize, &str) {
    (USUAL_ORDER.iter().position(|usual| *usual == verb).unwrap_or(USUAL_ORDER.len()), verb)
}

/// Joins the verbs on one thing, and then the names that have the same verbs, in sorted rows.
/// Only permissions with equal keys join: pass a condition, a source line, or `()`.
pub fn fold<'a, K: Ord + Clone>(
    entries: impl IntoIterator<Item = (&'a Permission, K)>,
) -> Vec<(Row, K)> {
    let mut things = BTreeMap::<_, BTreeMap<&Option<Name>, Vec<Name>>>::new();
    for (held, key) in entries {
        let holder = (&held.subject, &held.namespace, &held.builtin_role);
        let target = (&held.non_resource_url, &held.api_group, &held.resource);
        let names = things.entry((holder, target, key)).or_default();
        names.entry(&held.resource_name).or_default().push(held.verb.clone());
    }
    let mut rows = Vec::new();
    for (((subject, namespace, builtin_role), (url, group, resource), key), names) in things {
        let mut by_verbs = BTreeMap::<(bool, Vec<Name>), Vec<Name>>::new();
        for (name, mut verbs) in names {
            verbs.sort_by(|left, right| verb_order(left).cmp(&verb_order(right)));
            verbs.dedup();
            by_verbs.entry((name.is_some(), verbs)).or_default().extend(name.clone());
        }
        rows.extend(by_verbs.into_iter().map(|((_, verbs), resource_names)| {
            let row = Row {
                subject: subject.clone(),
                namespace: namespace.clone(),
                builtin_role: builtin_role.clone(),
                non_resource_url: url.clone(),
                api_group: group.clone(),
                resource: resource.clone(),
                resource_names,
                verbs,
            };
            (row, key.clone())
        }));
    }
    rows
}

/// Rules that allow exactly what the rows do, leaving aside who holds them and where.
pub fn policy_rules<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Vec<PolicyRule> {
    let mut targets = BTreeMap::<_, BTreeSet<&Name>>::new();
    for row in rows {
        let key = (row.api_group.is_none(), &row.api_group, &row.resource_names, &row.verbs);
        targets.entry(key).or_default().extend(row.resource.iter().chain(&row.non_resource_url));
    }
    let rules = targets.into_iter().map(|((is_url, group, names, verbs), targets)| {
        let targets = listed(targets);
        let (non_resource_urls, resources) = if is_url { (targets, None) } else { (None, targets) };
        PolicyRule {
            api_groups: listed(group),
            resources,
            resource_names: listed(names),
            non_resource_urls,
            verbs: listed(verbs).unwrap_or_default(),
        }
    });
    rules.collect()
}

/// A list of a `PolicyRule`, absent when empty.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a Name>) -> Option<Vec<String>> {
    let strings: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
    (!strings.is_empty()).then_some(strings)
}
