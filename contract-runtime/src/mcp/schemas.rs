//! A contract's schemas in the forms that MCP clients take.

use serde_json::{Map, Value, json};

use crate::schema::{
    InputSchema, OutputSchema,
    keywords::{Holds, Keyword},
    visit,
};

type Keywords = Map<String, Value>;

/// The one property of the object that carries a result of another type.
pub(super) const WRAPPER_KEY: &str = "result";

/// From here on, doubles skip integers.
pub(super) const EXACT_INTEGERS_END: f64 = 9_007_199_254_740_992.0;

const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// Hosts pass it on to a model's decoder, and some decoders refuse a bound such as `i64::MIN`.
pub(super) fn input(schema: &InputSchema) -> Keywords {
    let mut root = schema.as_json().clone();
    visit::rewrite(&mut root, &mut |schema| {
        schema.retain(|keyword, value| {
            let is_bound = Keyword::named(keyword).is_some_and(|known| known.holds == Holds::Number);
            !is_bound || value.as_f64().is_some_and(|bound| bound.abs() < EXACT_INTEGERS_END)
        });
    });
    spelled_out(root)
}

pub(super) fn output(schema: &OutputSchema) -> Keywords {
    let mut root = schema.as_json().clone();
    visit::rewrite(&mut root, &mut |schema| {
        // Before 2026-07-28 a property's schema must be an object.
        let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
        for property in properties.into_iter().flat_map(Map::values_mut) {
            *property = spelled_out(property.take()).into();
        }
        // Validators complain of formats that only name a Rust type.
        let format = schema.get("format").and_then(Value::as_str).unwrap_or_default();
        if ["int", "uint", "float", "double"].iter().any(|number| format.starts_with(number)) {
            schema.shift_remove("format");
        }
    });
    let mut root = spelled_out(root);
    // MCP's default dialect is the one that was enforced, and an older validator fails on its name.
    root.shift_remove("$schema");
    root
}

/// Whether the schema itself says that every result is an object, as revisions before 2026-07-28 demand.
pub(super) fn is_object(schema: &OutputSchema) -> bool {
    schema.as_json()["type"] == "object"
}

/// The schema of `{"result": ..}`. Definitions stay at the root, and other references follow their targets.
pub(super) fn wrapped(inner: Keywords) -> Keywords {
    let mut inner = Value::from(inner);
    visit::rewrite(&mut inner, &mut |schema| {
        if let Some(Value::String(reference)) = schema.get_mut("$ref")
            && let Some(pointer) = reference.strip_prefix('#')
            && !pointer.split('/').nth(1).is_some_and(|first| DEFINITIONS.contains(&first))
        {
            *reference = format!("#/properties/{WRAPPER_KEY}{pointer}");
        }
    });
    let mut inner = spelled_out(inner);
    let at_root = DEFINITIONS.into_iter().chain(["$id"]);
    let kept: Keywords = at_root.filter_map(|keyword| inner.shift_remove_entry(keyword)).collect();
    let mut wrapper = spelled_out(json!({
        "type": "object",
        "properties": {WRAPPER_KEY: inner},
        "required": [WRAPPER_KEY],
        "additionalProperties": false,
    }));
    wrapper.extend(kept);
    wrapper
}

/// The schemas `true` and `false` as objects.
fn spelled_out(schema: Value) -> Keywords {
    match schema {
        Value::Object(keywords) => keywords,
        Value::Bool(false) => Keywords::from_iter([("not".to_owned(), json!({}))]),
        _ => Keywords::new(),
    }
}
