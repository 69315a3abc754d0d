//! Go's string and character literals.

use std::fmt::Write;

use unicode_general_category::{GeneralCategory, get_general_category};

/// Go's `unicode.IsPrint`.
pub(crate) fn is_printable(character: char) -> bool {
    use GeneralCategory::*;
    if character.is_ascii() {
        return !character.is_ascii_control();
    }
    !matches!(
        get_general_category(character),
        Control
            | Format
            | Surrogate
            | PrivateUse
            | Unassigned
            | LineSeparator
            | ParagraphSeparator
            | SpaceSeparator
    )
}

/// Go's `%q`.
pub(crate) fn quoted(text: &[u8]) -> String {
    literal(text, '"', false)
}

pub(crate) fn quoted_character(character: char) -> String {
    literal(character.to_string().as_bytes(), '\'', false)
}

pub(super) fn literal(text: &[u8], quote: char, ascii_only: bool) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push(quote);
    for chunk in text.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character == quote || character == '\\' {
                out.extend(['\\', character]);
            } else if is_printable(character) && (character.is_ascii() || !ascii_only) {
                out.push(character);
            } else {
                escape(&mut out, character);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(out, "\\x{byte:02x}");
        }
    }
    out.push(quote);
    out
}

fn escape(out: &mut String, character: char) {
    let _ = match u32::from(character) {
        code @ 7..=13 => write!(out, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
        code @ ..0x80 => write!(out, "\\x{code:02x}"),
        code @ ..0x10000 => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    };
}

pub(super) fn backquoted(text: &[u8]) -> Option<String> {
    let text = str::from_utf8(text).ok()?;
    let needs_escape = |c: char| matches!(c, '`' | '\u{feff}') || c.is_ascii_control() && c != '\t';
    (!text.contains(needs_escape)).then(|| format!("`{text}`"))
}
