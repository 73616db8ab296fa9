//! Someone else's schemas.

use contract_runtime::{Limits, Provider, Toolbox, schema::InputSchema};
use serde_json::json;

use super::support::{adapted, echo, one, reached, received, v};

#[test]
fn a_map_is_a_list_of_entries() {
    let map = one(json!({
        "type": "object",
        "additionalProperties": {"type": "object", "additionalProperties": {"type": "integer"}},
        "propertyNames": {"maxLength": 2},
        "maxProperties": 2,
    }));
    let sent = json!([{"value": [{"key": "x", "value": 1}], "key": "a"}, {"key": "b", "value": []}]);
    assert_eq!(v(&map, sent), Some(json!({"a": {"x": 1}, "b": {}})));
    assert_eq!(v(&map, json!([])), Some(json!({})));
    assert_eq!(v(&map, json!({"a": {}})), None);
    assert_eq!(v(&map, json!([{"key": "long", "value": []}])), None);
    assert_eq!(map.as_json()["properties"]["v"]["maxItems"], 2);

    let twice = r#"{"v": [{"key": "a", "value": []}, {"key": "\u0061", "value": []}]}"#;
    assert!(map.canonical(twice, &Limits::default()).unwrap_err().to_string().contains("`v.a`"));

    let by_pattern = one(json!({"type": "object", "patternProperties": {"^x-": {"type": "string"}}}));
    assert_eq!(v(&by_pattern, json!([{"key": "x-a", "value": "b"}])), Some(json!({"x-a": "b"})));
    assert_eq!(v(&by_pattern, json!([{"key": "a", "value": "b"}])), None);
}

#[test]
fn what_has_no_strict_form_is_json_in_a_string() {
    let open =
        json!({"type": "object", "properties": {"a": {"type": "integer"}}, "additionalProperties": true});
    let pair =
        json!({"type": "array", "prefixItems": [{"type": "string"}, {"type": "integer"}], "items": false});
    for (schema, fits, breaks) in [
        (json!({}), json!([1, {"a": null}]), None),
        (json!(true), json!(null), None),
        (json!({"minimum": 3}), json!("x"), Some(json!(2))),
        (json!({"type": "object"}), json!({"a": [1]}), Some(json!([]))),
        (json!({"type": "object", "properties": {}}), json!({"a": 1}), Some(json!(1))),
        (open, json!({"a": 1, "b": 2}), Some(json!({"a": "1"}))),
        (pair, json!(["a", 1]), Some(json!([1, "a"]))),
        (json!({"enum": [[1], {"a": 2}]}), json!({"a": 2}), Some(json!([2]))),
    ] {
        let adapted = one(schema.clone());
        assert_eq!(adapted.as_json()["properties"]["v"]["type"], "string", "{schema}");
        assert_eq!(v(&adapted, fits.to_string().into()), Some(fits), "{schema}");
        assert_eq!(breaks.and_then(|value| v(&adapted, value.to_string().into())), None, "{schema}");
        assert!(!reached(&adapted, 0).is_empty(), "{schema}");
    }
}

