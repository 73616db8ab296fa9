//! Random schemas that combine applicators, held against the `jsonschema` crate.
//!
//! The strict form merges `allOf` and what stands beside a `$ref`, and has no `not`. So a test that starts from a
//! strict schema never reaches the checker's own code for them. These tests give it each schema as it was written.

use contract_runtime::{
    Limits,
    schema::{Checker, InputSchema},
    testing::sample_arguments,
};
use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::oracle::validator;

const KEYS: [&str; 4] = ["a", "b", "ab", "c"];
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

#[test]
fn the_checker_gives_the_oracles_verdict() {
    // While this lives, the checkers below share its patterns, which are slow to compile in a debug build.
    let _patterns = Checker::new(&json!({"patternProperties": {"^a": true, "b$": true}})).unwrap();
    let (mut valid, mut invalid) = (0, 0);
    for seed in 0..5000 {
        let rng = &mut Rng::with_seed(seed);
        let mut source = schema(rng, 2, &["#/$defs/leaf", "#/$defs/branch"]);
        source["$defs"] = json!({"leaf": schema(rng, 0, &[]), "branch": schema(rng, 1, &["#/$defs/leaf"])});
        let (checker, oracle) = (Checker::new(&source).unwrap(), validator(&source));
        for _ in 0..12 {
            let value = value(rng, 2);
            let text = if rng.bool() { value.to_string() } else { format!("{value:#}") };
            let verdict = checker.check(&text, &Limits::default());
            assert_eq!(verdict.is_ok(), oracle.is_valid(&value), "seed {seed}: {value} against {source}");
            match verdict {
                Ok(()) => valid += 1,
                Err(problems) => {
                    // These are the words for a refusal whose cause the second, explaining walk did not find.
                    assert!(!problems.to_string().contains("forms that it may take"), "seed {seed}: {value}");
                    invalid += 1;
                }
            }
        }
    }
    assert!(valid > 15_000 && invalid > 15_000, "{valid} valid and {invalid} invalid values");
}

#[test]
fn the_function_gets_the_value_that_was_sent() {
    let limits = Limits::default();
    let mut reached = 0;
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let mut source = strict_object(rng, 2);
        source["$defs"] = json!({"count": {"type": "integer", "minimum": -2}, "word": {"type": "string"}});
        let Ok(strict) = InputSchema::from_json(source.clone()) else { continue };
        let (as_written, as_strict) = (validator(&source), validator(strict.as_json()));
        for sent in sample_arguments(&strict, seed).into_iter().take(40) {
            let text = sent.to_string();
            let got = strict.parse::<Value>(&text, &limits);
            assert_eq!(got.is_ok(), as_strict.is_valid(&sent), "seed {seed}: {sent} against {source}");
            let Ok(got) = got else { continue };
            reached += 1;
            assert!(as_written.is_valid(&got), "seed {seed}: {got} breaks {source}");
            assert!(is_as_sent(&got, &sent), "seed {seed}: {sent} became {got}");
            let canonical = strict.canonical(&text, &limits).unwrap();
            assert_eq!(strict.parse::<Value>(&canonical, &limits).unwrap(), got, "seed {seed}: {canonical}");
        }
    }
    assert!(reached > 2000, "only {reached} values reached the function");
}

/// Equal, but for the spelling of numbers and for each `null` that stood for leaving a property out.
fn is_as_sent(got: &Value, sent: &Value) -> bool {
    match (got, sent) {
        (Value::Object(got), Value::Object(sent)) => {
            got.keys().all(|key| sent.contains_key(key))
                && sent
                    .iter()
                    .all(|(key, sent)| got.get(key).map_or(sent.is_null(), |got| is_as_sent(got, sent)))
        }
        (Value::Array(got), Value::Array(sent)) => {
            got.len() == sent.len() && got.iter().zip(sent).all(|(got, sent)| is_as_sent(got, sent))
        }
        (Value::Number(got), Value::Number(sent)) if got.is_f64() || sent.is_f64() => {
            got.as_f64() == sent.as_f64()
        }
        _ => got == sent,
    }
}

/// One to three keywords of any kind side by side, whether or not they suit each other.
fn schema(rng: &mut Rng, depth: u8, targets: &[&str]) -> Value {
    let mut keywords = json!({});
    for _ in 0..rng.u8(1..4) {
        if depth > 0 && rng.u8(..3) > 0 {
            add_applicator(&mut keywords, rng, depth - 1, targets);
        } else {
            add_assertion(&mut keywords, rng);
        }
    }
    keywords
}

