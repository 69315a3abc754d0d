//! From an Application to its releases and objects.

use serde_json::Value as Json;

use super::helm::{self, ChartFiles};
use super::sources::sources_of;
use crate::gitops::context::Site;
use crate::gitops::found::{Found, Unread};
use crate::gitops::kustomize;
use crate::gitops::object::{Object, Placement, merge, or, parse_one, text, word};
use crate::gitops::open::settled;
use crate::gitops::paths::{glob, is_yaml};
use crate::gitops::release::DeclaredChart;
use crate::gitops::sources::Located;
use crate::gitops::tree::Tree;
use crate::revision::{join, within};

const OWN_CLUSTER: [&str; 2] = ["https://kubernetes.default.svc", "in-cluster"];
const SKIPPED: &str = "+argocd:skip-file-rendering";

/// One source that cannot be followed does not stop the others.
pub fn follow(application: &Object, site: &Site, found: &mut Found) -> Result<(), String> {
    let sources = sources_of(application.spec());
    let only_lends = |source: &&Json| {
        ["/path", "/chart"].map(|it| text(source, it)) == ["", ""] && source["ref"].is_string()
    };
    for source in sources.iter().filter(|it| !only_lends(it)) {
        if let Err(cause) = follow_source(application, source, site, found) {
            found.give_up(application, &cause);
        }
    }
    if sources.is_empty() { Err("it has no source".into()) } else { Ok(()) }
}

fn follow_source(
    application: &Object,
    source: &Json,
    site: &Site,
    found: &mut Found,
) -> Result<(), String> {
    let destination = or(
        application.text("/spec/destination/name"),
        application.text("/spec/destination/server"),
    );
    let cluster =
        if OWN_CLUSTER.contains(&destination.trim_end_matches('/')) { "" } else { destination };
    let [url, name, path] = ["/repoURL", "/chart", "/path"].map(|it| text(source, it));
    let revision = word(&source["targetRevision"]);
    let fetched = |chart, found: &mut Found| {
        let placement =
            site.placement(application, cluster, &site.sources.at_hand(), &application.file);
        helm::follow((application, source), (chart, ChartFiles::Fetched), placement, site, found)
    };
    if !name.is_empty() && url.is_empty() {
        return Err("its source has no repoURL".into());
    }
    if !name.is_empty() {
        // An address without a scheme is a registry's.
        let url = if url.contains("://") { url.to_owned() } else { format!("oci://{url}") };
        let is_whole = url.starts_with("oci://")
            && source["repoURL"] == url
            && url.ends_with(&format!("/{name}"));
        return match is_whole {
            true => fetched(DeclaredChart::in_registry(&url, &revision, false)?, found),
            false => fetched(DeclaredChart::remote(&url, name, &revision, false)?, found),
        };
    }
    if url.starts_with("oci://") {
        return match source["helm"].is_object() && matches!(path, "" | ".") {
            true => fetched(DeclaredChart::in_registry(url, &revision, false)?, found),
            false => Err(format!("its files are in {url}, which is not fetched")),
        };
    }
    let at = site.sources.revision(&revision);
    let Some(located) = site.sources.locate(url, &at, &[settled(path, "path")?])? else {
        return match source["helm"].is_object() {
            true => fetched(DeclaredChart::in_git(url, at, path)?, found),
            false => Err(format!("its files are in another repository, {url}")),
        };
    };
    let tree = &*located.tree;
    let folder = site.sources.find(tree, path).filter(|it| !tree.is_file(it));
    let folder = folder.ok_or_else(|| format!("its path {path} is no folder of the repository"))?;
    let placement = site.placement(application, cluster, &located, &folder);
    let source = &with_overrides(source, tree, &folder, application.name())?;
    let has_kustomization = kustomize::file_in(tree, &folder).is_some();
    let objects = match ["plugin", "helm", "kustomize", "directory"]
        .into_iter()
        .find(|it| source[it].is_object())
    {
        Some("plugin") => {
            let files = Vec::from_iter(tree.below(&folder).map(str::to_owned));
            files.iter().for_each(|file| found.note_use(file, &placement));
            found.inputs += &tree.digest(&files);
            return Err("a plugin makes its manifests, and permatrix runs none".into());
        }
        Some("helm") | None
            if source["helm"].is_object() || tree.is_chart(&folder) && !has_kustomization =>
        {
            let chart = DeclaredChart::local(&located.tree, "", &folder)?;
            return helm::follow(
                (application, source),
                (chart, ChartFiles::In(tree, &folder)),
                placement,
                site,
                found,
            );
        }
        Some("kustomize") | None if has_kustomization => {
            let kustomization = kustomize::of_folder(tree, &folder).map(|mut kustomization| {
                kustomize::extend(
                    &mut kustomization,
                    &source["kustomize"],
                    text(source, "/kustomize/namespace"),
                );
                if let Some(labels) = source.pointer("/kustomize/commonLabels") {
                    merge(&mut kustomization["commonLabels"], labels);
                }
                kustomization
            });
            site.build((tree, &folder), kustomization, placement, found)?
        }
        _ => site.placed(
            of_directory(&located, &folder, &source["directory"], &placement, found)?,
            placement,
        ),
    };
    let namespace = application.text("/spec/destination/namespace");
    for mut object in objects {
        if object.namespace().is_empty()
            && !namespace.is_empty()
            && !object.kind().starts_with("ClusterRole")
        {
            object.set(&["metadata", "namespace"], namespace);
        }
        found.objects.push(object);
    }
    Ok(())
}

