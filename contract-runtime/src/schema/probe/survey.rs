//! Finds out how serde reads each property of a Rust type.

use super::{private, prober::Prober, sample::End};
use crate::schema::{
    decode::{Cause, UNREADABLE},
    document::{
        facts::{Facts, Recipient},
        node::Property,
        walk::Trail,
    },
    error::SchemaError,
};

pub(super) fn facts(prober: &Prober<'_>) -> Result<Vec<(Trail, Facts)>, SchemaError> {
    let mut has_untagged = false;
    prober.document.visit(&mut |trail, _| {
        has_untagged |= trail.is_untagged;
        Ok(())
    })?;
    let mut found = Vec::new();
    prober.document.visit_properties(&mut |trail, property| {
        let recipient = recipient(prober, trail);
        let facts = Facts {
            recipient,
            hides_null: recipient != Recipient::Option && must_hide_null(prober, trail, property),
            // Only the choice between untagged variants depends on it.
            is_lenient: has_untagged && !property.is_omissible && is_lenient(prober, trail) == Some(true),
            ..property.facts
        };
        found.push((trail.clone(), facts));
        Ok(())
    })?;
    Ok(found)
}

fn recipient(prober: &Prober<'_>, trail: &Trail) -> Recipient {
    let trial = prober.bare(trail, End::Json(UNREADABLE)).unwrap_or_default();
    match trial.recipient {
        Some(name) => private::recipient_named(name),
        None if trial.log.skipped => Recipient::Nobody,
        None => Recipient::Unknown,
    }
}

/// Whether a nullable property may have a default that its recipient would not give for `null`.
fn must_hide_null(prober: &Prober<'_>, trail: &Trail, property: &Property) -> bool {
    if !property.is_omissible || property.null_leaves_out(prober.document) {
        return false;
    }
    if property.default.is_some() {
        return true;
    }
    let Some(absent) = prober.whole(trail, End::Absent) else { return false };
    if property.facts.is_skipped {
        return !absent
            .log
            .errors
            .iter()
            .any(|error| matches!(error.cause, Cause::MissingField(name) if name == property.name));
    }
    // Most likely it is a plain `Option`, and leaving that out could change which untagged variant is chosen.
    !trail.is_untagged && absent.log.errors.is_empty()
}

/// Each untagged variant that fails adds an error, so the count of errors shows which one was chosen.
fn is_lenient(prober: &Prober<'_>, trail: &Trail) -> Option<bool> {
    let absent = prober.whole(trail, End::Absent).filter(|absent| absent.refusal.is_none())?;
    let usual = prober.whole(trail, End::Ordinary)?.log.errors.len();
    Some(absent.log.errors.len() <= usual && usual < prober.spoilt(trail)?.log.errors.len())
}
