use std::collections::{BTreeMap, BTreeSet};

use contract_runtime::{
    Limits,
    schema::{OutputSchema, Problems},
};
use schemars::JsonSchema;
use serde::{Serialize, Serializer, ser::Error};
use serde_json::{Value, json, value::RawValue};

use crate::lines;

pub fn encode<T: Serialize + JsonSchema>(value: &T) -> Result<String, Problems> {
    OutputSchema::of::<T>().unwrap().encode(value, &Limits::default())
}

fn encode_any(value: &impl Serialize, limits: &Limits) -> Result<String, Problems> {
    OutputSchema::from_json(json!(true)).unwrap().encode(value, limits)
}

#[track_caller]
pub fn is_sent_as_serde_json_writes_it<T: Serialize + JsonSchema>(value: &T) {
    assert_eq!(encode(value), Ok(serde_json::to_string(value).unwrap()));
}

#[derive(Serialize, JsonSchema)]
enum Event {
    Started,
    Waited(f32),
    Moved(i8, i8),
    Said { text: String },
}

#[test]
fn every_shape_is_sent_as_serde_json_writes_it() {
    #[derive(Serialize, JsonSchema)]
    struct Unit;
    #[derive(Serialize, JsonSchema)]
    struct Pair(char, Option<Unit>);
    #[derive(Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
    enum Key {
        Only,
    }
    let text = (0..=0x80_u8).map(char::from).chain(['😀']).collect();
    is_sent_as_serde_json_writes_it(&[
        Event::Started,
        Event::Waited(0.1),
        Event::Moved(-1, 2),
        Event::Said { text },
    ]);
    is_sent_as_serde_json_writes_it(&(
        (),
        Unit,
        Pair('"', None),
        true,
        Vec::<u8>::new(),
        BTreeSet::from([1, 2]),
    ));
    is_sent_as_serde_json_writes_it(&(
        i128::MIN,
        u128::MAX,
        u64::MAX,
        f64::MAX,
        f32::MAX,
        -0.0,
        1e21,
        1e-7,
        2.0,
    ));
    is_sent_as_serde_json_writes_it(&(
        BTreeMap::from([(-1, "a"), (2, "b")]),
        BTreeMap::from([(Key::Only, 1)]),
    ));
    is_sent_as_serde_json_writes_it(&(BTreeMap::from([(true, 1)]), BTreeMap::<String, u8>::new()));
    is_sent_as_serde_json_writes_it(&json!({"a": [1, 2.5, null, {}], "$serde_json::private::Number": "x"}));
    let raw = RawValue::from_string(r#"{ "a": [1] }"#.into()).unwrap();
    assert_eq!(encode_any(&(raw, "after"), &Limits::default()).unwrap(), r#"[{ "a": [1] },"after"]"#);
    is_sent_as_serde_json_writes_it(&(std::net::Ipv6Addr::LOCALHOST, std::time::Duration::from_millis(1500)));
}

#[test]
fn whatever_jiff_writes_is_a_valid_result() {
    let zoned = jiff::Timestamp::UNIX_EPOCH.to_zoned(jiff::tz::TimeZone::UTC);
    let span = jiff::Span::new().years(1).weeks(2).seconds(3);
    is_sent_as_serde_json_writes_it(&(
        zoned.timestamp(),
        zoned.datetime(),
        zoned.date(),
        zoned.time(),
        &zoned,
    ));
    is_sent_as_serde_json_writes_it(&(span, jiff::SignedDuration::from_millis(-3_600_500)));
}

#[test]
fn a_flattened_enum_in_a_closed_struct_is_checked() {
    #[derive(Serialize, JsonSchema)]
    #[serde(tag = "state")]
    enum State {
        Open {
            #[schemars(range(max = 5))]
            retries: u8,
        },
        Closed,
    }
    #[derive(Serialize, JsonSchema)]
    #[serde(deny_unknown_fields)]
    struct Ticket {
        id: u8,
        #[serde(flatten)]
        state: State,
    }
    is_sent_as_serde_json_writes_it(&Ticket { id: 1, state: State::Closed });
    is_sent_as_serde_json_writes_it(&Ticket { id: 1, state: State::Open { retries: 5 } });
    assert_eq!(
        lines(encode(&Ticket { id: 1, state: State::Open { retries: 6 } })),
        ["`retries`: expected an integer from 0 to 5, got another number"]
    );
    let stray = json!({"id": 1, "state": "Closed", "retries": 1});
    let schema = OutputSchema::of::<Ticket>().unwrap();
    assert_eq!(lines(schema.encode(&stray, &Limits::default())), ["`retries`: unknown field"]);
}

#[test]
fn nan_and_infinity_are_errors_at_any_depth() {
    let message = "the number is NaN or infinite, which JSON cannot hold";
    assert_eq!(lines(encode(&f64::NAN)), [message]);
    assert_eq!(lines(encode(&[None, Some(f64::INFINITY)])), [format!("`[1]`: {message}")]);
    let events = BTreeMap::from([("log", [Event::Started, Event::Waited(f32::NEG_INFINITY)])]);
    assert_eq!(lines(encode(&events)), [format!("`log[1].Waited`: {message}")]);
}

#[test]
fn a_withheld_result_is_not_quoted() {
    #[derive(Serialize, JsonSchema)]
    struct Account {
        #[schemars(length(max = 4))]
        card: &'static str,
    }
    struct Refusing;
    impl Serialize for Refusing {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(S::Error::custom("the password is hunter2"))
        }
    }
    assert_eq!(
        lines(encode(&Account { card: "4111111111111111" })),
        ["`card`: expected a string of at most 4 characters, got a string of 16 characters"]
    );
    assert_eq!(
        lines(encode_any(&[Refusing], &Limits::default())),
        ["`[0]`: the value could not be serialized"]
    );
}

#[test]
fn a_result_that_is_no_sound_json_is_refused() {
    #[derive(Serialize)]
    struct Clash {
        id: u8,
        #[serde(flatten)]
        more: Value,
    }
    let limits = Limits::default();
    assert!(
        lines(encode_any(&Clash { id: 1, more: json!({"id": 2}) }, &limits))[0].contains("more than once")
    );
    assert!(lines(encode_any(&BTreeMap::from([((1, 2), 3)]), &limits))[0].starts_with("a map's key"));
}

#[test]
fn writing_stops_at_the_limits() {
    struct Endless;
    impl Serialize for Endless {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(std::iter::repeat([0; 0]))
        }
    }
    struct Bottomless;
    impl Serialize for Bottomless {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            [Bottomless].serialize(serializer)
        }
    }
    let limits = Limits::default().with_output_bytes(100);
    assert_eq!(lines(encode_any(&Endless, &limits)), ["the result is over the limit of 100 bytes"]);
    assert!(lines(encode_any(&Bottomless, &limits))[0].ends_with("the limit is 64 levels"));
    assert_eq!(encode_any(&"\n".repeat(49), &limits).unwrap().len(), 100);
    assert!(encode_any(&["\n".repeat(48) + "x"], &limits).is_err());
}

#[test]
fn a_single_precision_number_may_lie_on_its_bound() {
    #[derive(Serialize, JsonSchema)]
    struct Share(#[schemars(range(min = 0.1_f32, max = 0.7_f32))] f32);
    is_sent_as_serde_json_writes_it(&[Share(0.1), Share(0.7)]);
    assert!(encode(&Share(0.1_f32.next_down())).is_err());
}
