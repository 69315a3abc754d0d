//! Reads a packaged chart.

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use tar::EntryType;

use super::{Files, MAX_CHART_BYTES, ReadBudget};
use crate::error::{Error, Result};

/// The files of a `.tgz`. `location` names the archive in errors.
pub(crate) fn unpack(packed: impl Read, location: &str, budget: &mut ReadBudget) -> Result<Files> {
    let mut packed = BufReader::new(packed);
    if packed.fill_buf().is_ok_and(|start| lfs_object(start).is_some()) {
        return Err(Error::file(
            location,
            "a Git LFS pointer, not the archive; run `git lfs pull`",
        ));
    }
    // Long names and extended headers are read before any entry can be weighed.
    let mut stream = MultiGzDecoder::new(packed).take(MAX_CHART_BYTES.saturating_sub(budget.bytes));
    let files = read_entries(&mut stream, budget);
    if stream.limit() == 0 {
        let limit = MAX_CHART_BYTES >> 20;
        return Err(Error::file(location, format!("the chart exceeds the limit of {limit} MiB")));
    }
    files.map_err(|message| Error::file(location, message))
}

/// The SHA-256 of the file for which Git LFS left this content, if it is such a pointer.
pub fn lfs_object(content: &[u8]) -> Option<&str> {
    let rest = content.strip_prefix(b"version https://git-lfs.github.com/spec/v1")?;
    let object = str::from_utf8(rest).ok()?.lines().find_map(|it| it.strip_prefix("oid sha256:"));
    object.filter(|it| it.len() == 64 && it.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

fn read_entries(stream: impl Read, budget: &mut ReadBudget) -> Result<Files, String> {
    let unreadable = |error| format!("not a chart archive (a gzipped tar file): {error}");
    let mut files = Files::new();
    for entry in tar::Archive::new(stream).entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let refused = |cause| format!("{name}: {cause}");
        budget.admit(&name, entry.size()).map_err(refused)?;
        if matches!(entry.header().entry_type(), EntryType::Directory | EntryType::XGlobalHeader) {
            continue;
        }
        let path = path_in_chart(&name).map_err(|cause| refused(cause.into()))?;
        let mut content = Vec::with_capacity(entry.size() as usize);
        entry.read_to_end(&mut content).map_err(unreadable)?;
        files.push((path, content.into()));
    }
    Ok(files)
}

/// Drops the folder that holds the chart, and resolves `.` and `..`.
fn path_in_chart(name: &str) -> Result<String, &'static str> {
    let separator = if name.contains('\\') { '\\' } else { '/' };
    let (_, inner) = name.split_once(separator).ok_or("the entry is outside the chart's folder")?;
    if inner.starts_with([separator, '/']) {
        return Err("the entry has an absolute path");
    }
    let mut parts = Vec::new();
    for part in inner.split([separator, '/']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or("the entry's path leaves the chart")?),
            _ => parts.push(part),
        }
    }
    if parts.is_empty() {
        return Err("the entry is outside the chart's folder");
    }
    Ok(parts.join("/"))
}
