//! Strings that must be quoted because a reader would take them for something else.

use std::ops::RangeInclusive;

use crate::resolve::resolve;

pub(super) fn looks_like_another_type(text: &str) -> bool {
    resolve(text).is_some() || is_base_60(text) || timestamp(text).is_some()
}

fn is_base_60(text: &str) -> bool {
    let text = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !text.starts_with(|first: char| first.is_ascii_digit()) {
        return false;
    }
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, rest)) = whole.split_once(':') else { return false };
    let is_place =
        |place: &str| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    first.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit() || byte == b'_')
        && rest.split(':').all(is_place)
}

fn timestamp(mut text: &str) -> Option<()> {
    let rest = &mut text;
    let year = field(rest, "", 4..=4, 0..=9999)?;
    let days = match field(rest, "-", 1..=2, 1..=12)? {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    field(rest, "-", 1..=2, 1..=days)?;
    if rest.is_empty() {
        return Some(());
    }
    let has_zone = !rest.starts_with(' ');
    *rest = if has_zone { rest.strip_prefix(['T', 't'])? } else { rest.trim_start_matches(' ') };
    field(rest, "", 1..=2, 0..=23)?;
    field(rest, ":", 1..=2, 0..=59)?;
    field(rest, ":", 1..=2, 0..=59)?;
    if let [b'.' | b',', b'0'..=b'9', ..] = rest.as_bytes() {
        *rest = rest[1..].trim_start_matches(|digit: char| digit.is_ascii_digit());
    }
    if has_zone && *rest == "Z" {
        return Some(());
    }
    if has_zone {
        *rest = rest.strip_prefix(['+', '-'])?;
        field(rest, "", 2..=2, 0..=24)?;
        field(rest, ":", 2..=2, 0..=60)?;
    }
    rest.is_empty().then_some(())
}

/// Takes a separator and a number off the front of the text.
fn field(
    rest: &mut &str,
    separator: &str,
    width: RangeInclusive<usize>,
    range: RangeInclusive<u32>,
) -> Option<u32> {
    let text = rest.strip_prefix(separator)?;
    let (digits, after) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *rest = after;
    digits.parse().ok().filter(|number| width.contains(&digits.len()) && range.contains(number))
}
