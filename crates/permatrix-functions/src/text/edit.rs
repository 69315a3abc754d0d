//! Testing, cutting and replacing.

use bstr::ByteSlice;
use permatrix_value::Str;

use super::{rune_bytes, runes};
use crate::error::{ArgumentFault, Error, Result};
use crate::limits;

table!(functions {
    "contains" => contains(Str, Str);
    "hasPrefix" => has_prefix(Str, Str);
    "hasSuffix" => has_suffix(Str, Str);
    "trim" => trim(Str);
    "trimAll" | "trimall" => trim_all(Str, Str);
    "trimPrefix" => trim_prefix(Str, Str);
    "trimSuffix" => trim_suffix(Str, Str);
    "trunc" => trunc(Int, Str);
    "substr" => substr(Int, Int, Str);
    "replace" => replace(Str, Str, Str);
    "repeat" => repeat(Int, Str);
    "nospace" => no_space(Str);
    "initials" => initials(Str);
    "plural" => plural(Str, Str, Int);
    "hello" => hello();
});

fn contains(needle: &[u8], text: &[u8]) -> bool {
    text.contains_str(needle)
}

fn has_prefix(prefix: &[u8], text: &[u8]) -> bool {
    text.starts_with(prefix)
}

fn has_suffix(suffix: &[u8], text: &[u8]) -> bool {
    text.ends_with(suffix)
}

fn trim_where(text: &Str, unwanted: impl Fn(char) -> bool) -> Str {
    let end = text.trim_end_with(&unwanted).len();
    text.slice(end - text[..end].trim_start_with(&unwanted).len()..end)
}

fn trim(text: &Str) -> Str {
    trim_where(text, char::is_whitespace)
}

fn trim_all(unwanted: &[u8], text: &Str) -> Str {
    trim_where(text, |character| runes(unwanted).any(|other| other == character))
}

fn trim_prefix(prefix: &[u8], text: &Str) -> Str {
    if text.starts_with(prefix) { text.slice(prefix.len()..text.len()) } else { text.clone() }
}

fn trim_suffix(suffix: &[u8], text: &Str) -> Str {
    text.slice(0..text.strip_suffix(suffix).unwrap_or(text).len())
}

fn trunc(count: i64, text: &Str) -> Str {
    let kept = count.unsigned_abs().min(text.len() as u64) as usize;
    text.slice(if count < 0 { text.len() - kept..text.len() } else { 0..kept })
}

fn substr(start: i64, end: i64, text: &Str) -> Result<Str> {
    let length = text.len() as i64;
    let (start, end) = match (start, end) {
        (..0, _) => (0, end),
        _ if end < 0 || end > length => (start, length),
        _ => (start, end),
    };
    if start > end || end > length {
        return Err(Error::argument(
            ArgumentFault::OutOfRange,
            format!("slice bounds out of range [{start}:{end}]"),
        ));
    }
    Ok(text.slice(start as usize..end as usize))
}

fn replace(old: &[u8], new: &[u8], text: &[u8]) -> Result<Vec<u8>> {
    if old.is_empty() {
        limits::string(text.len() + (runes(text).count() + 1).saturating_mul(new.len()))?;
        return Ok(bstr::concat(rune_bytes(text).flat_map(|rune| [new, rune]).chain([new])));
    }
    if new.len() > old.len() {
        limits::string(
            text.len() + text.find_iter(old).count().saturating_mul(new.len() - old.len()),
        )?;
    }
    Ok(text.replace(old, new))
}

pub(super) fn repeat(count: i64, text: &[u8]) -> Result<Vec<u8>> {
    let count = usize::try_from(count).map_err(|_| Error::failed("negative repeat count"))?;
    limits::string(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

/// Sprig reads each byte as a Latin-1 character here, and in `initials`.
fn latin1(text: &[u8]) -> impl Iterator<Item = char> {
    text.iter().copied().map(char::from)
}

fn no_space(text: &Str) -> Str {
    if !latin1(text).any(char::is_whitespace) {
        return text.clone();
    }
    latin1(text).filter(|character| !character.is_whitespace()).collect::<String>().into()
}

fn initials(text: &[u8]) -> String {
    text.split(|&byte| char::from(byte).is_whitespace())
        .filter_map(|word| latin1(word).next())
        .collect()
}

fn plural(one: &Str, many: &Str, count: i64) -> Str {
    if count == 1 { one } else { many }.clone()
}

fn hello() -> &'static str {
    "Hello!"
}
