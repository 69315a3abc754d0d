//! Fills a chart's `charts/` as `helm dependency build` would, but in memory.

use std::path::Path;

use permatrix_chart::files::Files;
use permatrix_chart::{Dependency, Metadata, files};
use permatrix_functions::semver::{Constraint, Version};
use permatrix_value::Str;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::remote::{Access, Remote};
use crate::revision::{Revision, join};

/// The most `file://` dependencies read for one chart. They may form a loop.
const MAX_LOCAL: usize = 200;

/// A commit, or the work tree. Folders are named from the repository's root.
pub(crate) trait Checkout {
    /// A chart's files, without those that its `.helmignore` names.
    fn chart_files(&self, folder: &str) -> Result<Files>;
    fn is_tracked(&self, path: &str) -> bool;
    fn is_ignored(&self, path: &str) -> bool;
    /// How messages name a folder.
    fn name(&self, folder: &str) -> String;
}

impl Checkout for Revision {
    fn chart_files(&self, folder: &str) -> Result<Files> {
        if folder.starts_with('/') {
            return Err(Error::about(folder, "an absolute path has no place in a commit"));
        }
        Revision::chart_files(self, folder)
    }

    fn is_tracked(&self, _: &str) -> bool {
        true
    }

    fn is_ignored(&self, _: &str) -> bool {
        false
    }

    fn name(&self, folder: &str) -> String {
        Revision::name(self, folder)
    }
}

pub(crate) struct Builder<'a> {
    checkout: &'a dyn Checkout,
    /// Its archives save a download.
    work_tree: &'a Path,
    access: Access,
    local: usize,
}

#[derive(Default, Deserialize)]
struct Lock {
    #[serde(default)]
    dependencies: Vec<Dependency>,
}

/// The folder of a `file://` dependency of the chart in `folder`.
pub(crate) fn local_folder(dependency: &Dependency, folder: &str) -> Option<String> {
    let path = dependency.repository.strip_prefix("file://")?;
    Some(if path.starts_with('/') { path.to_owned() } else { join(folder, path) })
}

impl<'a> Builder<'a> {
    pub fn new(checkout: &'a dyn Checkout, work_tree: &'a Path, access: Access) -> Builder<'a> {
        Builder { checkout, work_tree, access, local: 0 }
    }

    /// The files of the chart in `folder`, with those of its dependencies.
    pub fn build(&mut self, folder: &str) -> Result<Files> {
        let (mut files, location) =
            (self.checkout.chart_files(folder)?, self.checkout.name(folder));
        let mut declared = files::metadata(&files, &location)?.dependencies.unwrap_or_default();
        let named: Vec<String> = declared.iter().map(|it| it.name.clone()).collect();
        declared.retain(|dependency| !dependency.repository.is_empty());
        let (lock, mut present) = (Lock::of(&files, &location)?, Vec::new());
        for (path, subchart) in subcharts(&files, &location)? {
            // An archive that git does not track is left from an earlier build, and may be stale.
            let is_built =
                path.ends_with(".tgz") && !self.checkout.is_tracked(&join(folder, &path));
            let is_left_over = !named.contains(&subchart.name)
                && self.checkout.is_ignored(&join(folder, &path))
                && self.checkout.is_tracked(&join(folder, "Chart.yaml"));
            match is_built && (is_left_over || declared.iter().any(|it| it.name == subchart.name)) {
                true => files.retain(|(other, _)| *other != path),
                false => present.push(subchart.name),
            }
        }
        declared.retain(|dependency| !present.contains(&dependency.name));
        let mut added = Vec::new();
        for dependency in &declared {
            let (name, version) = (&dependency.name, lock.version_of(dependency));
            if added.contains(&(name, version)) {
                continue;
            }
            let entry = match added.iter().any(|(other, _)| *other == name) {
                true => format!("charts/{name}-{}", added.len()),
                false => format!("charts/{name}"),
            };
            added.push((name, version));
            let failed = |error| Error::about(format!("{location}: dependency {name}"), error);
            let found = self.files_of(dependency, version, folder).map_err(failed)?;
            files.extend(found.into_iter().map(|(path, content)| (join(&entry, &path), content)));
        }
        Ok(files)
    }

    fn files_of(&mut self, dependency: &Dependency, version: &str, folder: &str) -> Result<Files> {
        if let Some(local) = local_folder(dependency, folder) {
            self.local += 1;
            if self.local > MAX_LOCAL {
                let limit = format!("passes the limit of {MAX_LOCAL} file:// dependencies");
                return Err(Error::Unavailable(limit));
            }
            return self.build(&local);
        }
        match self.at_hand(&dependency.name, version, folder) {
            Some(files) => Ok(files),
            None => {
                let Dependency { name, repository, .. } = dependency;
                let remote = Remote::in_repository(repository, name, Some(version))?;
                Ok(files::unpack(&remote.with_access(self.access).archive()?, name)?)
            }
        }
    }

    /// The newest matching archive in the work tree's `charts/`.
    fn at_hand(&self, name: &str, wanted: &str, folder: &str) -> Option<Files> {
        let entries = self.work_tree.join(folder).join("charts").read_dir().ok()?;
        let matching = entries.flatten().filter_map(|entry| {
            let file = entry.file_name().into_string().ok()?;
            let version = file.strip_prefix(name)?.strip_prefix('-')?.strip_suffix(".tgz")?;
            satisfies(version, wanted).then_some((Version::parse(version).ok()?, entry.path()))
        });
        files::read(&matching.max()?.1, &Default::default()).ok()
    }
}

fn satisfies(version: &str, range: &str) -> bool {
    let both = Version::parse(version).ok().zip(Constraint::parse(range).ok());
    both.is_some_and(|(version, constraint)| constraint.matches(&version))
}

/// The archives and folders in `charts/`.
fn subcharts(files: &Files, location: &str) -> Result<Vec<(String, Metadata)>> {
    let mut found = Vec::new();
    for (path, content) in files {
        let named = format!("{location}/{path}");
        let inner = match path.split('/').collect::<Vec<_>>()[..] {
            ["charts", entry, ..] if entry.starts_with(['_', '.']) => continue,
            ["charts", entry] if entry.ends_with(".tgz") => files::unpack(content, &named)?,
            ["charts", _, "Chart.yaml"] => vec![("Chart.yaml".to_owned(), content.clone())],
            _ => continue,
        };
        found.push((path.clone(), files::metadata(&inner, &named)?));
    }
    Ok(found)
}

impl Lock {
    fn of(files: &[(String, Str)], location: &str) -> Result<Lock> {
        match files.iter().find(|(path, _)| path == "Chart.lock" || path == "requirements.lock") {
            Some((path, content)) => serde_yaml::from_slice::<Option<Lock>>(content)
                .map(Option::unwrap_or_default)
                .map_err(|error| Error::about(format!("{location}/{path}"), error)),
            None => Ok(Lock::default()),
        }
    }

    /// The locked version, unless the lock is out of date.
    fn version_of<'d>(&'d self, dependency: &'d Dependency) -> &'d str {
        let locked = self.dependencies.iter().find(|locked| {
            locked.name == dependency.name && satisfies(&locked.version, &dependency.version)
        });
        &locked.unwrap_or(dependency).version
    }
}
