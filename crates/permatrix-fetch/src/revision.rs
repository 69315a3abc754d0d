//! The files of a commit, read as if they were checked out.

use std::collections::BTreeMap;

use permatrix_chart::files::Files;

use crate::git::Git;
use crate::{Error, Result};

/// The most symbolic links followed for one folder.
const MAX_LINKS: usize = 1000;
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

enum Entry {
    File { object: String },
    Link { target: String },
    Submodule,
}

pub(crate) struct Revision {
    pub commit: String,
    entries: BTreeMap<String, Entry>,
}

impl Revision {
    pub fn read(git: &Git, commit: String) -> Result<Revision> {
        let (links, others): (Vec<_>, Vec<_>) =
            git.tree(&commit)?.into_iter().partition(|(_, mode, _)| mode == LINK_MODE);
        let targets = git.blobs(&Vec::from_iter(links.iter().map(|(_, _, object)| &**object)))?;
        let links = links.into_iter().zip(targets).map(|((path, ..), target)| {
            (path, Entry::Link { target: String::from_utf8_lossy(&target).into_owned() })
        });
        let others = others.into_iter().map(|(path, mode, object)| {
            (path, if mode == SUBMODULE_MODE { Entry::Submodule } else { Entry::File { object } })
        });
        Ok(Revision { commit, entries: links.chain(others).collect() })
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
    pub fn files(&self, git: &Git, path: &str, wanted: fn(&str) -> bool) -> Result<Files> {
        let mut found = self.walk(path)?.files;
        found.retain(|(name, _)| wanted(name));
        found.sort();
        let contents = git.blobs(&Vec::from_iter(found.iter().map(|(_, object)| *object)))?;
        Ok(found.into_iter().map(|(name, _)| name).zip(contents).collect())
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
                    Entry::File { object } => walk.files.push((name, object)),
                    Entry::Link { .. } => waiting.push((name, path.to_owned())),
                    Entry::Submodule => {
                        let cause = "is a submodule, whose files this repository does not hold";
                        return Err(Error::about(self.name(path), cause));
                    }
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
            if let Some(Entry::Link { target }) = self.entries.get(&behind.join("/")) {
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
    fn at_or_below(&self, place: &str) -> impl Iterator<Item = (&str, &str, &Entry)> {
        let alike = self.entries.range(place.to_owned()..);
        (alike.take_while(move |(path, _)| path.starts_with(place)))
            .filter_map(move |(path, entry)| Some((path.as_str(), within(path, place)?, entry)))
    }
}

#[derive(Default)]
struct Walk<'r> {
    /// Names and objects.
    files: Vec<(String, &'r str)>,
    places: Vec<String>,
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
