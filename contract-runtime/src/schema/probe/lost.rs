//! Refuses fields whose values serde would drop, or could never read.

use super::{private, prober::Prober, sample::End};
use crate::schema::{
    document::{
        node::{Document, Node, Property, Shape},
        numbers,
        walk::Trail,
    },
    error::SchemaError,
};

pub(super) fn refuse_lost_values(prober: &Prober<'_>) -> Result<(), SchemaError> {
    prober
        .document
        .visit_properties(&mut |trail, property| refuse_flattened_option(prober, trail, property))?;
    prober.document.visit(&mut |trail, node| match &node.shape {
        Shape::Number(number) if numbers::is_128_bits(number) => {
            let trial = prober.whole(trail, End::Ordinary).unwrap_or_default();
            // An untagged enum hides the cause, and may go on to a later variant.
            if trail.is_untagged || trial.refusal.is_some_and(|why| private::is_too_wide(&why) || private::fits_no_variant(&why))
            {
                return trail.refuse(
                    "serde cannot read a 128-bit integer inside `flatten`, `tag` or `untagged`; use a 64-bit one, \
                     or a string",
                );
            }
            Ok(())
        }
        _ => Ok(()),
    })
}

/// A flattened `Option` shows in the schema only as fields that seem to have unstated defaults.
fn refuse_flattened_option(
    prober: &Prober<'_>,
    trail: &Trail,
    property: &Property,
) -> Result<(), SchemaError> {
    if property.default.is_some()
        || property.facts.is_computed
        || property.facts.is_patch
        || !property.null_leaves_out(prober.document)
    {
        return Ok(());
    }
    let wrong = if matches!(property.node.shape, Shape::Boolean(_)) { "0" } else { "true" };
    match prober.refuses(trail, wrong) {
        Some(false) if !takes_booleans(prober.document, &property.node) => trail.refuse(
            "serde drops a bad or partial value here without an error, as it does in a flattened `Option`; \
             remove `flatten` or the `Option`",
        ),
        None => trail.refuse(
            "this is either in a flattened `Option`, whose values serde can drop, or has a default that the \
             schema does not give; remove `flatten`, or derive `Serialize` for the field's type",
        ),
        _ => Ok(()),
    }
}

fn takes_booleans(document: &Document, node: &Node) -> bool {
    match &node.shape {
        Shape::Union(_, branches) => branches
            .iter()
            .any(|branch| matches!(branch.shape, Shape::Boolean(_)) || takes_booleans(document, branch)),
        Shape::Ref(index) => takes_booleans(document, document.definition(*index)),
        _ => false,
    }
}
