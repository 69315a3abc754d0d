//! What can grant permissions and is not read, such as the chart behind a Flux HelmRelease.

mod chart;
mod file;
mod files;
mod folder;
mod kinds;
pub(crate) mod kustomization;
mod references;

use std::collections::BTreeSet;
use std::fmt;

use permatrix_chart::{Release, Source};
use permatrix_explore::Location;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub(crate) use chart::{may_print_releases, of_chart};
pub(crate) use files::{of_files, rbac_objects};
pub(crate) use kinds::folder_of;

const INSTALLS: &str = "what it installs may grant permissions";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unread {
    #[serde(flatten)]
    pub location: Location,
    /// Such as `the Flux HelmRelease apps/shop`.
    pub what: String,
    pub reason: String,
    #[serde(skip)]
    pub(crate) weight: Weight,
    /// Changes with what it says.
    #[serde(skip)]
    pub(crate) digest: String,
    /// The files and objects that it takes its chart or values from: the file and the digest of each.
    #[serde(skip)]
    pub(crate) inputs: BTreeSet<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Weight {
    /// It picks among files that are all read, so only a change to it is news.
    Selects,
    /// A chart prints it, but not with the values given.
    Possible,
    Present,
}

/// What a report on a release leaves out.
pub fn unread(release: &Release<'_>) -> Vec<Unread> {
    let mut all = of_release(release);
    all.retain(|it| it.weight != Weight::Selects);
    all
}

pub(crate) fn of_release(release: &Release<'_>) -> Vec<Unread> {
    match release.source {
        Source::Chart(chart) if may_print_releases(chart, [&release.values]) => {
            of_chart(chart, release)
        }
        Source::Chart(_) => Vec::new(),
        Source::Manifests(files) => of_files(files, &release.settings),
    }
}

fn digest(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    let mut sum = Sha256::new();
    parts.into_iter().for_each(|part| sum.update(Sha256::digest(part)));
    format!("{:.32x}", sum.finalize())
}

impl Unread {
    fn new(location: Location, what: String, reason: &str, digest: String) -> Unread {
        let (reason, inputs) = (reason.to_owned(), BTreeSet::new());
        Unread { location, what, reason, weight: Weight::Present, digest, inputs }
    }

    /// Takes the file and the content of each input.
    fn with_inputs(mut self, inputs: impl IntoIterator<Item = (String, String)>) -> Unread {
        self.inputs.extend(inputs.into_iter().map(|(file, content)| (file, digest([content]))));
        self
    }

    /// Changes with it and with its inputs.
    pub(crate) fn whole_digest(&self) -> String {
        digest(self.inputs.iter().map(|(_, digest)| digest).chain([&self.digest]))
    }
}

impl fmt::Display for Unread {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} is unread: {}", self.what, self.reason)
    }
}
