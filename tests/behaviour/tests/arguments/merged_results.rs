//! Results in which `flatten` or a tag merges several types into one object.

use std::collections::BTreeMap;

use contract_runtime::{Limits, schema::OutputSchema};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use crate::results::{encode, is_sent_as_serde_json_writes_it};

#[derive(Serialize, JsonSchema)]
struct Flat<T> {
    id: &'static str,
    #[serde(flatten)]
    rest: T,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind")]
enum Tagged<T> {
    Value(T),
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Untagged<T> {
    Value(T),
    Other { other: bool },
}

#[derive(Serialize, JsonSchema)]
struct Newtype<T>(T);

#[derive(Clone, Copy, Serialize, JsonSchema)]
enum Pay {
    Cash,
    /// Settled later.
    Invoice,
    Card {
        #[schemars(range(max = 9999))]
        last: u16,
    },
}

fn passes_wherever_it_is_merged<T: Serialize + JsonSchema + Clone>(value: &T) {
    let rest = || value.clone();
    is_sent_as_serde_json_writes_it(&Flat { id: "a", rest: rest() });
    is_sent_as_serde_json_writes_it(&Flat { id: "a", rest: Some(rest()) });
    is_sent_as_serde_json_writes_it(&Flat { id: "a", rest: Newtype(rest()) });
    is_sent_as_serde_json_writes_it(&Flat { id: "a", rest: Untagged::Value(rest()) });
    is_sent_as_serde_json_writes_it(&Flat { id: "a", rest: Tagged::Value(rest()) });
    is_sent_as_serde_json_writes_it(&Tagged::Value(rest()));
    is_sent_as_serde_json_writes_it(&[Tagged::Value(Newtype(rest()))]);
}

#[test]
fn a_merged_unit_variant_is_a_key() {
    #[derive(Clone, Serialize, JsonSchema)]
    enum Bare {
        Up,
        Down,
    }
    for pay in [Pay::Cash, Pay::Invoice, Pay::Card { last: 1 }] {
        passes_wherever_it_is_merged(&pay);
    }
    passes_wherever_it_is_merged(&Bare::Up);
    passes_wherever_it_is_merged(&Bare::Down);
    is_sent_as_serde_json_writes_it(&(Pay::Invoice, Tagged::Value(Pay::Invoice)));
}

#[test]
fn a_merged_unit_adds_nothing() {
    #[derive(Clone, Serialize, JsonSchema)]
    struct Unit;
    passes_wherever_it_is_merged(&Unit);
}

#[test]
fn a_merged_map_or_closed_struct_has_no_say_in_the_fields_beside_it() {
    #[derive(Clone, Serialize, JsonSchema)]
    #[serde(deny_unknown_fields)]
    struct Closed {
        size: u8,
    }
    passes_wherever_it_is_merged(&Closed { size: 1 });
    passes_wherever_it_is_merged(&BTreeMap::from([("a", 1_u8)]));
}

#[test]
fn a_type_may_be_merged_into_itself() {
    #[derive(Serialize, JsonSchema)]
    enum Chain {
        End,
        Next(Box<Flat<Tagged<Chain>>>),
    }
    let link = |chain| Chain::Next(Box::new(Flat { id: "a", rest: Tagged::Value(chain) }));
    is_sent_as_serde_json_writes_it(&link(link(link(Chain::End))));
}

#[test]
fn what_is_merged_is_still_checked() {
    assert!(encode(&Tagged::Value(Pay::Card { last: 10_000 })).is_err());
    let schema = OutputSchema::of::<Flat<Untagged<Pay>>>().unwrap();
    assert!(schema.encode(&json!({"id": "a", "Cheque": null}), &Limits::default()).is_err());
    is_sent_as_serde_json_writes_it(&Flat { id: "a", rest: Untagged::<Pay>::Other { other: true } });
}
