//! A chart as plain files, for putting one together from several places with [`Chart::assemble`].
//!
//! [`Chart::assemble`]: crate::Chart::assemble

use std::path::Path;

use crate::error::{Error, Result};
use crate::load;
use crate::load::{LoadOptions, ReadBudget};
use crate::metadata::Metadata;

pub use crate::load::{Boundary, Files, lfs_object, without_ignored};

/// The files of a folder that its `.helmignore` leaves, or those of a `.tgz`.
pub fn read(path: &Path, options: &LoadOptions) -> Result<Files> {
    load::read(path, options, &mut ReadBudget::default())
}

pub fn unpack(packed: &[u8], location: &str) -> Result<Files> {
    load::unpack(packed, location, &mut ReadBudget::default())
}

pub fn metadata(files: &Files, location: &str) -> Result<Metadata> {
    let content = |name| {
        let (_, content) = files.iter().rfind(|(path, _)| path == name)?;
        Some(load::without_bom(content.clone()))
    };
    let description = content("Chart.yaml")
        .ok_or_else(|| Error::file(location, "not a chart: Chart.yaml is missing"))?;
    crate::metadata::read(&description, content("requirements.yaml").as_ref(), location)
}
