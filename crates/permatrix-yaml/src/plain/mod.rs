//! Reading text that is the same in every configuration.

mod compose;
mod events;
mod printed;
mod quick;
mod scalar;

use std::ops::Range;

use permatrix_value::{FileId, MAX_ITEMS, Origin, Site, Value};

use crate::error::Error;
use crate::node::{Kind, Node};

pub(crate) use events::{is_allowed, is_ordinary_text};
pub use printed::PrintedFile;
pub(crate) use scalar::replace_invalid;

/// Tells where the text being parsed came from.
pub(crate) trait Places {
    /// The place of what stands in these columns of a line, all counted from 0.
    fn at(&self, line: usize, columns: Range<usize>) -> (Site, Origin);

    /// The origins of all that is printed from one line and column up to another.
    fn origins(&self, _span: Range<(usize, usize)>) -> Vec<Origin> {
        Vec::new()
    }

    /// The node that stands from one line and column up to another.
    fn node(&self, span: Range<(usize, usize)>, kind: Kind) -> Node {
        let ((line, column), (last_line, last_column)) = (span.start, span.end);
        let (end, mut later_origins) = match kind {
            Kind::Scalar(_) => {
                (if line == last_line { last_column } else { usize::MAX }, self.origins(span))
            }
            _ => (column, Vec::new()),
        };
        let (site, origin) = self.at(line, column..end);
        later_origins.retain(|it| *it != origin);
        Node { site, origin, later_origins: later_origins.into(), kind }
    }
}

impl Places for FileId {
    fn at(&self, line: usize, _: Range<usize>) -> (Site, Origin) {
        (Site::new(*self, line as u32 + 1), Origin::NONE)
    }
}

/// Every document of a stream.
pub fn parse(bytes: &[u8], file: FileId) -> Result<Vec<Node>, Error> {
    parse_placed(bytes, &file, usize::MAX)
}

/// The first document, or null if there is none. What follows it is not read.
pub fn parse_first(bytes: &[u8], file: FileId) -> Result<Node, Error> {
    Ok(parse_placed(bytes, &file, 1)?.pop().unwrap_or(Node::null(Site::new(file, 1))))
}

/// The first document, as `fromYaml` sees it.
pub fn parse_value(bytes: &[u8]) -> Result<Value, Error> {
    Ok(parse_first(bytes, FileId::default())?.to_value())
}

/// The first `most` documents.
pub(crate) fn parse_placed(
    bytes: &[u8],
    places: &dyn Places,
    most: usize,
) -> Result<Vec<Node>, Error> {
    // Only the full parser counts nodes, and each takes two bytes or more.
    match (bytes.len() <= 2 * MAX_ITEMS).then(|| quick::document(bytes, places)).flatten() {
        Some(only) => Ok(vec![only]),
        None => compose::documents(bytes, places, most),
    }
}
