//! The pairs of a group and a resource that a rule only names because it lists several of each.

use permatrix_cond::Cond;
use permatrix_objects::Collection;
use permatrix_rbac::{BuiltinRole, Catalogue, Objects, Permission, RoleRule, qualified};

use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;
use crate::check::vocabulary::lacks;
use crate::permissions::holders::union;

/// A message names no more pairs.
const MAX_NAMED: usize = 4;
/// A larger rule is not multiplied out.
const MAX_PERMISSIONS: usize = 10_000;

pub(super) fn pairs<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let objects = &context.model.objects;
    let takes_more = std::cell::LazyCell::new(|| beyond_an_admin(objects));
    let mut suspects = Vec::new();
    for role in &objects.roles {
        let mut first = None;
        for rule in &role.policy.rules {
            let absent = Vec::from_iter(absent_pairs(rule));
            let when = context.as_shipped(Cond::any(absent.iter().map(|it| it.0)));
            if when.is_false() {
                continue;
            }
            let obstacle =
                if role.meta.is_cluster_scoped() { Cond::FALSE } else { when - *takes_more };
            // One role has one finding.
            let site = *first.get_or_insert(rule.api_groups.site);
            for (severity, when) in [(Severity::Warning, obstacle), (Severity::Note, when)] {
                let absent = absent.clone();
                let message = move |at: &_| {
                    let present = Vec::from_iter(
                        absent.iter().filter(|it| it.0.holds(at)).map(|it| it.1.as_str()),
                    );
                    let more = if present.len() > MAX_NAMED { " and more" } else { "" };
                    let named = present[..present.len().min(MAX_NAMED)].join(", ");
                    format!(
                        "crossing these groups and resources names what does not exist: {named}{more}. Only a cluster-admin holds that, so nobody else can create the role"
                    )
                };
                let fix = Some("Write one rule for each group.".into());
                let suspect = Suspect { fix, ..Suspect::new(severity, when, site, message) };
                suspects.push(
                    suspect.because("crossed groups").see(rule.api_groups.site, "crossed too"),
                );
            }
        }
    }
    suspects
}

/// Where a namespace's admin cannot install the chart even without the crossed pairs.
fn beyond_an_admin(objects: &Objects) -> Cond {
    let rules = BuiltinRole::find(None, "admin").into_iter().flat_map(|it| &it.policy().rules);
    let admin = Vec::from_iter(rules.flat_map(permissions).map(|it| it.1));
    let is_admins = |wanted: &Permission| admin.iter().any(|held| held.covers_action(wanted));
    let wide = objects.metas().filter(|it| it.is_cluster_scoped());
    let wide = wide.chain(objects.crds.iter().map(|it| &it.meta));
    let local = objects.roles.iter().filter(|it| !it.meta.is_cluster_scoped());
    let granted = local.flat_map(|it| &it.policy.rules).flat_map(permissions);
    let beyond = granted.filter(|(_, it)| exists(it) && !is_admins(it));
    union(wide.map(|it| it.when).chain(beyond.map(|it| it.0)))
}

fn permissions(rule: &RoleRule) -> Vec<(Cond, Permission)> {
    rule.permissions(MAX_PERMISSIONS).unwrap_or_default()
}

fn exists(permission: &Permission) -> bool {
    let pair = permission.api_group.as_ref().zip(permission.resource.as_ref());
    !pair.is_some_and(|(group, resource)| lacks(Catalogue::kubernetes(), group, resource))
}

/// Those whose resource is in another of the rule's groups. One that is in none is a misspelling.
fn absent_pairs(rule: &RoleRule) -> impl Iterator<Item = (Cond, String)> {
    let resources = rule.resources.words.iter().filter(|it| !it.is_undecided());
    resources.flat_map(|resource| {
        let groups = rule.api_groups.words.iter().filter(|it| !it.is_undecided());
        let (lacking, others): (Vec<_>, Vec<_>) =
            groups.partition(|it| lacks(Catalogue::kubernetes(), &it.text, &resource.text));
        let is_elsewhere = resource.when & Cond::any(others.iter().map(|it| it.when));
        lacking.into_iter().map(move |group| {
            let pair = match &*group.text {
                "" => format!("{} in the core group", resource.text),
                group => qualified(group, &resource.text),
            };
            (is_elsewhere & group.when, pair)
        })
    })
}
