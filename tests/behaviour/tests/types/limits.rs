//! A schema that would take more than linear time to build is refused, with the limit named.

use std::{borrow::Cow, collections::BTreeMap};

use contract_runtime::schema::InputSchema;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Map, Value, json};

use crate::support::{assert_refused, closed};

fn named(count: usize, schema: impl Fn(usize) -> Value) -> Value {
    (0..count).map(|n| (format!("p{n}"), schema(n))).collect::<Map<_, _>>().into()
}

fn to(n: usize) -> Value {
    json!({"$ref": format!("#/$defs/p{n}")})
}

#[test]
fn too_many_recursive_types() {
    let lists = named(4097, |n| json!({"type": "array", "items": to(n)}));
    let error = InputSchema::from_json(json!({"properties": named(4097, to), "$defs": lists})).unwrap_err();
    assert!(error.to_string().contains("the limit of 4096 recursive types"), "{error}");
}

#[test]
fn too_many_references_to_a_wide_recursive_union() {
    let branches: Vec<_> =
        (0..2000).map(|n| json!({"const": n})).chain([json!({"type": "array", "items": to(0)})]).collect();
    let schema = json!({"properties": named(2000, |_| to(0)), "$defs": {"p0": {"anyOf": branches}}});
    let error = InputSchema::from_json(schema).unwrap_err();
    assert!(error.to_string().contains("over 4000000 alternatives"), "{error}");
}

#[test]
fn too_many_fields_behind_serdes_buffer() {
    #[derive(Deserialize)]
    struct Wide(BTreeMap<String, Option<IgnoredAny>>);

    impl JsonSchema for Wide {
        fn schema_name() -> Cow<'static, str> {
            "Wide".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            closed(named(1300, |_| json!({"type": "boolean"}))).try_into().unwrap()
        }
    }
    #[derive(Deserialize, JsonSchema)]
    struct Outer {
        #[serde(flatten)]
        wide: Wide,
    }
    let error = InputSchema::of::<Outer>().unwrap_err();
    assert!(error.to_string().contains("over 5000000 made-up values"), "{error}");
}

#[test]
fn too_many_recursive_untagged_variants() {
    #[derive(Debug, Deserialize)]
    struct Term(IgnoredAny);

    impl JsonSchema for Term {
        fn schema_name() -> Cow<'static, str> {
            "Term".into()
        }

        fn json_schema(generator: &mut SchemaGenerator) -> Schema {
            let again = generator.subschema_for::<Self>();
            let variants: Vec<_> = (0..1500).map(|n| closed(json!({format!("p{n}"): again}))).collect();
            json_schema!({"anyOf": variants})
        }
    }
    assert_refused::<Term>("", "over 10000000 steps");
}

#[test]
fn many_large_patterns_are_refused_before_any_is_compiled() {
    let text = |pattern: String| json!({"type": "string", "pattern": pattern});
    // Compiling would stop at the first, whose look-ahead is refused for another reason.
    let patterns =
        named(1000, |n| text(if n == 0 { "(?=a)".into() } else { format!(r"^\p{{L}}{{1,100}}{n}$") }));
    for build in [InputSchema::from_json, InputSchema::adapted_from_json] {
        let error = build(json!({"properties": patterns})).unwrap_err();
        assert!(error.to_string().contains("the limit of 64 MiB"), "{error}");
    }

    let each_too_large = named(20, |n| text(format!(r"^\p{{L}}{{1,9999}}{n}$")));
    assert_eq!(
        InputSchema::adapted_from_json(json!({"properties": each_too_large})).unwrap().unchecked().len(),
        20
    );
}

#[test]
fn a_large_definition_is_not_described_again_for_each_of_many_uses() {
    let large = json!({"type": "object", "properties": named(300, |_| json!({"type": "string"}))});
    let uses =
        named(1500, |_| json!({"type": "object", "properties": {"a": to(0)}, "additionalProperties": true}));
    let schema = InputSchema::adapted_from_json(json!({"properties": uses, "$defs": {"p0": large}})).unwrap();
    let told = |name: &str| schema.as_json()["properties"][name]["description"].as_str().unwrap();
    assert!(told("p0").contains("$defs\":") && !told("p1499").contains("$defs\":"));
}

#[test]
fn a_large_rule_costs_its_size_at_each_use() {
    let ruled = json!({"type": "integer", "not": {"enum": (0..20_000).collect::<Vec<_>>()}});
    let error =
        InputSchema::adapted_from_json(json!({"properties": named(100, |_| to(0)), "$defs": {"p0": ruled}}));
    assert!(error.unwrap_err().to_string().contains("over 8 MiB"));
}
