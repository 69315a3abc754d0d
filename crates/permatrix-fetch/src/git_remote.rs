//! Charts in other git repositories. The user's `git` fetches them, since it has the credentials.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use permatrix_chart::files::Files;
use permatrix_functions::semver::{Constraint, Version};
use tempfile::TempDir;

use crate::cache::digest;
use crate::dependencies::Builder;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::remote::Access;
use crate::revision::Revision;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum GitRef {
    /// It moves with each push. The empty name is the default branch.
    Branch(String),
    /// A tag or a commit.
    Fixed(String),
    /// The newest tag in a range of versions.
    Range(String),
}

impl GitRef {
    pub fn name(&self) -> &str {
        let (GitRef::Branch(name) | GitRef::Fixed(name) | GitRef::Range(name)) = self;
        name
    }
}

/// The newest of the tags that are in a range.
pub(crate) fn newest<'t>(tags: impl Iterator<Item = &'t str>, range: &str) -> Option<&'t str> {
    let range = Constraint::parse(range).ok()?;
    let versions = tags.filter_map(|tag| Some((Version::parse(tag).ok()?, tag)));
    Some(versions.filter(|(version, _)| range.matches(version)).max()?.1)
}

/// The files of the chart in `folder`, with its dependencies.
pub(crate) fn chart_files(url: &str, at: &GitRef, folder: &str, access: Access) -> Result<Files> {
    let failed = |cause: String| Error::about(format!("cannot fetch {folder} from {url}"), cause);
    let pull = || {
        let files = clone(url, at, folder, access)?.into_iter();
        let files = files.map(|(path, content)| (path, BASE64_STANDARD.encode(content)));
        serde_json::to_vec(&Vec::from_iter(files)).map_err(|error| error.to_string())
    };
    let key = digest(["git", url, at.name(), folder]);
    let stored = access.fetch(&key, matches!(at, GitRef::Fixed(_)), pull).map_err(failed)?;
    let stored: Vec<(String, String)> =
        serde_json::from_slice(&stored).map_err(|error| failed(error.to_string()))?;
    let decoded = |(path, content)| Ok((path, BASE64_STANDARD.decode(content)?.into()));
    let files: Result<Files, base64::DecodeError> = stored.into_iter().map(decoded).collect();
    files.map_err(|error| failed(error.to_string()))
}

fn clone(url: &str, at: &GitRef, folder: &str, access: Access) -> Result<Files, String> {
    let store = TempDir::new().map_err(|error| error.to_string())?;
    let git = Git::at(store.path());
    git.line(&["init", "--quiet", "--bare"])?;
    let name = match at {
        GitRef::Range(range) => {
            let listed = git.line(&["ls-remote", "--tags", "--refs", "--", url])?;
            let tags = listed.lines().filter_map(|line| Some(line.split_once("refs/tags/")?.1));
            newest(tags, range).ok_or(format!("no tag is in the range {range}"))?.to_owned()
        }
        _ if at.name().is_empty() => "HEAD".to_owned(),
        _ => at.name().to_owned(),
    };
    git.line(&["fetch", "--quiet", "--depth=1", "--", url, &name])?;
    let commit = git.commit("FETCH_HEAD").ok_or("git fetched no commit")?;
    let files = Revision::read(&git, commit)
        .and_then(|revision| Builder::new(&revision, store.path(), access).build(folder));
    files.map_err(|error| error.to_string())
}
