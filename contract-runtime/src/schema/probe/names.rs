//! Refuses a name that the schema has and that serde does not read, or reads for only one of two fields.

use super::{private, prober::Prober, sample::End};
use crate::schema::{
    decode::Cause,
    document::{
        facts::Recipient,
        node::{Document, Object, Property, Shape},
        walk::Trail,
    },
    error::SchemaError,
};

pub(crate) const REPEATED: &str =
    "a flattened field or a tag has the same name, and serde fills only one of them; rename one";

const FIX: &str =
    "write `#[serde(rename = ..)]` or `#[serde(rename_all = ..)]` in place of `#[schemars(..)]`";

/// How many values [`refuse_unread`] makes up at least: for a buffered field, three probes that hold all its siblings.
pub(super) fn least_values(document: &Document) -> usize {
    let mut values = 0_usize;
    let _never_fails = document.visit(&mut |_, node| {
        if let Shape::Object(Object { properties, .. }) = &node.shape {
            let buffered =
                properties.iter().filter(|property| property.facts.recipient == Recipient::Buffer).count();
            let siblings = properties.iter().filter(|property| !property.null_is_hidden(document)).count();
            values = values.saturating_add(buffered.saturating_mul(3 * siblings));
        }
        Ok(())
    });
    values
}

pub(super) fn refuse_unread(prober: &Prober<'_>) -> Result<(), SchemaError> {
    prober.document.visit_properties(&mut |trail, property| match is_unread(prober, trail, property) {
        Some(true) => {
            trail.refuse(format!("serde does not read this name, so its value would be lost; {FIX}"))
        }
        _ => Ok(()),
    })?;
    prober.document.visit(&mut |trail, node| match &node.shape {
        Shape::Text(text) => text.values.iter().flatten().try_for_each(|name| {
            let trial = prober.bare(trail, End::Json(&name.to_string())).unwrap_or_default();
            if matches!(trial.cause(), Some(Cause::UnknownVariant(unknown)) if name == unknown) {
                return trail.refuse(format!("serde has no variant {name}; {FIX}"));
            }
            Ok(())
        }),
        Shape::Object(object) => refuse_taken(prober, trail, object),
        _ => Ok(()),
    })
}

fn is_unread(prober: &Prober<'_>, trail: &Trail, property: &Property) -> Option<bool> {
    let recipient = property.facts.recipient;
    if !matches!(recipient, Recipient::Buffer | Recipient::Unknown) {
        return Some(recipient == Recipient::Nobody);
    }
    let spoilt = prober.spoilt(trail)?;
    let was_reached = match &spoilt.refusal {
        None => true,
        Some(refusal) if private::is_unknown_field(refusal, &property.name) => return Some(true),
        Some(refusal) if refusal.cause == Cause::UnknownVariant(property.name.clone()) => return Some(true),
        // serde misses a field only once it has been through all that were sent.
        Some(refusal) => matches!(refusal.cause, Cause::MissingField(_)),
    };
    Some(recipient == Recipient::Buffer && was_reached && spoilt == prober.whole(trail, End::Absent)?)
}

/// A field that is sent and then missed was taken by another of its name, which the schema has lost.
fn refuse_taken(prober: &Prober<'_>, trail: &Trail, object: &Object) -> Result<(), SchemaError> {
    let is_suspect = |property: &Property| match property.facts.recipient {
        Recipient::Buffer => true,
        Recipient::Option => !property.is_omissible,
        _ => property.facts.is_skipped,
    };
    if !object.properties.iter().any(is_suspect) {
        return Ok(());
    }
    for (index, property) in object.properties.iter().enumerate() {
        let trail = trail.to_property(index, &property.name);
        let trial = prober.whole(&trail, End::Ordinary).unwrap_or_default();
        if matches!(trial.cause(), Some(Cause::MissingField(name)) if *name == property.name) {
            return trail.refuse(REPEATED);
        }
    }
    Ok(())
}
