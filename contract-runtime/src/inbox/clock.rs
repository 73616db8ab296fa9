//! Times as a person reads them, in the application's time zone.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use tz::{DateTime, TimeZone, UtcDateTime};

use crate::web::SettingError;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const UNITS: [(u64, &str); 4] = [(86_400, "day"), (3_600, "hour"), (60, "minute"), (1, "second")];

#[derive(Clone)]
pub(super) struct Clock(TimeZone);

impl Clock {
    pub(super) fn utc() -> Self {
        Self(TimeZone::utc())
    }

    pub(super) fn named(name: &str) -> Result<Self, SettingError> {
        TimeZone::from_posix_tz(name).map(Self).map_err(|_| {
            SettingError(format!(
                "the time zone {name:?} is unknown; give a name such as \"Europe/Berlin\", which needs the system's \
                 tzdata, or a POSIX rule such as \"CET-1CEST,M3.5.0,M10.5.0/3\""
            ))
        })
    }

    /// Such as `29 Dec 2026, 14:03 CET`.
    pub(super) fn show(&self, time: SystemTime) -> String {
        let seconds = time.duration_since(UNIX_EPOCH).ok().and_then(|since| since.as_secs().try_into().ok());
        // An edited row can hold any time.
        let Some(Ok(local)) = seconds.map(|seconds| DateTime::from_timespec(seconds, 0, self.0.as_ref()))
        else {
            return "an impossible time".into();
        };
        let month = MONTHS.get(usize::from(local.month()) - 1).unwrap_or(&"");
        let zone = match local.local_time_type().time_zone_designation() {
            "" => "UTC",
            zone => zone,
        };
        format!(
            "{} {month} {}, {:02}:{:02} {zone}",
            local.month_day(),
            local.year(),
            local.hour(),
            local.minute()
        )
    }

    /// When the day starts that is `days_later` after a date such as `2026-12-29`.
    pub(super) fn start_of(&self, date: &str, days_later: i64) -> Option<SystemTime> {
        let mut parts = date.splitn(3, '-');
        let year = parts.next()?.parse::<u16>().ok()?;
        let (month, day) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
        let midnight = UtcDateTime::new(year.into(), month, day, 0, 0, 0, 0).ok()?.unix_time();
        let day = UtcDateTime::from_timespec(midnight + days_later * 86_400, 0).ok()?;
        let start = DateTime::find(day.year(), day.month(), day.month_day(), 0, 0, 0, 0, self.0.as_ref());
        let seconds = start.ok()?.earliest()?.unix_time();
        UNIX_EPOCH.checked_add(Duration::from_secs(seconds.try_into().unwrap_or(0)))
    }
}

/// In its two largest units, rounded down: `23 hours 59 minutes`. Seconds are told only under a minute.
pub(super) fn span(length: Duration) -> String {
    in_units(length, 2)
}

/// In its largest unit, rounded down: `23 hours`.
pub(super) fn rough_span(length: Duration) -> String {
    in_units(length, 1)
}

pub(super) fn ago(then: SystemTime, now: SystemTime) -> String {
    match now.duration_since(then) {
        Ok(length) if length.as_secs() >= 60 => format!("{} ago", rough_span(length)),
        _ => "just now".into(),
    }
}

fn in_units(length: Duration, most_units: usize) -> String {
    let (whole, mut parts) = (length.as_secs(), Vec::new());
    let mut rest = whole;
    for (size, unit) in UNITS.into_iter().skip_while(|&(size, _)| size > whole.max(1)).take(most_units) {
        let count = rest / size;
        rest %= size;
        if parts.is_empty() || count > 0 && size > 1 {
            parts.push(format!("{count} {unit}{}", if count == 1 { "" } else { "s" }));
        }
    }
    parts.join(" ")
}
