//! Whole schemas in the manner of the generators that other servers use.

use contract_runtime::{Provider, Toolbox, lock::Lock, testing::assert_contracts};
use serde_json::{Value, json};

use super::support::{adapted, echo, one, reached, received, v};

/// It builds, exports, locks and passes the contract test, and `sent` reaches the handler as `expected`.
#[track_caller]
#[expect(clippy::needless_pass_by_value, reason = "callers write the values in place")]
fn assert_works(schema: Value, sent: Value, expected: Value) {
    let toolbox = Toolbox::builder().tools(echo(schema.clone()).adapt()).build().unwrap();
    for &provider in Provider::ALL {
        toolbox.export(provider).unwrap();
    }
    let lock = Lock::of(&toolbox);
    assert!(lock.to_string().parse::<Lock>().unwrap().compare(&lock).is_unchanged());
    assert_contracts(&toolbox);

    let input = toolbox.contract("echo").unwrap().input_schema();
    assert_eq!(received(input, sent), Ok(expected), "{}", input.as_json());
    // The oracle reads neither OpenAPI nor a rule that is listed as unchecked as we do.
    if input.unchecked().is_empty() && !schema.to_string().contains("nullable") {
        let oracle = jsonschema::validator_for(&schema).unwrap();
        for arguments in reached(input, 0) {
            assert!(oracle.is_valid(&arguments), "{arguments}");
        }
    }
}

#[test]
fn pydantic() {
    let pet = |kind: &str, field: &str| {
        json!({"type": "object", "title": kind, "required": [field], "properties": {
            "kind": {"const": kind, "default": kind, "type": "string"}, field: {"type": "integer"},
        }})
    };
    let optional = |schema: Value| json!({"anyOf": [schema, {"type": "null"}], "default": null});
    assert_works(
        json!({
            "type": "object",
            "title": "adoptArguments",
            "$defs": {"Cat": pet("cat", "lives"), "Dog": pet("dog", "tricks"), "Size": {"enum": ["s", "l"], "type": "string"}},
            "required": ["pet", "pair"],
            "properties": {
                "pet": {
                    "oneOf": [{"$ref": "#/$defs/Cat"}, {"$ref": "#/$defs/Dog"}],
                    "discriminator": {"propertyName": "kind", "mapping": {"cat": "#/$defs/Cat", "dog": "#/$defs/Dog"}},
                },
                "pair": {"type": "array", "prefixItems": [{"type": "string"}, {"type": "integer"}], "minItems": 2, "maxItems": 2},
                "size": {"$ref": "#/$defs/Size", "default": "s"},
                "kwargs": optional(json!({"type": "object", "additionalProperties": true})),
                "by_size": optional(json!({
                    "type": "object", "propertyNames": {"$ref": "#/$defs/Size"}, "additionalProperties": {"type": "number"},
                })),
                "tags": {"type": "array", "items": {}, "uniqueItems": true, "default": []},
            },
        }),
        json!({
            "pet": {"kind": null, "tricks": 2}, "pair": r#"["a", 1]"#, "size": null, "kwargs": null,
            "by_size": [{"key": "l", "value": 1.5}], "tags": null,
        }),
        json!({"pet": {"kind": "dog", "tricks": 2}, "pair": ["a", 1], "by_size": {"l": 1.5}}),
    );
    assert_works(
        json!({"type": "object", "required": ["price", "file"], "properties": {
            "price": {"anyOf": [{"type": "number", "minimum": 0.0}, {"type": "string", "pattern": r"^(?!^[-+.]*$)[+-]?\d*\.?\d*$"}]},
            "file": {"type": "string", "format": "path"},
        }}),
        json!({"price": "1.50", "file": "a.txt"}),
        json!({"price": "1.50", "file": "a.txt"}),
    );
}

