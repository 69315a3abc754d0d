//! How much of a kustomization is read with the files beside it.

use serde_json::{Map, Value as Json};

use super::Weight;
use super::file::{File, has_rbac};
use super::folder::{Folder, resolved};
use super::kinds::{file_name, group, is_object, release_kind, text};
use super::references::{is_input, is_source};

const LISTS: [&str; 3] = ["resources", "bases", "components"];
/// These change no permission.
const IDLE: [&str; 8] = [
    "apiVersion",
    "kind",
    "metadata",
    "images",
    "replicas",
    "commonAnnotations",
    "sortOptions",
    "buildMetadata",
];
/// These change names or labels, but no rule.
const RENAMING: [&str; 6] =
    ["namespace", "namePrefix", "nameSuffix", "labels", "commonLabels", "generatorOptions"];
const GENERATORS: [&str; 2] = ["configMapGenerator", "secretGenerator"];

/// A patch to one of these changes no permission.
const IDLE_KINDS: [&str; 11] = [
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
    "Service",
    "Ingress",
    "HorizontalPodAutoscaler",
    "PodDisruptionBudget",
    "PersistentVolumeClaim",
    "CustomResourceDefinition",
];

pub(super) struct Kustomization {
    pub weight: Weight,
    pub reason: String,
    pub settings: Json,
    /// The resources that may matter.
    pub resources: Vec<String>,
}

pub(super) fn is_one(path: &str, document: &Json) -> bool {
    let is_named =
        ["kustomization.yaml", "kustomization.yml", "Kustomization"].contains(&file_name(path));
    group(document) == "kustomize.config.k8s.io"
        || is_named && document.is_object() && !is_object(document)
}

/// Whether listing it can do more than add the objects in the files of its own folder.
fn may_act(path: &str, document: &Json, folder: &Folder<'_>) -> bool {
    let is_far =
        |entry: &str| entry.contains("..") || entry.contains([':', '?']) || entry.contains("//");
    // A component renames the objects of whoever lists it.
    let acts = |key: &String| document["kind"] == "Component" || !RENAMING.contains(&key.as_str());
    listed(document).any(is_far) || settings(path, document, folder).keys().any(acts)
}

/// The entries that are not lists of resources, and may matter.
fn settings(path: &str, document: &Json, folder: &Folder<'_>) -> Map<String, Json> {
    let mut settings = document.as_object().cloned().unwrap_or_default();
    for (key, entries) in settings.iter_mut() {
        let Some(entries) = entries.as_array_mut() else { continue };
        if GENERATORS.contains(&key.as_str()) {
            // Generated data matters only as the values of a release.
            entries.retain(|it| folder.references.is_referenced(text(it, "/name")));
        } else if key.starts_with("patches") {
            entries.retain(|patch| is_idle_patch(path, patch, folder) != Some(true));
        }
    }
    settings.retain(|key, value| {
        let is_empty = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        !is_empty && !LISTS.contains(&&**key) && !IDLE.contains(&&**key)
    });
    settings
}

/// The files, folders and addresses from which it takes objects.
pub(crate) fn listed(document: &Json) -> impl Iterator<Item = &str> {
    LISTS.iter().filter_map(|key| document[key].as_array()).flatten().filter_map(Json::as_str)
}

/// `None` if the patch cannot be read.
fn is_idle_patch(path: &str, patch: &Json, folder: &Folder<'_>) -> Option<bool> {
    let file =
        patch.as_str().or(patch["path"].as_str()).and_then(|it| folder.get(&resolved(path, it)?));
    let documents: Vec<Json> = match file {
        Some(file) => file.documents().cloned().collect(),
        None => {
            let inline = patch.as_str().or(patch["patch"].as_str())?;
            let parsed = permatrix_yaml::parse(inline.as_bytes(), Default::default()).ok()?;
            parsed.iter().map(|it| it.to_value().to_json()).collect()
        }
    };
    let is_idle = |object: &Json| IDLE_KINDS.contains(&text(object, "/kind"));
    // A JSON patch may replace the kind, or the whole object.
    let keeps_kind = |step: &Json| !["", "/kind"].contains(&text(step, "/path"));
    let stays_idle = |document: &Json| match document.as_array() {
        Some(steps) => steps.iter().all(keeps_kind),
        None => is_idle(document),
    };
    let target = &patch["target"];
    Some((target.is_null() || is_idle(target)) && documents.iter().all(stays_idle))
}

/// `None` if it has no bearing on permissions.
pub(super) fn read(path: &str, document: &Json, folder: &Folder<'_>) -> Option<Kustomization> {
    let (mut resources, mut reaches_outside) = (Vec::new(), false);
    for entry in listed(document) {
        match resolved(path, entry).and_then(|place| matters(folder, &place)) {
            Some(false) => continue,
            Some(true) => {}
            None => reaches_outside = true,
        }
        resources.push(entry.to_owned());
    }
    resources.sort();
    let settings = settings(path, document, folder);
    let keys = settings.keys().map(String::as_str).filter(|key| !RENAMING.contains(key));
    let (generators, acting): (Vec<&str>, Vec<&str>) =
        keys.partition(|key| GENERATORS.contains(key));
    let (weight, reason) = match acting.first() {
        Some(key) => (Weight::Present, format!("its `{key}` may add or change permissions")),
        None if reaches_outside => {
            (Weight::Present, "it takes resources from outside these files".into())
        }
        None if !generators.is_empty() => (Weight::Selects, "it gives values to a release".into()),
        None if resources.is_empty() => return None,
        None => (Weight::Selects, "it decides which objects apply, and under which names".into()),
    };
    Some(Kustomization { weight, reason, settings: settings.into(), resources })
}

/// Whether a file or a folder may bear on permissions. `None` if it is not among the files.
fn matters(folder: &Folder<'_>, place: &str) -> Option<bool> {
    let matters = |file: &File<'_>| {
        let is_news = |it: &Json| {
            release_kind(it).is_some()
                || is_source(it)
                || is_input(it) && folder.references.is_referenced(text(it, "/metadata/name"))
                || is_one(file.path, it) && may_act(file.path, it, folder)
        };
        has_rbac(file.content) || file.documents().any(is_news)
    };
    folder.within(place).map(matters).max()
}
