//! The verbs and resources that a chart's rules can mean.

use permatrix_chart::{Chart, Source};
use permatrix_explore::without_schemas;
use permatrix_objects::{Collection, Interest, ReadOptions};
use permatrix_rbac::{Catalogue, Objects, PERMISSIONS, Resource};
use permatrix_value::FileId;

use crate::permissions::PermissionModel;

pub(super) const ORDINARY_VERBS: [&str; 8] =
    ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];
#[rustfmt::skip]
pub(super) const SPECIAL_VERBS: [&str; 11] = [
    "*", "bind", "escalate", "impersonate", "approve", "sign", "attest", "use", "proxy",
    "request-serviceaccounts-token-audience", "unsafe-delete-ignore-read-errors",
];
/// Words from HTTP and kubectl, with the verbs that they come down to.
#[rustfmt::skip]
pub(super) const BORROWED_VERBS: [(&str, &str); 8] = [
    ("post", "create"), ("put", "update"), ("read", "get"), ("write", "update"), ("describe", "get"),
    ("edit", "patch"), ("apply", "patch"), ("exec", "create"),
];

pub(super) fn is_verb(word: &str) -> bool {
    ORDINARY_VERBS.contains(&word) || SPECIAL_VERBS.contains(&word) || word.contains(':')
}

/// Whether constrained impersonation asks about this with the verb, in a group that does not serve it.
pub(super) fn is_identity(verb: &str, group: &str, resource: &str) -> bool {
    (verb == "*" || verb.starts_with("impersonate:"))
        && group == "authentication.k8s.io"
        && ["users", "groups", "serviceaccounts", "nodes"].contains(&resource)
}

/// Whether two words differ by no more than a slip of the fingers.
pub(super) fn is_slip(typed: &str, known: &str) -> bool {
    let start = typed.bytes().zip(known.bytes()).take_while(|(one, other)| one == other).count();
    let ends = typed.bytes().skip(start).rev().zip(known.bytes().skip(start).rev());
    let end = ends.take_while(|(one, other)| one == other).count();
    typed.len().max(known.len()) - start - end <= 2
}

/// Kubernetes' own resources, and those of the chart's CRDs.
pub(super) fn catalogue(source: &Source, model: &PermissionModel) -> Catalogue {
    let mut unrendered =
        Objects::new(ReadOptions::new(Interest { reads_crds: true, ..PERMISSIONS }, ""));
    let mut charts: Vec<&Chart> = match source {
        Source::Chart(chart) => vec![chart],
        Source::Manifests(_) => Vec::new(),
    };
    while let Some(chart) = charts.pop() {
        charts.extend(&chart.subcharts);
        for (_, text) in chart.crds() {
            // Helm does not read these files either until it installs them.
            let documents = permatrix_yaml::parse(&without_schemas(text), FileId::default());
            unrendered.add_parsed(documents.iter().flatten());
        }
    }
    let mut catalogue = Catalogue::kubernetes().clone();
    let crds = model.objects.crds.iter().chain(&unrendered.crds);
    crds.flat_map(|crd| crd.resources()).for_each(|resource| catalogue.add(resource));
    catalogue
}

/// Whether the catalogue knows the group, and not this resource of it.
pub(super) fn lacks(catalogue: &Catalogue, group: &str, typed: &str) -> bool {
    let (plural, part) = typed.split_once('/').map_or((typed, None), |(it, part)| (it, Some(part)));
    let has_part = |known: &Resource| match part {
        // Controllers of custom resources ask about subresources that nothing serves.
        Some(part) if part == "*" || Catalogue::kubernetes().has_group(group) => {
            known.subresource(part).is_some()
        }
        _ => true,
    };
    catalogue.has_group(group)
        && plural != "*"
        && !catalogue.get(group, plural).is_some_and(has_part)
}
