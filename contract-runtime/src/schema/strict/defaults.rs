//! Makes every field required. For one that could be left out, `null` takes the place of leaving it out.

use std::mem;

use crate::schema::{
    document::{
        node::{Choice, Document, Node, Origin, Property, Shape},
        speller::{NOT_GIVEN, Speller},
    },
    error::SchemaError,
};

const COMPUTED: &str = "a write shows its defaults to the approver, and this one is different each time; make it an \
    `Option` without a default, and compute the value in the function";

pub(super) fn make_required(document: &mut Document) {
    let before = document.clone();
    let mut speller = Speller::new(&before);
    // Spelling a default reads the nodes below its property, so all are spelt before any node changes.
    let mut spelt = Vec::new();
    document.rewrite_properties(&mut |property| {
        let null_leaves_out = property.null_leaves_out(&before);
        let default = if null_leaves_out { speller.default(property) } else { None };
        if null_leaves_out && default.is_none() {
            property.facts.hindrance = speller.hindrance;
        }
        spelt.push((null_leaves_out, default));
    });

    let mut spelt = spelt.into_iter();
    document.rewrite_properties(&mut |property| {
        let Some((null_leaves_out, default)) = spelt.next() else { return };
        property.facts.null_erases = before.origin == Origin::RunTime
            && property.is_omissible
            && property.default.is_none()
            && !null_leaves_out;
        property.facts.default_varies &= null_leaves_out;
        (property.is_omissible, property.default) = (null_leaves_out, default);
        if null_leaves_out {
            let null = Node { shape: Shape::Null, prose: vec![advice(property, before.origin)] };
            let given = mem::replace(&mut property.node, Shape::Null.into());
            property.node = Shape::Union(Choice::Any, vec![given, null]).into();
        }
    });
}

/// Tells the model what `null` does.
fn advice(property: &Property, origin: Origin) -> String {
    match &property.default {
        None if property.facts.is_patch => "Send null to keep it as it is.".into(),
        None if property.facts.null_omits || origin == Origin::RunTime => "Send null to leave it out.".into(),
        _ if property.facts.default_varies => {
            "Send null for the default, which is worked out for each call.".into()
        }
        Some(value) => format!("Send null for the default, {value}."),
        None => "Send null for the default.".into(),
    }
}

/// Refuses a default that could not be shown to an approver. A run-time property without one is simply left out.
pub(super) fn require_known(document: &Document) -> Result<(), SchemaError> {
    document.visit_properties(&mut |trail, property| {
        let is_hidden = property.is_omissible && property.default.is_none() && !property.facts.null_omits;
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
