//! Indenting, wrapping and abbreviating.

use bstr::{ByteSlice, ByteVec};

use super::edit::repeat;
use crate::error::Result;
use crate::limits;

table!(functions {
    "indent" => indent(Int, Str);
    "nindent" => nindent(Int, Str);
    "wrap" => wrap(Int, Str);
    "wrapWith" => wrap_with(Int, Str, Str);
    "abbrev" => abbreviate(Int, Str);
    "abbrevboth" => abbreviate_both(Int, Int, Str);
});

fn indent(width: i64, text: &[u8]) -> Result<Vec<u8>> {
    indented(b"", width, text)
}

fn nindent(width: i64, text: &[u8]) -> Result<Vec<u8>> {
    indented(b"\n", width, text)
}

fn indented(lead: &[u8], width: i64, text: &[u8]) -> Result<Vec<u8>> {
    let padding = repeat(width, b" ")?;
    let lines = text.find_iter("\n").count() + 1;
    let length = limits::string(lead.len() + text.len() + padding.len().saturating_mul(lines))?;
    let mut out = Vec::with_capacity(length);
    out.push_str(lead);
    out.push_str(&padding);
    for line in text.lines_with_terminator() {
        out.push_str(line);
        if line.ends_with(b"\n") {
            out.push_str(&padding);
        }
    }
    Ok(out)
}

fn wrap(width: i64, text: &[u8]) -> Result<Vec<u8>> {
    wrapped(width, b"\n", text, false)
}

fn wrap_with(width: i64, line_break: &[u8], text: &[u8]) -> Result<Vec<u8>> {
    wrapped(width, if line_break.is_empty() { b"\n" } else { line_break }, text, true)
}

fn wrapped(width: i64, line_break: &[u8], mut text: &[u8], cut_words: bool) -> Result<Vec<u8>> {
    let width = width.max(1) as usize;
    let mut out = Vec::new();
    while text.len() > width {
        if let Some(rest) = text.strip_prefix(b" ") {
            text = rest;
            continue;
        }
        let (end, skipped) = match text[..=width].rfind_byte(b' ') {
            Some(space) => (space, 1),
            None if cut_words => (width, 0),
            None => match text.find_byte(b' ') {
                Some(space) => (space, 1),
                None => break,
            },
        };
        limits::string(out.len() + end + line_break.len())?;
        out.push_str(&text[..end]);
        out.push_str(line_break);
        text = &text[end + skipped..];
    }
    out.push_str(text);
    Ok(out)
}

fn abbreviate(width: i64, text: &[u8]) -> Vec<u8> {
    abbreviate_both(0, width, text)
}

fn abbreviate_both(offset: i64, width: i64, text: &[u8]) -> Vec<u8> {
    if width < 4 || offset > 0 && width < 7 || text.len() as i64 <= width {
        return text.to_vec();
    }
    let kept = width as usize - 3;
    match (offset.max(0) as usize).min(text.len() - kept) {
        ..=4 => [&text[..kept], b"..."].concat(),
        offset => [b"...".to_vec(), abbreviate(width - 3, &text[offset..])].concat(),
    }
}
