//! What a model may send, what it is told when it sends something else, and what may go back to it.
//!
//! `tests/interop/schema` runs these again with `serde_json`'s `arbitrary_precision` on.

mod canonical;
mod decoding;
mod keywords;
mod large_schemas;
mod lenient;
mod merged_results;
mod messages;
mod numbers;
mod results;
mod scale;
mod syntax;

use std::fmt::Debug;

use contract_runtime::{
    Limits,
    schema::{Checker, InputSchema, Problems},
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

/// Arguments with a single field.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct One<T> {
    v: T,
}

fn schema<T: JsonSchema + DeserializeOwned>() -> InputSchema {
    InputSchema::of::<T>().unwrap()
}

fn parse<T: JsonSchema + DeserializeOwned>(text: &str) -> Result<T, Problems> {
    schema::<T>().parse(text, &Limits::default())
}

fn field<T: JsonSchema + DeserializeOwned>(value: &str) -> Result<T, Problems> {
    parse::<One<T>>(&format!(r#"{{"v":{value}}}"#)).map(|one| one.v)
}

/// The problems of a refusal, one line each.
#[track_caller]
fn lines<T: Debug>(refused: Result<T, Problems>) -> Vec<String> {
    refused.unwrap_err().listed().iter().map(ToString::to_string).collect()
}

fn check(schema: &Value, text: &str) -> Result<(), Problems> {
    Checker::new(schema).unwrap().check(text, &Limits::default())
}
