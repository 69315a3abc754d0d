//! What a template printed in one configuration, read so that nodes know their template lines.

use std::ops::Range;

use permatrix_value::{Body, Cond, Origin, Site, Str, Text};

use super::{Places, parse_placed};
use crate::error::Error;
use crate::node::Node;

pub struct PrintedFile {
    bytes: Str,
    /// Where each line ends.
    breaks: Vec<usize>,
    starts: Vec<PieceStart>,
}

struct PieceStart {
    offset: usize,
    site: Site,
    /// The line of the output that it starts in, if its further lines are further lines of the template.
    first_line: Option<usize>,
}

impl PrintedFile {
    /// Text that is not the same in all configurations counts as empty.
    pub fn new(text: &Text) -> PrintedFile {
        let bytes = text.uniform(Cond::TRUE).unwrap_or_default();
        let breaks: Vec<usize> = memchr::memchr_iter(b'\n', &bytes).collect();
        let (mut starts, mut offset, mut line) = (Vec::with_capacity(text.pieces().len()), 0, 0);
        for piece in text.pieces().iter().filter(|piece| piece.when.is_true()) {
            line += breaks[line..].iter().take_while(|end| **end < offset).count();
            let first_line = matches!(piece.body, Body::Source(_)).then_some(line);
            starts.push(PieceStart { offset, site: piece.site, first_line });
            offset += piece.literal().map_or(0, |text| text.len());
        }
        PrintedFile { bytes, breaks, starts }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// As [`parse_first`](super::parse_first) on these bytes, and the line break that Helm puts after a document.
    pub fn parse_first(&self, range: Range<usize>) -> Result<Node, Error> {
        let first_line = self.breaks.partition_point(|end| *end < range.start);
        let window = Window { file: self, start: range.start, first_line };
        let text = [self.bytes.get(range).unwrap_or_default(), b"\n"].concat();
        let document = parse_placed(&text, &window, 1)?.pop();
        Ok(document.unwrap_or_else(|| Node::null(window.at(0, 0..0).0)))
    }
}

struct Window<'a> {
    file: &'a PrintedFile,
    start: usize,
    first_line: usize,
}

impl Places for Window<'_> {
    fn at(&self, line: usize, columns: Range<usize>) -> (Site, Origin) {
        let PrintedFile { bytes, breaks, starts } = self.file;
        let line = (self.first_line + line).min(breaks.len());
        let start = if line == self.first_line { self.start } else { breaks[line - 1] + 1 };
        // The line break may belong to the next piece.
        let last = breaks.get(line).unwrap_or(&bytes.len()).saturating_sub(1).max(start);
        let offset = start.saturating_add(columns.start).min(last);
        let site =
            starts[..starts.partition_point(|piece| piece.offset <= offset)].last().map(|piece| {
                let further = piece.first_line.map_or(0, |first| line.saturating_sub(first));
                Site { line: piece.site.line + further as u32, ..piece.site }
            });
        (site.unwrap_or_default(), Origin::NONE)
    }
}
