//! Base64 and times, as Go reads them.

fn sextet(byte: u8) -> Option<u8> {
    Some(match byte {
        b'A'..=b'Z' => byte - b'A',
        b'a'..=b'z' => byte - b'a' + 26,
        b'0'..=b'9' => byte - b'0' + 52,
        b'+' => 62,
        b'/' => 63,
        _ => return None,
    })
}

/// Padding is required, and line breaks are skipped.
pub fn is_base64(text: &[u8]) -> bool {
    let (mut length, mut padding) = (0_usize, 0);
    for &byte in text.iter().filter(|byte| !matches!(byte, b'\r' | b'\n')) {
        length += 1;
        if byte == b'=' {
            padding += 1;
        } else if padding > 0 || sextet(byte).is_none() {
            return false;
        }
    }
    length.is_multiple_of(4) && padding <= 2
}

pub fn decoded_base64(text: &[u8]) -> Vec<u8> {
    let (mut bytes, mut buffer, mut bits) = (Vec::new(), 0_u32, 0);
    for sextet in text.iter().filter_map(|byte| sextet(*byte)) {
        (buffer, bits) = (buffer << 6 | u32::from(sextet), bits + 6);
        if bits >= 8 {
            bits -= 8;
            bytes.push((buffer >> bits) as u8);
        }
    }
    bytes
}

/// In the pattern, `0` stands for any digit.
fn has_form(text: &[u8], pattern: &[u8]) -> bool {
    let fits = |(byte, wanted): (&u8, &u8)| {
        if *wanted == b'0' { byte.is_ascii_digit() } else { byte.eq_ignore_ascii_case(wanted) }
    };
    text.len() == pattern.len() && text.iter().zip(pattern).all(fits)
}

pub fn is_date(text: &[u8]) -> bool {
    has_form(text, b"0000-00-00")
}

/// RFC 3339.
pub fn is_time(text: &[u8]) -> bool {
    text.split_at_checked(19).is_some_and(|(seconds, rest)| {
        let fraction =
            rest.iter().take_while(|byte| matches!(byte, b'.' | b',' | b'0'..=b'9')).count();
        has_form(seconds, b"0000-00-00T00:00:00")
            && [&b"Z"[..], b"+00:00", b"-00:00"]
                .iter()
                .any(|zone| has_form(&rest[fraction..], zone))
    })
}
