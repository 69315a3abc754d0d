mod evident;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::{Permission, Way};
use permatrix_value::Site;

use super::Rule;
use crate::check::context::Context;
use crate::check::contract::{AppliedClause, ClauseScope, Principal, allows, is_cluster_scoped};
use crate::check::finding::Severity;
use crate::check::suspect::Suspect;
use crate::permissions::collisions::Collisions;
use crate::permissions::holders::union;
use crate::rule_text::{in_words, replacement};

pub const RULE: Rule = Rule {
    id: "missing-permission",
    summary: "The program needs a permission that some values do not grant",
    explanation: "A container elects a leader or calls kubectl without the permissions for that, a \
        `require` entry of permatrix.yaml or a rule of a --needs file is not met, or an --audit-log shows \
        a denied request. A requirement applies where its workload is rendered and the chart binds the \
        workload's account to a role of its own.",
    fix: "Grant it under these values too, or say in the contract's `when` where it is needed.",
};

pub fn find<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let contract = context.contract;
    let mut suspects = denied(context);
    suspects.extend(evident::unmet(context));
    if contract.required.is_empty() && contract.needed.is_empty() {
        return suspects;
    }
    let collisions = Collisions::new(context.space, context.model);
    let allowed = |principal: &Principal, action: &Permission, scope: &ClauseScope| {
        principal.allowed(action, scope, context.catalogue())
    };
    for term in &contract.required {
        let scope = &term.clause.scope;
        let met = |principal: &Principal, action: &Permission| match term.clause.is_about_anyone() {
            true => {
                union(contract.principals_of(term).map(|anyone| allowed(anyone, action, scope)))
            }
            false => allowed(principal, action, scope),
        };
        suspects.extend(unmet(context, &collisions, term, scope, Severity::Error, met));
    }
    for term in &contract.needed {
        let anywhere = |principal: &Principal, action: &Permission| {
            allowed(principal, action, &ClauseScope::Anywhere)
        };
        let met = |principal: &Principal, action: &Permission| match anywhere(principal, action) {
            granted if term.is_optional && !granted.is_false() => Cond::TRUE,
            granted => granted,
        };
        suspects.extend(unmet(
            context,
            &collisions,
            term,
            &ClauseScope::Anywhere,
            Severity::Error,
            met,
        ));
        // Generators write a ClusterRole even for a program that can be confined to a namespace.
        if term.clause.scope == ClauseScope::Cluster {
            let unconfined = |principal: &Principal, action: &Permission| {
                allowed(principal, action, &ClauseScope::Cluster) | !anywhere(principal, action)
            };
            suspects.extend(unmet(
                context,
                &collisions,
                term,
                &ClauseScope::Cluster,
                Severity::Warning,
                unconfined,
            ));
        }
    }
    suspects
}

/// The actions that go missing together are one finding, however many workloads miss them.
fn unmet<'a>(
    context: &'a Context<'a>,
    collisions: &Collisions,
    term: &'a AppliedClause<'a>,
    scope: &ClauseScope,
    severity: Severity,
    met: impl Fn(&Principal, &Permission) -> Cond,
) -> Vec<Suspect<'a>> {
    let principals: Vec<&Principal> = context.contract.principals_of(term).collect();
    let mut groups = BTreeMap::<Vec<Cond>, Vec<&Permission>>::new();
    for action in &term.clause.actions {
        let gaps = principals
            .iter()
            .map(|principal| (term.when & principal.managed) - met(principal, action));
        groups.entry(gaps.collect()).or_default().push(action);
    }
    let place = match scope {
        ClauseScope::Anywhere => String::new(),
        ClauseScope::Cluster => " cluster-wide".into(),
        ClauseScope::OwnNamespace => " in its namespace".into(),
        ClauseScope::Namespace(namespace) => format!(" in namespace {namespace}"),
    };
    let mut suspects = Vec::new();
    for (gaps, actions) in groups {
        let lacking = || principals.iter().zip(&gaps).filter(|(_, gap)| !gap.is_false());
        let Some((first, _)) = lacking().next() else { continue };
        let what = format!("{}{place}", in_words(actions.iter().copied()));
        // The rule that grants it under other values is the likeliest to be at fault, unless those
        // only give its role the name of the account's.
        let ways = first.granting(actions[0]).flat_map(|held| &held.grant.ways);
        let mut own = ways.filter(|way| first.is_own(way) && !collisions.is_crossed(way));
        let rule = own.next().map(|way| way.site);
        for (&principal, gap) in lacking() {
            let message =
                format!("{} lacks {what} ({})", principal.holder.label(), term.clause.citation());
            let mut suspect =
                Suspect::saying(severity, *gap, rule.unwrap_or(first.holder.site), message);
            let added: Vec<Permission> = actions.iter().copied().cloned().collect();
            suspect.diff = rule.is_none().then(|| replacement(&[], &added));
            suspect.breaks_contract = true;
            if rule.is_none() {
                let (action, scope) = (actions[0], scope.clone());
                suspect = suspect.blaming("needs it", move |at| {
                    let site = role_for(context, principal, term, action, &scope, at)?;
                    Some(context.place(site, ""))
                });
            }
            suspects.push(suspect.because(&what).see(principal.holder.site, "needs it"));
        }
    }
    suspects
}

