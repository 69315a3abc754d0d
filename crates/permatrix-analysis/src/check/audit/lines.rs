//! The bytes of one log, plain or gzipped, with the number of the line that they are on.

use std::cell::Cell;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use flate2::bufread::MultiGzDecoder;
use permatrix_value::MAX_STRING;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const UTF16_MARKS: [[u8; 2]; 2] = [[0xff, 0xfe], [0xfe, 0xff]];
const BUFFER: usize = 256 << 10;
/// A longer line, such as a whole array, is held in pieces.
const MAX_PIECE: u64 = 8 << 20;

/// Shared with whoever parses the bytes, since the parser holds the reader meanwhile.
#[derive(Default)]
pub(super) struct Position {
    pub line: Cell<u32>,
    /// The bytes read since the last record ended.
    pub record: Cell<usize>,
}

pub(super) struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    position: &'a Position,
    piece: Vec<u8>,
    used: usize,
    /// The gzip stream ended before its trailer.
    pub is_cut_off: bool,
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + 'a, position: &'a Position) -> io::Result<Lines<'a>> {
        let mut input = BufReader::with_capacity(BUFFER, input);
        let start = input.fill_buf()?;
        if UTF16_MARKS.iter().any(|mark| start.starts_with(mark)) {
            return Err(io::Error::other("is UTF-16; save it as UTF-8"));
        }
        let input: Box<dyn BufRead> = match start.starts_with(&GZIP_MAGIC) {
            true => Box::new(BufReader::with_capacity(BUFFER, MultiGzDecoder::new(input))),
            false => Box::new(input),
        };
        Ok(Lines { input, position, piece: Vec::new(), used: 0, is_cut_off: false })
    }

    /// What is left of the line.
    pub fn rest(&self) -> &[u8] {
        &self.piece[self.used..]
    }

    pub fn skip_rest(&mut self) {
        self.used = self.piece.len();
    }

    /// Moves to the next text, and says whether there is any.
    pub fn skip_blanks(&mut self) -> io::Result<bool> {
        while self.fill()? {
            let rest = self.rest();
            let text = rest.strip_prefix("\u{feff}".as_bytes()).unwrap_or(rest).trim_ascii_start();
            self.used = self.piece.len() - text.len();
            if !self.rest().is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the last byte that was read is past all text.
    pub fn is_past_the_end(&mut self) -> bool {
        self.piece[..self.used].last().is_none_or(u8::is_ascii_whitespace)
            && self.skip_blanks().is_ok_and(|has_more| !has_more)
    }

    /// Reads on if the line is used up, and says whether anything is left.
    fn fill(&mut self) -> io::Result<bool> {
        if self.rest().is_empty() && !self.is_cut_off {
            let is_new_line = self.piece.last().is_none_or(|last| *last == b'\n');
            self.piece.clear();
            self.used = 0;
            match self.input.by_ref().take(MAX_PIECE).read_until(b'\n', &mut self.piece) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => self.is_cut_off = true,
                read => drop(read?),
            }
            let step = is_new_line && !self.piece.is_empty();
            self.position.line.update(|line| line.saturating_add(step.into()));
        }
        Ok(!self.rest().is_empty())
    }
}

impl Read for Lines<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position.record.get() > MAX_STRING {
            let cause = format!("a record is longer than the limit of {} MiB", MAX_STRING >> 20);
            return Err(io::Error::other(cause));
        }
        self.fill()?;
        let count = self.rest().read(buffer)?;
        self.used += count;
        self.position.record.update(|read| read + count);
        Ok(count)
    }
}
