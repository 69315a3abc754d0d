//! libyaml's events, with its input adjusted where it would panic or differ from Go's port.

use std::borrow::Cow;

use libyaml_safer::{Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use crate::error::{Error, Problem};

/// libyaml panics if a block scalar or an escape meets the end of input, so an open last line is closed
/// with this line break. Unlike `\n` it can be told apart afterwards.
const CLOSING_BREAK: char = '\u{2028}';
/// Marks the other adjustments. Unicode reserves it for a program's internal use.
const MARKER: char = '\u{fdd0}';
/// Go reads the escape `\'` and libyaml does not, so it becomes `\_`, a no-break space, and a marker.
const QUOTE_ESCAPE: &str = "\\_\u{fdd0}'";

pub(super) struct Input<'a> {
    text: Cow<'a, str>,
    closed: bool,
    marked: bool,
}

impl<'a> Input<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Result<Input<'a>, Error> {
        let mut text = decode(bytes)?;
        if let Some((at, found)) = text.char_indices().find(|(_, found)| !is_allowed(*found)) {
            let message = format!("control characters are not allowed (U+{:04X})", found as u32);
            return Err(Error::new(line_at(text.as_bytes(), at), message).about(Problem::Character));
        }
        let length = text.len();
        if text.contains("\\'") {
            text = text.replace("\\'", QUOTE_ESCAPE).into();
        }
        if let Some(marked) = insert_markers(&text) {
            text = marked.into();
        }
        let (marked, closed) = (text.len() > length, !text.ends_with('\n'));
        if closed {
            text.to_mut().push(CLOSING_BREAK);
        }
        Ok(Input { text, closed, marked })
    }

    pub(super) fn events(&self) -> Events<'_> {
        let mut parser = Parser::new();
        parser.set_encoding(libyaml_safer::Encoding::Utf8);
        parser.set_input(self.text.as_bytes());
        Events { input: self, parser, flow_depth: 0 }
    }
}

pub(super) struct Events<'a> {
    input: &'a Input<'a>,
    parser: Parser<&'a [u8]>,
    flow_depth: usize,
}

