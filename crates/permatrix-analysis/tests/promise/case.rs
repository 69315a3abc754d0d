//! A chart, perhaps in two revisions, with the values to try on it.

use std::collections::BTreeSet;
use std::fmt;

use permatrix_analysis::permissions::Snapshot;
use permatrix_chart::{Chart, LoadOptions, Release, Source, UserValues};
use permatrix_explore::Renderer;
use permatrix_rbac::Permission;
use permatrix_value::{Helm, Value};
use serde_json::Value as Json;

use crate::piece::{Files, Piece, Revision};

const CHART: &str = "apiVersion: v2\nname: app\nversion: 1.0.0";
const DEPENDENCY: &str =
    "\ndependencies: [{name: sub, version: 1.0.0, condition: 'sub.enabled,global.flag'}]";

#[derive(Clone, Debug)]
pub struct Case {
    pub templates: Piece,
    /// The files that hold JSON, by path.
    pub documents: Json,
    /// The defaults that the new revision replaces.
    pub new_defaults: Json,
    pub value_sets: Vec<Json>,
}

pub fn user_values(values: &Json) -> UserValues {
    UserValues::from_map(Value::from(values).as_map().unwrap(), Helm::default())
}

impl Case {
    pub fn files(&self, revision: Revision) -> Files {
        let mut files = Files::from([("Chart.yaml".into(), CHART.into())]);
        self.templates.print(revision, &mut files);
        let mut documents = self.documents.clone();
        if let (Revision::New, Some(changed)) = (revision, self.new_defaults.as_object()) {
            changed.iter().for_each(|(key, new)| documents["values.yaml"][key] = new.clone());
        }
        let documents = documents.as_object().into_iter().flatten();
        files.extend(documents.map(|(path, content)| (path.clone(), content.to_string())));
        if files.keys().any(|path| path.starts_with("charts/")) {
            files.insert("Chart.yaml".into(), format!("{CHART}{DEPENDENCY}"));
            files.insert("charts/sub/Chart.yaml".into(), CHART.replace("app", "sub"));
        }
        files
    }

    pub fn source(&self, revision: Revision) -> Source {
        let files = self.files(revision).into_iter().map(|(path, text)| (path, text.into()));
        let chart = Chart::from_files(files.collect(), "app", &LoadOptions::default());
        Source::Chart(Box::new(chart.unwrap()))
    }

    /// What plain rendering grants for each value set, unless it fails.
    pub fn granted(&self, source: &Source) -> Vec<Option<BTreeSet<Permission>>> {
        let snapshot = |values| {
            Snapshot::of(&Renderer::new(&Release::new(source).with_values(user_values(values))))
                .ok()
        };
        let granted = |values| Some(snapshot(values)?.permissions.into_keys().collect());
        self.value_sets.iter().map(granted).collect()
    }

    /// The cases that are one step smaller.
    pub fn smaller(&self) -> Vec<Case> {
        let with_values = |values| Case { value_sets: vec![values], ..self.clone() };
        let [values] = &self.value_sets[..] else {
            return self.value_sets.iter().cloned().map(with_values).collect();
        };
        let mut smaller = Vec::new();
        for (route, piece) in self.templates.descendants() {
            for stand_in in piece.labels() {
                let mut case = self.clone();
                *case.templates.at(&route) = stand_in;
                smaller.push(case);
            }
        }
        let with_documents = |documents| Case { documents, ..self.clone() };
        smaller.extend(without_one_part(&self.documents).into_iter().map(with_documents));
        smaller.extend(without_one_part(values).into_iter().map(with_values));
        smaller
    }
}

fn without_one_part(whole: &Json) -> Vec<Json> {
    let mut smaller = Vec::new();
    for (key, part) in whole.as_object().into_iter().flatten() {
        let mut rest = whole.clone();
        rest.as_object_mut().unwrap().remove(key);
        smaller.push(rest.clone());
        for less in without_one_part(part) {
            rest[key] = less;
            smaller.push(rest.clone());
        }
    }
    let items = whole.as_array().map_or(&[][..], Vec::as_slice);
    smaller.extend((0..items.len()).map(|at| [&items[..at], &items[at + 1..]].concat().into()));
    smaller
}

impl fmt::Display for Case {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (old, new) = (self.files(Revision::Old), self.files(Revision::New));
        for (path, text) in old.iter().filter(|(_, text)| *text != CHART) {
            writeln!(out, "## {path}\n{}", text.trim())?;
        }
        for (path, text) in new.iter().filter(|(path, text)| old.get(*path) != Some(text)) {
            writeln!(out, "## {path}, new revision\n{}", text.trim())?;
        }
        self.value_sets.iter().try_for_each(|values| writeln!(out, "values: {values}"))
    }
}