#[test]
fn zod() {
    assert_works(
        json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "type": "object",
            "additionalProperties": false,
            "required": ["from", "to"],
            "properties": {
                "from": {"type": "object", "properties": {"x": {"type": "integer", "maximum": 9_007_199_254_740_991_u64}}},
                "to": {"$ref": "#/properties/from", "description": "The end."},
                "scalar": {"type": ["string", "number", "boolean", "null"]},
                "maybe": {"anyOf": [{"anyOf": [{"not": {}}, {"type": "string"}]}, {"type": "null"}]},
                "record": {"type": "object", "propertyNames": {"type": "string"}, "additionalProperties": {}},
                "both": {"allOf": [
                    {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"]},
                    {"type": "object", "additionalProperties": {"type": "string"}},
                ]},
                "never": {"not": {}},
            },
        }),
        json!({
            "from": {"x": 1}, "to": {"x": null}, "scalar": {"clear": true}, "maybe": null, "record": r#"{"a": 1}"#,
            "both": r#"{"a": "1", "b": "2"}"#,
        }),
        json!({"from": {"x": 1}, "to": {}, "scalar": null, "record": {"a": 1}, "both": {"a": "1", "b": "2"}}),
    );
}

#[test]
fn go() {
    assert_works(
        json!({
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "$id": "https://example.com/pkg/args",
            "$ref": "#/$defs/Args",
            "$defs": {"Args": {"type": "object", "additionalProperties": {"not": {}}, "required": ["ids"], "properties": {
                "ids": {"type": ["null", "array"], "items": {"type": "integer"}},
                "raw": true,
                "data": {"type": "string", "contentEncoding": "base64"},
                "by_id": {"type": "object", "patternProperties": {"^[0-9]+$": {"type": "boolean"}}, "additionalProperties": false},
                "empty": {"type": "object", "properties": {}, "additionalProperties": false},
                "next": {"$ref": "#/$defs/Args"},
            }}},
        }),
        json!({"ids": null, "raw": "null", "data": null, "by_id": [{"key": "7", "value": true}], "empty": {}, "next": r#"{"ids": []}"#}),
        json!({"ids": null, "raw": null, "by_id": {"7": true}, "empty": {}, "next": {"ids": []}}),
    );
}

#[test]
fn open_api() {
    assert_works(
        json!({
            "type": "object",
            "components": {"schemas": {"Base": {"type": "object", "xml": {"name": "base"}, "properties": {
                "id": {"type": "integer", "format": "int64", "readOnly": true, "example": 7},
            }}}},
            "properties": {
                "owner": {"nullable": true, "allOf": [{"$ref": "#/components/schemas/Base"}]},
                "state": {"type": "string", "enum": ["open", "closed"], "nullable": true},
                "metadata": {"anyOf": [{"type": "object", "additionalProperties": {"type": "string"}}, {"type": "string", "enum": [""]}]},
                "rate": {"type": "number", "format": "decimal", "minimum": 0, "exclusiveMinimum": true},
                "name": {"type": "STRING"},
            },
        }),
        json!({"owner": {"id": 7}, "state": {"clear": true}, "metadata": "", "rate": 0.5, "name": "Ada"}),
        json!({"owner": {"id": 7}, "state": null, "metadata": "", "rate": 0.5, "name": "Ada"}),
    );
}

#[test]
fn open_api_inheritance() {
    let to = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});
    let child = |field: &str| json!({"allOf": [to("Pet"), {"properties": {field: {"type": "integer"}}}]});
    let source = json!({"required": ["v"], "properties": {"v": to("Pet")}, "components": {"schemas": {
        "Pet": {
            "type": "object",
            "required": ["kind"],
            "properties": {"kind": {"type": "string"}, "name": {"type": "string", "maxLength": 3}},
            "oneOf": [to("Cat"), to("Dog")],
            "discriminator": {"propertyName": "kind", "mapping": {"cat": "#/components/schemas/Cat"}},
        },
        "Cat": child("lives"),
        "Dog": child("tricks"),
    }}});
    let schema = adapted(source.clone());
    for pet in [
        json!({"kind": "cat", "name": "Tom", "lives": 9}),
        json!({"kind": "Dog", "name": "Rex", "tricks": 2}),
    ] {
        assert_eq!(v(&schema, pet.clone()), Some(pet));
    }
    assert_eq!(v(&schema, json!({"kind": "Dog", "name": null, "lives": 9})), None);
    assert_eq!(v(&schema, json!({"kind": "cat", "name": "Felix", "lives": 9})), None);
    assert_eq!(schema.unchecked(), []);
    assert_contracts(&Toolbox::builder().tools(echo(source).adapt()).build().unwrap());
}

