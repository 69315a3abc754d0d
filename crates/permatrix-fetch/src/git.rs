//! Questions to `git`. None writes the work tree or the index.

use std::env;
use std::path::{Path, PathBuf, absolute};
use std::process::Command;
use std::sync::OnceLock;

use permatrix_value::Str;

use crate::error::{Error, Result};
use crate::program;

pub(crate) const SUBMODULE_MODE: &str = "160000";

/// A hook gets these for the folder in which it starts. In any other they point at the wrong tree.
const PLACING_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX"];

/// Paths going in and out are relative to `root`, and separated by `/`.
#[derive(Clone, Default)]
pub(crate) struct Git {
    pub root: PathBuf,
    /// `GIT_DIR` and `GIT_WORK_TREE`, where the user set both for this tree.
    placement: Option<[PathBuf; 2]>,
    lfs_store: OnceLock<Option<PathBuf>>,
}

/// A file, a link or a submodule, in a commit or in the index.
pub(crate) struct Listed {
    pub path: String,
    pub mode: String,
    pub object: String,
    /// Git does not look for it in the work tree, as outside a sparse checkout.
    pub is_skipped: bool,
}

impl Git {
    pub fn at(root: &Path) -> Git {
        Git { root: root.to_owned(), ..Git::default() }
    }

    /// The repository that holds `path`, and the path within it. The path may have been deleted.
    /// A submodule counts as part of the repository around it, if the current folder is in that one.
    pub fn around(path: &Path) -> Result<(Git, String)> {
        let failed = |cause: String| Error::about(path.display(), cause);
        let whole = absolute(path).map_err(|error| failed(error.to_string()))?;
        let folder = whole.ancestors().find(|folder| folder.is_dir()).unwrap_or(&whole);
        let named =
            ["GIT_DIR", "GIT_WORK_TREE"].map(|it| Path::new(&env::var_os(it)?).canonicalize().ok());
        let placement = match named {
            [Some(store), Some(tree)] if whole.starts_with(&tree) => Some([store, tree]),
            _ => None,
        };
        let near = Git { root: folder.to_owned(), placement, ..Git::default() };
        let ask = |question| near.line(&["rev-parse", question]).map_err(failed);
        let rest = whole.strip_prefix(folder).unwrap_or(Path::new("")).to_string_lossy();
        let mut inner = ask("--show-prefix")? + &rest;
        let mut git = Git { root: ask("--show-toplevel")?.into(), ..near };
        while let Some((outer, submodule)) = git.superproject() {
            (git, inner) = (outer, format!("{submodule}/{inner}"));
        }
        Ok((git, inner.trim_end_matches('/').to_owned()))
    }

    /// The repository of which this is a submodule, and its path there, unless the user works in this one.
    fn superproject(&self) -> Option<(Git, String)> {
        let here = env::current_dir().ok().filter(|here| !here.starts_with(&self.root))?;
        let root = self.line(&["rev-parse", "--show-superproject-working-tree"]).ok()?;
        let path = self.root.strip_prefix(&root).ok()?.to_string_lossy().replace('\\', "/");
        let outer = (!root.is_empty()).then(|| Git { root: root.into(), ..Git::default() })?;
        (here.starts_with(&outer.root) || outer.superproject().is_some()).then_some((outer, path))
    }

    /// `None` if it is not checked out.
    pub fn submodule(&self, path: &str) -> Option<Git> {
        let root = self.root.join(path);
        (root.join(".git").exists() && !root.is_symlink()).then_some(Git { root, ..Git::default() })
    }

    pub fn lfs_store(&self) -> Option<&Path> {
        let find = || {
            let common = self.line(&["rev-parse", "--git-common-dir"]).ok()?;
            let storage = self.line(&["config", "--default=lfs", "--get", "lfs.storage"]).ok()?;
            Some(self.root.join(common).join(storage).join("objects"))
        };
        self.lfs_store.get_or_init(find).as_deref()
    }

    pub fn commit(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).ok()
    }

    pub fn merge_base(&self, commit: &str) -> Option<String> {
        self.line(&["merge-base", commit, "HEAD"]).ok()
    }

    /// The addresses from which this clone fetches.
    pub fn remotes(&self) -> Vec<String> {
        let lines =
            self.line(&["config", "--get-regexp", r"^remote\..*\.url$"]).unwrap_or_default();
        lines.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect()
    }

    pub fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    pub fn tree(&self, commit: &str) -> Result<Vec<Listed>> {
        self.listing(&["ls-tree", "-z", "-r", commit], 0)
    }

    pub fn index(&self) -> Result<Vec<Listed>> {
        self.listing(&["ls-files", "-z", "-t", "--stage"], 1)
    }

    /// A record has words, a tab and a path. Its third word is the object, and that at `mode` the mode.
    fn listing(&self, arguments: &[&str], mode: usize) -> Result<Vec<Listed>> {
        let entry = |record: &String| {
            let (head, path) = record.split_once('\t')?;
            let word = |place| head.split(' ').nth(place).map(str::to_owned);
            let is_skipped = head.starts_with("S ");
            Some(Listed { path: path.into(), mode: word(mode)?, object: word(2)?, is_skipped })
        };
        Ok(self.records(arguments)?.iter().filter_map(entry).collect())
    }

    /// Files that git neither tracks nor ignores.
    pub fn untracked(&self) -> Result<Vec<String>> {
        self.records(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// Tracked files and submodules in which the work tree differs from `commit`.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        // Unlike --name-only, --numstat leaves out a file of which only the time stamp changed.
        let flags = ["-z", "--numstat", "--no-renames", "--ignore-submodules=none"];
        let counts = self.records(&[&["diff-index"][..], &flags, &[commit, "--"]].concat());
        Ok(counts?.iter().filter_map(|line| Some(line.splitn(3, '\t').nth(2)?.into())).collect())
    }

    pub fn blobs(&self, objects: &[&str]) -> Result<Vec<Str>> {
        if objects.is_empty() {
            return Ok(Vec::new());
        }
        let failed = |cause: String| Error::about(self.root.display(), cause);
        let mut command = self.command(&["cat-file", "--batch"]);
        let answer = program::output_for(&mut command, &objects.join("\n"));
        let (answer, mut start) = (Str::from(answer.map_err(failed)?), 0);
        let mut next = || {
            let head = answer.get(start..)?.split(|&byte| byte == b'\n').next()?;
            let size: usize = str::from_utf8(head).ok()?.rsplit(' ').next()?.parse().ok()?;
            let content = start + head.len() + 1..start + head.len() + 1 + size;
            start = content.end + 1;
            (content.end <= answer.len()).then(|| answer.slice(content))
        };
        let lacking = |object| failed(format!("git lacks the object {object}"));
        objects.iter().map(|object| next().ok_or_else(|| lacking(object))).collect()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        PLACING_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        if let Some([store, tree]) = &self.placement {
            command.env("GIT_DIR", store).env("GIT_WORK_TREE", tree);
        }
        // A question for a password would hang among the other threads.
        command.env("GIT_TERMINAL_PROMPT", "0");
        command.arg("-C").arg(&self.root).args(arguments);
        command
    }

    pub fn line(&self, arguments: &[&str]) -> Result<String, String> {
        let output = program::output(&mut self.command(arguments))?;
        Ok(String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned())
    }

    fn records(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let output = program::output(&mut self.command(arguments))
            .map_err(|cause| Error::about(self.root.display(), cause))?;
        Ok(String::from_utf8_lossy(&output).split_terminator('\0').map(str::to_owned).collect())
    }
}
