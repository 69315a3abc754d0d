//! Which permissions the user wants to see.

use std::collections::BTreeSet;

use permatrix_explore::{Error, Result};
use permatrix_rbac::{Catalogue, Permission, Resource, ResourceTarget, Subject};

use super::ChartAnalysis;
use crate::pods::{Workload, WorkloadName};

pub struct Filter {
    subjects: Vec<String>,
    targets: Vec<ResourceTarget>,
    verbs: Vec<String>,
}

fn none_or_any<T>(wanted: &[T], matches: impl Fn(&T) -> bool) -> bool {
    wanted.is_empty() || wanted.iter().any(matches)
}

impl Filter {
    /// Each list is as the user typed it. An empty one admits everything.
    pub fn new(
        analysis: &ChartAnalysis,
        subjects: &[String],
        resources: &[String],
        verbs: &[String],
    ) -> Result<Filter> {
        Filter::resolved(subjects, resources, verbs, |typed| analysis.targets(typed))
    }

    /// For these permissions, whose resources count as known.
    pub fn among<'p>(
        permissions: impl Iterator<Item = &'p Permission> + Clone,
        [subjects, resources, verbs]: [&[String]; 3],
    ) -> Result<Filter> {
        let targets =
            |typed: &str| targets(Catalogue::kubernetes().clone(), permissions.clone(), typed);
        Filter::resolved(subjects, resources, verbs, targets)
    }

    fn resolved(
        subjects: &[String],
        resources: &[String],
        verbs: &[String],
        targets: impl Fn(&str) -> Result<Vec<ResourceTarget>>,
    ) -> Result<Filter> {
        let targets = resources.iter().map(|typed| targets(typed));
        let lowercase = |words: &[String]| words.iter().map(|word| word.to_lowercase()).collect();
        Ok(Filter {
            subjects: lowercase(subjects),
            targets: targets.collect::<Result<Vec<_>>>()?.concat(),
            verbs: lowercase(verbs),
        })
    }

    pub fn names_actions(&self) -> bool {
        !self.targets.is_empty() || !self.verbs.is_empty()
    }

    pub fn admits_subject(&self, subject: &Subject) -> bool {
        none_or_any(&self.subjects, |it| subject.to_string().to_lowercase().contains(it))
    }

    /// By its own name, or by that of its account.
    pub fn admits_workload(&self, name: &WorkloadName, workload: &Workload) -> bool {
        none_or_any(&self.subjects, |it| name.to_string().to_lowercase().contains(it))
            || workload.accounts.keys().any(|account| self.admits_subject(account))
    }

    pub fn admits(&self, held: &Permission) -> bool {
        none_or_any(&self.verbs, |verb| *held.verb == **verb || &*held.verb == "*")
            && self.admits_subject(&held.subject)
            && none_or_any(&self.targets, |target| {
                let whole = held.resource.as_deref().and_then(|it| it.split_once('/'));
                let whole = whole.filter(|(whole, _)| *whole != "*").map(|(whole, _)| whole.into());
                held.reaches(&held.verb, target)
                    || Permission { resource: whole, ..held.clone() }.reaches(&held.verb, target)
            })
    }
}

/// What a resource means as kubectl spells it, counting those that the permissions name.
pub(super) fn targets<'p>(
    mut catalogue: Catalogue,
    permissions: impl Iterator<Item = &'p Permission>,
    typed: &str,
) -> Result<Vec<ResourceTarget>> {
    let named: BTreeSet<(&str, &str)> = permissions
        .filter_map(|held| Some((held.api_group.as_deref()?, held.resource.as_deref()?)))
        .filter(|(group, resource)| *group != "*" && !resource.starts_with('*'))
        .collect();
    for (group, resource) in named {
        let (plural, part) = resource.split_once('/').unzip();
        let mut custom = Resource::custom(group, plural.unwrap_or(resource));
        custom.subresources.extend(part.map(|part| (part.to_owned(), Vec::new())));
        catalogue.add(custom);
    }
    catalogue.targets(typed).map_err(Error::invalid)
}
