//! The values through which users can grant whatever they like.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_rbac::{Grants, Objects, Policy, Unseen, UnseenRules, Word};
use permatrix_template::Shape;
use permatrix_value::{Origin, Site};

use super::facts::Fact;
use super::survey::Knowledge;
use crate::{OpenInput, ValuesPath};

pub(super) fn open_inputs(
    objects: &Objects,
    grants: &Grants,
    knowledge: &mut Knowledge,
) -> Vec<OpenInput> {
    let mut found: BTreeMap<ValuesPath, (Cond, Site)> = BTreeMap::new();
    let mut add = |knowledge: &Knowledge, input: Origin, when: Cond, site: Site| {
        let path = knowledge.origins.path(input);
        if !path.keys().is_empty() {
            found.entry(path).or_insert((Cond::FALSE, site)).0 |= when;
        }
    };
    for &(when, origin, site) in &grants.pass_throughs {
        for input in knowledge.public_inputs(origin) {
            let holder = knowledge.origins.holder(input);
            let is_whole = |origin| knowledge.facts(origin).has(Fact::Like(Shape::Serialized));
            if is_whole(input) || is_whole(holder) || knowledge.origins.inputs(origin).len() == 1 {
                knowledge.learn(holder, &Fact::Open);
                add(knowledge, input, when, site);
            }
        }
    }
    // A value that gives a rule its resources or verbs can give it any, and a selector can take in any role.
    for Policy { rules, selectors, .. } in objects.roles.iter().map(|role| &role.policy) {
        let fields =
            rules.iter().flat_map(|rule| [&rule.resources, &rule.verbs, &rule.non_resource_urls]);
        let selected =
            selectors.iter().flat_map(|selector| &selector.requirements).map(|it| &it.values);
        // Proxies that authorise requests put an object's name where the subresource goes.
        let is_name = |word: &&Word| word.text.contains('/') && !word.text.starts_with('/');
        for word in fields.chain(selected).flat_map(|field| &field.words) {
            for input in knowledge.public_inputs(word.origin) {
                let is_listed = knowledge.origins.holder(input) != input
                    || knowledge.facts(input).has(Fact::Like(Shape::Serialized));
                let is_free = !knowledge.booleans.contains(&input) && !renames(knowledge, input);
                if is_listed || is_free && !is_name(&word) {
                    add(knowledge, input, word.when, word.site);
                }
            }
        }
    }
    // So can a value that names a role from outside the chart.
    let own = objects.roles.iter().flat_map(|role| &role.meta.name.words);
    let own: BTreeSet<&str> = own.map(|name| &*name.text).collect();
    for name in objects.bindings.iter().flat_map(|binding| &binding.role_name.words) {
        if !own.contains(&*name.text)
            && let [input] = knowledge.public_inputs(name.origin)[..]
            && !renames(knowledge, input)
        {
            add(knowledge, input, name.when, name.site);
        }
    }
    let mut holders = BTreeMap::<ValuesPath, Vec<Unseen>>::new();
    for held in &grants.unseen {
        let UnseenRules::Passed(origin) = held.rules else { continue };
        for input in knowledge.public_inputs(origin) {
            holders.entry(knowledge.origins.path(input)).or_default().push(held.clone());
        }
    }
    let inputs = found.into_iter().map(|(path, (when, site))| {
        let holders = holders.remove(&path).unwrap_or_default();
        OpenInput { path, when: when.possibly(), site, holders }
    });
    inputs.collect()
}

/// Such a value names the chart's own objects, and so reaches none from outside.
fn renames(knowledge: &Knowledge, input: Origin) -> bool {
    knowledge.origins.path(input).last().to_lowercase().ends_with("nameoverride")
}
