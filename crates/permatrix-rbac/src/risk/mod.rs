//! Which permissions lead to more than they seem to.

mod table;

use std::cmp::Reverse;

use serde::Serialize;

use crate::catalogue::Catalogue;
use crate::permission::{Permission, covers_resource, covers_word};

pub use table::RISKS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RiskLevel {
    Low,
    Medium,
    High,
    Critical,
}

/// How much of the cluster a permission applies to, narrowest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reach {
    Named,
    Namespaced,
    ClusterWide,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Risk {
    pub id: &'static str,
    pub title: &'static str,
    pub why: &'static str,
    /// When it is granted cluster-wide.
    pub severity: RiskLevel,
    pub patterns: &'static [RiskPattern],
}

type Words = &'static [&'static str];

#[derive(Debug, PartialEq, Eq)]
pub enum RiskPattern {
    /// Allows one of the verbs on one of the resources. `*` here is only met by `*`.
    /// Without resources, it is any verb that is written with one of these starts.
    Access { group: &'static str, resources: Words, verbs: Words },
    /// Allows one of the verbs on one particular object, whose resource is `PLURAL[.GROUP]`.
    /// Without a namespace, the object is asked about in the namespace of each request.
    Object { resource: &'static str, namespace: &'static str, name: &'static str, verbs: Words },
    /// Has `*` for its verb, group, resource or URL.
    Wildcard,
    /// Is held by this subject. A name that ends in `:` is a prefix.
    Subject { kind: &'static str, name: &'static str },
    /// Is a rule of a ClusterRole with one of these labels set to "true". See [`label_risks`].
    Label(Words),
}

/// A risk as one permission carries it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exposure {
    pub risk: &'static Risk,
    pub reach: Reach,
}

impl Exposure {
    /// The risk's severity, one step lower in a namespace and two for named objects.
    pub fn severity(self) -> RiskLevel {
        let lower = |severity| match severity {
            RiskLevel::Critical => RiskLevel::High,
            RiskLevel::High => RiskLevel::Medium,
            RiskLevel::Medium | RiskLevel::Low => RiskLevel::Low,
        };
        match self.reach {
            Reach::ClusterWide => self.risk.severity,
            Reach::Namespaced => lower(self.risk.severity),
            Reach::Named => lower(lower(self.risk.severity)),
        }
    }

    /// Greater is worse.
    pub fn rank(self) -> (RiskLevel, Reach) {
        (self.severity(), self.reach)
    }
}

/// The risks that a permission carries, worst first.
pub fn risks(permission: &Permission) -> Vec<Exposure> {
    let exposure = |risk: &'static Risk| {
        let reach = risk.patterns.iter().filter_map(|pattern| pattern.reach(permission)).max()?;
        Some(Exposure { risk, reach })
    };
    let mut found: Vec<Exposure> = RISKS.iter().filter_map(exposure).collect();
    found.sort_by_key(|exposure| Reverse(exposure.rank()));
    found
}

/// The risks of a label on a ClusterRole, which no single permission shows.
pub fn label_risks(key: &str, value: &str) -> impl Iterator<Item = &'static Risk> {
    let matches = move |pattern: &RiskPattern| matches!(pattern, RiskPattern::Label(keys) if value == "true" && keys.contains(&key));
    RISKS.iter().filter(move |risk| risk.patterns.iter().any(matches))
}

impl RiskPattern {
    fn reach(&self, held: &Permission) -> Option<Reach> {
        let reach = match (&held.resource_name, &held.namespace) {
            (Some(_), _) => Reach::Named,
            (None, Some(_)) => Reach::Namespaced,
            (None, None) => Reach::ClusterWide,
        };
        match *self {
            RiskPattern::Access { resources: [], verbs, .. } => {
                verbs.iter().any(|start| held.verb.starts_with(start)).then_some(reach)
            }
            RiskPattern::Access { group, resources, verbs } => resources
                .iter()
                .any(|resource| allows(held, group, resource, verbs))
                .then_some(reach),
            RiskPattern::Object { resource, namespace, name, verbs } => {
                let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
                // The one object is all that it takes, however narrowly it is granted.
                let reach = match held.namespace.as_deref() {
                    Some(_) if namespace.is_empty() => Reach::Namespaced,
                    Some(other) if other != namespace => return None,
                    _ => Reach::ClusterWide,
                };
                let is_named = held.resource_name.as_deref().is_none_or(|held| held == name);
                (is_named && allows(held, group, plural, verbs)).then_some(reach)
            }
            RiskPattern::Wildcard => {
                let words = [&held.api_group, &held.resource, &held.non_resource_url];
                let mut words = words.into_iter().flatten().chain([&held.verb]);
                words.any(|word| &**word == "*" || word.starts_with("*/")).then_some(reach)
            }
            RiskPattern::Subject { kind, name } => {
                let holder = &*held.subject.name;
                let named = holder == name || name.ends_with(':') && holder.starts_with(name);
                (named && &*held.subject.kind == kind).then_some(reach)
            }
            RiskPattern::Label(_) => None,
        }
    }
}

fn allows(held: &Permission, group: &str, resource: &str, verbs: Words) -> bool {
    held.api_group.as_deref().is_some_and(|held| covers_word(held, group))
        && held.resource.as_deref().is_some_and(|held| covers_resource(held, resource))
        && verbs
            .iter()
            .any(|verb| covers_word(&held.verb, verb) && takes_effect(held, group, resource, verb))
}

/// Kubernetes accepts rules that no request can match; those carry no risk.
fn takes_effect(held: &Permission, group: &str, resource: &str, verb: &str) -> bool {
    // A plain `create` has no name either, but server-side apply can use a named one.
    if verb == "deletecollection" && held.resource_name.as_deref().is_some_and(|n| !n.is_empty()) {
        return false;
    }
    let plural = resource.split('/').next().unwrap_or(resource);
    // The identities of constrained impersonation have the scope of their namesakes in the core group.
    let known = || [group, ""].into_iter().find_map(|it| Catalogue::kubernetes().get(it, plural));
    held.namespace.is_none()
        || plural == "namespaces"
        || verb == "bind"
        || known().is_none_or(|known| known.namespaced)
}
