//! Inputs on which exponential or quadratic work would never finish.

use std::collections::BTreeSet;

use contract_runtime::Limits;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{One, check, field, schema};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Expression {
    Abs {
        of: Box<Expression>,
    },
    Negate {
        of: Box<Expression>,
    },
    Round {
        of: Box<Expression>,
    },
    Literal {
        #[serde(default)]
        value: u8,
    },
}

fn tag_last(depth: usize, tag: &str, value: &str) -> String {
    let leaf = format!(r#"{{"value":{value},"op":"Literal"}}"#);
    r#"{"of":"#.repeat(depth) + &leaf + &format!(r#","op":"{tag}"}}"#).repeat(depth)
}

fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(","))
}

#[test]
fn nested_unions_with_the_tag_last_are_accepted_explained_and_repaired() {
    let wrapped =
        |value| (0..60).fold(Expression::Literal { value }, |of, _| Expression::Round { of: of.into() });
    assert_eq!(field(&tag_last(60, "Round", "7")), Ok(wrapped(7)));
    assert_eq!(field(&tag_last(60, "Round", "null")), Ok(wrapped(0)));

    let problems = field::<Expression>(&tag_last(60, "Round", "-1")).unwrap_err();
    assert_eq!(problems.total(), 1);
    assert!(problems.listed()[0].path().ends_with(".of.value"), "{problems}");
    assert!(field::<Expression>(&tag_last(60, "Round", "oops")).is_err());
    assert!(field::<Expression>(&tag_last(70, "Round", "7")).is_err());

    let (schema, limits) = (schema::<One<Expression>>(), Limits::default());
    let (text, _) =
        schema.coerce(&format!(r#"{{"v":{}}}"#, tag_last(60, "ROUND", r#""7""#)), &limits).unwrap();
    assert_eq!(schema.parse(&text, &limits), Ok(One { v: wrapped(7) }));
}

#[test]
fn the_deepest_value_allowed_fits_a_small_stack() {
    let limits = Limits::default().with_depth(Limits::MAX_DEPTH);
    let schema = schema::<One<Expression>>();
    let text = |value| format!(r#"{{"v":{}}}"#, tag_last(Limits::MAX_DEPTH - 2, "Round", value));
    let work = || {
        assert!(schema.parse::<One<Expression>>(&text("7"), &limits).is_ok());
        assert!(schema.canonical(&text("7"), &limits).is_ok());
        assert!(schema.canonical(&text("-1"), &limits).is_err());
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(1 << 20).spawn_scoped(scope, work).unwrap().join().unwrap();
    });
}

#[test]
fn schemas_that_visit_a_value_twice_at_every_level_stay_linear() {
    let child = json!({"properties": {"a": {"$ref": "#"}}});
    let schemas = [
        json!({"type": "object", "allOf": [child, child]}),
        json!({"type": "object", "oneOf": [child, {"allOf": [child, false]}]}),
        json!({"type": "object", "if": child, "then": child, "else": child}),
        json!({"type": "object", "anyOf": [child, child], "unevaluatedProperties": false}),
        json!({"type": "object", "properties": {"a": {"$ref": "#"}}, "patternProperties": {"a": {"$ref": "#"}}}),
    ];
    let nested = |leaf| r#"{"a":"#.repeat(60) + leaf + &"}".repeat(60);
    for schema in schemas {
        assert_eq!(check(&schema, &nested("{}")), Ok(()), "{schema}");
        assert!(check(&schema, &nested("1")).unwrap_err().total() <= 2, "{schema}");
    }
    let arrays = json!({"items": {"$ref": "#"}, "contains": {"$ref": "#"}, "maximum": 1});
    assert_eq!(check(&arrays, &("[".repeat(60) + "1" + &"]".repeat(60))), Ok(()));
    assert!(check(&arrays, &("[".repeat(60) + "2" + &"]".repeat(60))).is_err());
}

#[test]
fn large_sets_and_maps_are_compared_by_hash_or_order() {
    assert_eq!(field::<BTreeSet<u32>>(&list((0..140_000).map(|n| n.to_string()))).unwrap().len(), 140_000);
    assert_eq!(field::<BTreeSet<u32>>(&list((0..140_000).map(|_| "1".into()))).unwrap_err().total(), 139_999);

    let padded = format!("[1.{}{}]", "0".repeat(500_000), ",1".repeat(100_000));
    assert_eq!(field::<BTreeSet<u32>>(&padded).unwrap_err().total(), 100_000);

    let sets = json!({"uniqueItems": true, "items": {"$ref": "#"}});
    let objects = list((0..40_000).map(|n| format!(r#"{{"a":{n},"b":{}}}"#, 40_000 - n)));
    assert_eq!(check(&sets, &("[0,".repeat(60) + &objects + &"]".repeat(60))), Ok(()));

    let map: Map<_, _> = (0..90_000).map(|n| (n.to_string(), json!(0))).collect();
    assert_eq!(
        check(&json!({"additionalProperties": {"type": "integer"}}), &Value::from(map).to_string()),
        Ok(())
    );
}

#[test]
fn thousands_of_faults_are_counted_or_repaired() {
    let text = format!(r#"{{"v":{}}}"#, list((0..100_000).map(|_| r#""1""#.into())));
    let (schema, limits) = (schema::<One<Vec<Option<u8>>>>(), Limits::default());
    let problems = schema.parse::<Value>(&text, &limits).unwrap_err();
    assert_eq!(problems.total(), 100_000);
    assert!(problems.to_string().len() <= 2048);

    let (repaired, coercions) = schema.coerce(&text, &limits).unwrap();
    assert_eq!(schema.parse(&repaired, &limits), Ok(One { v: vec![Some(1_u8); 100_000] }));
    assert_eq!(coercions.len(), 1000);
}

#[test]
fn patterns_do_not_backtrack_and_long_numbers_need_no_big_arithmetic() {
    assert!(check(&json!({"pattern": "^(a+)+$"}), &format!("\"{}b\"", "a".repeat(200_000))).is_err());
    assert_eq!(check(&json!({"multipleOf": 7, "minimum": 0}), &"7".repeat(1_000_000)), Ok(()));
}
