//! Which permissions the user wants to see.

use crate::pods::{Workload, WorkloadName};
use permatrix_explore::Result;
use permatrix_rbac::{Permission, ResourceTarget, Subject};

use super::ChartAnalysis;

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
        let targets = resources.iter().map(|typed| analysis.targets(typed));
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
