//! The files that a kustomization is made of. Only those are handed to kustomize, and only after each path in
//! them was seen to stay within the repository.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use crate::gitops::object::{self, Object, entries};
use crate::gitops::paths::{is_yaml, relative, resolved};
use crate::gitops::signs::may_grant;
use crate::gitops::tree::Tree;
use crate::revision::{join, within};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const MAX_DEPTH: usize = 50;
const MAX_VISITS: usize = 20_000;

/// Kustomize ignores the case of keys, so these are in lower case.
const LISTS: [&str; 3] = ["resources", "bases", "components"];
const PLUGINS: [&str; 3] = ["generators", "transformers", "validators"];
const CHARTS: [&str; 3] = ["helmcharts", "helmglobals", "helmchartinflationgenerator"];
/// With no more than these, a kustomization only lists files.
const PLAIN: [&str; 6] = ["apiversion", "kind", "metadata", "resources", "bases", "namespace"];
const PATHS: [&str; 9] = [
    "path",
    "paths",
    "files",
    "env",
    "envs",
    "crds",
    "configurations",
    "patchesstrategicmerge",
    "targetfilepath",
];
/// A `path` below these is within an object, or is a label's name.
const NO_PATHS: [&str; 8] = [
    "fieldspecs",
    "fields",
    "labels",
    "commonlabels",
    "annotations",
    "commonannotations",
    "metadata",
    "options",
];

#[derive(Default)]
pub struct Inputs {
    pub files: BTreeSet<String>,
    /// Each kustomization by its file, without what is left out.
    pub(super) kustomizations: BTreeMap<String, Json>,
    /// The manifests, each with the namespace that a kustomization gives it.
    pub(super) listed: Vec<(String, Option<String>)>,
    pub(super) does_more_than_list: bool,
    pub left_out: Vec<LeftOut>,
    /// Why kustomize must not run, or would fail.
    pub(super) fault: Option<String>,
    visits: usize,
}

/// A part of a kustomization that is not built.
pub struct LeftOut {
    pub file: String,
    pub reason: String,
    /// Changes with the part.
    pub content: String,
}

pub fn file_in(tree: &Tree, folder: &str) -> Option<String> {
    FILE_NAMES.iter().map(|name| join(folder, name)).find(|file| tree.is_file(file))
}

/// The kustomization of a folder. Without one, it lists the manifests and kustomizations below, as Flux does.
pub fn of_folder(tree: &Tree, folder: &str) -> Result<Json, String> {
    if let Some(file) = file_in(tree, folder) {
        let first = tree.objects(&file)?.first().map(|it| Json::clone(&it.json));
        return Ok(first.unwrap_or_default());
    }
    let mut resources = BTreeSet::new();
    for (file, inner) in tree.below(folder).filter_map(|it| Some((it, within(it, folder)?))) {
        let mut folders = inner.match_indices('/').map(|(end, _)| &inner[..end]);
        let is_manifest = || match tree.objects(file) {
            Ok(objects) => objects.iter().any(|it| !it.kind().is_empty()),
            Err(_) => tree.content(file).is_some_and(|it| may_grant(&it)),
        };
        match folders.find(|it| file_in(tree, &join(folder, it)).is_some()) {
            Some(own) => _ = resources.insert(own),
            None if is_yaml(file) && tree.chart_around(file).is_none() && is_manifest() => {
                resources.insert(inner);
            }
            None => {}
        }
    }
    Ok(serde_json::json!({"resources": resources}))
}

impl Inputs {
    pub fn new(tree: &Tree, folder: &str, kustomization: Result<Json, String>) -> Inputs {
        let mut inputs = Inputs::default();
        inputs.visit(tree, folder, kustomization, None, 0);
        inputs
    }

    /// Those of a folder as it stands.
    pub fn of(tree: &Tree, folder: &str) -> Inputs {
        Inputs::new(tree, folder, of_folder(tree, folder))
    }

    /// Changes with whatever can patch a part that is left out.
    pub fn digest_of_changes(&self, tree: &Tree) -> String {
        let is_change = |file: &&String| {
            !self.kustomizations.contains_key(*file) && self.listed.iter().all(|it| it.0 != **file)
        };
        let settings = self.kustomizations.values().flat_map(entries);
        let settings =
            settings.filter(|(key, _)| !["resources", "bases", "images"].contains(&&***key));
        tree.digest(self.files.iter().filter(is_change))
            + &format!("{:?}", Vec::from_iter(settings))
    }

    fn refuse(&mut self, cause: String) {
        self.fault.get_or_insert(cause);
    }

