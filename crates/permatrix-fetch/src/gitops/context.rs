//! What following an object has to go by.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use permatrix_chart::Settings;
use serde_json::Value as Json;

use super::found::{Found, Unread};
use super::kustomize::{self, Inputs};
use super::lookup::{Index, Reference};
use super::object::{Object, Placement, or};
use super::options::ReadOptions;
use super::sources::{Located, Sources};
use super::tree::Tree;
use crate::revision::within;

/// What holds for a whole repository.
pub(super) struct Site<'o> {
    pub tree: Arc<Tree>,
    /// The folder that the user named.
    pub scope: String,
    pub options: &'o ReadOptions,
    pub sources: Sources,
    /// The folders, or single files, that are each for one cluster.
    pub cluster_folders: BTreeSet<String>,
    /// The objects as they stand in all files.
    pub written: Index,
    /// The files that some kustomization with releases includes.
    pub included: BTreeSet<String>,
}

/// What holds for one cluster, as far as it has been read.
pub(super) struct Context<'c> {
    pub site: &'c Site<'c>,
    /// The objects so far, and those of the round before.
    pub known: [&'c Index; 2],
    pub asked: &'c Mutex<Vec<Question>>,
}

/// A later object may change the answer.
pub(super) struct Question {
    pub wanted: Reference,
    pub asker: Object,
    pub answer: Option<Arc<Json>>,
}

impl Site<'_> {
    pub fn cluster_of(&self, file: &str) -> &str {
        self.cluster_folders
            .iter()
            .rfind(|it| within(file, it).is_some())
            .map_or("", String::as_str)
    }

    pub fn is_in_scope(&self, path: &str) -> bool {
        within(path, &self.scope).is_some()
    }

    pub fn settings(&self, name: &str, namespace: &str) -> Settings {
        let usual = &self.options.settings;
        Settings {
            release: name.into(),
            namespace: or(namespace, &usual.namespace).into(),
            ..usual.clone()
        }
    }

    /// Where the objects go that `owner` applies from a path.
    pub fn placement(
        &self,
        owner: &Object,
        cluster: &str,
        from: &Located,
        path: &str,
    ) -> Placement {
        let outer = &owner.placement;
        let mut assumed = outer.assumed.clone();
        if !assumed.contains(&from.assumed) {
            assumed = format!("{assumed} {}", from.assumed).trim().to_owned();
        }
        Placement {
            cluster: super::open::public(or(cluster, &outer.cluster)),
            entry: outer.entry.clone(),
            owner: owner.full_name(),
            assumed,
            is_wanted: outer.is_wanted || self.is_in_scope(from.tree.name_of(path)),
        }
    }

    /// Builds a kustomization, and notes its files and what it leaves out.
    pub fn build(
        &self,
        (tree, folder): (&Tree, &str),
        kustomization: Result<Json, String>,
        placement: Placement,
        found: &mut Found,
    ) -> Result<Vec<Object>, String> {
        let inputs = Inputs::new(tree, folder, kustomization);
        let names = || inputs.files.iter().map(|it| tree.name_of(it));
        names().for_each(|file| found.note_use(file, &placement));
        for part in &inputs.left_out {
            found.unread.push(Unread::new(
                (&part.file, 1),
                "the kustomization",
                &part.reason,
                &(inputs.digest_of_changes(tree) + &part.content),
                &placement,
            ));
        }
        let objects = kustomize::build(tree, folder, &inputs).inspect_err(|_| {
            found.inputs += &tree.digest(&inputs.files);
            found.abandoned.extend(names().map(str::to_owned));
        })?;
        Ok(self.placed(objects, placement))
    }

    pub fn placed(&self, mut objects: Vec<Object>, placement: Placement) -> Vec<Object> {
        let wanted = Arc::new(Placement { is_wanted: true, ..placement.clone() });
        let unwanted = if placement.is_wanted { wanted.clone() } else { Arc::new(placement) };
        for object in &mut objects {
            object.placement =
                if self.is_in_scope(&object.file) { &wanted } else { &unwanted }.clone();
        }
        objects
    }
}

impl Question {
    pub fn answer_in<'i>(&self, index: &'i Index) -> Option<&'i Object> {
        index.find(&self.wanted, &self.asker, |it| {
            it.placement.cluster == self.asker.placement.cluster
        })
    }
}

impl Context<'_> {
    /// An object of the asker's cluster. Where the repository does not say how that gets there, one that lies near.
    pub fn find(&self, wanted: &Reference, asker: &Object) -> Option<Object> {
        let question = Question { wanted: wanted.clone(), asker: asker.clone(), answer: None };
        let applied = self.known.iter().rev().find_map(|index| question.answer_in(index));
        let answer = applied.map(|it| it.json.clone());
        self.asked
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(Question { answer, ..question });
        let site = self.site;
        let is_near = |it: &Object| {
            let is_loose = asker.placement.owner.is_empty() && !site.included.contains(&it.file);
            ["", site.cluster_of(&asker.placement.entry)].contains(&site.cluster_of(&it.file))
                && (is_loose || !wanted.is_to_data())
        };
        applied.or_else(|| site.written.find(wanted, asker, is_near)).cloned()
    }
}
