//! URLs as Go's `net/url` reads and writes them, which is RFC 3986 without the browsers' normalisation.

use std::net::Ipv6Addr;

use bstr::{ByteSlice, ByteVec};
use permatrix_value::{Helm, Map, Str};

use crate::error::{Error, Result};
use crate::format::quoted;
use crate::function::Env;

table!(functions {
    "urlParse" => url_parse(env, Str);
    "urlJoin" => url_join(Map);
    "getHostByName" => host_by_name(Str);
});

// What needs no escape in each part, besides letters, digits and `-_.~`.
const IN_HOST: &[u8] = b"!$&'()*+,;=:[]<>\"";
const IN_USER: &[u8] = b"$&+,;=";
const IN_PATH: &[u8] = b"$&+,/:;=@";
const IN_FRAGMENT: &[u8] = b"$&+,/:;=?@!()*";

/// Helm looks names up only with `--enable-dns`.
fn host_by_name(_name: &[u8]) -> &'static str {
    ""
}

fn is_plain(byte: u8, allowed: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || allowed.contains(&byte)
}

pub(crate) fn escape(text: &[u8], allowed: &[u8]) -> String {
    let mut out = String::with_capacity(text.len());
    for &byte in text {
        match is_plain(byte, allowed) {
            true => out.push(byte.into()),
            false => out.push_str(&format!("%{byte:02X}")),
        }
    }
    out
}

fn invalid(cause: &str, part: &[u8]) -> Error {
    Error::failed(format!("unable to parse url: {cause} {}", quoted(part)))
}

fn unescape(text: &[u8]) -> Result<Vec<u8>> {
    let mut pieces = text.split_str("%");
    let mut out = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let byte =
            piece.get(..2).and_then(|hex| data_encoding::HEXLOWER_PERMISSIVE.decode(hex).ok());
        out.extend(byte.ok_or_else(|| invalid("invalid URL escape in", text))?);
        out.push_str(&piece[2..]);
    }
    Ok(out)
}

fn cut<'a>(text: &'a [u8], mark: &str) -> (&'a [u8], &'a [u8]) {
    text.split_once_str(mark).unwrap_or((text, b""))
}

fn split_scheme(text: &[u8]) -> (&[u8], &[u8]) {
    let is_scheme = |(scheme, _): &(&[u8], _)| {
        scheme.first().is_some_and(u8::is_ascii_alphabetic)
            && scheme.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    };
    text.split_once_str(":").filter(is_scheme).unwrap_or((b"", text))
}

/// The user and password, escaped afresh.
fn normalise_user(text: &[u8]) -> Result<String> {
    if !text.iter().all(|&byte| is_plain(byte, b":!$&'()*+,;=%@")) {
        return Err(Error::failed("unable to parse url: invalid userinfo"));
    }
    let parts = text.splitn_str(2, ":").map(|part| Ok(escape(&unescape(part)?, IN_USER)));
    Ok(parts.collect::<Result<Vec<_>>>()?.join(":"))
}

fn parse_host(text: &[u8], scheme: &[u8], helm: Helm) -> Result<Vec<u8>> {
    let one_colon_only = helm == Helm::V4 && matches!(scheme, b"http" | b"https");
    let colon = if one_colon_only { text.find_byte(b':') } else { text.rfind_byte(b':') };
    let is_address =
        |inside: &[u8]| cut(inside, "%25").0.to_str_lossy().parse::<Ipv6Addr>().is_ok();
    let port = match text.strip_prefix(b"[").map(|rest| rest.rsplit_once_str("]")) {
        Some(Some((inside, port))) if helm == Helm::V3 || is_address(inside) => port,
        Some(_) => return Err(invalid("invalid IPv6 host", text)),
        None => &text[colon.unwrap_or(text.len())..],
    };
    if port
        .split_first()
        .is_some_and(|(&mark, digits)| mark != b':' || !digits.iter().all(u8::is_ascii_digit))
    {
        return Err(invalid("invalid port after host", port));
    }
    let escapes_ascii = |piece: &[u8]| piece.first() < Some(&b'8') && !piece.starts_with(b"25");
    if text.iter().any(|&byte| byte.is_ascii() && byte != b'%' && !is_plain(byte, IN_HOST))
        || text.split_str("%").skip(1).any(escapes_ascii)
    {
        return Err(invalid("invalid character in host name", text));
    }
    unescape(text)
}

