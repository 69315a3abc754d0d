use std::collections::BTreeSet;

use permatrix_cond::Cond;
use permatrix_rbac::{Permission, Role, Word};

use super::Rule;
use crate::check::suspect::Suspect;
use crate::check::{Context, Severity};

pub(super) const RULE: Rule = Rule {
    id: "cluster-resource-in-role",
    summary: "A Role lists a cluster-scoped resource",
    explanation: "A Role only answers requests within its namespace, so the entry is accepted and \
        allows nothing. The exceptions are get, update, patch and delete on the Role's own \
        namespace, bind on clusterroles, and use. It is a warning where the same subject has the \
        permission cluster-wide anyway, or where some of the rule's verbs do work.",
    fix: "Move the resource to a ClusterRole, or leave it out of the Role.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    let roles = context.world.objects.roles.iter().enumerate();
    for (index, role) in roles.filter(|(_, role)| !role.meta.is_cluster_scoped()) {
        for (position, rule) in role.policy.rules.iter().enumerate() {
            for resource in &rule.resources.words {
                suspects.extend(judge(context, (index, role), position, resource));
            }
        }
    }
    suspects
}

fn judge<'a>(
    context: &Context,
    (index, role): (usize, &Role),
    position: usize,
    resource: &Word,
) -> Vec<Suspect<'a>> {
    let rule = &role.policy.rules[position];
    let plural = resource.text.split('/').next().unwrap_or_default();
    let in_groups = |namespaced: bool| {
        let known = context.catalogue().resources();
        let known = known.filter(|it| it.plural == plural && it.namespaced == namespaced);
        Cond::any(known.map(|it| rule.api_groups.has(&it.group) | rule.api_groups.has("*")))
    };
    let listed = (resource.when & in_groups(false)) - in_groups(true);
    if listed.is_false() {
        return Vec::new();
    }
    let verbs = |working: bool| {
        let verbs = rule.verbs.words.iter().filter(|verb| works(plural, &verb.text) == working);
        Cond::any(verbs.map(|verb| verb.when))
    };
    let when = listed & verbs(false);
    let needed = (when - verbs(true)) - granted_anyway(context, (index, position), resource);
    let message = match plural {
        "namespaces" => "a Role cannot allow listing, watching or creating namespaces".to_owned(),
        _ => format!("{plural} is cluster-scoped, so a Role cannot grant it"),
    };
    // A resource and its subresources are one finding.
    let mut alike =
        rule.resources.words.iter().filter(|it| it.text.split('/').next() == Some(plural));
    let site = alike.next().map_or(resource.site, |first| first.site);
    let suspect = |(severity, when)| {
        Suspect::saying(severity, when, site, message.clone()).see(role.meta.kind.site, "the Role")
    };
    [(Severity::Error, needed), (Severity::Warning, when)].map(suspect).into()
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
    let permissions = context.world.grants.permissions.iter();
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
