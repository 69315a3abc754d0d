//! Addresses, hosts and URLs.

use std::net::{IpAddr, Ipv4Addr};

use super::names::is_subdomain;

/// Kubernetes takes zeros before the numbers of an IPv4 address, which Rust does not.
pub fn ip(text: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(text).ok()?;
    if text.contains(':') {
        return text.parse().ok();
    }
    let mut parts =
        text.split('.').map(|part| part.parse().ok().filter(|_| !part.starts_with('+')));
    let address = Ipv4Addr::new(parts.next()??, parts.next()??, parts.next()??, parts.next()??);
    parts.next().is_none().then_some(address.into())
}

/// The address and the length of the prefix.
pub fn cidr(text: &[u8]) -> Option<(IpAddr, u32)> {
    let (address, length) = str::from_utf8(text).ok()?.split_once('/')?;
    let (address, length) = (ip(address.as_bytes())?, length.parse().ok()?);
    (length <= if address.is_ipv4() { 32 } else { 128 }).then_some((address, length))
}

pub fn is_routable_ip(text: &[u8]) -> bool {
    ip(text).is_some_and(|address| {
        let is_local = match address {
            IpAddr::V4(address) => address.is_link_local(),
            IpAddr::V6(address) => address.is_unicast_link_local(),
        };
        !is_local && !address.is_loopback() && !address.is_unspecified()
    })
}

pub fn is_host(text: &[u8]) -> bool {
    is_subdomain(text.strip_prefix(b"*.").unwrap_or(text))
}

pub fn is_plain_url_path(text: &[u8]) -> bool {
    let has = |part: &[u8]| text.windows(part.len()).any(|window| window == part);
    text.starts_with(b"/")
        && !has(b"//")
        && !has(b"%2f")
        && !has(b"%2F")
        && text.split(|byte| *byte == b'/').all(|part| !matches!(part, b"." | b".."))
}

pub fn is_webhook_url(text: &[u8]) -> bool {
    text.split_at_checked(8).is_some_and(|(scheme, rest)| {
        let host = rest.split(|byte| *byte == b'/').next().unwrap_or_default();
        let before_end = rest.split_last().map_or(rest, |(_, before)| before);
        scheme.eq_ignore_ascii_case(b"https://")
            && !host.is_empty()
            && !host.contains(&b'@')
            && !before_end.iter().any(|byte| b"?#".contains(byte))
    })
}

pub fn is_webhook_path(text: &[u8]) -> bool {
    let steps = text.strip_prefix(b"/").map(|rest| rest.strip_suffix(b"/").unwrap_or(rest));
    text == b"/" || steps.is_some_and(|steps| steps.split(|byte| *byte == b'/').all(is_subdomain))
}
