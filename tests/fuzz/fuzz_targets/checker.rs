//! The checker against two others: `serde_json` for what is JSON, and the `jsonschema` crate for verdicts.

#![no_main]

use std::sync::LazyLock;

use contract_runtime::{Limits, schema::Checker};
use jsonschema::Validator;
use libfuzzer_sys::fuzz_target;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

static ANYTHING: LazyLock<Checker> = LazyLock::new(|| Checker::new(&json!(true)).unwrap());

static PAIRS: LazyLock<Vec<(Value, Checker, Validator)>> = LazyLock::new(|| {
    let again = json!({"$ref": "#"});
    let tagged = |tag: u8| json!({"properties": {"a": again, "b": {"const": tag}}, "required": ["b"]});
    let schemas = [
        json!({"items": again, "additionalProperties": again, "minimum": -5, "exclusiveMaximum": 99.5, "maxLength": 3}),
        json!({"items": again, "uniqueItems": true, "contains": {"type": "integer"}, "maxContains": 2}),
        json!({"oneOf": [tagged(1), tagged(2), {"type": "string"}], "unevaluatedProperties": false}),
        json!({"anyOf": [{"prefixItems": [again, {"multipleOf": 3}]}, {"maxItems": 1}], "unevaluatedItems": {"type": "null"}}),
        json!({"patternProperties": {"^a": again, "[0-9]$": {"enum": [1, "a", [1], {"a": null}]}}, "propertyNames": {"minLength": 1}}),
        json!({"if": {"required": ["a"]}, "then": {"maxProperties": 2}, "else": {"not": tagged(1)}, "dependentRequired": {"c": ["a"]}}),
    ];
    let pair =
        |schema: Value| (schema.clone(), Checker::new(&schema).unwrap(), Validator::new(&schema).unwrap());
    schemas.map(pair).into()
});

fuzz_target!(|text: &str| {
    let limits = Limits::default();
    let value = serde_json::from_str::<Value>(text);
    if let Err(problems) = ANYTHING.check(text, &limits) {
        let summary = problems.to_string();
        let is_deliberate = ["more than once", "the limit is"].iter().any(|words| summary.contains(words));
        assert!(value.is_err() || is_deliberate, "{summary}");
        assert!(PAIRS.iter().all(|(_, checker, _)| checker.check(text, &limits).is_err()));
        return;
    }
    assert!(serde_json::from_str::<IgnoredAny>(text).is_ok());

    // Written out again, it has no digits that the other checker cannot see.
    let Some(value) = value.ok().filter(|value| has_small_numbers(value) && !text.contains("serde_json"))
    else {
        return;
    };
    for (schema, checker, validator) in PAIRS.iter() {
        let verdict = checker.check(&value.to_string(), &limits);
        assert_eq!(verdict.is_ok(), validator.is_valid(&value), "{schema}: {verdict:?}");
    }
});

/// Beyond this range, a double and its shortest spelling differ in what they are multiples of.
fn has_small_numbers(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.as_f64().is_some_and(|number| number == 0.0 || (1e-9..1e15).contains(&number.abs()))
        }
        Value::Array(items) => items.iter().all(has_small_numbers),
        Value::Object(members) => members.values().all(has_small_numbers),
        _ => true,
    }
}