/// A folder can override the parameters of the Applications that use it.
fn with_overrides(
    source: &Json,
    tree: &Tree,
    folder: &str,
    application: &str,
) -> Result<Json, String> {
    let mut source = source.clone();
    for name in [".argocd-source.yaml".to_owned(), format!(".argocd-source-{application}.yaml")] {
        let file = join(folder, &name);
        if let Some(content) = tree.content(&file) {
            Some(parse_one(&file, &content)?)
                .filter(Json::is_object)
                .inspect(|it| merge(&mut source, it));
        }
    }
    Ok(source)
}

fn of_directory(
    Located { tree, .. }: &Located,
    folder: &str,
    settings: &Json,
    placement: &Placement,
    found: &mut Found,
) -> Result<Vec<Object>, String> {
    let pattern = |key| {
        Some(text(settings, key)).filter(|it| !it.is_empty()).map(|it| glob(it, true)).transpose()
    };
    let (include, exclude, mut objects) = (pattern("/include")?, pattern("/exclude")?, Vec::new());
    for (file, inner) in tree.below(folder).filter_map(|it| Some((it, within(it, folder)?))) {
        let is_taken = (settings["recurse"] == true || !inner.contains('/'))
            && (is_yaml(file) || file.ends_with(".json") || file.ends_with(".jsonnet"))
            && include.iter().all(|it| it.is_match(inner))
            && exclude.iter().all(|it| !it.is_match(inner))
            && tree.content(file).is_some_and(|it| !it.text().contains(SKIPPED));
        if !is_taken {
            continue;
        }
        found.note_use(file, placement);
        let read = if file.ends_with(".jsonnet") {
            Err("it is Jsonnet".into())
        } else {
            tree.objects(file)
        };
        match read {
            Ok(read) => objects.extend_from_slice(&read),
            Err(cause) => {
                let libraries =
                    tree.below("").filter(|it| it.ends_with("sonnet") && file.ends_with("sonnet"));
                let inputs = Vec::from_iter(libraries.chain([file]).map(str::to_owned));
                let inputs = tree.digest(&inputs) + &settings.to_string();
                found.unread.push(Unread::new((file, 1), "the file", &cause, &inputs, placement));
            }
        }
    }
    Ok(objects)
}
