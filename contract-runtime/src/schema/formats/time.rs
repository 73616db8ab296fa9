//! Dates, times and durations, by RFC 3339. Each reader gives the text that follows what it read.

const MINUTES_A_DAY: u32 = 24 * 60;

pub(super) fn is_date(text: &str) -> bool {
    date(text) == Some("")
}

pub(super) fn is_time(text: &str) -> bool {
    time(text) == Some("")
}

pub(super) fn is_date_time(text: &str) -> bool {
    date_and_t(text).is_some_and(is_time)
}

pub(super) fn is_local_time(text: &str) -> bool {
    matches!(clock(text), Some((_, _, "")))
}

pub(super) fn is_local_date_time(text: &str) -> bool {
    date_and_t(text).is_some_and(is_local_time)
}

/// RFC 9557: a date and time, then a zone and perhaps more annotations in brackets.
pub(super) fn is_zoned_date_time(text: &str) -> bool {
    let is_annotation = |inside: &str| {
        let name = inside.strip_prefix('!').unwrap_or(inside);
        !name.is_empty()
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/_-+.:=".contains(&byte))
    };
    let annotations =
        date_and_t(text).and_then(time).and_then(|rest| rest.strip_prefix('[')?.strip_suffix(']'));
    annotations.is_some_and(|annotations| annotations.split("][").all(is_annotation))
}

fn digits(text: &str, count: usize, most: u32) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at_checked(count)?;
    let value = digits.chars().try_fold(0, |value, digit| Some(value * 10 + digit.to_digit(10)?))?;
    (value <= most).then_some((value, rest))
}

/// Passes one digit or more.
fn some_digits(text: &str) -> Option<&str> {
    Some(text.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|rest| rest.len() < text.len())
}

fn fraction(text: &str) -> Option<&str> {
    text.strip_prefix('.').map_or(Some(text), some_digits)
}

fn date(text: &str) -> Option<&str> {
    let (year, rest) = digits(text, 4, 9999)?;
    let (month, rest) = digits(rest.strip_prefix('-')?, 2, 12)?;
    let days = match month {
        2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    };
    let (day, rest) = digits(rest.strip_prefix('-')?, 2, days)?;
    (month > 0 && day > 0).then_some(rest)
}

fn date_and_t(text: &str) -> Option<&str> {
    date(text)?.strip_prefix(['T', 't'])
}

/// Reads `hh:mm` as minutes.
fn minutes(text: &str) -> Option<(u32, &str)> {
    let (hour, rest) = digits(text, 2, 23)?;
    let (minute, rest) = digits(rest.strip_prefix(':')?, 2, 59)?;
    Some((hour * 60 + minute, rest))
}

/// Reads `hh:mm:ss.sss` as the minute of the day and the second.
fn clock(text: &str) -> Option<(u32, u32, &str)> {
    let (minute, rest) = minutes(text)?;
    let (second, rest) = digits(rest.strip_prefix(':')?, 2, 60)?;
    Some((minute, second, fraction(rest)?))
}

fn time(text: &str) -> Option<&str> {
    let (minute, second, rest) = clock(text)?;
    let (to_utc, rest) = match rest.split_at_checked(1)? {
        ("Z" | "z", rest) => (0, rest),
        ("-", offset) => minutes(offset)?,
        ("+", offset) => minutes(offset).map(|(ahead, rest)| (MINUTES_A_DAY - ahead, rest))?,
        _ => return None,
    };
    // A leap second ends a day in UTC.
    (second < 60 || (minute + to_utc) % MINUTES_A_DAY == MINUTES_A_DAY - 1).then_some(rest)
}

/// Appendix A of RFC 3339: whole numbers, no sign, no unit skipped between two others, and weeks only alone.
pub(super) fn is_duration(text: &str) -> bool {
    duration_units(text, Some).is_some_and(|(date, time)| {
        (date == "W" && time.is_empty()) || ("YMD".contains(&date) && "HMS".contains(&time))
    })
}

/// What jiff writes, which ISO 8601 allows and RFC 3339 does not: a sign, skipped units and fractions.
pub(super) fn is_iso_duration(text: &str) -> bool {
    let in_order = |units: &str, all: &str| {
        let mut all = all.chars();
        units.chars().all(|unit| all.any(|next| next == unit))
    };
    duration_units(text.strip_prefix(['-', '+']).unwrap_or(text), fraction)
        .is_some_and(|(date, time)| in_order(&date, "YMWD") && in_order(&time, "HMS"))
}

/// The unit letters before and after the `T`. `after_digits` passes whatever else an amount may have.
fn duration_units<'t>(
    text: &'t str,
    after_digits: fn(&'t str) -> Option<&'t str>,
) -> Option<(String, String)> {
    let units = |mut rest: &'t str| {
        let mut units = String::new();
        while !rest.is_empty() {
            let unit;
            (unit, rest) = after_digits(some_digits(rest)?)?.split_at_checked(1)?;
            units.push_str(unit);
        }
        Some(units)
    };
    let amounts = text.strip_prefix('P').filter(|amounts| !amounts.is_empty() && !amounts.ends_with('T'))?;
    let (date, time) = amounts.split_once('T').unwrap_or((amounts, ""));
    Some((units(date)?, units(time)?))
}
