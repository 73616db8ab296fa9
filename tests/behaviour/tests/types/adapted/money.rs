//! An amount is as exact and as bounded after translation as without it.

use std::{collections::BTreeMap, fmt::Debug};

use bigdecimal::BigDecimal;
use contract_runtime::{
    Approved, Limits, Patch, Toolbox,
    schema::InputSchema,
    testing::{Harness, assert_contracts},
    tool,
};
use rust_decimal::Decimal;
use serde_json::Value;

use crate::support::{Argument, One, types};

fn reader<T: Argument + Debug>() -> impl Fn(&str) -> Option<T> {
    let schema = InputSchema::adapted::<One<T>>().unwrap();
    move |value| Some(schema.parse::<One<T>>(&format!(r#"{{"v": {value}}}"#), &Limits::default()).ok()?.v)
}

fn big(digits: &str) -> BigDecimal {
    digits.parse().unwrap()
}

fn entry(value: &str) -> String {
    format!(r#"[{{"key": "a", "value": {value}}}]"#)
}

#[test]
fn the_values_of_a_map_are_exact() {
    let (fixed, unlimited) =
        (reader::<BTreeMap<String, Decimal>>(), reader::<BTreeMap<String, BigDecimal>>());
    for sent in ["0.1", r#""0.1""#] {
        assert_eq!(fixed(&entry(sent)).unwrap()["a"], Decimal::new(1, 1));
        assert_eq!(unlimited(&entry(sent)).unwrap()["a"], big("0.1"));
    }
    for rounded in ["12345678901234567.89", "1e-40", r#""0.12345678901234567890123456789""#] {
        assert_eq!(fixed(&entry(rounded)), None, "{rounded}");
    }
    assert_eq!(unlimited(&entry("1e-40")).unwrap()["a"], big("1e-40"));
}

#[test]
fn a_patch_of_an_amount_keeps_its_bounds_and_its_digits() {
    types! {
        struct Limit {
            #[schemars(range(min = 0.01, max = 500))]
            fixed: Patch<Decimal>,
            #[schemars(range(min = 0.01, max = 500))]
            big: Patch<BigDecimal>,
        }
    }
    let read = reader::<Limit>();
    let send = |fixed: &str, big: &str| read(&format!(r#"{{"fixed": {fixed}, "big": {big}}}"#));
    assert_eq!(send("null", r#"{"clear": true}"#), Some(Limit { fixed: Patch::Keep, big: Patch::Clear }));
    for sent in ["0.1", r#""0.1""#] {
        assert_eq!(
            send(sent, sent),
            Some(Limit { fixed: Patch::Set(Decimal::new(1, 1)), big: Patch::Set(big("0.1")) })
        );
    }
    for outside in ["9999", r#""9999""#, r#""-5""#, "1.00000000000000000001"] {
        assert_eq!((send(outside, "null"), send("null", outside)), (None, None), "{outside}");
    }
}

#[test]
fn an_amount_beside_json_text_or_a_rule_is_exact() {
    types! {
        struct Beside { amount: BigDecimal, extra: Value }
        #[schemars(extend("minProperties" = 1))]
        struct Ruled { amount: BigDecimal }
    }
    assert_eq!(reader::<Beside>()(r#"{"amount": 0.1, "extra": "1"}"#).unwrap().amount, big("0.1"));
    let ruled = reader::<Ruled>();
    assert_eq!(ruled(r#"{"amount": 0.1}"#).unwrap().amount, big("0.1"));
    assert_eq!(ruled(r#"{"amount": 1e-40}"#).unwrap().amount, big("1e-40"));
}

/// Set some prices.
#[tool(write, adapt)]
async fn price(
    _: &Approved,
    prices: BTreeMap<String, BigDecimal>,
    cap: Patch<BigDecimal>,
) -> (BigDecimal, bool) {
    (prices.into_values().sum(), cap == Patch::Set(big("0.3")))
}

#[tokio::test]
async fn a_write_runs_from_its_stored_form_with_the_same_amounts() {
    let desk = Harness::new((), |approvals| Toolbox::builder().approvals(approvals).tool::<price>().build());
    assert_contracts(desk.toolbox());
    let held = desk.call("price", format!(r#"{{"prices": {}, "cap": 0.3}}"#, entry("0.1"))).await;
    assert_eq!(held.proposal().unwrap().arguments(), r#"{"cap":0.3,"prices":{"a":0.1}}"#);
    desk.approve(&held).await;
    assert_eq!(desk.resume(&held).await.json(), Some(r#"["0.1",true]"#));
}
