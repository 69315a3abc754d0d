//! The sets of parameters that an ApplicationSet's generators give.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use super::selector::selects;
use super::template::{Dialect, flattened, normalized};
use crate::gitops::context::Site;
use crate::gitops::lookup::data;
use crate::gitops::object::{self, entries, items, merge, parse_one, text, word};
use crate::gitops::paths::{file_name, folder_of, glob, resolved};
use crate::revision::within;

const MAX_SETS: usize = 10_000;

pub struct Generators<'g> {
    pub site: &'g Site<'g>,
    pub dialect: Dialect,
}

/// The key that says what a generator is, and what it has.
pub fn kind_of(generator: &Json) -> (&str, &Json) {
    entries(generator)
        .find(|(key, _)| *key != "selector")
        .map_or(("", &Json::Null), |(key, it)| (key, it))
}

impl Generators<'_> {
    pub fn parameters(&self, generator: &Json) -> Result<Vec<Json>, String> {
        let (kind, spec) = kind_of(generator);
        let mut sets = match kind {
            "list" => {
                let more = parse_one("elementsYaml", text(spec, "/elementsYaml").as_bytes())?;
                [items(spec, "/elements"), items(&more, "")].concat()
            }
            "git" => self.with_values(self.of_git(spec)?, spec)?,
            "clusters" => self.of_clusters(spec)?,
            "matrix" => self.of_matrix(items(spec, "/generators"))?,
            "merge" => self.of_merge(spec)?,
            _ => return Err(format!("its {kind} generator asks a cluster or a service")),
        };
        sets.retain(|it| selects(&generator["selector"], &flattened(it)));
        Ok(sets)
    }

    fn with_values(&self, mut sets: Vec<Json>, spec: &Json) -> Result<Vec<Json>, String> {
        for set in sets.iter_mut().filter(|_| spec["values"].is_object()) {
            let values = self.dialect.fill(&spec["values"], set)?;
            object::set(set, &["values"], values);
        }
        Ok(sets)
    }

    fn of_matrix(&self, generators: &[Json]) -> Result<Vec<Json>, String> {
        let [outer, inner] = generators else {
            return Err("its matrix needs two generators".into());
        };
        let mut sets = Vec::new();
        for first in self.parameters(outer)? {
            for mut set in self.parameters(&self.filled(inner, &first)?)? {
                merge(&mut set, &first);
                sets.push(set);
            }
            if sets.len() > MAX_SETS {
                return Err(format!("its matrix passes the limit of {MAX_SETS} Applications"));
            }
        }
        Ok(sets)
    }

    /// A generator's `values` may name its own parameters, which come later.
    fn filled(&self, generator: &Json, parameters: &Json) -> Result<Json, String> {
        let (kind, spec) = kind_of(generator);
        let mut without = generator.clone();
        let own = without.get_mut(kind).and_then(|it| it.as_object_mut()?.remove("values"));
        let mut filled = self.dialect.fill(&without, parameters)?;
        for (key, value) in own.iter().flat_map(entries) {
            let known = self
                .dialect
                .fill(value, parameters)
                .ok()
                .filter(|it| !word(it).contains("<no value>") && *it != "");
            object::set(
                &mut filled,
                &[kind, "values", key],
                known.unwrap_or_else(|| spec["values"][key].clone()),
            );
        }
        Ok(filled)
    }

    fn of_merge(&self, spec: &Json) -> Result<Vec<Json>, String> {
        let key = |set: &Json| {
            let flat = flattened(set);
            Vec::from_iter(items(spec, "/mergeKeys").iter().map(|it| flat.get(&word(it)).cloned()))
        };
        let mut all = items(spec, "/generators").iter().map(|it| self.parameters(it));
        let mut sets = all.next().transpose()?.unwrap_or_default();
        for overrides in all {
            for other in overrides? {
                sets.iter_mut()
                    .filter(|it| key(it) == key(&other))
                    .for_each(|it| merge(it, &other));
            }
        }
        Ok(sets)
    }

    fn of_clusters(&self, spec: &Json) -> Result<Vec<Json>, String> {
        let needed = "its clusters generator asks Argo CD for its clusters; pass their Secrets with --cluster-secrets";
        let (file, content) = self.site.options.cluster_secrets.as_ref().ok_or(needed)?;
        let parameters = |name: &str, server: &str, project: &str, metadata: Json| json!({"name": name, "nameNormalized": normalized(name), "server": server, "project": project, "metadata": metadata});
        let mut sets = Vec::new();
        for secret in object::parse(file, content)?.iter().filter(|it| it.kind() == "Secret") {
            let (data, metadata) = (data(secret), &secret.json["metadata"]);
            let [name, server, project] =
                ["name", "server", "project"].map(|it| data.get(it).map_or("", String::as_str));
            let or_none = |key: &str| {
                if metadata[key].is_object() { metadata[key].clone() } else { json!({}) }
            };
            if selects(&spec["selector"], &flattened(&metadata["labels"])) {
                sets.push(parameters(
                    name,
                    server,
                    project,
                    json!({"labels": or_none("labels"), "annotations": or_none("annotations")}),
                ));
            }
        }
        let own = "https://kubernetes.default.svc";
        if flattened(&spec["selector"]).is_empty() && sets.iter().all(|it| it["server"] != own) {
            sets.push(parameters("in-cluster", own, "", json!({})));
        }
        let sets = self.with_values(sets, spec)?;
        Ok(if spec["flatList"] == true { vec![json!({"clusters": sets})] } else { sets })
    }

    fn of_git(&self, spec: &Json) -> Result<Vec<Json>, String> {
        let (sources, url) = (&self.site.sources, text(spec, "/repoURL"));
        let is_of_files = items(spec, "/directories").is_empty();
        let patterns = items(spec, if is_of_files { "/files" } else { "/directories" });
        let tops = patterns
            .iter()
            .filter_map(|it| text(it, "/path").split('/').find(|it| !matches!(*it, "" | ".")));
        let tops = Vec::from_iter(tops);
        let located = sources.locate(url, &sources.revision(&word(&spec["revision"])), &tops)?;
        let tree = located
            .ok_or_else(|| format!("its git generator reads another repository, {url}"))?
            .tree;
        let root = tops.iter().find_map(|top| {
            Some(sources.find(&tree, top)?.strip_suffix(top)?.trim_end_matches('/').to_owned())
        });
        let root = root.unwrap_or_default();
        let files = tree.below(&root).filter_map(|it| Some((within(it, &root)?, it)));
        let mut paths: BTreeMap<&str, &str> = files.collect();
        if !is_of_files {
            let folders =
                paths.keys().flat_map(|file| file.match_indices('/').map(|(end, _)| &file[..end]));
            let visible = BTreeSet::from_iter(
                folders.filter(|it| !it.split('/').any(|part| part.starts_with('.'))),
            );
            paths = visible.into_iter().map(|it| (it, it)).collect();
        }
        // Files are matched as by `git ls-files`, where `*` crosses folders.
        let matcher = |it: &Json| {
            let pattern =
                resolved("", text(it, "/path").trim_start_matches('/')).unwrap_or_default();
            Ok((it["exclude"] == true, glob(&pattern, is_of_files)?))
        };
        let matchers = patterns.iter().map(matcher).collect::<Result<Vec<_>, String>>()?;
        let matches = |path: &str, excludes: bool| {
            matchers.iter().any(|it| it.0 == excludes && it.1.is_match(path))
        };
        let mut sets = Vec::new();
        for (path, whole) in
            paths.into_iter().filter(|(path, _)| matches(path, false) && !matches(path, true))
        {
            let content = tree.content(whole).filter(|_| is_of_files).unwrap_or_default();
            let found = match parse_one(whole, &content)? {
                Json::Array(several) => several,
                Json::Null => vec![json!({})],
                one => vec![one],
            };
            let (folder, file) =
                if is_of_files { (folder_of(path), Some(file_name(path))) } else { (path, None) };
            sets.extend(found.into_iter().map(|it| {
                self.with_path(it, object::or(folder, "."), file, text(spec, "/pathParamPrefix"))
            }));
        }
        Ok(sets)
    }

    fn with_path(&self, mut set: Json, folder: &str, file: Option<&str>, prefix: &str) -> Json {
        let names = [("basename", Some(file_name(folder))), ("filename", file)]
            .into_iter()
            .filter_map(|(key, it)| Some((key, it?)));
        let names = names.flat_map(|(key, it)| {
            [(key.to_owned(), it.to_owned()), (format!("{key}Normalized"), normalized(it))]
        });
        let start = Vec::from_iter([prefix, "path"].into_iter().filter(|it| !it.is_empty()));
        match self.dialect {
            Dialect::Go => {
                let mut path = Json::from_iter(names);
                (path["path"], path["segments"]) = (folder.into(), folder.split('/').collect());
                object::set(&mut set, &start, path);
            }
            Dialect::Plain => {
                let segments = folder
                    .split('/')
                    .enumerate()
                    .map(|(index, it)| (format!("[{index}]"), it.to_owned()));
                for (rest, value) in names
                    .map(|(key, it)| (format!(".{key}"), it))
                    .chain(segments)
                    .chain([(String::new(), folder.into())])
                {
                    object::set(&mut set, &[&(start.join(".") + &rest)], value.into());
                }
            }
        }
        set
    }
}
