//! A workload or a subject, and where it may do what a clause speaks of.

use permatrix_cond::Cond;
use permatrix_explore::Space;
use permatrix_rbac::{Catalogue, Permission, Subject, Way};

use super::entry::ClauseScope;
use super::principal_names::{PrincipalName, PrincipalNames, matches_glob};
use crate::habits;
use crate::permissions::PermissionModel;
use crate::permissions::holders::{Held, Holder, Holders, union};

pub struct Principal<'a> {
    holders: &'a Holders<'a>,
    pub holder: &'a Holder,
    pub listing: PrincipalName,
    pub held: Vec<Held<'a>>,
    /// Where it is rendered, and the chart is in charge of its permissions.
    pub managed: Cond,
}

impl ClauseScope {
    /// Whether a permission of `holder` applies to requests made here.
    pub fn is_reached_by(&self, held: &Permission, holder: &Subject) -> bool {
        let Some(namespace) = &held.namespace else { return true };
        match self {
            ClauseScope::Anywhere => true,
            ClauseScope::Cluster => false,
            ClauseScope::OwnNamespace => {
                holder.namespace.as_ref().is_none_or(|own| own == namespace)
            }
            ClauseScope::Namespace(named) => named == namespace,
        }
    }
}

/// The action with the permission's namespace, and with its name if the action's glob takes that.
pub fn aligned(action: &Permission, held: &Permission) -> Permission {
    let fits =
        |glob: &str| held.resource_name.as_ref().is_some_and(|name| matches_glob(glob, name));
    let name = match &action.resource_name {
        Some(glob) if fits(glob) => &held.resource_name,
        other => other,
    };
    Permission { namespace: held.namespace.clone(), resource_name: name.clone(), ..action.clone() }
}

/// Whether a permission allows an action in some namespace.
pub fn allows(held: &Permission, action: &Permission) -> bool {
    (held.verb == action.verb || &*held.verb == "*") && held.covers_action(&aligned(action, held))
}

/// Whether a RoleBinding can grant nothing of this.
pub fn is_cluster_scoped(action: &Permission, catalogue: &Catalogue) -> bool {
    let plural = action.resource.as_deref().and_then(|resource| resource.split('/').next());
    let known = action
        .api_group
        .as_deref()
        .zip(plural)
        .and_then(|(group, plural)| catalogue.get(group, plural));
    known.is_some_and(|known| !known.namespaced && known.plural != "namespaces")
        && !matches!(&*action.verb, "bind" | "use")
}

/// Where a value that has `rbac` in its path, and that alone takes every binding away, does so. Other
/// values may then still add a role, as for a PodSecurityPolicy, but the rest is the user's job.
fn switched_off(managed: Cond, space: &Space) -> Cond {
    let (usual, mut off) = (space.simplest(managed).unwrap_or_default(), Cond::FALSE);
    for dimension in managed.dimensions() {
        let path = space.axis(dimension).and_then(|axis| axis.path());
        if path.is_some_and(habits::is_about_rbac) {
            let with = |choice| usual.clone().into_iter().chain([(dimension, choice)]).collect();
            let ending =
                (0..dimension.choices()).filter(|choice| !managed.possibly().holds(&with(*choice)));
            let is_false = |choice: &usize| {
                space.axis(dimension).is_some_and(|axis| axis.choices[*choice].value == false)
            };
            off |= Cond::any(ending.filter(is_false).map(|choice| dimension.is(choice)));
        }
    }
    off
}

impl<'a> Principal<'a> {
    pub fn all(
        holders: &'a Holders<'a>,
        principal_names: &PrincipalNames,
        space: &Space,
        model: &PermissionModel,
    ) -> Vec<Principal<'a>> {
        let principal = |holder| {
            let (has_own_role, has_foreign_role) = holders.bindings_of(holder);
            // A role that the user brings may grant anything.
            let managed = (holders.holds_any(holder) | has_own_role) - has_foreign_role;
            let managed = managed - switched_off(managed, space);
            Principal {
                holders,
                holder,
                listing: principal_names.listing(holder, model),
                held: holders.held(holder),
                managed,
            }
        };
        holders.all.iter().map(principal).collect()
    }

    pub fn granting<'b>(&'b self, action: &'b Permission) -> impl Iterator<Item = &'b Held<'a>> {
        self.held.iter().filter(|held| allows(held.permission, action))
    }

    pub fn allowed(&self, action: &Permission, scope: &ClauseScope, catalogue: &Catalogue) -> Cond {
        let scope =
            if is_cluster_scoped(action, catalogue) { &ClauseScope::Cluster } else { scope };
        let reaching = self
            .granting(action)
            .filter(|held| scope.is_reached_by(held.permission, held.identity));
        union(reaching.map(Held::when))
    }

    /// Whether a binding is meant for it. Under some values several workloads share an account, such
    /// as `default`, and so have each other's permissions.
    pub fn is_own(&self, way: &Way) -> bool {
        let bound = way.binding.zip(way.subject);
        bound.is_some_and(|(binding, subject)| {
            self.holders.bound(binding.index, subject.index).usual == self.holder.usual
        })
    }

    /// How many of the actions its own bindings allow under some values.
    pub fn score<'p>(&self, actions: impl IntoIterator<Item = &'p Permission>) -> usize {
        let is_own = |held: &Held| held.grant.ways.iter().any(|way| self.is_own(way));
        actions.into_iter().filter(|action| self.granting(action).any(is_own)).count()
    }
}
