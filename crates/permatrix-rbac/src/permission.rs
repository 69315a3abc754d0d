//! One thing that one subject may do.

use std::fmt;

use permatrix_objects::Name;
use serde::Serialize;

/// Who holds a permission. A role that nothing binds holds its own, with the kind `Role` or `ClusterRole`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Subject {
    pub kind: Name,
    pub namespace: Option<Name>,
    pub name: Name,
}

/// One verb on one resource or URL, as written: `*` stays `*`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Permission {
    pub subject: Subject,
    /// Where it applies. `None` is cluster-wide.
    pub namespace: Option<Name>,
    /// Set, like `resource`, unless this is a URL.
    pub api_group: Option<Name>,
    pub resource: Option<Name>,
    /// `None` is every name.
    pub resource_name: Option<Name>,
    #[serde(rename = "nonResourceURL")]
    pub non_resource_url: Option<Name>,
    pub verb: Name,
    /// The role of Kubernetes' own through which it is granted.
    pub builtin_role: Option<Name>,
}

impl Subject {
    pub fn new(kind: &str, namespace: Option<&str>, name: &str) -> Subject {
        Subject { kind: kind.into(), namespace: namespace.map(Name::from), name: name.into() }
    }

    pub fn is_unbound_role(&self) -> bool {
        matches!(&*self.kind, "Role" | "ClusterRole")
    }

    /// Who holds something and where, in words.
    pub fn in_scope(&self, namespace: &Option<Name>) -> String {
        match namespace {
            _ if self.is_unbound_role() => format!("{self}, not bound"),
            Some(namespace) => format!("{self}, in namespace {namespace}"),
            None => format!("{self}, cluster-wide"),
        }
    }

    /// The subjects that a binding can name to reach this one, itself first.
    pub fn aliases(&self) -> Vec<Subject> {
        let mut aliases = vec![self.clone()];
        if let ("ServiceAccount", Some(namespace)) = (&*self.kind, &self.namespace) {
            let user = format!("system:serviceaccount:{namespace}:{}", self.name);
            let own_group = format!("system:serviceaccounts:{namespace}");
            let groups = [own_group.as_str(), "system:serviceaccounts", "system:authenticated"];
            aliases.push(Subject::new("User", None, &user));
            aliases.extend(groups.map(|group| Subject::new("Group", None, group)));
        }
        aliases
    }
}

impl Permission {
    /// A cluster-wide permission on every object of a resource.
    pub fn on_resource(subject: Subject, verb: &str, group: &str, resource: &str) -> Permission {
        Permission {
            subject,
            namespace: None,
            api_group: Some(group.into()),
            resource: Some(resource.into()),
            resource_name: None,
            non_resource_url: None,
            verb: verb.into(),
            builtin_role: None,
        }
    }

    /// The same in the hands of nobody, so that those of two subjects can be compared.
    pub fn without_subject(&self) -> Permission {
        Permission { subject: Subject::new("", None, ""), ..self.clone() }
    }

    pub fn on_url(subject: Subject, verb: &str, url: &str) -> Permission {
        Permission {
            subject,
            namespace: None,
            api_group: None,
            resource: None,
            resource_name: None,
            non_resource_url: Some(url.into()),
            verb: verb.into(),
            builtin_role: None,
        }
    }

    /// Whether whoever holds this permission may do all that `other` allows.
    pub fn covers(&self, other: &Permission) -> bool {
        self.covers_action(other) && self.subject == other.subject
    }

    /// Like [`Permission::covers`], whoever the two subjects are.
    pub fn covers_action(&self, other: &Permission) -> bool {
        if !covers_word(&self.verb, &other.verb) {
            return false;
        }
        if self.non_resource_url.is_some() || other.non_resource_url.is_some() {
            return both(&self.non_resource_url, &other.non_resource_url, covers_url);
        }
        (self.namespace.is_none() || self.namespace == other.namespace)
            && (self.resource_name.is_none() || self.resource_name == other.resource_name)
            && both(&self.api_group, &other.api_group, covers_word)
            && both(&self.resource, &other.resource, covers_resource)
    }

