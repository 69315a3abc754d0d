//! New rules that a broader one makes pointless.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_cond::Cond;
use permatrix_rbac::{Permission, Way, qualified};

use crate::diff::pair::{Pair, View};
use crate::diff::{Note, Topic};

pub(super) fn rules_without_effect(pair: &Pair<'_>, [old, new]: &[View<'_>; 2]) -> Vec<Note> {
    let mut rules = BTreeMap::<_, Vec<(&Permission, &Way)>>::new();
    for (held, grant) in &new.usual_names.permissions {
        for way in grant.ways.iter().filter(|way| way.role.is_some()) {
            rules.entry((way.site.file, way.site.line)).or_default().push((held, way));
        }
    }
    let notes = rules.values().filter_map(|granted| {
        let (_, way) =
            granted.iter().find(|(held, _)| !old.usual_names.permissions.contains_key(held))?;
        let mut broader = None;
        for &(held, own) in granted {
            let others = new.usual_coverage.covering(held).filter(|(other, _)| !held.covers(other));
            let mut ways: Vec<&Way> =
                others.flat_map(|(other, _)| &new.usual_names.permissions[other].ways).collect();
            ways.retain(|other| other.site != own.site && other.when.intersects(own.when));
            let covered =
                Cond::any(ways.iter().map(|way| way.when)) & old.usual_coverage.allowed(held);
            if pair.occurs(own.when - covered) {
                return None;
            }
            broader = broader.or(ways.first().map(|way| way.site));
        }
        let targets: BTreeSet<String> = (granted.iter())
            .map(|(held, _)| match &held.non_resource_url {
                Some(url) => url.to_string(),
                None => qualified(
                    held.api_group.as_deref().unwrap_or(""),
                    held.resource.as_deref().unwrap_or(""),
                ),
            })
            .collect();
        let message = format!(
            "The new rule on {} has no effect, because a broader rule still allows all of it.",
            Vec::from_iter(targets).join(", ")
        );
        let note = Note::new(Topic::NoEffect, message, Some(new.model.locate(way.site)));
        Some(Note { related: Some(new.model.locate(broader?)), ..note })
    });
    notes.collect()
}
