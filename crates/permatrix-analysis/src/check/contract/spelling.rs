//! Words in a contract that can mean nothing.

use permatrix_chart::FileTable;
use std::collections::BTreeSet;

use permatrix_explore::{FixedInputs, Location, Space, ValuesPath};
use permatrix_rbac::{Catalogue, Permission, PolicyRule, did_you_mean};

use crate::check::vocabulary::{
    BORROWED_VERBS, ORDINARY_VERBS, SPECIAL_VERBS, is_identity, is_slip, is_verb,
};
use crate::permissions::PermissionModel;
use crate::unknown_values::look_up;

const URL_VERBS: [&str; 4] = ["post", "put", "head", "options"];

/// A misspelled prohibition would hold for ever. Gives what is wrong unless the cluster is newer than
/// the catalogue.
pub fn check_spelling(rule: &PolicyRule) -> Result<Vec<String>, String> {
    let mut unknown = Vec::new();
    let (catalogue, groups) =
        (Catalogue::kubernetes(), rule.api_groups.as_deref().unwrap_or_default());
    // A custom resource's group has a dot, and no version.
    let is_foreign = |group: &String| {
        group == "*" || group.contains('.') && !group.contains('/') && !catalogue.has_group(group)
    };
    let is_kubernetes_own = rule.resources.is_some() && !groups.iter().any(is_foreign);
    let is_known = |verb: &str| is_verb(verb) || !is_kubernetes_own && URL_VERBS.contains(&verb);
    for verb in rule.verbs.iter().filter(|verb| !is_known(verb)) {
        let typed = verb.to_lowercase();
        let borrowed = BORROWED_VERBS.iter().find(|it| it.0 == typed).map(|it| it.1);
        let verbs = ORDINARY_VERBS.into_iter().chain(SPECIAL_VERBS);
        match borrowed.or_else(|| did_you_mean(&typed, verbs)) {
            Some(meant) => {
                return Err(format!("no verb is called {verb:?}; did you mean {meant}?"));
            }
            None if is_kubernetes_own => unknown.push(format!("no verb is called {verb:?}")),
            None => {}
        }
    }
    for resource in rule.resources.iter().flatten().filter(|_| !groups.iter().any(is_foreign)) {
        let plural = resource.split('/').next().unwrap_or_default();
        let has = |group: &String| {
            plural == "*" && catalogue.has_group(group)
                || catalogue.get(group, plural).is_some()
                || rule.verbs.iter().any(|verb| is_identity(verb, group, plural))
        };
        if !groups.iter().any(has) {
            let meant = catalogue
                .spelled(plural)
                .first()
                .copied()
                .or_else(|| catalogue.closest(plural, None));
            let hint = meant
                .map(|it| format!("; did you mean {} in the group {:?}?", it.plural, it.group));
            let cause = format!(
                "apiGroups {groups:?} have no resource {resource:?}{}",
                hint.unwrap_or_default()
            );
            let is_respelling = meant.is_some_and(|it| {
                groups.contains(&it.group) && it.spellings().any(|known| is_slip(plural, known))
            });
            if is_respelling || !groups.iter().all(|group| catalogue.has_group(group)) {
                return Err(cause);
            }
            unknown.push(cause);
        }
        let known = groups.iter().filter_map(|group| catalogue.get(group, plural));
        let parts: Vec<&str> =
            known.flat_map(|it| it.subresources.keys()).map(String::as_str).collect();
        if let Some((_, part)) = resource.split_once('/').filter(|_| plural != "*")
            && !parts.contains(&part)
        {
            if part == "*" {
                return Err(format!("RBAC has no wildcard {resource:?}; name each subresource"));
            } else if let Some(meant) = did_you_mean(part, parts) {
                return Err(format!("{plural} has no subresource {part:?}; did you mean {meant}?"));
            }
        }
    }
    Ok(unknown)
}

/// No list of custom resources is complete, so one that is nearly among the chart's only gets a note.
pub(super) fn near_misses(
    actions: &[Permission],
    clause: &Location,
    model: &PermissionModel,
) -> Vec<String> {
    let targets =
        actions.iter().filter_map(|it| it.api_group.as_deref().zip(it.resource.as_deref()));
    let notes = targets.collect::<BTreeSet<_>>().into_iter().filter_map(|(group, resource)| {
        let held = model.facts.permissions.keys();
        let in_group = held.filter(|it| group == "*" || it.api_group.as_deref() == Some(group));
        let granted: BTreeSet<&str> = in_group.filter_map(|it| it.resource.as_deref()).collect();
        let plural = resource.split('/').next().unwrap_or_default();
        let is_real = Catalogue::kubernetes().resources().any(|it| it.plural == plural);
        let is_suspect =
            !is_real && plural != "*" && !granted.contains(resource) && !granted.contains(plural);
        let meant = did_you_mean(resource, granted).filter(|_| is_suspect)?;
        Some(format!("{clause} forbids {resource}, which no rule names; did you mean {meant}?"))
    });
    notes.collect()
}

/// A value counts as the chart's if it has a default, or if a template names or reads it.
pub(super) fn check_path(
    path: &ValuesPath,
    fixed: &FixedInputs,
    space: &Space,
    sources: &FileTable,
) -> Result<(), String> {
    let defaults = permatrix_value::Value::from(&fixed.values);
    let defaults = defaults.as_map().cloned().unwrap_or_default();
    let keys: Vec<_> = path.keys().iter().map(|key| key.as_str().into()).collect();
    look_up(&defaults, &keys).map(drop).or_else(|cause| {
        let is_named = |path: &ValuesPath| {
            let tail = path.keys().len().saturating_sub(2);
            let spelling = format!(".{}", path.keys()[tail..].join("."));
            let ends_a_word =
                |rest: &str| !rest.starts_with(|next: char| next.is_alphanumeric() || next == '_');
            let has_siblings = fixed.value(&path.parent()).is_some_and(|it| it.is_object());
            let indexed = format!("{:?}", path.last());
            let names_it = |text: &str| {
                text.split(&spelling).skip(1).any(ends_a_word)
                    || has_siblings && text.contains(&indexed)
            };
            sources.iter().any(|file| names_it(&file.text.text().replace(").", ".")))
        };
        // A map that has no default is like one that is empty by default.
        let parent = path.parent();
        let is_open = match fixed.value(&parent) {
            Some(siblings) => siblings.as_object().is_some_and(|map| map.is_empty()),
            None => parent.keys().len() > 1 && is_named(&parent),
        };
        if is_open || is_named(path) || space.is_read(path) { Ok(()) } else { Err(cause) }
    })
}
