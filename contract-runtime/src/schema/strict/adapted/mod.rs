//! Gives each adapted shape one clear spelling for the model. The schema of what the function gets is written first.
//!
//! 1. A `root` that is a map or a choice becomes one object.
//! 2. In an imported schema, `null` comes to mean "leave it out" for each optional property.
//! 3. Where one spelling would have two meanings, `unions` become JSON text.
//! 4. A property whose `null` now leaves it out takes `{"clear": true}` for null itself.
//! 5. Each string of JSON text is told its schema.

pub(super) mod received;
mod root;
mod unions;

use std::{mem, slice};

use crate::schema::{
    adapt::describe::Describer,
    document::{
        facts::Recipient,
        node::{Choice, Document, Node, Origin, Property, Shape},
    },
    error::SchemaError,
    patch::MISPLACED_PATCH,
};

/// Gives the document the shapes that a model writes.
pub(super) fn spell_for_model(document: &mut Document) -> Result<(), SchemaError> {
    if document.original.is_some() {
        root::wrap_map(document);
        root::merge_branches(document)?;
        if document.origin == Origin::RunTime {
            leave_out_by_null(document);
        }
        unions::separate_spellings(document);
    }
    offer_clear(document)?;

    let Some(original) = document.original.clone() else { return Ok(()) };
    let mut describer = Describer::new(&original.schema["$defs"]);
    document.rewrite(&mut |node| {
        let Shape::Json(json) = &node.shape else { return };
        node.prose.push(match describer.describe(&json.schema) {
            Some(schema) => format!("Write the value as JSON inside this string. Its schema is {schema}"),
            None => "Write the value, of any type, as JSON inside this string.".to_owned(),
        });
    });
    Ok(())
}

/// Someone else's server may take a null for "erase it", and a default for "reset it". So it is sent neither unasked.
fn leave_out_by_null(document: &mut Document) {
    document.rewrite_properties(&mut |property| {
        if !property.is_omissible || is_default_tag(property) {
            return;
        }
        property.facts.null_omits = true;
        if let Some(default) = property.default.take_if(|default| !default.is_null()) {
            property.node.prose.push(format!("Its default is {default}."));
        }
    });
}

/// Whether the default is the one string that the property takes. It is filled in, as a server picks a variant by it.
fn is_default_tag(property: &Property) -> bool {
    match (&property.node.shape, &property.default) {
        (Shape::Text(text), Some(default)) => text.values.as_deref() == Some(slice::from_ref(default)),
        _ => false,
    }
}

/// Where `null` leaves a property out, `{"clear": true}` takes over what it meant.
fn offer_clear(document: &mut Document) -> Result<(), SchemaError> {
    let before = document.clone();
    before.visit_properties(&mut |trail, property| {
        if property.facts.is_patch && property.facts.recipient == Recipient::Option {
            return trail.refuse(MISPLACED_PATCH);
        }
        if property.facts.is_patch && before.takes_clear(&property.node) {
            return trail.refuse(
                "its type takes `{\"clear\": true}`, which is how a `Patch` is cleared; rename that field",
            );
        }
        Ok(())
    })?;
    document.rewrite_properties(&mut |property| {
        if !property.needs_clear(&before) {
            return;
        }
        let given = mem::replace(&mut property.node, Shape::Null.into());
        property.node = if before.takes_clear(&given) {
            // In JSON text, `null` and `{"clear": true}` are both plain values.
            unions::as_json(&before, &given)
        } else {
            let prose = vec!["Send {\"clear\": true} to set it to null.".to_owned()];
            let null = Node { shape: Shape::Null, prose };
            // Simplifying the inner union moves its descriptions up to the field.
            let described = Shape::Union(Choice::Any, vec![given, null]).into();
            Shape::Union(Choice::Any, vec![described, Shape::Clear.into()]).into()
        };
    });
    Ok(())
}
