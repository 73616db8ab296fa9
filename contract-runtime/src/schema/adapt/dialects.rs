//! Respells the keywords of older drafts and of `OpenAPI` as draft 2020-12 has them.

use std::mem;

use serde_json::{Map, Value, json};

use crate::schema::keywords::{Keyword, one_or_many};

type Keywords = Map<String, Value>;

/// Changes one schema object, and none of those inside it.
pub(super) fn modernize(keywords: &mut Keywords) {
    // Go writes an empty list or map as null.
    keywords.retain(|name, value| !value.is_null() || name == "const" || name == "default");
    for name in ["$recursiveRef", "$dynamicRef"] {
        if let Some(reference) = keywords.shift_remove(name) {
            keywords.entry("$ref").or_insert(reference);
        }
    }
    // Google's dialect of OpenAPI writes `STRING`.
    if let Some(Value::String(name)) = keywords.get_mut("type") {
        name.make_ascii_lowercase();
    }
    exclusive_flag(keywords, "minimum", "exclusiveMinimum");
    exclusive_flag(keywords, "maximum", "exclusiveMaximum");
    tuple_items(keywords);
    dependencies(keywords);
    required_flags(keywords);
    nullable(keywords);
}

fn exclusive_flag(keywords: &mut Keywords, inclusive: &str, exclusive: &str) {
    let Some(&Value::Bool(is_exclusive)) = keywords.get(exclusive) else { return };
    keywords.shift_remove(exclusive);
    if is_exclusive && let Some(bound) = keywords.shift_remove(inclusive) {
        keywords.insert(exclusive.into(), bound);
    }
}

fn tuple_items(keywords: &mut Keywords) {
    let rest = keywords.shift_remove("additionalItems");
    if keywords.get("items").is_some_and(Value::is_array)
        && let Some(fixed) = keywords.shift_remove("items")
    {
        keywords.insert("prefixItems".into(), fixed);
        keywords.extend(rest.map(|rest| ("items".to_owned(), rest)));
    }
}

fn dependencies(keywords: &mut Keywords) {
    let Some(Value::Object(dependencies)) = keywords.get_mut("dependencies").map(mem::take) else { return };
    keywords.shift_remove("dependencies");
    for (name, then) in dependencies {
        let keyword = if then.is_array() { "dependentRequired" } else { "dependentSchemas" };
        if let Value::Object(named) = keywords.entry(keyword).or_insert_with(|| json!({})) {
            named.insert(name, then);
        }
    }
}

/// Draft 3, and many a hand-written schema, has `required: true` on the property itself.
fn required_flags(keywords: &mut Keywords) {
    if keywords.get("required").is_some_and(Value::is_boolean) {
        keywords.shift_remove("required");
    }
    let properties = keywords.get("properties").and_then(Value::as_object).into_iter().flatten();
    let flagged: Vec<_> =
        properties.filter(|(_, schema)| schema["required"] == true).map(|(name, _)| json!(name)).collect();
    if !flagged.is_empty()
        && let Value::Array(required) = keywords.entry("required").or_insert_with(|| json!([]))
    {
        required.extend(flagged);
    }
}

fn nullable(keywords: &mut Keywords) {
    if keywords.shift_remove("nullable") != Some(Value::Bool(true)) {
        return;
    }
    if ["$ref", "allOf", "anyOf", "oneOf", "const", "not", "if"]
        .iter()
        .any(|name| keywords.contains_key(*name))
    {
        let constrains = |(name, _): &(String, Value)| Keyword::named(name).is_some_and(Keyword::constrains);
        let (rules, notes): (Keywords, Keywords) = mem::take(keywords).into_iter().partition(constrains);
        *keywords = notes;
        keywords.insert("anyOf".into(), json!([rules, {"type": "null"}]));
        return;
    }
    for (name, null) in [("type", json!("null")), ("enum", Value::Null)] {
        if let Some(listed) = keywords.get_mut(name).filter(|listed| !one_or_many(listed).contains(&null)) {
            *listed = one_or_many(listed).iter().cloned().chain([null]).collect();
        }
    }
}
