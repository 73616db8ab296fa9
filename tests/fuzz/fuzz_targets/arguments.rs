//! Typed arguments: what passes reaches the type, and its canonical form means the same.

#![no_main]

use std::{collections::BTreeSet, sync::LazyLock};

use contract_runtime::{Limits, schema::InputSchema};
use libfuzzer_sys::fuzz_target;
use schemars::JsonSchema;
use serde::Deserialize;

/// Every field may be `null`, so that lenient mode makes arguments of as little as `{}`.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Arguments {
    #[serde(default)]
    a: u8,
    b: Option<Vec<Arguments>>,
    c: Option<Shape>,
    d: Option<Amount>,
    e: Option<BTreeSet<i128>>,
    f: Option<f32>,
    g: Option<Step>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "t", rename_all = "lowercase")]
enum Shape {
    A,
    B { a: Option<f64>, c: Option<Box<Shape>> },
    C { a: Option<u64>, c: Option<Box<Shape>> },
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Amount {
    Whole(i64),
    Part(f64),
    Words(String),
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Step {
    A,
    B(char),
    C(bool, bool),
}

static SCHEMA: LazyLock<InputSchema> = LazyLock::new(|| InputSchema::of::<Arguments>().unwrap());

fuzz_target!(|text: &str| {
    let limits = Limits::default();
    let repaired = SCHEMA.coerce(text, &limits);
    assert!(repaired.is_none() || SCHEMA.parse::<Arguments>(text, &limits).is_err());
    let text = repaired.as_ref().map_or(text, |(repaired, _)| repaired);

    match (SCHEMA.parse::<Arguments>(text, &limits), SCHEMA.canonical(text, &limits)) {
        (Ok(arguments), Ok(canonical)) => {
            assert_eq!(SCHEMA.parse(&canonical, &limits), Ok(arguments));
            assert_eq!(SCHEMA.canonical(&canonical, &limits), Ok(canonical));
        }
        (Err(problems), Err(_)) => assert!(problems.to_string().len() <= limits.error_bytes()),
        disagreement => panic!("{disagreement:?}"),
    }
});
