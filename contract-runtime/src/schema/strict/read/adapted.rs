//! What the reader does in place of refusing, when it adapts.

use std::{
    collections::{BTreeMap, BTreeSet},
    ptr,
    sync::LazyLock,
};

use serde_json::{Map as Keywords, Value, json};

use super::{
    Read, Reader,
    part::{Part, each},
    refuse, refuse_as, scalar,
};
use crate::schema::{
    adapt::{
        definitions::holds_amount,
        describe::{in_json, is_mere_rule, rules_of},
    },
    document::node::{Choice, Json, Map, Node, Numeric, Origin, Property, Shape, Text},
    error::{Obstacle, SchemaError},
    keywords::{Keyword, PATCH, Type},
};

/// Someone else's schema is kept within what `OpenAI` takes, if more JSON text can do that.
const MOST_FIELDS: usize = 4000;

static STRING: LazyLock<Value> = LazyLock::new(|| json!({"type": "string"}));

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
        if self.adapts.is_some_and(|most_levels| self.level >= most_levels) {
            return self.json(parts, Some(kind), path);
        }
        let (is_root, definitions) = (self.level == 0, self.definitions.len());
        if is_root && self.origin == Origin::Rust && self.is_open(parts) && !has_properties(parts) {
            return refuse(path, "the root must be a closed object; put the map in a named field");
        }
        self.level += 1;
        let shape = match kind {
            Type::Object if is_root || !self.is_open(parts) => {
                self.object(parts, path).map(|object| object.map(Shape::Object))
            }
            Type::Object => self.map(parts, path),
            _ => self.list(parts, path).map(Some),
        };
        self.level -= 1;
        match shape {
            Err(error) if self.can_adapt(&error) => {
                self.definitions.truncate(definitions);
                self.recursive.retain(|_, index| *index < definitions);
                self.json(parts, Some(kind), path)
            }
            shape => Ok(shape?.map(Node::from)),
        }
    }

    /// Whether JSON text can stand in for what was refused. A mistake in a Rust type is still its author's to mend.
    pub(super) fn can_adapt(&self, error: &SchemaError) -> bool {
        let is_curable = match error.obstacle() {
            Obstacle::Shape => true,
            Obstacle::Size => false,
            Obstacle::Other => self.origin == Origin::RunTime,
        };
        is_curable && self.adapts.is_some() && self.level > 0
    }

    /// Of two patterns the model's schema can hold one. The other is stated, and checked after translation.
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
        let says_something =
            |part: &&Part<'s>| ["pattern", "format", "multipleOf"].iter().any(|k| part.get(k).is_some());
        let first: Vec<_> = parts.iter().find(says_something).cloned().into_iter().collect();
        let shape =
            scalar::read(kind, &first, values, path).or_else(|_| scalar::read(kind, &[], values, path))?;
        let prose = self.statement(&fragment(parts), path)?.into_iter().collect();
        Ok(shape.map(|shape| Node { shape, prose }))
    }

    pub(super) fn json(&mut self, parts: &[Part<'s>], kind: Option<Type>, path: &str) -> Read {
        let mut schema = fragment(parts);
        if let Some(kind) = kind {
            schema["type"] = if kind == Type::Object { "object" } else { "array" }.into();
        }
        self.spend(schema.to_string().len(), path)?;
        if self.origin == Origin::Rust && holds_amount(&schema, &self.source["$defs"]) {
            return refuse(
                path,
                "it would be written as JSON text, in which a decimal is not kept exact and within its bounds; use a \
                 struct with named fields and no flattened map",
            );
        }
        Ok(Some(Shape::Json(Box::new(Json { schema, kind })).into()))
    }

    /// Some providers take no recursion, so someone else's recursive type can be written as JSON text as well.
    pub(super) fn with_text_form(&self, node: Node, reference: &str) -> Node {
        if self.adapts.is_none() || self.origin == Origin::Rust || !matches!(node.shape, Shape::Ref(_)) {
            return node;
        }
        let text = Shape::Json(Box::new(Json { schema: json!({"$ref": reference}), kind: None }));
        Shape::Union(Choice::Disjoint, vec![node, text.into()]).into()
    }

    /// The sentence for the rules of `part` that strict mode cannot carry, if it has any.
    pub(super) fn stated_rules(&mut self, part: &Part<'s>, path: &str) -> Read<String> {
        let rules = rules_of(part.keywords, self.level == 0);
        if rules.is_empty() {
            return Ok(None);
        }
        // The tree holds a choice at the root until the function's schema has been written.
        self.has_rules |= !rules_of(part.keywords, false).is_empty();
        self.statement(&rules.into(), path)
    }

    fn statement(&mut self, rules: &Value, path: &str) -> Read<String> {
        let Some(rules) = in_json(rules, &self.source["$defs"]) else { return Ok(None) };
        self.spend(rules.len(), path)?;
        let reminder =
            if rules.contains("equired") { ", where a field that null leaves out is absent" } else { "" };
        Ok(Some(format!("It must also fit this schema{reminder}: {rules}")))
    }

    fn is_open(&self, parts: &[Part<'s>]) -> bool {
        let others: Vec<_> =
            each(parts, "additionalProperties").chain(each(parts, "unevaluatedProperties")).collect();
        let is_silent = others.is_empty() && !has_properties(parts);
        others.iter().any(|schema| *schema != false)
            || each(parts, "patternProperties").any(|patterns| *patterns != json!({}))
            || (is_silent && self.origin == Origin::RunTime)
    }

    /// An open object is a map if one schema says what all its values are.
    fn map(&mut self, parts: &[Part<'s>], path: &str) -> Read<Shape> {
        let no_map = || refuse_as(Obstacle::Shape, path, "it is no map");
        let patterns: Vec<_> =
            each(parts, "patternProperties").filter_map(Value::as_object).flatten().collect();
        let others: Vec<_> = each(parts, "additionalProperties").collect();
        let (pattern, schemas) = match patterns.as_slice() {
            _ if has_properties(parts) || parts.iter().any(|part| !part.list("required").is_empty()) => {
                return no_map();
            }
            [] => (None, others),
            [(pattern, schema)] if others.iter().all(|other| *other == false) => {
                (Some(*pattern), vec![*schema])
            }
            _ => return no_map(),
        };
        let Some(value) = self.all_of(&schemas, &format!("{path}.*"))? else { return no_map() };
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

    /// The names that only `required` or a condition mentions, with their schemas. A closed object must offer them.
    pub(super) fn implied_properties(
        &mut self,
        parts: &[Part<'s>],
        path: &str,
    ) -> Result<Vec<Implied<'s>>, SchemaError> {
        let Some(most_levels) = self.adapts else { return Ok(Vec::new()) };
        self.fields +=
            each(parts, "properties").filter_map(Value::as_object).map(Keywords::len).sum::<usize>();
        if self.fields > MOST_FIELDS && most_levels > 1 && self.origin == Origin::RunTime {
            return refuse_as(Obstacle::Size, path, "it has too many fields");
        }
        let (mut found, mut seen) = (BTreeMap::<&str, Vec<&'s Value>>::new(), BTreeSet::new());
        let mut pending: Vec<_> = parts.iter().map(|part| (part.keywords, true)).collect();
        while let Some((keywords, is_own)) = pending.pop() {
            self.spend(keywords.len(), path)?;
            let members = |keyword| keywords.get(keyword).and_then(Value::as_object).into_iter().flatten();
            let dependent = members("dependentRequired").map(|(_, names)| names);
            let names =
                keywords.get("required").into_iter().chain(dependent).filter_map(Value::as_array).flatten();
            for name in names.filter_map(Value::as_str) {
                found.entry(name).or_default();
            }
            for (name, schema) in members("properties").filter(|_| !is_own) {
                found.entry(name).or_default().push(schema);
            }

            let mut inner: Vec<_> =
                ["then", "else"].iter().filter_map(|keyword| keywords.get(*keyword)).collect();
            inner.extend(members("dependentSchemas").map(|(_, schema)| schema));
            for list in
                ["allOf", "anyOf", "oneOf"].iter().filter_map(|keyword| keywords.get(*keyword)?.as_array())
            {
                inner.extend(list.iter().filter(|_| !is_own || is_mere_rule(list)));
            }
            if let (false, Some(Value::String(reference))) = (is_own, keywords.get("$ref")) {
                inner.push(self.resolve(reference, path)?.1);
            }
            let fresh = inner.into_iter().filter(|schema| seen.insert(ptr::from_ref(*schema)));
            pending.extend(fresh.filter_map(|schema| Some((schema.as_object()?, false))));
        }
        for schemas in found.values_mut() {
            schemas.dedup();
            // Conditions that disagree leave it open what it is.
            if schemas.len() != 1 {
                *schemas = each(parts, "additionalProperties").collect();
            }
        }
        Ok(found.into_iter().collect())
    }

    /// Completes a property of a Rust type that is a `Patch`, or an `Option` of any value.
    pub(super) fn settle_null(
        &self,
        property: &mut Property,
        schemas: &[&Value],
        path: &str,
    ) -> Result<(), SchemaError> {
        if self.origin != Origin::Rust {
            return Ok(());
        }
        let is_anything = |node: &Node| matches!(&node.shape, Shape::Json(json) if json.kind.is_none());
        let Some((schema, has_gained_null)) =
            schemas.iter().find_map(|schema| Some((schema, schema.get(PATCH)?)))
        else {
            if property.optional
                && is_anything(&property.node)
                && property.default.as_ref().is_none_or(Value::is_null)
            {
                property.node =
                    Shape::Union(Choice::Disjoint, vec![property.node.clone(), Shape::Null.into()]).into();
            }
            return Ok(());
        };
        let (mut nulls, mut pending) = (usize::from(*has_gained_null == false), vec![&property.node]);
        while let Some(node) = pending.pop() {
            match &node.shape {
                Shape::Union(_, branches) => pending.extend(branches),
                Shape::Ref(index) if nulls < 2 => {
                    let definition = self.definitions.get(*index).map(|definition| &definition.node.shape);
                    let Some(Shape::Union(_, branches)) = definition else { continue };
                    nulls += branches.iter().filter(|branch| branch.shape == Shape::Null).count();
                }
                _ => nulls += usize::from(node.shape == Shape::Null || is_anything(node)),
            }
        }
        if nulls > 1 {
            return refuse(
                path,
                "the type inside this `Patch` takes null, which is how `Clear` is stored; use a type that does not, \
                 such as `Patch<T>` for `Patch<Option<T>>`",
            );
        }
        if schema.get("default").is_some() {
            return refuse(path, "a `Patch` that is left out must be `Keep`; remove its default");
        }
        (property.optional, property.facts.is_patch, property.facts.null_omits) = (true, true, true);
        Ok(())
    }
}

type Implied<'s> = (&'s str, Vec<&'s Value>);

fn has_properties(parts: &[Part<'_>]) -> bool {
    each(parts, "properties").filter_map(Value::as_object).any(|properties| !properties.is_empty())
}

/// The schema that `parts` make together, without what has been read into further parts or into prose.
fn fragment(parts: &[Part<'_>]) -> Value {
    let mut schemas: Vec<Keywords<String, Value>> = Vec::new();
    for part in parts {
        // That keyword looks through the others, so they must stay beside it.
        let stays_whole = part.get("unevaluatedProperties").is_some();
        let is_kept = |(keyword, value): &(&String, &Value)| match keyword.as_str() {
            "$ref" => stays_whole || part.reference.is_some(),
            "allOf" => stays_whole,
            "anyOf" | "oneOf" => {
                stays_whole || part.has_union() || value.as_array().is_some_and(|all| is_mere_rule(all))
            }
            other => Keyword::named(other).is_some_and(Keyword::constrains),
        };
        let kept: Keywords<_, _> =
            part.keywords.iter().filter(is_kept).map(|(k, v)| (k.clone(), v.clone())).collect();
        schemas.extend((!kept.is_empty()).then_some(kept));
    }
    match schemas.len() {
        0 | 1 => schemas.pop().unwrap_or_default().into(),
        _ => json!({"allOf": schemas}),
    }
}
