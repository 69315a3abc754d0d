//! Branches whose conditions differ only in a list's member, as one branch with a variable.

use std::collections::BTreeMap;

use permatrix_explore::Phrase;
use permatrix_rbac::Permission;

use super::lines::lines;
use super::report::Group;
use crate::output::{Brief, Relative, assignment, families};

/// A branch that has none beneath it.
pub struct Leaf<'a> {
    pub group: Group,
    pub phrase: Phrase,
    pub permissions: Vec<&'a Permission>,
}

impl Leaf<'_> {
    fn only_resource(&self) -> Option<&str> {
        let mut resources = self.permissions.iter().map(|held| held.resource.as_deref());
        resources.next()?.filter(|first| resources.all(|other| other == Some(first)))
    }
}

pub fn fold_families(leaves: Vec<Leaf<'_>>, shows_all: bool) -> Vec<Group> {
    let relatives = leaves.iter().filter(|_| !shows_all).map(|leaf| Relative {
        kin: (leaf.group.by_default, leaf.group.exact),
        condition: leaf.phrase.condition(),
        resource: leaf.only_resource(),
    });
    let found = families(&relatives.collect::<Vec<_>>());
    let mut leaves: BTreeMap<usize, Leaf> = leaves.into_iter().enumerate().collect();
    let mut groups = Vec::new();
    for family in found {
        let members = family.members.into_iter();
        let members = members.filter_map(|(index, name)| Some((name, leaves.remove(&index)?)));
        let (resources, others): (Vec<_>, Vec<_>) =
            members.partition(|(name, leaf)| leaf.only_resource() == Some(name));
        let (variable, brief) = (&family.variable, Brief::new(&family.condition));
        let head = |(_, leaf): &(String, Leaf), each: &str, lines| {
            let Group { depth, by_default, exact, .. } = leaf.group;
            let title = match depth {
                0 => format!("for {each} {variable} below, when"),
                _ => format!("and, for {each} {variable} below,"),
            };
            Group { depth, by_default, exact, ..Group::titled(title, lines) }
                .worded(&brief, depth > 0)
        };
        let held: Vec<_> = resources.iter().flat_map(|it| &it.1.permissions).copied().collect();
        groups.extend(resources.first().map(|it| head(it, "each resource", lines(&held, false))));
        let labelled = others.iter().flat_map(|(name, leaf)| {
            let mut lines = lines(&leaf.permissions, false);
            lines.iter_mut().for_each(|line| line.member = assignment(variable, name));
            lines
        });
        groups.extend(others.first().map(|it| head(it, "each", labelled.collect())));
    }
    groups.into_iter().chain(leaves.into_values().map(|leaf| leaf.group)).collect()
}
