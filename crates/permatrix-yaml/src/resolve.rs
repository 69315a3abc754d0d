//! What an unquoted scalar means, by the YAML 1.1 rules of Go's reader.

use crate::node::Scalar;

/// The null, boolean or number that the text stands for. `None` for a string.
pub(crate) fn resolve(text: &str) -> Option<Scalar> {
    Some(match text {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Scalar::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Scalar::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Scalar::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Scalar::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Scalar::Float(f64::NEG_INFINITY),
        _ => match text.as_bytes()[0] {
            b'.' if underscores_part_digits(text) => float(&text.replace('_', ""))?,
            b'0'..=b'9' | b'+' | b'-' if text.contains('_') => number(&text.replace('_', ""))?,
            b'0'..=b'9' | b'+' | b'-' => number(text)?,
            _ => return None,
        },
    })
}

fn underscores_part_digits(text: &str) -> bool {
    let is_digit = |index| text.as_bytes().get(index).is_some_and(u8::is_ascii_digit);
    text.match_indices('_').all(|(at, _)| is_digit(at - 1) && is_digit(at + 1))
}

fn number(text: &str) -> Option<Scalar> {
    integer(text).or_else(|| float(text))
}

fn integer(text: &str) -> Option<Scalar> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with(['+', '-']) {
        let signed_binary = text.strip_prefix("0b")?;
        return i64::from_str_radix(signed_binary, 2).ok().map(Scalar::Int);
    }
    let size = u64::from_str_radix(digits, radix).ok()?;
    let signed = if text.starts_with('-') { -i128::from(size) } else { size.into() };
    match i64::try_from(signed) {
        Ok(number) => Some(Scalar::Int(number)),
        Err(_) => (unsigned == text).then_some(Scalar::Float(size as f64)),
    }
}

fn float(text: &str) -> Option<Scalar> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(Scalar::Float)
}

/// A float as Go's `%v` prints it.
pub fn format_float(number: f64) -> String {
    match number {
        f64::INFINITY => "+Inf".into(),
        f64::NEG_INFINITY => "-Inf".into(),
        _ => shortest(number),
    }
}

/// A float as Go's YAML writer spells it.
pub(crate) fn yaml_float<F>(number: F) -> String
where
    F: Copy + Into<f64> + std::fmt::Display + std::fmt::LowerExp,
{
    match number.into() {
        f64::INFINITY => ".inf".into(),
        f64::NEG_INFINITY => "-.inf".into(),
        wide if wide.is_nan() => ".nan".into(),
        _ => shortest(number),
    }
}

fn shortest(number: impl std::fmt::Display + std::fmt::LowerExp) -> String {
    let scientific = format!("{number:e}");
    let parts = scientific.split_once('e');
    match parts.and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => {
            format!("{digits}e{exponent:+03}")
        }
        _ => number.to_string(),
    }
}
