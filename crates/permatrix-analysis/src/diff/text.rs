//! The rendered RBAC objects of both sides, as a unified diff.

use permatrix_chart::Release;
use permatrix_explore::{Renderer, Witness};
use permatrix_value::{Data, Value};
use serde::{Deserialize, Serialize};
use serde_yaml::Value as Yaml;

use super::{Diff, Evidence};

/// The most configurations shown.
const MAX_SHOWN: usize = 5;
const KINDS: [&str; 5] =
    ["ServiceAccount", "ClusterRole", "Role", "ClusterRoleBinding", "RoleBinding"];

#[derive(Clone, Serialize)]
pub struct TextDiff {
    /// The witness that both sides were rendered with.
    pub args: Vec<String>,
    pub text: String,
}

/// At the defaults, and with the first witnesses of changes that the defaults do not show.
pub fn text_diffs(sides: [&Release<'_>; 2], diff: &Diff) -> Vec<TextDiff> {
    let mut witnesses: Vec<&Witness> = vec![&diff.usual];
    for change in diff.changes.iter().filter(|it| it.evidence == Evidence::Replayed) {
        if witnesses.len() < MAX_SHOWN && !witnesses.contains(&&change.witness) {
            witnesses.push(&change.witness);
        }
    }
    let mut passed = Vec::new();
    sides.iter().for_each(|side| add_texts(&side.values.to_map().into(), &mut passed));
    let renderers = sides.map(Renderer::new);
    let shown = witnesses.into_iter().filter_map(|witness| {
        let objects = |side: usize| {
            let texts = renderers[side].manifests(witness);
            texts
                .map(|texts| rbac_objects(&texts, &passed))
                .unwrap_or_else(|_| "# does not render\n".into())
        };
        let (old, new) = (objects(0), objects(1));
        let text = similar::TextDiff::from_lines(&old, &new)
            .unified_diff()
            .header("old", "new")
            .to_string();
        (old != new).then_some(TextDiff { args: witness.args(), text })
    });
    shown.collect()
}

fn add_texts(value: &Value, texts: &mut Vec<String>) {
    match &value.data {
        Data::Str(text) if !text.is_empty() => texts.push(text.to_string()),
        Data::List(list) => list.items().iter().for_each(|item| add_texts(item, texts)),
        Data::Map(map) => map.entries().values().for_each(|entry| add_texts(entry, texts)),
        _ => {}
    }
}

/// Labels and annotations name no permission, so what the user passed must not show in them.
fn conceal(object: &mut Yaml, passed: &[String]) {
    for field in ["labels", "annotations"] {
        let entries = object.get_mut("metadata").and_then(|it| it.get_mut(field)?.as_mapping_mut());
        for value in entries.into_iter().flat_map(|entries| entries.values_mut()) {
            if value.as_str().is_some_and(|text| passed.iter().any(|it| text.contains(it))) {
                *value = "***".into();
            }
        }
    }
}

/// In one order and one style, so that only content differs.
fn rbac_objects(texts: &[String], passed: &[String]) -> String {
    let mut objects = Vec::new();
    for part in texts.iter().flat_map(|text| text.split("\n---")) {
        let document = serde_yaml::Deserializer::from_str(part).next().map(Yaml::deserialize);
        match document {
            Some(Ok(list)) if list["items"].is_sequence() => {
                objects.extend(list["items"].as_sequence().into_iter().flatten().cloned());
            }
            Some(Ok(object)) => objects.push(object),
            // Helm lets a repeated key pass.
            _ if part.contains("\napiVersion: rbac.authorization.k8s.io") => {
                objects.push(part.into())
            }
            _ => {}
        }
    }
    objects.iter_mut().for_each(|object| conceal(object, passed));
    let mut texts: Vec<_> = (objects.iter())
        .filter_map(|object| {
            let kind = KINDS.iter().position(|kind| object["kind"] == *kind);
            let text = match object.as_str() {
                Some(unparsed) if unparsed.contains("\napiVersion: rbac") => {
                    format!("{}\n", unparsed.trim())
                }
                _ => kind.and_then(|_| serde_yaml::to_string(&sorted(object)).ok())?,
            };
            Some((kind, object["metadata"]["name"].as_str(), format!("---\n{text}")))
        })
        .collect();
    texts.sort();
    texts.into_iter().map(|(.., text)| text).collect()
}

fn sorted(value: &Yaml) -> Yaml {
    match value {
        Yaml::Mapping(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| key.as_str());
            Yaml::Mapping(entries.into_iter().map(|(key, it)| (key.clone(), sorted(it))).collect())
        }
        Yaml::Sequence(items) => items.iter().map(sorted).collect(),
        other => other.clone(),
    }
}
