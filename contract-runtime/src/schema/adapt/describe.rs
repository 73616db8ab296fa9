//! Tells a model the rules that its strict schema cannot hold. They are given as JSON Schema, which models read well.

use serde_json::{Map, Value, json};

use super::definitions::{let_patches_be_missing, reached_from};
use crate::schema::{
    keywords::{Keyword, STRICT, is_extension},
    visit::rewrite,
};

/// The most of one schema that goes into a description, in bytes.
const LONGEST: usize = 4096;

/// The text of `schema` with the `definitions` that it needs, or `None` if it allows anything.
pub(crate) fn in_json(schema: &Value, definitions: &Value) -> Option<String> {
    let mut shown = schema.clone();
    let needed = reached_from(schema, definitions, LONGEST);
    if let (Value::Object(root), false) = (&mut shown, needed.is_empty()) {
        root.insert("$defs".into(), needed.into());
    }
    rewrite(&mut shown, &mut |keywords| {
        let_patches_be_missing(keywords);
        keywords.retain(|name, _| !is_extension(name) && name != "title");
    });
    if shown == json!({}) {
        return None;
    }
    let mut text = shown.to_string();
    if text.len() > LONGEST {
        rewrite(&mut shown, &mut |keywords| drop(keywords.shift_remove("description")));
        text = shown.to_string();
    }
    if text.len() > LONGEST {
        text.truncate(text.floor_char_boundary(LONGEST));
        text.push('…');
    }
    Some(text)
}

/// The keywords of one schema object that only the check after translation enforces.
pub(crate) fn rules_of(keywords: &Map<String, Value>, is_root: bool) -> Map<String, Value> {
    let is_rule = |(name, value): &(&String, &Value)| match (name.as_str(), value) {
        ("anyOf" | "oneOf", Value::Array(branches)) => is_root || is_mere_rule(branches),
        // A strict number can say this.
        ("not", _) if **value == json!({"const": 0}) => false,
        _ => {
            Keyword::named(name).is_some_and(Keyword::constrains) && Keyword::known_to(STRICT, name).is_none()
        }
    };
    keywords.iter().filter(is_rule).map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// Whether a union offers no shapes, and only says which properties go together.
pub(crate) fn is_mere_rule(branches: &[Value]) -> bool {
    let gives_shape = |name: &String| {
        name != "required" && Keyword::known_to(STRICT, name).is_some_and(Keyword::constrains)
    };
    branches.iter().all(|branch| branch.as_object().is_some_and(|keywords| !keywords.keys().any(gives_shape)))
}
