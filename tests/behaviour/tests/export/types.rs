//! Rust types, from the attribute to the wire.

use contract_runtime::{Provider, provider::ExportOptions};
use serde_json::{Value, json};

use crate::{support::*, zoo};

/// Every schema inside `schema`, itself included.
fn nodes(schema: &Value) -> Vec<&Value> {
    let named = ["properties", "$defs"].into_iter().filter_map(|key| schema[key].as_object());
    let branches = schema["anyOf"].as_array().into_iter().flatten();
    let children = named.flat_map(|map| map.values()).chain(branches).chain(schema.get("items"));
    children.flat_map(nodes).chain([schema]).collect()
}

fn fields(tool: &str, provider: Provider) -> Value {
    sent(&zoo::portable(), tool, provider)["properties"].take()
}

#[test]
fn every_object_is_closed_and_every_field_required() {
    for provider in everyone() {
        let tools = zoo::portable().export(provider).unwrap();
        let schemas = declarations(provider, &tools).into_iter().map(schema_in).flat_map(nodes);
        let objects: Vec<_> = schemas.filter(|node| node["type"] == "object").collect();
        assert!(objects.len() > 15);
        for object in objects {
            let names: Vec<_> = object["properties"].as_object().unwrap().keys().collect();
            assert_eq!(object["required"], json!(names), "{provider}: {object}");
            assert_eq!(object["additionalProperties"], false, "{provider}: {object}");
        }
    }
}

#[test]
fn each_provider_is_sent_only_its_own_keywords() {
    let common = "type description properties required additionalProperties items anyOf enum format";
    let own = [
        (OPENAI, "minimum maximum minLength maxLength pattern minItems maxItems"),
        (CLAUDE, "pattern minItems"),
        (GEMINI, "minimum maximum minItems maxItems"),
    ];
    for (providers, own) in own {
        let allowed: Vec<_> = common.split(' ').chain(own.split(' ')).collect();
        for provider in providers {
            let tools = zoo::portable().export(provider).unwrap();
            for node in declarations(provider, &tools).into_iter().map(schema_in).flat_map(nodes) {
                let mut keywords = node.as_object().unwrap().keys();
                assert!(keywords.all(|keyword| allowed.contains(&keyword.as_str())), "{provider}: {node}");
                assert!(node["type"].is_string() != node["anyOf"].is_array(), "{provider}: {node}");
                assert!(node["format"].is_null() || node["type"] == "string", "{provider}: {node}");
            }
            assert!(!tools.to_string().contains("x-"), "{provider} is sent a marker");
        }
    }
}

#[tokio::test]
async fn what_the_checker_accepts_fits_every_export() {
    let toolbox = zoo::portable().merge(&zoo::recursive()).unwrap();
    for (tool, arguments) in zoo::arguments().as_object().unwrap() {
        assert_eq!(code(&toolbox, tool, arguments).await, "ok", "{tool}");
        let providers = if zoo::recursive().contract(tool).is_some() { &OPENAI } else { Provider::ALL };
        for &provider in providers {
            let schema = sent(&toolbox, tool, provider);
            assert!(jsonschema::is_valid(&schema, arguments), "{tool} on {provider}: {schema}");
            assert!(!jsonschema::is_valid(&schema, &json!({"other": 1})), "{tool} on {provider}");
        }
    }
}

#[test]
fn a_types_own_bounds_are_sent_where_they_are_taken_and_never_described() {
    for provider in OPENAI.into_iter().chain(GEMINI) {
        let fields = fields("numbers", provider);
        assert_eq!(fields["small"], json!({"type": "integer", "minimum": 0, "maximum": u32::MAX}));
        assert_eq!(fields["large"], json!({"type": "integer", "minimum": 0}));
    }
    for provider in CLAUDE {
        let fields = fields("numbers", provider);
        assert_eq!([&fields["small"], &fields["large"]], [&json!({"type": "integer"}); 2]);
    }
    for provider in everyone() {
        let fields = fields("numbers", provider);
        assert_eq!(fields["signed"], json!({"type": "integer"}));
        assert_eq!([&fields["single"], &fields["double"]], [&json!({"type": "number"}); 2]);
    }
}

