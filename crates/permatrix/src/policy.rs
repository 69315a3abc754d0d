//! The file that `--policy` names, now and in the base.

use std::path::Path;

use permatrix_analysis::check::Policy;
use permatrix_chart::source::read_file;
use permatrix_fetch::{Base, History};

use crate::error::Result;

pub fn load(file: &Path) -> Result<Policy> {
    Ok(Policy::load(file, &|file| Ok(read_file(file)?))?)
}

/// One that was not there, or did not load, had no entries.
pub fn in_base(file: &Path, base: &Base) -> Policy {
    let read = |file: &Path| match base.history(file) {
        History::Unchanged => Ok(read_file(file)?),
        History::New => Ok("version: 1".into()),
        History::Was(content) => Ok(content),
    };
    Policy::load(file, &read).unwrap_or_default()
}
