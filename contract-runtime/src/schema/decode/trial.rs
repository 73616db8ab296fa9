//! Decodes made-up text at build time, and tells what the type did with it.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
};

use serde::de::DeserializeOwned;

use super::{Refusal, decode};
use crate::schema::text::tokens::Tokens;

/// Stands where a value belongs. It is no JSON, so whatever tries to read it fails.
pub(crate) const UNREADABLE: &str = "?";

thread_local! {
    /// The trial that runs on this thread. serde makes errors through functions that have no other way to it.
    static RUNNING: RefCell<Option<Trial>> = const { RefCell::new(None) };
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Trial {
    /// Why the text was refused, if it was.
    pub(crate) refusal: Option<String>,
    /// Every error on the way, also those that an untagged enum or a flattened `Option` swallowed.
    pub(crate) errors: Vec<String>,
    /// The name of the type that failed on [`UNREADABLE`].
    pub(crate) reader: Option<&'static str>,
    /// Whether [`UNREADABLE`] was passed over.
    pub(crate) skipped: bool,
}

impl Trial {
    /// Gives `None` if the type's code panics.
    pub(crate) fn run(parser: fn(&str) -> Result<(), Refusal>, text: &str) -> Option<Self> {
        let outer = RUNNING.try_with(|running| running.replace(Some(Self::default()))).ok()?;
        let result = catch_unwind(AssertUnwindSafe(|| parser(text)));
        let mut trial = RUNNING.try_with(|running| running.replace(outer)).ok()??;
        if let Err(refusal) = result.ok()? {
            let is_unreadable = |at| Tokens::new(text, at).peek() == UNREADABLE.bytes().next();
            trial.reader = refusal.place().filter(|(at, _)| is_unreadable(*at)).map(|(_, reader)| reader);
            trial.refusal = Some(refusal.to_string());
        }
        Some(trial)
    }

    pub(crate) fn is_refused_with(&self, words: &str) -> bool {
        self.refusal.as_ref().is_some_and(|refusal| refusal.contains(words))
    }

    pub(crate) fn errors_with(&self, words: &str) -> usize {
        self.errors.iter().filter(|error| error.contains(words)).count()
    }
}

/// Decodes text that no checker has seen, so that none of it is hidden.
pub(crate) fn made_up<T: DeserializeOwned>(text: &str) -> Result<T, Refusal> {
    decode(text, &[])
}

/// Adds to the running trial, if there is one.
#[cold]
pub(super) fn record(note: impl FnOnce(&mut Trial)) {
    let _thread_is_ending = RUNNING.try_with(|running| running.borrow_mut().as_mut().map(note));
}
