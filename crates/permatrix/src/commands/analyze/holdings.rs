//! What each subject holds in each place, under the names that people know.

use std::collections::{BTreeMap, HashMap};

use permatrix_analysis::Renames;
use permatrix_cond::Cond;
use permatrix_rbac::{Coverage, Permission};

use super::filter::Filter;
use crate::output;
use crate::study::Study;

/// The permissions of one subject, cluster-wide or in one namespace.
pub struct Holding {
    pub heading: String,
    pub permissions: Vec<(Permission, Cond)>,
}

/// Leaves out a permission that never comes without a wider one, unless `keeps_covered`.
pub fn holdings(
    study: &Study,
    renames: &Renames,
    filter: &Filter,
    keeps_covered: bool,
) -> Vec<Holding> {
    let mut stand_ins = HashMap::new();
    let mut shown = BTreeMap::<Permission, Cond>::new();
    for (held, grant) in &renames.permissions {
        let stand_ins =
            stand_ins.entry(grant.when).or_insert_with(|| study.space.stand_ins(grant.when));
        *shown.entry(stand_ins.explain(held)).or_insert(Cond::FALSE) |= grant.when;
    }
    let own = shown.iter().filter(|(held, _)| held.builtin_role.is_none());
    let coverage: Coverage<'_> = own.map(|(held, when)| (held, *when)).collect();
    let is_covered = |held: &Permission, when: Cond| {
        let wider = coverage.covering(held).filter(|(other, _)| !held.covers(other));
        let wider = Cond::any(wider.map(|(_, when)| when));
        held.builtin_role.is_none() && !wider.is_false() && study.is_never(when - wider)
    };
    let mut holdings = BTreeMap::<_, Holding>::new();
    for (held, &when) in shown.iter().filter(|(held, _)| filter.admits(held)) {
        if keeps_covered || !is_covered(held, when) {
            let key = (held.subject.is_unbound_role(), &held.subject, &held.namespace);
            let holding = holdings.entry(key).or_insert_with(|| Holding {
                heading: output::holder(&held.subject, &held.namespace),
                permissions: Vec::new(),
            });
            holding.permissions.push((held.clone(), when));
        }
    }
    holdings.into_values().collect()
}
