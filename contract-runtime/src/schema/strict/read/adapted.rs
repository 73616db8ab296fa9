//! What the reader does in place of refusing, when it adapts.

use serde_json::{Map as Keywords, Value, json};

use super::{
    map::has_properties,
    part::{Part, size},
    reader::{Read, Reader, refuse},
    scalar,
};
use crate::schema::{
    adapt::describe::{is_mere_rule, rules_of},
    document::node::{Json, Node, Origin, Shape},
    error::{Obstacle, SchemaError},
    keywords::{Keyword, Type},
};

impl<'s> Reader<'s> {
    /// The values of one type that `parts` allow.
    pub(super) fn adapted_type(
        &mut self,
        kind: Type,
        parts: &[Part<'s>],
        values: Option<&[Value]>,
        path: &str,
    ) -> Read {
        if !matches!(kind, Type::Object | Type::Array) {
            return self.adapted_scalar(kind, parts, values, path);
        }
        if self.level >= self.most_levels {
            return self.json(parts, Some(kind), path);
        }
        let (is_root, definitions) = (self.level == 0, self.definitions.len());
        if is_root && self.origin == Origin::Rust && self.is_open(parts) && !has_properties(parts) {
            return refuse(path, "the root must be a closed object; put the map in a named field");
        }
        self.level += 1;
        let shape = match kind {
            Type::Object if is_root => self.root(parts, path),
            Type::Object if !self.is_open(parts) => {
                self.object(parts, path).map(|object| object.map(Shape::Object))
            }
            Type::Object => self.map(parts, path),
            _ => self.list(parts, path).map(Some),
        };
        self.level -= 1;
        match shape {
            Err(error) if self.can_adapt(&error) => {
                // The recursive types that were found inside it are no longer used.
                self.definitions.truncate(definitions);
                self.recursive.retain(|_, index| *index < definitions);
                self.json(parts, Some(kind), path)
            }
            shape => Ok(shape?.map(Node::from)),
        }
    }

    /// The root is read as a closed object. But an imported root that is only a map stays one, or it would take no key.
    fn root(&mut self, parts: &[Part<'s>], path: &str) -> Read<Shape> {
        let is_whole_root = self.depth == 1;
        if self.origin == Origin::RunTime && is_whole_root && self.is_open(parts) {
            match self.map(parts, path) {
                Err(error) if error.obstacle() == Obstacle::Shape => {}
                map => return map,
            }
        }
        Ok(self.object(parts, path)?.map(Shape::Object))
    }

    /// Whether JSON text can stand in for what was refused. A mistake in a Rust type is still its author's to mend.
    pub(super) fn can_adapt(&self, error: &SchemaError) -> bool {
        let is_curable = match error.obstacle() {
            Obstacle::Shape => true,
            Obstacle::Size => false,
            Obstacle::Other => self.origin == Origin::RunTime,
        };
        is_curable && self.adapts && self.level > 0
    }

    /// The model's schema can hold one pattern, format or divisor. If an imported value has two, the first is kept, or
    /// else none. All are then stated in the description, and checked after translation.
    fn adapted_scalar(
        &mut self,
        kind: Type,
        parts: &[Part<'s>],
        values: Option<&[Value]>,
        path: &str,
    ) -> Read {
        let whole = scalar::read(kind, parts, values, path);
        if whole.is_ok() || self.origin == Origin::Rust {
            return Ok(whole?.map(Node::from));
        }
        let has_single_rule = |part: &&Part<'s>| {
            ["pattern", "format", "multipleOf"].iter().any(|name| part.get(name).is_some())
        };
        let first = Vec::from_iter(parts.iter().find(has_single_rule).cloned());
        let shape = match scalar::read(kind, &first, values, path) {
            Ok(shape) => shape,
            Err(_) => scalar::read(kind, &[], values, path)?,
        };
        let prose = self.statement(&fragment(parts), path)?.into_iter().collect();
        Ok(shape.map(|shape| Node { shape, prose }))
    }

    /// A string of JSON text that must fit all `parts`.
    pub(super) fn json(&mut self, parts: &[Part<'s>], kind: Option<Type>, path: &str) -> Read {
        let mut schema = fragment(parts);
        if let Some(kind) = kind {
            schema["type"] = if kind == Type::Object { "object" } else { "array" }.into();
        }
        self.spend(schema.to_string().len(), path)?;
        if self.amounts.as_ref().is_some_and(|amounts| amounts.finds_in(&schema)) {
            return refuse(
                path,
                "it would be written as JSON text, in which a decimal or another amount is not kept exact and within \
                 its bounds; use a struct with named fields and no flattened map",
            );
        }
        Ok(Some(Shape::Json(Box::new(Json { schema, kind })).into()))
    }

    /// The sentence for the rules of `part` that strict mode cannot carry, if it has any.
    pub(super) fn stated_rules(&mut self, part: &Part<'s>, path: &str) -> Read<String> {
        let rules = rules_of(part.keywords, self.level == 0);
        if rules.is_empty() {
            return Ok(None);
        }
        // A choice at the root does not count: it is still in the tree when the function's schema is written.
        self.has_rules |= !rules_of(part.keywords, false).is_empty();
        self.statement(&rules.into(), path)
    }

    fn statement(&mut self, rules: &Value, path: &str) -> Read<String> {
        // Rules cost their whole size at each use, however little of them is shown.
        self.spend(size(rules), path)?;
        let Some(rules) = self.describer.describe(rules) else { return Ok(None) };
        self.spend(rules.len(), path)?;
        // This matches `required` and `dependentRequired`.
        let reminder =
            if rules.contains("equired") { ", where a field that null leaves out is absent" } else { "" };
        Ok(Some(format!("It must also fit this schema{reminder}: {rules}")))
    }
}

/// The schema that `parts` make together, without what has been read into further parts or into prose.
fn fragment(parts: &[Part<'_>]) -> Value {
    let mut schemas: Vec<Keywords<String, Value>> = Vec::new();
    for part in parts {
        // `unevaluatedProperties` depends on what the keywords beside it evaluate, so they all stay.
        let stays_whole = part.get("unevaluatedProperties").is_some();
        let mut kept = Keywords::new();
        for (keyword, value) in part.keywords {
            let is_kept = match keyword.as_str() {
                "$ref" => stays_whole || part.reference.is_some(),
                "allOf" => stays_whole,
                "anyOf" | "oneOf" => stays_whole || part.has_union() || is_mere_rule(part.list(keyword)),
                other => Keyword::named(other).is_some_and(Keyword::constrains),
            };
            if is_kept {
                kept.insert(keyword.clone(), value.clone());
            }
        }
        if !kept.is_empty() {
            schemas.push(kept);
        }
    }
    match schemas.len() {
        0 | 1 => schemas.pop().unwrap_or_default().into(),
        _ => json!({"allOf": schemas}),
    }
}
