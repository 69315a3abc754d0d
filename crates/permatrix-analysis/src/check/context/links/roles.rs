//! Which binding is meant for which role.

use permatrix_cond::Cond;
use permatrix_rbac::Objects;

pub(crate) struct RoleLinks(Vec<RoleLink>);

/// A binding that can name a role, though maybe with the wrong kind or in the wrong namespace.
pub(crate) struct RoleLink {
    pub binding: usize,
    pub role: usize,
    /// Where the names agree.
    pub named: Cond,
    /// Where the kind and the namespace agree too.
    pub bound: Cond,
}

impl RoleLinks {
    pub fn new(objects: &Objects) -> RoleLinks {
        let mut links = Vec::new();
        for (binding, from) in objects.bindings.iter().enumerate() {
            for (role, to) in objects.roles.iter().enumerate() {
                let named = from.role_name.equals(&to.meta.name);
                if named.is_false() {
                    continue;
                }
                let near = match to.meta.is_cluster_scoped() {
                    true => Cond::TRUE,
                    false => from.meta.namespace.equals(&to.meta.namespace),
                };
                let bound = named & from.role_kind.has(&to.meta.kind.text) & near;
                links.push(RoleLink { binding, role, named, bound });
            }
        }
        // Roles of two kinds often share a name. A namesake only counts where nothing fits better.
        let fitting: Vec<usize> =
            links.iter().filter(|link| !link.bound.is_false()).map(|link| link.binding).collect();
        links.retain(|link| !link.bound.is_false() || !fitting.contains(&link.binding));
        RoleLinks(links)
    }

    pub fn of_binding(&self, binding: usize) -> impl Iterator<Item = &RoleLink> {
        self.0.iter().filter(move |link| link.binding == binding)
    }

    pub fn of_role(&self, role: usize) -> impl Iterator<Item = &RoleLink> {
        self.0.iter().filter(move |link| link.role == role)
    }
}
