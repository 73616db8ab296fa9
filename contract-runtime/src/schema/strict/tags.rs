//! Refuses an internally tagged variant that holds a scalar or a list, in which a tag has no place.
//!
//! schemars overwrites the type of what such a variant holds. Where other keywords are left, `read` notices. A string
//! or a boolean leaves none, and looks like a unit variant to all but the parser.

use serde_json::Value;

use super::{
    SchemaError,
    node::{Document, Shape},
    probe::Parser,
    sample::End,
};

/// How the error ends when a type is given an object that it has no use for.
const NO_OBJECT: &str = ", got map";

/// An enum ends its error so too, when the object lacks only the name of its variant.
const NO_VARIANT: &str = "map with a single key, got map";

pub(super) fn reason(variant: &Value) -> String {
    format!(
        "the variant {variant} holds no struct, so serde cannot read it with the tag inside; give it a named \
         field, or add `content = \"value\"` beside the enum's `tag`"
    )
}

pub(super) fn refuse_without_place(document: &Document, parser: Parser) -> Result<(), SchemaError> {
    let mut tags = Vec::new();
    document.visit(&mut |trail, node| {
        let Shape::Object(object) = &node.shape else { return Ok(()) };
        for (index, property) in object.properties.iter().enumerate() {
            if let (true, Shape::Text(text)) = (property.facts.is_tag, &property.node.shape)
                && let Some([variant]) = text.values.as_deref()
            {
                tags.push((trail.clone(), trail.to_property(index, &property.name), variant));
            }
        }
        Ok(())
    })?;

    // Untagged variants around it have errors of their own, which a tag that names nothing brings out too.
    let errors = |tag, end| {
        parser
            .bare(document, tag, end)
            .map(|trial| trial.errors_with(NO_OBJECT) - trial.errors_with(NO_VARIANT))
    };
    let alone = tags.iter().find(|(_, tag, _)| {
        errors(tag, End::Ordinary)
            .zip(errors(tag, End::Json(r#""?""#)))
            .is_some_and(|(own, other)| own > other)
    });
    // A flattened enum is read only after the fields beside it.
    let flattened = || {
        tags.iter().find(|(_, tag, _)| {
            parser.whole(document, tag, End::Ordinary).is_some_and(|trial| trial.is_refused_with(NO_OBJECT))
        })
    };
    alone.or_else(flattened).map_or(Ok(()), |(trail, _, variant)| trail.refuse(reason(variant)))
}
