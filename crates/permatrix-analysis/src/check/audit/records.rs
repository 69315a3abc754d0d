//! The records of one log, however they are framed: as lines, arrays, pages of results or all three.

use std::fmt;
use std::io::Read;

use jiff::Timestamp;
use jiff::civil::DateTime;
use permatrix_explore::{Error, Location, Result};
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::event::Event;
use super::exports;
use super::exports::LogRecord;
use super::lines::{Lines, Position};

/// The keys of lists of records: of an EventList, CloudWatch, Cloud Logging and Azure Monitor.
const LISTS: [&str; 7] =
    ["items", "events", "logEvents", "results", "entries", "records", "tables"];
/// Where a page names the next. `get-log-events` has a `nextForwardToken` even on its last.
const NEXT_PAGE: [&str; 3] = ["nextToken", "NextToken", "nextPageToken"];
/// They can be huge, and play no part.
const BODIES: [&str; 4] = ["requestObject", "responseObject", "RequestObject", "ResponseObject"];

struct Records<'a> {
    position: &'a Position,
    visit: &'a mut dyn FnMut(&Event),
    has_events: bool,
    /// How many records were read, of any kind.
    count: u64,
    /// How many more a query found than it gave.
    withheld: u64,
    /// How many records are other programs' output.
    others: u64,
    /// The first line with an event that is cut off, and how many there are.
    cut_off: Option<(u32, u64)>,
    has_next_page: bool,
}

/// Visits each event, and says in sentences what was left out.
pub(super) fn for_each_event(
    name: &str,
    input: impl Read,
    mut visit: impl FnMut(&Event),
) -> Result<Vec<String>> {
    let position = &Position::default();
    let at = |line| Location { file: name.to_owned(), line };
    let mut lines = Lines::new(input, position).map_err(|error| Error::file(name, error))?;
    let (has_events, count, withheld, others, cut_off, has_next_page) = Default::default();
    let visit = &mut visit;
    let mut records =
        Records { position, visit, has_events, count, withheld, others, cut_off, has_next_page };
    while lines.skip_blanks().map_err(|error| Error::at(at(position.line.get()), error))? {
        records.read_one(&mut lines).map_err(|(line, cause)| Error::at(at(line), cause))?;
    }
    if lines.is_cut_off {
        records.cut_off.get_or_insert((position.line.get(), 1));
    }
    if !records.has_events {
        return Err(Error::file(name, "has no Kubernetes audit event"));
    }
    let cut_off = records.cut_off.map(|(line, count)| match count - 1 {
        0 => format!("{} is cut off, and was left out.", at(line)),
        more => format!("{} and {more} more are cut off, and were left out.", at(line)),
    });
    let others = (records.others > 0).then(|| {
        format!("Records of {name} that are no audit events were left out: {}.", records.others)
    });
    let page = records.has_next_page.then(|| {
        format!(
            "{name} is one page of a longer result; the next pages count only if you pass them."
        )
    });
    let withheld = (records.withheld > 0).then(|| {
        format!("{name} lacks {} of the records that its query matched.", records.withheld)
    });
    Ok([cut_off, others, page, withheld].into_iter().flatten().collect())
}

/// What follows the time on a line of `aws logs tail` or of CloudWatch's export to S3.
fn after_timestamp(line: &[u8]) -> Option<&[u8]> {
    line.first().filter(|first| first.is_ascii_digit())?;
    let first = line.split(u8::is_ascii_whitespace).next()?;
    let first = str::from_utf8(first).ok()?;
    let is_time = first.parse::<Timestamp>().is_ok() || first.parse::<DateTime>().is_ok();
    is_time.then(|| &line[memchr::memchr(b'{', line).unwrap_or(line.len())..])
}

/// Without the parser's own position, which does not count from the start of the log.
fn cause(error: &serde_json::Error) -> String {
    let cause = error.to_string();
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    let hint = if error.is_syntax() { "; an audit log must be JSON" } else { "" };
    format!("{cause}{hint}")
}

impl Records<'_> {
    /// Reads a line, or a JSON value of any number of lines.
    fn read_one(&mut self, lines: &mut Lines) -> Result<(), (u32, String)> {
        let line = lines.rest();
        match (serde_json::from_slice::<Event>(line), after_timestamp(line)) {
            // The server's own format needs no copy of anything.
            (Ok(event), _) if event.is_request() => self.take(LogRecord::Event(&event)),
            // A record that is whole on its line is read faster from there than as a stream.
            (Ok(_), _) => (self.deserialize(&mut serde_json::Deserializer::from_slice(line)))
                .map_err(|error| (self.position.line.get(), cause(&error)))?,
            (_, Some(text)) => {
                exports::cloudwatch(&String::from_utf8_lossy(text), &mut |entry| self.take(entry))
            }
            _ => return self.read_value(lines),
        }
        lines.skip_rest();
        Ok(())
    }

    fn read_value(&mut self, lines: &mut Lines) -> Result<(), (u32, String)> {
        self.position.record.set(0);
        let first = self.position.line.get();
        let read = self.deserialize(&mut serde_json::Deserializer::from_reader(&mut *lines));
        let Err(error) = read else { return Ok(()) };
        // The parser counts from where it was started, and puts a line's end at column 0 of the next.
        let below = error.line().saturating_sub(if error.column() == 0 { 2 } else { 1 });
        let line = first.saturating_add(below as u32);
        if error.is_eof() || error.is_syntax() && lines.is_past_the_end() {
            self.cut_off.get_or_insert((line, 0)).1 += 1;
            return Ok(());
        }
        Err((line, cause(&error)))
    }

    fn take(&mut self, entry: LogRecord) {
        self.count += 1;
        match entry {
            LogRecord::Event(event) => {
                self.has_events = true;
                (self.visit)(event);
            }
            LogRecord::Other => self.others += 1,
            LogRecord::CutOff => self.cut_off.get_or_insert((self.position.line.get(), 0)).1 += 1,
        }
    }
}

impl<'de> DeserializeSeed<'de> for &mut Records<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, input: D) -> Result<(), D::Error> {
        input.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Records<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an audit event, or a list of them")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {
            self.position.record.set(0);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let (mut record, mut is_list) = (Map::new(), false);
        let before = self.count;
        while let Some(key) = fields.next_key::<String>()? {
            if LISTS.contains(&&*key) {
                is_list = true;
                fields.next_value_seed(&mut *self)?;
            } else if BODIES.contains(&&*key) {
                fields.next_value::<IgnoredAny>()?;
            } else {
                record.insert(key, fields.next_value()?);
            }
        }
        let record = Value::Object(record);
        if is_list {
            self.has_next_page |= NEXT_PAGE.iter().any(|key| record[key].is_string());
            // Logs Insights stops at a limit.
            let matched = record["statistics"]["recordsMatched"].as_f64().unwrap_or_default();
            let withheld = (matched as u64).saturating_sub(self.count - before);
            self.withheld = self.withheld.saturating_add(withheld);
            return Ok(());
        }
        exports::unwrap(&record, &mut |entry| self.take(entry)).map_err(de::Error::custom)
    }

    /// As `--query 'events[].message'` gives.
    fn visit_str<E: de::Error>(self, message: &str) -> Result<(), E> {
        exports::cloudwatch(message, &mut |entry| self.take(entry));
        Ok(())
    }

    /// Go writes an empty list so.
    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }
}
