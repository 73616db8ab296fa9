//! Refuses a name that the schema has and that serde does not read, or reads for only one of two fields.

use super::{
    SchemaError,
    facts::Reader,
    node::{Document, Object, Property, Shape},
    probe::Parser,
    sample::End,
    walk::Trail,
};

pub(super) const REPEATED: &str =
    "a flattened field or a tag has the same name, and serde fills only one of them; rename one";

const FIX: &str =
    "write `#[serde(rename = ..)]` or `#[serde(rename_all = ..)]` in place of `#[schemars(..)]`";

pub(super) fn refuse_unread(document: &Document, parser: Parser) -> Result<(), SchemaError> {
    document.visit_properties(&mut |trail, property| match is_unread(document, parser, trail, property) {
        Some(true) => {
            trail.refuse(format!("serde does not read this name, so its value would be lost; {FIX}"))
        }
        _ => Ok(()),
    })?;
    document.visit(&mut |trail, node| match &node.shape {
        Shape::Text(text) => text.values.iter().flatten().try_for_each(|name| {
            let trial = parser.bare(document, trail, End::Json(&name.to_string())).unwrap_or_default();
            if trial.is_refused_with(&unknown("variant", name.as_str().unwrap_or_default())) {
                return trail.refuse(format!("serde has no variant {name}; {FIX}"));
            }
            Ok(())
        }),
        Shape::Object(object) => refuse_taken(document, parser, trail, object),
        _ => Ok(()),
    })
}

fn unknown(kind: &str, name: &str) -> String {
    format!("unknown {kind} `{name}`")
}

fn is_unread(document: &Document, parser: Parser, trail: &Trail, property: &Property) -> Option<bool> {
    let reader = property.facts.reader;
    if !matches!(reader, Reader::Buffer | Reader::Unknown) {
        return Some(reader == Reader::Nobody);
    }
    let spoilt = parser.spoilt(document, trail)?;
    if ["field", "variant"].iter().any(|kind| spoilt.is_refused_with(&unknown(kind, &property.name))) {
        return Some(true);
    }
    // serde misses a field only once it has been through all that were sent.
    let was_reached = spoilt.refusal.is_none() || spoilt.is_refused_with("missing field");
    Some(reader == Reader::Buffer && was_reached && spoilt == parser.whole(document, trail, End::Absent)?)
}

/// A field that is sent and then missed was taken by another of its name, which the schema has lost.
fn refuse_taken(
    document: &Document,
    parser: Parser,
    trail: &Trail,
    object: &Object,
) -> Result<(), SchemaError> {
    let is_suspect = |property: &Property| match property.facts.reader {
        Reader::Buffer => true,
        Reader::Option => !property.optional,
        _ => property.facts.is_skipped,
    };
    if !object.properties.iter().any(is_suspect) {
        return Ok(());
    }
    for (index, property) in object.properties.iter().enumerate() {
        let trail = trail.to_property(index, &property.name);
        let trial = parser.whole(document, &trail, End::Ordinary).unwrap_or_default();
        if trial.is_refused_with(&format!("missing field `{}`", property.name)) {
            return trail.refuse(REPEATED);
        }
    }
    Ok(())
}
