use std::fmt;

use super::{
    attempt::Attempt,
    budget::Spent,
    end::{End, Unanswered},
    paused::Paused,
};
use crate::{
    provider::{Conversation, Reply},
    schema::MASK,
    tool::{Call, Outcome, Proposal, ProposalId},
};

/// A run that has ended or paused: why, what the model said, and what really happened.
///
/// Its attempts and calls are those since it started or was last resumed. They never come from a stored state,
/// which could have been edited.
#[derive(Debug, Clone)]
#[must_use = "a run can pause or fail"]
pub struct Run<T = String> {
    pub(super) end: End<T>,
    pub(super) conversation: Conversation,
    pub(super) attempts: Vec<Attempt>,
    pub(super) calls: Vec<CallRecord>,
    pub(super) spent: Spent,
    pub(super) interim_value: Option<T>,
    /// The state of a run that failed while writes still await their decisions.
    pub(super) unfinished: Option<Paused>,
}

impl<T> Run<T> {
    /// Why it ended.
    #[must_use]
    pub fn end(&self) -> &End<T> {
        &self.end
    }

    /// The answer, if one was accepted.
    #[must_use]
    pub fn value(&self) -> Option<&T> {
        match &self.end {
            End::Accepted { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The answer.
    ///
    /// # Errors
    /// When the run ended in any other way, a pause included.
    pub fn into_value(self) -> Result<T, Unanswered> {
        self.end.into_value()
    }

    /// Why it ended, with the answer or the paused state by value.
    #[must_use]
    pub fn into_end(self) -> End<T> {
        self.end
    }

    /// The state to resume from, if it is paused.
    #[must_use]
    pub fn paused(&self) -> Option<&Paused> {
        match &self.end {
            End::Paused(paused) => Some(paused),
            _ => None,
        }
    }

    /// The state to store and resume from, if the run has left a write open. Prefer this to [`paused`](Self::paused).
    ///
    /// A paused run has such a state. So has a run that was cancelled or ran out of time while a write was open, and
    /// one that failed while it answered what the user said during a pause. If the run had spent all its time, the
    /// state starts with the full time again.
    #[must_use]
    pub fn resumable(&self) -> Option<&Paused> {
        self.paused().or(self.unfinished.as_ref())
    }

    /// The accepted answer to what the user [said during a pause](Paused::with_user), if the run is paused again because
    /// writes still wait.
    #[must_use]
    pub fn interim_value(&self) -> Option<&T> {
        self.interim_value.as_ref()
    }

    /// The writes that wait for a person, as the ledger has them. Show their previews, never the model's words.
    ///
    /// A paused run has none if its writes are only still running, or the ledger could not answer.
    pub fn proposals(&self) -> impl Iterator<Item = &Proposal> {
        self.calls.iter().filter_map(|record| record.outcome.proposal())
    }

    /// The text of the model's last reply, whether or not it was accepted. It proves nothing: see
    /// [`calls`](Self::calls).
    #[must_use]
    pub fn text(&self) -> &str {
        self.attempts.last().and_then(Attempt::reply).map_or("", Reply::text)
    }

    /// Every call beside its outcome, in the order in which the model made them.
    #[must_use]
    pub fn calls(&self) -> &[CallRecord] {
        &self.calls
    }

    /// Every request to the model.
    #[must_use]
    pub fn attempts(&self) -> &[Attempt] {
        &self.attempts
    }

    /// What it has spent of its budget, before any pause too.
    #[must_use]
    pub fn spent(&self) -> Spent {
        self.spent
    }

    /// The conversation so far. Unless the run is paused, every call in it has a result.
    #[must_use]
    pub fn conversation(&self) -> &Conversation {
        &self.conversation
    }

    /// The conversation so far, to add the user's next words to and run again.
    #[must_use]
    pub fn into_conversation(self) -> Conversation {
        self.conversation
    }
}

/// A call beside its outcome.
#[derive(Clone)]
pub struct CallRecord {
    pub(super) call: Call,
    pub(super) outcome: Outcome,
    /// The proposal that will give the call another outcome.
    pub(super) awaits: Option<ProposalId>,
}

impl CallRecord {
    /// What the model asked for.
    #[must_use]
    pub fn call(&self) -> &Call {
        &self.call
    }

    /// What happened.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }
}

impl fmt::Debug for CallRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { call, outcome, .. } = self;
        let masked = outcome.has_secret_arguments().then(|| Call::new(call.id(), call.name(), MASK));
        f.debug_struct("CallRecord")
            .field("call", masked.as_ref().unwrap_or(call))
            .field("outcome", outcome)
            .finish()
    }
}
