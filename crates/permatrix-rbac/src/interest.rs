//! The objects that permissions come from.

use permatrix_objects::ObjectScope::{Cluster, Namespace};
use permatrix_objects::{HOOK, Interest, METADATA, ObjectKind};
use permatrix_yaml::Select;

pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

const ROLE: Select = Select::Keys(&[
    ("metadata", METADATA),
    ("rules", Select::All),
    ("aggregationRule", Select::All),
]);
const CLUSTER_ROLE: Select = Select::Keys(&[
    (
        "metadata",
        Select::Keys(&[("name", Select::All), ("annotations", HOOK), ("labels", Select::All)]),
    ),
    ("rules", Select::All),
    ("aggregationRule", Select::All),
]);
const BINDING: Select =
    Select::Keys(&[("metadata", METADATA), ("roleRef", Select::All), ("subjects", Select::All)]);

/// Roles and bindings, with only the fields that permissions depend on.
pub const PERMISSIONS: Interest = Interest {
    name: "RBAC",
    kinds: &[
        ObjectKind { name: "Role", scope: Namespace, parts: ROLE },
        ObjectKind { name: "ClusterRole", scope: Cluster, parts: CLUSTER_ROLE },
        ObjectKind { name: "RoleBinding", scope: Namespace, parts: BINDING },
        ObjectKind { name: "ClusterRoleBinding", scope: Cluster, parts: BINDING },
    ],
    api_group: Some(RBAC_GROUP),
    telling_keys: &["rules", "aggregationRule", "roleRef"],
    telling_words: &["rule", "Rule", "roleRef"],
    foreign_keys: &["spec", "data"],
    names_all_keys: false,
    sparse_lists: &[],
    switch_keys: &[],
    supporting_kinds: &["ServiceAccount"],
    is_wide: false,
    reads_crds: false,
    signs: &[],
    reads_lookups: false,
    traces_chance: false,
};

/// Also service accounts, workloads and OpenShift's constraints, and every field of roles and bindings.
pub const PERMISSIONS_AND_WORKLOADS: Interest = Interest { is_wide: true, ..PERMISSIONS };
