//! From which subject, by which steps and under which values one reaches cluster-admin, a node or all secrets.

mod describe;
mod network;
mod part;
mod search;

use permatrix_chart::Release;
use permatrix_explore::{Options, Parcel, Renderer, Result};
use permatrix_rbac::Subject;
use permatrix_rbac::paths::Target;
use serde::Serialize;

use crate::analyze::{AnalysisError, ChartAnalysis, OutsideBinding, PodDetail};
use crate::caveats::{Caveats, OpenInputLine};

pub use describe::{Path, PathStep, ReleaseShare, StepSource};
pub(crate) use network::{Member, Network};
pub(crate) use part::Part;

#[derive(Serialize)]
pub struct Paths {
    pub paths: Vec<Path>,
    pub releases: Vec<ReleaseCaveats>,
}

/// Where the answer ends for one release.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseCaveats {
    pub name: String,
    pub namespace: String,
    #[serde(flatten)]
    pub caveats: Caveats,
    pub pod_open_inputs: Vec<OpenInputLine>,
    pub outside_roles: Vec<OutsideBinding>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// Empty lists admit everything.
#[derive(Clone, Debug, Default)]
pub struct PathFilter {
    /// Each is a part of a subject's kind, namespace or name.
    pub subjects: Vec<String>,
    pub targets: Vec<Target>,
}

impl PathFilter {
    fn admits(&self, subject: &Subject, target: Target) -> bool {
        let text = subject.to_string().to_lowercase();
        (self.subjects.is_empty()
            || self.subjects.iter().any(|it| text.contains(&it.to_lowercase())))
            && (self.targets.is_empty() || self.targets.contains(&target))
    }
}

/// The releases are taken to be installed in one cluster, which has the version of the first.
pub fn paths(
    releases: &[(Release<'_>, Options)],
    filter: &PathFilter,
) -> Result<Paths, AnalysisError> {
    let prepared =
        releases.iter().map(|(release, options)| Ok((release, Prepared::new(release, options)?)));
    paths_among(prepared.collect::<Result<_, AnalysisError>>()?, filter)
}

/// What one release adds to a cluster. Any thread can work that out.
pub struct Prepared(Parcel<Part>, ReleaseCaveats);

impl Prepared {
    pub fn new(release: &Release<'_>, options: &Options) -> Result<Prepared, AnalysisError> {
        let analysis = ChartAnalysis::with_pods(release, options, &[], PodDetail::Accounts)?;
        Ok(Prepared(Parcel::new(analysis.part(), &analysis.space), analysis.path_caveats()))
    }
}

/// As [`paths`], for releases that are prepared.
pub fn paths_among(
    releases: Vec<(&Release<'_>, Prepared)>,
    filter: &PathFilter,
) -> Result<Paths, AnalysisError> {
    let renderers = Vec::from_iter(releases.iter().map(|it| Renderer::new(it.0)));
    let (parcels, caveats): (Vec<_>, _) = releases.into_iter().map(|(_, it)| (it.0, it.1)).unzip();
    permatrix_cond::reset();
    let parts = parcels.into_iter().map(Parcel::into_space).collect::<Result<Vec<_>>>()?;
    let members = parts.iter().zip(&renderers).map(|((part, space), renderer)| Member {
        name: &renderer.release.settings.release,
        space,
        part,
        renderer,
    });
    Ok(Paths {
        paths: Network::new(members.collect())
            .paths(|subject, target| filter.admits(subject, target)),
        releases: caveats,
    })
}

impl ChartAnalysis<'_> {
    fn part(&self) -> Part {
        Part::new(&self.space, &self.model, self.pods.as_ref(), &self.whole)
    }

    /// Those within this one release. Their conditions are in its space, and take the place of `closed_by`.
    pub fn paths(&self, filter: &PathFilter) -> Vec<Path> {
        let (part, renderer) = (self.part(), &self.renderer);
        let mut network = Network::new(vec![Member {
            name: &self.release.settings.release,
            space: &self.space,
            part: &part,
            renderer,
        }]);
        network.closes = false;
        network.paths(|subject, target| filter.admits(subject, target))
    }

    fn path_caveats(&self) -> ReleaseCaveats {
        let mut caveats = self.caveats();
        caveats.undecided.extend(self.undecided_pods());
        let settings = &self.release.settings;
        ReleaseCaveats {
            name: settings.release.clone(),
            namespace: settings.namespace.clone(),
            caveats,
            pod_open_inputs: self.pods.iter().flat_map(|it| it.open_inputs.clone()).collect(),
            outside_roles: self.outside_roles(),
            warnings: self.warnings.clone(),
        }
    }
}
