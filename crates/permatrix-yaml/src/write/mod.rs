//! Helm's `toYaml` and `toYamlPretty`. One writer serves plain and guarded values.

mod builder;
mod lookalike;
mod order;
mod string;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use permatrix_value::{Cond, Data, MAX_DEPTH, MAX_STRING, Origin, Str, Text, Undecided, Value};

use crate::error::Error;
use crate::plain::{is_allowed, replace_invalid};
use crate::resolve::{format_float, yaml_float};
use crate::unreadable::Unreadable;
use builder::TextBuilder;
use string::{StringWriter, is_break};

/// The most spellings of one guarded string.
const STRING_VARIANTS: usize = 64;
/// A longer key is written as `? key`.
const SIMPLE_KEY_BYTES: usize = 128;
const JSON_KEY_CHARS: usize = 1022;
const NEXT_LINE: char = '\u{85}';

pub fn to_yaml(value: &Value) -> Result<Str, Error> {
    Ok(write(value, Cond::TRUE, Dialect::Compact, false)?.into_string().into())
}

pub fn to_yaml_pretty(value: &Value) -> Result<Str, Error> {
    Ok(write(value, Cond::TRUE, Dialect::Pretty, false)?.into_string().into())
}

/// The text for all configurations in `context`. An entry or item costs its own pieces, never a product.
pub fn to_yaml_guarded(value: &Value, context: Cond, pretty: bool) -> Result<Text, Undecided> {
    let dialect = if pretty { Dialect::Pretty } else { Dialect::Compact };
    let output = write(value, context, dialect, true);
    output.map(TextBuilder::into_text).map_err(|error| Undecided::from(&Unreadable::from(error)))
}

fn write(
    value: &Value,
    context: Cond,
    dialect: Dialect,
    guarded: bool,
) -> Result<TextBuilder, Error> {
    let mut writer = Writer { output: TextBuilder::new(guarded), context, dialect };
    let root = Slot { when: Cond::TRUE, after: After::Nothing, indent: 0, column: 0, depth: 0 };
    writer.value(value, root)?;
    Ok(writer.output)
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// `toYaml`, which goes through JSON and version 2 of Go's YAML library.
    Compact,
    /// `toYamlPretty`, which uses version 3 directly.
    Pretty,
}

#[derive(Clone, Copy, PartialEq)]
enum After {
    Nothing,
    /// `key:`
    Key,
    /// `- `, `? ` or `: `
    Indicator,
}

/// The place where a value goes.
#[derive(Clone, Copy)]
struct Slot {
    when: Cond,
    after: After,
    /// Where the value's further lines start.
    indent: usize,
    column: usize,
    depth: usize,
}

impl Slot {
    fn narrowed(self, when: Cond) -> Slot {
        Slot { when: self.when & when, ..self }
    }

    /// The slot that follows an indicator written at this one's indent.
    fn after_indicator(self) -> Slot {
        let indent = self.indent + 2;
        Slot { after: After::Indicator, indent, column: indent, depth: self.depth + 1, ..self }
    }
}

struct Writer {
    output: TextBuilder,
    context: Cond,
    dialect: Dialect,
}

impl Writer {
    fn value(&mut self, value: &Value, slot: Slot) -> Result<(), Error> {
        if slot.depth > MAX_DEPTH {
            return Err(Error::too_deep(0));
        }
        if self.output.size() > MAX_STRING {
            return Err(Error::limit(0, format!("YAML output is longer than {MAX_STRING} bytes")));
        }
        let (origin, compact) = (value.origin, self.dialect == Dialect::Compact);
        match &value.data {
            Data::Missing | Data::Nil => self.word("null", origin, slot),
            Data::Bool(truth) => self.word(if *truth { "true" } else { "false" }, origin, slot),
            Data::Int(number) | Data::Int64(number) => self.word(&number.to_string(), origin, slot),
            Data::Float(number) if compact => self.word(&json_number(*number)?, origin, slot),
            Data::Float(number) => self.word(&yaml_float(*number), origin, slot),
            Data::Str(text) => self.string(text, origin, slot)?,
            Data::Bytes(bytes) => self.string(STANDARD.encode(bytes).as_bytes(), origin, slot)?,
            Data::List(list) if compact && list.is_nil() => self.word("null", origin, slot),
            Data::List(list) => self.list(&list.items(), origin, slot)?,
            Data::Map(map) if compact && map.is_nil() => {
                self.word("null", origin, slot);
            }
            Data::Map(map) => {
                let entries = map.entries();
                let entries = entries.iter().map(|(key, value)| (key.as_bytes(), value));
                self.map(entries.collect(), origin.or(map.origin()), slot)?;
            }
            Data::Record(record) => match &record.json {
                Some(json) => self.value(json, slot)?,
                None => {
                    let fields = record.data_fields().map(|(key, value)| (key.as_bytes(), value));
                    self.map(fields.collect(), origin, slot)?;
                }
            },
            Data::Choice(_) | Data::Text(_) | Data::Lazy(_) => self.varying(value, slot)?,
        }
        Ok(())
    }