fn add_assertion(to: &mut Value, rng: &mut Rng) {
    let (keyword, value) = match rng.u8(..14) {
        0..=2 => ("type", json!(pick(rng, &TYPES))),
        3 => ("type", json!(rng.choose_multiple(TYPES, 3))),
        4 => ("enum", json!([value(rng, 0), value(rng, 1), [[[0]]]])),
        5 => ("const", value(rng, 1)),
        6 | 7 => (pick(rng, &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]), number(rng)),
        8 => ("multipleOf", json!(pick(rng, &[0.5, 1.0, 2.0, 3.0]))),
        9 => {
            let counts = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
            (pick(rng, &counts), json!(rng.u8(..3)))
        }
        10 => ("pattern", json!(pick(rng, &["^a", "b$"]))),
        11 => ("uniqueItems", json!(true)),
        12 => ("required", json!([pick(rng, &KEYS)])),
        _ => ("dependentRequired", json!({pick(rng, &KEYS): [pick(rng, &KEYS)]})),
    };
    to[keyword] = value;
}

fn add_applicator(to: &mut Value, rng: &mut Rng, depth: u8, targets: &[&str]) {
    let inner =
        |rng: &mut Rng| if rng.u8(..8) == 0 { json!(rng.bool()) } else { schema(rng, depth, targets) };
    match rng.u8(..16) {
        0..=3 => to[pick(rng, &["allOf", "anyOf", "oneOf"])] = json!([inner(rng), inner(rng)]),
        4 | 5 => to["$ref"] = json!(pick(rng, targets)),
        6 | 7 => to["not"] = inner(rng),
        8 => (to["if"], to["then"], to["else"]) = (inner(rng), inner(rng), inner(rng)),
        9 => to["properties"] = json!({"a": inner(rng), pick(rng, &KEYS): inner(rng)}),
        10 => to["patternProperties"] = json!({"^a": inner(rng), "b$": inner(rng)}),
        11 => to["dependentSchemas"] = json!({pick(rng, &KEYS): inner(rng)}),
        12 => to["prefixItems"] = json!([inner(rng)]),
        13 => {
            to["contains"] = inner(rng);
            to[pick(rng, &["minContains", "maxContains"])] = json!(rng.u8(..3));
        }
        14 => to[pick(rng, &["items", "additionalProperties", "propertyNames"])] = inner(rng),
        _ => to[pick(rng, &["unevaluatedProperties", "unevaluatedItems"])] = inner(rng),
    }
}

fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 6 } else { 10 }) {
        0 => json!(pick(rng, &[None, Some(false), Some(true)])),
        1..=3 => number(rng),
        4 | 5 => json!(pick(rng, &["", "a", "b", "ab", "é", "a\nb", "42"])),
        6 | 7 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => {
            let members = (0..rng.u8(..4)).map(|_| (pick(rng, &KEYS).to_owned(), value(rng, depth - 1)));
            members.collect::<Map<_, _>>().into()
        }
    }
}

/// Of each kind that the checker has a path for: small and large integers, `2.0`, fractions and exponents.
fn number(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0..=3 => json!(rng.i8(-3..5)),
        4..=6 => json!(f64::from(rng.i8(-6..10)) / 2.0),
        _ => pick(rng, &[&json!(42), &json!(3_000_000_000_000_000_u64), &json!(-1e-7)]).clone(),
    }
}

fn strict_object(rng: &mut Rng, depth: u8) -> Value {
    let names = rng.choose_multiple(KEYS, 2);
    let properties: Map<_, _> = names.iter().map(|&name| (name.into(), strict_schema(rng, depth))).collect();
    json!({"type": "object", "properties": properties, "required": names[..rng.usize(..3)]})
}

/// The combinations that the strict form merges.
fn strict_schema(rng: &mut Rng, depth: u8) -> Value {
    let bound = rng.i8(-1..9);
    match rng.u8(..if depth == 0 { 6 } else { 10 }) {
        0 => json!({"$ref": "#/$defs/count", pick(rng, &["maximum", "exclusiveMinimum"]): bound}),
        1 => json!({"$ref": "#/$defs/word", "maxLength": rng.u8(..4)}),
        2 => json!({"allOf": [{"type": ["string", "number"]}, {"type": pick(rng, &["string", "integer"])}]}),
        3 => json!({"type": pick(rng, &["integer", "number"]), "not": {"const": 0}, "maximum": bound}),
        4 => json!({"type": "number", "oneOf": [{"maximum": bound}, {"minimum": bound + 2}]}),
        5 => json!({"anyOf": [{"$ref": "#/$defs/count"}, {"type": "null"}], "multipleOf": 2}),
        6 => json!({"type": "array", "items": strict_schema(rng, depth - 1)}),
        7 => json!({"anyOf": [strict_schema(rng, depth - 1), strict_object(rng, depth - 1)]}),
        8 => json!({"allOf": [strict_object(rng, depth - 1), {"properties": {"z": strict_schema(rng, 0)}}]}),
        _ => strict_object(rng, depth - 1),
    }
}

fn pick<T: Copy>(rng: &mut Rng, among: &[T]) -> T {
    among[rng.usize(..among.len())]
}
