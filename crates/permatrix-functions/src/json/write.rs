//! Writes JSON as Go's encoder does.

use std::fmt::Write;

use permatrix_value::{Data, Record, Value};

use crate::encoding::encode_base64;
use crate::error::{Error, Result};
use crate::format::display;
use crate::{limits, types};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Compact,
    Pretty,
    /// Compact, and without escapes for `<`, `>` and `&`.
    Raw,
}

struct JsonWriter {
    out: String,
    style: Style,
    depth: usize,
}

pub(super) fn write(value: &Value, style: Style) -> Result<String> {
    let mut writer = JsonWriter { out: String::new(), style, depth: 0 };
    writer.value(value)?;
    Ok(writer.out)
}

impl JsonWriter {
    fn value(&mut self, value: &Value) -> Result<()> {
        limits::string(self.out.len())?;
        match &value.data {
            Data::Missing | Data::Nil => self.out.push_str("null"),
            Data::List(list) if list.is_nil() => self.out.push_str("null"),
            Data::Map(map) if map.is_nil() => self.out.push_str("null"),
            Data::Bool(_) | Data::Int(_) | Data::Int64(_) => self.out += &display(value).text(),
            Data::Float(number) if number.is_finite() => self.float(*number),
            Data::Str(text) => self.string(text),
            Data::Bytes(bytes) => self.string(encode_base64(bytes).as_bytes()),
            Data::List(list) => {
                self.members('[', list.items().iter().map(|item| (None, item)), ']')?
            }
            Data::Map(map) => {
                let entries = map.entries();
                self.members('{', entries.iter().map(|(key, entry)| (Some(&key[..]), entry)), '}')?
            }
            Data::Record(record) => match types::integer(value) {
                Some(number) => self.out += &number.to_string(),
                None => self.record(record)?,
            },
            _ => return Err(Error::failed(format!("json: unsupported value: {}", display(value)))),
        }
        Ok(())
    }

    fn record(&mut self, record: &Record) -> Result<()> {
        let fields = record.data_fields().map(|(name, field)| (Some(name.as_bytes()), field));
        match &record.json {
            Some(json) => self.value(json),
            None => self.members('{', fields, '}'),
        }
    }

    fn members<'a>(
        &mut self,
        open: char,
        members: impl Iterator<Item = (Option<&'a [u8]>, &'a Value)>,
        close: char,
    ) -> Result<()> {
        self.out.push(open);
        self.depth = limits::depth(self.depth + 1)?;
        let mut any = false;
        for (key, member) in members {
            self.out.extend(any.then_some(','));
            any = true;
            self.line_break();
            if let Some(key) = key {
                self.string(key);
                self.out.push_str(if self.style == Style::Pretty { ": " } else { ":" });
            }
            self.value(member)?;
        }
        self.depth -= 1;
        if any {
            self.line_break();
        }
        self.out.push(close);
        Ok(())
    }

    fn line_break(&mut self) {
        if self.style == Style::Pretty {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", self.depth));
        }
    }

    fn float(&mut self, number: f64) {
        self.out += &match number.abs() {
            1e21.. => format!("{number:e}").replace('e', "e+"),
            0.0 | 1e-6.. => number.to_string(),
            _ => format!("{number:e}"),
        };
    }

    fn string(&mut self, text: &[u8]) {
        self.out.push('"');
        for chunk in text.utf8_chunks() {
            chunk.valid().chars().for_each(|character| self.character(character));
            self.out.extend(chunk.invalid().iter().map(|_| r"\ufffd"));
        }
        self.out.push('"');
    }

    fn character(&mut self, character: char) {
        match character {
            '"' | '\\' => self.out.extend(['\\', character]),
            '\x08' => self.out.push_str(r"\b"),
            '\x0c' => self.out.push_str(r"\f"),
            '\n' | '\r' | '\t' => self.out.extend(character.escape_default()),
            '<' | '>' | '&' if self.style == Style::Raw => self.out.push(character),
            '<' | '>' | '&' | ..' ' | '\u{2028}' | '\u{2029}' => {
                let _ = write!(self.out, "\\u{:04x}", u32::from(character));
            }
            _ => self.out.push(character),
        }
    }
}
