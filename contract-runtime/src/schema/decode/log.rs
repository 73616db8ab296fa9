//! Records what a type does with made-up text, also where it swallows an error.

use std::cell::RefCell;

/// Stands where a value belongs. It is no JSON, so whatever tries to read it fails.
pub(crate) const UNREADABLE: &str = "?";

thread_local! {
    /// The log that is being kept on this thread. serde makes errors through functions that have no other way to it.
    static KEPT: RefCell<Option<Log>> = const { RefCell::new(None) };
}

/// One error of a type's `Deserialize`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Objection {
    pub(crate) cause: Cause,
    pub(crate) message: String,
}

/// Which of the methods of `serde::de::Error` made an error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Cause {
    MissingField(&'static str),
    UnknownField(String),
    UnknownVariant(String),
    /// It was given an object, and expected something else.
    UnwantedObject,
    Other,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Log {
    /// Every error on the way, also those that an untagged enum or a flattened `Option` swallowed.
    pub(crate) errors: Vec<Objection>,
    /// Whether [`UNREADABLE`] was passed over.
    pub(crate) skipped: bool,
}

impl Log {
    /// Keeps a log while `work` runs, which must not unwind.
    pub(crate) fn of<T>(work: impl FnOnce() -> T) -> Option<(Self, T)> {
        let outer = KEPT.try_with(|kept| kept.replace(Some(Self::default()))).ok()?;
        let result = work();
        Some((KEPT.try_with(|kept| kept.replace(outer)).ok()??, result))
    }
}

/// Adds to the log, if one is being kept.
#[cold]
pub(super) fn record(note: impl FnOnce(&mut Log)) {
    let _thread_is_ending = KEPT.try_with(|kept| kept.borrow_mut().as_mut().map(note));
}
