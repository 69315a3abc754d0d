use super::Rule;
use crate::check::suspect::{Suspect, title};
use crate::check::{Context, Severity};

pub(super) const RULE: Rule = Rule {
    id: "ignored-toggle",
    summary: "An RBAC object is rendered although its rbac.create or rbac.enabled is false",
    explanation: "Whoever turns the toggle off usually may not create RBAC objects, so the install \
        fails. A toggle governs the roles and bindings of its chart or component, and the partner of \
        an object that it guards. It is a warning where the object has an RBAC switch of its own.",
    fix: "Add the toggle to the object's guard.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let suspects = context.links().disobedient.iter().map(|object| {
        let severity = if object.has_own_switch { Severity::Warning } else { Severity::Error };
        let message = |at: &_| {
            format!("{} is rendered although {} is false", title(object.meta, at), object.toggle)
        };
        // A role and its binding are one finding.
        let site = object.role.unwrap_or(object.meta).kind.site;
        Suspect::new(severity, object.when, site, message).see(object.meta.kind.site, "its binding")
    });
    suspects.collect()
}
