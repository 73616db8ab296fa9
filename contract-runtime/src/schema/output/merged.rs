//! Corrects the schema of an object into which `flatten` or an internal tag merges other types.
//!
//! schemars describes such a type as if it stood alone, unless it is simple. But once merged, a unit variant is a
//! key, a unit is nothing at all, and the keys beside a map are none of its own.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::schema::visit;

/// A corrected copy of a definition can hold more to correct. Only a type that is merged into itself does so
/// without end.
const MAX_ROUNDS: usize = 4;

/// How many references may lead straight to one another.
const MAX_CHAIN: usize = 16;

const APPLICATORS: [&str; 4] = ["$ref", "allOf", "anyOf", "oneOf"];

type Names = BTreeSet<String>;

pub(super) fn correct(root: &mut Value) {
    for _ in 0..MAX_ROUNDS {
        let before = root.clone();
        Merger { root: &before }.visit(root);
        if *root == before {
            return;
        }
    }
}

#[derive(Clone, Copy)]
struct Merger<'s> {
    root: &'s Value,
}

impl<'s> Merger<'s> {
    /// Children come first, so that a copy is not visited in the round that makes it.
    fn visit(self, schema: &mut Value) {
        for (_, child) in visit::children_mut(schema) {
            self.visit(child);
        }
        let is_object = |kind: &Value| kind == "object" || *kind == json!(["object", "null"]);
        if let Some(keywords) = schema.as_object_mut()
            && keywords.get("type").is_some_and(is_object)
        {
            self.members(keywords, &Names::new(), 0);
        }
    }

    /// Corrects each schema that applies to the same object as `keywords`.
    fn members(self, keywords: &mut Map<String, Value>, beside: &Names, chain: usize) {
        for keyword in APPLICATORS {
            let Some(mut value) = keywords.get(keyword).cloned() else { continue };
            let mut beside = beside.clone();
            let others = keywords.iter().filter(|(other, _)| *other != keyword);
            others.for_each(|(other, value)| self.add_names(other, value, &mut beside, chain));

            if let Value::Array(members) = &mut value {
                for index in 0..members.len() {
                    let mut beside = beside.clone();
                    if keyword == "allOf" {
                        let others = members.iter().enumerate().filter(|(other, _)| *other != index);
                        others.for_each(|(_, other)| self.add_all_names(other, &mut beside, chain));
                    }
                    members.get_mut(index).into_iter().for_each(|member| self.merge(member, &beside, chain));
                }
                keywords.insert(keyword.into(), value);
            } else if let Some(copy) = self.corrected_copy(&value, &beside, chain) {
                // The definition stays as it is, for where its type stands alone.
                keywords.retain(|other, _| other != keyword);
                if let Value::Array(all) = keywords.entry("allOf").or_insert_with(|| json!([])) {
                    all.push(copy);
                }
            }
        }
    }

    fn corrected_copy(self, reference: &Value, beside: &Names, chain: usize) -> Option<Value> {
        let mut target = self.target(reference, chain)?.as_object()?.clone();
        target.retain(|keyword, _| !matches!(keyword.as_str(), "$schema" | "$defs"));
        let (target, mut copy) = (Value::from(target.clone()), target.into());
        self.merge(&mut copy, beside, chain + 1);
        (copy != target).then_some(copy)
    }

    /// Makes `schema` describe what its type adds to an object that has the keys `beside`.
    fn merge(self, schema: &mut Value, beside: &Names, chain: usize) {
        let Value::Object(keywords) = schema else { return };
        match keywords.get("type").and_then(Value::as_str) {
            Some("null") => drop(keywords.insert("type".into(), "object".into())),
            Some("string") => unit_variants_as_keys(keywords),
            _ => self.members(keywords, beside, chain),
        }
        let limits_others = ["additionalProperties", "unevaluatedProperties"]
            .iter()
            .any(|keyword| keywords.get(*keyword).is_some_and(|others| others != true));
        if limits_others
            && !beside.is_empty()
            && let Value::Object(properties) = keywords.entry("properties").or_insert_with(|| json!({}))
        {
            for name in beside {
                properties.entry(name).or_insert(true.into());
            }
        }
    }

    fn add_all_names(self, schema: &Value, names: &mut Names, chain: usize) {
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            self.add_names(keyword, value, names, chain);
        }
    }

    /// Adds the keys that one keyword can bring to its object.
    fn add_names(self, keyword: &str, value: &Value, names: &mut Names, chain: usize) {
        match (keyword, value) {
            ("properties", Value::Object(properties)) => {
                names.extend(
                    properties.iter().filter(|(_, schema)| *schema != true).map(|(name, _)| name.clone()),
                );
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(members)) => {
                for member in members {
                    self.add_all_names(member, names, chain);
                }
            }
            ("$ref", _) => {
                self.add_all_names(self.target(value, chain).unwrap_or(&Value::Null), names, chain + 1);
            }
            _ => {}
        }
    }

    fn target(self, reference: &Value, chain: usize) -> Option<&'s Value> {
        visit::target(self.root, reference).filter(|_| chain < MAX_CHAIN)
    }
}

/// `"Name"` becomes `{"Name": null}`.
fn unit_variants_as_keys(keywords: &mut Map<String, Value>) {
    let listed = keywords.get("enum").and_then(Value::as_array).into_iter().flatten();
    let variants: Vec<_> = (listed.chain(keywords.get("const")).filter_map(Value::as_str))
        .map(|name| json!({"properties": {name: {"type": "null"}}, "required": [name]}))
        .collect();
    if !variants.is_empty() {
        keywords.retain(|keyword, _| keyword != "enum" && keyword != "const");
        keywords.insert("type".into(), "object".into());
        keywords.insert("oneOf".into(), variants.into());
    }
}
