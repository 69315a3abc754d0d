//! One values file, as Helm reads it.

use permatrix_value::{Helm, Map};
use permatrix_yaml::{Node, Quote};

use super::lay_over;
use crate::error::{Error, Result};
use crate::struct_fields;

/// The documents of a values file that Helm reads. Each is a map or null.
#[derive(Debug)]
pub(crate) struct ValuesFile(Vec<Node>);

impl ValuesFile {
    pub(crate) fn parse(text: &[u8], file: &str, helm: Helm, quote: Quote) -> Result<ValuesFile> {
        let parts = match helm {
            Helm::V3 => vec![(0, text.to_vec())],
            Helm::V4 => split(text, file)?,
        };
        let parse = |(lines_before, text): (u32, Vec<u8>)| {
            let document =
                permatrix_yaml::parse_first(&text, Default::default()).map_err(|error| {
                    Error::at(file, lines_before + error.line, error.explain(&text, quote))
                })?;
            if struct_fields::entries(&document).is_none() {
                let line = lines_before + document.site.line;
                return Err(Error::at(file, line, "the top level of a values file must be a map"));
            }
            Ok(document)
        };
        parts.into_iter().map(parse).collect::<Result<_>>().map(ValuesFile)
    }

    pub(crate) fn to_map(&self) -> Map {
        self.only(|_| true)
    }

    /// The top-level entries whose keys are wanted.
    pub(crate) fn only(&self, is_wanted: impl Fn(&[u8]) -> bool) -> Map {
        let merged = Map::default();
        for entries in self.0.iter().filter_map(struct_fields::entries) {
            let own = Map::default();
            for entry in entries.iter().filter(|entry| is_wanted(&entry.key)) {
                own.insert(entry.key.clone(), entry.value.to_value());
            }
            lay_over(&merged, &own);
        }
        merged
    }
}

/// Helm 4 cuts the file into documents line by line, before it parses any. Each comes with the number
/// of lines before it.
fn split(text: &[u8], file: &str) -> Result<Vec<(u32, Vec<u8>)>> {
    let mut parts = Vec::new();
    let mut current = (0, Vec::with_capacity(text.len() + 1));
    for (number, line) in (1..).zip(bstr::ByteSlice::lines(text)) {
        match line.strip_prefix(b"---").map(<[u8]>::trim_ascii) {
            Some([] | [b'#', ..]) => {
                parts.push(std::mem::replace(&mut current, (number, Vec::new())))
            }
            Some(_) => {
                return Err(Error::at(file, number, "only a comment may follow --- on its line"));
            }
            None => {
                current.1.extend_from_slice(line);
                current.1.push(b'\n');
            }
        }
    }
    parts.push(current);
    Ok(parts)
}
