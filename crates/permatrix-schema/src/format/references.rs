//! The names of resources and finalizers, and of the fields that a container can be told of.

use super::names::{is_annotation_key, is_qualified};

pub fn is_extended_resource(name: &[u8]) -> bool {
    name.contains(&b'/') && !name.windows(14).any(|part| part == b"kubernetes.io/")
}

pub fn is_resource(name: &[u8]) -> bool {
    matches!(name, b"cpu" | b"memory" | b"ephemeral-storage")
        || (is_qualified(name) && (name.starts_with(b"hugepages-") || name.contains(&b'/')))
}

pub fn has_domain(name: &[u8]) -> bool {
    name.contains(&b'/') && is_qualified(name)
}

pub fn is_finalizer(name: &[u8]) -> bool {
    has_domain(name) || matches!(name, b"kubernetes" | b"orphan" | b"foregroundDeletion")
}

pub fn is_quota(name: &[u8]) -> bool {
    is_resource(name)
        || is_container_resource(name)
        || matches!(name, b"requests.storage" | b"pods" | b"secrets" | b"configmaps" | b"services")
        || matches!(name, b"services.nodeports" | b"services.loadbalancers" | b"resourcequotas")
        || matches!(name, b"replicationcontrollers" | b"persistentvolumeclaims")
}

pub fn is_container_resource(text: &[u8]) -> bool {
    let name = text.strip_prefix(b"limits.").or(text.strip_prefix(b"requests."));
    name.is_some_and(|name| is_resource(name) && !name.contains(&b'/'))
}

fn is_metadata_field(path: &[u8]) -> bool {
    let key = |start: &[u8]| path.strip_prefix(start)?.strip_suffix(b"']");
    matches!(path, b"metadata.name" | b"metadata.namespace" | b"metadata.uid")
        || key(b"metadata.labels['").is_some_and(is_qualified)
        || key(b"metadata.annotations['").is_some_and(is_annotation_key)
}

pub fn is_file_field(path: &[u8]) -> bool {
    is_metadata_field(path) || matches!(path, b"metadata.labels" | b"metadata.annotations")
}

pub fn is_variable_field(path: &[u8]) -> bool {
    is_metadata_field(path)
        || matches!(path, b"spec.nodeName" | b"spec.host" | b"spec.serviceAccountName")
        || matches!(path, b"status.hostIP" | b"status.hostIPs" | b"status.podIP" | b"status.podIPs")
}
