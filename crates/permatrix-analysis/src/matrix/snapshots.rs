//! The snapshots of many scenarios. Each distinct set of RBAC documents is resolved once.

use std::sync::Arc;

use permatrix_chart::{Engine, Settings, Sources, UserValues, manifests};
use permatrix_cond::Cond;
use permatrix_rbac::bears_on_permissions;
use permatrix_yaml::Node;

use crate::crd_files::CrdFiles;
use crate::error::Result;
use crate::outputs::{Fingerprint, Memo, fingerprint};
use crate::snapshot::{Snapshot, no_objects, omissions, render};

pub(super) struct Snapshots<'a> {
    engine: &'a Engine<'a>,
    settings: &'a Settings,
    /// The documents of each valid output that bear on permissions.
    documents: Memo<Fingerprint, Arc<[Node]>>,
    /// By the outputs, and by the charts that are on if any has objects in `crds/`.
    snapshots: Memo<(Vec<Fingerprint>, Option<Charts>), Arc<Snapshot>>,
    unrendered: Memo<Charts, Arc<Unrendered>>,
}

/// The paths of the charts that are on.
type Charts = Vec<String>;

/// What does not depend on the templates' output.
struct Unrendered {
    crds: CrdFiles,
    /// Those of a render, then the files of `crds`.
    sources: Sources,
    omissions: Vec<String>,
}

impl<'a> Snapshots<'a> {
    pub fn new(engine: &'a Engine<'a>, settings: &'a Settings) -> Snapshots<'a> {
        let (documents, snapshots, unrendered) = (Memo::new(), Memo::new(), Memo::new());
        Snapshots { engine, settings, documents, snapshots, unrendered }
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
        let charts: Charts = plan.instances.iter().map(|instance| instance.path.clone()).collect();
        let unrendered = self.unrendered.get_or(charts.clone(), || -> Result<_> {
            let mut sources = rendered.sources;
            let crds = CrdFiles::of_plan(&plan, &mut sources);
            let omissions = omissions(&plan, &crds, &sources);
            Ok(Arc::new(Unrendered { crds, sources, omissions }))
        })?;
        let Unrendered { crds, sources, omissions } = &*unrendered;
        let key = (key, (!crds.documents.is_empty()).then_some(charts));
        let snapshot = self.snapshots.get_or(key, || {
            let mut objects = no_objects(self.settings, false);
            crds.documents.iter().for_each(|it| objects.add_node(it, Cond::TRUE));
            documents.iter().flat_map(|it| it.iter()).for_each(|it| objects.add_rendered(it));
            Snapshot::new(&objects, Vec::new(), |file| &sources.get(file).path).map(Arc::new)
        })?;
        Ok((snapshot, omissions.clone()))
    }
}
