mod stored;

use super::{
    ModelError, Provider, Reply, ResultError, ToolResult,
    format::Role,
    json::{self, Raw},
    reply::Turn,
    result,
};
use crate::Call;

/// A history of user text, model turns and results, from which each [`Request`](super::Request) is built.
///
/// It serializes with a version, in any serde format, and comes back with every turn byte for byte, even
/// while calls wait for their results. Once it holds a turn, it continues only in that turn's format.
///
/// ```
/// use contract_runtime::{Call, provider::{Conversation, Reply, ToolResult}};
///
/// let mut conversation = Conversation::new().with_system("You help with orders.");
/// conversation.push_user("Where is order-1?");
/// conversation.push_reply(&Reply::from_calls([Call::new("call_1", "find", r#"{"id":"order-1"}"#)]));
///
/// let mut resumed: Conversation = serde_json::from_str(&serde_json::to_string(&conversation)?)?;
/// assert_eq!(resumed.pending_calls().count(), 1);
/// resumed.push_result(ToolResult::text("call_1", "shipped"))?;
/// assert_eq!(resumed.pending_calls().count(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Conversation {
    system: Option<String>,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Entry {
    Text(Role, String),
    Turn(Turn, Vec<ToolResult>),
}

impl Conversation {
    /// A conversation with nothing in it.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the application's instructions to the model. Blank text means none.
    #[must_use]
    pub fn with_system(self, text: impl Into<String>) -> Self {
        Self { system: Some(text.into()).filter(|text| !json::is_blank(text)), ..self }
    }

    /// Adds what the user said, and returns the conversation.
    #[must_use]
    pub fn with_user(mut self, text: impl Into<String>) -> Self {
        self.push_user(text);
        self
    }

    /// Adds what the user said.
    pub fn push_user(&mut self, text: impl Into<String>) {
        self.entries.push(Entry::Text(Role::User, text.into()));
    }

    /// Adds an earlier answer as plain text, which every provider can read.
    pub fn push_assistant(&mut self, text: impl Into<String>) {
        self.entries.push(Entry::Text(Role::Assistant, text.into()));
    }

    /// Adds a model's turn. Each of its calls needs a result before the next request. After a
    /// [`Paused`](super::StopReason::Paused) turn, the next request continues it.
    pub fn push_reply(&mut self, reply: &Reply) {
        if !reply.turn().is_empty() || reply.continuation_token().is_some() {
            self.entries.push(Entry::Turn(reply.turn.clone(), Vec::new()));
        }
    }

    /// Answers one call of the last turn with an `&Outcome` or a [`ToolResult`]. Any order will do.
    ///
    /// # Errors
    ///
    /// If that turn has no such call, or the call has a result already.
    pub fn push_result(&mut self, result: impl Into<ToolResult>) -> Result<(), ResultError> {
        let last_turn = self.entries.iter_mut().rev().find_map(|entry| match entry {
            Entry::Turn(turn, results) => Some((turn, results)),
            Entry::Text(..) => None,
        });
        match last_turn {
            Some((turn, results)) => result::accept(&turn.calls, results, result.into()),
            None => Err(ResultError::UnknownCall(result.into().call_id().into())),
        }
    }

    /// The application's instructions to the model.
    #[must_use]
    pub fn system(&self) -> Option<&str> {
        self.system.as_deref()
    }

    /// The calls of the last turn that have no result yet, in order.
    pub fn pending_calls(&self) -> impl Iterator<Item = &Call> {
        self.turns().next_back().into_iter().flat_map(|(turn, results)| {
            turn.calls.iter().filter(move |call| result::find(results, call).is_none())
        })
    }

    /// Every call that has a result, beside that result, in order.
    pub fn answered_calls(&self) -> impl Iterator<Item = (&Call, &ToolResult)> {
        self.turns().flat_map(|(turn, results)| {
            turn.calls.iter().filter_map(move |call| Some((call, result::find(results, call)?)))
        })
    }

    /// The format of its turns, or `None` while any provider can continue it.
    #[must_use]
    pub fn provider(&self) -> Option<Provider> {
        self.turns().next().map(|(turn, _)| turn.provider)
    }

    fn turns(&self) -> impl DoubleEndedIterator<Item = (&Turn, &[ToolResult])> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Turn(turn, results) => Some((turn, results.as_slice())),
            Entry::Text(..) => None,
        })
    }

    /// The token with which the next request continues a paused turn.
    pub(super) fn continuation(&self) -> Option<&str> {
        self.entries.last()?.continuation()
    }

    /// Puts the text of the pieces that `reply` continues in front of its own.
    pub(crate) fn rejoin(&self, mut reply: Reply) -> Result<Reply, ModelError> {
        let pieces = self.entries.iter().rev().map_while(Entry::continuation).count();
        for (piece, _) in self.turns().rev().take(pieces) {
            for message in piece.messages.iter().rev() {
                reply.text.insert_str(0, &piece.provider.format().text_in(&json::parse(message.get())?)?);
            }
        }
        Ok(reply)
    }

    /// The history in `provider`'s format, without the system text.
    pub(super) fn messages(&self, provider: Provider) -> Result<Vec<Raw>, ModelError> {
        if let Some((turn, _)) = self.turns().find(|(turn, _)| turn.provider != provider) {
            return Err(ModelError::invalid_request(format!(
                "the conversation has a turn in the {} format, which cannot be sent as {provider}",
                turn.provider
            )));
        }
        // A token goes with the original history: it stands for the pieces of the turn so far.
        let pieces = self.entries.iter().rev().map_while(Entry::continuation).count();
        let mut messages = Vec::new();
        for entry in self.entries.iter().take(self.entries.len() - pieces) {
            match entry {
                Entry::Text(role, text) => {
                    messages.push(json::raw(&provider.format().text_message(*role, text)));
                }
                Entry::Turn(turn, results) => {
                    let results = turn.result_messages(results).map_err(ModelError::invalid_request)?;
                    messages.extend(turn.messages.iter().cloned().chain(results.iter().map(json::raw)));
                }
            }
        }
        Ok(messages)
    }
}

impl Entry {
    fn continuation(&self) -> Option<&str> {
        match self {
            Self::Turn(turn, _) => turn.continuation.as_deref(),
            Self::Text(..) => None,
        }
    }
}
