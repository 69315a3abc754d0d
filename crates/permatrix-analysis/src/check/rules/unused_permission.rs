use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::Permission;
use permatrix_value::Site;

use super::Rule;
use crate::check::context::Context;
use crate::check::contract::aligned;
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;
use crate::permissions::holders::{Held, union};
use crate::rule_text::{in_words, replacement};

pub const RULE: Rule = Rule {
    id: "unused-permission",
    summary: "A rule allows more than the program needs or uses",
    explanation: "No rule of the --needs files asks for the permission, or no request in the \
        --audit-log used it. A log also shows rules that could be limited to names or to one \
        namespace. Unused during one period is not proof of unneeded.",
    fix: "Narrow the rule as shown, or add the permission to the needs.",
};

/// What one rule gives to the accounts whose needs are known.
#[derive(Default)]
struct RuleUse {
    granted: BTreeSet<Permission>,
    needed: BTreeSet<Permission>,
    surplus: BTreeMap<Permission, Vec<Cond>>,
    holders: BTreeSet<String>,
}

pub fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let unneeded = shares(context).into_iter().filter_map(|(site, share)| share.suspect(site));
    unneeded.chain(unused(context)).collect()
}

fn shares(context: &Context) -> BTreeMap<Site, RuleUse> {
    let contract = context.contract;
    let mut shares = BTreeMap::<Site, RuleUse>::new();
    for index in contract.needed.iter().flat_map(|term| &term.principals).collect::<BTreeSet<_>>() {
        let principal = &contract.principals[*index];
        // What the contract requires is needed too.
        let terms = contract.needed.iter().chain(&contract.required);
        let own = terms.filter(|term| {
            contract.principals_of(term).any(|it| it.holder.usual == principal.holder.usual)
        });
        let needs: Vec<&Permission> = own.flat_map(|term| &term.clause.actions).collect();
        let mut judged = BTreeMap::<Permission, Vec<Permission>>::new();
        let own = principal.held.iter().filter(|held| held.permission.subject == *held.identity);
        let is_made_up = |held: &Held| {
            held.permission.resource_name.is_some()
                && rests_on_placeholder(context, held.grant.when)
        };
        let mut own: Vec<(bool, &Held)> = own.map(|held| (is_made_up(held), held)).collect();
        // The usual name in a rule stands for all that the values can make of it.
        own.sort_by_key(|(is_made_up, _)| *is_made_up);
        for (is_made_up, held) in own {
            let action = held.permission.bare();
            let needed = judged.entry(action.clone()).or_insert_with_key(|action| {
                needs
                    .iter()
                    .filter_map(|need| action.intersection(&aligned(need, action)))
                    .collect()
            });
            for way in held.grant.ways.iter().filter(|way| principal.is_own(way)) {
                let share = shares.entry(way.site).or_default();
                share.holders.insert(principal.holder.usual.to_string());
                if !(is_made_up && share.has_other_name_for(&action)) {
                    share.granted.insert(action.clone());
                    share.needed.extend(needed.iter().cloned());
                    share
                        .surplus
                        .entry(action.clone())
                        .or_default()
                        .push(way.when & held.as_identity);
                }
            }
        }
    }
    shares
}

/// Whether a name in a rule is only there because of a made-up value.
fn rests_on_placeholder(context: &Context, when: Cond) -> bool {
    let simplest = context.space.simplest(when).unwrap_or_default();
    simplest.iter().any(|(dimension, choice)| {
        context.space.axis(*dimension).is_some_and(|axis| axis.choices[*choice].is_placeholder)
    })
}

impl RuleUse {
    fn has_other_name_for(&self, action: &Permission) -> bool {
        let is_alike =
            |other: &Permission| other.verb == action.verb && other.resource == action.resource;
        !self.granted.contains(action) && self.granted.iter().any(is_alike)
    }

    fn suspect<'a>(mut self, site: Site) -> Option<Suspect<'a>> {
        self.surplus.retain(|action, _| !self.needed.contains(action));
        let when = union(self.surplus.values().flatten().copied());
        let holders = Vec::from_iter(self.holders).join(" and ");
        let surplus = in_words(self.surplus.keys());
        let is_too_wide =
            |wide: &Permission| self.needed.iter().any(|need| wide.covers_action(need));
        let message = match self.surplus.keys().any(is_too_wide) {
            true => {
                format!("{holders} is granted {surplus}, and needs only {}", in_words(&self.needed))
            }
            false => format!("{holders} is granted {surplus}, and does not need it"),
        };
        let diff = Some(replacement(&Vec::from_iter(self.granted), &Vec::from_iter(self.needed)));
        let suspect = Suspect::saying(Severity::Warning, when, site, message).because(surplus);
        (!when.is_false()).then_some(Suspect { diff, ..suspect })
    }
}

/// A log speaks of one configuration: the user's values, and the defaults for the rest.
fn unused<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let Some(usage) = &context.contract.terms.usage else { return Vec::new() };
    let ways = context.model.facts.permissions.values().flat_map(|grant| &grant.ways);
    let sites: BTreeSet<(Site, Cond)> = ways.map(|way| (way.site, way.when.possibly())).collect();
    let installed = sites.into_iter().filter(|(_, when)| when.holds(&Configuration::new()));
    let rules: BTreeMap<_, _> =
        installed.map(|rule| (context.model.locate(rule.0), rule)).collect();
    let suspects = usage.advice().into_iter().map(|advice| {
        let (site, when) =
            rules.get(&advice.location).copied().unwrap_or((Site::default(), Cond::TRUE));
        let severity = if advice.is_unused { Severity::Warning } else { Severity::Note };
        let suspect = Suspect::saying(severity, when, site, advice.message);
        Suspect { fix: Some(advice.fix), diff: advice.diff, ..suspect }
    });
    suspects.collect()
}
