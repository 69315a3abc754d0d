//! Permissions whose made-up names are shown as the values that they stand for.

use permatrix_explore::PlaceholderLabels;
use permatrix_objects::Name;
use permatrix_rbac::Permission;

/// The permission with `<watchNamespaces[]>` where it has `my-watch-namespaces`.
pub(crate) fn explained(labels: &PlaceholderLabels, permission: &Permission) -> Permission {
    let mut shown = permission.clone();
    let optional = [
        &mut shown.subject.namespace,
        &mut shown.namespace,
        &mut shown.api_group,
        &mut shown.resource,
        &mut shown.resource_name,
        &mut shown.non_resource_url,
    ];
    for name in optional.into_iter().flatten().chain([&mut shown.subject.name, &mut shown.verb]) {
        if labels.appear_in(name) {
            *name = Name::from(labels.explain_text(name));
        }
    }
    shown
}
