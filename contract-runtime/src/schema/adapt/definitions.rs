//! Works on schemas in which every `$ref` is `#/$defs/Name`.

use std::collections::{HashMap, VecDeque};

use serde_json::{Map, Value};

use crate::schema::{
    keywords::{Keyword, PATCH, Role, UNCHECKED, one_or_many},
    visit::{children, children_mut, rewrite},
};

/// How far a struct is looked for behind references and unions.
const MAX_CHAIN: usize = 6;

fn referred_name(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")
}

/// The definitions that `schema` leads to, nearest first, until they hold about `room` subschemas.
pub(crate) fn reached_from(schema: &Value, definitions: &Value, mut room: usize) -> Map<String, Value> {
    let (mut reached, mut pending) = (Map::new(), VecDeque::from([schema]));
    while let Some(schema) = pending.pop_front().filter(|_| room > 0) {
        room -= 1;
        if let Some(name) = referred_name(schema).filter(|name| !reached.contains_key(*name))
            && let Some(definition) = definitions.get(name)
        {
            reached.insert(name.to_owned(), definition.clone());
            pending.push_back(definition);
        }
        pending.extend(children(schema).into_iter().map(|(_, child)| child));
    }
    reached
}

/// Whether a value that `schema` leads to can be written both as a string and as a number, as a decimal can.
pub(crate) fn holds_amount(schema: &Value, definitions: &Value) -> bool {
    let reached = reached_from(schema, definitions, usize::MAX);
    let mut pending: Vec<_> = reached.values().chain([schema]).collect();
    while let Some(schema) = pending.pop() {
        if ["string", "number"]
            .iter()
            .all(|name| one_or_many(&schema["type"]).iter().any(|listed| listed == name))
        {
            return true;
        }
        pending.extend(children(schema).into_iter().map(|(_, child)| child));
    }
    false
}

/// All that changes meaning and nothing else, for a fingerprint. Stored approvals depend on every byte.
pub(crate) fn without_prose(schema: &Value) -> Value {
    let mut bare = schema.clone();
    let names = schema["$defs"].as_object().into_iter().flat_map(Map::keys);
    let numbers: HashMap<_, _> =
        names.zip(0..).map(|(name, number): (_, usize)| (format!("#/$defs/{name}"), number)).collect();
    rewrite(&mut bare, &mut |keywords| {
        keywords.retain(|name, _| {
            name == UNCHECKED || Keyword::named(name).is_none_or(|keyword| keyword.role != Role::Annotation)
        });
        if let Some(reference) = keywords.get_mut("$ref")
            && let Some(number) = reference.as_str().and_then(|reference| numbers.get(reference))
        {
            *reference = (*number).into();
        }
    });
    if let Some(definitions) = bare.get_mut("$defs") {
        *definitions = definitions.as_object().into_iter().flat_map(Map::values).cloned().collect();
    }
    bare
}

/// Forbids unknown keys in each struct inside a Rust type's schema. serde would drop what an approver was shown.
pub(crate) fn close_structs(schema: &mut Value, definitions: &Value) {
    let mut pending = vec![schema];
    while let Some(schema) = pending.pop() {
        for (place, child) in children_mut(schema) {
            if place.keyword.role == Role::Rule
                && is_struct(child, definitions, MAX_CHAIN)
                && let Value::Object(keywords) = child
            {
                keywords.entry("unevaluatedProperties").or_insert(false.into());
            }
            // Closing a struct in a condition would change when the condition holds.
            if !matches!(place.keyword.name, "not" | "if" | "contains") {
                pending.push(child);
            }
        }
    }
}

/// schemars lists a `Patch` field as required, but `Keep` leaves it out.
pub(crate) fn let_patches_be_missing(keywords: &mut Map<String, Value>) {
    let properties = keywords.get("properties").and_then(Value::as_object).into_iter().flatten();
    let patches: Vec<_> =
        properties.filter(|(_, field)| field.get(PATCH).is_some()).map(|(name, _)| name.clone()).collect();
    if let Some(Value::Array(required)) = keywords.get_mut("required") {
        required.retain(|name| !patches.iter().any(|patch| name == patch));
    }
}

fn is_struct(schema: &Value, definitions: &Value, chain: usize) -> bool {
    let Some(chain) = chain.checked_sub(1) else { return false };
    let mut branches = ["anyOf", "oneOf"].iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    schema.get("properties").is_some()
        || referred_name(schema).is_some_and(|name| is_struct(&definitions[name], definitions, chain))
        || (branches.clone().all(Value::is_object)
            && branches.any(|branch| is_struct(branch, definitions, chain)))
}
