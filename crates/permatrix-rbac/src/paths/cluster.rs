//! What a cluster holds, as far as steps depend on it. Each `Cond` says under which values it does.

use crate::builtin::BuiltinRole;
use std::sync::LazyLock;

use permatrix_cond::Cond;
use permatrix_objects::Name;

use super::step::Need;
use super::steps::STEPS;
use crate::builtin::BuiltinBinding;
use crate::permission::{Permission, Subject, covers_resource, covers_word};
use crate::pods::Control;

pub(super) const SYSTEM: &str = "kube-system";

/// Those of Kubernetes' own subjects that some step needs.
pub(super) static BUILT_IN: LazyLock<Vec<Permission>> = LazyLock::new(|| {
    let bindings = BuiltinBinding::all().iter();
    bindings.flat_map(|it| granted_by(it.role, &it.subject, it.namespace)).collect()
});

/// Those of a built-in role that some step needs.
pub(super) fn granted_by(
    role: &BuiltinRole,
    subject: &Subject,
    namespace: Option<&str>,
) -> Vec<Permission> {
    let all =
        role.policy().rules.iter().flat_map(crate::resolve::actions).map(|action| Permission {
            subject: subject.clone(),
            namespace: namespace.map(Name::from),
            api_group: action.target.api_group,
            resource: action.target.resource,
            resource_name: action.target.resource_name,
            non_resource_url: action.target.url,
            verb: action.verb,
            builtin_role: Some(role.name.into()),
        });
    all.filter(Permission::serves_a_step).collect()
}

/// What releases add to the accounts and roles that every cluster has.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    /// It is Kubernetes 1 of this minor version.
    pub minor: u32,
    pub permissions: Vec<(Permission, Cond)>,
    pub roles: Vec<BoundRole>,
    /// What each of their own ClusterRoles would give to someone who is bound to it cluster-wide.
    pub cluster_roles: Vec<(Name, Permission, Cond)>,
    pub pods: Vec<Pod>,
}

#[derive(Clone, Debug)]
pub struct BoundRole {
    pub subject: Subject,
    /// `None` is cluster-wide.
    pub namespace: Option<Name>,
    pub is_cluster_role: bool,
    pub name: Name,
    pub when: Cond,
}

/// The pods of one workload.
#[derive(Clone, Debug)]
pub struct Pod {
    pub kind: Name,
    pub namespace: Name,
    pub name: Name,
    pub runs: Cond,
    pub accounts: Vec<(Subject, Cond)>,
    pub has_token: Cond,
    /// Each control that it breaks, and by what.
    pub breaches: Vec<(&'static Control, String, Cond)>,
}

/// A user with an account's name is that account, also for whoever impersonates it.
pub(super) fn authenticated_as(subject: &Subject) -> Subject {
    let account = subject.name.strip_prefix("system:serviceaccount:");
    match (&*subject.kind, account.and_then(|it| it.split_once(':'))) {
        ("User", Some((namespace, name))) => Subject::new("ServiceAccount", Some(namespace), name),
        _ => subject.clone(),
    }
}

impl Need {
    /// Each of its resources that a permission allows, as verb, group and resource, whatever its names and its namespace.
    pub fn met_by(
        &self,
        held: &Permission,
    ) -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
        let verb = self.verbs.iter().find(|verb| covers_word(&held.verb, verb));
        let allows = move |(group, resource): &&(&str, &str)| {
            held.api_group.as_deref().is_some_and(|it| covers_word(it, group))
                && held.resource.as_deref().is_some_and(|it| covers_resource(it, resource))
        };
        verb.into_iter().flat_map(move |verb| {
            self.resources
                .iter()
                .filter(allows)
                .map(move |&(group, resource)| (*verb, group, resource))
        })
    }
}

impl Permission {
    /// Whether it can be part of any step.
    pub fn serves_a_step(&self) -> bool {
        !self.subject.is_unbound_role()
            && STEPS
                .iter()
                .flat_map(|step| step.needs)
                .any(|need| need.met_by(self).next().is_some())
    }
}

impl Pod {
    /// Whether a pod of the workload can have this name. Most have one that nobody can know in advance.
    pub(super) fn may_be_called(&self, name: &str) -> bool {
        match &*self.kind {
            "Pod" => name == &*self.name,
            "StatefulSet" => name
                .rsplit_once('-')
                .is_some_and(|(set, index)| set == &*self.name && index.parse::<u32>().is_ok()),
            _ => false,
        }
    }

    pub(super) fn is_of(&self, resource: &str) -> bool {
        resource.starts_with("pods")
            || resource.strip_suffix('s').is_some_and(|it| it.eq_ignore_ascii_case(&self.kind))
    }
}