    fn varying(&mut self, value: &Value, slot: Slot) -> Result<(), Error> {
        let scope = self.context & slot.when;
        let settled = match &value.data {
            Data::Text(text) => text.variants(scope, STRING_VARIANTS).map(|variants| {
                let traced = |string| Value::from(string).with_origin(text.origin());
                variants.into_iter().map(|(when, string)| (when, traced(string))).collect()
            }),
            // Mostly the checksum of a whole file, in an annotation that nothing reads.
            Data::Lazy(lazy) if lazy.is_hash() => {
                Err(Undecided::new("it is the hash of a text with many variants"))
            }
            Data::Lazy(lazy) => lazy.force().map(|forced| vec![(Cond::TRUE, forced)]),
            _ => Ok(value.alternatives(scope).map(|(when, one)| (when, one.clone())).collect()),
        };
        match settled {
            Ok(alternatives) if self.output.is_guarded() || alternatives.len() == 1 => {
                let is_single = alternatives.len() == 1;
                for (when, one) in alternatives {
                    let origin = one.origin.or(value.origin);
                    let slot = if is_single { slot } else { slot.narrowed(when) };
                    self.value(&one.with_origin(origin), slot)?;
                }
            }
            Ok(_) => return Err(Error::limit(0, "the value differs by configuration".into())),
            Err(reason) if self.output.is_guarded() => {
                self.word("", Origin::NONE, slot);
                self.output.undecided(slot.when, value.origin, reason);
            }
            Err(reason) => return Err(Error::limit(0, reason.0.to_string())),
        }
        Ok(())
    }

    fn word(&mut self, word: &str, origin: Origin, slot: Slot) {
        let out = self.output.under(slot.when, origin);
        if slot.after == After::Key {
            out.push(' ');
        }
        out.push_str(word);
    }

    fn string(&mut self, bytes: &[u8], origin: Origin, slot: Slot) -> Result<(), Error> {
        let text = self.text(bytes)?;
        self.word("", origin, slot);
        let out = self.output.under(slot.when, origin);
        let folds = self.dialect == Dialect::Compact;
        StringWriter { out, column: slot.column, indent: slot.indent.max(2), folds }
            .write(&text, self.dialect);
        Ok(())
    }