impl Events<'_> {
    pub(super) fn next(&mut self) -> Result<Event, Error> {
        let mut event = self.parser.parse().map_err(|error| self.describe(&error))?;
        self.refuse_as_go_does(&event)?;
        if let EventData::Scalar { value, style, .. } = &mut event.data {
            let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
            let is_last = event.end_mark.index as usize == self.input.text.len();
            if self.input.closed && is_block && is_last && value.ends_with(CLOSING_BREAK) {
                value.pop();
            }
            if self.input.marked {
                let unescaped = value.replace("\u{a0}\u{fdd0}'", "'");
                *value = unescaped.replace("\\_\u{fdd0}", "\\").replace(MARKER, "");
            }
        }
        Ok(event)
    }

    fn refuse_as_go_does(&mut self, event: &Event) -> Result<(), Error> {
        let refuse = |problem, message| {
            Err(Error::new(event.start_mark.line as u32 + 1, message).about(problem))
        };
        match &event.data {
            EventData::SequenceStart { style: SequenceStyle::Flow, .. }
            | EventData::MappingStart { style: MappingStyle::Flow, .. } => self.flow_depth += 1,
            EventData::SequenceEnd | EventData::MappingEnd => {
                self.flow_depth = self.flow_depth.saturating_sub(1);
            }
            EventData::Scalar { value, style: ScalarStyle::Plain, .. }
                if self.flow_depth > 0 && value.contains('?') =>
            {
                return refuse(
                    Problem::MissingComma,
                    "did not find expected ',' before '?' between brackets",
                );
            }
            EventData::Scalar { value, style: ScalarStyle::DoubleQuoted, .. }
                if value.contains('/') =>
            {
                let span = event.start_mark.index as usize..event.end_mark.index as usize;
                let source = self.input.text.get(span).unwrap_or_default();
                if source.split("\\\\").any(|part| part.contains("\\/")) {
                    return refuse(Problem::Character, "found unknown escape character");
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn describe(&self, error: &libyaml_safer::Error) -> Error {
        // A missing colon is noticed only at the next token, which may be lines away.
        let is_late = error.context() == Some("while scanning a simple key")
            || error.problem() == "found unexpected end of stream";
        let mark = if is_late { error.context_mark() } else { error.problem_mark() };
        let last_line = self.input.text.lines().count() as u32;
        Error::new(mark.map_or(1, |mark| mark.line as u32 + 1).min(last_line), error.problem())
            .about(problem(error))
    }
}

/// libyaml tells its errors apart only in words.
fn problem(error: &libyaml_safer::Error) -> Problem {
    match error.problem() {
        "did not find expected key" | "did not find expected '-' indicator" => {
            Problem::BlockStructure
        }
        "did not find expected ',' or ']'" | "did not find expected ',' or '}'" => {
            Problem::MissingComma
        }
        words if words.contains("character") => Problem::Character,
        _ => Problem::Other,
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        let text = String::from_utf16(&units).ok().filter(|_| rest.is_empty());
        text.map(Cow::Owned).ok_or_else(|| Error::new(1, "invalid UTF-16"))
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => str::from_utf8(rest)
            .map(Cow::Borrowed)
            .map_err(|error| Error::new(line_at(rest, error.valid_up_to()), "invalid UTF-8")),
    }
}

fn line_at(bytes: &[u8], offset: usize) -> u32 {
    memchr::memchr_iter(b'\n', &bytes[..offset]).count() as u32 + 1
}

pub(crate) fn is_allowed(character: char) -> bool {
    matches!(character, ' '..='~' | '\n' | '\t' | '\r' | '\u{85}' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..)
}

/// Whether the text is valid, with no line break but `\n` and no byte order mark.
pub(crate) fn is_ordinary_text(bytes: &[u8]) -> bool {
    const CHUNK: usize = 128;
    let is_ordinary = |character| {
        is_allowed(character)
            && !matches!(character, '\r' | '\u{85}' | '\u{2028}' | '\u{2029}' | '\u{feff}')
    };
    // Without an early exit, the check of a chunk compiles to vector instructions.
    let is_simple = |chunk: &[u8]| {
        chunk.iter().fold(true, |all, byte| all & ((b' '..=b'~').contains(byte) | (*byte == b'\n')))
    };
    let Ok(text) = str::from_utf8(bytes) else { return false };
    let mut others = bytes.chunks(CHUNK).enumerate().filter(|(_, chunk)| !is_simple(chunk));
    others.all(|(index, _)| {
        let [start, end] = [index, index + 1].map(|edge| text.floor_char_boundary(edge * CHUNK));
        text[start..end].chars().all(is_ordinary)
    })
}

/// Puts a marker wherever it makes libyaml do what Go does.
fn insert_markers(text: &str) -> Option<String> {
    let in_tag = |c: char| c.is_ascii_alphanumeric() || "-_;/?:@&=+$.%~*'()".contains(c);
    let (mut marked, mut copied) = (String::new(), 0);
    for (at, found) in text.match_indices([',', ']', '}', '\u{feff}']) {
        let before = &text[..at];
        let tag = (found == ",").then(|| before.trim_end_matches(in_tag));
        let place = match (tag, before.as_bytes()) {
            // libyaml skips a byte order mark at the start of any line.
            (_, [.., b'\n']) if found == "\u{feff}" => at,
            // It panics on `[!tag, x]` and `[!<tag>, x]`.
            (Some(tag), _) if tag.ends_with('!') => tag.len(),
            (Some(_), [.., b'>']) => at,
            // It refuses `[system:]`.
            (_, [.., last, b':']) if !b" \t\n\"'[]{},".contains(last) => at,
            _ => continue,
        };
        marked.push_str(&text[copied..place]);
        marked.push(MARKER);
        copied = place;
    }
    (copied > 0).then(|| marked + &text[copied..])
}

#[cfg(test)]
mod tests {
    use crate::error::Problem::{BlockStructure, Character, MissingComma, Other, UnknownAnchor};
    use crate::plain::parse_value;

    #[test]
    fn errors_have_their_sort_and_line() {
        let cases = [
            ("a:\n  b: 1\n c: 2\n", BlockStructure, 3, Some(2)),
            ("- a\nb: 1\n", BlockStructure, 2, Some(1)),
            ("a: [b}\n", MissingComma, 1, Some(1)),
            ("a: {b: c]\n", MissingComma, 1, Some(1)),
            ("a: [b?]\n", MissingComma, 1, Some(1)),
            ("a: @b\n", Character, 1, None),
            ("a:\n\tb: 1\n", Character, 2, Some(2)),
            ("a: b\n\tc\n", Character, 2, Some(2)),
            ("a: \u{1}\n", Character, 1, None),
            ("a: \"\\/\"\n", Character, 1, None),
            ("a: *b\n", UnknownAnchor, 1, None),
            // These two are noticed lines after their cause.
            ("a: 1\nstray\n\n\nb: 2\n", Other, 2, Some(2)),
            ("a: 'open\n\nb: 2\n", Other, 1, None),
        ];
        for (text, problem, line, in_go) in cases {
            let error = parse_value(text.as_bytes()).unwrap_err();
            assert_eq!(
                (error.problem, error.line, error.line_in_go()),
                (problem, line, in_go),
                "{text:?}"
            );
        }
    }
}
