use permatrix_cond::Cond;
use permatrix_rbac::Role;

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::{Suspect, title};
use crate::habits::{ABOUT_BINDINGS, may_select_for_aggregation, mentions};

pub(super) const RULE: Rule = Rule {
    id: "unbound-role",
    summary: "A role loses its binding under some values",
    explanation: "The role is rendered, but the binding that goes with it is not, so nobody gets its \
        permissions. A role that no values bind is only a note, since users may be meant to bind it. \
        A role with an aggregation label needs no binding.",
    fix: "Give the role and its binding the same guard.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (model, links) = (context.model, context.links());
    let mut suspects = Vec::new();
    for (index, role) in model.objects.roles.iter().enumerate() {
        let unbound = model.facts.unbound[index] - links.disobeys(&role.meta);
        if unbound.is_false() || may_be_aggregated(role) {
            continue;
        }
        let bindings: Vec<usize> = links.roles.of_role(index).map(|link| link.binding).collect();
        let meta = |binding: &usize| &model.objects.bindings[*binding].meta;
        // A binding that points elsewhere is missing its role, or has one that the user brings.
        let astray = bindings.iter().map(|it| meta(it).when - model.facts.resolved[*it]);
        let bound = Cond::any(links.roles.of_role(index).map(|link| link.bound));
        let (severity, when) = match bindings.is_empty() {
            true => (Severity::Note, unbound & (!model.objects.bindings.is_empty()).into()),
            false => {
                let wanted = context.possible_with(bound, |axis| mentions(axis, ABOUT_BINDINGS));
                (Severity::Warning, (unbound & wanted) - Cond::any(astray))
            }
        };
        let message = |at: &_| format!("nothing binds {}", title(&role.meta, at));
        let related = bindings.iter().map(|it| (meta(it).name.site, "its binding")).collect();
        suspects.push(Suspect {
            related,
            ..Suspect::new(severity, when, role.meta.name.site, message)
        });
    }
    suspects
}

pub(super) fn may_be_aggregated(role: &Role) -> bool {
    role.policy.labels.iter().any(|label| may_select_for_aggregation(&label.key.text))
}
