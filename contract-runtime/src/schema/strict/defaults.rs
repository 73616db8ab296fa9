//! Makes every field required. For one that could be left out, `null` takes the place of leaving it out.

use std::mem;

use crate::schema::{
    document::{
        node::{Choice, Document, Node, Origin, Shape},
        speller::{NOT_GIVEN, Speller},
    },
    error::SchemaError,
};

const COMPUTED: &str = "a write shows its defaults to the approver, and this one is different each time; make it an \
    `Option` without a default, and compute the value in the function";

pub(super) fn make_required(document: &mut Document) {
    let before = document.clone();
    let mut speller = Speller::new(&before);
    // Spelling reads the nodes below a field, so all of it is done before any of them changes.
    let mut settled = Vec::new();
    document.rewrite(|node| {
        let Shape::Object(object) = &mut node.shape else { return };
        for property in &mut object.properties {
            let default = property.null_is_default(&before).then(|| speller.default(property));
            if default == Some(None) {
                property.facts.hindrance = speller.hindrance;
            }
            settled.push(default);
        }
    });

    let mut settled = settled.into_iter();
    document.rewrite(|node| {
        let Shape::Object(object) = &mut node.shape else { return };
        for (property, default) in object.properties.iter_mut().zip(&mut settled) {
            property.facts.null_erases = before.origin == Origin::RunTime
                && property.optional
                && property.default.is_none()
                && default.is_none();
            (property.optional, property.default) = (default.is_some(), default.flatten());
            property.facts.default_varies &= property.optional;
            if !property.optional {
                continue;
            }
            let note = match (&property.default, before.origin) {
                (None, _) if property.facts.is_patch => "Send null to keep it as it is.".to_owned(),
                (None, _) if property.facts.null_omits => "Send null to leave it out.".to_owned(),
                _ if property.facts.default_varies => {
                    "Send null for the default, which is worked out for each call.".to_owned()
                }
                (Some(value), _) => format!("Send null for the default, {value}."),
                (None, Origin::Rust) => "Send null for the default.".to_owned(),
                (None, Origin::RunTime) => "Send null to leave it out.".to_owned(),
            };
            let given = mem::replace(&mut property.node, Shape::Null.into());
            let null = Node { shape: Shape::Null, prose: vec![note] };
            property.node = Shape::Union(Choice::Any, vec![given, null]).into();
        }
    });
}

/// Refuses a default that could not be shown to an approver. A run-time property without one is simply left out.
pub(super) fn require_known(document: &Document) -> Result<(), SchemaError> {
    document.visit_properties(&mut |trail, property| {
        let is_hidden = property.optional && property.default.is_none() && !property.facts.null_omits;
        if document.origin == Origin::Rust && is_hidden {
            return trail.refuse(if property.facts.is_computed {
                COMPUTED
            } else {
                property.facts.hindrance.unwrap_or(NOT_GIVEN)
            });
        }
        Ok(())
    })
}
