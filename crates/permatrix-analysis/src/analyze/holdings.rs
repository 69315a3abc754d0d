//! What each subject holds in each place, under the names that people know.

use std::collections::{BTreeMap, HashMap};

use permatrix_cond::Cond;
use permatrix_rbac::{Coverage, Permission, Way};

use super::ChartAnalysis;
use super::filter::Filter;
use crate::permissions::{UsualNames, explained};

/// A condition with more tests is told rule by rule, if several rules make it up.
const MAX_JOINED_TESTS: usize = 7;

/// The permissions of one subject, cluster-wide or in one namespace.
pub struct Holding {
    pub heading: String,
    pub permissions: Vec<HeldPermission>,
}

pub struct HeldPermission {
    pub permission: Permission,
    pub when: Cond,
    /// Conditions that are easier to read, and together say where it is granted and not covered.
    pub cases: Vec<Cond>,
}

/// Leaves out a permission that never comes without a wider one, unless `keeps_covered`.
pub fn holdings(
    analysis: &ChartAnalysis,
    usual_names: &UsualNames,
    filter: &Filter,
    keeps_covered: bool,
) -> Vec<Holding> {
    let mut labels = HashMap::new();
    let mut shown = BTreeMap::<Permission, (Cond, Vec<&Way>)>::new();
    for (held, grant) in &usual_names.permissions {
        let labels = labels.entry(grant.when).or_insert_with(|| analysis.space.labels(grant.when));
        let (when, ways) =
            shown.entry(explained(labels, held)).or_insert((Cond::FALSE, Vec::new()));
        *when |= grant.when;
        ways.extend(&grant.ways);
    }
    // Of the built-in roles, whose rules are not shown, only one that allows everything hides others.
    let allows_all = |held: &Permission| {
        &*held.verb == "*"
            && held.api_group.as_deref().or(held.non_resource_url.as_deref()) == Some("*")
    };
    let own = shown.iter().filter(|(held, _)| held.builtin_role.is_none() || allows_all(held));
    let coverage: Coverage<'_> = own.map(|(held, (when, _))| (held, *when)).collect();
    let is_covered = |held: &Permission, when: Cond| {
        let wider = coverage.covering(held).filter(|(other, _)| {
            !held.covers(other) && (held.builtin_role.is_none() || other.builtin_role.is_some())
        });
        let wider = Cond::any(wider.map(|(_, when)| when.surely()));
        !wider.is_false() && analysis.is_never(when - wider)
    };
    let mut holdings = BTreeMap::<_, Holding>::new();
    for (held, &(when, ref ways)) in shown.iter().filter(|(held, _)| filter.admits(held)) {
        if keeps_covered || !is_covered(held, when) {
            let key = (held.subject.is_unbound_role(), &held.subject, &held.namespace);
            let holding = holdings.entry(key).or_insert_with(|| Holding {
                heading: held.subject.in_scope(&held.namespace),
                permissions: Vec::new(),
            });
            let mut cases = cases(analysis, when, ways);
            if !keeps_covered && cases.len() > 1 {
                cases.retain(|case| !is_covered(held, *case));
            }
            holding.permissions.push(HeldPermission { permission: held.clone(), when, cases });
        }
    }
    holdings.into_values().collect()
}

fn cases(analysis: &ChartAnalysis, when: Cond, ways: &[&Way]) -> Vec<Cond> {
    if analysis.space.phrase(when, analysis.care).tests() <= MAX_JOINED_TESTS {
        return vec![when];
    }
    let mut rules = BTreeMap::<_, Vec<Cond>>::new();
    ways.iter()
        .for_each(|way| rules.entry((way.site.file, way.site.line)).or_default().push(way.when));
    let mut cases: Vec<Cond> = Vec::new();
    for case in rules.into_values().map(Cond::any).filter(|case| !analysis.is_never(*case)) {
        if !cases.iter().any(|known| case.implies(*known)) {
            cases.retain(|known| !known.implies(case));
            cases.push(case);
        }
    }
    cases
}
