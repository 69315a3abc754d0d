//! The files of a commit, read as if they were checked out.

use std::collections::BTreeMap;

use permatrix_chart::files::Files;
use permatrix_chart::{Source, files};
use permatrix_value::Str;

use crate::error::{Error, Result};
use crate::git::{Git, Listed, SUBMODULE_MODE};
use crate::lfs;

/// The most symbolic links followed for one folder.
const MAX_LINKS: usize = 1000;
const LINK_MODE: &str = "120000";

enum TreeEntry {
    File(Blob),
    Link {
        target: String,
    },
    /// One that is not checked out, or lacks the commit. Others are replaced by their files.
    Submodule {
        commit: String,
    },
}

struct Blob {
    object: String,
    /// An index into [`Revision::stores`].
    store: usize,
}

#[derive(Default)]
pub(crate) struct Revision {
    pub commit: String,
    entries: BTreeMap<String, TreeEntry>,
    /// The repository, and then its submodules.
    stores: Vec<Git>,
}

impl Revision {
    pub fn read(git: &Git, commit: String) -> Result<Revision> {
        let listed = git.tree(&commit)?;
        let mut revision = Revision { commit, ..Revision::default() };
        revision.add(git, "", listed)?;
        Ok(revision)
    }

    /// Adds what the repository in `folder` lists.
    pub fn add(&mut self, git: &Git, folder: &str, listed: Vec<Listed>) -> Result<()> {
        let store = self.stores.len();
        self.stores.push(git.clone());
        let (links, others): (Vec<_>, Vec<_>) =
            listed.into_iter().partition(|it| it.mode == LINK_MODE);
        let targets = git.blobs(&Vec::from_iter(links.iter().map(|link| &*link.object)))?;
        for (link, target) in links.iter().zip(targets) {
            let target = String::from_utf8_lossy(&target).into_owned();
            self.entries.insert(join(folder, &link.path), TreeEntry::Link { target });
        }
        for Listed { path, mode, object, .. } in others {
            let whole = join(folder, &path);
            if mode != SUBMODULE_MODE {
                self.entries.insert(whole, TreeEntry::File(Blob { object, store }));
                continue;
            }
            match git.submodule(&path).and_then(|inner| Some((inner.tree(&object).ok()?, inner))) {
                Some((listed, inner)) => self.add(&inner, &whole, listed)?,
                None => drop(self.entries.insert(whole, TreeEntry::Submodule { commit: object })),
            }
        }
        Ok(())
    }

    pub fn is_absent_submodule(&self, path: &str) -> bool {
        matches!(self.entries.get(path), Some(TreeEntry::Submodule { .. }))
    }

