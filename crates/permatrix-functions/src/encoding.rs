//! Base 64, base 32 and checksums.

use std::sync::LazyLock;

use data_encoding::{BASE32, BASE32_NOPAD, BASE64, BASE64_NOPAD, Encoding, HEXLOWER};
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, SHA256, SHA512, digest};

use crate::error::{Error, Result};

table!(functions {
    "b64enc" => encode_base64(Str);
    "b64dec" => base64_or_message(Str);
    "b32enc" => encode_base32(Str);
    "b32dec" => base32_or_message(Str);
    "sha1sum" => sha1(Str);
    "sha256sum" => sha256(Str);
    "sha512sum" => sha512(Str);
    "adler32sum" => adler32(Str);
});

static LAX_BASE64: LazyLock<Encoding> = LazyLock::new(|| ignoring_spare_bits(BASE64_NOPAD));
static LAX_BASE32: LazyLock<Encoding> = LazyLock::new(|| ignoring_spare_bits(BASE32_NOPAD));

fn ignoring_spare_bits(strict: Encoding) -> Encoding {
    let mut specification = strict.specification();
    specification.check_trailing_bits = false;
    specification.encoding().unwrap_or(strict)
}

pub(crate) fn encode_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

fn encode_base32(bytes: &[u8]) -> String {
    BASE32.encode(bytes)
}

fn base64_or_message(text: &[u8]) -> Vec<u8> {
    decode_base64(text).unwrap_or_else(|error| error.to_string().into())
}

fn base32_or_message(text: &[u8]) -> Vec<u8> {
    decode_base32(text).unwrap_or_else(|error| error.to_string().into())
}

fn is_line_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The message becomes a chart's output, so it has the position at which Go's decoder gives up.
pub(crate) fn decode_base64(text: &[u8]) -> Result<Vec<u8>> {
    let illegal = |at: usize| Error::failed(format!("illegal base64 data at input byte {at}"));
    let is_symbol = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let end = text.iter().take_while(|byte| is_symbol(byte) || is_line_break(byte)).count();
    let symbols: Vec<u8> = text[..end].iter().copied().filter(is_symbol).collect();
    let mut tail = text.iter().enumerate().skip(end).filter(|(_, byte)| !is_line_break(byte));
    match (symbols.len() % 4, tail.next()) {
        (0, None) | (3, Some((_, b'='))) => {}
        (2, Some((_, b'='))) => match tail.next() {
            Some((_, b'=')) => {}
            other => return Err(illegal(other.map_or(text.len(), |(at, _)| at - 1))),
        },
        (spare, None) => return Err(illegal(text.len() - spare)),
        (_, Some((at, _))) => return Err(illegal(at)),
    }
    match tail.next() {
        Some((at, _)) => Err(illegal(at)),
        None => LAX_BASE64.decode(&symbols).map_err(Error::failed),
    }
}

fn decode_base32(text: &[u8]) -> Result<Vec<u8>> {
    let illegal = |at: usize| Err(Error::failed(format!("illegal base32 data at input byte {at}")));
    let text: Vec<u8> = text.iter().copied().filter(|byte| !is_line_break(byte)).collect();
    let end = text.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).count();
    let (spare, tail) = (end % 8, &text[end..]);
    match tail.first() {
        None if spare == 0 => {}
        None => return illegal(end - spare),
        Some(&first) if first != b'=' || spare < 2 || tail.len() > 8 => return illegal(end),
        Some(_) if spare + tail.len() < 8 => return illegal(text.len()),
        Some(_) => match tail[..8 - spare].iter().position(|&byte| byte != b'=') {
            Some(at) => return illegal(end + at - 1),
            None if spare % 3 == 0 => return illegal(end),
            None => {}
        },
    }
    LAX_BASE32.decode(&text[..end]).map_err(Error::failed)
}

fn sha1(bytes: &[u8]) -> String {
    HEXLOWER.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, bytes).as_ref())
}

fn sha256(bytes: &[u8]) -> String {
    HEXLOWER.encode(digest(&SHA256, bytes).as_ref())
}

fn sha512(bytes: &[u8]) -> String {
    HEXLOWER.encode(digest(&SHA512, bytes).as_ref())
}

fn adler32(bytes: &[u8]) -> String {
    adler2::adler32_slice(bytes).to_string()
}
