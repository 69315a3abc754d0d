//! One configuration of a release, rendered the ordinary way and read as objects.

mod outputs;
mod plain_manifests;

use permatrix_chart::{
    Engine, FileTable, Mode, Plan, Release, Rendered, Settings, Subcharts, manifests,
};
use permatrix_objects::{Collection, Interest, ReadOptions};
use permatrix_template::Lookup;
use permatrix_value::Str;

use crate::crd_files::CrdFiles;
use crate::error::Result;
use crate::space::Witness;

pub use outputs::{Fingerprint, Memo, fingerprint};
pub use plain_manifests::read_manifests;

/// Renders a release with one witness after another. Threads can share it, and each template is parsed once.
pub struct Renderer<'r> {
    pub release: &'r Release<'r>,
    engine: Option<Engine<'r>>,
}

/// The objects of one configuration.
pub struct Rendition<C> {
    pub objects: C,
    pub sources: FileTable,
    /// What was not read or not checked.
    pub warnings: Vec<String>,
    pub lookups: Vec<Lookup>,
}

impl<'r> Renderer<'r> {
    pub fn new(release: &'r Release<'r>) -> Renderer<'r> {
        let engine = release.source.chart().map(|chart| Engine::new(chart, release.settings.helm));
        Renderer { release, engine }
    }

    /// Plain manifests have none.
    pub fn engine(&self) -> Option<&Engine<'r>> {
        self.engine.as_ref()
    }

    /// The objects that the witness's arguments give after the user's own. Fails wherever Helm would.
    pub fn replay<C: Collection>(
        &self,
        witness: &Witness,
        interest: Interest,
    ) -> Result<Rendition<C>> {
        match (&self.engine, self.release.source) {
            (Some(engine), _) => {
                Rendition::of_chart(engine, &witness.applied_to(self.release)?, interest)
            }
            (None, source) => {
                Rendition::of_manifests(source.files(), &self.release.settings, interest)
            }
        }
    }

    /// What Helm prints for the witness, or the text of each manifest file.
    pub fn manifests(&self, witness: &Witness) -> Result<Vec<String>> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let Some(engine) = &self.engine else {
            return Ok(self.release.source.files().iter().map(|(_, it)| text(it)).collect());
        };
        let Release { values, settings, .. } = witness.applied_to(self.release)?;
        let plan = Plan::new(engine.chart(), &values, &settings, Subcharts::AsConfigured)?;
        let options = manifests::Options { helm: settings.helm, ..Default::default() };
        let rendered = engine.render(&plan, Mode::Report)?;
        Ok(vec![text(&manifests::print(&rendered.texts(), &options)?)])
    }
}

impl<C: Collection> Rendition<C> {
    /// `engine` is that of the release's chart.
    pub fn of_chart(
        engine: &Engine<'_>,
        release: &Release<'_>,
        interest: Interest,
    ) -> Result<Rendition<C>> {
        let (mut rendered, plan) = render(engine, release)?;
        let mut objects: C = no_objects(interest, &release.settings);
        let crds = CrdFiles::of_plan(&plan, &interest, &mut rendered.sources);
        objects.add_parsed(&crds.documents);
        manifests::each_file(&rendered.files, |file| {
            manifests::read(file, release.settings.helm, |document| objects.add_rendered(&document))
        })?;
        let warnings = omissions(&plan, &crds, &rendered.sources);
        Ok(Rendition {
            objects,
            sources: rendered.sources,
            warnings,
            lookups: rendered.record.lookups,
        })
    }

    fn of_manifests(
        files: &[(String, Str)],
        settings: &Settings,
        interest: Interest,
    ) -> Result<Rendition<C>> {
        let (documents, sources) = read_manifests(files, &interest)?;
        let mut objects: C = no_objects(interest, settings);
        objects.add_parsed(&documents);
        let any_object = documents.iter().any(|document| !document.get("kind").is_empty());
        let nothing = (!any_object).then(|| "the input has no Kubernetes objects".to_owned());
        Ok(Rendition {
            objects,
            sources,
            warnings: nothing.into_iter().collect(),
            lookups: Vec::new(),
        })
    }
}

pub(crate) fn read_options(interest: Interest, settings: &Settings) -> ReadOptions {
    let keeps_hook = |annotation: &str| !manifests::is_dropped_hook(annotation);
    ReadOptions {
        keeps_hook,
        cluster_minor: settings.cluster_minor(),
        ..ReadOptions::new(interest, &settings.namespace)
    }
}

/// Ready to read what a chart prints.
pub fn no_objects<C: Collection>(interest: Interest, settings: &Settings) -> C {
    C::new(read_options(interest, settings))
}

/// The output of a release, and the plan that gave it. `engine` is that of its chart.
pub fn render<'c>(
    engine: &Engine<'c>,
    release: &Release<'_>,
) -> permatrix_chart::Result<(Rendered, Plan<'c>)> {
    let plan =
        Plan::new(engine.chart(), &release.values, &release.settings, Subcharts::AsConfigured)?;
    plan.validate()?;
    Ok((engine.render(&plan, Mode::Report)?, plan))
}

/// What a render leaves out. That depends only on which subcharts are on.
pub fn omissions(plan: &Plan, crds: &CrdFiles, sources: &FileTable) -> Vec<String> {
    let unread = crds.unread.iter().map(|(_, site, reason)| {
        format!("{}:{}: {reason}", sources.get(site.file).path, site.line)
    });
    plan.unchecked_schemas().into_iter().chain(unread).collect()
}
