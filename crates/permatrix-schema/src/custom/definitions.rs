//! The kinds that CustomResourceDefinitions add.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::schema::Schema;
use crate::place::Place;

/// By kind.
#[derive(Clone, Debug, Default)]
pub struct Definitions(FxHashMap<String, Vec<Arc<Definition>>>);

#[derive(Debug)]
pub struct Definition {
    group: String,
    pub kind: String,
    pub is_namespaced: bool,
    /// Only the served ones.
    pub versions: Vec<Version>,
}

#[derive(Debug)]
pub struct Version {
    pub name: String,
    pub schema: Schema,
    /// If so, the server ignores the status of a new object.
    pub has_status_subresource: bool,
}

pub struct Resource<'a> {
    pub definition: &'a Definition,
    /// None if it is not served.
    pub version: Option<&'a Version>,
}

impl Definitions {
    /// A later definition of a kind replaces an earlier one.
    pub fn add(&mut self, object: &Place) {
        let api_version = object.field("apiVersion").text();
        if object.field("kind").text() != b"CustomResourceDefinition"
            || !api_version.starts_with(b"apiextensions.k8s.io/")
        {
            return;
        }
        let text = |at: &Place| String::from_utf8_lossy(at.text()).into_owned();
        let spec = object.field("spec");
        // The schemas of v1beta1 need not be structural, and nothing is dropped by them.
        let is_structural = api_version.ends_with(b"/v1");
        let version = |at: Place| Version {
            name: text(&at.field("name")),
            schema: if is_structural {
                at.below("schema.openAPIV3Schema", Schema::read)
            } else {
                Schema::anything()
            },
            has_status_subresource: at.below("subresources.status", |status| !status.is_nil()),
        };
        let listed = spec.field("versions");
        let mut versions: Vec<_> =
            listed.items().filter(|it| it.field("served").is_true()).map(version).collect();
        if !is_structural && listed.is_zero() {
            let name = text(&spec.field("version"));
            versions.push(Version {
                name,
                schema: Schema::anything(),
                has_status_subresource: false,
            });
        }
        let (group, kind) = (text(&spec.field("group")), spec.below("names.kind", text));
        if group.contains('.') && !kind.is_empty() {
            let is_namespaced = spec.field("scope").text() != b"Cluster";
            let known = self.0.entry(kind.clone()).or_default();
            known.retain(|old| old.group != group);
            known.push(Arc::new(Definition { group, kind, is_namespaced, versions }));
        }
    }

    pub fn find(&self, api_version: &str, kind: &str) -> Option<Resource<'_>> {
        let known = self.0.get(kind)?;
        let (group, version) = api_version.split_once('/')?;
        let definition = known.iter().find(|definition| definition.group == group)?;
        Some(Resource {
            definition,
            version: definition.versions.iter().find(|it| it.name == version),
        })
    }
}
