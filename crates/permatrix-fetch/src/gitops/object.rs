//! A Kubernetes object, and where it comes from.

use std::sync::Arc;

use permatrix_chart::source::parse_manifest;
use permatrix_yaml::{Node, Quote};
use serde_json::Value as Json;

#[derive(Clone)]
pub(super) struct Object {
    pub json: Arc<Json>,
    pub file: String,
    pub line: u32,
    /// As it stands in the file, before any tool has changed it.
    pub written: Option<Arc<Node>>,
    pub placement: Arc<Placement>,
}

/// How an object gets into a cluster.
#[derive(Clone, Default)]
pub(super) struct Placement {
    pub cluster: String,
    /// The file from which the reading started.
    pub entry: String,
    /// The Kustomization or Application that applies it. Empty if the repository names none.
    pub owner: String,
    /// The branches and addresses on its way that were taken for the files at hand.
    pub assumed: String,
    /// The user asked about a folder that is on its way.
    pub is_wanted: bool,
}

/// A string at a JSON pointer, or else the empty one.
pub(super) fn text<'j>(json: &'j Json, pointer: &str) -> &'j str {
    json.pointer(pointer).and_then(Json::as_str).unwrap_or_default()
}

/// A string, or a number or a switch that was not quoted.
pub(super) fn word(json: &Json) -> String {
    match json {
        Json::String(text) => text.clone(),
        Json::Null => String::new(),
        other => other.to_string(),
    }
}

pub(super) fn items<'j>(json: &'j Json, pointer: &str) -> &'j [Json] {
    json.pointer(pointer).and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

pub(super) fn entries(json: &Json) -> impl Iterator<Item = (&String, &Json)> {
    json.as_object().into_iter().flatten()
}

pub(super) fn or<'t>(text: &'t str, otherwise: &'t str) -> &'t str {
    if text.is_empty() { otherwise } else { text }
}

/// Sets a value below these keys, and makes the maps on the way.
pub(super) fn set(json: &mut Json, keys: &[&str], value: Json) {
    let place = keys.iter().fold(json, |outer, key| {
        if !outer.is_object() {
            *outer = Json::Object(Default::default());
        }
        &mut outer[*key]
    });
    *place = value;
}

/// As a JSON merge patch: maps merge, null deletes, and anything else replaces.
pub(super) fn merge(below: &mut Json, above: &Json) {
    let (Json::Object(below), Json::Object(above)) = (&mut *below, above) else {
        return below.clone_from(above);
    };
    for (key, value) in above {
        match value {
            Json::Null => _ = below.remove(key),
            _ => merge(below.entry(key).or_insert(Json::Null), value),
        }
    }
}

/// The documents of a file, with the items of a list in its place. An error quotes no value.
pub(super) fn parse(file: &str, content: &[u8]) -> Result<Vec<Object>, String> {
    let documents = parse_manifest(content, Default::default()).map_err(|error| {
        format!("{file}:{}: {}", error.line, error.explain(content, Quote::Key))
    })?;
    Ok(documents.into_iter().flat_map(|node| Object::listed(file, node)).collect())
}

/// The first document of a text.
pub(super) fn parse_one(name: &str, content: &[u8]) -> Result<Json, String> {
    let first = parse(name, content)?.into_iter().next();
    Ok(first.map(|it| Arc::unwrap_or_clone(it.json)).unwrap_or_default())
}

impl Object {
    pub fn listed(file: &str, node: Node) -> Vec<Object> {
        let json = node.to_value().to_json();
        if json.is_null() {
            return Vec::new();
        }
        if let Some((_, list)) = node.get("items").pop()
            && text(&json, "/kind").ends_with("List")
        {
            let items = list.items().into_iter();
            return items.flat_map(|(_, item)| Object::listed(file, item.clone())).collect();
        }
        let (file, line, placement) = (file.to_owned(), node.site.line, Arc::default());
        vec![Object { json: json.into(), file, line, written: Some(node.into()), placement }]
    }

    pub fn text(&self, pointer: &str) -> &str {
        text(&self.json, pointer)
    }

    pub fn kind(&self) -> &str {
        self.text("/kind")
    }

    pub fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    pub fn namespace(&self) -> &str {
        self.text("/metadata/namespace")
    }

    pub fn group(&self) -> &str {
        self.text("/apiVersion").split_once('/').map_or("", |(group, _)| group)
    }

    pub fn spec(&self) -> &Json {
        &self.json["spec"]
    }

    /// Such as `apps/shop`.
    pub fn full_name(&self) -> String {
        [self.namespace(), self.name()].join("/").trim_matches('/').to_owned()
    }

    pub fn set(&mut self, keys: &[&str], value: impl Into<Json>) {
        set(Arc::make_mut(&mut self.json), keys, value.into());
    }

    pub fn with_json(&self, json: Json) -> Object {
        Object { json: json.into(), ..self.clone() }
    }
}

/// Whether Flux or Argo CD installs something from an object.
pub(super) fn is_declaration(object: &Object) -> bool {
    matches!(
        (object.group(), object.kind()),
        ("helm.toolkit.fluxcd.io", "HelmRelease")
            | ("kustomize.toolkit.fluxcd.io", "Kustomization")
            | ("argoproj.io", "Application" | "ApplicationSet")
    )
}
