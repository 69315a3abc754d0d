use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::{Grant, Permission, Subject};
use permatrix_value::Site;

use super::Rule;
use crate::check::context::Context;
use crate::check::contract::{AppliedClause, aligned};
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;
use crate::permissions::holders::union;
use crate::rule_text::in_words;

pub const RULE: Rule = Rule {
    id: "forbidden-permission",
    summary: "Some values grant what the contract forbids",
    explanation: "A rule allows some of what a `forbid` entry of permatrix.yaml names. A wildcard \
        counts, and so does a rule that is limited to names.",
    fix: "Remove the permission, or narrow the entry with `subject`, `scope` or `when`.",
};

/// Where one rule grants one forbidden permission.
type Breach<'a> = (Cond, &'a Permission);

pub fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let mut suspects = Vec::new();
    for term in &context.contract.forbidden {
        for (site, breaches) in breaches(context, term) {
            let when = term.when & union(breaches.iter().map(|(when, _)| *when));
            let message = move |at: &Configuration| {
                let holding = breaches.iter().filter(|(when, _)| when.possibly().holds(at));
                let held: Vec<&Permission> = holding.map(|(_, held)| *held).collect();
                let first = held.first().copied().unwrap_or(breaches[0].1);
                let place =
                    first.namespace.as_ref().map_or("cluster-wide".into(), |it| format!("in {it}"));
                let what = in_words(held.into_iter().filter(|held| held.subject == first.subject));
                format!(
                    "{} is granted {what} {place}, which is forbidden ({})",
                    first.subject,
                    term.clause.citation()
                )
            };
            let cause = in_words(&term.clause.actions);
            // What may be granted is not proven absent.
            let undecided = when.possibly() - when.surely();
            let maybe = format!(
                "this rule may grant {cause}, which is forbidden ({})",
                term.clause.citation()
            );
            suspects
                .push(Suspect::saying(Severity::Warning, undecided, site, maybe).because(&cause));
            suspects.push(Suspect::new(Severity::Error, when, site, message).because(cause));
        }
    }
    suspects.into_iter().map(|suspect| Suspect { breaks_contract: true, ..suspect }).collect()
}

fn breaches<'a>(
    context: &'a Context<'a>,
    term: &'a AppliedClause<'a>,
) -> BTreeMap<Site, Vec<Breach<'a>>> {
    let mut breaches = BTreeMap::<Site, Vec<Breach>>::new();
    let mut add = |held: &'a Permission, grant: &Grant, holder: &Subject, as_holder: Cond| {
        let overlaps = |action| held.intersection(&aligned(action, held)).is_some();
        if term.clause.scope.is_reached_by(held, holder) && term.clause.actions.iter().any(overlaps)
        {
            for way in &grant.ways {
                breaches.entry(way.site).or_default().push((way.when & as_holder, held));
            }
        }
    };
    if term.clause.is_about_anyone() {
        let all = context.model.facts.permissions.iter();
        all.for_each(|(held, grant)| add(held, grant, &held.subject, Cond::TRUE));
    } else {
        let own = context.contract.principals_of(term).flat_map(|principal| &principal.held);
        own.for_each(|held| add(held.permission, held.grant, held.identity, held.as_identity));
    }
    breaches
}
