//! What a row of the table of steps says.

use super::Target;

pub(super) type Words = &'static [&'static str];

#[derive(Debug)]
pub struct Step {
    pub id: &'static str,
    /// All of these must be allowed.
    pub needs: &'static [Need],
    pub outcome: Outcome,
    /// `{}` stands for where it leads.
    pub effect: &'static str,
    /// The minor version of Kubernetes 1 from which it no longer works.
    pub until: Option<u32>,
    /// Where the documentation of Kubernetes describes it.
    pub source: &'static str,
}

/// One of the verbs on one of the resources, each with its group.
#[derive(Debug)]
pub struct Need {
    pub verbs: Words,
    pub resources: &'static [(&'static str, &'static str)],
    pub place: Place,
    pub names: Names,
}

/// Where a permission has to apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Cluster,
    /// In the namespace in which the step is taken.
    Here,
    /// In kube-system.
    System,
    Anywhere,
}

/// Which `resourceNames` a permission may be limited to.
#[derive(Clone, Copy, Debug)]
pub enum Names {
    /// None, as for a `create`, which has no name yet.
    Unnamed,
    Any,
    /// That of an object which the actor creates, so any on which all such needs of the step agree.
    Chosen,
    Among(Words),
    /// That of the account, user, group or pod that the step leads to.
    Target,
    /// That of the role that the step leads to. Without a name, another step leads further.
    NamedRole,
    /// That of a workload. Without a name, there has to be one of that kind.
    Running,
    /// That of a role which the actor is bound to there.
    BoundRole,
}

#[derive(Clone, Copy, Debug)]
pub enum Outcome {
    Goal(Target),
    /// Any service account, by a step in its namespace.
    Account,
    /// Any subject of these kinds.
    Identity(Words),
    Pod,
    /// The permissions of a ClusterRole that a rule names, cluster-wide.
    Role,
    /// Every permission in one namespace.
    Admin,
}

/// A breach of a control by which a pod leaves its containers.
#[derive(Debug)]
pub struct Escape {
    pub control: &'static str,
    /// Whether it does with this detail, such as a host path.
    pub opens: fn(&str) -> bool,
    pub step: Step,
}