/// The principal's role that should have an action in one configuration, if any could grant it there.
fn role_for(
    context: &Context,
    principal: &Principal,
    term: &AppliedClause,
    action: &Permission,
    scope: &ClauseScope,
    at: &Configuration,
) -> Option<Site> {
    let is_wide = action.resource.is_none() || is_cluster_scoped(action, context.catalogue());
    let scope = if is_wide { &ClauseScope::Cluster } else { scope };
    let reaching = principal.held.iter().filter(|held| {
        held.as_identity.possibly().holds(at) && scope.is_reached_by(held.permission, held.identity)
    });
    let ways = reaching.flat_map(|held| held.grant.ways.iter().map(|way| (held.permission, way)));
    let own = ways.filter(|(_, way)| way.when.possibly().holds(at) && principal.is_own(way));
    let peers: Vec<&Permission> = term.role.iter().flat_map(|clause| &clause.actions).collect();
    likeliest_role(own, action, &peers)
}

/// The role that has the most of an action's peers, then its resource, then its group, then the most
/// of anything. A binding stands for a role that is built in.
fn likeliest_role<'p>(
    granted: impl Iterator<Item = (&'p Permission, &'p Way)>,
    action: &Permission,
    peers: &[&Permission],
) -> Option<Site> {
    let mut roles = BTreeMap::<_, Vec<&Permission>>::new();
    for (held, way) in granted {
        let link = way.role.or(way.binding);
        roles.entry((way.role.is_some(), link?.site)).or_default().push(held);
    }
    let likeliest = roles.into_iter().max_by_key(|&((is_own, site), ref held)| {
        let shared = peers.iter().filter(|peer| held.iter().any(|it| allows(it, peer))).count();
        let mut of_group = held.iter().filter(|it| it.api_group == action.api_group);
        let has_resource = of_group.clone().any(|it| it.resource == action.resource);
        (is_own, shared, has_resource, of_group.next().is_some(), held.len(), Reverse(site))
    });
    likeliest.map(|((_, site), _)| site)
}

fn denied<'a>(context: &'a Context<'a>) -> Vec<Suspect<'a>> {
    let Some(usage) = &context.contract.terms.usage else { return Vec::new() };
    let (model, coverage) = (context.model, context.coverage());
    let renders = !model.facts_scope().fails;
    let mut suspects = Vec::new();
    for (action, seen) in usage.denied() {
        let requests = seen.requests(action);
        let granted = Cond::all(requests.iter().map(|request| coverage.allowed(request))) & renders;
        let (severity, fix) = match granted {
            Cond::FALSE => {
                (Severity::Warning, "Add the rule, if the program should do that.".into())
            }
            _ if granted.holds(&Configuration::new()) => (
                Severity::Note,
                "These values grant it. The cluster had other roles at the time.".into(),
            ),
            _ => (
                Severity::Warning,
                format!("The chart grants it when {}.", context.space.phrase(granted, renders)),
            ),
        };
        let namespaces = seen
            .namespaces
            .get()
            .map(|all| Vec::from_iter(all.iter().map(|one| &**one)).join(", "));
        let place = namespaces.map(|namespaces| format!(" in {namespaces}")).unwrap_or_default();
        let message = format!("{} was denied {}{place}", action.subject, in_words(&requests));
        let own = model.facts.permissions.iter().filter(|(held, _)| held.subject == action.subject);
        let ways = own.flat_map(|(held, grant)| grant.ways.iter().map(move |way| (held, way)));
        let fitting = ways.clone().filter(|(held, way)| {
            let reaches =
                |it: &Permission| held.namespace.is_none() || held.namespace == it.namespace;
            way.when.possibly().holds(&Configuration::new()) && requests.iter().all(reaches)
        });
        let role =
            likeliest_role(fitting, action, &[]).or_else(|| likeliest_role(ways, action, &[]));
        let site = role.unwrap_or_default();
        let diff = granted.is_false().then(|| replacement(&[], &requests));
        suspects.push(Suspect {
            fix: Some(fix),
            diff,
            ..Suspect::saying(severity, Cond::TRUE, site, message)
        });
    }
    suspects
}
