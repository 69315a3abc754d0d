//! Which releases a report covers, and what it could not.

use std::fmt::{self, Display};

use permatrix_explore::{Location, ValuesPath};
use permatrix_fetch::gitops::{ChartName, DeclaredRelease, OpenValue, Repository, Tool, Unread};
use serde::Serialize;

use super::args::{Selection, Shard};
use crate::output::counted;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReleaseEntry {
    pub id: String,
    name: String,
    namespace: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    cluster: String,
    pub tool: Tool,
    #[serde(flatten)]
    pub location: Location,
    pub chart: ChartName,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub open: Vec<OpenValue>,
}

/// Something that is unread, or a release that could not be fetched or rendered.
#[derive(Clone, PartialEq, Serialize)]
pub struct Missed {
    #[serde(flatten)]
    pub location: Location,
    pub what: String,
    pub reason: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cluster: String,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey<E = ReleaseEntry> {
    /// Those that this run examined.
    pub releases: Vec<E>,
    /// All that the repository has, without plain manifests.
    pub release_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    shard: Option<Shard>,
}

impl ReleaseEntry {
    pub fn new(release: &DeclaredRelease, repository: &Repository) -> ReleaseEntry {
        ReleaseEntry {
            id: release.id.clone(),
            name: release.settings.release.clone(),
            namespace: release.settings.namespace.clone(),
            cluster: release.cluster().to_owned(),
            tool: release.tool,
            location: Location { file: repository.shown_path(&release.file), line: release.line },
            chart: release.chart().clone(),
            open: release.open_values().to_vec(),
        }
    }

    pub fn is_manifests(&self) -> bool {
        self.tool == Tool::Manifests
    }

    pub fn heading(&self) -> String {
        if self.is_manifests() {
            self.id.clone()
        } else {
            format!("{} ({}, {})", self.id, self.chart, self.location)
        }
    }

    pub fn missed(&self, reason: impl Display) -> Missed {
        let what = if self.is_manifests() {
            format!("the part \"{}\"", self.id)
        } else {
            format!("the release {}", self.id)
        };
        let reason = Vec::from_iter(reason.to_string().lines().map(str::trim)).join(" ");
        Missed { location: self.location.clone(), what, reason, cluster: String::new() }
    }

    /// Says where the open values come from that `is_named` accepts.
    pub fn legend(&self, is_named: impl Fn(&str) -> bool) -> Vec<String> {
        let sentence =
            |OpenValue { path, source, .. }: &OpenValue| match ValuesPath::from_iter(path)
                .to_string()
            {
                _ if path.is_empty() => is_named("")
                    .then(|| format!("Whatever the release does not set may come from {source}.")),
                path => {
                    is_named(&path).then(|| format!("{path} comes from {source}, and so varies."))
                }
            };
        self.open.iter().filter_map(sentence).collect()
    }
}

impl Missed {
    pub fn new(unread: &Unread, repository: &Repository) -> Missed {
        let Unread { file, line, what, reason, cluster, .. } = unread.clone();
        Missed {
            location: Location { file: repository.shown_path(&file), line },
            what,
            reason,
            cluster,
        }
    }

    /// As the id of a release, it starts with the cluster.
    pub fn title(&self) -> String {
        if self.cluster.is_empty() {
            self.what.clone()
        } else {
            format!("{}: {}", self.cluster, self.what)
        }
    }
}

impl Display for Missed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} is unread: {}", self.title(), self.reason)
    }
}

impl<E> Survey<E> {
    pub fn new(releases: Vec<E>, repository: &Repository, selection: &Selection) -> Survey<E> {
        let release_count =
            repository.releases.iter().filter(|it| it.tool != Tool::Manifests).count();
        Survey { releases, release_count, shard: selection.shard }
    }

    pub fn with_releases<O>(&self, releases: Vec<O>) -> Survey<O> {
        Survey { releases, release_count: self.release_count, shard: self.shard }
    }

    /// `Checked 2 of 69 releases.` The plain manifests and what is gone do not count.
    pub fn sentence(&self, verb: &str, is_counted: impl Fn(&E) -> bool) -> String {
        let (examined, all) = (
            self.releases.iter().filter(|it| is_counted(it)).count(),
            counted(self.release_count, "release"),
        );
        if examined == self.release_count {
            format!("{verb} {all}.")
        } else {
            format!("{verb} {examined} of {all}.")
        }
    }
}