#[tokio::test]
async fn a_bound_that_was_not_sent_is_still_enforced() {
    let wrong = [
        ("numbers", "small", json!(-1)),
        ("numbers", "signed", json!(1_u64 << 63)),
        ("numbers", "single", json!(1e39)),
        ("bounded", "cents", json!(50_001)),
        ("collections", "set", json!([1, 1])),
    ];
    for (tool, field, value) in wrong {
        let mut arguments = zoo::arguments()[tool].take();
        arguments[field] = value;
        assert!(jsonschema::is_valid(&sent(&zoo::portable(), tool, Provider::Anthropic), &arguments));
        assert_eq!(code(&zoo::portable(), tool, &arguments).await, "invalid_arguments", "{field}");
    }
}

#[test]
fn the_authors_bounds_follow_the_description() {
    for provider in CLAUDE {
        let fields = fields("bounded", provider);
        let cents = json!({"type": "integer", "description": "The amount. At least 1 and at most 50000."});
        assert_eq!(fields["cents"], cents);
        let stars = json!({"anyOf": [{"type": "integer"}, {"type": "null"}], "description": "At most 5."});
        assert_eq!(fields["stars"], stars);
        let tags = json!({
            "type": "array",
            "items": {"type": "string", "description": "At most 8 characters."},
            "minItems": 1,
            "description": "At most 3 items.",
        });
        assert_eq!(fields["tags"], tags);
    }
}

#[test]
fn a_default_is_stated_once_and_never_sent() {
    for provider in everyone() {
        let limit = &fields("bounded", provider)["limit"];
        assert_eq!(limit["description"].as_str().unwrap().matches("10").count(), 1, "{limit}");
        assert!(nodes(limit).iter().all(|node| node.get("default").is_none()));
    }
}

#[test]
fn an_optional_enum_is_a_union_with_null() {
    for provider in everyone() {
        let branches = &fields("enums", provider)["optional"]["anyOf"];
        assert_eq!((&branches[0]["type"], &branches[0]["enum"]), (&json!("string"), &json!(["up", "down"])));
        assert_eq!(branches[1], json!({"type": "null"}));
    }
}

#[test]
fn fields_named_like_keywords_stay_in_declared_order() {
    let declared = ["minimum", "pattern", "default", "format", "items", "properties", "description", "const"];
    for provider in everyone() {
        let fields = fields("structs", provider);
        assert!(fields["keywords"]["properties"].as_object().unwrap().keys().eq(declared));
    }
}

#[test]
fn openai_takes_recursion_with_nothing_beside_a_reference() {
    for provider in OPENAI {
        for tool in ["plan", "archive"] {
            let schema = sent(&zoo::recursive(), tool, provider);
            let references: Vec<_> =
                nodes(&schema).into_iter().filter(|node| node["$ref"].is_string()).collect();
            assert!(!references.is_empty());
            assert!(references.iter().all(|node| node.as_object().unwrap().len() == 1), "{schema}");
        }
    }
}

#[test]
fn elsewhere_recursion_fails_and_names_the_type() {
    for provider in CLAUDE.into_iter().chain(GEMINI) {
        let error = zoo::portable().merge(&zoo::recursive()).unwrap().export(provider).unwrap_err();
        assert_eq!(error.tools().collect::<Vec<_>>(), ["plan", "archive"]);
        assert_mentions(&error, &["recursive", "`Task` at `task`", "`Folder` at `root`"]);
    }
}

#[test]
fn recursion_passes_without_the_strict_flag_where_there_is_one() {
    let options = ExportOptions::new().with_non_strict(["plan", "archive"]);
    for provider in CLAUDE {
        assert_mentions(&zoo::recursive().export(provider).unwrap_err(), &[r#"with_non_strict(["plan"])"#]);
        let tools = zoo::recursive().export_with(provider, &options).unwrap();
        assert!(schema_in(declarations(provider, &tools)[0])["$defs"]["Task"].is_object());
    }
    for provider in GEMINI {
        let error = zoo::recursive().export_with(provider, &options).unwrap_err();
        assert!(!error.to_string().contains("with_non_strict"), "{error}");
    }
}