    /// How messages name a path, in the form that `git show` takes.
    pub fn name(&self, path: &str) -> String {
        format!("{:.10}:{}", self.commit, if path.is_empty() { "." } else { path })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn has(&self, path: &str) -> bool {
        self.at_or_below(path).next().is_some()
    }

    /// What is at or below `path`, named from there, with symbolic links followed.
    pub fn files(&self, path: &str, wanted: fn(&str) -> bool) -> Result<Files> {
        let Walk { files: mut found, submodules, .. } = self.walk(path)?;
        found.retain(|(name, _)| wanted(name));
        let submodules = submodules.into_iter().map(|(name, commit)| (name, marker(commit)));
        Ok(self.load(found)?.into_iter().chain(submodules).collect())
    }

    /// A chart's files, without those that its `.helmignore` names.
    pub fn chart_files(&self, folder: &str) -> Result<Files> {
        let (walk, name) = (self.walk(folder)?, self.name(folder));
        if let Some((inner, _)) = walk.submodules.first() {
            return Err(absent_submodule(&join(folder, inner)));
        }
        let found = files::without_ignored(self.load(walk.files)?, &name)?;
        lfs::without_pointers(found, &name, &format!("git lfs fetch origin {:.10}", self.commit))
    }

    /// Those of `paths` that are files, links to files of the repository, or absent submodules.
    pub fn contents<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<Files> {
        let (mut found, mut submodules) = (Vec::new(), Files::new());
        for path in paths {
            match self.entries.get_key_value(&self.real(path)) {
                Some((real, TreeEntry::File(blob))) => {
                    found.push((path.into(), (real.as_str(), blob)))
                }
                Some((_, TreeEntry::Submodule { commit })) => {
                    submodules.push((path.into(), marker(commit)))
                }
                _ => {}
            }
        }
        Ok([self.load(found)?, submodules].concat())
    }

    fn load(&self, found: Vec<(String, Stored<'_>)>) -> Result<Files> {
        let mut files = Files::new();
        for (store, git) in self.stores.iter().enumerate() {
            let own = Vec::from_iter(found.iter().filter(|(_, (_, blob))| blob.store == store));
            let contents =
                git.blobs(&Vec::from_iter(own.iter().map(|(_, (_, it))| &*it.object)))?;
            for ((name, (path, _)), content) in own.into_iter().zip(contents) {
                let checked_out = self.stores[0].root.join(path);
                files.push((name.clone(), lfs::resolved(git, &checked_out, content)));
            }
        }
        files.sort();
        Ok(files)
    }

    /// `path`, and every other place that its symbolic links lead to.
    pub fn places(&self, path: &str) -> Result<Vec<String>> {
        Ok(self.walk(path)?.places)
    }

    /// The path without `..` and symbolic links, as far as that can be had.
    pub fn real(&self, path: &str) -> String {
        self.follow(path, &mut 0).unwrap_or_else(|_| path.to_owned())
    }

    fn walk(&self, path: &str) -> Result<Walk<'_>> {
        let (mut walk, mut links) = (Walk::default(), 0);
        let mut waiting = vec![(String::new(), path.to_owned())];
        while let Some((prefix, path)) = waiting.pop() {
            let place = self.follow(&path, &mut links)?;
            for (path, inner, entry) in self.at_or_below(&place) {
                let name = join(&prefix, inner);
                match entry {
                    TreeEntry::File(blob) => walk.files.push((name, (path, blob))),
                    TreeEntry::Link { .. } => waiting.push((name, path.to_owned())),
                    TreeEntry::Submodule { commit } => walk.submodules.push((name, commit)),
                }
            }
            walk.places.extend([path, place]);
        }
        Ok(walk)
    }

    /// Where a path really leads.
    fn follow(&self, path: &str, links: &mut usize) -> Result<String> {
        let refused = |cause: &str| Err(Error::about(self.name(path), cause));
        let mut ahead: Vec<&str> = path.rsplit('/').collect();
        let mut behind = Vec::new();
        while let Some(part) = ahead.pop() {
            match part {
                "" | "." => continue,
                ".." if behind.pop().is_some() => continue,
                ".." => return refused("leads outside the repository"),
                _ => behind.push(part),
            }
            if let Some(TreeEntry::Link { target }) = self.entries.get(&behind.join("/")) {
                *links += 1;
                if target.starts_with('/') {
                    return refused("leads outside the repository");
                } else if *links > MAX_LINKS {
                    return refused(&format!("passes the limit of {MAX_LINKS} symbolic links"));
                }
                behind.pop();
                ahead.extend(target.rsplit('/'));
            }
        }
        Ok(behind.join("/"))
    }

    /// Each entry with its whole path, and its path from `place`.
    fn at_or_below(&self, place: &str) -> impl Iterator<Item = (&str, &str, &TreeEntry)> {
        let alike = self.entries.range(place.to_owned()..);
        (alike.take_while(move |(path, _)| path.starts_with(place)))
            .filter_map(move |(path, entry)| Some((path.as_str(), within(path, place)?, entry)))
    }
}

#[derive(Default)]
struct Walk<'r> {
    files: Vec<(String, Stored<'r>)>,
    places: Vec<String>,
    /// Names and commits.
    submodules: Vec<(String, &'r str)>,
}

/// A file's real path, and its content.
type Stored<'r> = (&'r str, &'r Blob);

/// What stands among manifests for a submodule whose files cannot be had.
pub(crate) fn marker(commit: &str) -> Str {
    format!("{}{commit}", Source::ABSENT_SUBMODULE).into()
}

pub(crate) fn absent_submodule(path: &str) -> Error {
    Error::Absent(format!(
        "the submodule {path} is not checked out, or lacks the commit of the base; \
         run `git submodule update --init --recursive`, without --depth"
    ))
}

/// The rest of `path`, if that is `folder` or lies below it. The repository's root is the empty path.
pub(crate) fn within<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

pub(crate) fn join(folder: &str, inner: &str) -> String {
    let separator = if folder.is_empty() || inner.is_empty() { "" } else { "/" };
    [folder, separator, inner].concat()
}
