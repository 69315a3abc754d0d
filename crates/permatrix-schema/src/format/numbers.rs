//! Quantities and percentages.

/// The value of a quantity such as `500m`, near enough to compare.
pub fn quantity(text: &[u8]) -> Option<f64> {
    let text = str::from_utf8(text).ok()?.trim_matches(' ');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let end = unsigned.find(|it: char| !it.is_ascii_digit() && it != '.').unwrap_or(unsigned.len());
    let (digits, suffix) = unsigned.split_at(end);
    let size: f64 = match digits {
        // The server reads a bare suffix as zero, except the largest ones.
        "" | "." if text.is_empty() || matches!(suffix, "Pi" | "Ei") => return None,
        "" | "." => 0.0,
        _ => digits.parse().ok()?,
    };
    let factor = match suffix {
        "" => 1.0,
        "n" => 1e-9,
        "u" => 1e-6,
        "m" => 1e-3,
        "k" => 1e3,
        "M" => 1e6,
        "G" => 1e9,
        "T" => 1e12,
        "P" => 1e15,
        "E" => 1e18,
        _ => match ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|it| *it == suffix) {
            Some(index) => 1024_f64.powi(index as i32 + 1),
            None => 10_f64.powi(suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
        },
    };
    Some(if text.starts_with('-') { -size * factor } else { size * factor })
}

pub fn percent(text: &[u8]) -> Option<u64> {
    let digits = text.strip_suffix(b"%").filter(|it| it.iter().all(u8::is_ascii_digit))?;
    str::from_utf8(digits).ok()?.parse().ok()
}
