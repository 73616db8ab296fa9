//! Decodes made-up text, and tells what the type did with it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::schema::{
    decode::{Cause, Log, Objection, Refusal, UNREADABLE},
    text::tokens::Tokens,
};

/// Decodes text as one Rust type, and drops the value.
pub(crate) type Parser = fn(&str) -> Result<(), Refusal>;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Trial {
    /// Why the text was refused, if it was.
    pub(super) refusal: Option<Objection>,
    /// The name of the type that failed on [`UNREADABLE`].
    pub(super) recipient: Option<&'static str>,
    pub(super) log: Log,
}

impl Trial {
    /// Gives `None` if the type's code panics.
    pub(super) fn run(parser: Parser, text: &str) -> Option<Self> {
        let (log, result) = Log::of(|| catch_unwind(AssertUnwindSafe(|| parser(text))))?;
        let Err(refusal) = result.ok()? else { return Some(Self { log, ..Self::default() }) };
        let recipient = match refusal.place() {
            Some((at, recipient)) if Tokens::new(text, at).peek() == UNREADABLE.bytes().next() => {
                Some(recipient)
            }
            _ => None,
        };
        Some(Self { refusal: Some(refusal.into_objection()), recipient, log })
    }

    pub(super) fn cause(&self) -> Option<&Cause> {
        self.refusal.as_ref().map(|refusal| &refusal.cause)
    }
}
