//! Which rule gives a permission under which condition, and for what reason.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_explore::Location;
use permatrix_rbac::Permission;

use super::ChartAnalysis;
use crate::permissions::{UsualNames, reason_above};

/// One rule's share in a permission.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleShare {
    pub location: Location,
    pub reason: String,
    pub when: Cond,
}

impl ChartAnalysis<'_> {
    /// Rules with one reason, or with none, share a row and so a condition.
    pub fn shares<'a>(&self, usual_names: &'a UsualNames) -> Vec<(&'a Permission, RuleShare)> {
        let mut reasons = BTreeMap::<_, String>::new();
        let mut shares = Vec::new();
        for (permission, grant) in &usual_names.permissions {
            let mut by_reason = BTreeMap::<String, RuleShare>::new();
            for way in grant.ways.iter().filter(|way| way.when.intersects(usual_names.care)) {
                let (file, line) = (way.site.file, way.site.line);
                let read = || reason_above(self.model.sources.get(file), line).unwrap_or_default();
                let reason = reasons.entry((file, line)).or_insert_with(read);
                let new = || RuleShare {
                    location: self.model.locate(way.site),
                    reason: reason.clone(),
                    when: Cond::FALSE,
                };
                by_reason.entry(reason.clone()).or_insert_with(new).when |= way.when;
            }
            shares.extend(by_reason.into_values().map(|share| (permission, share)));
        }
        // A role that some values leave unbound need not be explained twice.
        let is_bound = |permission: &Permission| !permission.subject.is_unbound_role();
        let bound = shares.iter().filter(|(permission, _)| is_bound(permission));
        let explained: BTreeSet<_> =
            bound.map(|(held, share)| (held.bare(), share.location.clone())).collect();
        shares.retain(|(held, share)| {
            is_bound(held) || !explained.contains(&(held.bare(), share.location.clone()))
        });
        shares
    }
}
