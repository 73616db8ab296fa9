//! Results that come after the conversation has gone on.
//!
//! Every format wants a call answered before anything else is said. So the call first gets a result that says only
//! "later". The real one comes with a copy of the call, which keeps a tool's text out of the user's messages and
//! leaves the earlier history as the provider has cached it.

use super::{
    entry::{Entry, LATE_NOTE},
    history::Conversation,
};
use crate::{
    provider::result::{ResultError, ToolResult},
    tool::Call,
};

impl Conversation {
    /// The calls whose real results are still to come, oldest first.
    pub(crate) fn deferred_calls(&self) -> &[Call] {
        &self.deferred
    }

    /// Answers a pending call with `text` for now.
    pub(crate) fn defer(&mut self, call: &Call, text: &str) -> Result<(), ResultError> {
        self.push_result(ToolResult::text(call.id(), text).trusted())?;
        self.deferred.push(call.clone());
        Ok(())
    }

    /// Takes the deferred calls out. Each is to be given back, answered or abandoned.
    pub(crate) fn take_deferred(&mut self) -> Vec<Call> {
        std::mem::take(&mut self.deferred)
    }

    pub(crate) fn keep_deferred(&mut self, call: Call) {
        self.deferred.push(call);
    }

    /// Gives a deferred call its real result. No call may be pending.
    pub(crate) fn push_late_result(&mut self, call: Call, result: ToolResult) -> Result<(), ResultError> {
        self.push_note(LATE_NOTE);
        self.entries.push(Entry::Portable { text: String::new(), calls: vec![call], results: Vec::new() });
        self.push_result(result)
    }

    /// Whether the entry at `position` is the copy of a call, which looks like a turn that the model wrote.
    pub(super) fn is_late_result(&self, position: usize) -> bool {
        let before = self.entries.get(..position).and_then(<[Entry]>::last);
        matches!(before, Some(Entry::Note(text)) if text == LATE_NOTE)
    }

    pub(crate) fn ends_with_late_result(&self) -> bool {
        self.is_late_result(self.entries.len().saturating_sub(1))
    }

    pub(crate) fn push_note(&mut self, text: impl Into<String>) {
        self.entries.push(Entry::Note(text.into()));
    }

    /// Whether the last word is the user's.
    pub(crate) fn ends_with_user(&self) -> bool {
        matches!(self.entries.last(), Some(Entry::User(..)))
    }

    /// Whether the last word is the model's, with no call in it.
    pub(crate) fn ends_with_answer(&self) -> bool {
        match self.entries.last() {
            Some(Entry::Portable { calls, .. }) => calls.is_empty(),
            Some(Entry::Native(turn, _)) => turn.calls.is_empty(),
            _ => false,
        }
    }
}
