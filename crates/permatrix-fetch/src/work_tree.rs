//! The files as they are now: on disk, in submodules, or in the index where a sparse checkout leaves them out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use permatrix_chart::files::Files;
use permatrix_chart::{LoadOptions, files};

use crate::error::{Error, Result};
use crate::git::{Git, SUBMODULE_MODE};
use crate::lfs;
use crate::revision::{Revision, absent_submodule, join, marker, within};

pub(crate) const CHART_FILE: &str = "Chart.yaml";

pub(crate) struct WorkTree {
    pub git: Git,
    pub tracked: BTreeSet<String>,
    /// Neither tracked nor ignored.
    pub untracked: BTreeSet<String>,
    /// The submodules that are checked out.
    pub submodules: Vec<String>,
    /// The others, with their commits.
    pub absent_submodules: BTreeMap<String, String>,
    /// What a sparse checkout leaves out.
    sparse: BTreeSet<String>,
    /// Empty unless something is left out.
    index: Revision,
}

impl WorkTree {
    pub fn read(git: Git) -> Result<WorkTree> {
        let (tracked, untracked, submodules, absent_submodules, sparse, index) = Default::default();
        let mut tree =
            WorkTree { git, tracked, untracked, submodules, absent_submodules, sparse, index };
        let mut waiting = vec![(String::new(), tree.git.clone())];
        while let Some((folder, git)) = waiting.pop() {
            let (entries, left_out) = (git.index()?, tree.sparse.len());
            for entry in &entries {
                let path = join(&folder, &entry.path);
                if entry.mode == SUBMODULE_MODE {
                    match git.submodule(&entry.path) {
                        Some(inner) => waiting.push((path, inner)),
                        None => drop(tree.absent_submodules.insert(path, entry.object.clone())),
                    }
                    continue;
                }
                if entry.is_skipped && git.root.join(&entry.path).symlink_metadata().is_err() {
                    tree.sparse.insert(path.clone());
                }
                tree.tracked.insert(path);
            }
            if tree.sparse.len() > left_out {
                tree.index.add(&git, &folder, entries)?;
            }
            tree.untracked.extend(git.untracked()?.iter().map(|file| join(&folder, file)));
            tree.submodules.extend((!folder.is_empty()).then_some(folder));
        }
        Ok(tree)
    }

    /// All that git does not ignore. Some may have been deleted.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let files = self.tracked.iter().chain(&self.untracked);
        files.chain(self.absent_submodules.keys()).map(String::as_str)
    }

    pub fn has(&self, path: &str) -> bool {
        self.git.root.join(path).exists() || self.is_sparse_within(path)
    }

    /// Whether a sparse checkout leaves out something at or below `path`.
    pub fn is_sparse_within(&self, path: &str) -> bool {
        let path = self.index.real(path);
        let mut alike = self.sparse.range(path.clone()..).take_while(|it| it.starts_with(&path));
        alike.any(|file| within(file, &path).is_some())
    }

    /// One at or below `path`.
    pub fn absent_submodule_within(&self, path: &str) -> Option<&String> {
        self.absent_submodules.keys().find(|submodule| within(submodule, path).is_some())
    }

    /// A chart's files, without those that its `.helmignore` names.
    pub fn chart_files(&self, folder: &str, options: &LoadOptions) -> Result<Files> {
        if let Some(submodule) = self.absent_submodule_within(&self.index.real(folder)) {
            return Err(absent_submodule(submodule));
        }
        let is_left_out = |name: &str| self.sparse.contains(&self.index.real(&join(folder, name)));
        let mut found = Files::new();
        if self.is_sparse_within(folder) {
            found = files::without_ignored(self.index.files(folder, |_| true)?, folder)?;
            found.retain(|(name, _)| is_left_out(CHART_FILE) || is_left_out(name));
        }
        if !is_left_out(CHART_FILE) {
            let path = self.git.root.join(folder);
            let real = path.canonicalize().map_err(|error| Error::about(folder, error))?;
            if !options.follow_external_symlinks && !self.holds(&real) {
                return Err(Error::about(folder, "leads outside the repository"));
            }
            found.extend(files::read(&real, options)?.into_iter().map(|(name, content)| {
                let content = lfs::resolved(&self.git, &real.join(&name), content);
                (name, content)
            }));
        }
        lfs::without_pointers(found, folder, "git lfs pull")
    }

    /// Those of `paths` that are files within the repository, or absent submodules.
    pub fn contents<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<Files> {
        let (left_out, on_disk): (Vec<_>, Vec<_>) = paths.partition(|it| self.sparse.contains(*it));
        let mut found = self.index.contents(left_out.into_iter())?;
        for path in on_disk {
            found.extend(self.absent_submodules.get(path).map(|it| (path.to_owned(), marker(it))));
            let real = self.git.root.join(path).canonicalize().ok();
            let Some(real) = real.filter(|it| it.is_file() && self.holds(it)) else { continue };
            let content = fs::read(&real).map_err(|error| Error::about(path, error))?;
            found.push((path.to_owned(), lfs::resolved(&self.git, &real, content.into())));
        }
        found.sort();
        Ok(found)
    }

    fn holds(&self, real: &Path) -> bool {
        self.git.root.canonicalize().is_ok_and(|root| real.starts_with(root))
    }
}
