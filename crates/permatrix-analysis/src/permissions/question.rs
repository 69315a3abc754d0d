//! Which permissions a chart grants, as a question for the exploration.

use permatrix_explore::{ChartModel, Habits, Openings, Question, Supplied, Terminology};
use permatrix_objects::{Field, UndecidedPart};
use permatrix_rbac::{Grants, Objects, Permission, resolve};

use super::supplied;
use crate::habits;

pub struct Permissions;

/// The roles, bindings and permissions of one chart under all values.
pub type PermissionModel = ChartModel<Permissions>;

impl Question for Permissions {
    type Objects = Objects;
    type Facts = Grants;

    const HABITS: &'static Habits = &habits::VALUE_NAMES;
    const TERMINOLOGY: Terminology =
        Terminology { fact: "permission", source: "rule", verb: "grant", others: "workloads" };

    fn facts(objects: &mut Objects) -> Grants {
        resolve(objects)
    }

    fn openings<'a>(objects: &'a Objects, _: &'a Grants) -> Openings<'a> {
        openings(objects)
    }

    fn undecided(_: &Objects, grants: &Grants) -> Vec<UndecidedPart> {
        grants.undecided.clone()
    }

    fn names(objects: &Objects) -> Vec<&Field> {
        let mut fields: Vec<&Field> =
            objects.workloads.iter().map(|workload| &workload.service_account).collect();
        let elections = objects.workloads.iter().flat_map(|workload| &workload.elections);
        fields.extend(elections.map(|election| &election.namespace));
        let metas = objects
            .roles
            .iter()
            .map(|role| &role.meta)
            .chain(objects.service_accounts.iter().map(|account| &account.meta));
        fields.extend(metas.flat_map(|meta| [&meta.name, &meta.namespace]));
        for binding in &objects.bindings {
            fields.extend([&binding.role_name, &binding.meta.namespace]);
            fields.extend(
                binding.subjects.iter().flat_map(|subject| [&subject.name, &subject.namespace]),
            );
        }
        fields
    }

    fn name_uses(objects: &Objects) -> Vec<(&'static str, &Field)> {
        let Objects { roles, bindings, .. } = objects;
        let mut fields: Vec<(&str, &Field)> = Vec::new();
        for role in roles {
            fields.extend([("role", &role.meta.name), ("role's namespace", &role.meta.namespace)]);
            fields.extend(role.policy.rules.iter().map(|rule| ("object", &rule.resource_names)));
        }
        for binding in bindings {
            let meta = &binding.meta;
            fields.extend([("roleRef", &binding.role_name), ("scope", &meta.namespace)]);
            for subject in &binding.subjects {
                fields.extend([("subject", &subject.name), ("its namespace", &subject.namespace)]);
            }
        }
        fields
    }

    fn family(held: &Permission) -> impl Ord {
        let Permission { subject, api_group, resource, non_resource_url, verb, namespace, .. } =
            held;
        (&subject.kind, api_group, resource, non_resource_url, verb, namespace.is_some())
    }

    /// A role may have a binding that was not seen.
    fn rests_on_absence(held: &Permission) -> bool {
        held.subject.is_unbound_role()
    }

    fn settle(objects: &Objects, grants: &mut Grants, supplied: Supplied<'_>) {
        supplied::settle_tests(objects, grants, supplied);
    }
}

pub(crate) fn openings(objects: &Objects) -> Openings<'_> {
    let Objects { roles, bindings, .. } = objects;
    // A value that gives a rule its resources or verbs can give it any, and a selector can take in any role.
    let free = roles.iter().flat_map(|role| {
        let of_rules = role.policy.rules.iter().flat_map(|rule| {
            [&rule.api_groups, &rule.resources, &rule.verbs, &rule.non_resource_urls]
        });
        let requirements = role.policy.selectors.iter().flat_map(|selector| &selector.requirements);
        of_rules.chain(requirements.map(|it| &it.values))
    });
    let subjects = bindings.iter().flat_map(|binding| &binding.subjects).map(|it| &it.kind);
    let rules = roles.iter().flat_map(|role| &role.policy.rules);
    Openings {
        free: free.flat_map(|field| &field.words).collect(),
        names: roles.iter().map(|role| &role.meta.name).collect(),
        references: bindings.iter().map(|binding| &binding.role_name).collect(),
        referred_kinds: subjects.chain(bindings.iter().map(|it| &it.role_kind)).collect(),
        outside_names: rules.map(|rule| &rule.resource_names).collect(),
    }
}
