//! The undecided tests that only bear on what users pass in through an open input.

use std::collections::BTreeSet;

use permatrix_cond::Dimension;
use permatrix_rbac::{Grants, Objects, Permission, Way};
use permatrix_template::Record;

use super::survey::Knowledge;
use crate::OpenInput;

/// An open input can grant anything, so a test that decides nothing but a made-up resource of it adds no
/// doubt. It is taken as it was computed.
pub(super) fn settle_tests(
    grants: &mut Grants,
    (objects, record): (&Objects, &Record),
    open: &[OpenInput],
    knowledge: &mut Knowledge,
) {
    let outcomes = record.doubts.iter().filter_map(|doubt| doubt.outcome);
    let tests: BTreeSet<Dimension> = outcomes.flat_map(|it| it.dimensions()).collect();
    if tests.is_empty() || open.is_empty() {
        return;
    }
    let mut is_supplied = |held: &Permission, way: &Way| {
        let role = way.role.and_then(|it| objects.roles.get(it.index));
        let rule = role.and_then(|it| it.policy.rules.get(way.rule));
        let words = rule.into_iter().flat_map(|it| &it.resources.words);
        words.filter(|word| held.resource.as_ref() == Some(&word.text)).any(|word| {
            let inputs = knowledge.public_inputs(word.origin).into_iter();
            let mut paths = inputs.map(|it| knowledge.origins.path(it));
            knowledge.words.appear_in(&word.text)
                && paths.any(|path| open.iter().any(|it| it.path == path))
        })
    };
    let (mut supplied, mut others) = (BTreeSet::new(), BTreeSet::new());
    for (held, grant) in &grants.permissions {
        for way in &grant.ways {
            let doubts = way.when.doubts();
            match !doubts.is_empty() && is_supplied(held, way) {
                true => supplied.extend(doubts),
                false => others.extend(doubts),
            }
        }
    }
    let settled = Vec::from_iter(&(&supplied & &tests) - &others);
    grants.permissions.retain(|_, grant| {
        if grant.ways.iter().any(|way| way.when.doubts().iter().any(|it| settled.contains(it))) {
            grant.when = grant.when.at_baseline(&settled);
            grant.ways.iter_mut().for_each(|way| way.when = way.when.at_baseline(&settled));
            grant.ways.retain(|way| !way.when.is_false());
        }
        !grant.ways.is_empty()
    });
}