    /// The part of this permission that `other` allows too, whoever holds that.
    pub fn intersection(&self, other: &Permission) -> Option<Permission> {
        let text = |own: &Option<Name>, other: &Option<Name>, covers| match (own, other) {
            (Some(own), Some(other)) => narrower(own, other, covers).map(Some),
            _ => (own == other).then_some(None),
        };
        let limit = |own: &Option<Name>, other: &Option<Name>| match (own, other) {
            (Some(own), Some(other)) if own != other => None,
            _ => Some(own.clone().or_else(|| other.clone())),
        };
        Some(Permission {
            verb: narrower(&self.verb, &other.verb, covers_word)?,
            resource: text(&self.resource, &other.resource, covers_resource)?,
            api_group: text(&self.api_group, &other.api_group, covers_word)?,
            non_resource_url: text(&self.non_resource_url, &other.non_resource_url, covers_url)?,
            namespace: limit(&self.namespace, &other.namespace)?,
            resource_name: limit(&self.resource_name, &other.resource_name)?,
            subject: self.subject.clone(),
            builtin_role: self.builtin_role.clone(),
        })
    }

    /// Just what a rule says of it: without who holds it, where, and through which role.
    pub fn bare(&self) -> Permission {
        Permission {
            subject: Subject::default(),
            namespace: None,
            builtin_role: None,
            ..self.clone()
        }
    }
}

fn narrower(one: &Name, other: &Name, covers: fn(&str, &str) -> bool) -> Option<Name> {
    if covers(one, other) { Some(other.clone()) } else { covers(other, one).then(|| one.clone()) }
}

fn both(held: &Option<Name>, wanted: &Option<Name>, covers: fn(&str, &str) -> bool) -> bool {
    matches!((held, wanted), (Some(held), Some(wanted)) if covers(held, wanted))
}

pub(crate) fn covers_word(held: &str, wanted: &str) -> bool {
    held == "*" || held == wanted
}

/// `*/scale` is a wildcard, but `pods/*` is not.
pub(crate) fn covers_resource(held: &str, wanted: &str) -> bool {
    covers_word(held, wanted)
        || held.strip_prefix("*/").is_some_and(|part| subresource(wanted) == Some(part))
}

fn covers_url(held: &str, wanted: &str) -> bool {
    held == wanted || held.ends_with('*') && wanted.starts_with(held.trim_end_matches('*'))
}

pub(crate) fn subresource(resource: &str) -> Option<&str> {
    resource.split_once('/').map(|(_, part)| part).filter(|part| !part.is_empty())
}

/// A resource as kubectl spells it: `pods/exec`, `deployments.apps/scale`.
pub fn qualified(group: &str, resource: &str) -> String {
    match resource.split_once('/') {
        _ if group.is_empty() => resource.to_owned(),
        Some((whole, part)) => format!("{whole}.{group}/{part}"),
        None => format!("{resource}.{group}"),
    }
}

/// The URL, or else the qualified resource.
pub(crate) fn target(group: &Option<Name>, resource: &Option<Name>, url: &Option<Name>) -> String {
    match url {
        Some(url) => url.to_string(),
        None => qualified(group.as_deref().unwrap_or(""), resource.as_deref().unwrap_or("")),
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(out, "{} {namespace}/{}", self.kind, self.name),
            None => write!(out, "{} {}", self.kind, self.name),
        }
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let target = target(&self.api_group, &self.resource, &self.non_resource_url);
        write!(out, "{}: {} {target}", self.subject, self.verb)?;
        if let Some(name) = &self.resource_name {
            write!(out, " named {name}")?;
        }
        match &self.namespace {
            Some(namespace) => write!(out, " in {namespace}"),
            None => Ok(()),
        }
    }
}
