//! From manifests to roles, bindings, accounts and workloads.

mod others;
mod roles;
mod workloads;

use std::sync::Arc;

use permatrix_cond::Cond;
use permatrix_objects::{
    Collection, FieldReader, Malformation, Malformed, Manifest, Meta, ObjectHead, ObjectKind,
    ObjectScope, ReadOptions,
};
use permatrix_yaml::Select;

use crate::interest::RBAC_GROUP;
use crate::model::{Binding, Crd, Role, SecurityConstraint, ServiceAccount, Workload};
use crate::needs::{ConfigFile, KUBECTL};

/// The objects of some manifests that bear on permissions.
#[derive(Clone, Debug)]
pub struct Objects {
    pub roles: Vec<Role>,
    pub bindings: Vec<Binding>,
    pub service_accounts: Vec<ServiceAccount>,
    pub workloads: Vec<Workload>,
    pub crds: Vec<Crd>,
    pub constraints: Vec<SecurityConstraint>,
    /// Only if the interest has kubectl among its signs.
    pub scripts: Vec<ConfigFile>,
    pub(crate) fields: FieldReader,
    options: Arc<ReadOptions>,
}

impl Collection for Objects {
    fn new(options: ReadOptions) -> Objects {
        let (roles, bindings, service_accounts, workloads, crds, constraints, scripts, fields) =
            Default::default();
        let options = options.into();
        Objects {
            roles,
            bindings,
            service_accounts,
            workloads,
            crds,
            constraints,
            scripts,
            fields,
            options,
        }
    }

    fn add(&mut self, manifest: Manifest<'_>, when: Cond) {
        let (options, mut fields) = (self.options.clone(), std::mem::take(&mut self.fields));
        options.each_object(manifest, when, &mut fields, &mut |head, fields| {
            self.add_object(head, fields)
        });
        self.fields = fields;
    }

    fn fields(&self) -> &FieldReader {
        &self.fields
    }

    fn metas(&self) -> impl Iterator<Item = &Meta> {
        self.roles.iter().map(|it| &it.meta).chain(self.bindings.iter().map(|it| &it.meta))
    }

    fn attempt<T>(&mut self, add: impl FnOnce(&mut Objects) -> Option<T>) -> Option<T> {
        let (accounts, workloads) = (self.service_accounts.len(), self.workloads.len());
        let (crds, constraints) = (self.crds.len(), self.constraints.len());
        let scripts = self.scripts.len();
        let added = add(self);
        if added.is_none() {
            self.service_accounts.truncate(accounts);
            self.workloads.truncate(workloads);
            self.crds.truncate(crds);
            self.scripts.truncate(scripts);
            self.constraints.truncate(constraints);
        }
        added
    }
}

impl Objects {
    /// Where a rule lacks something without which the API server refuses its role.
    pub fn incomplete_rules(&self) -> impl Iterator<Item = Malformed> {
        let rules = self.roles.iter().flat_map(|role| &role.policy.rules);
        let gaps = rules.flat_map(|rule| {
            rule.gaps().map(|(when, gap)| Malformed {
                when,
                site: rule.site,
                kind: Malformation::MissingField,
                message: gap.into(),
            })
        });
        gaps.filter(|gap| !gap.when.is_false())
    }

    fn add_object(&mut self, head: &ObjectHead<'_>, fields: &mut FieldReader) {
        let kind = &*head.kind.text;
        let in_rbac_group = head.with_api_version(|version| {
            version.split_once('/').is_some_and(|it| it.0 == RBAC_GROUP)
        });
        if let Some(known) = self.options.interest.kind(kind) {
            let is_slip =
                |version: &str| !version.contains('/') || version.starts_with("rbac.auth");
            let mistyped = head.with_api_version(is_slip) - in_rbac_group;
            let message = format!("the apiVersion of a {kind} is {RBAC_GROUP}/v1");
            fields.note_malformed(
                mistyped,
                head.api_version.site,
                Malformation::WrongValue,
                message,
            );
            return self.add_rbac(head, known, in_rbac_group, fields);
        }
        if !in_rbac_group.is_false() {
            let message = format!("RBAC has no kind {kind}");
            fields.note_malformed(
                in_rbac_group.surely(),
                head.kind.site,
                Malformation::WrongValue,
                message,
            );
        }
        self.add_other(head, fields);
    }

    fn add_rbac(
        &mut self,
        head: &ObjectHead<'_>,
        kind: &ObjectKind,
        when: Cond,
        fields: &mut FieldReader,
    ) {
        if when.is_false() {
            return;
        }
        let node =
            head.read(if self.options.interest.is_wide { &Select::All } else { &kind.parts });
        let Some((meta, at)) = head.object(fields, &node, when, kind.scope) else { return };
        if kind.name.ends_with("Binding") {
            self.bindings.push(roles::binding(fields, meta, &at, &node));
        } else {
            self.roles.push(roles::role(fields, meta, &at, &node));
        }
    }

    fn add_other(&mut self, head: &ObjectHead<'_>, noted: &mut FieldReader) {
        // Faults in these kinds change no permission, and their words show what is undecided.
        let (fields, signs) = (&mut FieldReader::default(), self.options.interest.signs);
        match &*head.kind.text {
            "CustomResourceDefinition" if self.options.interest.reads_crds => {
                let node = head.read(&others::CRD);
                let object = head.object(fields, &node, head.kind.when, ObjectScope::Cluster);
                self.crds.extend(object.map(|(meta, at)| others::crd(fields, meta, &at)));
            }
            _ if !self.options.interest.is_wide => {}
            "ConfigMap" if signs.contains(&KUBECTL) && head.may_mention(&[KUBECTL]) => {
                self.scripts.extend(workloads::scripts(head));
            }
            "CustomResourceDefinition" | "ConfigMap" | "Secret" | "Service" => {}
            "SecurityContextConstraints" => {
                let node = head.read(&Select::All);
                let object = head.object(fields, &node, head.kind.when, ObjectScope::Cluster);
                self.constraints
                    .extend(object.map(|(meta, at)| others::constraint(fields, meta, &at)));
            }
            "ServiceAccount" => {
                let node = head.read(&Select::All);
                let when = head.with_api_version(|version| version == "v1");
                let object = head.object(fields, &node, when, ObjectScope::Namespace);
                self.service_accounts.extend(object.map(|(meta, at)| ServiceAccount {
                    meta,
                    token: workloads::token(&at, noted),
                    node: node.as_ref().clone(),
                }));
            }
            _ => self.workloads.extend(workloads::workload(head, signs, noted)),
        }
    }
}
