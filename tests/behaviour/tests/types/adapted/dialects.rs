//! What older drafts and schema generators write.

use serde_json::{Value, json};

use super::support::{adapted, one, received, v};

#[test]
fn each_spelling_keeps_its_meaning() {
    let tuple = json!({"type": "array", "items": [{"type": "integer"}], "additionalItems": false});
    let merged = json!({"allOf": [
        {"type": "object", "properties": {"a": {"type": "integer"}}},
        {"properties": {"b": {"type": "integer"}}, "required": ["a", "b"]},
    ]});
    let dependent = json!({"properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}, "dependencies": {"a": ["b"]}});
    for (schema, fits, breaks) in [
        (json!({"type": "integer", "minimum": 1, "exclusiveMinimum": true}), json!(2), json!(1)),
        (json!({"type": "integer", "maximum": 1, "exclusiveMaximum": false}), json!(1), json!(2)),
        (json!({"type": "integer", "divisibleBy": 2}), json!(4), json!(3)),
        (tuple, json!([1]), json!([1, 2])),
        (merged, json!({"a": 1, "b": 2}), json!({"a": 1, "b": null})),
        (dependent, json!({"a": 1, "b": 2}), json!({"a": 1, "b": null})),
        (json!({"type": "string", "enum": ["a"], "nullable": true}), json!(null), json!("b")),
        (json!({"allOf": [{"type": "string"}], "nullable": true}), json!(null), json!(1)),
        (json!({"type": "string", "nullable": false}), json!("a"), json!(null)),
        (json!({"type": "string", "format": "int64", "minimum": 1}), json!("0"), json!(1)),
        (json!({"anyOf": [{"not": {}}, {"type": "string"}]}), json!("a"), json!(1)),
        (
            json!({"properties": {"a": {"type": "integer", "required": true}}}),
            json!({"a": 1}),
            json!({"a": null}),
        ),
        (
            json!({"properties": {"a": {"type": "integer"}}, "required": null}),
            json!({"a": 1}),
            json!({"a": "1"}),
        ),
        (
            json!({"type": "array", "items": {"type": "integer"}, "contains": {"const": 1}}),
            json!([1]),
            json!([2]),
        ),
    ] {
        let adapted = one(schema.clone());
        assert_eq!((v(&adapted, fits.clone()), v(&adapted, breaks)), (Some(fits), None), "{schema}");
        assert!(adapted.unchecked().is_empty(), "{schema}");
    }
}

#[test]
fn a_reference_is_followed_however_it_is_written() {
    let count = |keyword: &str, name: &str| json!({keyword: name, "type": "integer", "minimum": 1});
    for (reference, place, target) in [
        ("#/definitions/a b", "definitions", count("title", "")),
        ("#/components/a%20b", "components", count("title", "")),
        ("Count", "$defs", count("$id", "Count")),
        ("#count", "$defs", count("$anchor", "count")),
        ("#count", "definitions", count("id", "#count")),
        ("https://example.com/tool#/$defs/a b", "$defs", count("title", "")),
    ] {
        let schema = adapted(json!({
            "$schema": "http://json-schema.org/draft-04/schema#",
            "$id": "https://example.com/tool",
            "properties": {"v": {"$ref": reference}},
            place: {"a b": target},
        }));
        assert_eq!((v(&schema, json!(1)), v(&schema, json!(0))), (Some(json!(1)), None), "{reference}");
    }
}

#[test]
fn a_required_name_without_a_property_can_be_sent() {
    let schema = adapted(json!({"properties": {"a": {"type": "integer"}}, "required": ["a", "b"]}));
    assert_eq!(received(&schema, json!({"a": 1, "b": "[2]"})), Ok(json!({"a": 1, "b": [2]})));
}

#[test]
fn a_malformed_or_unsupported_keyword_is_listed() {
    let anchored = |id: &str| json!({"$id": id, "$dynamicAnchor": "item", "type": "string"});
    for schema in [
        json!({"type": "int"}),
        json!("string"),
        json!({"type": "number", "minimum": "1"}),
        json!({"type": "object", "additionalProperties": ["a"]}),
        json!({"type": "object", "dependencies": "a"}),
        json!({"type": "integer", "extends": {"minimum": 1}}),
        json!({"disallow": "string"}),
        json!({"$ref": "a", "$dynamicRef": "#item", "$defs": {"a": anchored("a")}}),
        json!({"$dynamicRef": "#item", "$defs": {"a": anchored("a"), "b": anchored("b")}}),
    ] {
        let paths: Vec<Value> =
            one(schema.clone()).unchecked().iter().map(|rule| rule.path().into()).collect();
        assert_eq!(paths, ["v"], "{schema}");
    }
}
