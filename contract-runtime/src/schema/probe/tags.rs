//! Refuses an internally tagged variant that holds a scalar or a list, in which a tag has no place.
//!
//! schemars overwrites the type of what such a variant holds. Where other keywords are left, `read` notices. A string
//! or a boolean leaves none, and looks like a unit variant to all but the parser.

use serde_json::Value;

use super::{private, prober::Prober, sample::End};
use crate::schema::{
    decode::Cause,
    document::{node::Shape, walk::Trail},
    error::SchemaError,
};

pub(crate) fn no_place_for_tag(variant: &Value) -> String {
    format!(
        "the variant {variant} holds no struct, so serde cannot read it with the tag inside; give it a named \
         field, or add `content = \"value\"` beside the enum's `tag`"
    )
}

pub(super) fn refuse_without_place(prober: &Prober<'_>) -> Result<(), SchemaError> {
    let mut tags = Vec::new();
    prober.document.visit(&mut |trail, node| {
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
    for (trail, tag, variant) in &tags {
        if let Some(own) = unwanted_objects(prober, tag, End::Ordinary)
            && unwanted_objects(prober, tag, End::Json(r#""?""#)).is_some_and(|others| own > others)
        {
            return trail.refuse(no_place_for_tag(variant));
        }
    }
    // A flattened enum is read only after the fields beside it.
    for (trail, tag, variant) in &tags {
        if prober.whole(tag, End::Ordinary).is_some_and(|trial| trial.cause() == Some(&Cause::UnwantedObject))
        {
            return trail.refuse(no_place_for_tag(variant));
        }
    }
    Ok(())
}

/// How often a type is given an object that it has no use for.
fn unwanted_objects(prober: &Prober<'_>, tag: &Trail, end: End<'_>) -> Option<usize> {
    let errors = prober.bare(tag, end)?.log.errors;
    Some(
        errors
            .iter()
            .filter(|error| error.cause == Cause::UnwantedObject && !private::lacks_variant(error))
            .count(),
    )
}
