//! How far symbolic links may lead.

use std::path::{Path, PathBuf};

use super::LoadOptions;

/// A repository's own folder can hold credentials.
pub(super) const GIT_FOLDER: &str = ".git";

/// The git repository around a folder, or the folder itself where there is none.
pub struct Boundary(Option<PathBuf>);

impl Boundary {
    /// `folder` is a canonical path.
    pub fn around(folder: &Path, options: &LoadOptions) -> Boundary {
        let repository = || folder.ancestors().find(|above| above.join(GIT_FOLDER).exists());
        Boundary((!options.follow_external_symlinks).then(|| repository().unwrap_or(folder).into()))
    }

    /// Where a link really leads, or why it may not be followed.
    pub fn follow(&self, link: &Path) -> Result<PathBuf, String> {
        let target = link.canonicalize().map_err(|error| error.to_string())?;
        let Some(boundary) = &self.0 else { return Ok(target) };
        let place = match target.strip_prefix(boundary) {
            Ok(inner) if inner.iter().all(|part| part != GIT_FOLDER) => return Ok(target),
            Ok(_) => format!("into {GIT_FOLDER}"),
            Err(_) => format!("outside {}", boundary.display()),
        };
        Err(format!(
            "the symbolic link leads {place}; pass --follow-external-symlinks if you trust the chart"
        ))
    }
}
