//! Loads a target from the base, and from the work tree.

use permatrix_chart::files::Files;
use permatrix_chart::{Chart, Source, files};

use super::{Base, Target};
use crate::dependencies::{Builder, Checkout};
use crate::error::Result;
use crate::lfs;
use crate::remote::Access;
use crate::revision::{join, within};

impl Base {
    /// The target in the base, if it was there.
    pub fn load_old(&self, target: &Target) -> Result<Option<Source>> {
        let load = |path: &str| match target.is_chart {
            true => self.build(&*self.revision, path),
            false => {
                let wanted = |inner: &str| inner.is_empty() || Source::is_wanted_path(inner);
                self.source_of(self.revision.files(path, wanted)?, path, &self.revision.name(path))
            }
        };
        target.old.as_deref().map(load).transpose()
    }

    /// The target in the work tree, if it is there. Its dependencies are found as those of the base are.
    pub fn load_new(&self, target: &Target) -> Result<Option<Source>> {
        let load = |path: &str| match target.is_chart {
            true => self.build(&Current(self), path),
            false => self.manifests_now(path),
        };
        target.new.as_deref().map(load).transpose()
    }

    fn manifests_now(&self, path: &str) -> Result<Source> {
        let is_whole =
            !self.now.is_sparse_within(path) && self.now.absent_submodule_within(path).is_none();
        if !is_whole || self.root().join(path).is_file() {
            let is_wanted = |file: &&str| {
                within(file, path).is_some_and(|it| !it.is_empty() && self.is_wanted(file, it))
            };
            let files = self.now.contents(self.now.paths().filter(is_wanted).chain([path]))?;
            return self.source_of(named_from(path, files), path, path);
        }
        let mut source = Source::load(&self.root().join(path), &self.options)?;
        if let Source::Manifests(files) = &mut source {
            // What `helm package` leaves behind is no part of the change.
            let is_ignored = |name: &str| Current(self).is_ignored(&join(path, name));
            files.retain(|(name, _)| !(Source::is_archive_path(name) && is_ignored(name)));
        }
        Ok(source)
    }

    /// Whether a file counts among the manifests of a folder, in which it has the path `inner`.
    pub(super) fn is_wanted(&self, file: &str, inner: &str) -> bool {
        Source::is_wanted_path(inner)
            || self.revision.is_absent_submodule(file)
            || self.now.absent_submodules.contains_key(file)
    }

    /// A folder's files, or the one file at `path`, which has the empty name. Messages call it `name`.
    fn source_of(&self, files: Files, path: &str, name: &str) -> Result<Source> {
        match &files[..] {
            [(inner, content)] if inner.is_empty() && Source::is_archive_path(path) => {
                if files::lfs_object(content).is_some() {
                    return Err(lfs::absent(name, "git lfs fetch --all"));
                }
                Ok(Source::of_archive(content, name, &self.options)?)
            }
            [(inner, content)] if inner.is_empty() => {
                Ok(Source::Manifests(vec![(path.to_owned(), content.clone())]))
            }
            _ => Ok(Source::of_files(files)),
        }
    }

    fn build(&self, checkout: &dyn Checkout, folder: &str) -> Result<Source> {
        let access = Access { is_plain_http: self.is_plain_http, is_offline: self.is_offline };
        let files = Builder::new(checkout, self.root(), access).build(folder)?;
        Ok(Source::Chart(Chart::assemble(files, &checkout.name(folder), &self.options)?.into()))
    }
}

pub(super) fn named_from(folder: &str, files: Files) -> Files {
    let named = files.into_iter().map(|(path, it)| Some((within(&path, folder)?.to_owned(), it)));
    named.flatten().collect()
}

struct Current<'b>(&'b Base);

impl Checkout for Current<'_> {
    fn chart_files(&self, folder: &str) -> Result<Files> {
        self.0.now.chart_files(folder, &self.0.options)
    }

    fn is_tracked(&self, path: &str) -> bool {
        self.0.now.tracked.contains(&self.0.revision.real(path))
    }

    fn is_ignored(&self, path: &str) -> bool {
        !self.is_tracked(path) && !self.0.now.untracked.contains(&self.0.revision.real(path))
    }

    fn name(&self, folder: &str) -> String {
        if folder.is_empty() { ".".to_owned() } else { folder.to_owned() }
    }
}
