//! What an installer has to be allowed, and why.

use std::collections::{BTreeMap, BTreeSet};

use permatrix_chart::FileTable;
use permatrix_cond::Cond;
use permatrix_objects::{Field, Meta, Name, Word};
use permatrix_rbac::{Catalogue, Permission, Resource, Subject, qualified};
use permatrix_value::{Origin, Site};
use serde::Serialize;

use crate::inventory::{Inventory, resource_of};

/// Of several reasons for one permission, the first is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Revisions,
    Objects,
    Definitions,
    Hooks,
    HookLogs,
    Wait,
    Lookup,
    Granted,
    Escalate,
    Bind,
    AggregatedRole,
    UnknownRules,
    EarlyBinding,
}

impl Reason {
    pub fn words(self) -> &'static str {
        match self {
            Reason::Revisions => "Helm keeps each revision of the release in a Secret.",
            Reason::Objects => "Helm creates, changes, waits for and deletes these objects.",
            Reason::Definitions => "Helm installs the files in crds/, and never deletes them.",
            Reason::Hooks => "Helm runs these hooks.",
            Reason::HookLogs => "Helm shows the logs of a hook.",
            Reason::Wait => "--wait reads these to tell whether a workload is ready.",
            Reason::Lookup => "A template looks these up.",
            Reason::Granted => {
                "The chart's roles grant these, and nobody may grant what they do not hold."
            }
            Reason::Escalate => "The chart's roles grant more than the installer holds.",
            Reason::Bind => "The chart binds these roles.",
            Reason::AggregatedRole => {
                "Writing an aggregated role takes this, or else every permission there is."
            }
            Reason::UnknownRules => {
                "The chart binds these roles, whose rules only the cluster knows."
            }
            Reason::EarlyBinding => "The chart binds these roles before they exist.",
        }
    }
}

/// Tells the texts that hold for every install from those that only this run has.
pub(super) trait Steadiness {
    fn varies(&self, origin: Origin) -> bool;

    /// Whether the text stands for whatever a user writes.
    fn is_made_up(&self, text: &str, when: Cond) -> bool;
}

/// An ordinary render.
impl Steadiness for () {
    fn varies(&self, _: Origin) -> bool {
        false
    }

    fn is_made_up(&self, _: &str, _: Cond) -> bool {
        false
    }
}

/// Gathers the needs of one inventory.
pub(super) struct Needs<'a> {
    pub inventory: &'a Inventory,
    pub sources: &'a FileTable,
    pub release_namespace: &'a str,
    pub steadiness: &'a dyn Steadiness,
    catalogue: Catalogue,
    /// The namespaces that the chart creates, in which no role can be waiting.
    created: &'a BTreeSet<Name>,
    pub all: BTreeMap<(Permission, Reason), (Cond, Option<Site>)>,
    pub remarks: BTreeSet<String>,
}

/// Some objects of one resource.
pub(super) struct Reach<'r> {
    pub resource: (&'r str, &'r str),
    /// `None` is cluster-wide.
    pub namespace: Option<Name>,
    pub name: Option<Name>,
}

impl<'a> Needs<'a> {
    pub fn new(
        (inventory, sources): (&'a Inventory, &'a FileTable),
        (release_namespace, created): (&'a str, &'a BTreeSet<Name>),
        steadiness: &'a dyn Steadiness,
    ) -> Needs<'a> {
        let (catalogue, all, remarks) = (inventory.catalogue(), BTreeMap::new(), BTreeSet::new());
        Needs {
            inventory,
            sources,
            release_namespace,
            steadiness,
            catalogue,
            created,
            all,
            remarks,
        }
    }

    pub fn allow(
        &mut self,
        verbs: &[&str],
        reach: &Reach<'_>,
        why: (Reason, Option<Site>),
        when: Cond,
    ) {
        for verb in verbs {
            let unnamed = Permission::on_resource(
                Subject::default(),
                verb,
                reach.resource.0,
                reach.resource.1,
            );
            let (namespace, resource_name) = (reach.namespace.clone(), reach.name.clone());
            self.add(Permission { namespace, resource_name, ..unnamed }, why, when);
        }
    }

    pub fn add(
        &mut self,
        permission: Permission,
        (reason, site): (Reason, Option<Site>),
        when: Cond,
    ) {
        if !when.is_false() {
            self.all.entry((permission, reason)).or_insert((Cond::FALSE, site)).0 |= when;
        }
    }

    pub fn resource(&mut self, api_version: &str, kind: &str) -> Resource {
        let (resource, is_known) = resource_of(&self.catalogue, api_version, kind);
        if !is_known {
            let scope = if resource.namespaced { "namespaced" } else { "cluster-scoped" };
            let name = qualified(&resource.group, &resource.plural);
            self.remarks.insert(format!(
                "The chart does not define the kind {kind}. It is taken to be the {scope} resource {name}; `kubectl api-resources` tells."
            ));
        }
        resource
    }

    pub fn is_steady(&self, word: &Word) -> bool {
        !word.is_undecided()
            && !word.origins().any(|it| self.steadiness.varies(it))
            && !self.steadiness.is_made_up(&word.text, word.when)
    }

    /// Each name that an object can have within `when`, or just `None` if it can have any.
    pub fn names(&self, name: &Field, when: Cond) -> Vec<(Cond, Option<Name>)> {
        match name.words.iter().all(|word| self.is_steady(word)) && when.implies(name.present()) {
            true => {
                name.words.iter().map(|word| (when & word.when, Some(word.text.clone()))).collect()
            }
            false => vec![(when, None)],
        }
    }

    /// Where a rule for a namespaced object has to apply.
    pub fn namespaces(&mut self, object: &Meta) -> Vec<(Cond, Option<Name>)> {
        let words = object.namespace.words.iter();
        words
            .map(|word| (word.when, self.namespace(&word.text, word.when, word.is_undecided())))
            .collect()
    }

    pub fn namespace(&mut self, text: &str, when: Cond, is_undecided: bool) -> Option<Name> {
        let remark = if is_undecided || self.steadiness.is_made_up(text, when) {
            "Where the values choose a namespace, its rules are cluster-wide. Pass those values, or hold them with --pin, to keep the rules in their namespaces.".into()
        } else if self.created.contains(text) && text != self.release_namespace {
            format!(
                "The chart creates the namespace {text}, so no Role can be there beforehand, and its rules are cluster-wide."
            )
        } else {
            return Some(text.into());
        };
        self.remarks.insert(remark);
        None
    }
}
