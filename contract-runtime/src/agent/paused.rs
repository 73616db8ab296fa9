//! What a run carries from round to round, and its stored form.

use std::{borrow::Cow, collections::HashSet, time::Duration};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::budget::Spent;
use crate::{
    provider::{Conversation, Usage, UserMessage},
    tool::{Call, ProposalId},
};

const VERSION: u32 = 1;

/// A run that waits at a write. It serializes with a version, and holds no token and no key.
///
/// Editing it cannot run anything that was not approved: the ledger checks each proposal against the caller and
/// the call. It can change the history and what was spent, so store it as you would the conversation.
///
/// ```
/// use contract_runtime::agent::{Agent, Paused};
///
/// # async fn pause(agent: Agent) -> Result<(), Box<dyn std::error::Error>> {
/// let run = agent.run(&(), "Refund order-1.").await;
/// if let Some(paused) = run.paused() {
///     let stored = serde_json::to_string(paused)?;
///     // Later, in any process that has the same ledger:
///     let paused: Paused = serde_json::from_str(&stored)?;
///     let run = agent.resume(&(), &paused).await;
/// }
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Paused(Box<RunState>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct RunState {
    /// Joins the traces of a run that was paused.
    pub(super) id: u64,
    pub(super) conversation: Conversation,
    /// One proposal for each of the [`open_calls`], in their order.
    pub(super) waiting: Vec<ProposalId>,
    pub(super) spent: Spent,
    pub(super) repairs: u32,
    /// What `validate` has said so far.
    pub(super) mistakes: Vec<String>,
}

impl RunState {
    pub(super) fn new(conversation: Conversation) -> Self {
        Self {
            id: getrandom::u64().unwrap_or_default(),
            conversation,
            waiting: Vec::new(),
            spent: Spent::default(),
            repairs: 0,
            mistakes: Vec::new(),
        }
    }
}

/// The calls that still need their real result: those that the model was told to wait for, then the pending ones.
fn open_calls(conversation: &Conversation) -> impl Iterator<Item = &Call> {
    conversation.deferred_calls().iter().chain(conversation.pending_calls())
}

impl Paused {
    pub(super) fn new(state: RunState) -> Self {
        Self(Box::new(state))
    }

    pub(super) fn state(&self) -> &RunState {
        &self.0
    }

    /// Adds the user's next words, which the model answers when the run is resumed, with a fresh budget.
    ///
    /// The model is told that each undecided write has no result yet. The run then pauses again, with the model's
    /// answer as its [`text`](super::Run::text), and a later resume tells the model what came of the write.
    ///
    /// ```
    /// use contract_runtime::agent::{Agent, Paused};
    ///
    /// # async fn chat(agent: Agent, paused: Paused) {
    /// let run = agent.resume(&(), &paused.with_user("And where is order-2?")).await;
    /// println!("{}", run.text());
    /// let to_store = run.resumable();
    /// # }
    /// ```
    #[must_use]
    pub fn with_user(mut self, message: impl Into<UserMessage>) -> Self {
        self.0.conversation.push_user_message(message.into());
        (self.0.spent, self.0.repairs) = (Spent::default(), 0);
        self.0.mistakes.clear();
        self
    }

    /// The proposals that it waits for. An [`Approver`](crate::Approver) can look each one up.
    #[must_use]
    pub fn proposal_ids(&self) -> &[ProposalId] {
        &self.0.waiting
    }

    /// The conversation so far, whose pending calls are the writes that the model has not yet been told of.
    #[must_use]
    pub fn conversation(&self) -> &Conversation {
        &self.0.conversation
    }
}

#[derive(Serialize, Deserialize)]
struct StoredRun<'a> {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    /// In hexadecimal, since some JSON stores round big numbers.
    id: String,
    conversation: Cow<'a, Conversation>,
    waiting: Vec<StoredWait<'a>>,
    spent: StoredSpent,
    repairs: u32,
    mistakes: Cow<'a, [String]>,
}

#[derive(Serialize, Deserialize)]
struct StoredWait<'a> {
    call_id: Cow<'a, str>,
    proposal: ProposalId,
}

#[derive(Serialize, Deserialize)]
struct StoredSpent {
    rounds: u32,
    calls: u32,
    millis: u64,
    usage: Usage,
    estimated: bool,
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    let version = u32::deserialize(deserializer)?;
    let unknown =
        || format!("the paused run has version {version}, and this release reads version {VERSION}");
    (version == VERSION).then_some(version).ok_or_else(|| D::Error::custom(unknown()))
}

impl Serialize for Paused {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let RunState { id, conversation, waiting, spent, repairs, mistakes } = &*self.0;
        let Spent { rounds, calls, time, usage, estimated } = *spent;
        let millis = time.as_millis().try_into().unwrap_or(u64::MAX);
        let waiting = open_calls(conversation).zip(waiting);
        StoredRun {
            version: VERSION,
            id: format!("{id:016x}"),
            conversation: Cow::Borrowed(conversation),
            waiting: waiting
                .map(|(call, &proposal)| StoredWait { call_id: call.id().into(), proposal })
                .collect(),
            spent: StoredSpent { rounds, calls, millis, usage, estimated },
            repairs: *repairs,
            mistakes: mistakes.into(),
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Paused {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredRun::deserialize(deserializer)?.load().map(Self::new).map_err(D::Error::custom)
    }
}

impl StoredRun<'_> {
    fn load(self) -> Result<RunState, &'static str> {
        let Self { id, conversation, waiting, spent, repairs, mistakes, .. } = self;
        let call_ids = waiting.iter().map(|waiting| &*waiting.call_id);
        if waiting.is_empty() || !open_calls(&conversation).map(Call::id).eq(call_ids) {
            return Err("the paused run's proposals do not match the calls that wait for a result");
        }
        let waiting: Vec<_> = waiting.iter().map(|waiting| waiting.proposal).collect();
        if waiting.iter().collect::<HashSet<_>>().len() < waiting.len() {
            return Err("two calls of the paused run wait for the same proposal");
        }
        let StoredSpent { rounds, calls, millis, usage, estimated } = spent;
        let mut conversation = conversation.into_owned();
        // The first release did not record that a validator's words end the trust.
        if !mistakes.is_empty() {
            conversation.mark_untrusted();
        }
        Ok(RunState {
            id: u64::from_str_radix(&id, 16).map_err(|_| "the paused run's id is not hexadecimal")?,
            conversation,
            waiting,
            spent: Spent { rounds, calls, time: Duration::from_millis(millis), usage, estimated },
            repairs,
            mistakes: mistakes.into_owned(),
        })
    }
}
