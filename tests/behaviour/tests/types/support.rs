use contract_runtime::{Limits, schema::InputSchema};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

/// Declares types with the usual derives.
macro_rules! types {
    ($($item:item)*) => {
        $(#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)] $item)*
    };
}
pub(crate) use types;

/// The arguments of a tool with one parameter.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct One<T> {
    pub v: T,
}

pub trait Argument: JsonSchema + DeserializeOwned {}
impl<T: JsonSchema + DeserializeOwned> Argument for T {}

/// The strict schema of a parameter of type `T`, once it has been held against the oracle.
#[track_caller]
pub fn exact<T: Argument>() -> Value {
    exact_root::<One<T>>()["properties"]["v"].clone()
}

#[track_caller]
pub fn exact_root<T: Argument>() -> Value {
    let schema = InputSchema::of::<T>().unwrap();
    crate::oracle::assert_exact::<T>(&schema, 0..2);
    schema.as_json().clone()
}

#[track_caller]
#[expect(clippy::needless_pass_by_value, reason = "callers write the value in place")]
pub fn parse<T: Argument>(value: Value) -> Option<T> {
    parse_text(&value.to_string())
}

#[track_caller]
pub fn parse_text<T: Argument>(text: &str) -> Option<T> {
    let schema = InputSchema::of::<One<T>>().unwrap();
    schema.parse::<One<T>>(&format!(r#"{{"v":{text}}}"#), &Limits::default()).ok().map(|one| one.v)
}

/// Requires that a parameter of type `T` is refused at `path`, with `words` in the reason.
#[track_caller]
pub fn assert_refused<T: Argument>(path: &str, words: &str) {
    let error = InputSchema::of::<One<T>>().unwrap_err();
    assert_eq!(error.path(), path, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

/// The strict form of an object with these properties.
pub fn closed(properties: Value) -> Value {
    let names: Vec<_> = properties.as_object().unwrap().keys().cloned().collect();
    let mut schema = json!({"type": "object", "required": names, "additionalProperties": false});
    schema["properties"] = properties;
    schema
}

pub fn names(values: &[&str]) -> Value {
    json!({"type": "string", "enum": values})
}
