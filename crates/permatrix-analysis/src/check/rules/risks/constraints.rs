//! The ways to a privileged security context constraint of OpenShift that no permission shows by itself.

use permatrix_cond::Configuration;
use permatrix_rbac::{Exposure, Permission, SecurityConstraint, Subject, risks};

use super::{rated, scope};
use crate::check::context::Context;
use crate::check::suspect::{Suspect, text};

const RISK: &str = "use-privileged-scc";

type Found<'a> = Vec<(Exposure, Suspect<'a>)>;

pub(super) fn find<'a>(context: &Context<'a>) -> Found<'a> {
    let mut found = through_shipped_roles(context);
    for constraint in &context.model.objects.constraints {
        found.extend(through_lists(constraint));
        found.extend(through_rules(context, constraint));
    }
    found
}

/// A value that is only printed does not vary by itself.
pub(crate) fn notes(context: &Context) -> Vec<String> {
    let constraints = context.model.objects.constraints.iter();
    let unproven = constraints.filter(|it| it.has_passed_switch && it.opens_node.is_false());
    let note = |constraint: &SecurityConstraint| {
        format!(
            "Values can make the constraint at {} privileged; name them with --vary to see who could use it then.",
            context.model.locate(constraint.meta.site)
        )
    };
    unproven.map(note).collect()
}

fn use_of(name: &str, subject: Subject) -> Permission {
    let (group, resource) = ("security.openshift.io", "securitycontextconstraints");
    let all = Permission::on_resource(subject, "use", group, resource);
    Permission { resource_name: Some(name.into()), ..all }
}

fn exposure(held: &Permission) -> Option<Exposure> {
    risks(held).into_iter().find(|it| it.risk.id == RISK)
}

/// OpenShift ships a ClusterRole for the use of each of its constraints.
fn through_shipped_roles<'a>(context: &Context<'a>) -> Found<'a> {
    let found = context.model.facts.outside_roles().filter_map(|(role, bound)| {
        let name = role
            .name
            .strip_prefix("system:openshift:scc:")
            .filter(|_| &*role.kind == "ClusterRole")?;
        let held = Permission {
            namespace: bound.namespace.clone(),
            ..use_of(name, bound.subject.clone())
        };
        let exposure = exposure(&held)?;
        let message = format!("{} is bound to {role} {}", held.subject, scope(&held));
        let suspect = rated(exposure, bound.when, bound.site, move |_| message.clone());
        Some((exposure, suspect.because(format!("{role} {:?}", exposure.reach))))
    });
    found.collect()
}

/// Whom the chart's own constraint lists may use it in any namespace.
fn through_lists(constraint: &SecurityConstraint) -> Found<'_> {
    let Some(exposure) = exposure(&use_of("privileged", Subject::default())) else {
        return Vec::new();
    };
    let found =
        [("users", &constraint.users), ("groups", &constraint.groups)].map(|(key, list)| {
            let message = move |at: &Configuration| {
                let holders = Vec::from_iter(list.at(at).map(|it| &**it)).join(", ");
                format!("{holders} may use {}", described(constraint, at))
            };
            let when = list.present() & constraint.opens_node;
            (exposure, rated(exposure, when, list.site, message).because(key))
        });
    found.into()
}

/// The rules that name the chart's own constraint.
fn through_rules<'a>(context: &Context<'a>, constraint: &'a SecurityConstraint) -> Found<'a> {
    let mut found = Found::new();
    for (held, grant) in &context.model.facts.permissions {
        let Some(name) = &held.resource_name else { continue };
        let when = constraint.meta.name.has(name) & constraint.opens_node;
        if when.is_false() || held.subject.is_unbound_role() || exposure(held).is_some() {
            continue;
        }
        let privileged = Permission { resource_name: Some("privileged".into()), ..held.clone() };
        let Some(exposure) = exposure(&privileged) else { continue };
        for way in &grant.ways {
            let message = move |at: &Configuration| {
                format!("{} may use {} {}", held.subject, described(constraint, at), scope(held))
            };
            let suspect = rated(exposure, when & way.when, way.site, message)
                .because(format!("the chart's {:?}", exposure.reach))
                .see(constraint.meta.site, "the constraint");
            found.push((exposure, suspect));
        }
    }
    found
}

fn described(constraint: &SecurityConstraint, at: &Configuration) -> String {
    format!("the chart's privileged constraint {}", text(&constraint.meta.name, at))
}
