//! A release as a repository declares it.

use std::fmt;
use std::sync::Arc;

use permatrix_chart::Settings;
use permatrix_chart::files::Files;
use serde::Serialize;
use serde_json::Value as Json;

use super::object::{Object, Placement, or};
use super::open::{public, settled};
use super::paths::file_name;
use super::tree::Tree;
use super::values::{Layer, Merged, OpenValue, merged};
use crate::cache::digest;
use crate::git_remote::GitRef;
use crate::remote::Remote;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Flux,
    ArgoCd,
    Helmfile,
    /// An umbrella chart, or a chart of Applications, that nothing in the repository installs.
    Helm,
    /// The plain manifests of one cluster.
    Manifests,
}

/// As the repository writes it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ChartName {
    pub name: String,
    pub version: Option<String>,
    /// An address, or the folder of a chart in the repository itself.
    pub repository: Option<String>,
}

#[derive(Clone)]
pub(super) enum ChartSource {
    Remote(Remote),
    /// In a repository that `helm repo add` is to have named.
    Aliased,
    Git {
        url: String,
        at: GitRef,
        folder: String,
    },
    Local {
        tree: Arc<Tree>,
        folder: String,
    },
    /// Manifests.
    Files(Files),
}

#[derive(Clone)]
pub(super) struct DeclaredChart {
    pub name: ChartName,
    pub source: ChartSource,
}

#[derive(Clone)]
pub struct DeclaredRelease {
    /// Tells it from all others in the repository, such as `clusters/staging: keda/keda`.
    pub id: String,
    pub tool: Tool,
    pub file: String,
    pub line: u32,
    /// It lies in a folder that Flux applies, and no kustomization there lists it.
    pub is_passed_over: bool,
    /// Its name, its namespace and what the repository says of its cluster.
    pub settings: Settings,
    pub(super) chart: DeclaredChart,
    pub(super) placement: Placement,
    pub(super) layers: Vec<Layer>,
    /// Files of the chart that take the place of its `values.yaml`.
    pub(super) defaults: Vec<Layer>,
    /// The kustomization that its post-renderers amount to.
    pub(super) post_render: Option<Json>,
    /// What a chart prints besides releases that were followed.
    pub(super) rest: Option<Files>,
    pub(super) merged: Merged,
}

impl DeclaredChart {
    pub fn new(
        name: &str,
        version: &str,
        repository: &str,
        source: ChartSource,
    ) -> Result<Self, String> {
        settled(name, "chart")?;
        settled(version, "chart's version")?;
        settled(repository, "chart's repository")?;
        let given = |text: &str| (!text.is_empty()).then(|| public(text));
        let name =
            ChartName { name: name.into(), version: given(version), repository: given(repository) };
        Ok(DeclaredChart { name, source })
    }

    /// One in a chart repository or a registry.
    pub fn remote(
        repository: &str,
        name: &str,
        version: &str,
        is_plain_http: bool,
    ) -> Result<Self, String> {
        let remote =
            Remote::in_repository(repository, name, Some(version)).map_err(|it| it.to_string())?;
        DeclaredChart::new(
            name,
            version,
            repository,
            ChartSource::Remote(remote.with_plain_http(is_plain_http)),
        )
    }

    /// One at its whole address in a registry. `version` may also be a range, another tag or a digest.
    pub fn in_registry(url: &str, version: &str, is_plain_http: bool) -> Result<Self, String> {
        let url = url.trim_end_matches('/');
        let is_version = |it: &str| permatrix_functions::semver::Constraint::parse(it).is_ok();
        let remote = match version.replace('_', "+") {
            _ if version.starts_with("sha256:") => Remote::at(&format!("{url}@{version}"), None),
            range if range.is_empty() || is_version(&range) => Remote::at(url, Some(&range)),
            _ => Remote::at(&format!("{url}:{version}"), None),
        };
        DeclaredChart::new(
            file_name(url),
            version,
            url,
            ChartSource::Remote(remote.with_plain_http(is_plain_http)),
        )
    }

    pub fn in_git(url: &str, at: GitRef, folder: &str) -> Result<Self, String> {
        let folder = super::paths::resolved("", folder.trim_start_matches('/')).unwrap_or_default();
        let name = file_name(or(&folder, url.trim_end_matches(".git"))).to_owned();
        let version = at.name().to_owned();
        DeclaredChart::new(&name, &version, url, ChartSource::Git { url: url.into(), at, folder })
    }

