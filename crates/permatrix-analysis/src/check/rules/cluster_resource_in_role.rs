use std::collections::BTreeSet;

use permatrix_cond::{Cond, Configuration};
use permatrix_objects::Word;
use permatrix_rbac::{Permission, Role};
use permatrix_value::Site;

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;

pub(super) const RULE: Rule = Rule {
    id: "cluster-resource-in-role",
    summary: "A Role lists a cluster-scoped resource",
    explanation: "A Role only answers requests within its namespace, so the entry is accepted and \
        allows nothing. The exceptions are get, update, patch and delete on the Role's own \
        namespace, bind on clusterroles, and use. It is a warning where the same subject has the \
        permission cluster-wide anyway, where some of the rule's verbs do work, or where the same \
        lines also serve a ClusterRole.",
    fix: "Move the resource to a ClusterRole, or leave it out of the Role.",
};

/// A cluster-scoped resource in a Role's rule.
struct RuleEntry<'a> {
    plural: &'a str,
    site: Site,
    when: Cond,
    /// Where nothing else makes up for it.
    needed: Cond,
}

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (roles, mut suspects) = (&context.model.objects.roles, Vec::new());
    for (index, role) in roles.iter().enumerate().filter(|(_, it)| !it.meta.is_cluster_scoped()) {
        let rules = role.policy.rules.iter().enumerate();
        let listed =
            rules.flat_map(|(at, rule)| rule.resources.words.iter().map(move |it| (at, it)));
        let entries =
            listed.filter_map(|(at, resource)| judge(context, (index, role), at, resource));
        let entries: Vec<RuleEntry> = entries.collect();
        // Rules that were written for a ClusterRole, and serve a Role too, are one cause.
        let is_shared = |entry: &RuleEntry| {
            let wide = roles.iter().filter(|other| other.meta.is_cluster_scoped());
            let mut words = wide.flat_map(|it| &it.policy.rules).flat_map(|it| &it.resources.words);
            words.any(|it| (it.site.file, it.site.line) == (entry.site.file, entry.site.line))
        };
        let (mut shared, own): (Vec<RuleEntry>, Vec<RuleEntry>) =
            entries.into_iter().partition(is_shared);
        // Many authors keep one list on purpose, and accept that a part of it does nothing in the Role.
        shared.iter_mut().for_each(|entry| entry.needed = Cond::FALSE);
        // So are a resource and its subresources.
        for cause in own.chunk_by(|one, other| one.plural == other.plural).chain([&shared[..]]) {
            suspects.extend(report(role, cause));
        }
    }
    suspects
}

fn report<'a>(role: &Role, entries: &[RuleEntry<'a>]) -> Vec<Suspect<'a>> {
    let Some(first) = entries.first() else { return Vec::new() };
    let all: BTreeSet<&str> = entries.iter().map(|entry| entry.plural).collect();
    let (site, cause) = (
        if all.len() == 1 { first.site } else { role.meta.kind.site },
        Vec::from_iter(all).join(" "),
    );
    let mut suspects = Vec::new();
    for entry in entries {
        for (severity, when) in [(Severity::Error, entry.needed), (Severity::Warning, entry.when)] {
            let listed: Vec<(&str, Cond)> = entries.iter().map(|it| (it.plural, it.when)).collect();
            let suspect = Suspect::new(severity, when, site, move |at| message(&listed, at));
            suspects.push(
                suspect
                    .because(&cause)
                    .see(entry.site, "listed here")
                    .see(role.meta.kind.site, "the Role"),
            );
        }
    }
    suspects
}

fn message(listed: &[(&str, Cond)], at: &Configuration) -> String {
    let present: BTreeSet<&str> =
        listed.iter().filter(|it| it.1.holds(at)).map(|it| it.0).collect();
    match Vec::from_iter(present)[..] {
        ["namespaces"] => "a Role cannot allow listing, watching or creating namespaces".into(),
        [plural] => format!("{plural} is cluster-scoped, so a Role cannot grant it"),
        ref plurals => format!("a Role cannot grant the cluster-scoped {}", plurals.join(", ")),
    }
}

fn judge<'a>(
    context: &Context,
    (index, role): (usize, &Role),
    position: usize,
    resource: &'a Word,
) -> Option<RuleEntry<'a>> {
    let rule = &role.policy.rules[position];
    let plural = resource.text.split('/').next().unwrap_or_default();
    let in_groups = |namespaced: bool| {
        let known = context.catalogue().resources();
        let known = known.filter(|it| it.plural == plural && it.namespaced == namespaced);
        Cond::any(known.map(|it| rule.api_groups.has(&it.group) | rule.api_groups.has("*")))
    };
    let listed = (resource.when & in_groups(false)) - in_groups(true);
    if listed.is_false() {
        return None;
    }
    let verbs = |working: bool| {
        let verbs = rule.verbs.words.iter().filter(|verb| works(plural, &verb.text) == working);
        Cond::any(verbs.map(|verb| verb.when))
    };
    let when = listed & verbs(false);
    let needed = (when - verbs(true)) - granted_anyway(context, (index, position), resource);
    (!when.is_false()).then_some(RuleEntry { plural, site: resource.site, when, needed })
}

/// Whether Kubernetes asks for this verb on a cluster-scoped resource within a namespace.
fn works(plural: &str, verb: &str) -> bool {
    matches!(
        (plural, verb),
        (_, "use")
            | ("namespaces", "get" | "update" | "patch" | "delete" | "*")
            | ("clusterroles", "bind" | "*")
            | ("podsecuritypolicies", "*")
    )
}

/// Where every holder of the entry has it cluster-wide from another rule.
fn granted_anyway(context: &Context, rule: (usize, usize), resource: &Word) -> Cond {
    let mut pairs = BTreeSet::new();
    let permissions = context.model.facts.permissions.iter();
    for (held, grant) in
        permissions.filter(|(held, _)| held.resource.as_ref() == Some(&resource.text))
    {
        for way in
            grant.ways.iter().filter(|way| way.role.is_some_and(|it| (it.index, way.rule) == rule))
        {
            let everywhere = Permission { namespace: None, ..held.clone() };
            pairs.insert((way.when, context.coverage().allowed(&everywhere)));
        }
    }
    !Cond::any(pairs.into_iter().map(|(held, allowed)| held - allowed))
}
