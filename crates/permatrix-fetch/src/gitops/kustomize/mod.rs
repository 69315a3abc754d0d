//! Builds a kustomization. One that only lists files is read here; for any other the real kustomize runs.

mod inputs;

use std::process::Command;
use std::sync::{Arc, LazyLock};

use permatrix_value::Str;
use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::object::{self, Object, items};
use super::paths::{folder_of, resolved};
use super::tree::{Tree, write};
use super::{lookup, open};
use crate::cache::{Cache, digest};
use crate::memo::Memo;
use crate::program;
use crate::revision::join;

pub(super) use inputs::{FILE_NAMES, Inputs, file_in, of_folder};

const ORIGIN: &str = "config.kubernetes.io/origin";
/// A shorter text is too common to give anything away.
const SHORTEST_SECRET: usize = 4;
const MAX_MESSAGE: usize = 400;

/// Adds what a Flux or Argo CD object says to the kustomization of its folder.
pub(super) fn extend(kustomization: &mut Json, spec: &Json, namespace: &str) {
    let names = [("namePrefix", &spec["namePrefix"]), ("nameSuffix", &spec["nameSuffix"])];
    for (key, value) in names.into_iter().chain([("namespace", &namespace.into())]) {
        if value.as_str().is_some_and(|it| !it.is_empty()) {
            object::set(kustomization, &[key], value.clone());
        }
    }
    for (key, more) in [("patches", &patches(spec)[..]), ("components", items(spec, "/components"))]
    {
        let all = [items(kustomization, &format!("/{key}")), more].concat();
        object::set(kustomization, &[key], all.into());
    }
}

/// With those that earlier versions of Flux have under other keys.
pub(super) fn patches(spec: &Json) -> Vec<Json> {
    let merging =
        items(spec, "/patchesStrategicMerge").iter().map(|it| json!({"patch": it.to_string()}));
    let operations = items(spec, "/patchesJson6902").iter();
    let operations =
        operations.map(|it| json!({"patch": it["patch"].to_string(), "target": it["target"]}));
    items(spec, "/patches").iter().cloned().chain(merging).chain(operations).collect()
}

/// The objects of the kustomization in `folder`, of which these are the inputs.
pub(super) fn build(tree: &Tree, folder: &str, inputs: &Inputs) -> Result<Vec<Object>, String> {
    if let Some(fault) = &inputs.fault {
        return Err(fault.clone());
    }
    match listed(tree, inputs)? {
        Some(objects) => Ok(objects),
        None => built(tree, folder, inputs),
    }
}

/// `None` if it takes kustomize.
fn listed(tree: &Tree, inputs: &Inputs) -> Result<Option<Vec<Object>>, String> {
    let (mut all, mut is_enough) = (Vec::new(), !inputs.does_more_than_list);
    for (file, namespace) in &inputs.listed {
        for object in tree.objects(file)?.iter().filter(|_| !inputs.does_more_than_list) {
            let mut object = as_kustomize_reads(tree, file, object);
            if let Some(namespace) = namespace {
                // The subjects of a binding may move along.
                is_enough &= !object.kind().ends_with("RoleBinding");
                object.set(&["metadata", "namespace"], namespace.as_str());
            }
            all.push(object);
        }
    }
    Ok(is_enough.then_some(all))
}

/// To kustomize, `no` and `off` are strings.
fn as_kustomize_reads(tree: &Tree, file: &str, object: &Object) -> Object {
    static OLD_SWITCH: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?im-u)(^|[-:\[,{])[ \t]*(y|n|yes|no|on|off)[ \t]*(\r?$|[:,\]}]|[ \t]#)").ok()
    });
    let reread = || {
        let content = tree.content(file).filter(|_| object.kind() == "HelmRelease")?;
        OLD_SWITCH.as_ref()?.find(&content)?;
        let text = content.text();
        let mut documents = serde_yaml::Deserializer::from_str(text.trim_start_matches('\u{feff}'))
            .map_while(|it| {
                let mut document = serde_yaml::Value::deserialize(it).ok()?;
                document.apply_merge().ok()?;
                serde_json::to_value(document).ok()
            });
        documents.find(|it| ["kind", "metadata"].iter().all(|key| it[key] == object.json[key]))
    };
    reread().map_or_else(|| object.clone(), |json| object.with_json(json))
}

