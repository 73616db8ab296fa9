//! Tells an open object from a closed one, and reads an open one as a map where it can.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{
    part::{Part, each},
    reader::{Read, Reader, refuse_as},
    scalar,
};
use crate::schema::{
    document::node::{Map, Node, Numeric, Origin, Shape, Text},
    error::{Obstacle, SchemaError},
    visit::join,
};

static STRING: LazyLock<Value> = LazyLock::new(|| json!({"type": "string"}));

impl<'s> Reader<'s> {
    /// Whether the object takes keys that it does not name. A run-time one that says nothing of its keys does.
    pub(super) fn is_open(&self, parts: &[Part<'s>]) -> bool {
        let others: Vec<_> =
            each(parts, "additionalProperties").chain(each(parts, "unevaluatedProperties")).collect();
        let is_silent = others.is_empty() && !has_properties(parts);
        others.iter().any(|schema| *schema != false)
            || each(parts, "patternProperties").any(|patterns| *patterns != json!({}))
            || (is_silent && self.origin == Origin::RunTime)
    }

    /// An open object is a map if one schema says what all its values are.
    pub(super) fn map(&mut self, parts: &[Part<'s>], path: &str) -> Read<Shape> {
        let no_map = || refuse_as(Obstacle::Shape, path, "it is no map");
        let patterns: Vec<_> =
            each(parts, "patternProperties").filter_map(Value::as_object).flatten().collect();
        let others: Vec<_> = each(parts, "additionalProperties").collect();
        if has_properties(parts) || parts.iter().any(|part| !part.list("required").is_empty()) {
            return no_map();
        }
        let (pattern, schemas) = match patterns.as_slice() {
            [] => (None, others),
            [(pattern, schema)] if others.iter().all(|other| *other == false) => {
                (Some(*pattern), vec![*schema])
            }
            _ => return no_map(),
        };
        let Some(value) = self.all_of(&schemas, &join(path, "*"))? else { return no_map() };
        // A map of any values is simpler as one string of JSON text than as a list of them.
        if pattern.is_none() && matches!(&value.shape, Shape::Json(json) if json.schema == json!({})) {
            return no_map();
        }
        let length = scalar::length(parts, ["minProperties", "maxProperties"], path)?;
        let key = self.key(parts, pattern, path)?;
        Ok(Some(Shape::Map(Box::new(Map { key, value, length }))))
    }

    fn key(&mut self, parts: &[Part<'s>], pattern: Option<&String>, path: &str) -> Result<Node, SchemaError> {
        // These are how schemars writes an integer key. A probe finds its width.
        if let (Origin::Rust, Some(pattern @ (r"^\d+$" | r"^-?\d+$"))) =
            (self.origin, pattern.map(String::as_str))
        {
            let format = if pattern.contains('-') { "int64" } else { "uint64" };
            let number = Numeric { integer: true, format: Some(format.into()), ..Numeric::default() };
            return Ok(Shape::Number(Box::new(number)).into());
        }
        let schemas: Vec<_> = each(parts, "propertyNames").chain([&*STRING]).collect();
        let is_text = |node: &Node| matches!(node.shape, Shape::Text(_));
        let mut key = match self.all_of(&schemas, path)? {
            Some(key)
                if is_text(&key) || matches!(&key.shape, Shape::Union(_, all) if all.iter().all(is_text)) =>
            {
                key
            }
            _ => Shape::Text(Box::<Text>::default()).into(),
        };
        if let (Shape::Text(text), Some(pattern)) = (&mut key.shape, pattern) {
            text.pattern = Some(pattern.clone());
        }
        Ok(key)
    }
}

pub(super) fn has_properties(parts: &[Part<'_>]) -> bool {
    each(parts, "properties").filter_map(Value::as_object).any(|properties| !properties.is_empty())
}
