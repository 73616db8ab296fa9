use contract_runtime::{DynamicTool, Limits, schema::InputSchema, testing::sample_arguments};
use serde_json::{Value, json};

use crate::oracle::{assert_strict, validator};

/// The adapted schema of one required property, `v`.
#[track_caller]
#[expect(clippy::needless_pass_by_value, reason = "callers write the value in place")]
pub fn one(property: Value) -> InputSchema {
    adapted(json!({"type": "object", "properties": {"v": property}, "required": ["v"]}))
}

#[track_caller]
pub fn adapted(schema: Value) -> InputSchema {
    let schema = InputSchema::adapted_from_json(schema).unwrap();
    assert_strict(schema.as_json());
    schema
}

/// What the function gets for a call, or why it is refused. A write would store the same.
#[track_caller]
#[expect(clippy::needless_pass_by_value, reason = "callers write the value in place")]
pub fn received(schema: &InputSchema, sent: Value) -> Result<Value, String> {
    let (text, limits) = (sent.to_string(), Limits::default());
    let parsed = schema.parse::<Value>(&text, &limits).map_err(|problems| problems.to_string())?;
    let stored: Value = serde_json::from_str(&schema.canonical(&text, &limits).unwrap()).unwrap();
    assert_eq!(stored, parsed);
    Ok(parsed)
}

/// The same for the property of [`one`].
#[track_caller]
#[expect(clippy::needless_pass_by_value, reason = "callers write the value in place")]
pub fn v(schema: &InputSchema, sent: Value) -> Option<Value> {
    received(schema, json!({"v": sent})).ok().map(|arguments| arguments["v"].clone())
}

/// Each sampled call that is let through, as the function gets it. It has been held against the strict schema.
#[track_caller]
pub fn reached(schema: &InputSchema, seed: u64) -> Vec<Value> {
    let strict = validator(schema.as_json());
    let mut reached = Vec::new();
    for sample in sample_arguments(schema, seed) {
        if let Ok(arguments) = schema.parse(&sample.to_string(), &Limits::default()) {
            assert!(strict.is_valid(&sample), "{sample} is outside {}", schema.as_json());
            reached.push(arguments);
        }
    }
    reached
}

/// A read that answers with its arguments.
pub fn echo(schema: Value) -> DynamicTool {
    DynamicTool::read("echo", "Echo.", schema, |call| Box::pin(async move { Ok(call.arguments().clone()) }))
}