fn built(tree: &Tree, folder: &str, inputs: &Inputs) -> Result<Vec<Object>, String> {
    type Built = Result<Arc<[Object]>, String>;
    static BUILT: LazyLock<Memo<String, Built>> = LazyLock::new(Memo::default);

    tree.preload(inputs.files.iter().map(String::as_str));
    let key = digest([
        "kustomize",
        folder,
        &tree.digest(&inputs.files),
        &json!(inputs.kustomizations).to_string(),
    ]);
    let objects = BUILT.get(key.clone(), || {
        let cached = Cache::lasting().and_then(|cache| cache.get(&key)).map(Str::from);
        let output = cached.clone().map_or_else(|| run(tree, folder, inputs).map(Str::from), Ok)?;
        let objects = object::parse("the output of kustomize", &output)?;
        let has_secret =
            objects.iter().any(|it| it.kind() == "Secret" && it.json["sops"].is_null());
        Cache::lasting()
            .filter(|_| cached.is_none() && !has_secret)
            .inspect(|it| it.put(&key, &output));
        Ok(objects.into())
    })?;
    let mut objects =
        Vec::from_iter(objects.iter().map(|object| traced(tree, folder, object.clone())));
    let copies_fields =
        |it: &Json| ["replacements", "vars", "transformers"].iter().any(|key| !it[key].is_null());
    if inputs.kustomizations.values().any(copies_fields) {
        conceal_copies(&mut objects);
    }
    Ok(objects)
}

/// A kustomization can copy a value of a Secret into any other object.
fn conceal_copies(objects: &mut [Object]) {
    let (secrets, others): (Vec<_>, Vec<_>) =
        objects.iter_mut().partition(|it| it.kind() == "Secret");
    let of_secret = |secret: &&mut Object| {
        let texts = lookup::data(secret)
            .into_values()
            .chain(object::entries(&secret.json["data"]).map(|it| object::word(it.1)));
        Vec::from_iter(
            texts
                .filter(|it| it.len() >= SHORTEST_SECRET)
                .map(|it| (format!("the Secret {}", secret.full_name()), it)),
        )
    };
    let texts = Vec::from_iter(secrets.iter().flat_map(of_secret));
    for parts in others.into_iter().filter_map(|it| Arc::make_mut(&mut it.json).as_object_mut()) {
        for (_, part) in parts.iter_mut().filter(|(key, _)| matches!(&***key, "spec" | "data")) {
            for (source, text) in &texts {
                open::conceal_where(part, source, &|it| {
                    it == text
                        || it.contains(text)
                            && !it.contains('\n')
                            && text.len() > 2 * SHORTEST_SECRET
                });
            }
        }
    }
}

fn run(tree: &Tree, folder: &str, inputs: &Inputs) -> Result<Vec<u8>, String> {
    let failed = |error: std::io::Error| format!("cannot copy the files for kustomize: {error}");
    let copy = tree.copy(inputs.files.iter().map(String::as_str)).map_err(failed)?;
    for (file, kustomization) in &inputs.kustomizations {
        let mut kustomization = kustomization.clone();
        if folder_of(file) == folder {
            kustomization["buildMetadata"] = json!(["originAnnotations"]);
        }
        // Kustomize refuses one that is empty.
        kustomization["metadata"] = json!({"name": "copy"});
        write(&copy.path().join(file), kustomization.to_string().as_bytes()).map_err(failed)?;
    }
    let mut command = Command::new("kustomize");
    command.args(["build", "--load-restrictor", "LoadRestrictionsNone", "."]);
    command.current_dir(copy.path().join(folder)).env("GIT_ALLOW_PROTOCOL", "none");
    let copied = format!("{}/", copy.path().display());
    program::output(&mut command).map_err(|said| brief(&said.replace(&copied, "")))
}

/// Kustomize quotes whole objects and patches, which may be Secrets.
fn brief(said: &str) -> String {
    let lines = Vec::from_iter(said.lines().filter(|line| !line.contains("# Warning:")));
    let said = lines.first().copied().unwrap_or(said);
    let quoted = ["{", "[", "patch=", "literal"].iter().filter_map(|start| said.find(start)).min();
    let kept: String = said[..quoted.unwrap_or(said.len())].chars().take(MAX_MESSAGE).collect();
    if kept.len() < said.len() { kept + "…" } else { kept }
}

/// Finds the file and the line that an object of kustomize's output began as.
fn traced(tree: &Tree, folder: &str, mut object: Object) -> Object {
    let annotations = Arc::make_mut(&mut object.json).pointer_mut("/metadata/annotations");
    let origin = annotations.and_then(|it| it.as_object_mut()?.remove(ORIGIN)).unwrap_or_default();
    let origin = object::parse_one(ORIGIN, object::word(&origin).as_bytes()).unwrap_or_default();
    let path = object::or(object::text(&origin, "/path"), object::text(&origin, "/configuredIn"));
    let file = resolved(folder, path).filter(|it| tree.is_file(it));
    let file =
        file.or_else(|| file_in(tree, folder)).unwrap_or_else(|| join(folder, FILE_NAMES[0]));
    let written = tree.objects(&file).unwrap_or_default();
    let alike = written.iter().rev().filter(|it| it.kind() == object.kind());
    let likeness = |it: &&Object| {
        (
            object.name().contains(it.name()).then_some(it.name().len()),
            it.namespace() == object.namespace(),
        )
    };
    let (line, written) =
        alike.max_by_key(likeness).map_or((1, None), |it| (it.line, it.written.clone()));
    Object { file: tree.name_of(&file).to_owned(), line, written, ..object }
}
