//! Sprig's conversions. They never fail: what is not a number becomes zero.

use std::borrow::Cow;
use std::num::IntErrorKind;

use permatrix_value::{Data, Str, Value};

use crate::format::display;
use crate::types;

table!(functions {
    "toString" => to_string(Any);
    "int" => to_int(Any);
    "int64" => to_int64(Any);
    "float64" => to_float(Any);
    "atoi" => atoi(Str);
    "toDecimal" => from_octal(Any);
});

pub(crate) fn to_string(value: &Value) -> Str {
    match &value.data {
        Data::Bytes(bytes) => bytes.clone(),
        _ => display(value),
    }
}

fn to_int(value: &Value) -> Value {
    Value::int(to_int64(value))
}

pub(crate) fn to_int64(value: &Value) -> i64 {
    match &value.data {
        Data::Bool(truth) => (*truth).into(),
        Data::Float(number) => truncate(*number),
        Data::Str(text) => parse_integer(without_zero_fraction(&text.text())).unwrap_or(0),
        Data::Record(record) if record.type_name == "time.Duration" => 0,
        _ => types::integer(value).unwrap_or(0) as i64,
    }
}

pub(crate) fn to_float(value: &Value) -> f64 {
    match &value.data {
        Data::Float(number) => *number,
        Data::Str(text) => parse_float(&text.text()).unwrap_or(0.0),
        Data::Record(record) if record.text.is_some() => 0.0,
        _ => types::integer(value).unwrap_or_else(|| to_int64(value).into()) as f64,
    }
}

/// Go's `int64(number)` on amd64, where whatever does not fit becomes the smallest integer.
pub(crate) fn truncate(number: f64) -> i64 {
    if number < i64::MAX as f64 { number as i64 } else { i64::MIN }
}

fn without_zero_fraction(text: &str) -> &str {
    let trimmed = text.trim_end_matches('0');
    trimmed.strip_suffix('.').filter(|_| trimmed.len() < text.len()).unwrap_or(text)
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// An integer as Go source writes it, with a base prefix and underscores.
fn parse_integer(text: &str) -> Option<i64> {
    let (negative, text) = split_sign(text);
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    if text.split('_').any(str::is_empty) || digits.contains('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(&digits.replace('_', ""), radix).ok()?);
    (if negative { -size } else { size }).try_into().ok()
}

pub(crate) fn parse_float(text: &str) -> Option<f64> {
    let text = text.to_ascii_lowercase();
    let (negative, size) = split_sign(&text);
    let hexadecimal = size.starts_with("0x");
    let is_digit = |c: char| c.is_ascii_digit() || hexadecimal && matches!(c, 'a'..='f' | 'x');
    let between_digits =
        |at: usize| size[..at].ends_with(is_digit) && size[at + 1..].starts_with(is_digit);
    if !size.match_indices('_').all(|(at, _)| between_digits(at)) || size.starts_with(['+', '-']) {
        return None;
    }
    let size = size.replace('_', "");
    let number = match size.as_str() {
        "inf" | "infinity" => f64::INFINITY,
        "nan" if text == "nan" => f64::NAN,
        _ if hexadecimal => parse_hexadecimal_float(&size[2..]).filter(|n| n.is_finite())?,
        _ => size.parse().ok().filter(|n: &f64| n.is_finite())?,
    };
    Some(if negative { -number } else { number })
}

fn parse_hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p').filter(|(digits, _)| !digits.contains('+'))?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    Some(
        digits as f64
            * (f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64).exp2(),
    )
}

fn atoi(text: Cow<str>) -> Value {
    Value::int(text.parse::<i64>().unwrap_or_else(|error| match error.kind() {
        IntErrorKind::PosOverflow => i64::MAX,
        IntErrorKind::NegOverflow => i64::MIN,
        _ => 0,
    }))
}

fn from_octal(value: &Value) -> i64 {
    i64::from_str_radix(&display(value).text(), 8).unwrap_or(0)
}
