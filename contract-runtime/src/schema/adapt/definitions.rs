//! Works on schemas in which every `$ref` is `#/$defs/Name`.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Map, Value};

use crate::schema::{
    keywords::{Keyword, PATCH, Role, UNCHECKED, one_or_many},
    visit::{children, children_mut, rewrite},
};

/// How far a struct is looked for behind references and unions.
const MAX_CHAIN: usize = 6;

pub(super) fn referred_name(schema: &Value) -> Option<&str> {
    schema.get("$ref")?.as_str()?.strip_prefix("#/$defs/")
}

pub(super) fn reference_to(name: &str) -> Value {
    format!("#/$defs/{name}").into()
}

/// `schema` and all the schemas inside it, outermost first. No reference is followed.
pub(super) fn subschemas(schema: &Value) -> Vec<&Value> {
    let (mut found, mut visited) = (vec![schema], 0);
    while let Some(&schema) = found.get(visited) {
        found.extend(children(schema).into_iter().map(|(_, child)| child));
        visited += 1;
    }
    found
}

/// The definitions that `schema` leads to, by name.
pub(crate) fn reached_from<'d>(schema: &Value, definitions: &'d Value) -> Vec<(&'d String, &'d Value)> {
    let Some(definitions) = definitions.as_object() else { return Vec::new() };
    let (mut reached, mut seen, mut pending) = (Vec::new(), HashSet::new(), VecDeque::from([schema]));
    while let Some(schema) = pending.pop_front() {
        if let Some(name) = referred_name(schema)
            && seen.insert(name)
            && let Some((name, definition)) = definitions.get_key_value(name)
        {
            reached.push((name, definition));
            pending.push_back(definition);
        }
        pending.extend(children(schema).into_iter().map(|(_, child)| child));
    }
    reached
}

/// Finds out which schemas hold, or lead by references to, one with some trait. Each definition is searched once.
pub(crate) struct Search {
    has_trait: fn(&Value) -> bool,
    /// The names of the definitions that do.
    found: HashSet<String>,
}

impl Search {
    pub(crate) fn new(definitions: &Value, has_trait: fn(&Value) -> bool) -> Self {
        let (mut pending, mut referrers) = (Vec::new(), HashMap::<&str, Vec<&str>>::new());
        for (name, definition) in definitions.as_object().into_iter().flatten() {
            for schema in subschemas(definition) {
                if has_trait(schema) {
                    pending.push(name.as_str());
                }
                if let Some(target) = referred_name(schema) {
                    referrers.entry(target).or_default().push(name);
                }
            }
        }
        let mut found = HashSet::new();
        while let Some(name) = pending.pop() {
            found.insert(name.to_owned());
            pending.extend(referrers.remove(name).unwrap_or_default());
        }
        Self { has_trait, found }
    }

    /// The answer for one schema object, without those inside it.
    pub(super) fn finds_at(&self, schema: &Value) -> bool {
        (self.has_trait)(schema) || referred_name(schema).is_some_and(|name| self.found.contains(name))
    }

    pub(crate) fn finds_in(&self, schema: &Value) -> bool {
        subschemas(schema).into_iter().any(|schema| self.finds_at(schema))
    }
}

/// Whether a value can be written both as a string and as a number, as a decimal can.
pub(crate) fn is_amount(schema: &Value) -> bool {
    let lists = |name: &str| one_or_many(&schema["type"]).iter().any(|listed| listed == name);
    lists("string") && (lists("number") || lists("integer"))
}

/// All that changes meaning and nothing else, for a fingerprint. Stored approvals depend on every byte.
///
/// An imported schema `keeps_defaults`, since its owner applies them to what a call leaves out.
pub(crate) fn without_prose(schema: &Value, keeps_defaults: bool) -> Value {
    let mut bare = schema.clone();
    let names = schema["$defs"].as_object().into_iter().flat_map(Map::keys);
    let numbers: HashMap<&str, usize> = names.map(String::as_str).zip(0..).collect();
    rewrite(&mut bare, &mut |keywords| {
        keywords.retain(|name, _| match name.as_str() {
            UNCHECKED => true,
            "default" => keeps_defaults,
            _ => Keyword::named(name).is_none_or(|keyword| keyword.role != Role::Annotation),
        });
        if let Some(reference) = keywords.get_mut("$ref")
            && let Some(name) = reference.as_str().and_then(|reference| reference.strip_prefix("#/$defs/"))
            && let Some(&number) = numbers.get(name)
        {
            *reference = number.into();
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
    let mut patches = Vec::new();
    for (name, field) in keywords.get("properties").and_then(Value::as_object).into_iter().flatten() {
        if field.get(PATCH).is_some() {
            patches.push(Value::from(name.as_str()));
        }
    }
    if let Some(Value::Array(required)) = keywords.get_mut("required") {
        required.retain(|name| !patches.contains(name));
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
