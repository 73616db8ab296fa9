//! The kinds of probe.

use super::{
    private,
    sample::{End, Sampler, Siblings},
    trial::{Parser, Trial},
};
use crate::schema::{
    document::{node::Document, walk::Trail},
    error::SchemaError,
};

/// JSON that hardly any type takes.
const ODD: &str = r#"[[true,"",0.5]]"#;

pub(super) struct Prober<'d> {
    pub(super) document: &'d Document,
    pub(super) sampler: Sampler<'d>,
    parser: Parser,
}

impl<'d> Prober<'d> {
    /// Gives the answer to `questions`, unless they went past the limit, after which probes tell nothing.
    pub(super) fn ask<T>(
        document: &'d Document,
        parser: Parser,
        questions: impl FnOnce(&Self) -> Result<T, SchemaError>,
    ) -> Result<T, SchemaError> {
        let prober = Self { document, sampler: Sampler::new(document), parser };
        let answer = questions(&prober);
        prober.sampler.refuse_if_spent()?;
        answer
    }

    /// Decodes a value with `end` at the end of `trail`, and all else that the type needs.
    pub(super) fn whole(&self, trail: &Trail, end: End<'_>) -> Option<Trial> {
        Trial::run(self.parser, &self.sampler.text(trail, end, Siblings::All)?)
    }

    /// The same with nothing else but tags, so that no other field's code runs, and none can be at fault.
    pub(super) fn bare(&self, trail: &Trail, end: End<'_>) -> Option<Trial> {
        Trial::run(self.parser, &self.sampler.text(trail, end, Siblings::Tags)?)
    }

    /// Sends a property in a way that whatever reads it objects to: if not to the value, then to the repeat.
    pub(super) fn spoilt(&self, trail: &Trail) -> Option<Trial> {
        self.whole(trail, End::Twice(ODD))
    }

    /// Whether it objects to the JSON `odd` at the end of `trail`, or `None` if it fails before it gets there.
    pub(super) fn refuses(&self, trail: &Trail, odd: &str) -> Option<bool> {
        let Some(to_odd) = self.whole(trail, End::Json(odd))?.refusal else { return Some(false) };
        // A position in the text moves with the length of the odd value, and must not look like another error.
        match self.whole(trail, End::Ordinary)?.refusal {
            Some(to_any) if private::without_position(&to_any) == private::without_position(&to_odd) => None,
            _ => Some(true),
        }
    }
}
