//! Whether an address in a repository means the repository itself, and at which commit.

use std::sync::Arc;

use permatrix_chart::LoadOptions;

use super::open::{public, settled};
use super::paths::{file_name, is_yaml};
use super::signs::may_declare;
use super::tree::Tree;
use crate::git::Git;
use crate::git_remote::{GitRef, newest};
use crate::memo::Memo;
use crate::revision::Revision;

/// A change to one of these branches is taken to be what is under review.
const USUAL_BRANCHES: [&str; 4] = ["", "HEAD", "main", "master"];

pub(super) struct Sources {
    tree: Arc<Tree>,
    /// The folder that the user named.
    scope: String,
    git: Git,
    load: LoadOptions,
    /// Those of the clone's remotes that its own files name.
    own: Vec<String>,
    commits: Memo<String, Option<Arc<Tree>>>,
}

/// The files that an address stands for.
#[derive(Clone)]
pub(super) struct Located {
    pub tree: Arc<Tree>,
    /// The address or the branch, if it is a guess that they mean these files.
    pub assumed: String,
}

/// The host and the path, however the address is spelled.
fn normal(url: &str) -> String {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest).to_lowercase();
    let rest = rest
        .rsplit_once('@')
        .map_or(&*rest, |(_, rest)| rest)
        .replacen(":22/", "/", 1)
        .replacen(':', "/", 1);
    rest.trim_end_matches('/').trim_end_matches(".git").to_owned()
}

impl Sources {
    pub fn new(tree: &Arc<Tree>, scope: &str, load: LoadOptions) -> Sources {
        let git = Git::at(&tree.root);
        let mut own = Vec::from_iter(git.remotes().iter().map(|url| normal(url)));
        let is_named = |remote: &String| {
            let mut texts =
                tree.below("").filter(|it| is_yaml(it)).filter_map(|it| tree.content(it));
            texts.any(|text| {
                let is_source = may_declare(&text) || text.text().contains("GitRepository");
                is_source
                    && text
                        .text()
                        .split([' ', '"', '\'', ',', '}', '\r', '\n'])
                        .any(|it| it.contains('/') && normal(it) == *remote)
            })
        };
        own.retain(is_named);
        Sources {
            tree: tree.clone(),
            scope: scope.into(),
            git,
            load,
            own,
            commits: Memo::default(),
        }
    }

    pub fn at_hand(&self) -> Located {
        Located { tree: self.tree.clone(), assumed: String::new() }
    }

    /// A path from the repository's root. A copy of a repository within another has its root at the folder named.
    pub fn find(&self, tree: &Tree, path: &str) -> Option<String> {
        let path = path.trim_start_matches('/');
        tree.find("", path).or_else(|| tree.find(&self.scope, path))
    }

    /// `None` for another repository. Unless a remote tells, it is this one if it has one of `paths`.
    pub fn locate(
        &self,
        url: &str,
        at: &GitRef,
        paths: &[&str],
    ) -> Result<Option<Located>, String> {
        let address = normal(settled(url, "repository")?);
        let has = |path: &&str| self.find(&self.tree, path).is_some_and(|it| !it.is_empty());
        let folder = self.tree.root.canonicalize().unwrap_or_default();
        let is_likely = || folder.ends_with(file_name(&address)) || paths.iter().any(has);
        let assumed = match self.own.contains(&address) || url.is_empty() {
            true => String::new(),
            false if self.own.is_empty() && is_likely() => public(url),
            false => return Ok(None),
        };
        let name = settled(at.name(), "revision")?;
        let tags = || self.git.line(&["tag", "--list"]).unwrap_or_default();
        let commit = match at {
            GitRef::Branch(_) if USUAL_BRANCHES.contains(&name) => {
                return Ok(Some(Located { assumed, ..self.at_hand() }));
            }
            GitRef::Branch(_) => {
                return Ok(Some(Located {
                    assumed: format!("{assumed} {name}"),
                    ..self.at_hand()
                }));
            }
            GitRef::Fixed(_) => name.to_owned(),
            GitRef::Range(_) => newest(tags().lines(), name).unwrap_or(name).to_owned(),
        };
        let tree = self.commits.get(commit.clone(), || {
            let revision = Revision::read(&self.git, self.git.commit(&commit)?).ok()?;
            Some(Tree::of_commit(revision.into(), &self.tree.root, self.load).into())
        });
        let lacking = || {
            format!(
                "it takes this repository at {name}, which the clone lacks; run `git fetch --tags`"
            )
        };
        Ok(Some(Located { tree: tree.ok_or_else(lacking)?, assumed }))
    }

    /// Argo CD has one field for a branch, a tag, a commit and a range.
    pub fn revision(&self, name: &str) -> GitRef {
        let is_commit = name.len() >= 7 && name.bytes().all(|it| it.is_ascii_hexdigit());
        let is_tag = || self.git.commit(&format!("refs/tags/{name}")).is_some();
        let bare = name.strip_prefix("refs/heads/").unwrap_or(name);
        match name {
            _ if USUAL_BRANCHES.contains(&bare) => GitRef::Branch(bare.into()),
            _ if name.contains(['*', '^', '~', '<', '>']) => GitRef::Range(name.into()),
            _ if is_commit
                || name.starts_with("refs/tags/")
                || crate::remote::is_exact(name)
                || is_tag() =>
            {
                GitRef::Fixed(name.into())
            }
            _ => GitRef::Branch(bare.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_address_is_the_same_over_any_protocol() {
        let all =
            ["git@Git.example:a/b.git", "ssh://git@git.example:22/a/b", "https://git.example/a/b/"];
        assert_eq!(all.map(super::normal), ["git.example/a/b"; 3]);
    }
}
