//! How a string is quoted, escaped and folded.

use std::fmt::Write;

use super::Dialect;
use super::lookalike::looks_like_another_type;

const FOLD_AFTER: usize = 80;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

pub(super) fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(character: char) -> bool {
    matches!(character, ' '..='~' | '\n' | '\u{a0}'..='\u{fffd}') && character != '\u{feff}'
}

fn style(text: &str, dialect: Dialect) -> Style {
    let (mut special, mut breaks, mut space_after_break, mut tabs) = (false, false, false, false);
    let mut previous = '\0';
    for character in text.chars() {
        if character == '\t' && dialect == Dialect::Pretty {
            tabs = true;
        } else {
            special |= !is_printable(character) || (previous == ' ' && is_break(character));
        }
        breaks |= is_break(character);
        space_after_break |= character == ' ' && is_break(previous);
        previous = character;
    }
    if special {
        Style::DoubleQuoted
    } else if breaks && text.contains('\n') {
        if previous == ' ' { Style::DoubleQuoted } else { Style::Literal }
    } else if tabs || space_after_break || looks_like_another_type(text) {
        Style::DoubleQuoted
    } else if breaks || has_indicator(text.as_bytes()) {
        Style::SingleQuoted
    } else {
        Style::Plain
    }
}

fn has_indicator(text: &[u8]) -> bool {
    matches!(text, [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [.., b' ' | b':'])
        || text.first().is_some_and(|first| b" #,[]{}&*!|>'\"%@`".contains(first))
        || text.starts_with(b"---")
        || text.starts_with(b"...")
        || text.windows(2).any(|pair| pair == b": " || pair == b" #")
}

/// Appends one string to the output.
pub(super) struct StringWriter<'a> {
    pub out: &'a mut String,
    pub column: usize,
    /// Where further lines start.
    pub indent: usize,
    pub folds: bool,
}

impl StringWriter<'_> {
    pub(super) fn write(&mut self, text: &str, dialect: Dialect) {
        match style(text, dialect) {
            Style::Plain if !self.folds || self.column + text.len() <= FOLD_AFTER => {
                self.out.push_str(text);
            }
            Style::Plain => self.flowing(text, false),
            Style::SingleQuoted => {
                self.put('\'');
                self.flowing(text, true);
                self.put('\'');
            }
            Style::DoubleQuoted => self.double_quoted(text),
            Style::Literal => self.literal(text),
        }
    }

    fn put(&mut self, character: char) {
        self.out.push(character);
        self.column += 1;
    }

    fn pad(&mut self) {
        self.out.extend(std::iter::repeat_n(' ', self.indent));
        self.column = self.indent;
    }

    fn new_line(&mut self) {
        self.out.push('\n');
        self.pad();
    }

    /// Whether the space at this offset may become a line break.
    fn may_fold(&self, text: &str, at: usize) -> bool {
        let is_inside = at > 0 && at + 1 < text.len();
        self.folds && self.column > FOLD_AFTER && is_inside && text.as_bytes()[at - 1] != b' '
    }

    fn flowing(&mut self, text: &str, quoted: bool) {
        let mut after_break = false;
        for (at, character) in text.char_indices() {
            if after_break && !is_break(character) {
                self.pad();
            }
            after_break = is_break(character);
            match character {
                ' ' if self.may_fold(text, at) && text.as_bytes()[at + 1] != b' ' => {
                    self.new_line()
                }
                '\'' if quoted => "''".chars().for_each(|quote| self.put(quote)),
                _ => self.put(character),
            }
        }
    }

    fn double_quoted(&mut self, text: &str) {
        // Go looks for a byte order mark at the start, whichever character it is writing.
        let escapes_all = text.starts_with('\u{feff}');
        self.put('"');
        for (at, character) in text.char_indices() {
            let is_special = is_break(character) || matches!(character, '"' | '\\');
            if escapes_all || is_special || !is_printable(character) {
                self.escape(character);
            } else if character == ' ' && self.may_fold(text, at) {
                self.new_line();
                if text.as_bytes()[at + 1] == b' ' {
                    self.put('\\');
                }
            } else {
                self.put(character);
            }
        }
        self.put('"');
    }

    fn escape(&mut self, character: char) {
        const NAMED: &str = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{a0}\u{2028}\u{2029}";
        const NAMES: &str = "0abtnvfre\"\\N_LP";
        let before = self.out.len();
        let name = NAMED.chars().zip(NAMES.chars()).find(|(named, _)| *named == character);
        // Writing to a string cannot fail.
        let _ = match (name, character as u32) {
            (Some((_, name)), _) => write!(self.out, "\\{name}"),
            (None, code @ ..=0xff) => write!(self.out, "\\x{code:02X}"),
            (None, code @ ..=0xffff) => write!(self.out, "\\u{code:04X}"),
            (None, code) => write!(self.out, "\\U{code:08X}"),
        };
        self.column += self.out.len() - before;
    }

    /// The last line break is left to whatever comes next.
    fn literal(&mut self, text: &str) {
        self.out.push('|');
        if text.starts_with(|first| first == ' ' || is_break(first)) {
            self.out.push('2');
        }
        match text.strip_suffix(is_break) {
            None => self.out.push('-'),
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => self.out.push('+'),
            Some(_) => {}
        }
        self.out.push('\n');
        for line in text.split_inclusive(is_break) {
            if !line.starts_with(is_break) {
                self.pad();
            }
            self.out.push_str(line);
        }
        if text.ends_with('\n') {
            self.out.pop();
        }
    }
}
