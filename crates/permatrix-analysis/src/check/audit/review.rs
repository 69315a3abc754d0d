//! How each rule could be narrower, going by the requests seen.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_explore::Location;
use permatrix_objects::Name;
use permatrix_rbac::Permission;

use super::{AuditUsage, MAX_ACTIONS, Requests};
use crate::rule_text::{in_words, replacement};

const REQUEST_VERBS: [&str; 10] = [
    "*",
    "get",
    "list",
    "watch",
    "create",
    "update",
    "patch",
    "delete",
    "deletecollection",
    "impersonate",
];
/// The kubelet asks about these when it is called directly, which the API server does not log.
const KUBELET_PARTS: [&str; 9] =
    ["proxy", "metrics", "stats", "log", "spec", "configz", "healthz", "pods", "checkpoint"];
/// Only ever asked about during another request.
const VIRTUAL_RESOURCES: [&str; 5] =
    ["signers", "uids", "userextras", "podsecuritypolicies", "securitycontextconstraints"];

/// One way to narrow one rule.
pub(crate) struct Advice {
    pub location: Location,
    /// The rule allows actions that nobody took, and not just more objects.
    pub is_unused: bool,
    pub message: String,
    pub fix: String,
    pub diff: Option<String>,
}

/// Whether the permission is checked without a request that would show in a log.
fn is_unobservable(held: &Permission) -> bool {
    // Other components, too, guard their URLs with a SubjectAccessReview.
    let Some(resource) = held.resource.as_deref() else { return true };
    let (whole, part) = resource.split_once('/').unwrap_or((resource, ""));
    !REQUEST_VERBS.contains(&&*held.verb)
        || part == "finalizers"
        || whole == "resourceclaims" && matches!(part, "binding" | "driver")
        || whole == "nodes" && KUBELET_PARTS.contains(&part)
        || VIRTUAL_RESOURCES.contains(&whole) && matches!(&*held.verb, "*" | "impersonate")
}

fn is_wildcard(held: &Permission) -> bool {
    let mut words = [&held.api_group, &held.resource].into_iter().flatten().chain([&held.verb]);
    words.any(|word| word.starts_with('*'))
}

/// The permissions that one rule gives to the subjects in the log.
#[derive(Default)]
struct ReviewedRule<'a> {
    all: Vec<Permission>,
    unused: Vec<&'a Permission>,
    /// What the log cannot speak for.
    unjudged: Vec<Permission>,
    /// Each verb on each resource that was used.
    used: Vec<(Permission, &'a Requests)>,
    has_used_wildcard: bool,
    /// The other subjects that the rule serves.
    silent: BTreeSet<String>,
}

impl AuditUsage {
    /// Sentences on the permissions that the logs cannot speak for.
    pub(super) fn unjudged(&self) -> impl Iterator<Item = String> {
        let heard =
            self.granted.permissions.keys().filter(|held| self.tally.heard.contains(&held.subject));
        let (unobservable, others): (Vec<_>, Vec<_>) = heard.partition(|it| is_unobservable(it));
        let left_out = others.into_iter().filter(|held| self.is_left_out(held)).collect();
        let reasons = [
            ("they are checked without a request of their own", unobservable),
            ("this kind of log leaves their use out", left_out),
        ];
        let filled = reasons.into_iter().filter(|(_, held)| !held.is_empty());
        filled.map(|(reason, held)| format!("Not judged, since {reason}: {}.", in_words(held)))
    }

    fn is_left_out(&self, held: &Permission) -> bool {
        self.tally.omits.is_some_and(|omits| omits.hide(held))
    }

    pub(crate) fn advice(&self) -> Vec<Advice> {
        let mut advice = Vec::new();
        for (location, rule) in self.rules().iter().filter(|(_, rule)| !rule.all.is_empty()) {
            let holders: BTreeSet<String> =
                rule.all.iter().map(|held| held.subject.to_string()).collect();
            let holders = Vec::from_iter(holders).join(" and ");
            let found = [self.trimmed(rule), rule.limited_to_names(), rule.limited_to_namespace()];
            for (index, (what, mut fix, diff)) in
                (0..).zip(found).filter_map(|(i, one)| Some((i, one?)))
            {
                if let Some(role) = &rule.all[0].builtin_role {
                    fix += &format!(
                        " These are the rules of the built-in role {role}; bind one of your own."
                    );
                }
                for other in &rule.silent {
                    fix += &format!(" The rule also serves {other}, which is not in the log.");
                }
                let (location, message) = ((*location).clone(), format!("{holders} {what}"));
                advice.push(Advice { location, is_unused: index == 0, message, fix, diff });
            }
        }
        advice
    }

