//! All that is known about serde: asks a Rust type's parser about what its schema does not show.
//!
//! A probe is a made-up value that reaches one node. It is decoded and dropped: no hook or tool runs. `sample` makes
//! the text, `trial` decodes it, and `private` holds whatever serde does not promise. Each other file is one question.

mod amounts;
mod formats;
mod held;
mod keys;
mod leaf;
mod lost;
mod names;
mod private;
mod prober;
mod read_back;
mod sample;
mod survey;
mod tags;
mod trial;

pub(super) use names::REPEATED;
use prober::Prober;
pub(crate) use read_back::{Comparison, Likeness};
pub(super) use tags::no_place_for_tag;
pub(super) use trial::Parser;

use super::{
    document::node::{Document, Node, Shape},
    error::SchemaError,
};

/// Finds out how serde reads each property, and records that in its `facts`.
pub(super) fn record_facts(document: &mut Document, parser: Parser) -> Result<(), SchemaError> {
    for (trail, facts) in Prober::ask(document, parser, survey::facts)? {
        if let Some(property) = document.property_at(&trail) {
            property.facts = facts;
        }
    }
    Ok(())
}

/// Refuses a type of which serde would lose a value, and holds each format and amount to what its parser takes.
///
/// `comparison` is given for a write, whose defaults are tested with it.
pub(super) fn hold_to_parser(
    document: &mut Document,
    parser: Parser,
    comparison: Option<Comparison<'_>>,
) -> Result<(), SchemaError> {
    let patterns = Prober::ask(document, parser, |prober| {
        prober.sampler.refuse_unless_budget_for(names::least_values(prober.document))?;
        tags::refuse_without_place(prober)?;
        names::refuse_unread(prober)?;
        lost::refuse_lost_values(prober)?;
        if let Some(comparison) = comparison {
            read_back::refuse_changed_defaults(prober, comparison)?;
        }
        formats::narrower_patterns(prober)
    })?;
    for (trail, format) in Prober::ask(document, parser, keys::formats)? {
        if let Some(Node { shape: Shape::Map(map), .. }) = document.at(&trail.indices)
            && let Shape::Number(key) = &mut map.key.shape
        {
            key.format = Some(format.into());
        }
    }
    for (trail, pattern) in patterns {
        if let Some(Node { shape: Shape::Text(text), .. }) = document.at(&trail.indices) {
            text.pattern = Some(pattern.into());
        }
    }
    amounts::mark(document, parser)
}
