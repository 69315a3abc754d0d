//! Questions to `git`. All are plumbing commands, which write neither the work tree nor the index.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use permatrix_value::Str;

use crate::{Error, Result, program};

/// Paths going in and out are relative to `root`, and separated by `/`.
pub(crate) struct Git {
    pub root: PathBuf,
}

impl Git {
    /// The repository that holds `path`, and the path within it. The path may have been deleted.
    pub fn around(path: &Path) -> Result<(Git, String)> {
        let failed = |cause: String| Error::about(path.display(), cause);
        let absolute = std::path::absolute(path).map_err(|error| failed(error.to_string()))?;
        let folder = absolute.ancestors().find(|folder| folder.is_dir()).unwrap_or(&absolute);
        let near = Git { root: folder.to_owned() };
        let ask = |question| near.line(&["rev-parse", question]).map_err(failed);
        let root = ask("--show-toplevel")?.into();
        let rest = absolute.strip_prefix(folder).unwrap_or(Path::new("")).to_string_lossy();
        let inner = ask("--show-prefix")? + &rest;
        Ok((Git { root }, inner.trim_end_matches('/').to_owned()))
    }

    pub fn commit(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        self.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).ok()
    }

    pub fn merge_base(&self, commit: &str) -> Option<String> {
        self.line(&["merge-base", commit, "HEAD"]).ok()
    }

    pub fn is_shallow(&self) -> bool {
        self.line(&["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// Each file's path, mode and object.
    pub fn tree(&self, commit: &str) -> Result<Vec<(String, String, String)>> {
        let entry = |record: &String| {
            let (head, path) = record.split_once('\t')?;
            let (mode, object) = (head.split(' ').next()?, head.rsplit(' ').next()?);
            Some((path.to_owned(), mode.to_owned(), object.to_owned()))
        };
        Ok(self.records(&["ls-tree", "-z", "-r", commit])?.iter().filter_map(entry).collect())
    }

    pub fn tracked(&self) -> Result<Vec<String>> {
        self.records(&["ls-files", "-z"])
    }

    /// Files that git neither tracks nor ignores.
    pub fn untracked(&self) -> Result<Vec<String>> {
        self.records(&["ls-files", "-z", "--others", "--exclude-standard"])
    }

    /// Tracked files in which the work tree differs from `commit`.
    pub fn changed_since(&self, commit: &str) -> Result<Vec<String>> {
        // Unlike --name-only, --numstat leaves out a file of which only the time stamp changed.
        let counts = self.records(&["diff-index", "-z", "--numstat", "--no-renames", commit, "--"]);
        Ok(counts?.iter().filter_map(|line| Some(line.splitn(3, '\t').nth(2)?.into())).collect())
    }

    pub fn blobs(&self, objects: &[&str]) -> Result<Vec<Str>> {
        let failed = |cause: String| Error::about(self.root.display(), cause);
        let request = || {
            let mut file = tempfile::tempfile()?;
            file.write_all(objects.join("\n").as_bytes())?;
            file.rewind().map(|()| file)
        };
        let request = request().map_err(|error: io::Error| failed(error.to_string()))?;
        let answer = program::output(self.command(&["cat-file", "--batch"]).stdin(request));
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
        command.arg("-C").arg(&self.root).args(arguments);
        command
    }

    fn line(&self, arguments: &[&str]) -> Result<String, String> {
        let output = program::output(&mut self.command(arguments))?;
        Ok(String::from_utf8_lossy(&output).trim_end_matches('\n').to_owned())
    }

    fn records(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let output = program::output(&mut self.command(arguments))
            .map_err(|cause| Error::about(self.root.display(), cause))?;
        Ok(String::from_utf8_lossy(&output).split_terminator('\0').map(str::to_owned).collect())
    }
}
