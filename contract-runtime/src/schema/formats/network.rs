//! Host names (RFC 1123), mail addresses (RFC 5321) and URIs (RFC 3986).

use std::net::{Ipv4Addr, Ipv6Addr};

use super::idna;

pub(super) fn is_hostname(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_label)
}

fn is_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && is_made_of(label, b"-")
        && !label.starts_with('-')
        && !label.ends_with('-')
        && match label.split_at_checked(4) {
            Some((prefix, encoded)) if prefix.eq_ignore_ascii_case("xn--") => idna::is_encoded_label(encoded),
            _ => true,
        }
}

/// Whether `text` has only ASCII letters, digits and these marks.
fn is_made_of(text: &str, marks: &[u8]) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || marks.contains(&byte))
}

pub(super) fn is_email(text: &str) -> bool {
    let Some((local, domain)) = text.rsplit_once('@') else { return false };
    let is_local = match between(local, '"', '"') {
        Some(quoted) => is_quoted_local(quoted),
        None => local.split('.').all(|atom| !atom.is_empty() && is_made_of(atom, b"!#$%&'*+-/=?^_`{|}~")),
    };
    let is_domain = match between(domain, '[', ']').map(|address| (address, address.strip_prefix("IPv6:"))) {
        Some((_, Some(address))) => address.parse::<Ipv6Addr>().is_ok(),
        Some((address, None)) => address.parse::<Ipv4Addr>().is_ok(),
        None => is_hostname(domain),
    };
    local.len() <= 64 && is_local && is_domain
}

fn between(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

fn is_quoted_local(quoted: &str) -> bool {
    let mut bytes = quoted.bytes();
    while let Some(byte) = bytes.next() {
        let meant = if byte == b'\\' { bytes.next() } else { Some(byte).filter(|&byte| byte != b'"') };
        if !matches!(meant, Some(b' '..=b'~')) {
            return false;
        }
    }
    true
}

pub(super) fn is_uri(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let (rest, fragment) = rest.split_once('#').unwrap_or((rest, ""));
    let (authority, path_and_query) = match rest.strip_prefix("//") {
        Some(rest) => rest.split_once(['/', '?']).unwrap_or((rest, "")),
        None => ("", rest),
    };
    scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && is_made_of(scheme, b"+-.")
        && is_authority(authority)
        && is_component(path_and_query, b":@/?")
        && is_component(fragment, b":@/?")
}

fn is_authority(authority: &str) -> bool {
    let (user, address) = authority.split_once('@').unwrap_or(("", authority));
    let (host, port) =
        address.rsplit_once(':').filter(|(_, port)| !port.contains(']')).unwrap_or((address, ""));
    let is_host = match between(host, '[', ']') {
        Some(literal) => literal.parse::<Ipv6Addr>().is_ok() || is_future_address(literal),
        None => is_component(host, b""),
    };
    is_component(user, b":") && is_host && port.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_future_address(literal: &str) -> bool {
    let parts = literal.strip_prefix(['v', 'V']).and_then(|rest| rest.split_once('.'));
    parts.is_some_and(|(version, address)| {
        !version.is_empty()
            && version.bytes().all(|byte| byte.is_ascii_hexdigit())
            && !address.is_empty()
            && is_made_of(address, b"-._~!$&'()*+,;=:")
    })
}

/// Whether `text` has only what every part of a URI may have, and these marks.
fn is_component(text: &str, marks: &[u8]) -> bool {
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        let fits = match byte {
            b'%' => bytes.by_ref().take(2).filter(u8::is_ascii_hexdigit).count() == 2,
            _ => byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=".contains(&byte) || marks.contains(&byte),
        };
        if !fits {
            return false;
        }
    }
    true
}