#[test]
fn php() {
    let schema = adapted(json!({"type": "object", "required": [], "properties": {
        "any": [],
        "open": {"type": "object", "properties": [], "additionalProperties": []},
        "list": {"type": "array", "items": []},
    }}));
    let sent = json!({"any": "1", "open": r#"{"a": 2}"#, "list": ["3"]});
    assert_eq!(received(&schema, sent), Ok(json!({"any": 1, "open": {"a": 2}, "list": [3]})));
    assert_eq!(schema.unchecked(), []);
    for empty in [json!([]), json!({"type": "object", "properties": [], "additionalProperties": []})] {
        let schema = adapted(empty);
        assert_eq!((received(&schema, json!({})), schema.unchecked()), (Ok(json!({})), &[][..]));
    }
}

#[test]
fn a_root_that_is_only_a_map_takes_its_entries() {
    let map = json!({"type": "object", "additionalProperties": {"type": "integer"}, "minProperties": 1});
    let entry = json!({"key": "a", "value": 1});
    assert_works(map.clone(), json!({"entries": [entry]}), json!({"a": 1}));
    assert_works(
        json!({"$ref": "#/$defs/M", "$defs": {"M": map}}),
        json!({"entries": [entry]}),
        json!({"a": 1}),
    );
    for refused in [json!({}), json!({"a": 1}), json!({"entries": []}), json!({"entries": [entry, entry]})] {
        assert!(received(&adapted(map.clone()), refused).is_err());
    }
    // This is how many servers say that a tool has no parameters.
    assert_works(json!({"type": "object", "additionalProperties": true}), json!({}), json!({}));
}

#[test]
fn a_condition_that_cannot_be_checked_refuses_nothing() {
    let secret = json!({"pattern": "^(?=x)"});
    for condition in [
        json!({"not": secret}),
        json!({"not": {"$ref": "#/properties/v/$defs/Secret"}, "$defs": {"Secret": secret}}),
        json!({"if": secret, "then": {"minLength": 9}}),
    ] {
        let mut text = condition.clone();
        (text["type"], text["maxLength"]) = ("string".into(), 20.into());
        let schema = one(text);
        assert_eq!(
            (v(&schema, json!("a")), v(&schema, json!("a".repeat(21)))),
            (Some(json!("a")), None),
            "{condition}"
        );
        assert_eq!(schema.unchecked().len(), 2, "the pattern and the condition in {condition}");
        assert!(schema.as_json().to_string().contains("(?=x)"), "{condition}");
    }
}

#[test]
fn a_keyword_that_rests_on_an_unchecked_rule_is_loosened_and_listed() {
    let starts = |letter: &str| json!({"type": "string", "pattern": format!("^(?={letter})")});
    let elsewhere = json!({"$ref": "other.json"});
    let far: Vec<_> = (0..300).map(|n| json!({"const": n})).chain([starts("b")]).collect();
    for (keyword, source, sent, expected) in [
        ("oneOf", json!({"oneOf": [starts("a"), starts("b")]}), json!("a"), json!("a")),
        (
            "oneOf",
            json!({"anyOf": [{"type": "string"}], "oneOf": [{"$ref": "#/properties/v/$defs/A"}, {"minLength": 1}], "$defs": {"A": starts("b")}}),
            json!("a"),
            json!("a"),
        ),
        ("not", json!({"type": "string", "not": {"anyOf": far}}), json!("a"), json!("a")),
        ("not", json!({"type": "string", "not": {"anyOf": ["no schema"]}}), json!("a"), json!("a")),
        (
            "maxContains",
            json!({"type": "array", "items": {"type": "string"}, "contains": starts("a"), "maxContains": 1}),
            json!(["a", "b"]),
            json!(["a", "b"]),
        ),
        (
            "unevaluatedProperties",
            json!({"type": "object", "allOf": [elsewhere], "unevaluatedProperties": false}),
            json!(r#"{"a": 1}"#),
            json!({"a": 1}),
        ),
        (
            "unevaluatedItems",
            json!({"type": "array", "allOf": [elsewhere], "unevaluatedItems": false}),
            json!(["1"]),
            json!([1]),
        ),
    ] {
        let schema = one(source.clone());
        assert_eq!(v(&schema, sent), Some(expected), "{source}");
        let last = schema.unchecked().last().unwrap();
        assert!(last.path() == "v" && last.message().starts_with(keyword), "{last}");
    }
}

#[test]
fn an_unknown_format_on_a_string_is_listed_whatever_it_starts_with() {
    for format in ["interval", "double-quoted", "phone"] {
        assert_eq!(one(json!({"type": "string", "format": format})).unchecked().len(), 1, "{format}");
    }
}
