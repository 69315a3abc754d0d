//! Go's string, character and number literals.

use super::ast::Number;

/// The bytes that the inside of a `"…"` or `'…'` literal stands for.
pub(super) fn unescape(mut text: &[u8], quote: u8) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len());
    while let Some((&first, rest)) = text.split_first() {
        text = rest;
        if first != b'\\' {
            bytes.push(first);
            continue;
        }
        let (&escape, rest) = text.split_first()?;
        let digits = |from: &[u8], count: usize, radix: u32| {
            from.get(..count)?
                .iter()
                .try_fold(0, |sum, &digit| Some(sum * radix + char::from(digit).to_digit(radix)?))
        };
        text = match escape {
            b'x' => {
                bytes.push(digits(rest, 2, 16)? as u8);
                &rest[2..]
            }
            b'0'..=b'7' => {
                bytes.push(u8::try_from(digits(text, 3, 8)?).ok()?);
                &text[3..]
            }
            b'u' | b'U' => {
                let count = if escape == b'u' { 4 } else { 8 };
                bytes.extend(
                    char::from_u32(digits(rest, count, 16)?)?.encode_utf8(&mut [0; 4]).bytes(),
                );
                &rest[count..]
            }
            _ if escape == quote || escape == b'\\' => {
                bytes.push(escape);
                rest
            }
            _ => {
                bytes.push(
                    b"\x07\x08\x0c\n\r\t\x0b"
                        [b"abfnrtv".iter().position(|&letter| letter == escape)?],
                );
                rest
            }
        };
    }
    Some(bytes)
}

pub(super) fn character(inside: &[u8]) -> Option<Number> {
    let code = match &unescape(inside, b'\'')?[..] {
        [byte] => u32::from(*byte),
        bytes => str::from_utf8(bytes).ok()?.parse::<char>().ok()?.into(),
    };
    Some(Number { integer: Some(code.into()), float: code.into(), written_as_float: false })
}

pub(super) fn number(text: &str) -> Option<Number> {
    if text.ends_with('_') || text.contains("__") {
        return None;
    }
    let text = text.replace('_', "").to_ascii_lowercase();
    let (sign, unsigned) = match text.strip_prefix('-') {
        Some(rest) => (-1, rest),
        None => (1, text.strip_prefix('+').unwrap_or(&text)),
    };
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (16, &unsigned[2..]),
        [b'0', b'o', ..] => (8, &unsigned[2..]),
        [b'0', b'b', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if let Ok(magnitude) = u64::from_str_radix(digits, radix) {
        let whole = i128::from(magnitude) * sign;
        return Some(Number {
            integer: whole.try_into().ok(),
            float: whole as f64,
            written_as_float: false,
        });
    }
    let magnitude = match radix {
        16 => hexadecimal_float(digits)?,
        _ if unsigned.contains(['.', 'e']) => unsigned.parse::<f64>().ok()?,
        _ => return None,
    };
    let float = magnitude * sign as f64;
    let integer = (float.fract() == 0.0 && float.abs() < i64::MAX as f64).then_some(float as i64);
    float.is_finite().then_some(Number { integer, float, written_as_float: true })
}

fn hexadecimal_float(digits: &str) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent =
        exponent.parse::<i32>().ok()?.checked_sub(4 * i32::try_from(fraction.len()).ok()?)?;
    Some(mantissa as f64 * 2f64.powi(exponent))
}