#[test]
fn json_text_is_one_value_under_the_same_limits() {
    let any = one(json!({}));
    for text in
        ["", "text", r#"1, "admin": true"#, "1 2", r#"{"a": 1, "a": 2}"#, "[1,]", "1e999", r#""\ud800""#]
    {
        let refusal = received(&any, json!({"v": text})).unwrap_err();
        assert!(refusal.contains("`v`"), "{text}: {refusal}");
    }
    assert_eq!(v(&any, json!(r#"{"$serde_json::private::RawValue": "[1]"}"#)), None);

    let nested = |levels| json!({"v": "[".repeat(levels) + &"]".repeat(levels)}).to_string();
    let limits = Limits::default().with_depth(4);
    assert!(any.canonical(&nested(3), &limits).is_ok());
    assert!(any.canonical(&nested(4), &limits).is_err());
    assert!(any.canonical(&nested(100_000), &limits).is_err());
}

#[test]
fn integers_in_json_text_keep_every_digit_and_fractions_are_stored_as_they_run() {
    let sent = json!({"v": r#"{"b": 0.10000000000000000001, "a": 18446744073709551615}"#}).to_string();
    let stored = one(json!({})).canonical(&sent, &Limits::default()).unwrap();
    assert_eq!(stored, r#"{"v":{"a":18446744073709551615,"b":0.1}}"#);
    assert_eq!(v(&one(json!({})), json!("9007199254740993")), Some(json!(9_007_199_254_740_993_u64)));
    assert_eq!(v(&one(json!({})), json!("123456789012345678901234567890")), None);
}

#[test]
fn null_leaves_out_and_clear_sends_null() {
    let update = adapted(json!({"properties": {
        "name": {"type": "string"},
        "phone": {"type": ["string", "null"]},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null},
    }}));
    let call = |phone| received(&update, json!({"name": null, "phone": phone, "note": null}));
    assert_eq!(call(json!(null)), Ok(json!({})));
    assert_eq!(call(json!({"clear": true})), Ok(json!({"phone": null})));
    assert_eq!(call(json!("555")), Ok(json!({"phone": "555"})));
    assert!(call(json!({"clear": false})).is_err());
    assert!(
        update.as_json()["properties"]["phone"]["description"]
            .as_str()
            .unwrap()
            .contains(r#"{"clear": true}"#)
    );

    let spaced = "{ \"note\" : null , \"name\" : \"a,\" ,\n\"phone\" : null }";
    assert_eq!(update.canonical(spaced, &Limits::default()).unwrap(), r#"{"name":"a,"}"#);
}

#[test]
fn a_value_that_looks_like_clear_is_kept_apart_from_it() {
    let flag = json!({"type": ["object", "null"], "properties": {"clear": {"type": "boolean"}}});
    let schema = adapted(json!({"properties": {"v": flag}}));
    assert_eq!(v(&schema, json!(r#"{"clear": true}"#)), Some(json!({"clear": true})));
    assert_eq!(received(&schema, json!({"v": "null"})), Ok(json!({"v": null})));
    assert_eq!(received(&schema, json!({"v": null})), Ok(json!({})));
}

#[test]
fn a_union_whose_spellings_would_collide_is_json_text_as_a_whole() {
    let text_or_object = one(json!({"anyOf": [{"type": "string"}, {"type": "object"}]}));
    assert_eq!(v(&text_or_object, json!(r#""{}""#)), Some(json!("{}")));
    assert_eq!(v(&text_or_object, json!("{}")), Some(json!({})));

    let words = json!({"type": "string"});
    let list_or_map =
        one(json!({"type": ["array", "object"], "items": words, "additionalProperties": words}));
    assert_eq!(v(&list_or_map, json!("[]")), Some(json!([])));
    assert_eq!(v(&list_or_map, json!("{}")), Some(json!({})));

    let holding = |x| json!({"type": "object", "properties": {"x": x}, "required": ["x"]});
    let deeper = one(json!({"anyOf": [holding(json!({"type": "object"})), holding(words)]}));
    assert_eq!(v(&deeper, json!(r#"{"x": "{}"}"#)), Some(json!({"x": "{}"})));

    let apart = one(json!({"anyOf": [{"type": "integer"}, {"type": "object"}]}));
    assert_eq!((v(&apart, json!(1)), v(&apart, json!("{}"))), (Some(json!(1)), Some(json!({}))));
}

#[test]
fn rules_beyond_strict_mode_are_enforced_and_stated() {
    let text = json!({"type": "string"});
    for (rule, fits, breaks) in [
        (json!({"not": {"required": ["a", "b"]}}), json!({"a": "x", "b": null}), json!({"a": "x", "b": "y"})),
        (
            json!({"dependentRequired": {"a": ["b"]}}),
            json!({"a": "x", "b": "y"}),
            json!({"a": "x", "b": null}),
        ),
        (json!({"minProperties": 1}), json!({"a": "x", "b": null}), json!({"a": null, "b": null})),
        (
            json!({"oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
            json!({"a": null, "b": "y"}),
            json!({"a": "x", "b": "y"}),
        ),
        (
            json!({"if": {"required": ["a"]}, "then": {"properties": {"c": text}, "required": ["c"]}}),
            json!({"a": "x", "b": null, "c": "z"}),
            json!({"a": "x", "b": null, "c": null}),
        ),
    ] {
        let mut object = rule.clone();
        object["properties"] = json!({"a": text, "b": text});
        let (root, nested) = (adapted(object.clone()), one(object));
        assert!(received(&root, fits.clone()).is_ok() && v(&nested, fits).is_some(), "{rule}");
        assert!(received(&root, breaks.clone()).is_err() && v(&nested, breaks).is_none(), "{rule}");
        for stated in [root.as_json(), &nested.as_json()["properties"]["v"]] {
            assert!(stated["description"].as_str().unwrap().contains(&rule.to_string()), "{stated}");
        }
        assert!(!reached(&root, 0).is_empty(), "{rule}");
    }
    let overlapping = one(json!({"oneOf": [{"type": "integer"}, {"type": "number", "minimum": 2}]}));
    assert_eq!((v(&overlapping, json!(1)), v(&overlapping, json!(3))), (Some(json!(1)), None));
    let two_patterns = one(json!({"type": "string", "allOf": [{"pattern": "^a"}, {"pattern": "z$"}]}));
    assert_eq!((v(&two_patterns, json!("az")), v(&two_patterns, json!("ab"))), (Some(json!("az")), None));
}

#[test]
fn a_choice_at_the_root_is_one_closed_object() {
    let branch = |kind: &str, field: &str| {
        json!({
            "properties": {"kind": {"const": kind}, field: {"type": "string"}, "all": {"type": "boolean", "default": kind == "a"}},
            "required": ["kind", field],
            "additionalProperties": false,
        })
    };
    let schema = adapted(json!({"oneOf": [branch("a", "x"), branch("b", "y")]}));
    assert_eq!(schema.as_json()["required"], json!(["kind", "x", "all", "y"]));
    let call = |kind, x, y| received(&schema, json!({"kind": kind, "x": x, "y": y, "all": null}));
    assert_eq!(call("b", None, Some("1")), Ok(json!({"kind": "b", "y": "1"})));
    assert!(call("a", None, Some("1")).is_err() && call("a", Some("1"), Some("1")).is_err());
    assert!(!reached(&schema, 0).is_empty());

    for open in [json!({}), json!(true), json!({"type": "object", "additionalProperties": true})] {
        assert_eq!(adapted(open).as_json()["additionalProperties"], false);
    }
    assert!(InputSchema::adapted_from_json(json!({"type": "string"})).is_err());
}

#[test]
fn a_property_with_a_default_can_be_left_out_or_cleared() {
    let update = adapted(json!({"properties": {
        "priority": {"type": "integer", "default": 5},
        "team": {"type": ["string", "null"], "default": "triage"},
    }}));
    let call = |priority, team| received(&update, json!({"priority": priority, "team": team})).unwrap();
    assert_eq!(call(json!(null), json!(null)), json!({}));
    assert_eq!(call(json!(5), json!({"clear": true})), json!({"priority": 5, "team": null}));
    let told = &update.as_json()["properties"]["priority"]["description"];
    assert_eq!(told, "Its default is 5.\n\nSend null to leave it out.");
}

#[test]
fn a_tag_is_filled_in_unless_that_breaks_the_schema() {
    let either = adapted(json!({
        "properties": {"a": {"const": "x", "default": "x"}, "b": {"type": "integer"}},
        "not": {"required": ["a", "b"]},
    }));
    assert_eq!(received(&either, json!({"a": null, "b": null})), Ok(json!({"a": "x"})));
    assert_eq!(received(&either, json!({"a": null, "b": 2})), Ok(json!({"b": 2})));
}

#[test]
fn a_null_never_takes_the_default_of_another_branch() {
    let action = |name: &str| json!({"required": ["id"], "properties": {"do": {"const": name, "default": name}, "id": {"type": "integer"}}});
    for choice in ["anyOf", "oneOf"] {
        let schema = one(json!({choice: [action("delete"), action("archive")]}));
        assert_eq!(v(&schema, json!({"do": null, "id": 1})), None);
        let archive = json!({"do": "archive", "id": 1});
        assert_eq!(v(&schema, archive.to_string().into()), Some(archive));
    }
}

#[test]
fn clear_is_never_taken_for_a_value_of_another_branch() {
    let flag = json!({"properties": {"clear": {"type": "boolean"}}, "required": ["clear"]});
    let schema = one(json!({"anyOf": [
        {"properties": {"x": {"type": ["string", "null"]}}},
        {"properties": {"x": flag}, "required": ["x"]},
    ]}));
    let value = json!({"x": {"clear": true}});
    assert_eq!((v(&schema, value.clone()), v(&schema, value.to_string().into())), (None, Some(value)));
}

#[test]
fn what_cannot_be_checked_is_listed_and_described() {
    let schema = adapted(json!({"required": ["password", "rows"], "properties": {
        "password": {"type": "string", "pattern": "^(?=.*[0-9]).+$", "minLength": 2},
        "rows": {"type": "array", "items": {"$ref": "https://example.com/row.json"}},
        "at": {"type": "integer", "format": "unix-time", "x-unit": "seconds"},
    }}));
    let listed: Vec<_> = schema.unchecked().iter().map(contract_runtime::schema::Problem::path).collect();
    assert_eq!(listed, ["password", "rows[]"]);
    let description = |name: &str| schema.as_json()["properties"][name]["description"].as_str().unwrap();
    assert!(description("password").contains("(?=.*[0-9])"));
    assert!(description("at").contains("unix-time") && description("at").contains("x-unit: seconds"));
    assert!(received(&schema, json!({"password": "a1", "rows": ["{}"], "at": 1})).is_ok());
    assert!(received(&schema, json!({"password": "1", "rows": [], "at": 1})).is_err());
}

#[test]
fn a_recursive_schema_exports_for_every_provider() {
    let tree = json!({
        "properties": {"tree": {"$ref": "#/definitions/Tree"}},
        "required": ["tree"],
        "definitions": {"Tree": {"type": "object", "properties": {
            "children": {"type": "array", "items": {"$ref": "#/definitions/Tree"}},
        }}},
    });
    let schema = adapted(tree.clone());
    let expected = Ok(json!({"tree": {"children": [{}]}}));
    assert_eq!(received(&schema, json!({"tree": {"children": [{"children": null}]}})), expected);
    assert_eq!(received(&schema, json!({"tree": r#"{"children": [{}]}"#})), expected);
    assert!(received(&schema, json!({"tree": r#"{"children": [1]}"#})).is_err());

    let toolbox = Toolbox::builder().tools(echo(tree).adapt()).build().unwrap();
    for &provider in Provider::ALL {
        let exported = toolbox.export(provider).unwrap().to_string();
        assert!(!exported.contains("x-adapt"), "{exported}");
    }
}

#[test]
fn a_schema_too_large_to_inline_has_its_depths_as_json_text() {
    let mut definitions = serde_json::Map::new();
    for level in 0..40 {
        let next = json!({"$ref": format!("#/$defs/L{}", level + 1)});
        definitions
            .insert(format!("L{level}"), json!({"type": "object", "properties": {"a": next, "b": next}}));
    }
    definitions.insert("L40".into(), json!({"type": "integer"}));
    let schema = adapted(json!({"$ref": "#/$defs/L0", "$defs": definitions}));
    assert_eq!(received(&schema, json!({"a": null, "b": null})), Ok(json!({})));
}

#[test]
fn a_refusal_names_adapt_exactly_when_that_cures_it() {
    for property in [
        json!({"type": "object"}),
        json!({}),
        json!({"type": "string", "nullable": true}),
        json!({"type": "integer", "format": "unix-time"}),
        json!({"type": "string", "pattern": "(?=a)"}),
        json!({"type": "string", "not": {"const": "a"}}),
    ] {
        let refusal = InputSchema::from_json(json!({"properties": {"v": property}})).unwrap_err();
        assert!(refusal.path() == "v" && refusal.to_string().contains("`adapt`"), "{refusal}");
    }
    let unchecked =
        InputSchema::from_json(json!({"properties": {"v": {"type": "string", "pattern": "(?=a)"}}}));
    assert!(unchecked.unwrap_err().to_string().ends_with("leaves some rules unchecked"));
    assert!(!InputSchema::from_json(json!({"type": "string"})).unwrap_err().to_string().contains("adapt"));
}