    /// A folder or an archive of the repository.
    pub fn local(tree: &Arc<Tree>, folder: &str, path: &str) -> Result<Self, String> {
        let found = tree
            .find(folder, settled(path, "chart")?)
            .filter(|it| tree.is_chart(it) || tree.is_file(it));
        let folder = found.ok_or_else(|| format!("the repository has no chart at {path}"))?;
        let metadata = match tree.content(&folder) {
            Some(archive) => permatrix_chart::files::unpack(&archive, &folder)
                .and_then(|files| permatrix_chart::files::metadata(&files, &folder))
                .map_err(|it| it.to_string())?,
            None => tree.metadata(&folder).map_err(|it| it.to_string())?,
        };
        let place = or(tree.name_of(&folder), ".").to_owned();
        let source = ChartSource::Local { tree: tree.clone(), folder };
        DeclaredChart::new(&metadata.name, &metadata.version, &place, source)
    }
}

impl DeclaredRelease {
    /// One without values, which `object` declares. `settings` have its name and its namespace.
    pub(super) fn new(
        tool: Tool,
        object: &Object,
        settings: Settings,
        chart: DeclaredChart,
    ) -> Self {
        let (id, layers, defaults, post_render, rest, merged) = Default::default();
        let (file, line, placement) =
            (object.file.clone(), object.line, Placement::clone(&object.placement));
        DeclaredRelease {
            id,
            tool,
            is_passed_over: false,
            file,
            line,
            settings,
            chart,
            placement,
            layers,
            defaults,
            post_render,
            rest,
            merged,
        }
    }

    /// Merges its values, and refuses what cannot vary and is open.
    pub(super) fn with_values(self, layers: Vec<Layer>) -> Result<Self, String> {
        settled(&self.settings.release, "name")?;
        settled(&self.settings.namespace, "namespace")?;
        Ok(DeclaredRelease { merged: merged(&layers, None, self.settings.helm)?, layers, ..self })
    }

    pub fn chart(&self) -> &ChartName {
        &self.chart.name
    }

    /// Empty where the repository does not name one.
    pub fn cluster(&self) -> &str {
        &self.placement.cluster
    }

    /// The repository's name for a file that reports on it name, if that is in the repository.
    pub fn file_of(&self, name: &str) -> Option<String> {
        match &self.chart.source {
            ChartSource::Files(_) => Some(name.to_owned()),
            ChartSource::Local { tree, folder } => {
                let path = crate::revision::join(folder, name);
                tree.is_file(&path).then(|| tree.name_of(&path).to_owned())
            }
            _ => None,
        }
    }

    /// The folder of its chart, if that is in the repository.
    pub fn chart_folder(&self) -> Option<&str> {
        match &self.chart.source {
            ChartSource::Local { tree, folder } if tree.is_chart(folder) => {
                Some(tree.name_of(folder))
            }
            _ => None,
        }
    }

    /// With `***` for whatever comes from a Secret, and without the files that are in its chart.
    pub fn values(&self) -> &Json {
        &self.merged.shown
    }

    pub fn open_values(&self) -> &[OpenValue] {
        &self.merged.open
    }

    /// The values files that are in its chart, and are read once that is fetched.
    pub fn files_in_chart(&self) -> Vec<&str> {
        let all = self.defaults.iter().chain(&self.layers);
        all.filter_map(|it| if let Layer::InChart { path, .. } = it { Some(&**path) } else { None })
            .collect()
    }

    /// The branches and addresses that were taken for the files at hand. Usually there are none.
    pub fn assumed(&self) -> &str {
        &self.placement.assumed
    }

    /// Equal for releases that can share one loaded chart.
    pub fn chart_key(&self) -> String {
        let source = match &self.chart.source {
            ChartSource::Remote(remote) => format!("{remote:?}"),
            ChartSource::Aliased => format!("{:?}", self.chart.name),
            ChartSource::Git { url, at, folder } => format!("{url} {at:?} {folder}"),
            ChartSource::Local { tree, folder } => {
                format!("{folder} {}", tree.chart_digest(folder))
            }
            ChartSource::Files(files) => {
                digest(files.iter().flat_map(|(name, it)| [name.as_bytes(), it.as_bytes()]))
            }
        };
        digest([source, format!("{:?}", self.defaults)])
    }

    /// Changes with whatever can change what it installs, or what a policy says of it.
    pub(super) fn digest(&self) -> String {
        let DeclaredRelease { settings, layers, post_render, placement, file, .. } = self;
        digest([
            self.chart_key(),
            format!("{settings:?}{layers:?}{post_render:?}"),
            format!("{} {} {file}", placement.assumed, placement.cluster),
        ])
    }
}

impl fmt::Display for ChartName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.name)?;
        self.version.iter().try_for_each(|version| write!(out, " {version}"))
    }
}
