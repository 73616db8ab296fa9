use contract_runtime::{Limits, schema::InputSchema};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{check, field, lines, parse};

#[test]
fn an_integer_is_known_by_its_value_not_its_spelling() {
    for (text, value) in
        [("250.0", 250), ("1e3", 1000), ("2.5E+2", 250), ("2500e-1", 250), ("-0", 0), ("0e99", 0)]
    {
        assert_eq!(field::<u32>(text), Ok(value), "{text}");
    }
    for text in ["2.5", "1e-1", "1.00000000000000000000001", "-1", "4294967296", "1e99999999999999999999"] {
        assert!(field::<u32>(text).is_err(), "{text}");
    }
}

#[test]
fn integers_are_exact_to_the_ends_of_their_types() {
    assert_eq!(field("9007199254740993"), Ok(9_007_199_254_740_993_u64));
    assert_eq!(field("9007199254740993.0"), Ok(9_007_199_254_740_993_u64));
    assert_eq!(field("1.8446744073709551615e19"), Ok(u64::MAX));
    assert_eq!(field(&i64::MIN.to_string()), Ok(i64::MIN));
    assert_eq!(field(&i128::MIN.to_string()), Ok(i128::MIN));
    assert_eq!(field(&i128::MAX.to_string()), Ok(i128::MAX));
    assert_eq!(field(&format!("{}.0", u128::MAX)), Ok(u128::MAX));
    assert_eq!(field("-1e30"), Ok(-(10_i128.pow(30))));

    assert!(field::<u64>("18446744073709551616").is_err());
    assert!(field::<i64>("-9223372036854775809").is_err());
    assert!(field::<i128>("170141183460469231731687303715884105728").is_err());
    assert!(field::<u128>("340282366920938463463374607431768211456").is_err());
}

#[test]
fn numbers_reach_the_content_that_serde_buffers() {
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Amounts {
        count: u32,
        id: u64,
        ratio: f64,
    }
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(tag = "kind")]
    enum Tagged {
        Some(Amounts),
        None,
    }
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Untagged {
        Name(String),
        Some(Amounts),
    }
    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Flattened {
        #[serde(flatten)]
        amounts: Amounts,
    }

    for (ratio, text) in
        [(0.1, "0.1"), (3.0, "3"), (1e20, "100000000000000000000"), (0.5, "0.50000000000000000001")]
    {
        let fields = format!(r#""count":250.0,"id":9007199254740993e0,"ratio":{text}"#);
        let amounts = || Amounts { count: 250, id: 9_007_199_254_740_993, ratio };
        assert_eq!(field(&format!(r#"{{{fields},"kind":"Some"}}"#)), Ok(Tagged::Some(amounts())));
        assert_eq!(field(&format!("{{{fields}}}")), Ok(Untagged::Some(amounts())));
        assert_eq!(parse(&format!("{{{fields}}}")), Ok(Flattened { amounts: amounts() }));
    }
}

#[test]
fn a_float_is_the_nearest_one_to_what_was_written() {
    let (schema, mut random) = (crate::schema::<crate::One<f64>>(), fastrand::Rng::with_seed(1));
    let mut digits = |most| (0..random.usize(1..most)).map(|_| random.digit(10)).collect::<String>();
    for round in 0..5000 {
        let exponent = if round % 2 == 0 { String::new() } else { format!("e-{}", digits(4)) };
        let text = format!("7{}.{}{exponent}", digits(12), digits(14));
        let parsed: crate::One<f64> =
            schema.parse(&format!(r#"{{"v":{text}}}"#), &Limits::default()).unwrap();
        assert_eq!(parsed.v.to_bits(), text.parse::<f64>().unwrap().to_bits(), "{text}");
    }
    let zeros = "0".repeat(700_000);
    assert_eq!(field(&format!("0.{zeros}15e700001")), Ok(1.5));
}

#[test]
fn a_float_that_would_be_infinite_is_refused() {
    assert_eq!(field("3.4028235e38"), Ok(f32::MAX));
    assert!(field::<f32>("3.5e38").is_err());
    assert!(field::<f32>(&format!("-1{}", "0".repeat(39))).is_err());
    assert_eq!(field("1.7976931348623157e308"), Ok(f64::MAX));
    assert_eq!(
        lines(field::<f64>("1e309")),
        ["`v`: the number is too large for a 64-bit float, which holds up to 1.79e308"]
    );
}

#[test]
fn rounding_never_carries_a_float_onto_an_excluded_bound() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Rates {
        #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
        wide: f64,
        #[schemars(extend("exclusiveMinimum" = 0, "exclusiveMaximum" = 1))]
        narrow: f32,
    }
    let rates = |wide, narrow| parse::<Rates>(&format!(r#"{{"wide":{wide},"narrow":{narrow}}}"#));

    let tiny = rates("1e-300", "1e-30").unwrap();
    assert!(tiny.wide > 0.0 && tiny.narrow > 0.0);
    for (wide, narrow) in
        [("1e-400", "0.5"), ("0.99999999999999999999", "0.5"), ("0.5", "1e-60"), ("0.5", "0.999999999")]
    {
        assert!(rates(wide, narrow).is_err(), "{wide}, {narrow}");
    }
}

#[test]
fn bounds_and_multiples_are_compared_as_decimals() {
    let cases = [
        (json!({"maximum": 9_007_199_254_740_992_u64}), "9007199254740992", "9007199254740993"),
        (json!({"minimum": 0.1}), "0.1", "0.09999999999999999999999"),
        (json!({"exclusiveMinimum": -1}), "-0.99999999999999999999", "-1.0"),
        (json!({"exclusiveMaximum": 3}), "2", "3"),
        (json!({"minimum": 1.5}), "2", "1"),
        (json!({"minimum": 0.1, "exclusiveMaximum": 0.3}), "0.10", "0.3"),
        (json!({"type": "integer", "minimum": 0.5}), "1.0", "1.5"),
        (json!({"minimum": 1e30}), "1e30", "999999999999999999"),
        (json!({"maximum": -1e30}), "-1e31", "-5"),
        (json!({"multipleOf": 0.01}), "19.99", "19.991"),
        (json!({"multipleOf": 0.1}), "0.3", "0.30000000000000004"),
        (json!({"multipleOf": 1024}), "1e400", "1e9"),
        (json!({"multipleOf": 3}), "3e999999999", "1e999999999"),
        (json!({"enum": [1, 2.5]}), "25e-1", "1.0000000000000000001"),
        (json!({"const": {"a": [1], "b": 2}}), r#"{"b":2.0,"a":[1e0]}"#, r#"{"a":[1],"b":3}"#),
        (json!({"uniqueItems": true}), "[9007199254740992,9007199254740993]", "[100,1e2]"),
    ];
    for (schema, accepted, refused) in cases {
        assert_eq!(check(&schema, accepted), Ok(()), "{schema}");
        assert!(check(&schema, refused).is_err(), "{schema}");
    }
}

#[test]
fn a_value_gets_each_number_whole_or_not_at_all() {
    let properties = json!({"id": {"type": "integer"}, "ratio": {"type": "number"}});
    let schema = InputSchema::from_json(
        json!({"type": "object", "properties": properties, "required": ["id", "ratio"]}),
    );
    let schema = schema.unwrap();
    let parse = |text| schema.parse::<Value>(text, &Limits::default());

    assert_eq!(
        parse(r#"{"id":1.8446744073709551615e19,"ratio":2.50}"#),
        Ok(json!({"id": u64::MAX, "ratio": 2.5}))
    );
    assert!(parse(r#"{"id":18446744073709551617,"ratio":1}"#).is_err());
}
