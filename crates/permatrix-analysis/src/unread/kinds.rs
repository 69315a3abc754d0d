//! The objects and files through which a tool installs more than they show.

use permatrix_chart::source::is_helmfile;
use serde_json::Value as Json;

/// An API group, its kinds that install something, and the tool that acts on them.
pub(super) const RELEASES: &[(&str, &[&str], &str)] = &[
    ("helm.toolkit.fluxcd.io", &["HelmRelease"], "Flux"),
    ("kustomize.toolkit.fluxcd.io", &["Kustomization"], "Flux"),
    ("helm.fluxcd.io", &["HelmRelease"], "Flux"),
    ("fluxcd.controlplane.io", &["ResourceSet", "FluxInstance"], "Flux"),
    ("argoproj.io", &["Application", "ApplicationSet"], "Argo CD"),
    ("helm.cattle.io", &["HelmChart", "HelmChartConfig"], "K3s"),
    ("fleet.cattle.io", &["GitRepo", "Bundle", "HelmOp"], "Fleet"),
    ("helm.crossplane.io", &["Release"], "Crossplane"),
    ("helm.m.crossplane.io", &["Release"], "Crossplane"),
    ("operators.coreos.com", &["Subscription", "ClusterServiceVersion"], "OLM"),
    ("olm.operatorframework.io", &["ClusterExtension"], "OLM"),
    ("kappctrl.k14s.io", &["App"], "Carvel"),
    ("packaging.carvel.dev", &["PackageInstall"], "Carvel"),
    ("addons.cluster.x-k8s.io", &["HelmChartProxy", "ClusterResourceSet"], "Cluster API"),
    ("template.openshift.io", &["Template"], "OpenShift"),
];

/// A string at a JSON pointer, or else the empty one.
pub(super) fn text<'j>(document: &'j Json, pointer: &str) -> &'j str {
    document.pointer(pointer).and_then(Json::as_str).unwrap_or_default()
}

pub(super) fn group(document: &Json) -> &str {
    text(document, "/apiVersion").split('/').next().unwrap_or_default()
}

pub(super) fn is_object(document: &Json) -> bool {
    document["kind"].is_string() && document["apiVersion"].is_string()
}

/// Such as `Flux HelmRelease`, if the object is one of the [`RELEASES`].
pub(super) fn release_kind(object: &Json) -> Option<String> {
    let kind = text(object, "/kind");
    let found = RELEASES.iter().find(|it| it.0 == group(object) && it.1.contains(&kind));
    found.map(|(.., tool)| format!("{tool} {kind}"))
}

/// The object, or the items of a list.
pub(super) fn listed(document: Json) -> Vec<Json> {
    match document["items"].as_array().filter(|_| text(&document, "/kind").ends_with("List")) {
        Some(items) => items.iter().cloned().flat_map(listed).collect(),
        None => vec![document],
    }
}

/// Without what cannot change the outcome, and changes often.
pub(super) fn essence(object: &Json) -> String {
    let mut object = object.clone();
    let idle = [
        ("", &["status"][..]),
        ("/spec", &["interval", "retryInterval", "timeout", "dependsOn", "healthChecks", "wait"]),
        ("/metadata", &["labels", "annotations", "generation", "resourceVersion", "managedFields"]),
    ];
    for (pointer, keys) in idle {
        if let Some(entries) = object.pointer_mut(pointer).and_then(Json::as_object_mut) {
            entries.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }
    object.sort_all_objects();
    object.to_string()
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// What a file is to the tool that deploys it, if it is no Kubernetes object.
pub(super) fn deployment_file<'j>(
    path: &str,
    documents: impl Iterator<Item = &'j Json>,
) -> Option<&'static str> {
    let (objects, loose): (Vec<&Json>, Vec<&Json>) = documents.partition(|it| is_object(it));
    let lists_charts = |document: &&Json| {
        let mut releases = document["releases"].as_array().into_iter().flatten();
        releases.any(|it| it["chart"].is_string()) || document["helmfiles"].is_array()
    };
    if is_helmfile(path) && objects.is_empty() || loose.iter().any(lists_charts) {
        return Some("helmfile");
    }
    let is_fleet = file_name(path) == "fleet.yaml" && loose.iter().any(|it| it["helm"].is_object());
    is_fleet.then_some("Fleet bundle")
}
