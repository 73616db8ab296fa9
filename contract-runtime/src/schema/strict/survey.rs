//! Finds out how serde reads each property of a Rust type.

use std::any::type_name;

use super::{
    facts::{Facts, Reader},
    node::{Document, Property},
    probe::Parser,
    sample::End,
    walk::Trail,
};
use crate::schema::decode::UNREADABLE;

pub(super) fn record_facts(document: &mut Document, parser: Parser) {
    let mut has_untagged = false;
    let _never_fails = document.visit(&mut |trail, _| {
        has_untagged |= trail.is_untagged;
        Ok(())
    });
    let mut found = Vec::new();
    let _never_fails = document.visit_properties(&mut |trail, property| {
        let reader = reader(document, parser, trail);
        let facts = Facts {
            reader,
            hides_null: reader != Reader::Option && must_hide_null(document, parser, trail, property),
            // Only the choice between untagged variants depends on it.
            is_lenient: has_untagged
                && !property.optional
                && is_lenient(document, parser, trail) == Some(true),
            ..property.facts
        };
        found.push((trail.clone(), facts));
        Ok(())
    });
    for (trail, facts) in found {
        if let Some(property) = document.property_at(&trail) {
            property.facts = facts;
        }
    }
}

fn reader(document: &Document, parser: Parser, trail: &Trail) -> Reader {
    let trial = parser.bare(document, trail, End::Json(UNREADABLE)).unwrap_or_default();
    let constructor = |name: &'static str| name.split('<').next();
    match trial.reader {
        None if trial.skipped => Reader::Nobody,
        None => Reader::Unknown,
        Some(name) if constructor(name) == constructor(type_name::<Option<()>>()) => Reader::Option,
        Some(name) if name.contains("::__DeserializeWith") => Reader::Function,
        Some(name) if name.starts_with("serde") && name.contains("::Content") => Reader::Buffer,
        Some(_) => Reader::OtherType,
    }
}

/// Whether a nullable property may have a default that its reader would not give for `null`.
fn must_hide_null(document: &Document, parser: Parser, trail: &Trail, property: &Property) -> bool {
    if !property.optional || property.null_is_default(document) {
        return false;
    }
    if property.default.is_some() {
        return true;
    }
    let Some(absent) = parser.whole(document, trail, End::Absent) else { return false };
    if property.facts.is_skipped {
        return absent.errors_with(&format!("missing field `{}`", property.name)) == 0;
    }
    // Most likely it is a plain `Option`, and leaving that out could change which untagged variant is chosen.
    !trail.is_untagged && absent.errors.is_empty()
}

/// Each untagged variant that fails adds an error, so the count of errors shows which one was chosen.
fn is_lenient(document: &Document, parser: Parser, trail: &Trail) -> Option<bool> {
    let absent = parser.whole(document, trail, End::Absent).filter(|absent| absent.refusal.is_none())?;
    let usual = parser.whole(document, trail, End::Ordinary)?.errors.len();
    Some(absent.errors.len() <= usual && usual < parser.spoilt(document, trail)?.errors.len())
}
