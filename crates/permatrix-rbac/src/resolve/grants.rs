//! What resolution finds.

use std::collections::BTreeMap;
use std::fmt;

use permatrix_cond::Cond;
use permatrix_objects::{Fact, Facts, Grounds, Malformed, Name, UndecidedPart};
use permatrix_value::{Origin, Site};

use crate::coverage::Coverage;
use crate::permission::{Permission, Subject};

#[derive(Clone, Debug, Default)]
pub struct Grants {
    pub permissions: BTreeMap<Permission, Grant>,
    /// For each of [`Objects::roles`](crate::Objects): where no binding names it and no role of
    /// the chart aggregates it.
    pub unbound: Vec<Cond>,
    /// For each of [`Objects::bindings`](crate::Objects): where its role is the chart's or built in.
    pub resolved: Vec<Cond>,
    /// Where an RBAC object has a shape that the API server would not take. The part is left out.
    pub malformed: Vec<Malformed>,
    /// Where something that bears on permissions could not be worked out, and why.
    pub undecided: Vec<UndecidedPart>,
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
    Outside(OutsideRole),
}

/// A role that is neither among the objects nor built in.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OutsideRole {
    pub kind: Name,
    pub name: Name,
}

pub type Grant = Fact<Way>;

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
    pub fn outside_roles(&self) -> impl Iterator<Item = (&OutsideRole, &Unseen)> {
        self.unseen.iter().filter_map(|held| match &held.rules {
            UnseenRules::Outside(role) => Some((role, held)),
            UnseenRules::Passed(_) => None,
        })
    }

    pub fn coverage(&self) -> Coverage<'_> {
        self.permissions.iter().map(|(permission, grant)| (permission, grant.when)).collect()
    }
}

impl Facts for Grants {
    type Key = Permission;
    type Way = Way;

    fn all(&self) -> &BTreeMap<Permission, Grant> {
        &self.permissions
    }

    fn all_mut(&mut self) -> &mut BTreeMap<Permission, Grant> {
        &mut self.permissions
    }
}

impl Grounds for Way {
    fn when(&self) -> Cond {
        self.when
    }

    fn when_mut(&mut self) -> &mut Cond {
        &mut self.when
    }

    fn site(&self) -> Site {
        self.site
    }

    fn object_sites(&self) -> impl Iterator<Item = Site> {
        [self.role, self.binding].into_iter().flatten().map(|link| link.site)
    }
}

impl fmt::Display for OutsideRole {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.kind, self.name)
    }
}
