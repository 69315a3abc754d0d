//! Names, keys and paths.

fn is_lower_or_digit(byte: &u8) -> bool {
    byte.is_ascii_lowercase() || byte.is_ascii_digit()
}

/// Starts and ends with an `edge` byte, and may have `inner` ones too between them.
fn is_word(text: &[u8], edge: fn(&u8) -> bool, inner: &[u8]) -> bool {
    text.first().is_some_and(edge)
        && text.last().is_some_and(edge)
        && text.iter().all(|byte| edge(byte) || inner.contains(byte))
}

fn is_domain(text: &[u8], edge: fn(&u8) -> bool) -> bool {
    text.len() <= 253 && text.split(|byte| *byte == b'.').all(|part| is_word(part, edge, b"-"))
}

pub fn is_label(text: &[u8]) -> bool {
    text.len() <= 63 && is_word(text, is_lower_or_digit, b"-")
}

pub fn is_letter_label(text: &[u8]) -> bool {
    is_label(text) && text.first().is_some_and(u8::is_ascii_lowercase)
}

pub fn is_subdomain(text: &[u8]) -> bool {
    is_domain(text, is_lower_or_digit)
}

pub fn is_path_segment(text: &[u8]) -> bool {
    !matches!(text, b"." | b"..") && !text.iter().any(|byte| b"/%".contains(byte))
}

pub fn is_label_value(text: &[u8]) -> bool {
    text.is_empty() || (text.len() <= 63 && is_word(text, u8::is_ascii_alphanumeric, b"-_."))
}

fn is_prefixed(text: &[u8], edge: fn(&u8) -> bool) -> bool {
    let mut parts = text.rsplitn(2, |byte| *byte == b'/');
    parts.next().is_some_and(|name| !name.is_empty() && is_label_value(name))
        && parts.next().is_none_or(|prefix| is_domain(prefix, edge))
}

pub fn is_qualified(text: &[u8]) -> bool {
    is_prefixed(text, is_lower_or_digit)
}

pub fn is_annotation_key(text: &[u8]) -> bool {
    is_prefixed(text, u8::is_ascii_alphanumeric)
}

pub fn is_domain_path(text: &[u8]) -> bool {
    let is_allowed =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"/-._~%!$&'()*+,;=:".contains(byte);
    let mut parts = text.splitn(2, |byte| *byte == b'/');
    parts.next().is_some_and(is_subdomain)
        && parts.next().is_some_and(|path| path.iter().any(is_allowed))
}

pub fn is_port_name(text: &[u8]) -> bool {
    text.len() <= 15
        && is_label(text)
        && text.iter().any(u8::is_ascii_lowercase)
        && !text.windows(2).any(|pair| pair == b"--")
}

pub fn is_data_key(text: &[u8]) -> bool {
    (1..=253).contains(&text.len())
        && text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(byte))
        && text != b"."
        && !text.starts_with(b"..")
}

pub fn is_variable(text: &[u8]) -> bool {
    text.iter().all(|byte| (b' '..=b'~').contains(byte) && *byte != b'=')
}

pub fn is_header(text: &[u8]) -> bool {
    text.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-')
}

pub fn is_sysctl(text: &[u8]) -> bool {
    text.len() <= 253
        && text
            .split(|byte| b"./".contains(byte))
            .all(|part| is_word(part, is_lower_or_digit, b"-_"))
}

pub fn has_no_backsteps(text: &[u8]) -> bool {
    text.split(|byte| *byte == b'/').all(|part| part != b"..")
}

pub fn is_relative_path(text: &[u8]) -> bool {
    !text.starts_with(b"/") && has_no_backsteps(text)
}

pub fn is_search_domain(text: &[u8]) -> bool {
    let is_part =
        |part: &[u8]| is_word(part.strip_prefix(b"_").unwrap_or(part), is_lower_or_digit, b"-_");
    text == b"." || text.strip_suffix(b".").unwrap_or(text).split(|byte| *byte == b'.').all(is_part)
}
