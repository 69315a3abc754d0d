//! Reads a chart's folder.

use std::fs::{self, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::boundary::{Boundary, GIT_FOLDER};
use super::ignore::IgnoreRules;
use super::{Files, LoadOptions, ReadBudget};
use crate::error::{Error, Result};

struct FolderWalk<'a> {
    /// The chart's folder as the user named it.
    root: &'a Path,
    boundary: Boundary,
    rules: IgnoreRules,
    /// The real paths of the folders being read.
    open: Vec<PathBuf>,
    budget: &'a mut ReadBudget,
    files: Files,
}

pub(super) fn read(root: &Path, options: &LoadOptions, budget: &mut ReadBudget) -> Result<Files> {
    if root.join("Chart.yaml").symlink_metadata().is_err() {
        return Err(Error::file(root.display(), "not a chart: Chart.yaml is missing"));
    }
    let real = root.canonicalize().map_err(|error| Error::file(root.display(), error))?;
    let boundary = Boundary::around(&real, options);
    let mut walk = FolderWalk {
        root,
        boundary,
        rules: IgnoreRules::default(),
        open: vec![],
        budget,
        files: vec![],
    };
    walk.read_rules(&real)?;
    walk.read_folder(real, "")?;
    Ok(walk.files)
}

impl FolderWalk<'_> {
    fn error(&self, name: &str, cause: impl std::fmt::Display) -> Error {
        Error::file(self.root.join(name).display(), cause)
    }

    fn read_rules(&mut self, folder: &Path) -> Result<()> {
        let name = ".helmignore";
        let mut text = Vec::new();
        if folder.join(name).exists() {
            let (path, metadata) = self.follow(&folder.join(name), name)?;
            text = self.read_file(&path, &metadata, name)?;
        }
        self.rules = IgnoreRules::parse(&text, &self.root.join(name).to_string_lossy())?;
        Ok(())
    }

    fn read_folder(&mut self, folder: PathBuf, prefix: &str) -> Result<()> {
        if self.open.contains(&folder) {
            return Err(self.error(prefix, "symbolic links form a loop"));
        }
        let mut entries = fs::read_dir(&folder)
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .map_err(|error| self.error(prefix, error))?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        self.open.push(folder);
        for entry in entries.iter().filter(|entry| entry.file_name() != GIT_FOLDER) {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let (mut path, failed) = (entry.path(), |error| self.error(&name, error));
            let mut metadata = entry.metadata().map_err(failed)?;
            let is_link = metadata.is_symlink();
            if is_link {
                metadata = path.metadata().map_err(|error| {
                    self.error(&name, format!("cannot follow the symbolic link: {error}"))
                })?;
            }
            if self.rules.ignores(&name, metadata.is_dir()) {
                continue;
            }
            if is_link {
                (path, metadata) = self.follow(&path, &name)?;
            }
            if metadata.is_dir() {
                self.budget.admit(&name, 0).map_err(|cause| self.error(&name, cause))?;
                self.read_folder(path, &format!("{name}/"))?;
            } else {
                let content = self.read_file(&path, &metadata, &name)?;
                self.files.push((name, content.into()));
            }
        }
        self.open.pop();
        Ok(())
    }

    /// Where a path really leads, if the chart may read there.
    fn follow(&self, path: &Path, name: &str) -> Result<(PathBuf, Metadata)> {
        let target = self.boundary.follow(path).map_err(|cause| self.error(name, cause))?;
        let metadata = target.metadata().map_err(|error| self.error(name, error))?;
        Ok((target, metadata))
    }

    fn read_file(&mut self, path: &Path, metadata: &Metadata, name: &str) -> Result<Vec<u8>> {
        if !metadata.is_file() {
            return Err(self.error(name, "not a regular file"));
        }
        self.budget.admit(name, metadata.len()).map_err(|cause| self.error(name, cause))?;
        let mut content = Vec::with_capacity(metadata.len() as usize);
        fs::File::open(path)
            .and_then(|file| file.take(metadata.len()).read_to_end(&mut content))
            .map_err(|error| self.error(name, error))?;
        Ok(content)
    }
}
