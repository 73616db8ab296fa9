use std::{
    collections::{BTreeSet, VecDeque},
    ffi::CString,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    num::{NonZeroI8, NonZeroI64, NonZeroU8},
    ops::{Bound, Range},
    path::PathBuf,
    time::{Duration, SystemTime},
};

use serde_json::json;

use crate::support::{exact, parse, parse_text, types};

macro_rules! exact {
    ($($name:ty),*) => { $(exact::<$name>();)* };
}

#[test]
fn integers_are_bounded_by_their_type() {
    exact!(u8, i16, i32, i64, u64, usize, isize, i128, u128, f32, f64);
    assert_eq!(exact::<u32>(), json!({"type": "integer", "minimum": 0, "maximum": u32::MAX}));
    assert_eq!(exact::<f64>(), json!({"type": "number"}));
    assert_eq!(parse::<u32>(json!(4_294_967_296_u64)), None);
    assert_eq!(parse_text(&i128::MIN.to_string()), Some(i128::MIN));
    assert_eq!(parse_text(&u128::MAX.to_string()), Some(u128::MAX));
    assert_eq!(parse_text::<i128>(&u128::MAX.to_string()), None);
}

#[test]
fn an_f32_never_becomes_infinite() {
    assert_eq!(parse_text("3.4028235e38"), Some(f32::MAX));
    assert_eq!(parse_text::<f32>("1e39"), None);
}

#[test]
fn nonzero_integers_refuse_zero() {
    exact!(NonZeroU8, NonZeroI64);
    let range = |min, max| json!({"type": "integer", "minimum": min, "maximum": max});
    assert_eq!(exact::<NonZeroI8>(), json!({"anyOf": [range(-128, -1), range(1, 127)]}));
}

#[test]
fn like_tuples_arrays_and_sets_are_lists() {
    types! { struct Rgb(u8, u8, u8); }
    exact!([u8; 4], [u8; 0], Rgb, BTreeSet<u32>, BTreeSet<String>, VecDeque<char>);
    assert_eq!(
        exact::<(u32, u32)>(),
        json!({"type": "array", "items": exact::<u32>(), "minItems": 2, "maxItems": 2})
    );
    assert_eq!(parse::<BTreeSet<u32>>(json!([1, 1.0])), None);
}

#[test]
fn standard_types_take_what_their_schema_allows() {
    exact!(char, (), PathBuf, IpAddr, Ipv4Addr, Ipv6Addr, Duration, SystemTime, uuid::Uuid);
    exact!(Range<u8>, Bound<u8>, Result<u8, String>);
    assert_eq!(parse(json!("🦀")), Some('🦀'));
    assert_eq!(parse::<Duration>(json!({"secs": 1, "nanos": 1_000_000_000})), None);
    assert_eq!(parse(json!([65])), CString::new("A").ok());
}

#[test]
fn chrono_types_take_what_their_schema_allows() {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc, Weekday};
    exact!(DateTime<FixedOffset>, NaiveDate, NaiveTime, NaiveDateTime, Weekday);
    assert_eq!(exact::<DateTime<Utc>>(), json!({"type": "string", "format": "date-time"}));
}

#[test]
fn jiff_types_take_what_their_schema_allows() {
    use jiff::{SignedDuration, Span, Timestamp, civil};
    exact!(Timestamp, SignedDuration, Span, civil::Date, civil::Time, civil::DateTime);
    assert_eq!(parse(json!("2030-01-31T15:30:00+01:00")), "2030-01-31T14:30:00Z".parse::<Timestamp>().ok());
    assert_eq!(parse(json!("PT90M")), Some(SignedDuration::from_mins(90)));
}

#[test]
fn a_local_date_and_time_knows_the_calendar() {
    let schema = crate::oracle::validator(&exact::<chrono::NaiveDateTime>());
    for year in [0, 4, 100, 400, 1900, 1996, 2000, 2023, 2024, 2100, 9999] {
        for (month, day) in (0..=13).flat_map(|month| (0..=32).map(move |day| (month, day))) {
            let text = format!("{year:04}-{month:02}-{day:02}T00:00:00");
            let exists = chrono::NaiveDate::from_ymd_opt(year, month, day).is_some();
            assert_eq!(schema.is_valid(&json!(text)), exists, "{text}");
        }
    }
}

#[test]
fn a_zoned_time_has_its_shape_checked_and_its_zone_parsed() {
    let zoned: jiff::Zoned = parse(json!("2030-01-31T14:30:00+01:00[+01:00]")).unwrap();
    assert_eq!(zoned.timestamp().to_string(), "2030-01-31T13:30:00Z");
    assert_eq!(parse::<jiff::Zoned>(json!("2030-01-31T14:30:00Z")), None);
    assert_eq!(parse::<jiff::Zoned>(json!("2030-01-31T14:30:00[No/Where]")), None);
}
