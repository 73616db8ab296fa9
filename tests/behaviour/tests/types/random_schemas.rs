//! Random run-time schemas: the parser equals the strict schema, and the strict schema never loosens its source.

use contract_runtime::schema::InputSchema;
use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::oracle::{assert_exact_with, validator};

#[test]
fn what_reaches_the_function_satisfies_the_schema_as_it_was_written() {
    let mut accepted = 0;
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let shared = schema(rng, 1, &[]);
        let mut source = object(rng, 2, &["#", "#/$defs/shared"]);
        source["$defs"] = json!({"shared": shared});
        let Ok(strict) = InputSchema::from_json(source.clone()) else { continue };
        accepted += 1;
        let original = validator(&source);
        assert_exact_with(&strict, seed..seed + 1, |arguments: Value| {
            assert!(original.is_valid(&arguments), "seed {seed}: {arguments} breaks {source}");
        });
    }
    assert!(accepted > 100, "only {accepted} schemas were accepted");
}

fn schema(rng: &mut Rng, depth: u8, targets: &[&str]) -> Value {
    let branches = |rng: &mut Rng| [(); 2].map(|()| schema(rng, depth - 1, targets));
    match rng.u8(..if depth == 0 { 6 } else { 14 }) {
        0 => {
            json!({"type": rng.choice([json!("boolean"), json!(["boolean", "null"]), json!(["string", "integer"])])})
        }
        1 => {
            json!({"enum": rng.choose_multiple([json!("a"), json!("b"), json!(1), json!(2.5), json!(null), json!(true)], 3)})
        }
        2 | 3 => {
            let low = rng.i32(-9..9);
            let limits = [
                (*rng.choice(&["minimum", "exclusiveMinimum"]).unwrap(), json!(low)),
                (*rng.choice(&["maximum", "exclusiveMaximum"]).unwrap(), json!(low + rng.i32(4..99))),
                ("multipleOf", json!(rng.u8(1..4))),
            ];
            with_some(json!({"type": rng.choice(["integer", "number"])}), limits, rng)
        }
        4 => {
            let pattern = rng.choice([r"^[a-c]+$", r"\d", "^(ab|c)*$"]);
            let limits = [
                ("minLength", json!(rng.u8(..3))),
                ("maxLength", json!(rng.u8(3..9))),
                ("pattern", json!(pattern)),
            ];
            with_some(json!({"type": "string"}), limits, rng)
        }
        5 => {
            let formats =
                ["date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"];
            json!({"type": "string", "format": rng.choice(formats)})
        }
        6 | 7 => object(rng, depth - 1, targets),
        8 | 9 => {
            let limits = [
                ("minItems", json!(rng.u8(..2))),
                ("maxItems", json!(rng.u8(2..4))),
                ("uniqueItems", json!(true)),
            ];
            with_some(json!({"type": "array", "items": schema(rng, depth - 1, targets)}), limits, rng)
        }
        10 => json!({"anyOf": branches(rng)}),
        11 => json!({"oneOf": branches(rng)}),
        12 => json!({"allOf": [object(rng, 0, targets), {"properties": {"z": schema(rng, 0, targets)}}]}),
        _ => match rng.choice(targets) {
            Some(target) => json!({"type": "array", "items": {"$ref": target}}),
            None => json!({"const": "fixed"}),
        },
    }
}

fn object(rng: &mut Rng, depth: u8, targets: &[&str]) -> Value {
    let count = rng.usize(1..4);
    let names = rng.choose_multiple(["a", "b", "type", "description"], count);
    let properties: Map<_, _> =
        names.iter().map(|name| ((*name).into(), schema(rng, depth, targets))).collect();
    let required: Vec<_> = names.into_iter().filter(|_| rng.bool()).collect();
    let object = json!({"type": "object", "properties": properties, "required": required});
    with_some(object, [("additionalProperties", json!(false))], rng)
}

fn with_some<const N: usize>(mut schema: Value, keywords: [(&str, Value); N], rng: &mut Rng) -> Value {
    for (keyword, value) in keywords.into_iter().filter(|_| rng.bool()) {
        schema[keyword] = value;
    }
    schema
}
