//! The names by which a contract knows a chart's workloads and subjects.
//!
//! They are the names under the chart's defaults. In any other release, a workload or a binding is
//! recognised by the line of the template that makes it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use glob::Pattern;
use permatrix_chart::{Release, Settings, UserValues};
use permatrix_explore::{Location, Options, Result, explore};
use permatrix_objects::Name;
use permatrix_rbac::{PERMISSIONS_AND_WORKLOADS, did_you_mean};

use crate::permissions::holders::{Holder, Holders};
use crate::permissions::{PermissionModel, Permissions};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Who {
    Anyone,
    /// Each is `NAME` or `KIND/NAME`, and may be a glob.
    Subject(String),
    Workload(String),
}

pub struct PrincipalNames(Vec<PrincipalName>);

#[derive(Clone)]
pub struct PrincipalName {
    location: Location,
    /// Each is a kind and a name.
    workload: Option<(Name, Name)>,
    subject: (Name, Name),
}

pub fn matches_glob(glob: &str, text: &str) -> bool {
    glob == text
        || glob.contains(['*', '?']) && Pattern::new(glob).is_ok_and(|glob| glob.matches(text))
}

/// A name without the default release's in front.
pub fn short(name: &str) -> &str {
    let rest = name.strip_prefix(&Settings::default().release);
    rest.and_then(|rest| rest.strip_prefix('-')).unwrap_or(name)
}

impl PrincipalName {
    fn new(holder: &Holder, model: &PermissionModel) -> PrincipalName {
        let subject = (holder.usual.kind.clone(), holder.usual.name.clone());
        PrincipalName {
            location: model.locate(holder.site),
            workload: holder.workload.clone(),
            subject,
        }
    }

    pub fn subject_name(&self) -> &str {
        short(&self.subject.1)
    }

    fn own_name(&self) -> &str {
        &self.workload.as_ref().unwrap_or(&self.subject).1
    }

    fn named(&self, who: &Who) -> Option<&(Name, Name)> {
        match who {
            Who::Workload(_) => self.workload.as_ref(),
            _ => Some(&self.subject),
        }
    }

    pub fn is(&self, who: &Who) -> bool {
        let (Who::Subject(glob) | Who::Workload(glob)) = who else { return true };
        self.named(who).is_some_and(|(kind, name)| {
            let glob = glob.strip_prefix(&format!("{kind}/")).unwrap_or(glob);
            matches_glob(glob, name) || matches_glob(glob, short(name))
        })
    }
}

impl PrincipalNames {
    pub fn new(holders: &Holders, model: &PermissionModel) -> PrincipalNames {
        PrincipalNames(holders.all.iter().map(|holder| PrincipalName::new(holder, model)).collect())
    }

    /// The names under the chart's defaults, unless this release has those anyway.
    /// This is an exploration, so it ends the previous one.
    pub fn of_defaults(release: &Release<'_>, options: &Options) -> Result<Option<PrincipalNames>> {
        let Settings { release: name, namespace, .. } = Settings::default();
        let settings = Settings { release: name, namespace, ..release.settings.clone() };
        if settings == release.settings
            && release.values.paths().is_empty()
            && options.pin.is_empty()
        {
            return Ok(None);
        }
        let values = UserValues::new(&Default::default(), settings.helm)?;
        let defaults = Release { source: release.source, values, settings };
        let exploration =
            explore::<Permissions>(&[&defaults], &PERMISSIONS_AND_WORKLOADS, &Options::default())?;
        let model = &exploration.models[0];
        Ok(Some(PrincipalNames::new(&Holders::new(&exploration.space, model), model)))
    }

    /// What a holder of any release is called here. A loop or a helper makes several from one line,
    /// which the ends of their names tell apart.
    pub fn listing(&self, holder: &Holder, model: &PermissionModel) -> PrincipalName {
        let own = PrincipalName::new(holder, model);
        let likeness = |other: &&PrincipalName| {
            let ends = other.own_name().bytes().rev().zip(own.own_name().bytes().rev());
            (ends.take_while(|(one, other)| one == other).count(), Reverse(other.own_name().len()))
        };
        let kind = |listing: &PrincipalName| {
            listing.workload.as_ref().unwrap_or(&listing.subject).0.clone()
        };
        let alike = self
            .0
            .iter()
            .filter(|other| other.location == own.location && kind(other) == kind(&own));
        alike.max_by_key(likeness).unwrap_or(&own).clone()
    }

    /// Refuses a name that nobody has under any values.
    pub fn check(&self, who: &Who) -> Result<(), String> {
        let (noun, typed) = match who {
            Who::Subject(typed) => ("subject", typed),
            Who::Workload(typed) => ("workload", typed),
            Who::Anyone => return Ok(()),
        };
        if self.0.iter().any(|listing| listing.is(who)) {
            return Ok(());
        }
        let names: BTreeSet<&str> =
            self.0.iter().filter_map(|one| Some(short(&one.named(who)?.1))).collect();
        Err(match did_you_mean(short(typed), names.iter().copied()) {
            Some(meant) => format!("the chart has no {noun} {typed:?}; did you mean {meant}?"),
            None if names.is_empty() => format!("the chart has no {noun}s"),
            None => format!(
                "the chart has no {noun} {typed:?}; it has {}",
                Vec::from_iter(names).join(", ")
            ),
        })
    }
}
