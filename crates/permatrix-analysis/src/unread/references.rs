//! The objects from which a release may take its chart or its values.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use super::digest;
use super::kinds::{self, group, text};

/// The kind and the namespace are empty where they are left open.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ObjectReference<'j> {
    kind: &'j str,
    namespace: &'j str,
    name: &'j str,
}

struct ValuesHolder<'j> {
    file: &'j str,
    object: &'j Json,
    digest: OnceCell<String>,
}

/// Under these keys of a spec, a `name` leads to no chart and no values.
const IDLE: [&str; 5] = ["values", "valuesObject", "secretRef", "dependsOn", "healthChecks"];

#[derive(Default)]
pub(super) struct References<'j> {
    /// Sources of charts and holders of values by name.
    objects: BTreeMap<&'j str, Vec<ValuesHolder<'j>>>,
    /// What the releases refer to.
    names: BTreeSet<&'j str>,
}

impl<'j> References<'j> {
    /// Takes each document with its file.
    pub fn new(documents: impl Iterator<Item = (&'j str, &'j Json)>) -> References<'j> {
        let mut all = References::default();
        for (file, object) in documents {
            if is_input(object) {
                let input = ValuesHolder { file, object, digest: OnceCell::new() };
                all.objects.entry(text(object, "/metadata/name")).or_default().push(input);
            } else if kinds::release_kind(object).is_some() {
                all.names.extend(references(object).into_iter().map(|it| it.name));
            }
        }
        all
    }

    pub fn is_referenced(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    /// The objects that a release refers to, and those that they refer to: the file and the
    /// digest of each.
    pub fn of(&self, release: &'j Json) -> Vec<(String, String)> {
        let (mut waiting, mut seen, mut found) = (references(release), BTreeSet::new(), Vec::new());
        while let Some(reference) = waiting.pop() {
            let namesakes = self.objects.get(reference.name).filter(|_| seen.insert(reference));
            for input in namesakes.into_iter().flatten().filter(|it| reference.fits(it.object)) {
                waiting.extend(references(input.object));
                let digest = input.digest.get_or_init(|| digest([kinds::essence(input.object)]));
                found.push((input.file.to_owned(), digest.clone()));
            }
        }
        found
    }
}

impl ObjectReference<'_> {
    fn fits(&self, object: &Json) -> bool {
        let namespace = text(object, "/metadata/namespace");
        // A SealedSecret or an ExternalSecret stands for the Secret that it makes.
        text(object, "/kind").ends_with(self.kind)
            && (namespace == self.namespace || namespace.is_empty() || self.namespace.is_empty())
    }
}

pub(super) fn is_source(object: &Json) -> bool {
    group(object) == "source.toolkit.fluxcd.io"
}

pub(super) fn is_input(object: &Json) -> bool {
    let kind = text(object, "/kind");
    is_source(object) || kind == "ConfigMap" || kind.ends_with("Secret")
}

fn references(object: &Json) -> Vec<ObjectReference<'_>> {
    let (mut waiting, mut found) = (vec![&object["spec"]], Vec::new());
    while let Some(part) = waiting.pop() {
        if let Some(name) = part["name"].as_str() {
            let namespace =
                part["namespace"].as_str().unwrap_or(text(object, "/metadata/namespace"));
            found.push(ObjectReference { kind: text(part, "/kind"), namespace, name });
        }
        let entries = part.as_object().into_iter().flatten();
        waiting.extend(entries.filter(|(key, _)| !IDLE.contains(&key.as_str())).map(|(_, it)| it));
        waiting.extend(part.as_array().into_iter().flatten());
    }
    found
}
