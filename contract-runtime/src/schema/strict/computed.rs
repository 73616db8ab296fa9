//! Forgets the value of a default that is computed, such as a fresh id, so that no one value of it is frozen.

use crate::schema::{
    document::{
        node::{Document, Property},
        speller::Speller,
        walk::Trail,
    },
    error::SchemaError,
};

/// `generate` makes the same document again, and so calls each default's function again.
pub(super) fn forget_values(
    document: &mut Document,
    generate: impl FnOnce() -> Result<Document, SchemaError>,
) -> Result<(), SchemaError> {
    let first = with_defaults(document);
    if first.is_empty() {
        return Ok(());
    }
    let again = generate()?;
    // Spelling puts a set in order.
    let (mut one, mut other) = (Speller::new(document), Speller::new(&again));
    let computed: Vec<_> = (first.into_iter().zip(with_defaults(&again)))
        .filter(|((_, first), (_, second))| one.default(first) != other.default(second))
        .map(|((trail, _), _)| trail)
        .collect();
    for trail in computed {
        if let Some(property) = document.property_at(&trail) {
            (property.default, property.facts.is_computed) = (None, true);
        }
    }
    Ok(())
}

fn with_defaults(document: &Document) -> Vec<(Trail, &Property)> {
    let mut found = Vec::new();
    let _never_fails = document.visit_properties(&mut |trail, property| {
        found.extend(property.default.is_some().then(|| (trail.clone(), property)));
        Ok(())
    });
    found
}
