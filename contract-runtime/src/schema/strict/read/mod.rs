//! Reads JSON Schema into the tree, inlining all but recursive references.
//!
//! `$ref` with siblings, `allOf`, and keywords beside a union all say "this and that". So the reader works on a
//! list of parts that hold at once, and hands the list down to each branch of a union.

mod adapted;
mod keywords;
mod list;
mod object;
mod part;
mod reference;
mod scalar;

use std::{collections::BTreeMap, ptr, sync::Arc};

use serde_json::{Value, json};

use crate::schema::{
    adapt::{describe::is_mere_rule, original::Original},
    document::node::{Choice, Definition, Document, Node, Origin, Shape},
    error::{Obstacle, SchemaError},
    keywords::{PATCH, Type},
};
use part::Part;

/// How deep reading may recurse, through values, unions and references together.
const MAX_DEPTH: usize = 100;

/// How large a schema may grow by inlining, in about the bytes of its JSON.
const MAX_SIZE: usize = 8 << 20;

/// A node, or `None` for a schema that no value satisfies.
type Read<T = Node> = Result<Option<T>, SchemaError>;

pub(super) fn document(schema: &Value, origin: Origin, adapts: bool) -> Result<Document, SchemaError> {
    if !adapts {
        return read(schema, origin, None);
    }
    let original = Arc::new(Original::of(schema, origin == Origin::Rust)?);
    // Someone else's schema is kept within the ten levels that OpenAI takes, of which `Clear` may need one.
    let mut most_levels = if origin == Origin::Rust { 20 } else { 9 };
    loop {
        match read(&original.schema, origin, Some(most_levels)) {
            Err(error) if error.obstacle() == Obstacle::Size && most_levels > 1 => most_levels /= 2,
            document => return Ok(Document { original: Some(original.clone()), ..document? }),
        }
    }
}

fn read(schema: &Value, origin: Origin, adapts: Option<usize>) -> Result<Document, SchemaError> {
    // Arguments are an object, whether or not someone else's schema says so.
    let root_type =
        if adapts.is_some() && origin == Origin::RunTime { json!({"type": "object"}) } else { json!(true) };
    let mut reader = Reader {
        source: schema,
        origin,
        adapts,
        level: 0,
        fields: 0,
        has_rules: false,
        property: None,
        definitions: vec![Definition { name: String::new(), node: Shape::Null.into() }],
        recursive: BTreeMap::from([(String::new(), 0)]),
        open: Vec::new(),
        depth: 0,
        room: MAX_SIZE,
        last_empty: String::new(),
    };
    let Some(mut root) = reader.all_of(&[schema, &root_type], "")? else {
        return refuse(&reader.last_empty, "no value can satisfy it; remove it, or correct its type");
    };
    let mut document =
        Document { origin, definitions: reader.definitions, original: None, has_rules: reader.has_rules };
    if let Shape::Ref(index) = root.shape {
        root = document.definition(index).clone();
    }
    match root.shape {
        Shape::Object(_) => {}
        Shape::Union(..) if adapts.is_some() => {}
        Shape::Union(..) => {
            return refuse(
                "",
                "the root must be one object, not a choice of several; put the enum or union in a named field, \
                 without `flatten`",
            );
        }
        _ => return refuse("", "the root must be an object; put the value in a named field"),
    }
    if let Some(first) = document.definitions.first_mut() {
        first.node = root;
    }
    Ok(document)
}

fn refuse<T>(path: &str, reason: impl Into<String>) -> Result<T, SchemaError> {
    Err(SchemaError::new(path, reason))
}

fn refuse_as<T>(obstacle: Obstacle, path: &str, reason: impl Into<String>) -> Result<T, SchemaError> {
    Err(SchemaError::new(path, reason).caused_by(obstacle))
}

struct Reader<'s> {
    source: &'s Value,
    origin: Origin,
    /// If it adapts, how many objects and lists may nest before the rest is JSON text.
    adapts: Option<usize>,
    /// How many do nest here, and how many properties have been read. Both are counted only if it adapts.
    level: usize,
    fields: usize,
    has_rules: bool,
    /// The schema of the latest property, which is the only place for a `Patch`.
    property: Option<&'s Value>,
    definitions: Vec<Definition>,
    /// The index in `definitions` of each pointer that was met inside itself.
    recursive: BTreeMap<String, usize>,
    /// The pointers being read, outermost first.
    open: Vec<String>,
    depth: usize,
    room: usize,
    /// Where the last schema without values was, to name it if nothing else is left.
    last_empty: String,
}

