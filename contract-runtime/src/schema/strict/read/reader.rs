//! What the reader keeps track of, and how it refuses.

use std::collections::HashMap;

use serde_json::Value;

use crate::schema::{
    adapt::{
        definitions::{Search, is_amount},
        describe::Describer,
    },
    document::node::{Definition, Node, Origin, Shape},
    error::{Obstacle, SchemaError},
};

/// How large a schema may grow by inlining, in about the bytes of its JSON.
const MAX_SIZE: usize = 8 << 20;

/// A node, or `None` for a schema that no value satisfies.
pub(super) type Read<T = Node> = Result<Option<T>, SchemaError>;

pub(super) fn refuse<T>(path: &str, reason: impl Into<String>) -> Result<T, SchemaError> {
    Err(SchemaError::new(path, reason))
}

pub(super) fn refuse_as<T>(
    obstacle: Obstacle,
    path: &str,
    reason: impl Into<String>,
) -> Result<T, SchemaError> {
    Err(SchemaError::new(path, reason).caused_by(obstacle))
}

pub(super) struct Reader<'s> {
    pub(super) source: &'s Value,
    pub(super) origin: Origin,
    pub(super) adapts: bool,
    /// If it adapts, how many objects and lists may nest before the rest is JSON text.
    pub(super) most_levels: usize,
    /// If it adapts, how many objects and lists enclose the schema at hand.
    pub(super) level: usize,
    /// If it adapts, how many properties have been read.
    pub(super) fields: usize,
    /// Whether it has met a rule that only the check after translation enforces.
    pub(super) has_rules: bool,
    pub(super) describer: Describer<'s>,
    /// Finds the amounts of an adapted Rust type, which must not end up in JSON text.
    pub(super) amounts: Option<Search>,
    /// The schema of the latest property, which is the only place for a `Patch`.
    pub(super) property: Option<&'s Value>,
    pub(super) definitions: Vec<Definition>,
    /// The index in `definitions` of each pointer that was met inside itself.
    pub(super) recursive: HashMap<String, usize>,
    /// The pointers being read, outermost first.
    pub(super) open: Vec<String>,
    /// How deep reading has recursed, through values, unions and references together.
    pub(super) depth: usize,
    /// How many more bytes the schema may grow by.
    budget: usize,
    /// Where the last schema without values was, to name it if nothing else is left.
    pub(super) last_empty: String,
}

impl<'s> Reader<'s> {
    /// It adapts if it is given `most_levels`.
    pub(super) fn new(source: &'s Value, origin: Origin, most_levels: Option<usize>) -> Self {
        let adapts = most_levels.is_some();
        let definitions = &source["$defs"];
        Self {
            source,
            origin,
            adapts,
            most_levels: most_levels.unwrap_or(usize::MAX),
            level: 0,
            fields: 0,
            has_rules: false,
            describer: Describer::new(definitions),
            amounts: (origin == Origin::Rust && adapts).then(|| Search::new(definitions, is_amount)),
            property: None,
            definitions: vec![Definition { name: String::new(), node: Shape::Null.into() }],
            recursive: HashMap::from([(String::new(), 0)]),
            open: Vec::new(),
            depth: 0,
            budget: MAX_SIZE,
            last_empty: String::new(),
        }
    }

    /// Gives `None`, for a schema at `path` that no value satisfies.
    pub(super) fn empty<T>(&mut self, path: &str) -> Option<T> {
        path.clone_into(&mut self.last_empty);
        None
    }

    pub(super) fn spend(&mut self, size: usize, path: &str) -> Result<(), SchemaError> {
        let Some(budget) = self.budget.checked_sub(size + path.len()) else {
            return refuse_as(
                Obstacle::Size,
                path,
                "the schema is over 8 MiB once its references are inlined; make it smaller",
            );
        };
        self.budget = budget;
        Ok(())
    }
}
