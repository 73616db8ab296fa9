use std::borrow::Cow;

use crate::{
    provider::{
        message::{Attachment, Message},
        result::ToolResult,
        turn::Turn,
    },
    tool::Call,
};

/// Opens an agent's request for a repair. Version 1 stores that as a user's message, so only its words tell it from one.
pub(super) const REPAIR_OPENING: &str = "Your answer was not accepted.\n";

/// Stands before the copy of a call that brings its late result.
pub(super) const LATE_NOTE: &str = "[Not from the user] A call that had no result yet has one now. The call is shown \
    again with that result, and has not been made a second time.";

/// A call and its result are always in one entry, so nothing that moves whole entries can part them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Entry {
    User(String, Vec<Attachment>),
    Note(String),
    /// A model's turn in no format.
    Portable {
        text: String,
        calls: Vec<Call>,
        results: Vec<ToolResult>,
    },
    /// A model's turn as its provider sent it.
    Native(Turn, Vec<ToolResult>),
}

impl Entry {
    pub(super) fn assistant(text: String) -> Self {
        Self::Portable { text, calls: Vec::new(), results: Vec::new() }
    }

    /// The calls and results of a model's turn. Plain text that the application added is not one.
    pub(super) fn exchange(&self) -> Option<(&[Call], &[ToolResult])> {
        match self {
            Self::Native(turn, results) => Some((&turn.calls, results)),
            Self::Portable { calls, results, .. } if !calls.is_empty() => Some((calls, results)),
            _ => None,
        }
    }

    pub(super) fn exchange_mut(&mut self) -> Option<(&[Call], &mut Vec<ToolResult>)> {
        match self {
            Self::Native(turn, results) => Some((&turn.calls, results)),
            Self::Portable { calls, results, .. } if !calls.is_empty() => Some((calls, results)),
            _ => None,
        }
    }

    pub(super) fn is_repair_request(&self) -> bool {
        matches!(self, Self::User(text, _) if text.starts_with(REPAIR_OPENING))
    }

    /// Whether it is something that the user really said.
    pub(super) fn is_from_user(&self) -> bool {
        matches!(self, Self::User(..)) && !self.is_repair_request()
    }

    pub(super) fn native(&self) -> Option<&Turn> {
        match self {
            Self::Native(turn, _) => Some(turn),
            _ => None,
        }
    }

    pub(super) fn continuation(&self) -> Option<&str> {
        self.native()?.continuation.as_deref()
    }

    pub(super) fn message(&self) -> Message<'_> {
        match self {
            Self::User(text, attachments) => Message::User { text, attachments },
            Self::Note(text) => Message::Note { text },
            Self::Portable { text, calls, results } => {
                Message::Assistant { text: text.into(), calls, results }
            }
            Self::Native(turn, results) => {
                let text = Cow::Owned(turn.text().unwrap_or_default());
                Message::Assistant { text, calls: &turn.calls, results }
            }
        }
    }

    /// Drops all that only the turn's own provider understands.
    pub(super) fn make_portable(&mut self) {
        if let Self::Native(turn, results) = self {
            let text = turn.text().unwrap_or_default();
            *self = Self::Portable {
                text,
                calls: std::mem::take(&mut turn.calls),
                results: std::mem::take(results),
            };
        }
    }
}
