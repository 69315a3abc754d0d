use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_rbac::{Permission, qualified};

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;

pub(super) const RULE: Rule = Rule {
    id: "ineffective-resource-names",
    summary: "create or deletecollection is limited by resourceNames, and allowed nowhere else",
    explanation: "These requests carry no name, so a rule with names does not allow them. It is a \
        warning, since server-side apply does check create with the name. Subresources such as \
        pods/exec carry the name of their parent, and are no finding.",
    fix: "Move the verb to a rule without resourceNames.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut lines = BTreeMap::<_, BTreeSet<(Cond, Cond)>>::new();
    for (held, grant) in &context.model.facts.permissions {
        let (Some(group), Some(resource)) = (&held.api_group, &held.resource) else { continue };
        let is_named = held.resource_name.as_ref().is_some_and(|name| !name.is_empty());
        if !is_named
            || resource.contains('/')
            || !matches!(&*held.verb, "create" | "deletecollection")
        {
            continue;
        }
        // The empty name is the one that these requests have.
        let allowed = context
            .coverage()
            .allowed(&Permission { resource_name: Some("".into()), ..held.clone() });
        for way in grant.ways.iter().filter(|way| way.role.is_some()) {
            let key = (way.verb_site, qualified(group, resource), &held.verb);
            lines.entry(key).or_default().insert((way.when, allowed));
        }
    }
    let suspects = lines.into_iter().map(|((site, resource, verb), ways)| {
        let when = Cond::any(ways.into_iter().map(|(held, allowed)| held - allowed));
        let message =
            format!("{verb} on {resource} is limited to names, which such a request does not have");
        Suspect::saying(Severity::Warning, when, site, message)
    });
    suspects.collect()
}