impl<'s> Reader<'s> {
    /// Reads the values that satisfy all of `schemas`.
    fn all_of(&mut self, schemas: &[&'s Value], path: &str) -> Read {
        self.narrow(Vec::new(), schemas, path)
    }

    /// The same within `parts`, whose prose belongs to an enclosing union.
    fn narrow(&mut self, mut parts: Vec<Part<'s>>, schemas: &[&'s Value], path: &str) -> Read {
        if self.depth == MAX_DEPTH {
            return refuse_as(
                Obstacle::Size,
                path,
                "the schema nests too deeply; make it flatter, and put no constraints beside a recursive `$ref`",
            );
        }
        let inherited = parts.len();
        self.spend(parts.iter().map(|part| part.size).sum(), path)?;
        if !self.gather(&mut parts, schemas, path)? {
            return Ok(self.empty(path));
        }

        self.depth += 1;
        let is_adapted_root = self.adapts.is_some() && self.level == 0;
        let node = match self.sole_reference(&parts).filter(|_| !is_adapted_root) {
            Some(reference) => {
                self.follow(reference, path).map(|node| Some(self.with_text_form(node?, reference)))
            }
            None => self.combine(&mut parts, path),
        };
        self.depth -= 1;
        let node = match node {
            Err(error) if self.can_adapt(&error) => self.json(&parts, None, path),
            node => node,
        };

        let Some(mut node) = node? else { return Ok(None) };
        let own = parts.get(inherited..).unwrap_or_default();
        for part in own {
            if self.adapts.is_none() || self.origin == Origin::Rust {
                keywords::refuse_idle(part, &node, path, self.adapts.is_some())?;
            }
            if self.adapts.is_some() && !matches!(node.shape, Shape::Json(_)) {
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
                    if self.adapts.is_none() {
                        keywords::refuse_unsupported(keywords, ptr::eq(schema, self.source), path)?;
                    }
                    let is_property = self.property.is_some_and(|property| ptr::eq(property, schema));
                    if self.origin == Origin::Rust && keywords.contains_key(PATCH) && !is_property {
                        return refuse(path, super::adapted::MISPLACED_PATCH);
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
            // Each round searches the list again, so a cycle must use up its room quickly.
            self.spend(parts.len(), path)?;
            if !self.gather(parts, &[target], path)? {
                return Ok(self.empty(path));
            }
        }
        while let Some((choice, schemas)) = parts.iter_mut().find_map(Part::take_union) {
            if self.adapts.is_some() && is_mere_rule(schemas) {
                continue;
            }
            let branches = schemas.iter().map(|branch| self.narrow(parts.clone(), &[branch], path));
            return Ok(union(choice, branches.collect::<Result<_, _>>()?));
        }
        if let Some(variants) = self.flattened_unit_variants(parts, path)? {
            return Ok(union(Choice::One, variants));
        }
        self.refuse_misplaced_tag(parts, path)?;
        let values = scalar::values(parts, path)?;
        let types = keywords::types(parts, values.as_deref(), self.origin, path)?;
        let shapes = types.into_iter().map(|kind| {
            let shape = match kind {
                _ if self.adapts.is_some() => return self.adapted_type(kind, parts, values.as_deref(), path),
                Type::Object => self.object(parts, path)?.map(Shape::Object),
                Type::Array => Some(self.list(parts, path)?),
                _ => scalar::read(kind, parts, values.as_deref(), path)?,
            };
            Ok(shape.map(Node::from))
        });
        let shapes: Vec<_> = shapes.collect::<Result<_, _>>()?;
        Ok(if shapes.is_empty() { self.empty(path) } else { union(Choice::Disjoint, shapes) })
    }

    fn empty<T>(&mut self, path: &str) -> Option<T> {
        path.clone_into(&mut self.last_empty);
        None
    }

    fn spend(&mut self, size: usize, path: &str) -> Result<(), SchemaError> {
        let Some(room) = self.room.checked_sub(size + path.len()) else {
            return refuse_as(
                Obstacle::Size,
                path,
                "the schema is over 8 MiB once its references are inlined; make it smaller",
            );
        };
        self.room = room;
        Ok(())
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
