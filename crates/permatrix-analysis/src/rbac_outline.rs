//! Which outlines of documents rule out an RBAC object.

use std::collections::BTreeSet;

use permatrix_template::Outline;

use crate::Breadth;

/// The top-level keys that [`may_hold_rbac`] asks about.
pub(crate) const KEYS: &[&str] = &["rules", "aggregationRule", "roleRef", "items", "spec", "data"];

/// Whether one of the documents can be a role, a binding or a list, or for `Workloads` a service account.
pub(crate) fn may_hold_rbac(outlines: Option<BTreeSet<Outline>>, breadth: Breadth) -> bool {
    let wants_accounts = breadth == Breadth::Workloads;
    let may_be_rbac = |Outline { kind, keys }: &Outline| {
        let has_any = |wanted: &[&str]| wanted.iter().any(|key| keys.contains(key));
        let by_kind = match kind.as_deref() {
            Some(b"Role" | b"ClusterRole" | b"RoleBinding" | b"ClusterRoleBinding") => true,
            Some(b"ServiceAccount") => wants_accounts,
            Some(_) => false,
            // Without these keys a role or a binding grants nothing, and an account has neither of those.
            None => {
                has_any(&["rules", "aggregationRule", "roleRef"])
                    || wants_accounts && !has_any(&["spec", "data"])
            }
        };
        by_kind || has_any(&["items"])
    };
    outlines.is_none_or(|outlines| outlines.iter().any(may_be_rbac))
}
