//! Permissions that lead to more than they seem to. `permatrix_rbac` has the table.

mod constraints;

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::{Cond, Configuration};
use permatrix_rbac::{
    Exposure, Permission, RISKS, Reach, Risk, Way, label_risks, qualified, risks, verb_order,
};
use permatrix_value::{FileId, Site};
use rustc_hash::FxHashMap;

use super::Rule;
use crate::check::context::Context;
use crate::check::finding::{Rating, Severity};
use crate::check::suspect::{Suspect, title};

pub(super) use constraints::notes;

/// It includes nearly every other risk, and those would only repeat it.
const EVERYTHING: &str = "cluster-admin";

type RiskyWays<'a> = Vec<(&'a Permission, &'a Way)>;

pub(super) fn rule(risk: &Risk) -> Rule {
    Rule {
        id: risk.id,
        summary: risk.title,
        explanation: risk.why,
        fix: "Narrow the rule to a namespace or to names, put it behind a value, or ignore it with a reason.",
    }
}

pub(super) fn find<'a>(context: &'a Context<'a>) -> Vec<(Rule, Vec<Suspect<'a>>)> {
    let mut found = BTreeMap::<&str, Vec<Suspect>>::new();
    for ((id, ..), (exposure, granted)) in risky_lines(context) {
        found.entry(id).or_default().push(of_line(exposure, granted));
    }
    for role in &context.model.objects.roles {
        for label in &role.policy.labels {
            for value in &label.value.words {
                for risk in label_risks(&label.key.text, &value.text) {
                    let key = &label.key.text;
                    let message = move |at: &_| format!("{} has {key}", title(&role.meta, at));
                    let exposure = Exposure { risk, reach: Reach::ClusterWide };
                    let suspect = rated(exposure, value.when, label.key.site, message);
                    found.entry(risk.id).or_default().push(suspect);
                }
            }
        }
    }
    for (exposure, suspect) in constraints::find(context) {
        found.entry(exposure.risk.id).or_default().push(suspect);
    }
    RISKS.iter().filter_map(|risk| Some((rule(risk), found.remove(risk.id)?))).collect()
}

fn scope(held: &Permission) -> String {
    held.namespace.as_ref().map_or("cluster-wide".into(), |it| format!("in {it}"))
}

/// What each rule grants of each risk, at each reach. A role that nothing binds grants nothing.
fn risky_lines<'a>(
    context: &Context<'a>,
) -> BTreeMap<(&'static str, FileId, u32, Reach), (Exposure, RiskyWays<'a>)> {
    let mut lines = BTreeMap::new();
    let mut known = FxHashMap::<_, Vec<Exposure>>::default();
    let permissions = context.model.facts.permissions.iter();
    for (held, grant) in permissions.filter(|(held, _)| !held.subject.is_unbound_role()) {
        // The many names that an account can have all carry the same risks.
        let holder = Some(&held.subject).filter(|subject| subject.namespace.is_none());
        let target = (&held.api_group, &held.resource, &held.resource_name, &held.non_resource_url);
        let exposures =
            known.entry((holder, &held.namespace, target, &held.verb)).or_insert_with(|| {
                let mut exposures = risks(held);
                if holder.is_none() && exposures.iter().any(|it| it.risk.id == EVERYTHING) {
                    exposures.retain(|it| it.risk.id == EVERYTHING);
                }
                exposures
            });
        for (exposure, way) in
            exposures.iter().flat_map(|it| grant.ways.iter().map(move |way| (it, way)))
        {
            let key = (exposure.risk.id, way.site.file, way.site.line, exposure.reach);
            lines.entry(key).or_insert_with(|| (*exposure, RiskyWays::new())).1.push((held, way));
        }
    }
    lines
}

fn of_line(exposure: Exposure, granted: RiskyWays<'_>) -> Suspect<'_> {
    let conds: BTreeSet<Cond> = granted.iter().map(|(_, way)| way.when).collect();
    let (verbs, targets) = actions(granted.iter().map(|(held, _)| *held));
    let site = granted[0].1.site;
    let message = move |at: &Configuration| {
        let here = granted.iter().filter(|(_, way)| way.when.holds(at));
        let (first, _) = here.clone().next().unwrap_or(&granted[0]);
        let alike = here.map(|(held, _)| *held).filter(|held| held.subject == first.subject);
        let (verbs, targets) = actions(alike.chain([*first]));
        let names = if exposure.reach == Reach::Named { " by name" } else { "" };
        format!("{} may {verbs} {targets}{names} {}", first.subject, scope(first))
    };
    let cause = format!("{verbs} {targets} {:?}", exposure.reach);
    rated(exposure, Cond::any(conds), site, message).because(cause)
}

/// The verbs, and what they are used on.
fn actions<'a>(permissions: impl Iterator<Item = &'a Permission>) -> (String, String) {
    let (mut verbs, mut targets) = (BTreeSet::new(), BTreeSet::new());
    for held in permissions {
        verbs.insert(&*held.verb);
        targets.insert((
            held.api_group.as_deref(),
            held.resource.as_ref().or(held.non_resource_url.as_ref()),
        ));
    }
    let mut verbs = Vec::from_iter(verbs);
    verbs.sort_by_key(|verb| verb_order(verb));
    let targets =
        targets.into_iter().filter_map(|(group, it)| Some(qualified(group.unwrap_or(""), it?)));
    (verbs.join(", "), targets.collect::<Vec<_>>().join(", "))
}

/// A risk is never an error: the chart may well need the permission.
fn rated<'a>(
    exposure: Exposure,
    when: Cond,
    site: Site,
    message: impl Fn(&Configuration) -> String + 'a,
) -> Suspect<'a> {
    let (level, reach) = exposure.rank();
    let is_high = level >= permatrix_rbac::RiskLevel::High;
    let severity = if is_high { Severity::Warning } else { Severity::Note };
    Suspect { risk: Some(Rating { level, reach }), ..Suspect::new(severity, when, site, message) }
}
