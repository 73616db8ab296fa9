//! Holds a parser against the `jsonschema` crate, on values derived from its schema and on mutations of them.
//!
//! The two differ on purpose in what a `Value` cannot show, so none of it is generated here: duplicate keys, lone
//! surrogates, input over a limit, and numbers beyond a float's range or precision.

use std::ops::Range;

use contract_runtime::{Limits, schema::InputSchema, testing::sample_arguments};
use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[track_caller]
pub fn assert_exact<T: DeserializeOwned>(schema: &InputSchema, seeds: Range<u64>) {
    assert_exact_with(schema, seeds, |_: T| {});
}

/// Also hands over each value that reaches the function. Gives how many did.
#[track_caller]
pub fn assert_exact_with<T: DeserializeOwned>(
    schema: &InputSchema,
    seeds: Range<u64>,
    mut reached: impl FnMut(T),
) {
    let json = schema.as_json();
    assert_strict(json);
    let oracle = validator(json);
    let (mut valid, mut invalid) = (0, 0);
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let samples = sample_arguments(schema, seed);
        let mutants: Vec<_> = (0..60).map(|_| mutated(&samples, &mut rng)).collect();
        for value in samples.iter().chain(&mutants) {
            let text = value.to_string();
            match (oracle.is_valid(value), schema.parse::<T>(&text, &Limits::default())) {
                (true, Ok(parsed)) => {
                    valid += 1;
                    reached(parsed);
                }
                (false, Err(_)) => invalid += 1,
                (true, Err(problems)) if problems.to_string().contains("the same key") => {}
                (true, Err(problems)) => panic!("refused a valid value:\n{text}\n{problems}\n{json}"),
                (false, Ok(_)) => panic!("accepted an invalid value:\n{text}\n{json}"),
            }
        }
    }
    assert!(valid > 0 && invalid > 0, "{valid} valid and {invalid} invalid values for {json}");
}

pub fn validator(schema: &Value) -> jsonschema::Validator {
    jsonschema::draft202012::options().should_validate_formats(true).build(schema).unwrap()
}

/// The rules of the strict form, at every schema position.
pub fn assert_strict(schema: &Value) {
    const KEYWORDS: &str = "type description enum anyOf $ref $defs properties required additionalProperties items \
        minItems maxItems uniqueItems minLength maxLength pattern format minimum maximum exclusiveMinimum \
        exclusiveMaximum multipleOf";
    let keywords = schema.as_object().unwrap();
    assert!(keywords.keys().all(|keyword| KEYWORDS.split(' ').any(|known| known == keyword)), "{schema}");
    match schema["type"].as_str() {
        Some("object") => {
            let names: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
            assert_eq!(
                (&schema["required"], &schema["additionalProperties"]),
                (&json!(names), &json!(false))
            );
        }
        Some("array") => assert_strict(&schema["items"]),
        Some("integer" | "number") => assert!(!keywords.contains_key("format"), "{schema}"),
        Some(_) => {}
        None if keywords.contains_key("$ref") => assert_eq!(keywords.len(), 1, "{schema}"),
        None => schema["anyOf"].as_array().unwrap().iter().for_each(assert_strict),
    }
    let children = ["properties", "$defs"].iter().filter_map(|keyword| schema[keyword].as_object());
    children.flatten().for_each(|(_, child)| assert_strict(child));
}

fn mutated(samples: &[Value], rng: &mut Rng) -> Value {
    let mut value = rng.choice(samples).unwrap().clone();
    let mut donor = rng.choice(samples).unwrap().clone();
    let graft = somewhere(&mut donor, rng).take();
    match (somewhere(&mut value, rng), rng.u8(..4)) {
        (place, 0) => *place = graft,
        (Value::Object(members), 1) => drop(members.insert("extra".into(), graft)),
        (Value::Object(members), 2) => *members = std::mem::take(members).into_iter().rev().collect(),
        (Value::Object(members), _) => members.retain(|_, _| rng.bool()),
        (Value::Array(items), 1) => items.push(graft),
        (Value::Array(items), 2) => items.extend(items.clone()),
        (Value::String(text), 1) => text.push(rng.choice(['0', 'a', ' ', 'é']).unwrap()),
        (Value::String(text), 2) => drop(text.pop()),
        (place @ Value::Number(_), 1) => *place = json!(place.as_f64().unwrap() % 1e6),
        (place @ Value::Number(_), 2) => *place = json!(rng.i64(-300..300)),
        (place, _) => *place = rng.choice([json!(null), json!([place]), json!(place.to_string())]).unwrap(),
    }
    value
}

fn somewhere<'v>(value: &'v mut Value, rng: &mut Rng) -> &'v mut Value {
    let children =
        value.as_object().map(serde_json::Map::len).or(value.as_array().map(Vec::len)).unwrap_or(0);
    if children == 0 || rng.u8(..5) == 0 {
        return value;
    }
    let index = rng.usize(..children);
    match value {
        Value::Object(members) => somewhere(members.values_mut().nth(index).unwrap(), rng),
        _ => somewhere(&mut value[index], rng),
    }
}
