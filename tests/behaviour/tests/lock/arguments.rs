use contract_runtime::{
    Limits,
    lock::{
        Impact::{Breaking, Compatible, ProseOnly},
        Lock,
    },
    schema::InputSchema,
    testing::sample_arguments,
};
use serde_json::{Value, json};

use crate::support::{lock, tool, worst};

fn holding(field: &Value) -> Value {
    json!({"type": "object", "properties": {"v": field}, "required": ["v"]})
}

fn taking(field: &Value) -> Lock {
    lock(tool("t", holding(field)))
}

fn variant(tag: &str, max: u8) -> Value {
    json!({"properties": {"kind": {"const": tag}, "n": {"type": "number", "maximum": max}}, "required": ["kind", "n"]})
}

/// A schema, a wider one, and the path of the difference.
fn widenings() -> Vec<(Value, Value, &'static str)> {
    let list = |items| json!({"type": "array", "items": items});
    let text = || json!({"type": "string"});
    let tree = |max| json!({"properties": {"n": {"type": "number", "maximum": max}, "more": list(json!({"$ref": "#"}))}, "required": ["n", "more"]});
    vec![
        (json!({"type": "integer", "maximum": 5}), json!({"type": "integer", "maximum": 6}), "v"),
        (json!({"type": "number", "exclusiveMinimum": 0}), json!({"type": "number", "minimum": 0}), "v"),
        (json!({"type": "integer", "maximum": u64::MAX - 1}), json!({"type": "integer"}), "v"),
        (json!({"type": "integer"}), json!({"type": "number"}), "v"),
        (json!({"type": "number", "multipleOf": 4}), json!({"type": "number", "multipleOf": 2}), "v"),
        (json!({"type": "string", "minLength": 1}), text(), "v"),
        (json!({"type": "string", "pattern": "^a"}), text(), "v"),
        (json!({"type": "string", "format": "ip"}), text(), "v"),
        (json!({"enum": ["a"]}), json!({"enum": ["b", "a"]}), "v"),
        (json!({"enum": ["a", "b"]}), text(), "v"),
        (text(), json!({"type": ["string", "null"]}), "v"),
        (json!({"type": "array", "items": text(), "uniqueItems": true}), list(text()), "v"),
        (list(json!({"type": "string", "maxLength": 2})), list(text()), "v[]"),
        (variant("a", 1), json!({"anyOf": [variant("b", 1), variant("a", 1)]}), "v"),
        (
            json!({"anyOf": [variant("a", 1), variant("b", 1)]}),
            json!({"anyOf": [variant("b", 2), variant("a", 1)]}),
            "v<b>.n",
        ),
        (tree(1), tree(2), "v.n"),
    ]
}

#[test]
fn widening_is_compatible_and_narrowing_breaks() {
    for (narrow, wide, path) in widenings() {
        let path = format!("arguments.{path}");
        assert_eq!(worst(&taking(&narrow), &taking(&wide)), (Compatible, path.clone()), "{narrow} to {wide}");
        assert_eq!(worst(&taking(&wide), &taking(&narrow)), (Breaking, path), "{wide} to {narrow}");
    }
}

#[test]
fn no_change_that_passes_refuses_an_old_call() {
    let schemas: Vec<_> = (widenings().into_iter().flat_map(|(narrow, wide, _)| [narrow, wide]))
        .map(|field| (InputSchema::from_json(holding(&field)).unwrap(), taking(&field)))
        .collect();
    let takes =
        |schema: &InputSchema, call: &Value| schema.canonical(&call.to_string(), &Limits::default()).is_ok();
    for (old, old_lock) in &schemas {
        let calls: Vec<_> = sample_arguments(old, 1).into_iter().filter(|call| takes(old, call)).collect();
        for (new, _) in schemas.iter().filter(|(_, new_lock)| old_lock.compare(new_lock).passes()) {
            assert!(calls.iter().all(|call| takes(new, call)), "{} to {}", old.as_json(), new.as_json());
        }
    }
}

#[test]
fn adding_or_removing_a_field_breaks_since_every_field_is_required() {
    let one = taking(&json!({"properties": {"a": {"type": "string"}}}));
    let two = taking(&json!({"properties": {"a": {"type": "string"}, "b": {"type": "string"}}}));
    assert_eq!(worst(&one, &two), (Breaking, "arguments.v.b".into()));
    assert_eq!(worst(&two, &one), (Breaking, "arguments.v.b".into()));
}

#[test]
fn a_new_meaning_for_null_breaks_but_a_first_one_does_not() {
    let field =
        |schema, required: &[&str]| taking(&json!({"properties": {"n": schema}, "required": required}));
    let default = |value| field(json!({"type": "number", "default": value}), &[]);
    assert_eq!(worst(&default(10), &default(20)), (Breaking, "arguments.v.n".into()));
    assert_eq!(worst(&field(json!({"type": ["number", "null"]}), &[]), &default(10)).0, Breaking);
    assert_eq!(worst(&field(json!({"type": "number"}), &["n"]), &default(10)).0, Compatible);
}

#[test]
fn another_pattern_breaks_in_both_directions() {
    let [a, b] = ["^a", "^b"].map(|pattern| taking(&json!({"type": "string", "pattern": pattern})));
    assert_eq!([worst(&a, &b).0, worst(&b, &a).0], [Breaking; 2]);
}

#[test]
fn a_description_is_prose_but_a_field_of_that_name_is_not() {
    let field =
        |kind, words| taking(&json!({"properties": {"description": {"type": kind, "description": words}}}));
    assert_eq!(
        worst(&field("string", "A"), &field("string", "B")),
        (ProseOnly, "arguments.v.description".into())
    );
    assert_eq!(worst(&field("string", "A"), &field("boolean", "A")).0, Breaking);
}