fn host_name(host: &[u8]) -> &[u8] {
    let with_port =
        host.rsplit_once_str(":").filter(|(_, port)| port.iter().all(u8::is_ascii_digit));
    let name = with_port.map_or(host, |(name, _)| name);
    name.strip_prefix(b"[").and_then(|name| name.strip_suffix(b"]")).unwrap_or(name)
}

fn url_parse(env: &Env, text: &[u8]) -> Result<Map> {
    let (text, fragment) = cut(text, "#");
    if text.iter().any(u8::is_ascii_control) {
        return Err(invalid("invalid control character in", text));
    }
    let (scheme, rest) = split_scheme(text);
    let (mut path, query) = cut(rest, "?");
    let (mut opaque, mut authority) = (&b""[..], &b""[..]);
    if !scheme.is_empty() && !path.starts_with(b"/") {
        opaque = std::mem::take(&mut path);
    } else if cut(path, "/").0.contains(&b':') {
        return Err(invalid("first path segment cannot contain a colon:", text));
    } else if let Some(rest) = path.strip_prefix(b"//")
        && !(scheme.is_empty() && rest.starts_with(b"/"))
    {
        (authority, path) = rest.split_at(rest.find_byte(b'/').unwrap_or(rest.len()));
    }
    let (user, host) = authority.rsplit_once_str("@").unwrap_or((b"", authority));
    let host = parse_host(host, &scheme.to_ascii_lowercase(), env.helm)?;
    let parts: [(_, Str); _] = [
        ("scheme", scheme.to_ascii_lowercase().into()),
        ("userinfo", normalise_user(user)?.into()),
        ("hostname", host_name(&host).into()),
        ("host", host.into()),
        ("path", unescape(path)?.into()),
        ("opaque", opaque.into()),
        ("query", query.into()),
        ("fragment", unescape(fragment)?.into()),
    ];
    Ok(parts.into_iter().collect())
}

fn url_join(parts: &Map) -> Result<Vec<u8>> {
    let part = |key: &str| {
        let text = parts.get(key).map_or(Some(Str::default()), |value| value.as_str().cloned());
        text.ok_or_else(|| {
            Error::failed(format!("unable to parse {key} key, must be of type string"))
        })
    };
    let (scheme, host, opaque) = (part("scheme")?, part("host")?, part("opaque")?);
    let (user, path) = (normalise_user(&part("userinfo")?)?, part("path")?);
    let path = if path == "*" { "*".to_owned() } else { escape(&path, IN_PATH) };
    let mut out = if scheme.is_empty() { Vec::new() } else { [&scheme[..], b":"].concat() };
    if opaque.is_empty() {
        if !host.is_empty() || !user.is_empty() || !scheme.is_empty() && !path.is_empty() {
            out.push_str("//");
        }
        if !user.is_empty() {
            out.push_str(user + "@");
        }
        out.push_str(escape(&host, IN_HOST));
        if !host.is_empty() && !path.is_empty() && !path.starts_with('/') {
            out.push(b'/');
        }
        if out.is_empty() && cut(path.as_bytes(), "/").0.contains(&b':') {
            out.push_str("./");
        }
        out.push_str(path);
    }
    out.push_str(opaque);
    let fragment = escape(&part("fragment")?, IN_FRAGMENT).into();
    for (mark, text) in [(b'?', part("query")?), (b'#', fragment)] {
        out.extend((!text.is_empty()).then_some(mark));
        out.push_str(text);
    }
    Ok(out)
}
