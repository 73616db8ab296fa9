//! The formats that are enforced.

mod idna;
mod network;
mod time;

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// The name under which a result's durations are checked. See [`time::is_iso_duration`].
pub(super) const ISO_DURATION: &str = "iso-8601-duration";

pub(crate) struct Format {
    pub(super) name: &'static str,
    pub(super) example: &'static str,
    pub(super) accepts: fn(&str) -> bool,
}

const fn format(name: &'static str, example: &'static str, accepts: fn(&str) -> bool) -> Format {
    Format { name, example, accepts }
}

static FORMATS: [Format; 15] = [
    format("date-time", "2026-01-31T09:30:00Z", time::is_date_time),
    format("date", "2026-01-31", time::is_date),
    format("time", "09:30:00Z", time::is_time),
    format("duration", "P1DT2H30M", time::is_duration),
    format("email", "ada@example.com", network::is_email),
    format("hostname", "www.example.com", network::is_hostname),
    format("ipv4", "192.0.2.1", |text| text.parse::<Ipv4Addr>().is_ok()),
    format("ipv6", "2001:db8::1", |text| text.parse::<Ipv6Addr>().is_ok()),
    format("uri", "https://example.com/a?b=c", network::is_uri),
    format("uuid", "123e4567-e89b-12d3-a456-426614174000", is_uuid),
    // These have no standard. Their names are the ones that schemars gives to std, chrono and jiff types.
    format("ip", "192.0.2.1", |text| text.parse::<IpAddr>().is_ok()),
    format("partial-time", "09:30:00", time::is_local_time),
    format("partial-date-time", "2026-01-31T09:30:00", time::is_local_date_time),
    format("zoned-date-time", "2026-01-31T09:30:00+01:00[Europe/Paris]", time::is_zoned_date_time),
    format(ISO_DURATION, "-PT1H0.5S", time::is_iso_duration),
];

impl Format {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }
}

/// The range of the Rust integer type that schemars gives this `format`.
pub(super) fn integer_range(format: &str) -> Option<(i128, u128)> {
    let bits = match format.strip_prefix('u').unwrap_or(format).strip_prefix("int")? {
        "" => usize::BITS,
        bits @ ("8" | "16" | "32" | "64" | "128") => bits.parse().ok()?,
        _ => return None,
    };
    let most = u128::MAX >> (128 - bits);
    Some(if format.starts_with('u') { (0, most) } else { (i128::MIN >> (128 - bits), most >> 1) })
}

fn is_uuid(text: &str) -> bool {
    let fits = |(at, byte): (usize, u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() == 36 && text.bytes().enumerate().all(fits)
}
