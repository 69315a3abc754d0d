//! The permissions and the accounts of one configuration.

use std::collections::BTreeMap;

use permatrix_chart::FileTable;
use permatrix_explore::{Error, Location, Renderer, Rendition, Result, Witness};
use permatrix_objects::{Malformed, UndecidedPart};
use permatrix_rbac::{
    Grant, Objects, PERMISSIONS, PERMISSIONS_AND_WORKLOADS, Permission, Subject, resolve,
};
use permatrix_value::Site;

#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// Each with the rules that grant it, in order.
    pub permissions: BTreeMap<Permission, Vec<Location>>,
    /// What the reader should know, such as parts that the API server would refuse.
    pub warnings: Vec<String>,
}

impl Snapshot {
    /// Fails wherever Helm would refuse the release's own values.
    pub fn of(renderer: &Renderer<'_>) -> Result<Snapshot> {
        if renderer.engine().is_none() && !renderer.release.values.paths().is_empty() {
            return Err(Error::invalid("values need a chart, and this is plain manifests"));
        }
        Snapshot::replay(renderer, &Witness::default())
    }

    /// With the witness's arguments after the user's own.
    pub fn replay(renderer: &Renderer<'_>, witness: &Witness) -> Result<Snapshot> {
        let Rendition { objects, sources, warnings, .. } = renderer.replay(witness, PERMISSIONS)?;
        Snapshot::new(&objects, &sources, warnings)
    }

    pub(crate) fn new(
        objects: &Objects,
        sources: &FileTable,
        mut warnings: Vec<String>,
    ) -> Result<Snapshot> {
        let locate =
            |site: Site| Location { file: sources.get(site.file).path.clone(), line: site.line };
        let grants = resolve(objects);
        // With nothing left to vary, only a limit leaves something undecided.
        if let Some(UndecidedPart { site, reason, .. }) = grants.undecided.first() {
            return Err(Error::at(locate(*site), reason));
        }
        let faults = grants.malformed.iter().cloned().chain(objects.incomplete_rules());
        warnings.extend(faults.map(|Malformed { site, message: fault, .. }| {
            format!("{}: {fault}; the API server would refuse this object", locate(site))
        }));
        warnings.extend(grants.outside_roles().map(|(role, held)| {
            format!("{}: {role} is not defined here, so its rules are not shown", locate(held.site))
        }));
        warnings.dedup();
        let lines = |grant: Grant| {
            let mut lines: Vec<Location> = grant.ways.iter().map(|way| locate(way.site)).collect();
            lines.sort();
            lines.dedup();
            lines
        };
        let permissions = grants.permissions.into_iter().map(|(held, grant)| (held, lines(grant)));
        Ok(Snapshot { permissions: permissions.collect(), warnings })
    }
}

/// The accounts that are created, or that workloads run as, with a witness.
pub(crate) fn accounts(renderer: &Renderer<'_>, witness: &Witness) -> Result<Vec<Subject>> {
    let objects: Objects = renderer.replay(witness, PERMISSIONS_AND_WORKLOADS)?.objects;
    let created = objects.service_accounts.iter().map(|it| (&it.meta, &it.meta.name));
    let used = objects.workloads.iter().map(|it| (&it.meta, &it.service_account));
    let accounts = created.chain(used).filter_map(|(meta, name)| {
        let namespace = &meta.namespace.words.first()?.text;
        Some(Subject::new("ServiceAccount", Some(namespace), &name.words.first()?.text))
    });
    Ok(accounts.collect())
}
