use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_rbac::{Permission, RoleRule, qualified};

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;

pub(super) const RULE: Rule = Rule {
    id: "ineffective-resource-names",
    summary: "resourceNames limit a verb whose requests have no name",
    explanation: "Requests to create and deletecollection carry no name, so a rule with names does not \
        allow them. It is a warning, since server-side apply does check create with the name. Subresources \
        such as pods/exec carry the name of their parent, and are no finding. Requests to list and watch \
        carry a name only if the program selects by metadata.name, which an ordinary informer does not. That \
        is a warning where the rule has no names under other values, and otherwise a note.",
    fix: "Move the verb to a rule without resourceNames.",
};

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let (mut lines, mut informers) =
        (BTreeMap::<_, BTreeSet<(Cond, Cond)>>::new(), BTreeMap::<_, BTreeSet<_>>::new());
    for (held, grant) in &context.model.facts.permissions {
        let (Some(group), Some(resource)) = (&held.api_group, &held.resource) else { continue };
        let is_named = held.resource_name.as_ref().is_some_and(|name| !name.is_empty());
        let is_read = matches!(&*held.verb, "list" | "watch");
        if !is_named
            || resource.contains('/')
            || !is_read && !matches!(&*held.verb, "create" | "deletecollection")
        {
            continue;
        }
        // The empty name is the one that these requests have.
        let allowed = context
            .coverage()
            .allowed(&Permission { resource_name: Some("".into()), ..held.clone() });
        let target = qualified(group, resource);
        for (way, role) in grant.ways.iter().filter_map(|way| Some((way, way.role?))) {
            let ways = match is_read {
                true => informers.entry((role.index, way.rule, target.clone())).or_default(),
                false => lines.entry((way.verb_site, target.clone(), &held.verb)).or_default(),
            };
            ways.insert((way.when, allowed));
        }
    }
    let refused = |ways: BTreeSet<(Cond, Cond)>| {
        Cond::any(ways.into_iter().map(|(held, allowed)| held - allowed))
    };
    let mut suspects = Vec::from_iter(lines.into_iter().map(|((site, resource, verb), ways)| {
        let message =
            format!("{verb} on {resource} is limited to names, which such a request does not have");
        Suspect::saying(Severity::Warning, refused(ways), site, message)
    }));
    for ((role, rule, resource), ways) in informers {
        let rules = &context.model.objects.roles[role].policy.rules;
        let rule = &rules[rule];
        if context.as_shipped(rule.when).is_false() {
            continue;
        }
        // A rule on one line is read once for each of its variants.
        let variants = rules.iter().filter(|it| it.site == rule.site && texts(it) == texts(rule));
        let unrestricted = Cond::any(variants.map(|it| it.unrestricted().surely()));
        let is_optional = context.space.is_ordinary(
            context.space.without(unrestricted, |_, it| it.value.is_null() || it.value == ""),
        );
        let severity = if is_optional { Severity::Warning } else { Severity::Note };
        let message = format!(
            "list and watch on {resource} are limited to names, which refuses an ordinary informer"
        );
        suspects.push(Suspect::saying(severity, refused(ways), rule.resource_names.site, message));
    }
    suspects
}

fn texts(rule: &RoleRule) -> Vec<&str> {
    rule.resources.words.iter().map(|word| &*word.text).collect()
}
