//! From which subject, by which steps and under which values one reaches cluster-admin, a node or all secrets.

mod describe;
mod network;
mod part;

use permatrix_chart::Release;
use permatrix_cond::Cond;
use permatrix_explore::{Options, Parcel, Renderer, Result};
use permatrix_rbac::Subject;
use permatrix_rbac::paths::Target;
use serde::Serialize;

use crate::analyze::{AnalysisError, ChartAnalysis, OutsideBinding, PodDetail};
use crate::caveats::Caveats;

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
    let (mut parcels, mut caveats) = (Vec::new(), Vec::new());
    for (release, options) in releases {
        let analysis = ChartAnalysis::with_pods(release, options, &[], PodDetail::Accounts)?;
        parcels.push(Parcel::new(analysis.part(), &analysis.space));
        caveats.push(analysis.path_caveats());
    }
    permatrix_cond::reset();
    let parts = parcels.into_iter().map(Parcel::into_space).collect::<Result<Vec<_>>>()?;
    let renderers = Vec::from_iter(releases.iter().map(|it| Renderer::new(&it.0)));
    let members = parts.iter().zip(&renderers).map(|((part, space), renderer)| Member {
        name: &renderer.release.settings.release,
        space,
        part,
        renderer,
    });
    Ok(Paths { paths: Network::new(members.collect()).paths(filter), releases: caveats })
}

impl ChartAnalysis<'_> {
    fn part(&self) -> Part {
        let workloads = self.pods.as_ref().map(|it| &it.workloads);
        Part::new(&self.space, &self.model, workloads.unwrap_or(&Default::default()), &self.whole)
    }

    /// Those within this one release. Their conditions are in its space.
    pub fn paths(&self, filter: &PathFilter) -> Vec<Path> {
        let (part, renderer) = (self.part(), Renderer::new(self.release));
        Network::new(vec![Member {
            name: &self.release.settings.release,
            space: &self.space,
            part: &part,
            renderer: &renderer,
        }])
        .paths(filter)
    }

    fn path_caveats(&self) -> ReleaseCaveats {
        let mut caveats = self.caveats();
        caveats.undecided.extend(self.undecided_pods());
        let of_pods = self.pods.iter().flat_map(|it| &it.open_inputs);
        let more = Vec::from_iter(
            of_pods
                .filter(|it| caveats.open_inputs.iter().all(|known| known.path != it.path))
                .cloned(),
        );
        caveats.open_inputs.extend(more);
        let settings = &self.release.settings;
        ReleaseCaveats {
            name: settings.release.clone(),
            namespace: settings.namespace.clone(),
            caveats,
            outside_roles: self.outside_roles(),
            warnings: self.warnings.clone(),
        }
    }
}

impl Network<'_> {
    fn paths(&self, filter: &PathFilter) -> Vec<Path> {
        let mut paths = Vec::<Path>::new();
        for subject in self.graph.subjects() {
            let start = paths.len();
            for target in Target::ALL.into_iter().filter(|it| filter.admits(subject, *it)) {
                let (chains, has_more) =
                    self.chains(subject, target, self.graph.reaches(subject, target));
                for (index, chain) in chains.iter().enumerate() {
                    let opened =
                        self.find(chain.when, |at| self.replay(subject, target, at) == Some(true));
                    let mut path = self.describe(subject, target, chain, chain.when, opened);
                    path.has_more = has_more && index + 1 == chains.len();
                    let shares_cause = |it: &&Path| {
                        it.target == Target::ClusterAdmin
                            && it.steps[0].sources == path.steps[0].sources
                    };
                    let greater =
                        Cond::any(paths[start..].iter().filter(shares_cause).map(|it| it.when));
                    path.same_cause = target != Target::ClusterAdmin
                        && !(path.when - greater).intersects(self.renders);
                    paths.push(path);
                }
            }
        }
        paths
    }
}
