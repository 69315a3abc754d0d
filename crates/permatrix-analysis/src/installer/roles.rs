//! From single needs to roles, with no permission that another covers.

use std::collections::BTreeMap;

use permatrix_explore::Location;
use permatrix_objects::Name;
use permatrix_rbac::{Coverage, Permission, PolicyRule, RBAC_GROUP};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::need::Reason;
use super::terms::Terms;
use crate::rule_text::{fields, rules_for};

pub(super) const ALWAYS: &str = "always";

pub(super) struct Line {
    pub permission: Permission,
    pub reason: Reason,
    pub when_text: String,
    pub source: Option<Location>,
}

/// A Role and its RoleBinding, or without a namespace a ClusterRole and its ClusterRoleBinding.
#[derive(Serialize)]
pub struct InstallerRole {
    pub namespace: Option<Name>,
    pub groups: Vec<RuleGroup>,
}

/// The rules that share a reason and a condition.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleGroup {
    pub reason: Reason,
    pub when_text: String,
    /// The first line that calls for them.
    pub source: Option<Location>,
    pub rules: Vec<PolicyRule>,
}

pub(super) fn roles(mut lines: Vec<Line>) -> Vec<InstallerRole> {
    lines.sort_by(|one, other| (one.reason, &one.source).cmp(&(other.reason, &other.source)));
    let mut positions = BTreeMap::<&Permission, Vec<usize>>::new();
    lines
        .iter()
        .enumerate()
        .for_each(|(at, it)| positions.entry(&it.permission).or_default().push(at));
    let coverage = Coverage::from_iter(positions.keys().copied());
    let is_covered = |at: usize| {
        let own = &lines[at];
        coverage.covering(&own.permission).flat_map(|(it, _)| &positions[it]).any(|&other_at| {
            let other = &lines[other_at];
            let is_alike = other.when_text == own.when_text;
            let is_mutual = is_alike && own.permission.covers(&other.permission);
            (is_alike || other.when_text == ALWAYS) && (!is_mutual || other_at < at)
        })
    };
    let mut scopes = BTreeMap::<_, indexmap::IndexMap<_, Vec<&Line>>>::new();
    for line in (0..lines.len()).filter(|at| !is_covered(*at)).map(|at| &lines[at]) {
        let groups = scopes.entry(&line.permission.namespace).or_default();
        groups.entry((line.reason, &line.when_text)).or_default().push(line);
    }
    let group = |((reason, when_text), lines): ((Reason, &String), Vec<&Line>)| RuleGroup {
        reason,
        when_text: when_text.clone(),
        source: lines[0].source.clone(),
        rules: rules_for(lines.iter().map(|it| &it.permission)),
    };
    let roles = scopes.into_iter().map(|(namespace, groups)| InstallerRole {
        namespace: namespace.clone(),
        groups: groups.into_iter().map(group).collect(),
    });
    roles.collect()
}

impl RuleGroup {
    pub fn is_conditional(&self) -> bool {
        self.when_text != ALWAYS
    }

    /// Each rule as the lines of a YAML mapping.
    pub fn rule_lines(&self) -> impl Iterator<Item = Vec<String>> {
        self.rules.iter().map(fields)
    }
}

impl InstallerRole {
    /// The role and its binding, as Kubernetes takes them.
    pub fn objects(&self, Terms { subject, name, .. }: &Terms) -> [Json; 2] {
        let (version, mut metadata) = (format!("{RBAC_GROUP}/v1"), json!({"name": name}));
        self.namespace.iter().for_each(|it| metadata["namespace"] = json!(it));
        let kind = if self.namespace.is_some() { "Role" } else { "ClusterRole" };
        let rules = Vec::from_iter(self.groups.iter().flat_map(|it| &it.rules));
        let subject = match &subject.namespace {
            Some(namespace) => {
                json!({"kind": subject.kind, "name": subject.name, "namespace": namespace})
            }
            None => json!({"apiGroup": RBAC_GROUP, "kind": subject.kind, "name": subject.name}),
        };
        let role_ref = json!({"apiGroup": RBAC_GROUP, "kind": kind, "name": name});
        [
            json!({"apiVersion": version, "kind": kind, "metadata": metadata, "rules": rules}),
            json!({"apiVersion": version, "kind": format!("{kind}Binding"), "metadata": metadata, "roleRef": role_ref, "subjects": [subject]}),
        ]
    }
}
