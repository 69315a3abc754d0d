//! Multiplies out the lists of a rule.

use permatrix_cond::Cond;
use permatrix_objects::{Field, Name};
use permatrix_value::Site;

use crate::model::RoleRule;
use crate::permission::{Permission, Subject};

/// A permission that has no subject or scope yet.
pub(crate) struct Action {
    /// Where the rule has all of these items.
    pub when: Cond,
    pub target: RuleTarget,
    pub verb: Name,
    pub verb_site: Site,
}

#[derive(Clone, Default)]
pub(crate) struct RuleTarget {
    pub api_group: Option<Name>,
    pub resource: Option<Name>,
    pub resource_name: Option<Name>,
    pub url: Option<Name>,
    pub site: Site,
}

/// An undecided item may be anything, so it may be `*`.
fn items(field: &Field) -> Vec<(Cond, Name, Site)> {
    let items = field.words.iter().map(|word| match word.is_undecided() {
        true => (word.when & word.doubt, "*".into(), word.site),
        false => (word.when, word.text.clone(), word.site),
    });
    items.collect()
}

/// At most how many actions the rule has.
pub(super) fn size(rule: &RoleRule) -> usize {
    let named = rule.resource_names.words.len() + 1;
    let targets = [rule.api_groups.words.len(), rule.resources.words.len(), named];
    let targets = targets.into_iter().fold(1, usize::saturating_mul);
    targets
        .saturating_add(rule.non_resource_urls.words.len())
        .saturating_mul(rule.verbs.words.len())
}

impl RoleRule {
    /// All that it allows, for nobody and nowhere. `None` if that is more than `limit`.
    pub fn permissions(&self, limit: usize) -> Option<Vec<(Cond, Permission)>> {
        let permission = |Action { when, target, verb, .. }| {
            let RuleTarget { api_group, resource, resource_name, url, .. } = target;
            let (subject, namespace, builtin_role) = (Subject::default(), None, None);
            let non_resource_url = url;
            (
                when,
                Permission {
                    subject,
                    namespace,
                    api_group,
                    resource,
                    resource_name,
                    non_resource_url,
                    verb,
                    builtin_role,
                },
            )
        };
        (size(self) <= limit).then(|| actions(self).into_iter().map(permission).collect())
    }
}

pub(crate) fn actions(rule: &RoleRule) -> Vec<Action> {
    let verbs = items(&rule.verbs);
    let mut actions = Vec::new();
    if verbs.is_empty() {
        return actions;
    }
    let mut add = |context: Cond, target: RuleTarget| {
        for (listed, verb, verb_site) in &verbs {
            let when = context & *listed;
            if !when.is_false() {
                let (target, verb) = (target.clone(), verb.clone());
                actions.push(Action { when, target, verb, verb_site: *verb_site });
            }
        }
    };
    let names = rule.resource_names.words.iter().filter(|name| !name.is_undecided());
    let mut names: Vec<_> = names.map(|name| (name.when, Some(name.text.clone()))).collect();
    names.push((rule.unrestricted(), None));
    let resources = items(&rule.resources);
    for (grouped, group, _) in items(&rule.api_groups) {
        for (listed, resource, site) in &resources {
            let context = grouped & *listed;
            for (named, name) in &names {
                let target = RuleTarget {
                    api_group: Some(group.clone()),
                    resource: Some(resource.clone()),
                    resource_name: name.clone(),
                    url: None,
                    site: *site,
                };
                add(context & *named, target);
            }
        }
    }
    for (listed, url, site) in items(&rule.non_resource_urls) {
        add(listed, RuleTarget { url: Some(url), site, ..RuleTarget::default() });
    }
    actions
}
