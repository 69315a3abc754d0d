//! Which rule gives a permission under which condition, and for what reason.

use std::collections::BTreeMap;
use std::collections::BTreeSet;

use permatrix_cond::Cond;
use permatrix_explore::Location;
use permatrix_rbac::Permission;

use super::Study;
use crate::permissions::{Renames, reason_above};

/// One rule's share in a permission.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Share {
    pub location: Location,
    pub reason: String,
    pub when: Cond,
}

impl Study<'_> {
    /// Rules with one reason, or with none, share a row and so a condition.
    pub fn shares<'a>(&self, renames: &'a Renames) -> Vec<(&'a Permission, Share)> {
        let mut reasons = BTreeMap::<_, String>::new();
        let mut shares = Vec::new();
        for (permission, grant) in &renames.permissions {
            let mut by_reason = BTreeMap::<String, Share>::new();
            for way in grant.ways.iter().filter(|way| way.when.intersects(renames.care)) {
                let (file, line) = (way.site.file, way.site.line);
                let read = || reason_above(self.world.sources.get(file), line).unwrap_or_default();
                let reason = reasons.entry((file, line)).or_insert_with(read);
                let new = || Share {
                    location: self.world.locate(way.site),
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
