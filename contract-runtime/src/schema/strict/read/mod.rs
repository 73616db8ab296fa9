//! Reads JSON Schema into the tree, inlining all but recursive references.
//!
//! `combine` takes each schema apart by type. Each other file adds the methods for one kind of value to the `reader`.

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
    let original = Arc::new(original::of(schema, origin == Origin::Rust)?);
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
    let mut reader = Reader::new(schema, origin, adapts);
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
        Shape::Union(..) | Shape::Map(_) if adapts.is_some() => {}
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
