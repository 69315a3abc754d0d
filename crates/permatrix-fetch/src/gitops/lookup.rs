//! Finds the sources, ConfigMaps and Secrets that an object names.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;

use super::object::{Object, entries, items, text, word};
use super::paths::nearness;

/// Objects by their kind and name. A generator of artifacts stands under the name of each.
#[derive(Default)]
pub(super) struct Index(HashMap<(String, String), Vec<Object>>);

#[derive(Clone)]
pub(super) struct Reference {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Reference {
    /// One that `object` makes. By default it is into the object's own namespace.
    pub fn new(json: &Json, object: &Object) -> Reference {
        let namespace = super::object::or(text(json, "/namespace"), object.namespace()).to_owned();
        Reference { kind: text(json, "/kind").into(), namespace, name: text(json, "/name").into() }
    }

    pub fn is_to_data(&self) -> bool {
        matches!(&*self.kind, "ConfigMap" | "Secret")
    }

    /// Such as `the Secret apps/shop`.
    pub fn title(&self) -> String {
        format!("the {} {}", self.kind, [&*self.namespace, &self.name].join("/").trim_matches('/'))
    }
}

impl Index {
    pub fn add(&mut self, object: &Object) {
        let keys = match (object.group(), object.kind()) {
            ("", "ConfigMap" | "Secret") | ("source.toolkit.fluxcd.io", _) => {
                vec![(object.kind(), object.name())]
            }
            (_, "ArtifactGenerator") => {
                let artifacts = items(object.spec(), "/artifacts").iter();
                artifacts.map(|it| ("ExternalArtifact", text(it, "/name"))).collect()
            }
            _ => Vec::new(),
        };
        for (kind, name) in keys {
            self.0.entry((kind.into(), name.into())).or_default().push(object.clone());
        }
    }

    /// Of several, the nearest to `asker`. If two that differ are as near, there is no telling.
    pub fn find(
        &self,
        wanted: &Reference,
        asker: &Object,
        admits: impl Fn(&Object) -> bool,
    ) -> Option<&Object> {
        let is_there = |it: &&Object| {
            [it.namespace(), &wanted.namespace].contains(&"") || it.namespace() == wanted.namespace
        };
        let all = self.0.get(&(wanted.kind.clone(), wanted.name.clone()))?.iter();
        let all = all.filter(is_there).filter(|it| admits(it));
        let rank = |it: &Object| {
            let is_sibling = Arc::ptr_eq(&it.placement, &asker.placement);
            (it.namespace() == wanted.namespace, is_sibling, nearness(&it.file, &asker.file))
        };
        let best = all.clone().max_by_key(|it| rank(it))?;
        let said = |it: &'_ Object| ["spec", "data", "stringData"].map(|key| it.json[key].clone());
        all.filter(|it| rank(it) == rank(best))
            .all(|it| std::ptr::eq(it, best) || said(it) == said(best))
            .then_some(best)
    }
}

/// The entries of a ConfigMap or a Secret. What SOPS has encrypted stays as it is.
pub(super) fn data(object: &Object) -> HashMap<String, String> {
    let decoded = |written: String| match object.kind() {
        "Secret" => {
            let bytes = BASE64_STANDARD.decode(String::from_iter(written.split_whitespace()));
            bytes.map_or(written, |bytes| String::from_utf8_lossy(&bytes).into_owned())
        }
        _ => written,
    };
    let encoded =
        entries(&object.json["data"]).map(|(key, value)| (key.clone(), decoded(word(value))));
    encoded
        .chain(entries(&object.json["stringData"]).map(|(key, value)| (key.clone(), word(value))))
        .collect()
}
