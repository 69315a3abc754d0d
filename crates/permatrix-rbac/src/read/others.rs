//! Reads workloads, CustomResourceDefinitions and SecurityContextConstraints.

use crate::pods::pod_spec;
use permatrix_cond::Cond;
use permatrix_objects::{Field, FieldReader, METADATA, Meta, NodeCursor, Word};
use permatrix_yaml::Select;

use crate::model::{Crd, SecurityConstraint, Workload};

const ACCOUNT: (&str, Select) = ("serviceAccountName", Select::All);
const OLD_ACCOUNT: (&str, Select) = ("serviceAccount", Select::All);
const TEMPLATE: (&str, Select) =
    ("template", Select::Keys(&[("spec", Select::Keys(&[ACCOUNT, OLD_ACCOUNT]))]));
const JOB: (&str, Select) = ("jobTemplate", Select::Keys(&[("spec", Select::Keys(&[TEMPLATE]))]));

pub(super) const WORKLOAD: Select = Select::Keys(&[
    ("metadata", METADATA),
    ("spec", Select::Keys(&[ACCOUNT, OLD_ACCOUNT, TEMPLATE, JOB])),
]);

pub(super) const CRD: Select = Select::Keys(&[
    ("metadata", METADATA),
    (
        "spec",
        Select::Keys(&[
            ("group", Select::All),
            ("names", Select::All),
            ("scope", Select::All),
            ("subresources", Select::All),
            ("versions", Select::Keys(&[("subresources", Select::All)])),
        ]),
    ),
]);

const NODE_ACCESS: [&str; 5] = [
    "allowPrivilegedContainer",
    "allowHostDirVolumePlugin",
    "allowHostIPC",
    "allowHostNetwork",
    "allowHostPID",
];

/// Where a document is a workload: of a kind that makes pods, or naming an account.
pub(super) fn runs_as_account(kind: &str, at: &NodeCursor) -> Cond {
    match pod_spec(kind) {
        Some(_) => at.context,
        None => account(&mut FieldReader::default(), kind, at).present(),
    }
}

pub(super) fn workload(fields: &mut FieldReader, meta: Meta, at: &NodeCursor) -> Workload {
    Workload { service_account: account(fields, &meta.kind.text, at), meta }
}

fn account(fields: &mut FieldReader, kind: &str, at: &NodeCursor) -> Field {
    let (preferred, fallback) = match pod_spec(kind).map(|path| at.path(path)) {
        Some(pod) => (pod.get(ACCOUNT.0), pod.get(OLD_ACCOUNT.0)),
        None => {
            let nested = at.path(&["spec", "template", "spec", ACCOUNT.0]);
            (at.path(&["spec", ACCOUNT.0]), nested)
        }
    };
    fields.first_string(&preferred, &fallback)
}

pub(super) fn constraint(
    fields: &mut FieldReader,
    meta: Meta,
    at: &NodeCursor,
) -> SecurityConstraint {
    let allowed = NODE_ACCESS.map(|key| fields.boolean(&at.get(key), true));
    let has_passed_switch =
        NODE_ACCESS.iter().any(|key| !fields.passed_through(&at.get(key)).is_false());
    let (users, groups) = (fields.strings(&at.get("users")), fields.strings(&at.get("groups")));
    SecurityConstraint { meta, opens_node: Cond::any(allowed), has_passed_switch, users, groups }
}

pub(super) fn crd(fields: &mut FieldReader, meta: Meta, at: &NodeCursor) -> Crd {
    let spec = at.get("spec");
    let names = spec.get("names");
    let mut subresources = Field { site: spec.site, words: Vec::new() };
    for owner in spec.get("versions").items().iter().chain([&spec]) {
        for field in owner.get("subresources").fields() {
            let when = field.wherever(|node| !node.is_null());
            if !when.is_false() {
                subresources.words.push(Word::new(when, &*field.label, field.site));
            }
        }
    }
    Crd {
        meta,
        group: fields.string(&spec.get("group")),
        plural: fields.string(&names.get("plural")),
        singular: fields.string(&names.get("singular")),
        kind: fields.string(&names.get("kind")),
        short_names: fields.strings(&names.get("shortNames")),
        scope: fields.string(&spec.get("scope")),
        subresources,
    }
}
