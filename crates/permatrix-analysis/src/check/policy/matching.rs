//! Which facts an entry is about.

use permatrix_rbac::paths::Target;
use permatrix_rbac::pods::Control;
use permatrix_rbac::{Permission, Reach};

use super::entry::{Entry, Matter};
use super::facts::{Deed, Fact};
use crate::check::contract::{ClauseScope, aligned, matches_glob};
use crate::check::finding::Rating;

/// A release as the approver knows it. A part that is not known is empty.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    pub chart: String,
    pub repository: String,
    pub release: String,
    pub namespace: String,
    pub cluster: String,
    /// The file that declares it.
    pub file: String,
    /// Each of its objects has a namespace and a file of its own.
    pub is_manifests: bool,
}

/// The part of a fact that a prohibition objects to.
#[derive(Clone)]
pub enum Offence {
    Action(Permission),
    Risk(&'static str, Rating),
    Privilege(&'static Control),
    Path(Target),
}

fn admits(glob: &Option<String>, texts: &[&str]) -> bool {
    glob.as_ref().is_none_or(|glob| texts.iter().any(|text| matches_glob(glob, text)))
}

impl Identity {
    /// For plain manifests, that of one object.
    pub(super) fn narrowed(&self, file: &str, fact: Option<&Fact>) -> Identity {
        let own = fact.and_then(|it| it.subject.as_ref()?.namespace.as_deref()).unwrap_or_default();
        match self.is_manifests {
            true => Identity { file: file.into(), namespace: own.into(), ..self.clone() },
            false => self.clone(),
        }
    }
}

impl Entry {
    pub fn is_for(&self, release: &Identity) -> bool {
        let audience = &self.audience;
        admits(&audience.chart, &[&release.chart])
            && admits(&audience.repository, &[&release.repository])
            && admits(
                &audience.release,
                &[&release.release, &format!("{}/{}", release.namespace, release.release)],
            )
            && admits(&audience.namespace, &[&release.namespace])
            && admits(
                &audience.cluster,
                &[&release.cluster, release.cluster.rsplit('/').next().unwrap_or_default()],
            )
            && admits(&audience.file, &[&release.file])
    }

    pub fn is_about(&self, fact: &Fact, release: &Identity) -> bool {
        let is_named = |glob: &Option<String>, kind: &str, namespace: &str, name: &str| {
            let own = name.strip_prefix(&format!("{}-", release.release)).unwrap_or(name);
            let longer = [
                format!("{kind}/{name}"),
                format!("{namespace}/{name}"),
                format!("{kind}/{namespace}/{name}"),
                format!("{kind}/{own}"),
            ];
            admits(glob, &[name, own, &longer[0], &longer[1], &longer[2], &longer[3]])
        };
        let (subject, workload) = (&self.audience.subject, &self.audience.workload);
        self.is_for(&release.narrowed(&fact.location.file, Some(fact)))
            && (subject.is_none()
                || fact.subject.iter().any(|it| {
                    is_named(
                        subject,
                        &it.kind,
                        it.namespace.as_deref().unwrap_or_default(),
                        &it.name,
                    )
                }))
            && (workload.is_none()
                || fact
                    .workloads
                    .iter()
                    .any(|it| is_named(workload, &it.kind, &it.namespace, &it.name)))
    }

    /// What this prohibition has against a fact.
    pub fn offences(&self, fact: &Fact) -> Vec<Offence> {
        let held = if let Deed::Permission(held) = &fact.deed { Some(held) } else { None };
        let is_reached_by = |held: &Permission| match (&self.scope, &held.namespace) {
            (ClauseScope::Namespace(glob), Some(own)) => matches_glob(glob, own),
            (scope, _) => scope.is_reached_by(held, &held.subject),
        };
        let reaches = |rating: &Rating| match (&self.scope, held) {
            (ClauseScope::Cluster, _) => rating.reach == Reach::ClusterWide,
            (_, Some(held)) => is_reached_by(held),
            (ClauseScope::Namespace(glob), None) => {
                fact.workloads.iter().all(|it| matches_glob(glob, &it.namespace))
            }
            (_, None) => true,
        };
        let risks = fact.risks.iter().filter(|it| reaches(&it.1));
        let of_risk = |&(id, rating): &(&'static str, Rating)| Offence::Risk(id, rating);
        match (&self.matter, &fact.deed) {
            (Matter::Actions(actions), Deed::Permission(held)) if is_reached_by(held) => actions
                .iter()
                .filter_map(|it| held.intersection(&aligned(it, held)))
                .map(Offence::Action)
                .collect(),
            (Matter::Risk(id), _) => risks.filter(|it| it.0 == *id).map(of_risk).collect(),
            (Matter::Severity(level), _) => {
                let all = Vec::from_iter(risks.filter(|it| it.1.level >= *level));
                // It includes nearly every other risk, and those would only repeat it.
                let everything = all.iter().find(|it| it.0 == "cluster-admin");
                everything.map_or_else(
                    || all.iter().copied().map(of_risk).collect(),
                    |it| vec![of_risk(it)],
                )
            }
            (Matter::Privilege(privilege), Deed::Privilege(control, _))
                if privilege.includes(control) =>
            {
                vec![Offence::Privilege(control)]
            }
            (Matter::Path(wanted), Deed::Path(target, _)) if wanted == target => {
                vec![Offence::Path(*target)]
            }
            _ => Vec::new(),
        }
    }

    /// Whether this exception covers an offence. A scope is the most that it allows.
    pub fn covers(&self, offence: &Offence, fact: &Fact) -> bool {
        let held = if let Deed::Permission(held) = &fact.deed { Some(held) } else { None };
        let is_within = self.scope != ClauseScope::OwnNamespace
            || held.is_some_and(|it| it.namespace.is_some());
        let is_covered = match (&self.matter, offence, &fact.deed) {
            (Matter::Anything, ..) => true,
            (Matter::Risk(id), Offence::Risk(own, _), _) => id == own,
            (Matter::Risk(id), Offence::Action(action), _) => {
                permatrix_rbac::risks(action).iter().any(|it| it.risk.id == *id)
            }
            (Matter::Risk(id), Offence::Privilege(control), _) => {
                control.risk.is_some_and(|it| it.0 == *id)
            }
            (Matter::Severity(level), Offence::Risk(_, rating), _) => rating.level <= *level,
            (Matter::Actions(actions), Offence::Action(own), _)
            | (Matter::Actions(actions), _, Deed::Permission(own)) => {
                actions.iter().any(|it| aligned(it, own).covers_action(own))
            }
            (Matter::Privilege(privilege), _, Deed::Privilege(control, _)) => {
                privilege.includes(control)
            }
            (Matter::Path(target), Offence::Path(own), _) => target == own,
            _ => false,
        };
        is_within && is_covered
    }
}
