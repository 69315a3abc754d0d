//! Rules for bindings, APIServices and the outline of a CustomResourceDefinition.

use crate::place::Place;
use crate::report::Report;

pub fn accounts_have_namespaces(subjects: &Place, report: &mut Report) {
    for account in subjects.items().filter(|it| it.field("kind").text() == b"ServiceAccount") {
        if account.field("namespace").is_zero() {
            report.missing_because(&account.field("namespace"), " for a ServiceAccount");
        }
    }
}

/// The object's name must be one field of its spec, a dot, and its group.
fn check_name(object: &Place, first: &str, report: &mut Report) {
    let start = object.below(first, |it| it.text());
    let group = object.below("spec.group", |it| it.text());
    object.below("metadata.name", |name| {
        let rest = name.text().strip_prefix(start).and_then(|rest| rest.strip_prefix(b"."));
        if !start.is_empty() && rest != Some(group) {
            report.must_be(name, format_args!("{first}, a dot and spec.group"));
        }
    });
}

pub fn api_service_name(object: &Place, report: &mut Report) {
    check_name(object, "spec.version", report);
}

pub fn definition_identity(object: &Place, report: &mut Report) {
    check_name(object, "spec.names.plural", report);
    let spec = object.field("spec");
    let (group, names) = (spec.field("group"), spec.field("names"));
    if !group.text().contains(&b'.') {
        report.must_be(&group, "a DNS name with a dot");
    }
    let list_kind = names.field("listKind");
    if !list_kind.is_zero() && list_kind.text() == names.field("kind").text() {
        report.must_be(&list_kind, "other than the kind");
    }
    let is_under = |domain: &[u8]| {
        group.text().strip_suffix(domain).is_some_and(|it| matches!(it, [] | [.., b'.']))
    };
    if is_under(b"k8s.io") || is_under(b"kubernetes.io") {
        object.below("metadata.annotations", |annotations| {
            let approval = annotations.field("api-approved.kubernetes.io");
            let is_url = approval.text().windows(3).any(|it| it == b"://");
            if approval.is_zero() {
                report.missing_because(&approval, " for a group of Kubernetes");
            } else if !is_url && !approval.text().starts_with(b"unapproved") {
                report.must_be(&approval, "a URL or start with unapproved");
            }
        });
    }
}

pub fn one_storage_version(versions: &Place, report: &mut Report) {
    if versions.items().filter(|version| version.field("storage").is_true()).count() != 1 {
        report.bad(versions, "must have exactly one version with storage: true");
    }
}
