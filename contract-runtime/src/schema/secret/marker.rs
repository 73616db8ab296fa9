//! The keyword that says where a schema has secrets. No schema that is exported, hashed or locked has it.
//!
//! A Rust type shows it only in a schema that is generated for that purpose alone. schemars asks a type for its name
//! and id without passing the generator, so the purpose is told through the thread.

use std::cell::Cell;

use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value};

use crate::schema::visit;

const MARKER: &str = "x-secret";

thread_local! {
    static IS_MARKING: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn is_marking() -> bool {
    IS_MARKING.get()
}

/// The schema of a Rust type, with each `Secret` in it marked.
pub(super) fn marked_schema(generate: fn(SchemaGenerator) -> Schema) -> Value {
    /// Ends the marking, also if a type's own code panics.
    struct Marking;

    impl Drop for Marking {
        fn drop(&mut self) {
            IS_MARKING.set(false);
        }
    }

    let _marking = Marking;
    IS_MARKING.set(true);
    generate(SchemaGenerator::default()).to_value()
}

/// A plain struct has each field marked, since `flatten` would carry its own mark over to its parent.
pub(super) fn mark(schema: &mut Schema) {
    schema.ensure_object();
    let children = visit::children(schema.as_value());
    let is_plain = children.iter().all(|(place, child)| place.property().is_some() || **child == false);
    match schema.get_mut("properties") {
        Some(Value::Object(fields)) if is_plain => {
            for field in fields.values_mut() {
                if let Ok(field) = <&mut Schema>::try_from(field) {
                    field.insert(MARKER.into(), true.into());
                }
            }
        }
        _ => drop(schema.insert(MARKER.into(), true.into())),
    }
}

pub(super) fn is_marked(schema: &Value) -> bool {
    schema.get(MARKER) == Some(&Value::Bool(true))
}

pub(super) fn unmark(keywords: &mut Map<String, Value>) {
    if keywords.get(MARKER).is_some_and(Value::is_boolean) {
        keywords.shift_remove(MARKER);
    }
}
