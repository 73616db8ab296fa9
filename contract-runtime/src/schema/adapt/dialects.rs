//! Respells the keywords of older drafts and of `OpenAPI` as draft 2020-12 has them.

use std::mem;

use serde_json::{Map, Value, json};

use crate::schema::keywords::{Holds, Keyword, one_or_many};

type Keywords = Map<String, Value>;

/// The rules of other drafts. One that [`modernize`] leaves as it is cannot be checked.
pub(super) const FOREIGN_RULES: [&str; 6] =
    ["$dynamicRef", "$recursiveRef", "dependencies", "disallow", "divisibleBy", "extends"];

/// Changes one schema object, and none of those inside it.
///
/// Unless the document `has_rival_anchors`, a dynamic reference always leads to one place, as a `$ref` does.
pub(super) fn modernize(keywords: &mut Keywords, has_rival_anchors: bool) {
    // Go writes an empty list or map as null.
    keywords.retain(|name, value| !value.is_null() || name == "const" || name == "default");
    empty_lists(keywords);
    rename(keywords, "divisibleBy", "multipleOf");
    if !has_rival_anchors {
        rename(keywords, "$recursiveRef", "$ref");
        rename(keywords, "$dynamicRef", "$ref");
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

/// PHP writes an empty map as `[]`.
fn empty_lists(keywords: &mut Keywords) {
    for (name, value) in keywords {
        let holds = Keyword::named(name).map(|keyword| keyword.holds);
        let is_map = matches!(holds, Some(Holds::Schema | Holds::NamedSchemas))
            || matches!(name.as_str(), "dependencies" | "dependentRequired");
        if is_map && *value == json!([]) {
            *value = json!({});
        }
    }
}

fn rename(keywords: &mut Keywords, old: &str, new: &str) {
    if !keywords.contains_key(new)
        && let Some(value) = keywords.shift_remove(old)
    {
        keywords.insert(new.into(), value);
    }
}

/// Draft 4 has `exclusiveMinimum: true` beside `minimum`.
fn exclusive_flag(keywords: &mut Keywords, inclusive: &str, exclusive: &str) {
    let Some(&Value::Bool(is_exclusive)) = keywords.get(exclusive) else { return };
    keywords.shift_remove(exclusive);
    if is_exclusive && let Some(bound) = keywords.shift_remove(inclusive) {
        keywords.insert(exclusive.into(), bound);
    }
}

/// Before 2020-12, a tuple is a list under `items`.
fn tuple_items(keywords: &mut Keywords) {
    let rest = keywords.shift_remove("additionalItems");
    if keywords.get("items").is_some_and(Value::is_array)
        && let Some(fixed) = keywords.shift_remove("items")
    {
        keywords.insert("prefixItems".into(), fixed);
        keywords.extend(rest.map(|rest| ("items".to_owned(), rest)));
    }
}

/// Draft 7 has one keyword for `dependentRequired` and `dependentSchemas`.
fn dependencies(keywords: &mut Keywords) {
    let Some(Value::Object(dependencies)) = keywords.get_mut("dependencies") else { return };
    let dependencies = mem::take(dependencies);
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
    let mut flagged = Vec::new();
    for (name, schema) in keywords.get("properties").and_then(Value::as_object).into_iter().flatten() {
        if schema["required"] == true {
            flagged.push(json!(name));
        }
    }
    if !flagged.is_empty()
        && let Value::Array(required) = keywords.entry("required").or_insert_with(|| json!([]))
    {
        required.extend(flagged);
    }
}

/// `OpenAPI` 3.0 has `nullable: true` in place of the type `null`.
fn nullable(keywords: &mut Keywords) {
    if keywords.shift_remove("nullable") != Some(Value::Bool(true)) {
        return;
    }
    let could_refuse_null = ["$ref", "allOf", "anyOf", "oneOf", "const", "not", "if"];
    if could_refuse_null.iter().any(|name| keywords.contains_key(*name)) {
        let constrains = |(name, _): &(String, Value)| Keyword::named(name).is_some_and(Keyword::constrains);
        let (rules, notes): (Keywords, Keywords) = mem::take(keywords).into_iter().partition(constrains);
        *keywords = notes;
        keywords.insert("anyOf".into(), json!([rules, {"type": "null"}]));
        return;
    }
    for (name, null) in [("type", json!("null")), ("enum", Value::Null)] {
        if let Some(listed) = keywords.get_mut(name)
            && !one_or_many(listed).contains(&null)
        {
            *listed = one_or_many(listed).iter().cloned().chain([null]).collect();
        }
    }
}
