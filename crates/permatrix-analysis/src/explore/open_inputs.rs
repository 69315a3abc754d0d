//! The values through which users can grant whatever they like.

use std::collections::BTreeMap;

use permatrix_cond::Cond;
use permatrix_explore::ValuesPath;
use permatrix_rbac::{Field, Grants, Objects, Policy, Unseen, UnseenRules, Word};
use permatrix_template::Shape;
use permatrix_value::{Origin, Site};

use super::facts::Fact;
use super::origins::{ANY_KEY, gives_text};
use super::survey::Knowledge;
use crate::space::{Input, Space};
use crate::world::OpenInput;

/// The open inputs that earlier runs of one chart found. An open input keeps few choices, with which a later
/// run may not see it again.
pub(super) type Opened = BTreeMap<ValuesPath, Site>;

pub(super) fn open_inputs(
    objects: &Objects,
    grants: &Grants,
    space: &Space,
    knowledge: &mut Knowledge,
    opened: &mut Opened,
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
                // A value that only gives the kind keeps the choices that its tests ask for.
                let is_object = input == holder || knowledge.origins.item(holder) == Some(input);
                if is_object && !is_kind(objects, site) {
                    knowledge.learn(holder, &Fact::Open);
                }
                add(knowledge, input, when, site);
            }
        }
    }
    // A value that gives a rule its resources or verbs can give it any, and a selector can take in any role.
    for Policy { rules, selectors, .. } in objects.roles.iter().map(|role| &role.policy) {
        let fields = rules.iter().flat_map(|rule| {
            [&rule.api_groups, &rule.resources, &rule.verbs, &rule.non_resource_urls]
        });
        let selected =
            selectors.iter().flat_map(|selector| &selector.requirements).map(|it| &it.values);
        for word in fields.chain(selected).flat_map(|field| &field.words) {
            for path in maps_that_spell(word, space) {
                let input = knowledge.origins.at(path);
                add(knowledge, input, word.when, word.site);
            }
            for input in knowledge.public_inputs(word.origin) {
                let is_listed = knowledge.origins.holder(input) != input
                    || knowledge.facts(input).has(Fact::Like(Shape::Serialized));
                let is_switch = knowledge.booleans.contains(&input)
                    && knowledge.origins.resolved(word.origin) != input;
                if is_listed || !is_switch && !renames_release(knowledge, input) {
                    add(knowledge, input, word.when, word.site);
                }
            }
        }
    }
    for (input, word) in naming_inputs(objects, knowledge) {
        add(knowledge, input, word.when, word.site);
    }
    for (path, site) in opened.iter() {
        found.entry(path.clone()).or_insert((Cond::TRUE, *site));
    }
    opened.extend(
        found.iter().map(|(path, (_, site))| (path.clone(), Site::new(site.file, site.line))),
    );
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

/// All maps have the same made-up key, and a word that several of them give may remember only one.
fn maps_that_spell<'s>(word: &Word, space: &'s Space) -> Vec<&'s ValuesPath> {
    if !word.text.contains(ANY_KEY) {
        return Vec::new();
    }
    let entries = word.when.dimensions().into_iter().filter_map(|dimension| {
        match &space.axis(dimension)?.input {
            Input::Entry(path, key) if key == ANY_KEY => Some((dimension, path)),
            _ => None,
        }
    });
    let entries = Vec::from_iter(entries);
    let holds_with = |only| {
        let absent = entries.iter().filter(|it| Some(it.0) != only).map(|it| (it.0, 0));
        !word.when.given(absent).is_false()
    };
    if holds_with(None) {
        return Vec::new();
    }
    entries.iter().filter(|it| holds_with(Some(it.0))).map(|it| it.1).collect()
}

fn is_kind(objects: &Objects, site: Site) -> bool {
    let roles = objects.roles.iter().map(|role| &role.meta);
    let mut all = roles.chain(objects.bindings.iter().map(|binding| &binding.meta));
    all.any(|meta| meta.kind.site == site && meta.site != site)
}

/// The values that can connect a binding to another role or subject than the chart has in mind.
fn naming_inputs<'o>(objects: &'o Objects, knowledge: &mut Knowledge) -> Vec<(Origin, &'o Word)> {
    let mut traced = |fields: Vec<&'o Field>| -> Vec<(Origin, &'o Word)> {
        let words = fields.into_iter().flat_map(|field| &field.words);
        let mut traced = Vec::new();
        for word in words {
            let inputs = knowledge.public_inputs(word.origin).into_iter();
            let free = inputs
                .filter(|it| !knowledge.booleans.contains(it) && !renames_release(knowledge, *it));
            traced.extend(free.map(|input| (input, word)));
        }
        traced
    };
    let (roles, bindings) = (&objects.roles, &objects.bindings);
    let defined = traced(roles.iter().map(|role| &role.meta.name).collect());
    let referred = traced(bindings.iter().map(|binding| &binding.role_name).collect());
    let subjects = bindings.iter().flat_map(|binding| &binding.subjects).map(|it| &it.kind);
    let mut open = traced(subjects.chain(bindings.iter().map(|it| &it.role_kind)).collect());
    let rules = roles.iter().flat_map(|role| &role.policy.rules);
    let names = traced(rules.map(|rule| &rule.resource_names).collect());
    // A role and a binding that take their name from the same value follow it together.
    let is_tied = |(input, word): &(Origin, &Word)| {
        defined.iter().any(|(other, name)| other == input && name.text == word.text)
    };
    open.extend(referred.iter().filter(|it| !is_tied(it)));
    let is_loose = |(input, _): &&(Origin, &Word)| referred.iter().all(|(other, _)| other != input);
    open.extend(defined.iter().filter(is_loose).filter(|_| !bindings.is_empty()));
    // A name that is cut out of a value does not show the value's stand-in.
    open.extend(names.into_iter().filter(|(_, word)| {
        knowledge
            .origins
            .expression(word.origin)
            .is_some_and(|(it, _)| it.calls(&|name| !gives_text(name)))
    }));
    open
}

/// Such a value names the chart's own objects, and so reaches none from outside.
fn renames_release(knowledge: &Knowledge, input: Origin) -> bool {
    ["nameOverride", "fullnameOverride"].contains(&knowledge.origins.path(input).last())
}
