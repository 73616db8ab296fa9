//! Reads the schemas that hold at once as one node.
//!
//! `$ref` with siblings, `allOf`, and keywords beside a union all say "this and that". So the reader works on a
//! list of *parts* that hold at once:
//!
//! 1. Each schema, and each entry of its `allOf`, becomes a part.
//! 2. If the parts are one reference and nothing else, it is followed, which is how a recursive type is found.
//!    Otherwise the target of each reference becomes a part too.
//! 3. If a part has a union, each branch is read in the same way, together with all the parts so far.
//! 4. Once no union is left, one shape is read for each type that all the parts allow.

use std::ptr;

use serde_json::Value;

use super::{
    keywords,
    part::Part,
    reader::{Read, Reader, refuse, refuse_as},
    scalar,
};
use crate::schema::{
    adapt::describe::is_mere_rule,
    document::node::{Choice, Node, Origin, Shape},
    error::{Obstacle, SchemaError},
    keywords::{PATCH, Type},
    patch::MISPLACED_PATCH,
};

/// How deep reading may recurse, through values, unions and references together.
const MAX_DEPTH: usize = 100;

impl<'s> Reader<'s> {
    /// Reads the values that satisfy all of `schemas`.
    pub(super) fn all_of(&mut self, schemas: &[&'s Value], path: &str) -> Read {
        self.narrow(Vec::new(), schemas, path)
    }

    /// The same for a branch of a union, where the `parts` around the union hold too. Their prose stays with the union.
    fn narrow(&mut self, mut parts: Vec<Part<'s>>, schemas: &[&'s Value], path: &str) -> Read {
        if self.depth == MAX_DEPTH {
            return refuse_as(
                Obstacle::Size,
                path,
                format!(
                    "the schema nests too deeply, past {MAX_DEPTH} levels of values, unions and references; \
                     make it flatter, and put no constraints beside a recursive `$ref`"
                ),
            );
        }
        let inherited = parts.len();
        self.spend(parts.iter().map(|part| part.size).sum(), path)?;
        if !self.gather(&mut parts, schemas, path)? {
            return Ok(self.empty(path));
        }

        self.depth += 1;
        let is_adapted_root = self.adapts && self.level == 0;
        let node = match self.sole_reference(&parts) {
            Some(reference) if !is_adapted_root => self.follow(reference, path),
            _ => self.combine(&mut parts, path),
        };
        self.depth -= 1;
        let node = match node {
            Err(error) if self.can_adapt(&error) => self.json(&parts, None, path),
            node => node,
        };

        let Some(mut node) = node? else { return Ok(None) };
        let own = parts.get(inherited..).unwrap_or_default();
        for part in own {
            if !self.adapts || self.origin == Origin::Rust {
                keywords::refuse_idle(part, &node, path, self.adapts)?;
            }
            if self.adapts && !matches!(node.shape, Shape::Json(_)) {
                node.prose.extend(self.stated_rules(part, path)?);
            }
        }
        let titled = self.origin == Origin::Rust && self.depth > 0;
        node.prose.splice(..0, own.iter().flat_map(|part| part.prose(titled)));
        Ok(Some(node))
    }

    /// Adds `schemas` and their `allOf`s to `parts`. Gives `false` if one of them is `false`.
    fn gather(
        &mut self,
        parts: &mut Vec<Part<'s>>,
        schemas: &[&'s Value],
        path: &str,
    ) -> Result<bool, SchemaError> {
        let mut pending: Vec<_> = schemas.iter().rev().copied().collect();
        while let Some(schema) = pending.pop() {
            match schema {
                Value::Bool(true) => self.spend(1, path)?,
                Value::Bool(false) => return Ok(false),
                Value::Object(keywords) => {
                    if !self.adapts {
                        keywords::refuse_unsupported(keywords, ptr::eq(schema, self.source), path)?;
                    }
                    let is_property = self.property.is_some_and(|property| ptr::eq(property, schema));
                    if self.origin == Origin::Rust && keywords.contains_key(PATCH) && !is_property {
                        return refuse(path, MISPLACED_PATCH);
                    }
                    let part = Part::new(keywords);
                    self.spend(part.size, path)?;
                    pending.extend(part.list("allOf").iter().rev());
                    parts.push(part);
                }
                _ => return refuse(path, "a schema must be an object or a boolean"),
            }
        }
        Ok(true)
    }

    fn combine(&mut self, parts: &mut Vec<Part<'s>>, path: &str) -> Read {
        while let Some(reference) = parts.iter_mut().find_map(|part| part.reference.take()) {
            let (_, target) = self.resolve(reference, path)?;
            // Each round searches all the parts and pays for that, so a cycle soon uses up the budget.
            self.spend(parts.len(), path)?;
            if !self.gather(parts, &[target], path)? {
                return Ok(self.empty(path));
            }
        }
        while let Some((choice, schemas)) = parts.iter_mut().find_map(Part::take_union) {
            if self.adapts && is_mere_rule(schemas) {
                continue;
            }
            let mut branches = Vec::new();
            for branch in schemas {
                branches.push(self.narrow(parts.clone(), &[branch], path)?);
            }
            return Ok(union(choice, branches));
        }
        if let Some(variants) = self.flattened_unit_variants(parts, path)? {
            return Ok(union(Choice::One, variants));
        }
        self.refuse_misplaced_tag(parts, path)?;
        let values = scalar::values(parts, path)?;
        let mut shapes = Vec::new();
        for kind in keywords::types(parts, values.as_deref(), self.origin, path)? {
            shapes.push(match kind {
                _ if self.adapts => self.adapted_type(kind, parts, values.as_deref(), path)?,
                Type::Object => self.object(parts, path)?.map(|object| Shape::Object(object).into()),
                Type::Array => Some(self.list(parts, path)?.into()),
                _ => scalar::read(kind, parts, values.as_deref(), path)?.map(Node::from),
            });
        }
        Ok(if shapes.is_empty() { self.empty(path) } else { union(Choice::Disjoint, shapes) })
    }
}

fn union(choice: Choice, branches: Vec<Option<Node>>) -> Option<Node> {
    let mut branches: Vec<_> = branches.into_iter().flatten().collect();
    // A lone variant stays a union for now, so that its comment is told apart from its enum's.
    let keep = branches.len() > 1 || (choice == Choice::One && branches.iter().any(is_text));
    if keep { Some(Shape::Union(choice, branches).into()) } else { branches.pop() }
}

fn is_text(node: &Node) -> bool {
    matches!(node.shape, Shape::Text(_))
}
