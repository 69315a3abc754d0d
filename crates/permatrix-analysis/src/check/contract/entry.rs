//! The `require` and `forbid` entries of `permatrix.yaml`.

use crate::pods::Privilege;
use permatrix_explore::{Condition, Error, Location, Result};
use permatrix_objects::Name;
use permatrix_rbac::{Permission, PolicyRule, Subject};
use permatrix_yaml::Node;
use serde::{Deserialize, Deserializer};

use super::principal_names::Who;
use super::spelling::check_spelling;
use crate::check::scalar::parsed;

/// The most combinations of verb, group, resource and name in one rule.
const MAX_ACTIONS: usize = 10_000;

/// An entry as it is written.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "a mapping with verbs and resources"
)]
pub struct WrittenClause {
    api_groups: Option<Vec<String>>,
    resources: Option<Vec<String>>,
    resource_names: Option<Vec<String>>,
    #[serde(rename = "nonResourceURLs")]
    non_resource_urls: Option<Vec<String>>,
    verbs: Option<Vec<String>>,
    #[serde(default, deserialize_with = "privilege")]
    privilege: Option<Privilege>,
    subject: Option<String>,
    workload: Option<String>,
    scope: Option<WrittenScope>,
    namespace: Option<String>,
    #[serde(default, deserialize_with = "condition")]
    when: Option<Condition>,
    reason: Option<String>,
    /// YAML's merge key, which serde leaves to the reader.
    #[serde(rename = "<<")]
    merged: Option<Box<WrittenClause>>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WrittenScope {
    Cluster,
    Namespace,
}

/// Where the requests are made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClauseScope {
    Anywhere,
    Cluster,
    /// The subject's own.
    OwnNamespace,
    Namespace(Name),
}

impl ClauseScope {
    pub fn new(
        scope: Option<WrittenScope>,
        namespace: Option<String>,
    ) -> Result<ClauseScope, String> {
        Ok(match (scope, namespace) {
            (Some(WrittenScope::Cluster), Some(_)) => {
                return Err("scope: cluster has no namespace".into());
            }
            (Some(WrittenScope::Cluster), None) => ClauseScope::Cluster,
            (_, Some(namespace)) => ClauseScope::Namespace(namespace.into()),
            (Some(WrittenScope::Namespace), None) => ClauseScope::OwnNamespace,
            (None, None) => ClauseScope::Anywhere,
        })
    }
}

/// Something that must, or must not, be allowed.
#[derive(Clone, Debug)]
pub struct Clause {
    pub location: Location,
    /// Without subject or namespace. A name may be a glob.
    pub actions: Vec<Permission>,
    /// In place of actions.
    pub privilege: Option<Privilege>,
    pub who: Who,
    pub scope: ClauseScope,
    /// With its line.
    pub when: Option<(Condition, u32)>,
    pub reason: Option<String>,
    /// What is wrong with its words, unless a later Kubernetes has them.
    pub unknown: Vec<String>,
}

fn condition<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Condition>, D::Error> {
    parsed(deserializer, |text| Condition::parse(text).map(Some).map_err(|error| error.message))
}

fn privilege<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Privilege>, D::Error> {
    parsed(deserializer, |text| Privilege::parse(text).map(Some))
}

/// The clauses of the list under `key`. `document` is the same text, parsed for its lines.
pub fn clauses(
    entries: &[WrittenClause],
    document: &Node,
    key: &str,
    file: &str,
) -> Result<Vec<Clause>> {
    let nodes: Vec<_> = document.get(key).into_iter().flat_map(|(_, list)| list.items()).collect();
    let clause = |(index, entry): (usize, &WrittenClause)| {
        let node = nodes.get(index).map_or(document, |(_, node)| node);
        let location = Location { file: file.to_owned(), line: node.site.line };
        let when_line = node.get("when").first().map_or(node.site.line, |(_, when)| when.site.line);
        let clause = entry.clone().flattened().into_clause(location.clone(), when_line);
        clause.map_err(|cause| Error::at(location, format!("{key}: {cause}")))
    };
    entries.iter().enumerate().map(clause).collect()
}

