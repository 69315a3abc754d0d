//! Reads a chart's files from a folder or an archive.

mod archive;
mod boundary;
mod folder;
mod ignore;

use std::path::Path;

use permatrix_value::{Helm, Str};

use crate::error::{Error, Result};

pub use archive::lfs_object;
pub(crate) use archive::unpack;
pub use boundary::Boundary;
pub use ignore::without_ignored;

/// The most bytes in one file of a chart, as in Helm.
const MAX_FILE_BYTES: u64 = 5 << 20;
/// The most bytes in a chart and its subcharts, unpacked.
const MAX_CHART_BYTES: u64 = 100 << 20;
/// The most files and folders in a chart and its subcharts.
const MAX_ENTRIES: usize = 100_000;
/// The most folders above a file.
const MAX_PATH_DEPTH: usize = 100;

#[derive(Clone, Copy, Debug, Default)]
pub struct LoadOptions {
    pub helm: Helm,
    /// Follow symbolic links that leave the chart's git repository, or the chart if it is in none.
    pub follow_external_symlinks: bool,
}

/// Paths within a chart, separated by `/`, and contents.
pub type Files = Vec<(String, Str)>;

/// What has been read for one chart, nested archives included.
#[derive(Default)]
pub(crate) struct ReadBudget {
    bytes: u64,
    entries: usize,
}

impl ReadBudget {
    /// Accounts for an entry before it is read.
    fn admit(&mut self, path: &str, size: u64) -> Result<(), String> {
        if size > MAX_FILE_BYTES {
            return Err(format!("larger than the limit of {} MiB a file", MAX_FILE_BYTES >> 20));
        }
        if path.matches('/').count() > MAX_PATH_DEPTH {
            return Err(format!("nested deeper than the limit of {MAX_PATH_DEPTH} folders"));
        }
        self.bytes += size + path.len() as u64;
        self.entries += 1;
        if self.bytes >= MAX_CHART_BYTES {
            return Err(format!("the chart exceeds the limit of {} MiB", MAX_CHART_BYTES >> 20));
        }
        if self.entries > MAX_ENTRIES {
            return Err(format!("the chart exceeds the limit of {MAX_ENTRIES} files"));
        }
        Ok(())
    }
}

pub(crate) fn read(path: &Path, options: &LoadOptions, budget: &mut ReadBudget) -> Result<Files> {
    let failed = |error| Error::file(path.display(), error);
    if path.metadata().map_err(failed)?.is_dir() {
        return folder::read(path, options, budget);
    }
    unpack(std::fs::File::open(path).map_err(failed)?, &path.to_string_lossy(), budget)
}

pub(crate) fn without_bom(content: Str) -> Str {
    const BOM: &[u8] = "\u{feff}".as_bytes();
    if content.starts_with(BOM) { content.slice(BOM.len()..content.len()) } else { content }
}
