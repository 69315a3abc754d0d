//! The roles with which someone can install, upgrade, roll back and uninstall a release, and no more.

mod escalation;
mod need;
mod question;
mod requests;
mod roles;
mod survey;
mod terms;

use std::collections::BTreeSet;

use permatrix_chart::{Release, Source};
use permatrix_explore::{Condition, Error, Options, Renderer, Result};
use permatrix_objects::Interest;
use permatrix_rbac::PERMISSIONS;
use permatrix_rbac::paths::Target;
use serde_json::json;

use crate::caveats::Caveats;
use crate::inventory::{ALL_NAMES, EVERYTHING};
use crate::paths::{Path, PathFilter, paths};
use survey::survey;

pub use need::Reason;
pub use roles::{InstallerRole, RuleGroup};
pub(crate) use survey::of_render;
pub use terms::{Terms, parse_subject};

const GRANTS: Interest = Interest { traces_chance: true, ..PERMISSIONS };

pub struct Installer {
    /// The cluster-wide one first.
    pub roles: Vec<InstallerRole>,
    /// How these roles lead to cluster-admin or to all secrets.
    pub paths: Vec<Path>,
    /// What was assumed or left out.
    pub remarks: BTreeSet<String>,
    pub caveats: Caveats,
}

pub fn installer(release: &Release<'_>, options: &Options, terms: &Terms) -> Result<Installer> {
    if release.source.chart().is_none() {
        return Err(Error::invalid("Helm installs charts, and this is plain manifests"));
    }
    let renderer = Renderer::new(release);
    let mut options =
        Options { is_release_given: true, is_namespace_given: true, ..options.clone() };
    // One role serves the install and the upgrade.
    options.conditions.extend(Condition::parse("upgrade").ok());
    let mut found = if terms.all_values {
        let mut objects = survey(&renderer, (&ALL_NAMES, &options), terms, &BTreeSet::new())?;
        let grants = survey(&renderer, (&GRANTS, &options), terms, &objects.created)?;
        objects.lines.extend(grants.lines);
        objects.remarks.extend(grants.remarks);
        objects.caveats.add(grants.caveats);
        objects
    } else {
        options.pin.push("*".into());
        survey(&renderer, (&EVERYTHING, &options), terms, &BTreeSet::new())?
    };
    let roles = roles::roles(std::mem::take(&mut found.lines));
    Ok(Installer {
        paths: reached(release, &roles, terms)?,
        roles,
        remarks: found.remarks,
        caveats: found.caveats,
    })
}

fn reached(release: &Release<'_>, roles: &[InstallerRole], terms: &Terms) -> Result<Vec<Path>> {
    let documents = roles.iter().flat_map(|it| it.objects(terms));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(documents)});
    let source = Source::Manifests(vec![("installer.json".into(), list.to_string().into())]);
    let own = Release { settings: release.settings.clone(), ..Release::new(&source) };
    let filter = PathFilter {
        targets: vec![Target::ClusterAdmin, Target::AllSecrets],
        ..PathFilter::default()
    };
    let mut found = paths(&[(own, Options::default())], &filter)
        .map_err(|error| Error::invalid(error.to_string()))?
        .paths;
    found.retain(|path| path.subject == terms.subject);
    found.sort_by_key(|path| path.target);
    found.dedup_by_key(|path| path.target);
    Ok(found)
}