    /// The string as the writer gets it: `toYaml` first reads its own JSON back as YAML.
    fn text<'a>(&self, bytes: &'a [u8]) -> Result<Cow<'a, str>, Error> {
        let text = replace_invalid(bytes);
        if self.dialect == Dialect::Pretty || bytes.iter().all(|byte| *byte < 0x7f) {
            Ok(text)
        } else if text.chars().any(|character| character > '~' && !is_allowed(character)) {
            Err(Error::new(0, "control characters are not allowed"))
        } else {
            Ok(fold_next_lines(&text).into())
        }
    }

    /// Read back from JSON, a key must stay on one line and within YAML's look-ahead.
    fn key_text(&self, bytes: &[u8]) -> Result<String, Error> {
        let text = replace_invalid(bytes);
        let is_unreadable = text.contains(NEXT_LINE) || text.chars().count() > JSON_KEY_CHARS;
        if self.dialect == Dialect::Compact && is_unreadable {
            return Err(Error::new(0, "did not find expected ',' or '}'"));
        }
        Ok(self.text(bytes)?.into())
    }

    /// Starts the line of an entry or item, if it can be present. `earlier` is where another came before.
    fn member(&mut self, value: &Value, slot: Slot, earlier: &mut Cond) -> Option<Slot> {
        let (scope, presence) = (self.context & slot.when, value.presence());
        if !scope.intersects(presence) {
            return None;
        }
        let presence = if scope.implies(presence) { Cond::TRUE } else { presence };
        let member = slot.narrowed(presence);
        let on_new_line = if slot.after == After::Key { Cond::TRUE } else { *earlier };
        self.output.new_line(member.when & on_new_line, slot.indent);
        *earlier |= presence;
        Some(member)
    }

    fn empty(&mut self, word: &str, origin: Origin, slot: Slot) {
        if slot.when.intersects(self.context) {
            self.word(word, origin, slot);
        }
    }

    fn list(&mut self, items: &[Value], origin: Origin, slot: Slot) -> Result<(), Error> {
        let is_flush = slot.after == After::Key && self.dialect == Dialect::Compact;
        let dashes = Slot { indent: slot.indent - if is_flush { 2 } else { 0 }, ..slot };
        let mut earlier = Cond::FALSE;
        for item in items {
            if let Some(member) = self.member(item, dashes, &mut earlier) {
                self.output.under(member.when, origin).push_str("- ");
                self.value(item, member.after_indicator())?;
            }
        }
        self.empty("[]", origin, slot.narrowed(!earlier));
        Ok(())
    }

    fn map(
        &mut self,
        entries: Vec<(&[u8], &Value)>,
        origin: Origin,
        slot: Slot,
    ) -> Result<(), Error> {
        let named = entries.into_iter().map(|(key, value)| Ok((self.key_text(key)?, value)));
        let mut earlier = Cond::FALSE;
        for (key, value) in order::sort(named.collect::<Result<_, Error>>()?, self.dialect) {
            if let Some(member) = self.member(value, slot, &mut earlier) {
                let value_slot = self.key(&key, origin, member)?;
                self.value(value, value_slot)?;
            }
        }
        self.empty("{}", origin, slot.narrowed(!earlier));
        Ok(())
    }

    /// Writes a key and gives the slot of its value.
    fn key(&mut self, key: &str, origin: Origin, slot: Slot) -> Result<Slot, Error> {
        let (out, inner) = (self.output.under(slot.when, origin), slot.after_indicator());
        if key.len() > SIMPLE_KEY_BYTES || key.contains(is_break) {
            out.push_str("? ");
            self.string(key.as_bytes(), origin, inner)?;
            self.output.new_line(slot.when, slot.indent);
            self.output.under(slot.when, origin).push_str(": ");
            return Ok(inner);
        }
        let start = out.len();
        StringWriter { out, column: 0, indent: 0, folds: false }.write(key, self.dialect);
        out.push(':');
        let column = slot.indent + out[start..].chars().count() + 1;
        Ok(Slot { after: After::Key, column, ..inner })
    }
}

/// JSON spells a whole number out, and YAML reads that back as an integer if it fits 64 bits.
fn json_number(number: f64) -> Result<String, Error> {
    if !number.is_finite() {
        return Err(Error::new(0, format!("unsupported value: {}", format_float(number))));
    }
    let whole = number.to_string().parse::<i128>().ok();
    let integer = whole.filter(|whole| (i64::MIN.into()..=u64::MAX.into()).contains(whole));
    Ok(integer.map_or_else(|| yaml_float(number), |integer| integer.to_string()))
}

/// JSON leaves U+0085 unescaped, and YAML folds it like any line break between quotes.
fn fold_next_lines(text: &str) -> String {
    let (mut folded, mut rest) = (String::new(), text);
    while let Some((line, after)) = rest.split_once(NEXT_LINE) {
        folded.push_str(line.trim_end_matches(' '));
        rest = after.trim_start_matches([' ', NEXT_LINE]);
        match after[..after.len() - rest.len()].matches(NEXT_LINE).count() {
            0 => folded.push(' '),
            blank_lines => folded.push_str(&"\n".repeat(blank_lines)),
        }
    }
    folded + rest
}
