//! Refusals for results that would be too large.

use permatrix_value::{MAX_DEPTH, MAX_ITEMS, MAX_STRING};

use crate::error::{Error, Result};

pub(crate) fn string(length: usize) -> Result<usize> {
    if length > MAX_STRING {
        return Err(Error::Limit(format!("a string passes the limit of {} MiB", MAX_STRING >> 20)));
    }
    Ok(length)
}

pub(crate) fn items(count: usize) -> Result<usize> {
    if count > MAX_ITEMS {
        return Err(Error::Limit(format!("a value passes the limit of {MAX_ITEMS} items")));
    }
    Ok(count)
}

pub(crate) fn depth(depth: usize) -> Result<usize> {
    if depth > MAX_DEPTH {
        return Err(Error::Limit(format!("a value passes the limit of {MAX_DEPTH} nested levels")));
    }
    Ok(depth)
}
