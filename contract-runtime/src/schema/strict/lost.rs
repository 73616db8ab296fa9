//! Refuses fields whose values serde would drop, or could never read.

use super::{
    SchemaError,
    node::{Document, Node, Property, Shape},
    numbers,
    probe::Parser,
    sample::End,
    walk::Trail,
};

pub(super) fn refuse_lost_values(document: &Document, parser: Parser) -> Result<(), SchemaError> {
    document.visit_properties(&mut |trail, property| {
        refuse_flattened_option(document, parser, trail, property)
    })?;
    document.visit(&mut |trail, node| match &node.shape {
        Shape::Number(number) if numbers::is_128_bits(number) => {
            let trial = parser.whole(document, trail, End::Ordinary).unwrap_or_default();
            // An untagged enum hides the cause, and may go on to a later variant.
            if trial.is_refused_with("128 is not supported")
                || trial.is_refused_with("did not match any variant")
                || trail.is_untagged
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
    document: &Document,
    parser: Parser,
    trail: &Trail,
    property: &Property,
) -> Result<(), SchemaError> {
    if property.default.is_some() || property.facts.is_computed || !property.null_is_default(document) {
        return Ok(());
    }
    let wrong = if matches!(property.node.shape, Shape::Boolean(_)) { "0" } else { "true" };
    match parser.refuses(document, trail, wrong) {
        Some(false) if !takes_booleans(document, &property.node) => trail.refuse(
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
