//! What resolution finds.

use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_value::{Origin, Site};

use crate::coverage::Coverage;
use crate::permission::{Name, Permission, Subject};

#[derive(Clone, Debug, Default)]
pub struct Grants {
    pub permissions: BTreeMap<Permission, Grant>,
    /// For each of [`Objects::roles`](crate::Objects): where no binding names it and no role of
    /// the chart aggregates it.
    pub unbound: Vec<Cond>,
    /// For each of [`Objects::bindings`](crate::Objects): where its role is the chart's or built in.
    pub resolved: Vec<Cond>,
    /// Where an RBAC object has a shape that the API server would not take. The part is left out.
    pub malformed: Vec<(Cond, Site, String)>,
    /// Where something that bears on permissions could not be worked out, and why.
    pub undecided: Vec<(Cond, Site, String)>,
    /// Where rules, subjects or whole documents are printed from an input.
    pub pass_throughs: Vec<(Cond, Origin, Site)>,
    pub unseen: Vec<Unseen>,
}

/// Rules that a binding hands to someone, and that no permission shows.
#[derive(Clone, Debug)]
pub struct Unseen {
    pub when: Cond,
    pub site: Site,
    pub rules: UnseenRules,
    pub subject: Subject,
    pub namespace: Option<Name>,
    /// The entry of the binding's `subjects`.
    pub entry: Site,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnseenRules {
    /// Users pass them in through this input.
    Passed(Origin),
    /// They are those of a role that is neither among the objects nor built in: `ClusterRole name`.
    Outside(String),
}

#[derive(Clone, Debug)]
pub struct Grant {
    /// The union of the ways' conditions.
    pub when: Cond,
    pub ways: Vec<Way>,
}

/// One rule, reaching one subject through one binding.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    pub when: Cond,
    /// The rule's first line; for a rule of Kubernetes' own, the line that brings its role in.
    pub site: Site,
    /// The lines of the rule's items. They are `site` for a rule of Kubernetes' own.
    pub resource_site: Site,
    pub verb_site: Site,
    /// The role that the rule is written in, unless that is built in.
    pub role: Option<Link>,
    /// The rule's index in that role.
    pub rule: usize,
    /// Both are `None` where an unbound role holds the permission.
    pub binding: Option<Link>,
    pub subject: Option<Link>,
}

/// An index into the roles or bindings of [`Objects`](crate::Objects), or a binding's subjects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    pub index: usize,
    pub site: Site,
}

impl Grants {
    pub fn coverage(&self) -> Coverage<'_> {
        self.permissions.iter().map(|(permission, grant)| (permission, grant.when)).collect()
    }
}
