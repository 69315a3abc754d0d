use std::collections::BTreeMap;

use super::Rule;
use crate::check::context::Context;
use crate::check::context::links::{Disobedience, Excuse};
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, title};

pub(super) const RULE: Rule = Rule {
    id: "ignored-toggle",
    summary: "An RBAC object is rendered although its rbac.create or rbac.enabled is false",
    explanation: "Whoever turns the toggle off usually may not create RBAC objects, so the install \
        fails. A toggle governs the roles and bindings of its chart or component, and the partner of \
        an object that it guards. It is a warning where the object has an RBAC switch of its own, \
        belongs to a test or to a hook with its own switch, or would vanish from a default install \
        if it obeyed. A toggle that no template reads is one warning, at its line in values.yaml.",
    fix: "Add the toggle to the object's guard.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (mut first_of_toggle, mut first_of_template) = (BTreeMap::new(), BTreeMap::new());
    let mut suspects = Vec::new();
    for object in &context.links().disobedient {
        let own = object.meta.kind.site;
        if object.excuse == Some(Excuse::UnreadToggle) {
            let site = *first_of_toggle.entry(object.toggle).or_insert(own);
            suspects.push(unread(context, object, site).see(own, "rendered anyway"));
            continue;
        }
        // A role and its binding are one finding. So is all that one template includes under one guard.
        let mut site = object.role.unwrap_or(object.meta).kind.site;
        let template = context.model.outermost(site).file;
        let is_included = template != site.file;
        if is_included {
            site = *first_of_template.entry((template, object.when)).or_insert(site);
        }
        let severity = if object.excuse.is_some() { Severity::Warning } else { Severity::Error };
        let message = |at: &_| {
            format!("{} is rendered although {} is false", title(object.meta, at), object.toggle)
        };
        let label = if is_included { "rendered too" } else { "its binding" };
        suspects.push(Suspect::new(severity, object.when, site, message).see(own, label));
    }
    suspects
}

fn unread<'a>(
    context: &'a Context<'a>,
    object: &'a Disobedience,
    site: permatrix_value::Site,
) -> Suspect<'a> {
    let toggle = object.toggle;
    let message = move |_: &_| format!("{toggle} has no effect on any role, binding or account");
    let fix = format!("Guard the roles and bindings with {toggle}, or take it out of the values.");
    let suspect = Suspect::new(Severity::Warning, object.when, site, message);
    Suspect { fix: Some(fix), ..suspect }
        .because(toggle.to_string())
        .blaming("rendered anyway", move |_| context.place_of_value(toggle))
}
