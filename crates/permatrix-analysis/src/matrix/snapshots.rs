//! The snapshots of many scenarios. Each distinct set of RBAC documents is resolved once.

use std::sync::Arc;

use permatrix_chart::{Engine, FileTable, Release, manifests};
use permatrix_explore::{
    CrdFiles, Fingerprint, Memo, Result, fingerprint, no_objects, omissions, render,
};
use permatrix_objects::Collection;
use permatrix_rbac::{Objects, PERMISSIONS};
use permatrix_yaml::Node;

use crate::permissions::Snapshot;

pub(super) struct Snapshots<'a> {
    engine: &'a Engine<'a>,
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
    sources: FileTable,
    omissions: Vec<String>,
}

impl<'a> Snapshots<'a> {
    pub fn new(engine: &'a Engine<'a>) -> Snapshots<'a> {
        let (documents, snapshots, unrendered) =
            (Memo::default(), Memo::default(), Memo::default());
        Snapshots { engine, documents, snapshots, unrendered }
    }

    /// The snapshot, and the warnings that do not come from its objects.
    pub fn of(&self, release: &Release<'_>) -> Result<(Arc<Snapshot>, Vec<String>)> {
        let (rendered, plan) = render(self.engine, release)?;
        let (mut key, mut documents) = (Vec::new(), Vec::new());
        manifests::each_file(&rendered.files, |file| {
            let fingerprint = fingerprint(file, &rendered.sources);
            let found = self.documents.get_or(fingerprint, || {
                let mut found = Vec::new();
                manifests::read(file, release.settings.helm, |document| {
                    found.extend(PERMISSIONS.covers(&document).then_some(document));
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
            let crds = CrdFiles::of_plan(&plan, &PERMISSIONS, &mut sources);
            let omissions = omissions(&plan, &crds, &sources);
            Ok(Arc::new(Unrendered { crds, sources, omissions }))
        })?;
        let Unrendered { crds, sources, omissions } = &*unrendered;
        let key = (key, (!crds.documents.is_empty()).then_some(charts));
        let snapshot = self.snapshots.get_or(key, || {
            let mut objects: Objects = no_objects(PERMISSIONS, &release.settings);
            objects.add_parsed(&crds.documents);
            documents.iter().flat_map(|it| it.iter()).for_each(|it| objects.add_rendered(it));
            Snapshot::new(&objects, sources, Vec::new()).map(Arc::new)
        })?;
        Ok((snapshot, omissions.clone()))
    }
}
