//! YAML as Helm fits it into its structs: keys in any letter case, and any scalar for a string.

use permatrix_value::FileId;
use permatrix_yaml::{Entry, Kind, Node, Quote, Scalar, format_float};

use crate::error::{Error, Result};

pub(crate) fn first_document(text: &[u8], file: &str) -> Result<Node> {
    permatrix_yaml::parse_first(text, FileId::default())
        .map_err(|error| Error::at(file, error.line, error.explain(text, Quote::Line)))
}

/// The entries of a map; null has none.
pub(crate) fn entries(node: &Node) -> Option<&[Entry]> {
    match &node.kind {
        Kind::Mapping(entries) => Some(entries),
        Kind::Scalar(Scalar::Null) => Some(&[]),
        _ => None,
    }
}

/// Of several spellings the last in byte order wins, because Helm sorts keys on the way to JSON.
pub(crate) fn field<'a>(entries: &'a [Entry], name: &str) -> Option<&'a Node> {
    let spellings = entries.iter().filter(|entry| entry.key.eq_ignore_ascii_case(name.as_bytes()));
    spellings.max_by_key(|entry| &entry.key).map(|entry| &entry.value)
}

/// What a scalar gives in a string field.
pub(crate) fn text(node: &Node) -> Option<String> {
    let Kind::Scalar(scalar) = &node.kind else { return None };
    Some(match scalar {
        Scalar::Null => String::new(),
        Scalar::Bool(truth) => truth.to_string(),
        Scalar::Int(number) => number.to_string(),
        // Helm keeps the digits that tell 32-bit floats apart.
        Scalar::Float(number) => format_float((*number as f32).to_string().parse().ok()?),
        Scalar::Str(text) => text.to_string(),
    })
}
