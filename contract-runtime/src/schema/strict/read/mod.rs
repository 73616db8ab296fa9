//! Reads JSON Schema into the tree, inlining all but recursive references.
//!
//! `combine` has the steps for one schema, and ends by taking it apart by type. Each other file gives the `reader` its
//! methods for one kind of value, and these come back to `combine` for each property and item.

mod adapted;
mod combine;
mod implied;
mod keywords;
mod list;
mod map;
mod object;
mod part;
mod patch;
mod reader;
mod reference;
mod scalar;

use std::sync::Arc;

use serde_json::{Value, json};

use crate::schema::{
    adapt::original,
    document::node::{Document, Origin, Shape},
    error::{Obstacle, SchemaError},
};
use reader::{Reader, refuse};

pub(super) fn document(schema: &Value, origin: Origin, adapts: bool) -> Result<Document, SchemaError> {
    if !adapts {
        return read(schema, origin, None);
    }
    let original = Arc::new(original::of(schema, origin)?);
    // OpenAI takes ten levels, and `{"clear": true}` may need one. So an imported schema is JSON text past the ninth.
    // If the tree is still too large, it is read again with half as many levels.
    let mut most_levels = if origin == Origin::Rust { 20 } else { 9 };
    loop {
        match read(&original.schema, origin, Some(most_levels)) {
            Err(error) if error.obstacle() == Obstacle::Size && most_levels > 1 => most_levels /= 2,
            document => return Ok(Document { original: Some(original.clone()), ..document? }),
        }
    }
}

fn read(schema: &Value, origin: Origin, most_levels: Option<usize>) -> Result<Document, SchemaError> {
    let adapts = most_levels.is_some();
    // Arguments are an object, whether or not someone else's schema says so.
    let root_type = if adapts && origin == Origin::RunTime { json!({"type": "object"}) } else { json!(true) };
    let mut reader = Reader::new(schema, origin, most_levels);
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
        Shape::Union(..) | Shape::Map(_) if adapts => {}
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
