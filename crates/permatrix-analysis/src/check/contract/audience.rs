//! Which roles of a needs folder are the program's, and which are only shipped for others to use.

use std::collections::BTreeSet;

use permatrix_cond::Configuration;
use permatrix_objects::Field;
use permatrix_rbac::{Binding, BoundSubject, BuiltinRole, Grants, Objects, Role};
use permatrix_value::Site;

use crate::check::suspect::text;
use crate::habits::{GENERATED_ROLE, ROLES_FOR_METRICS, ROLES_FOR_USERS};

/// Stands for a namespace that the files leave to kustomize.
pub(super) const OWN_NAMESPACE: &str = "(the program's)";

pub(super) struct Audience<'a> {
    objects: &'a Objects,
    grants: &'a Grants,
    /// The files that the folder's kustomization does not name.
    disused: Vec<bool>,
    /// The indices of the bindings that give the program a role.
    own: Vec<usize>,
}

fn plain(field: &Field) -> &str {
    text(field, &Configuration::new())
}

pub(super) fn name(role: &Role) -> &str {
    plain(&role.meta.name)
}

pub(super) fn is_optional(role: &Role) -> bool {
    let mut resources = role.policy.rules.iter().flat_map(|rule| &rule.resources.words);
    ROLES_FOR_METRICS.iter().any(|end| name(role).ends_with(end))
        && resources.all(|it| matches!(&*it.text, "tokenreviews" | "subjectaccessreviews"))
}

/// Kinds and namespaces play no part: kustomize fills in the one, and `role.yaml` may hold both kinds.
fn refers_to(binding: &Binding, role: &Role) -> bool {
    plain(&binding.role_name) == name(role)
}

impl<'a> Audience<'a> {
    pub fn new(disused: Vec<bool>, objects: &'a Objects, grants: &'a Grants) -> Audience<'a> {
        let mut audience = Audience { objects, grants, disused, own: Vec::new() };
        let is_account = |subject: &BoundSubject| plain(&subject.kind) == "ServiceAccount";
        // The accounts that the files create tell the program's namespace from, say, Prometheus'.
        let created =
            Vec::from_iter(objects.service_accounts.iter().map(|it| plain(&it.meta.name)));
        let subjects = objects.bindings.iter().flat_map(|binding| &binding.subjects);
        let known = subjects.filter(|it| is_account(it) && created.contains(&plain(&it.name)));
        let namespaces: BTreeSet<&str> = known.map(|it| plain(&it.namespace)).collect();
        let is_program = |subject: &BoundSubject| match is_account(subject) {
            true => {
                let namespace = plain(&subject.namespace);
                namespaces.is_empty()
                    || namespaces.contains(namespace)
                    || namespace == OWN_NAMESPACE
            }
            false => plain(&subject.name).starts_with("system:serviceaccount"),
        };
        let is_own = |binding: &Binding| {
            audience.is_used(binding.meta.site) && binding.subjects.iter().any(is_program)
        };
        audience.own =
            (0..objects.bindings.len()).filter(|it| is_own(&objects.bindings[*it])).collect();
        audience
    }

    fn is_used(&self, site: Site) -> bool {
        !self.disused[site.file.0 as usize]
    }

    /// The bindings that give the program a role, by its name or through aggregation.
    pub fn bindings_of(&self, role: usize) -> Vec<&'a Binding> {
        let ways = self.grants.permissions.values().flat_map(|grant| &grant.ways);
        let through = ways.filter(|way| way.role.is_some_and(|it| it.index == role));
        let reached: BTreeSet<usize> = through.filter_map(|way| Some(way.binding?.index)).collect();
        let own = self.own.iter().map(|index| (index, &self.objects.bindings[*index]));
        own.filter(|(index, it)| {
            reached.contains(index) || refers_to(it, &self.objects.roles[role])
        })
        .map(|(_, binding)| binding)
        .collect()
    }

    /// Whether the bindings tell: there are some, and each finds its role.
    fn has_bindings(&self) -> bool {
        let finds_role = |binding: &Binding| {
            let role = plain(&binding.role_name);
            self.objects.roles.iter().any(|it| refers_to(binding, it))
                || BuiltinRole::all().iter().any(|it| it.name == role)
        };
        let mut own = self.own.iter().map(|index| &self.objects.bindings[*index]);
        own.clone().all(finds_role)
            && own.any(|binding| self.objects.roles.iter().any(|it| refers_to(binding, it)))
    }

    /// The indices of the program's roles. Where nothing singles any out, that is all of them.
    pub fn own_roles(&self) -> Vec<usize> {
        let (roles, has_bindings) = (&self.objects.roles, self.has_bindings());
        let is_own = |index: &usize| {
            let role = &roles[*index];
            let is_for_users = ROLES_FOR_USERS.iter().any(|end| name(role).ends_with(end));
            let needs_no_binding = !has_bindings && !is_for_users
                || name(role).ends_with(GENERATED_ROLE)
                    && !self.objects.bindings.iter().any(|it| refers_to(it, role));
            !self.bindings_of(*index).is_empty() || needs_no_binding && self.is_used(role.meta.site)
        };
        let own: Vec<usize> = (0..roles.len()).filter(is_own).collect();
        if own.is_empty() { (0..roles.len()).collect() } else { own }
    }
}
