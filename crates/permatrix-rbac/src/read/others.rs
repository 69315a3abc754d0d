//! Reads CustomResourceDefinitions and SecurityContextConstraints.

use permatrix_cond::Cond;
use permatrix_objects::{Field, FieldReader, METADATA, Meta, NodeCursor, Word};
use permatrix_yaml::Select;

use crate::model::{Crd, SecurityConstraint};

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