    fn rules(&self) -> BTreeMap<&Location, ReviewedRule<'_>> {
        let mut rules = BTreeMap::<&Location, ReviewedRule>::new();
        for (held, locations) in &self.granted.permissions {
            for location in locations {
                let rule = rules.entry(location).or_default();
                if !self.tally.heard.contains(&held.subject) {
                    rule.silent.insert(held.subject.to_string());
                    continue;
                }
                rule.all.push(held.clone());
                match self.tally.used.get(held) {
                    _ if is_unobservable(held) || self.is_left_out(held) => {
                        rule.unjudged.push(held.clone())
                    }
                    Some(actions) if actions.len() == MAX_ACTIONS => {
                        rule.unjudged.push(held.clone())
                    }
                    Some(actions) => {
                        let used = actions
                            .iter()
                            .filter_map(|(action, seen)| Some((held.intersection(action)?, seen)));
                        rule.used.extend(used);
                        rule.has_used_wildcard |= is_wildcard(held);
                    }
                    None => rule.unused.push(held),
                }
            }
        }
        rules
    }

    fn trimmed(&self, rule: &ReviewedRule) -> Option<Suggestion> {
        let used = || in_words(rule.used.iter().map(|(action, _)| action));
        let what = match rule.has_used_wildcard {
            true => format!("has a wildcard, and used only {}", used()),
            false if rule.unused.is_empty() => return None,
            false => format!("never used {}", in_words(rule.unused.iter().copied())),
        };
        let kept = rule.kept();
        let mut fix =
            String::from(if kept.is_empty() { "Remove the rule." } else { "Replace the rule." });
        fix.extend(self.caveats(rule));
        Some((what, fix, Some(replacement(&rule.all, &kept))))
    }

    /// Reasons for which the server may have checked an unused permission all the same.
    fn caveats(&self, rule: &ReviewedRule) -> impl Iterator<Item = &'static str> {
        let holder = &rule.all[0].subject;
        let actions = self.tally.used.values().flat_map(BTreeMap::keys);
        let writes = actions.filter(|action| {
            action.subject == *holder && matches!(&*action.verb, "create" | "update" | "patch")
        });
        let writes_roles = writes
            .clone()
            .any(|write| write.api_group.as_deref() == Some("rbac.authorization.k8s.io"));
        let may_set_owners =
            rule.unused.iter().filter(|held| &*held.verb == "delete").any(|held| {
                writes
                    .clone()
                    .any(|write| &*write.verb != "create" && write.resource == held.resource)
            });
        let caveats = [
            (
                writes_roles,
                " The account writes roles or bindings, and must itself hold what they grant.",
            ),
            (may_set_owners, " Changing an object's ownerReferences can need delete on it."),
            (
                rule.all.iter().any(is_wildcard),
                " A wildcard may also stand for bind, escalate, use or finalizers, which no log shows.",
            ),
            (
                self.tally
                    .omits
                    .is_some_and(|it| rule.all.iter().any(|held| it.hide_part_of(held))),
                " It also stands for requests that this kind of log leaves out, such as events.",
            ),
        ];
        caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat))
    }
}

/// What the subject did, what to do about it, and the change to the rule.
type Suggestion = (String, String, Option<String>);

impl ReviewedRule<'_> {
    fn kept(&self) -> Vec<Permission> {
        self.used.iter().map(|(action, _)| action).chain(&self.unjudged).cloned().collect()
    }

    fn limited_to_names(&self) -> Option<Suggestion> {
        let (mut named, mut others) = (Vec::new(), self.unjudged.clone());
        for (action, seen) in &self.used {
            match seen.names.get().filter(|_| action.resource_name.is_none()) {
                Some(names) => named.extend(names.iter().map(|name| Permission {
                    resource_name: Some(name.clone()),
                    ..action.clone()
                })),
                None => others.push(action.clone()),
            }
        }
        // Another subject of the same rule may need every name.
        named.retain(|narrow| !others.iter().any(|wide| wide.covers_action(narrow)));
        (!named.is_empty()).then(|| {
            let what = format!("may use every name, and used only {}", in_words(&named));
            let diff = replacement(&self.kept(), &[others, named].concat());
            (what, "Add resourceNames, if those names are fixed.".into(), Some(diff))
        })
    }

    fn limited_to_namespace(&self) -> Option<Suggestion> {
        let wide = self.used.iter().filter(|(action, _)| action.namespace.is_none());
        let each: Option<Vec<_>> = wide.clone().map(|(_, seen)| seen.namespaces.get()).collect();
        let namespaces: BTreeSet<&Name> = each?.into_iter().flatten().collect();
        let only =
            namespaces.first().filter(|_| namespaces.len() == 1 && self.unjudged.is_empty())?;
        let what =
            format!("used {} only in namespace {only}", in_words(wide.map(|(action, _)| action)));
        Some((what, format!("The rule applies cluster-wide. Move it to a Role in {only}."), None))
    }
}
