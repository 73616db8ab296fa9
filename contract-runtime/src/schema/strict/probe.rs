//! Asks a Rust type's parser about what its schema does not show.
//!
//! A probe is a made-up value that reaches one node. It is decoded and dropped: no hook or tool runs.

use super::{
    node::Document,
    sample::{self, End, Siblings},
    walk::Trail,
};
use crate::schema::decode::{Refusal, Trial};

/// JSON that hardly any type takes.
const ODD: &str = r#"[[true,"",0.5]]"#;

#[derive(Clone, Copy)]
pub(super) struct Parser(pub(super) fn(&str) -> Result<(), Refusal>);

impl Parser {
    /// Decodes a value with `end` at the end of `trail`, and all else that the type needs.
    pub(super) fn whole(self, document: &Document, trail: &Trail, end: End<'_>) -> Option<Trial> {
        Trial::run(self.0, &sample::text(document, trail, end, Siblings::All)?)
    }

    /// The same with nothing else but tags, so that no other field's code runs, and none can be at fault.
    pub(super) fn bare(self, document: &Document, trail: &Trail, end: End<'_>) -> Option<Trial> {
        Trial::run(self.0, &sample::text(document, trail, end, Siblings::Tags)?)
    }

    /// Sends a property in a way that whatever reads it objects to: if not to the value, then to the repeat.
    pub(super) fn spoilt(self, document: &Document, trail: &Trail) -> Option<Trial> {
        self.whole(document, trail, End::Twice(ODD))
    }

    /// Whether it objects to the JSON `odd` at the end of `trail`, or `None` if it fails before it gets there.
    pub(super) fn refuses(self, document: &Document, trail: &Trail, odd: &str) -> Option<bool> {
        // A position in the text moves with the length of the odd value, and must not look like another error.
        let cause = |end| {
            let refusal = self.whole(document, trail, end)?.refusal;
            Some(refusal.and_then(|message| message.split(" at line ").next().map(str::to_owned)))
        };
        match cause(End::Json(odd))? {
            None => Some(false),
            error => (error != cause(End::Ordinary)?).then_some(true),
        }
    }
}