impl WrittenClause {
    fn flattened(self) -> WrittenClause {
        let Some(base) = self.merged.map(|base| base.flattened()) else {
            return WrittenClause { merged: None, ..self };
        };
        WrittenClause {
            api_groups: self.api_groups.or(base.api_groups),
            resources: self.resources.or(base.resources),
            resource_names: self.resource_names.or(base.resource_names),
            non_resource_urls: self.non_resource_urls.or(base.non_resource_urls),
            verbs: self.verbs.or(base.verbs),
            privilege: self.privilege.or(base.privilege),
            subject: self.subject.or(base.subject),
            workload: self.workload.or(base.workload),
            scope: self.scope.or(base.scope),
            namespace: self.namespace.or(base.namespace),
            when: self.when.or(base.when),
            reason: self.reason.or(base.reason),
            merged: None,
        }
    }

    fn into_clause(self, location: Location, when_line: u32) -> Result<Clause, String> {
        let rule = PolicyRule {
            api_groups: self.api_groups,
            resources: self.resources,
            resource_names: self.resource_names,
            non_resource_urls: self.non_resource_urls,
            verbs: self.verbs.unwrap_or_default(),
        };
        let is_about_rbac = rule != PolicyRule::default()
            || self.subject.is_some()
            || self.scope.is_some()
            || self.namespace.is_some();
        let (actions, unknown) = match self.privilege {
            Some(_) if is_about_rbac => {
                return Err("a privilege goes with workload, when and reason only".into());
            }
            Some(_) => Default::default(),
            None => (actions(&rule)?, check_spelling(&rule)?),
        };
        let who = match (self.subject, self.workload) {
            (Some(_), Some(_)) => return Err("give a subject or a workload, not both".into()),
            (Some(name), None) => Who::Subject(name),
            (None, Some(name)) => Who::Workload(name),
            (None, None) => Who::Anyone,
        };
        let scope = ClauseScope::new(self.scope, self.namespace)?;
        let when = self.when.map(|when| (when, when_line));
        Ok(Clause {
            location,
            actions,
            privilege: self.privilege,
            who,
            scope,
            when,
            reason: self.reason,
            unknown,
        })
    }
}

/// Each verb of a rule on each of its targets.
pub fn actions(rule: &PolicyRule) -> Result<Vec<Permission>, String> {
    let [groups, resources, names, urls] =
        [&rule.api_groups, &rule.resources, &rule.resource_names, &rule.non_resource_urls]
            .map(|list| list.as_deref().unwrap_or_default());
    let sizes = [groups, resources, names, urls, &rule.verbs].map(|list| list.len().max(1));
    if rule.verbs.is_empty() {
        return Err("a rule needs verbs".into());
    } else if !urls.is_empty() && groups.len() + resources.len() + names.len() > 0 {
        return Err("a rule has nonResourceURLs or resources, not both".into());
    } else if urls.is_empty() && (groups.is_empty() || resources.is_empty()) {
        return Err("a rule needs resources and apiGroups; the core group is \"\"".into());
    } else if sizes.into_iter().fold(1, usize::saturating_mul) > MAX_ACTIONS {
        return Err(format!("the rule has more than the limit of {MAX_ACTIONS} combinations"));
    }
    let every_name = names.is_empty().then_some(None);
    let names = names.iter().map(|name| Some(name.as_str().into())).chain(every_name);
    let mut actions = Vec::new();
    for verb in &rule.verbs {
        actions.extend(urls.iter().map(|url| Permission::on_url(Subject::default(), verb, url)));
        for (group, resource) in
            groups.iter().flat_map(|group| resources.iter().map(move |one| (group, one)))
        {
            let action = Permission::on_resource(Subject::default(), verb, group, resource);
            actions.extend(
                names.clone().map(|resource_name| Permission { resource_name, ..action.clone() }),
            );
        }
    }
    Ok(actions)
}
