//! Schemas on which work that grows faster than the schema would not finish, or not fit in memory.

use contract_runtime::{
    Limits,
    schema::{Checker, InputSchema, OutputSchema},
};
use serde_json::{Map, Value, json};

use crate::{check, lines};

fn object(fields: usize, field: impl Fn(usize) -> Value) -> Value {
    let properties: Map<_, _> = (0..fields).map(|n| (format!("field{n}"), field(n))).collect();
    json!({"type": "object", "required": properties.keys().collect::<Vec<_>>(), "properties": properties})
}

#[test]
fn copies_of_a_large_pattern_are_compiled_and_counted_once() {
    let mut schema = object(1000, |_| json!({"$ref": "#/$defs/name"}));
    schema["$defs"] = json!({"name": {"type": "string", "pattern": r"^\p{L}{1,100}$"}});
    let schema = InputSchema::from_json(schema).unwrap();

    let mut sent: Map<_, _> = (0..1000).map(|n| (format!("field{n}"), json!("Zoë"))).collect();
    assert!(schema.parse::<Value>(&json!(sent).to_string(), &Limits::default()).is_ok());
    sent["field999"] = json!("R2D2");
    let refused = schema.parse::<Value>(&json!(sent).to_string(), &Limits::default()).unwrap_err();
    assert_eq!(refused.listed()[0].path(), "field999");
}

#[test]
fn patterns_that_are_too_large_together_are_refused_with_the_limit() {
    let different = object(1000, |n| json!({"pattern": format!(r"^\p{{L}}{{1,100}}{n}$")}));
    let many_classes = json!({"pattern": r"\p{L}".repeat(200_000)});
    let long = json!({"patternProperties": {"{".repeat(1 << 20): true}});
    for schema in [different, many_classes, long] {
        let error = Checker::new(&schema).unwrap_err().to_string();
        assert!(error.contains("the limit of 64 MiB"), "{error}");
    }
}

fn chain(links: usize, link: impl Fn(Value) -> Value, last: Value) -> Value {
    let to = |n: usize| json!({"$ref": format!("#/$defs/{n}")});
    let mut definitions: Map<_, _> = (0..links).map(|n| (n.to_string(), link(to(n + 1)))).collect();
    definitions.insert(links.to_string(), last);
    json!({"$ref": "#/$defs/0", "$defs": definitions})
}

#[test]
fn a_long_chain_of_references_compiles_or_names_its_limit() {
    let in_field = |next| json!({"type": "object", "properties": {"the_next_link_of_the_chain": next}});
    let schema = OutputSchema::from_json(chain(20_000, in_field, json!({}))).unwrap();
    assert!(schema.encode(&json!({"the_next_link_of_the_chain": {}}), &Limits::default()).is_ok());
    assert!(schema.encode(&json!({"the_next_link_of_the_chain": 1}), &Limits::default()).is_err());

    let misspelt = OutputSchema::from_json(chain(20_000, in_field, json!({"typo": 1}))).unwrap_err();
    assert!(misspelt.path().len() < 300 && misspelt.path().ends_with("of_the_chain"), "{misspelt}");

    let bare = OutputSchema::from_json(chain(20_000, |next| next, json!({}))).unwrap_err();
    assert!(bare.to_string().contains("more than 16 deep"), "{bare}");
}

#[test]
fn only_the_first_wrong_values_of_a_large_enum_get_a_suggestion() {
    let names: Vec<_> = (0..10_000).map(|n| format!("product-{n:05}")).collect();
    let wrong: Vec<_> = (0..50).map(|n| format!("Product_{:05}", 9999 - n)).collect();
    let problems = lines(check(&json!({"items": {"enum": names}}), &json!(wrong).to_string()));
    assert_eq!(problems.len(), 50);
    assert!(problems[0].ends_with(r#"did you mean "product-09999"?"#), "{}", problems[0]);
    assert!(problems[49].ends_with(r#" or 9986 more, got the string "Product_09950""#), "{}", problems[49]);
}

#[test]
fn missing_fields_past_those_that_are_listed_are_only_counted() {
    let empty_objects = json!(vec![json!({}); 100_000]).to_string();
    let problems = check(&json!({"items": object(10_000, |_| json!(true))}), &empty_objects).unwrap_err();
    assert_eq!(problems.total(), 1_000_000_000);
}
