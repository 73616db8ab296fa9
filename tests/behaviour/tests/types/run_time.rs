use contract_runtime::{Limits, schema::InputSchema};
use serde_json::{Map, Value, json};

use crate::{
    oracle::assert_exact,
    support::{closed, names},
};

fn holding(field: Value) -> Value {
    let mut schema = json!({"type": "object", "required": ["v"]});
    schema["properties"]["v"] = field;
    schema
}

#[track_caller]
fn strict(schema: Value) -> Value {
    let schema = InputSchema::from_json(schema).unwrap();
    assert_exact::<Value>(&schema, 0..1);
    schema.as_json().clone()
}

#[test]
fn an_optional_property_becomes_nullable_and_null_leaves_it_out() {
    let source = json!({"type": "object", "properties": {
        "text": {"type": "string"},
        "size": {"type": "number", "default": 2.5},
        "note": {"type": ["string", "null"]},
    }});
    assert_eq!(strict(source.clone())["required"], json!(["text", "size", "note"]));
    let schema = InputSchema::from_json(source).unwrap();
    let text = r#"{"text": null, "size": null, "note": null}"#;
    let filled = schema.canonical(text, &Limits::default()).unwrap();
    assert_eq!(
        schema.parse::<Value>(&filled, &Limits::default()).unwrap(),
        json!({"size": 2.5, "note": null})
    );
}

#[test]
fn a_bare_object_is_a_tool_without_parameters() {
    assert_eq!(strict(json!({"type": "object"})), closed(json!({})));
}

#[test]
fn draft_7_definitions_tuples_and_wrapped_references_work() {
    let schema = strict(json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Args",
        "definitions": {"a b/c": {"enum": ["x", "y"], "title": "Axis"}},
        "properties": {
            "axis": {"allOf": [{"$ref": "#/definitions/a%20b~1c"}], "description": "Which one."},
            "pair": {"type": "array", "items": [{"type": "boolean"}, {"type": "boolean"}], "additionalItems": false},
        },
        "required": ["axis", "pair"],
    }));
    let axis = json!({"type": "string", "description": "Which one.", "enum": ["x", "y"]});
    let pair = json!({"type": "array", "items": {"type": "boolean"}, "maxItems": 2});
    assert_eq!(schema, closed(json!({"axis": axis, "pair": pair})));
}

#[test]
fn all_of_joins_fields_and_keeps_the_tighter_bound() {
    let part = |name: &str, max| json!({"properties": {name: {"const": name}, "n": {"type": "number", "maximum": max}}, "required": [name, "n"]});
    let expected = json!({"a": names(&["a"]), "n": {"type": "number", "maximum": 3}, "b": names(&["b"])});
    assert_eq!(strict(json!({"allOf": [part("a", 9), part("b", 3)]})), closed(expected));
}

#[test]
fn a_root_that_is_a_recursive_reference_works() {
    let node = holding(json!({"type": "array", "items": {"$ref": "#/$defs/Node", "type": "object"}}));
    assert_eq!(strict(json!({"$ref": "#/$defs/Node", "$defs": {"Node": node}}))["type"], "object");
}

#[test]
fn one_of_works_when_its_branches_cannot_overlap() {
    let variant = |tag| holding(json!({"const": tag}));
    let schema = strict(holding(json!({"oneOf": [variant("a"), variant("b"), {"type": "string"}]})));
    assert_eq!(schema["properties"]["v"]["anyOf"].as_array().unwrap().len(), 3);
}

#[test]
fn markers_in_a_schema_have_no_effect() {
    let source = holding(json!({"type": ["number", "null"], "x-null-is-default": true, "default": 1}));
    let schema = InputSchema::from_json(source).unwrap();
    assert_eq!(schema.canonical(r#"{"v":null}"#, &Limits::default()).unwrap(), r#"{"v":null}"#);
}

#[test]
fn what_cannot_be_made_strict_is_refused_with_its_path() {
    for (field, path, words) in [
        (json!({"type": "object", "properties": {}, "additionalProperties": true}), "v", "open object"),
        (json!({"type": "object", "additionalProperties": {"type": "string"}}), "v", "open object"),
        (json!({"type": "object"}), "v", "open object"),
        (json!({}), "v", "give it a `type`"),
        (json!({"type": "array"}), "v[]", "give it a `type`"),
        (json!({"properties": {}, "required": ["a"]}), "v.a", "has no schema"),
        (json!({"oneOf": [{"type": "integer"}, {"type": "number"}]}), "v", "branches 1 and 2"),
        (json!({"type": "string", "not": {"const": "a"}}), "v", "`not`"),
        (json!({"type": "string", "maxLenght": 3}), "v", "`maxLenght`"),
        (json!({"type": "string", "maxLength": -1}), "v", "must be a count"),
        (json!({"type": "text"}), "v", "JSON type"),
        (json!({"type": "string", "nullable": true}), "v", "add \"null\""),
        (json!({"type": "string", "format": "colour"}), "v", "colour"),
        (json!({"type": "integer", "format": "int128"}), "v", "128-bit"),
        (json!({"enum": [[1]]}), "v", "describe the shape"),
        (json!({"$ref": "other.json#/a"}), "v", "leads nowhere"),
        (json!({"$ref": "#/$defs/Missing"}), "v", "leads nowhere"),
        (json!({"$ref": "#/properties/v"}), "v", "never ends"),
        (json!(false), "v", "no value"),
        (json!(3), "v", "an object or a boolean"),
    ] {
        let error = InputSchema::from_json(holding(field)).unwrap_err();
        assert!(error.path() == path && error.to_string().contains(words), "{words}: {error}");
    }
}

#[test]
fn references_that_multiply_or_never_end_are_refused() {
    let chain = |length: usize, link: fn(Value) -> Value| {
        let mut definitions: Map<_, _> = (0..length)
            .map(|n| (format!("d{n}"), link(json!({"$ref": format!("#/$defs/d{}", n + 1)}))))
            .collect();
        definitions.insert(format!("d{length}"), json!({"type": "boolean"}));
        let mut schema = holding(json!({"$ref": "#/$defs/d0"}));
        schema["$defs"] = definitions.into();
        InputSchema::from_json(schema).unwrap_err().to_string()
    };
    assert!(chain(40, |next| json!({"properties": {"a": next, "b": next}})).contains("8 MiB"));
    assert!(chain(40, |next| json!({"allOf": [next, next]})).contains("8 MiB"));
    assert!(chain(40, |next| json!({"anyOf": [next, next]})).contains("8 MiB"));
    assert!(chain(5000, |next| next).contains("too deeply"));
    assert!(chain(5000, holding).contains("too deeply"));

    let beside = holding(json!({"$ref": "#", "required": ["v"]}));
    assert!(InputSchema::from_json(beside).unwrap_err().to_string().contains("recursive `$ref`"));
}

#[test]
fn a_schema_that_nests_too_deeply_is_told_the_limit() {
    let endless = holding(json!({"$ref": "#", "required": ["v"]}));
    let refusal = InputSchema::from_json(endless).unwrap_err().to_string();
    assert!(refusal.contains("past 100 levels"), "{refusal}");
}
