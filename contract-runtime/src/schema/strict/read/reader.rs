//! What the reader keeps track of, and how it refuses.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::schema::{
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
    /// If it adapts, how many objects and lists may nest before the rest is JSON text.
    pub(super) adapts: Option<usize>,
    /// How many do nest here, and how many properties have been read. Both are counted only if it adapts.
    pub(super) level: usize,
    pub(super) fields: usize,
    pub(super) has_rules: bool,
    /// The schema of the latest property, which is the only place for a `Patch`.
    pub(super) property: Option<&'s Value>,
    pub(super) definitions: Vec<Definition>,
    /// The index in `definitions` of each pointer that was met inside itself.
    pub(super) recursive: BTreeMap<String, usize>,
    /// The pointers being read, outermost first.
    pub(super) open: Vec<String>,
    pub(super) depth: usize,
    room: usize,
    /// Where the last schema without values was, to name it if nothing else is left.
    pub(super) last_empty: String,
}

impl<'s> Reader<'s> {
    pub(super) fn new(source: &'s Value, origin: Origin, adapts: Option<usize>) -> Self {
        Self {
            source,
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
        }
    }

    pub(super) fn empty<T>(&mut self, path: &str) -> Option<T> {
        path.clone_into(&mut self.last_empty);
        None
    }

    pub(super) fn spend(&mut self, size: usize, path: &str) -> Result<(), SchemaError> {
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