    fn visit(
        &mut self,
        tree: &Tree,
        folder: &str,
        kustomization: Result<Json, String>,
        namespace: Option<&str>,
        depth: usize,
    ) {
        let own = file_in(tree, folder);
        self.files.extend(own.clone());
        self.visits += 1;
        let file = own.unwrap_or_else(|| join(folder, FILE_NAMES[0]));
        let name = tree.name_of(&file);
        let kustomization = match kustomization {
            _ if depth > MAX_DEPTH || self.visits > MAX_VISITS => {
                self.visits = MAX_VISITS;
                return self.refuse(format!("{name} includes itself, or too many others"));
            }
            Ok(kustomization) => kustomization,
            Err(cause) => return self.refuse(cause),
        };
        let namespace =
            namespace.or(kustomization["namespace"].as_str().filter(|it| !it.is_empty()));
        let mut kept = serde_json::Map::new();
        for (written, value) in entries(&kustomization) {
            let key = written.to_uppercase().to_lowercase();
            let is_empty = value.is_null() || value.as_array().is_some_and(Vec::is_empty);
            let is_plugin = PLUGINS.contains(&&*key);
            if is_empty {
                continue;
            } else if CHARTS.contains(&&*key) {
                let reason = "it inflates Helm charts, which permatrix does not follow".into();
                self.leave_out(tree, (folder, name), reason, value);
            } else if is_plugin || LISTS.contains(&&*key) {
                let mut listed = Vec::new();
                for entry in object::items(value, "").iter().map(object::word) {
                    listed.extend(match is_plugin {
                        true => self.plugin(tree, (folder, name), entry, depth),
                        false => self.resource(tree, (folder, name), &entry, namespace, depth),
                    });
                }
                self.does_more_than_list |= !PLAIN.contains(&&*key) && !listed.is_empty();
                kept.insert(written.clone(), listed.into());
            } else {
                self.does_more_than_list |= !PLAIN.contains(&&*key);
                self.add_paths(tree, (folder, name), &key, value);
                kept.insert(written.clone(), value.clone());
            }
        }
        self.kustomizations.insert(file, kept.into());
    }

    /// Gives the entry as the copy is to have it.
    fn resource(
        &mut self,
        tree: &Tree,
        (folder, name): (&str, &str),
        entry: &str,
        namespace: Option<&str>,
        depth: usize,
    ) -> Option<String> {
        let is_remote = entry.contains(':') || entry.starts_with("github.com/");
        match tree.find(folder, entry) {
            _ if is_remote => {
                let reason = format!("it takes resources from {entry}, which is not fetched");
                self.leave_out(tree, (folder, name), reason, &entry.into());
            }
            Some(file) if tree.is_file(&file) => {
                self.files.insert(file.clone());
                self.listed.push((file.clone(), namespace.map(str::to_owned)));
                return Some(format!("./{}", relative(folder, &file)));
            }
            Some(inner) if file_in(tree, &inner).is_some() => {
                self.visit(tree, &inner, of_folder(tree, &inner), namespace, depth + 1);
                return Some(format!("./{}", relative(folder, &inner)));
            }
            Some(_) => {
                self.refuse(format!("{name} lists {entry}, which has no kustomization.yaml"))
            }
            None => self.refuse(format!("{name} lists {entry}, which is not in the repository")),
        }
        None
    }

    /// Only the plugins that are part of kustomize are kept.
    fn plugin(
        &mut self,
        tree: &Tree,
        at: (&str, &str),
        entry: String,
        depth: usize,
    ) -> Option<String> {
        let mut own = Inputs { visits: self.visits, ..Inputs::default() };
        let (kept, configs): (_, Result<Vec<Object>, _>) = match entry.contains('\n') {
            true => (Some(entry.clone()), object::parse(at.1, entry.as_bytes())),
            false => {
                let kept = own.resource(tree, at, &entry, None, depth);
                let all = own.listed.iter().map(|(file, _)| tree.objects(file));
                (kept, all.collect::<Result<Vec<_>, _>>().map(|all| all.concat()))
            }
        };
        self.visits = own.visits;
        self.files.extend(own.files);
        self.left_out.extend(own.left_out);
        self.kustomizations.extend(own.kustomizations);
        let configs = configs.inspect_err(|cause| self.refuse(cause.clone())).ok()?;
        own.fault.into_iter().for_each(|cause| self.refuse(cause));
        // A patch could give a plugin a path that was never seen.
        if own.does_more_than_list || configs.iter().any(|it| it.text("/apiVersion") != "builtin") {
            let kinds = Vec::from_iter(configs.iter().map(Object::kind)).join(", ");
            let content = configs.iter().map(|it| Json::clone(&it.json)).collect();
            self.leave_out(
                tree,
                at,
                format!("it runs the plugin {kinds}, and permatrix runs none"),
                &content,
            );
            return None;
        }
        configs.iter().for_each(|config| self.add_paths(tree, at, "", &config.json));
        kept
    }

    fn add_paths(&mut self, tree: &Tree, (folder, name): (&str, &str), key: &str, value: &Json) {
        match value {
            Json::Array(items) => {
                items.iter().for_each(|it| self.add_paths(tree, (folder, name), key, it))
            }
            Json::Object(entries) if !NO_PATHS.contains(&key) => {
                for (key, inner) in entries {
                    self.add_paths(tree, (folder, name), &key.to_uppercase().to_lowercase(), inner);
                }
            }
            Json::String(text) if PATHS.contains(&key) && !text.is_empty() => {
                let is_patch = text.contains('\n') || text.starts_with('{');
                let path =
                    text.split_once('=').filter(|_| key == "files").map_or(&**text, |it| it.1);
                match resolved(folder, path)
                    .filter(|it| tree.content(it).is_some() && !path.contains(':'))
                {
                    Some(file) => _ = self.files.insert(file),
                    None if is_patch && matches!(key, "patchesstrategicmerge" | "paths") => {}
                    None => self
                        .refuse(format!("{name} names {path}, which is no file of the repository")),
                }
            }
            _ => {}
        }
    }

    fn leave_out(
        &mut self,
        tree: &Tree,
        (folder, name): (&str, &str),
        reason: String,
        part: &Json,
    ) {
        let written = part.to_string();
        let named =
            written.split('"').filter_map(|word| tree.find(folder, word).filter(|it| it != folder));
        let named = Vec::from_iter(named.flat_map(|path| tree.below(&path)).map(str::to_owned));
        let content = written.clone() + &tree.digest(&named);
        self.left_out.push(LeftOut { file: name.to_owned(), reason, content });
    }
}
