//! The verbs of integers and floats. Each gives `None` for a verb that does not apply.

use super::quote::is_printable;
use super::{Spec, quote};

/// No float has a digit other than zero beyond this many places.
const EXACT_PLACES: usize = 1100;

pub(super) fn integer(number: i128, verb: char, spec: &Spec) -> Option<String> {
    let size = number.unsigned_abs();
    let character = u32::try_from(number).ok().and_then(char::from_u32);
    let character_text = || character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
    let (digits, prefix) = match verb {
        'v' | 'd' => (size.to_string(), ""),
        'b' => (format!("{size:b}"), "0b"),
        'o' | 'O' => (format!("{size:o}"), "0"),
        'x' => (format!("{size:x}"), "0x"),
        'X' => (format!("{size:X}"), "0X"),
        'c' => return Some(character_text()),
        'q' => return Some(quote::literal(character_text().as_bytes(), '\'', spec.plus)),
        'U' => {
            let code = zero_padded(format!("{:04X}", number as u64), spec.precision.unwrap_or(0));
            return Some(match character.filter(|c| spec.sharp && is_printable(*c)) {
                Some(character) => format!("U+{code} '{character}'"),
                None => format!("U+{code}"),
            });
        }
        _ => return None,
    };
    let sign = sign(number < 0, spec);
    let digits = match spec.precision {
        Some(0) if number == 0 => return Some(String::new()),
        Some(precision) => zero_padded(digits, precision),
        None if spec.zero => zero_padded(digits, spec.width.saturating_sub(sign.len())),
        None => digits,
    };
    let prefix =
        if spec.sharp && !(prefix == "0" && digits.starts_with('0')) { prefix } else { "" };
    Some([sign, if verb == 'O' { "0o" } else { "" }, prefix, &digits].concat())
}

pub(super) fn float(number: f64, verb: char, spec: &Spec) -> Option<String> {
    let size = number.abs();
    let mut digits = match verb {
        'v' | 'b' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'x' | 'X' if !number.is_finite() => {
            let sign = sign(number < 0.0, spec);
            return Some(match (number.is_nan(), sign) {
                (true, _) => format!("{sign}NaN"),
                (false, "") => "+Inf".to_owned(),
                (false, _) => format!("{sign}Inf"),
            });
        }
        'v' | 'g' | 'G' => general_form(size, spec.precision),
        'e' | 'E' => exponent_form(size, spec.precision.or(Some(6))),
        'f' | 'F' => fixed_form(size, spec.precision.unwrap_or(6)),
        'x' | 'X' => hexadecimal_form(size, spec.precision),
        'b' => {
            let (mantissa, exponent) = binary_parts(size);
            format!("{mantissa}p{exponent:+}")
        }
        _ => return None,
    };
    if spec.sharp && verb != 'b' {
        let significant = if "vgGx".contains(verb) { spec.precision.unwrap_or(6) } else { 0 };
        digits = with_point(&digits, significant);
    }
    if verb.is_ascii_uppercase() {
        digits.make_ascii_uppercase();
    }
    let sign = sign(number.is_sign_negative(), spec);
    let width = if spec.zero { spec.width.saturating_sub(sign.len()) } else { 0 };
    Some(sign.to_owned() + &zero_padded(digits, width))
}

fn sign(negative: bool, spec: &Spec) -> &'static str {
    match spec {
        _ if negative => "-",
        Spec { plus: true, .. } => "+",
        Spec { space: true, .. } => " ",
        _ => "",
    }
}

fn zero_padded(digits: String, width: usize) -> String {
    if digits.len() >= width { digits } else { "0".repeat(width - digits.len()) + &digits }
}

fn fixed_form(size: f64, places: usize) -> String {
    let exact = places.min(EXACT_PLACES);
    format!("{size:.exact$}") + &"0".repeat(places - exact)
}

fn scientific(number: f64, places: Option<usize>) -> (String, i32) {
    let text = match places {
        Some(places) => format!("{number:.*e}", places.min(EXACT_PLACES)),
        None => format!("{number:e}"),
    };
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let zeros = "0".repeat(places.unwrap_or(0).saturating_sub(EXACT_PLACES));
    (mantissa.to_owned() + &zeros, exponent.parse().unwrap_or(0))
}

fn exponent_form(number: f64, places: Option<usize>) -> String {
    let (mantissa, exponent) = scientific(number, places);
    format!("{mantissa}e{exponent:+03}")
}

fn general_form(size: f64, precision: Option<usize>) -> String {
    let Some(precision) = precision else { return permatrix_yaml::format_float(size) };
    let precision = precision.clamp(1, EXACT_PLACES);
    let trimmed = |text: String| match text.contains('.') {
        true => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => text,
    };
    let (mantissa, exponent) = scientific(size, Some(precision - 1));
    match usize::try_from(precision as i32 - 1 - exponent) {
        Ok(places) if exponent >= -4 => trimmed(fixed_form(size, places)),
        _ => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}

/// The number as a whole mantissa and a power of two.
fn binary_parts(size: f64) -> (u64, i32) {
    let fraction = size.to_bits() & ((1 << 52) - 1);
    match (size.to_bits() >> 52) as i32 {
        0 => (fraction, -1074),
        biased => (fraction | 1 << 52, biased - 1075),
    }
}

fn hexadecimal_form(size: f64, precision: Option<usize>) -> String {
    let (mut mantissa, mut exponent) = binary_parts(size);
    let shift = mantissa.leading_zeros() - 11;
    mantissa <<= shift;
    exponent = if mantissa == 0 { 0 } else { exponent + 52 - shift as i32 };
    if let Some(places @ ..13) = precision {
        let unit = (1u64 << (52 - 4 * places)) as f64;
        mantissa = ((mantissa as f64 / unit).round_ties_even() * unit) as u64;
        if mantissa >> 53 != 0 {
            (mantissa, exponent) = (mantissa >> 1, exponent + 1);
        }
    }
    let mut fraction =
        format!("{:013x}", mantissa & ((1 << 52) - 1)).trim_end_matches('0').to_owned();
    fraction += &"0".repeat(precision.unwrap_or(0).saturating_sub(fraction.len()));
    let point = if fraction.is_empty() { "" } else { "." };
    format!("0x{}{point}{fraction}p{exponent:+03}", mantissa >> 52)
}

/// The `#` flag: always a decimal point, and zeros up to the significant digits.
fn with_point(digits: &str, significant: usize) -> String {
    let end = digits.find('p').or_else(|| digits.find('e')).unwrap_or(digits.len());
    let (mantissa, exponent) = digits.split_at(end);
    let present = match mantissa {
        "0" => 1,
        _ => mantissa.bytes().filter(|&b| b != b'.').skip_while(|&b| b == b'0').count(),
    };
    let point = if mantissa.contains('.') { "" } else { "." };
    [mantissa, point, &"0".repeat(significant.saturating_sub(present)), exponent].concat()
}
