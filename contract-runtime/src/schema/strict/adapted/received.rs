//! The schema of the arguments as the function gets them, which a call must fit after translation.

use serde_json::{Value, json};

use crate::schema::{
    adapt::definitions::{close_structs, let_patches_be_missing, reached_from},
    document::node::{Document, Origin, Shape},
    strict::{form::Form, write},
    visit::rewrite,
};

/// Gives `None` if nothing is translated.
///
/// For someone else's schema it is the original. For a Rust type it is written from the tree, since what schemars
/// wrote leaves structs open, and is wrong about some flattened types.
pub(in crate::schema::strict) fn schema(document: &Document) -> Option<Value> {
    let original = document.original.as_ref().map(|original| &original.schema);
    if document.origin == Origin::RunTime {
        return original.cloned();
    }
    let definitions = original.map_or(&Value::Null, |original| &original["$defs"]);
    let mut is_translated = document.has_rules || matches!(document.root().shape, Shape::Union(..));
    let mut closed = document.clone();
    closed.rewrite(&mut |node| match &mut node.shape {
        Shape::Object(object) => {
            is_translated |= object.properties.iter().any(|property| property.facts.is_patch);
        }
        Shape::Map(_) => is_translated = true,
        Shape::Json(json) => {
            is_translated = true;
            close_structs(&mut json.schema, definitions);
        }
        _ => {}
    });
    let mut schema = is_translated.then(|| write::schema(&closed, Form::Received))?;

    if let Some(mut rules) = original.filter(|_| document.has_rules).and_then(Value::as_object).cloned() {
        rules.shift_remove("$defs");
        schema["allOf"] = json!([rules]);
    }
    for (name, definition) in reached_from(&schema, definitions) {
        if schema["$defs"].get(name).is_none() {
            let mut definition = definition.clone();
            close_structs(&mut definition, definitions);
            schema["$defs"][name] = definition;
        }
    }
    rewrite(&mut schema, &mut let_patches_be_missing);
    Some(schema)
}
