//! The permissions that a release has with just the values given.

use permatrix_chart::Release;
use permatrix_explore::{Renderer, Result};

use crate::permissions::Snapshot;
use crate::unread::unread;

/// What is not read is among the warnings.
pub fn list(release: &Release<'_>) -> Result<Snapshot> {
    let mut snapshot = Snapshot::of(&Renderer::new(release))?;
    snapshot.warnings.extend(unread(release).iter().map(|it| format!("{}: {it}", it.location)));
    Ok(snapshot)
}
