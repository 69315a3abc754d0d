//! The events of one log, a line at a time.

use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use permatrix_value::MAX_STRING;

use super::event::Event;
use crate::{Error, Location, Result};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BUFFER: usize = 256 << 10;

/// Visits each event. Gives the last line's place if that is cut off, as in a log that is being written.
pub(super) fn for_each_event(
    name: &str,
    input: impl Read,
    mut visit: impl FnMut(&Event),
) -> Result<Option<Location>> {
    let mut input = BufReader::with_capacity(BUFFER, input);
    let is_packed =
        input.fill_buf().map_err(|error| Error::file(name, error))?.starts_with(&GZIP_MAGIC);
    let mut input: Box<dyn BufRead> = match is_packed {
        true => Box::new(BufReader::with_capacity(BUFFER, MultiGzDecoder::new(input))),
        false => Box::new(input),
    };
    let (mut line, mut number) = (Vec::new(), 0u32);
    loop {
        number = number.saturating_add(1);
        let here = || Location { file: name.to_owned(), line: number };
        line.clear();
        let read = input.by_ref().take(MAX_STRING as u64 + 1).read_until(b'\n', &mut line);
        match read.map_err(|error| Error::at(here(), error))? {
            0 => return Ok(None),
            1..=MAX_STRING => {}
            _ => {
                let cause =
                    format!("the line is longer than the limit of {} MiB", MAX_STRING >> 20);
                return Err(Error::at(here(), cause));
            }
        }
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        if text.is_empty() {
            continue;
        }
        let event: Event = match serde_json::from_slice(text) {
            Ok(event) => event,
            Err(error) if error.is_eof() && !line.ends_with(b"\n") => return Ok(Some(here())),
            Err(error) => {
                let cause = error.to_string().replace(" at line 1 column ", " at column ");
                return Err(Error::at(
                    here(),
                    format!("{cause}; expected one JSON audit event a line"),
                ));
            }
        };
        for event in event.items.as_deref().unwrap_or(std::slice::from_ref(&event)) {
            if !event.is_request() {
                return Err(Error::at(
                    here(),
                    "not a Kubernetes audit event: it has no verb or no requestURI",
                ));
            }
            visit(event);
        }
    }
}
