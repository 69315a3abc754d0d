//! Checks a whole object, and the metadata that only a whole object has checked.

use super::model::Resource;
use super::types::MODEL;
use super::walk::{Depth, check_struct};
use crate::format::{self, Format};
use crate::place::Place;
use crate::report::Report;
use crate::rules::service_name;

/// Other APIs take a finalizer without a domain.
const STRICT_ABOUT_FINALIZERS: [&str; 6] = [
    "v1",
    "apps/v1",
    "autoscaling/v2",
    "batch/v1",
    "networking.k8s.io/v1",
    "rbac.authorization.k8s.io/v1",
];

pub fn check(resource: &Resource, object: &Place, report: &mut Report) {
    check_struct(&MODEL.types[resource.of], object, Depth::Validated, None, report);
    if resource.kind == "Service" {
        object.below("metadata.name", |name| service_name(name, report));
    }
    if STRICT_ABOUT_FINALIZERS.contains(&resource.api_version) {
        object.below("metadata.finalizers", |all| check_each(all, &format::FINALIZER, report));
    }
    // A review is a question, which the server does not store. It names a LimitRange by itself.
    let is_named_later =
        || resource.kind == "LimitRange" && object.below("metadata.name", |it| it.is_zero());
    if !resource.kind.ends_with("Review") && !is_named_later() {
        let format = name_format(resource.kind);
        check_identity(&object.field("metadata"), format, resource.is_namespaced, report);
    }
}

/// That of a custom resource.
pub fn check_metadata(metadata: &Place, is_namespaced: bool, report: &mut Report) {
    check_fields(metadata, report);
    check_identity(metadata, &format::SUBDOMAIN, is_namespaced, report);
}

/// That of an object inside a custom resource, which needs no name.
pub fn check_embedded_metadata(metadata: &Place, report: &mut Report) {
    check_fields(metadata, report);
    if !metadata.field("name").is_zero() {
        check_identity(metadata, &format::PATH_SEGMENT, true, report);
    }
}

fn check_fields(metadata: &Place, report: &mut Report) {
    if let Some(id) = MODEL.ids.get("ObjectMeta") {
        check_struct(&MODEL.types[*id], metadata, Depth::Validated, None, report);
    }
}

fn name_format(kind: &str) -> &'static Format {
    match kind {
        "Namespace" | "StatefulSet" | "Service" => &format::LABEL,
        "Role"
        | "ClusterRole"
        | "RoleBinding"
        | "ClusterRoleBinding"
        | "PodDisruptionBudget"
        | "APIService"
        | "CertificateSigningRequest"
        | "ClusterTrustBundle"
        | "IPAddress"
        | "Event"
        | "LeaseCandidate" => &format::PATH_SEGMENT,
        _ => &format::SUBDOMAIN,
    }
}

fn check_identity(metadata: &Place, format: &Format, is_namespaced: bool, report: &mut Report) {
    if !metadata.is_mapping() {
        return if metadata.is_nil() {
            report.missing(metadata)
        };
    }
    let (name, prefix) = (metadata.field("name"), metadata.field("generateName"));
    if name.is_zero() && prefix.is_zero() {
        report.missing(&name);
    } else if !name.text().is_empty() && !(format.accepts)(name.text()) {
        report.must_be(&name, format.what);
    }
    // The server puts a letter in place of a final dash and of what is before it.
    let stem = prefix.text().strip_suffix(b"-").map(|stem| &stem[..stem.len().saturating_sub(1)]);
    let whole = stem.map(|stem| [stem, b"a"].concat());
    if !matches!(prefix.text(), b"" | b"." | b"..")
        && !(format.accepts)(whole.as_deref().unwrap_or(prefix.text()))
    {
        report.must_be(&prefix, format_args!("the start of {}", format.what));
    }
    let namespace = metadata.field("namespace");
    if is_namespaced && !namespace.text().is_empty() && !(format::LABEL.accepts)(namespace.text()) {
        report.must_be(&namespace, format::LABEL.what);
    }
    check_each(&metadata.field("finalizers"), &format::QUALIFIED_NAME, report);
}

fn check_each(list: &Place, format: &Format, report: &mut Report) {
    for item in list.items().filter(|item| !(format.accepts)(item.text())) {
        report.must_be(&item, format.what);
    }
}
