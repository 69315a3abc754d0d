use memchr::memmem;
use permatrix_chart::source::parse_manifests;
use permatrix_chart::{ChartFile, FileTable};
use permatrix_objects::Interest;
use permatrix_value::Str;
use permatrix_yaml::Node;

use crate::error::Result;

/// The documents of plain manifests, and the files that their sites point into.
pub fn read_manifests(
    files: &[(String, Str)],
    interest: &Interest,
) -> Result<(Vec<Node>, FileTable)> {
    // Reports show the objects of interest anyway.
    let has_sign = interest.sign_finder();
    let documents =
        parse_manifests(files, &|text| has_sign(text) && memmem::find(text, b"Secret").is_none())?;
    let mut sources = FileTable::default();
    for (path, text) in files {
        sources.add(ChartFile { path: path.clone(), text: text.clone() });
    }
    Ok((documents, sources))
}
