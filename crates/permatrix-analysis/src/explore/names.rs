//! Which inputs give names, and so have to vary although nothing tests them.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_rbac::{Field, Objects};
use permatrix_value::Origin;

use super::facts::Fact;
use super::reading::Reading;
use super::survey::Knowledge;

/// A name that is honoured in one place and forgotten in another only shows when it varies.
pub(super) fn learn_names(objects: &Objects, knowledge: &mut Knowledge) {
    let mut fields: Vec<&Field> =
        objects.workloads.iter().map(|workload| &workload.service_account).collect();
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
        .iter()
        .flat_map(|field| &field.words)
        .for_each(|word| knowledge.learn_all(word.origin, &Fact::Name));
}

/// Two revisions may take one name from different values with equal defaults. That only shows when
/// those values vary.
pub(super) fn learn_moved_names(old: &Reading, new: &Reading, knowledge: &mut Knowledge) {
    let [old, new] = [old, new].map(|reading| {
        let Objects { roles, bindings, .. } = &reading.world.objects;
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
        let mut uses = BTreeMap::<_, usize>::new();
        for (part, field) in fields {
            let inputs = field.words.iter().flat_map(|word| knowledge.public_inputs(word.origin));
            for input in inputs.collect::<BTreeSet<Origin>>() {
                *uses.entry((input, part)).or_default() += 1;
            }
        }
        uses
    });
    for key in old.keys().chain(new.keys()).filter(|key| old.get(key) != new.get(key)) {
        knowledge.learn(key.0, &Fact::Name);
    }
}
