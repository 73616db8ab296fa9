//! The rewrites that give adapted shapes one clear spelling. They run once all is known about the function's side.

pub(super) mod received;
mod root;
mod unions;

use std::mem;

use crate::schema::{
    adapt::describe::in_json,
    document::{
        facts::Reader,
        node::{Choice, Document, Node, Origin, Shape},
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
    document.rewrite(|node| {
        let Shape::Json(json) = &node.shape else { return };
        node.prose.push(match in_json(&json.schema, &original.schema["$defs"]) {
            Some(schema) => format!("Write the value as JSON inside this string. Its schema is {schema}"),
            None => "Write the value, of any type, as JSON inside this string.".to_owned(),
        });
    });
    Ok(())
}

/// Someone else's server may take a null for "erase it", so it is never sent one that the model did not ask for.
fn leave_out_by_null(document: &mut Document) {
    document.rewrite(|node| {
        let Shape::Object(object) = &mut node.shape else { return };
        for property in object.properties.iter_mut().filter(|property| property.optional) {
            property.facts.null_omits = property.default.as_ref().is_none_or(serde_json::Value::is_null);
        }
    });
}

/// Where `null` leaves a property out, `{"clear": true}` takes over what it meant.
fn offer_clear(document: &mut Document) -> Result<(), SchemaError> {
    let before = document.clone();
    if before.origin == Origin::Rust {
        before.visit_properties(&mut |trail, property| {
            if property.facts.is_patch && property.facts.reader == Reader::Option {
                return trail.refuse(MISPLACED_PATCH);
            }
            if property.facts.is_patch && takes_clear(&before, &property.node) {
                return trail.refuse(
                    "its type takes `{\"clear\": true}`, which is how a `Patch` is cleared; rename that field",
                );
            }
            Ok(())
        })?;
    }
    document.rewrite(|node| {
        let Shape::Object(object) = &mut node.shape else { return };
        for property in &mut object.properties {
            // With a default of null, to leave it out is to send null.
            if !(property.facts.null_omits
                && property.default.is_none()
                && before.is_nullable(&property.node))
            {
                continue;
            }
            let given = mem::replace(&mut property.node, Shape::Null.into());
            property.node = if takes_clear(&before, &given) {
                unions::as_json(&before, &given)
            } else {
                let prose = vec!["Send {\"clear\": true} to set it to null.".to_owned()];
                let null = Node { shape: Shape::Null, prose };
                // The inner union moves the descriptions up to the field, as for any optional value.
                let described = Shape::Union(Choice::Any, vec![given, null]).into();
                Shape::Union(Choice::Any, vec![described, Shape::Clear.into()]).into()
            };
        }
    });
    Ok(())
}

fn takes_clear(document: &Document, node: &Node) -> bool {
    let takes_true = |node| {
        let mut alternatives = document.alternatives(node).into_iter();
        alternatives.any(|node| matches!(node.shape, Shape::Boolean(None | Some(true))))
    };
    document.alternatives(node).into_iter().any(|node| {
        let Shape::Object(object) = &node.shape else { return false };
        object.property("clear").is_some_and(|clear| takes_true(&clear.node))
            && object.properties.iter().all(|property| property.optional || property.name == "clear")
    })
}
