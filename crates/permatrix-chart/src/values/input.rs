//! Reads the files that the values flags name.

use std::io::Read;

use permatrix_value::{MAX_STRING, Str};

use crate::error::{Error, Result};

/// `-` is standard input.
pub(super) fn read_input(path: &str) -> Result<Str> {
    if path.contains("://") {
        return Err(Error::file(path, "permatrix reads no URLs; download the file first"));
    }
    let failed = |error| Error::file(path, error);
    let source: Box<dyn Read> = match path.trim() {
        "-" => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(path).map_err(failed)?),
    };
    let mut content = Vec::new();
    source.take(MAX_STRING as u64 + 1).read_to_end(&mut content).map_err(failed)?;
    if content.len() > MAX_STRING {
        let cause = format!("larger than the limit of {} MiB", MAX_STRING >> 20);
        return Err(Error::file(path, cause));
    }
    Ok(content.into())
}
