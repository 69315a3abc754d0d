//! What a release really has once a values file is laid over the user's.

use super::needs::{Need, unmet_needs};
use std::collections::BTreeSet;

use permatrix_chart::{Engine, Release};
use permatrix_cond::Configuration;
use permatrix_explore::{Error, Rendition, Result, Witness};
use permatrix_rbac::{
    Coverage, Objects, PERMISSIONS_AND_WORKLOADS, Permission, Subject, Workload, resolve,
};
use permatrix_value::{Site, Value};
use serde_json::Value as Json;

use crate::permissions::holders::accounts;

pub(super) struct Trial {
    pub values_file: String,
    pub permissions: BTreeSet<Permission>,
    workloads: Vec<Running>,
    unmet_needs: BTreeSet<Need>,
}

struct Running {
    kind: String,
    name: String,
    site: Site,
    account: Option<Subject>,
}

impl Running {
    fn new(workload: &Workload) -> Running {
        let name = workload.meta.name.at(&Configuration::new()).next().cloned();
        Running {
            kind: workload.meta.kind.text.to_string(),
            name: name.unwrap_or_default().to_string(),
            site: workload.meta.site,
            account: accounts(workload).pop().map(|(_, account)| account),
        }
    }

    fn label(&self) -> String {
        format!("{} {}", self.kind, self.name)
    }
}

impl Trial {
    /// Renders with the very text that the user gets.
    pub fn new(engine: &Engine, release: &Release<'_>, witness: &Witness) -> Result<Trial> {
        let changes = Value::from(&Json::Object(witness.values.clone()));
        let text = permatrix_yaml::to_yaml(&changes).map_err(Error::invalid)?;
        let values = release.values.with_file("the minimized values", text.clone())?;
        let release = release.with_values(values);
        let objects: Objects =
            Rendition::of_chart(engine, &release, PERMISSIONS_AND_WORKLOADS)?.objects;
        Ok(Trial {
            values_file: format!("{}\n", text.text().trim_end()),
            permissions: resolve(&objects).permissions.into_keys().collect(),
            workloads: objects.workloads.iter().map(Running::new).collect(),
            unmet_needs: unmet_needs(engine, &release)?,
        })
    }

    /// What is allowed here and not in `other`.
    pub fn beyond(&self, other: &Trial) -> Vec<Permission> {
        let coverage: Coverage = other.permissions.iter().collect();
        self.permissions.iter().filter(|held| coverage.allowed(held).is_false()).cloned().collect()
    }

    pub fn dropped_in(&self, after: &Trial) -> Vec<String> {
        let dropped = self.workloads.iter().filter(|own| self.successor(own, after).is_none());
        dropped.map(Running::label).collect()
    }

    /// The workloads that have permissions here, and run without any in `after`.
    pub fn stripped_in(&self, after: &Trial) -> Vec<String> {
        let is_stripped = |own: &&Running| {
            self.empowers(own)
                && self.successor(own, after).is_some_and(|next| !after.empowers(next))
        };
        self.workloads.iter().filter(is_stripped).map(Running::label).collect()
    }

    /// The workloads that lack an object in `after` which they have here, or can do without.
    pub fn deprived_in(&self, after: &Trial) -> Vec<String> {
        let new = after.unmet_needs.difference(&self.unmet_needs);
        new.map(|it| format!("{} without its {}", it.workload, it.object)).collect()
    }

    /// Whether the release works in `after` as far as it does here.
    pub fn survives_in(&self, after: &Trial) -> bool {
        self.dropped_in(after).is_empty()
            && self.stripped_in(after).is_empty()
            && self.deprived_in(after).is_empty()
            && (after.binds_anything() || !self.binds_anything())
    }

    pub fn binds_anything(&self) -> bool {
        self.permissions.iter().any(|held| !held.subject.is_unbound_role())
    }

    fn empowers(&self, workload: &Running) -> bool {
        self.permissions.iter().any(|held| Some(&held.subject) == workload.account.as_ref())
    }

    /// The same workload in `after`. A new name from the same line of the template counts.
    fn successor<'a>(&self, own: &Running, after: &'a Trial) -> Option<&'a Running> {
        let mut alike = after.workloads.iter().filter(|other| other.kind == own.kind);
        let is_new = |other: &Running| self.workloads.iter().all(|old| old.name != other.name);
        let is_renamed = |other: &&Running| other.site.line == own.site.line && is_new(other);
        alike.clone().find(|other| other.name == own.name).or_else(|| alike.find(is_renamed))
    }
}
