//! The undecided tests that only bear on what users pass in through an open input.

use std::collections::BTreeSet;

use permatrix_cond::Dimension;
use permatrix_explore::Supplied;
use permatrix_objects::{Field, Name};
use permatrix_rbac::{Grants, Objects, Permission, Way};

/// An open input can name any resource, so a test of it that only decides how a made-up one is spelt adds no
/// doubt. It is taken as it was computed.
pub(super) fn settle_tests(objects: &Objects, grants: &mut Grants, supplied: Supplied<'_>) {
    let Supplied { tests: all, is_made_up } = supplied;
    let mut tests = BTreeSet::from_iter(all.iter().copied());
    let ways = || {
        grants.permissions.iter().flat_map(|(held, it)| it.ways.iter().map(move |it| (held, it)))
    };
    let mut is_supplied = |field: &Field, text: &Option<Name>| {
        let mut words = field.words.iter().filter(|word| text.as_ref() == Some(&word.text));
        words.any(&mut *is_made_up)
    };
    for (held, way) in ways().filter(|it| depends_on(it.1, &all)) {
        let role = way.role.and_then(|it| objects.roles.get(it.index));
        let is_spelling = role.and_then(|it| it.policy.rules.get(way.rule)).is_some_and(|rule| {
            let any_group = is_supplied(&rule.api_groups, &held.api_group);
            let stays = |(other, its): (&Permission, &Way)| {
                let group = if any_group { &held.api_group } else { &other.api_group };
                let (resource, api_group) = (held.resource.clone(), group.clone());
                its.site == way.site
                    && *held == Permission { resource, api_group, ..other.clone() }
                    && !its.when.at_baseline(&all).is_false()
            };
            is_supplied(&rule.resources, &held.resource) && ways().any(stays)
        });
        if !is_spelling {
            way.when.unknowns().iter().for_each(|it| _ = tests.remove(it));
        }
    }
    let settled = Vec::from_iter(tests);
    grants.permissions.retain(|_, grant| {
        if grant.ways.iter().any(|way| depends_on(way, &settled)) {
            grant.revise(|when| when.at_baseline(&settled));
            grant.ways.retain(|way| !way.when.is_false());
        }
        !grant.ways.is_empty()
    });
}

fn depends_on(way: &Way, tests: &[Dimension]) -> bool {
    way.when.unknowns().iter().any(|it| tests.contains(it))
}
