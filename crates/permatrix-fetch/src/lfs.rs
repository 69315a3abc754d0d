//! Files that Git LFS keeps outside the repository. Nothing is downloaded.

use std::fs;
use std::path::Path;

use permatrix_chart::files::{Files, lfs_object};
use permatrix_value::Str;
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::git::Git;

/// The files that decide what a chart prints, unlike a logo or a dashboard.
const NEEDED: [&str; 4] = [".tgz", ".yaml", ".yml", ".tpl"];

/// What a pointer stands for, if this clone has it in its store or as `checked_out`. Other content stays.
pub(crate) fn resolved(git: &Git, checked_out: &Path, content: Str) -> Str {
    let Some(object) = lfs_object(&content) else { return content };
    let stored = git.lfs_store().map(|it| it.join(&object[..2]).join(&object[2..4]).join(object));
    let copies = stored.as_deref().into_iter().chain([checked_out]).filter(|it| it.is_file());
    let mut copies = copies.filter_map(|file| fs::read(file).ok());
    let found = copies.find(|copy| format!("{:x}", Sha256::digest(copy)) == object);
    found.map_or(content, Str::from)
}

/// Refuses a chart that still has a pointer for a file that it needs. `remedy` is a command.
pub(crate) fn without_pointers(files: Files, chart: &str, remedy: &str) -> Result<Files> {
    let is_needed = |name: &str| NEEDED.iter().any(|ending| name.ends_with(ending));
    match files.iter().find(|(name, content)| is_needed(name) && lfs_object(content).is_some()) {
        Some((name, _)) => Err(absent(&format!("{chart}/{name}"), remedy)),
        None => Ok(files),
    }
}

pub(crate) fn absent(file: &str, remedy: &str) -> Error {
    Error::Absent(format!(
        "{file} is a Git LFS pointer, and this clone lacks its content; run `{remedy}`"
    ))
}
