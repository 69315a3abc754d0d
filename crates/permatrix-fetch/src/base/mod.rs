//! What `--base` compares: the work tree, and the commit where it left a revision.

mod load;
mod targets;

use std::path::Path;
use std::sync::Arc;

use permatrix_chart::LoadOptions;
use permatrix_value::Str;

use crate::error::{Error, Result};
use crate::git::Git;
use crate::revision::{Revision, join, within};
use crate::work_tree::WorkTree;

pub struct Base {
    pub(crate) now: Arc<WorkTree>,
    pub(crate) revision: Arc<Revision>,
    head: Option<String>,
    /// What the user named, from the repository's root.
    pub(crate) path: String,
    options: LoadOptions,
    /// Set where the commit is not the merge base.
    pub warning: Option<String>,
    /// Whether the registries of dependencies are reached without TLS.
    pub is_plain_http: bool,
    /// Whether dependencies are taken from the cache alone.
    pub is_offline: bool,
}

/// A chart or manifests, by their path from the repository's root on each side that has them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub old: Option<String>,
    pub new: Option<String>,
    is_chart: bool,
}

pub enum History {
    Unchanged,
    New,
    Was(Str),
}

impl Target {
    pub fn is_chart(&self) -> bool {
        self.is_chart
    }

    /// Where it is now, or else where it was. The root is the empty path.
    pub fn path(&self) -> &str {
        self.new.as_deref().or(self.old.as_deref()).unwrap_or_default()
    }
}

impl Base {
    /// `path` is a chart, manifests, or any folder with charts below it.
    pub fn open(path: &Path, revision: &str, options: LoadOptions) -> Result<Base> {
        let (git, path) = Git::around(path)?;
        let refused = |cause| Error::about(format!("--base {revision}"), cause);
        let named = git.commit(revision).ok_or_else(|| {
            refused(match git.is_shallow() {
                true => "not in this shallow clone; fetch it, or check out with fetch-depth: 0",
                false => "git knows no such commit",
            })
        })?;
        let (commit, warning) = match git.merge_base(&named) {
            Some(commit) => (commit, None),
            None if git.is_shallow() => (
                named,
                Some(format!(
                    "this shallow clone lacks the merge base, so the comparison is with {revision} itself; \
                 check out with fetch-depth: 0 to leave out what changed there since"
                )),
            ),
            None => return Err(refused("shares no history with HEAD")),
        };
        let (revision, head) = (Revision::read(&git, commit)?, git.commit("HEAD"));
        let now = WorkTree::read(git)?;
        // Of what lies in a submodule that is not checked out, only the submodule can be compared.
        let around = now.absent_submodules.keys().find(|it| within(&path, it).is_some());
        let path = around.cloned().unwrap_or(path);
        let (now, revision, is_plain_http, is_offline) =
            (now.into(), revision.into(), false, false);
        Ok(Base { now, revision, head, path, options, warning, is_plain_http, is_offline })
    }

    pub fn commit(&self) -> &str {
        &self.revision.commit
    }

    /// Whether what the user named is a folder, and no chart.
    pub fn may_be_repository(&self) -> bool {
        let named = self.root().join(&self.path);
        !named.is_file() && !named.join(crate::work_tree::CHART_FILE).exists()
    }

    /// The work tree's root.
    pub fn root(&self) -> &Path {
        &self.now.git.root
    }

    /// The commit and the path at which one of a target's files can be read, if git tracks it.
    pub fn committed(&self, target: &Target, in_old: bool, file: &str) -> Option<(&str, String)> {
        let place = if in_old { &target.old } else { &target.new }.as_deref()?;
        let path =
            if place == file && !target.is_chart { file.to_owned() } else { join(place, file) };
        match in_old {
            _ if self.now.submodules.iter().any(|it| within(&path, it).is_some()) => None,
            true => self.revision.has(&path).then(|| (self.commit(), path)),
            false => Some((self.head.as_deref()?, self.now.tracked.get(&path)?.clone())),
        }
    }

    /// How a file of the work tree was in the base. One outside the repository has not changed.
    pub fn history(&self, path: &Path) -> History {
        let changed = || {
            let (path, root) = (path.canonicalize().ok()?, self.root().canonicalize().ok()?);
            let parts = path.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy());
            match self.old_content(&parts.collect::<Vec<_>>().join("/")) {
                Some(old) => {
                    (std::fs::read(&path).ok()? != *old.as_bytes()).then_some(History::Was(old))
                }
                None => Some(History::New),
            }
        };
        changed().unwrap_or(History::Unchanged)
    }

    fn old_content(&self, file: &str) -> Option<Str> {
        Some(self.revision.contents([file].into_iter()).ok()?.pop()?.1)
    }

    /// Whether the target is what the user named, and not one of the charts below that.
    pub fn is_named(&self, target: &Target) -> bool {
        target.path() == self.path
    }
}
