//! The snapshots of many scenarios. Each distinct set of RBAC documents is resolved once.

use std::sync::Arc;

use permatrix_chart::{Engine, Settings, UserValues, manifests};
use permatrix_rbac::bears_on_permissions;
use permatrix_yaml::Node;

use crate::outputs::{Fingerprint, Memo, fingerprint};
use crate::snapshot::{no_objects, omissions, render};
use crate::{Result, Snapshot};

pub(super) struct Snapshots<'a> {
    engine: &'a Engine<'a>,
    settings: &'a Settings,
    /// The documents of each valid output that bear on permissions.
    documents: Memo<Fingerprint, Arc<[Node]>>,
    snapshots: Memo<Vec<Fingerprint>, Arc<Snapshot>>,
    /// By the paths of the charts that are on.
    omissions: Memo<Vec<String>, Vec<String>>,
}

impl<'a> Snapshots<'a> {
    pub fn new(engine: &'a Engine<'a>, settings: &'a Settings) -> Snapshots<'a> {
        let (documents, snapshots, omissions) = (Memo::new(), Memo::new(), Memo::new());
        Snapshots { engine, settings, documents, snapshots, omissions }
    }

    /// The snapshot, and the warnings that do not come from its objects.
    pub fn of(&self, values: &UserValues) -> Result<(Arc<Snapshot>, Vec<String>)> {
        let (rendered, plan) = render(self.engine, values, self.settings)?;
        let (mut key, mut documents) = (Vec::new(), Vec::new());
        manifests::each_file(&rendered.files, |file| {
            let fingerprint = fingerprint(file, &rendered.sources);
            let found = self.documents.get_or(fingerprint, || {
                let mut found = Vec::new();
                manifests::read(file, self.settings.helm, |document| {
                    found.extend(bears_on_permissions(&document).then_some(document));
                })?;
                Ok(found.into())
            })?;
            if !found.is_empty() {
                key.push(fingerprint);
                documents.push(found);
            }
            Ok(())
        })?;
        let snapshot = self.snapshots.get_or(key, || {
            let mut objects = no_objects(self.settings, false);
            documents.iter().flat_map(|it| it.iter()).for_each(|it| objects.add_rendered(it));
            Snapshot::new(&objects, Vec::new(), |file| &rendered.sources.get(file).path)
                .map(Arc::new)
        })?;
        let charts = plan.instances.iter().map(|instance| instance.path.clone()).collect();
        self.omissions.get_or(charts, || Ok(omissions(&plan))).map(|warnings| (snapshot, warnings))
    }
}
