use permatrix_cond::{Cond, Configuration};
use permatrix_explore::Axis;
use permatrix_objects::Word;
use permatrix_rbac::{Binding, BuiltinRole};

use super::Rule;
use crate::check::context::Context;
use crate::check::context::links::left_behind;
use crate::check::finding::{Excerpt, Severity};
use crate::check::suspect::{Suspect, text, title};
use crate::habits::{BRINGS_A_ROLE, PROVIDES_A_ROLE, mentions};

pub(super) const RULE: Rule = Rule {
    id: "missing-role",
    summary: "A binding refers to a role that is not rendered",
    explanation: "The binding grants nothing, until someone creates a role of that name. A role that \
        the user names through a value, one of Kubernetes' own, and a fixed name that is unrelated \
        to the chart are taken to exist. It is only a warning where a switch for the role alone is \
        off, since another release may provide it.",
    fix: "Give the binding the same guard, name, kind and namespace as its role.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (model, links) = (context.model, context.links());
    let mut suspects = Vec::new();
    for (index, binding) in model.objects.bindings.iter().enumerate() {
        let dangling =
            binding.meta.when - model.facts.resolved[index] - links.disobeys(&binding.meta);
        let named = Cond::any(links.roles.of_binding(index).map(|link| link.named));
        for name in binding.role_name.words.iter().filter(|name| !name.text.is_empty()) {
            let when = dangling & name.when;
            if when.is_false() {
                continue;
            }
            let (sure, likely) = judge(context, name, named);
            let roles = links.roles.of_binding(index).map(|it| &model.objects.roles[it.role].meta);
            let related: Vec<_> = roles.map(|role| (role.name.site, "the role")).collect();
            for (severity, when) in
                [(Severity::Error, when & sure), (Severity::Warning, when & likely)]
            {
                let suspect =
                    Suspect::new(severity, when, binding.role_name.site, message(binding));
                let suspect =
                    suspect.blaming("refers to the role", move |at| stray(context, index, at));
                suspects.push(Suspect { related: related.clone(), ..suspect });
            }
        }
    }
    suspects
}

/// Where the chart surely ought to have a role of this name, and where it probably ought to.
fn judge(context: &Context, name: &Word, named: Cond) -> (Cond, Cond) {
    let supplier = context.links().inputs.supplier(name);
    let is_brought = |axis: &Axis| named.is_false() || mentions(axis, BRINGS_A_ROLE);
    if supplier.is_some_and(is_brought) {
        return (named, Cond::FALSE);
    }
    if BuiltinRole::all().iter().any(|role| role.name == &*name.text) {
        // It is Kubernetes' own, so the kind or the namespace is wrong.
        return (Cond::FALSE, Cond::TRUE);
    }
    let is_generated = name.text.contains(&context.release.settings.release);
    let is_made_up = context.links().inputs.is_made_up(name);
    if named.intersects(name.when) || !named.is_false() && (is_generated || is_made_up) {
        return (context.possible_with(named, |axis| mentions(axis, PROVIDES_A_ROLE)), Cond::TRUE);
    }
    let is_template_source =
        name.text.contains(['"', '(', '{', '<']) || name.text.contains(".Values");
    let roles = context.model.objects.roles.iter().zip(&context.model.facts.unbound);
    let plain = roles.filter(|(role, _)| !super::unbound_role::may_be_aggregated(role));
    let spare = Cond::any(plain.map(|(_, unbound)| *unbound));
    match is_generated {
        _ if is_template_source => (Cond::TRUE, Cond::FALSE),
        true => (spare, Cond::TRUE),
        false if name.text.contains(':') || is_made_up => (Cond::FALSE, Cond::FALSE),
        false => (Cond::FALSE, spare),
    }
}

/// The namespace to change, if the binding's Role is there but in another.
fn stray(context: &Context, binding: usize, at: &Configuration) -> Option<Excerpt> {
    let objects = &context.model.objects;
    let link = context.links().roles.of_binding(binding).find(|link| link.named.holds(at))?;
    let (binding, role) = (&objects.bindings[binding].meta, &objects.roles[link.role].meta);
    let site = left_behind(context, [&binding.namespace, &role.namespace], at)?;
    (!binding.is_cluster_scoped() && !role.is_cluster_scoped()).then(|| context.place(site, ""))
}

fn message(binding: &Binding) -> impl Fn(&Configuration) -> String {
    move |at| {
        let (kind, name) = (text(&binding.role_kind, at), text(&binding.role_name, at));
        let place = if kind == "Role" { " in that namespace" } else { "" };
        format!(
            "{} refers to {kind} {name}, which is not rendered{place}",
            title(&binding.meta, at)
        )
    }
}
