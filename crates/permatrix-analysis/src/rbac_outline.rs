//! Which outlines of documents rule out an RBAC object.

use std::collections::BTreeSet;

use permatrix_template::Outline;

/// The top-level keys that these functions ask about.
pub(crate) const KEYS: &[&str] = &["rules", "aggregationRule", "roleRef", "items", "spec", "data"];

fn has_any(outline: &Outline, wanted: &[&str]) -> bool {
    wanted.iter().any(|key| outline.keys.contains(key))
}

/// Whether one of the documents can be a role, a binding or a list. `None` stands for any documents.
pub(crate) fn may_hold_rbac(outlines: Option<&BTreeSet<Outline>>) -> bool {
    let may_be_rbac = |outline: &Outline| {
        let by_kind = match outline.kind.as_deref() {
            Some(kind) => {
                matches!(kind, b"Role" | b"ClusterRole" | b"RoleBinding" | b"ClusterRoleBinding")
            }
            // Without these keys a role or a binding grants nothing.
            None => has_any(outline, &["rules", "aggregationRule", "roleRef"]),
        };
        by_kind || has_any(outline, &["items"])
    };
    outlines.is_none_or(|outlines| outlines.iter().any(may_be_rbac))
}

pub(crate) fn may_be_account(outline: &Outline) -> bool {
    outline
        .kind
        .as_ref()
        .map_or_else(|| !has_any(outline, &["spec", "data"]), |kind| kind == "ServiceAccount")
}
