use serde_json::{Value, value::RawValue};

use super::{
    Provider, ResultError, StopReason, ToolResult, Usage,
    json::Raw,
    result::{self, Answer},
};
use crate::Call;

/// What a model answered: text, calls, why it stopped, and its turn as it must be sent back.
///
/// ```
/// use contract_runtime::{Provider, Toolbox};
///
/// # async fn answer(toolbox: Toolbox<()>, body: &str) -> Result<(), Box<dyn std::error::Error>> {
/// let reply = Provider::Anthropic.parse_reply(body)?;
/// let mut outcomes = Vec::new();
/// for call in reply.calls() {
///     outcomes.push(toolbox.dispatch(&(), call).await);
/// }
/// // The next request's history gains `reply.turn()`, then these.
/// let results = reply.result_messages(&outcomes)?;
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    pub(super) turn: Turn,
    pub(super) stop: StopReason,
    pub(super) stop_code: String,
    pub(super) explanation: String,
    pub(super) text: String,
    pub(super) model: String,
    pub(super) id: String,
    pub(super) usage: Option<Usage>,
}

impl Reply {
    /// The format that it came in.
    #[must_use]
    pub fn provider(&self) -> Provider {
        self.turn.provider
    }

    /// The calls to answer, each with an id of its own. Empty unless the reply finished normally.
    #[must_use]
    pub fn calls(&self) -> &[Call] {
        &self.turn.calls
    }

    /// What the model wrote for the user, without its reasoning. It is whole only after a normal stop.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Why the model stopped.
    #[must_use]
    pub fn stop_reason(&self) -> StopReason {
        self.stop
    }

    /// The provider's own word for why the model stopped, such as `max_tokens`.
    #[must_use]
    pub fn stop_code(&self) -> Option<&str> {
        stated(&self.stop_code)
    }

    /// What the model or the provider said about a refusal, a block or bad output.
    #[must_use]
    pub fn stop_explanation(&self) -> Option<&str> {
        stated(&self.explanation)
    }

    /// The token that continues a paused turn on Gemini. A [`Conversation`](super::Conversation) sends it itself.
    ///
    /// The next reply has only the rest of the text. An [`Agent`](crate::agent::Agent) joins the pieces.
    #[must_use]
    pub fn continuation_token(&self) -> Option<&str> {
        self.turn.continuation.as_deref()
    }

    /// The tokens that the request took, if the server told.
    #[must_use]
    pub fn usage(&self) -> Option<Usage> {
        self.usage
    }

    /// The model that answered, if the server told.
    #[must_use]
    pub fn model(&self) -> Option<&str> {
        stated(&self.model)
    }

    /// The provider's id for the reply.
    #[must_use]
    pub fn id(&self) -> Option<&str> {
        stated(&self.id)
    }

    /// The messages (or items, or steps) to append to the history, with signatures and reasoning untouched.
    ///
    /// Serialize them straight into the request: a [`Value`] would round big numbers and merge duplicate keys.
    /// A turn that was cut short keeps only its text. One that was refused, filtered or bad is empty.
    #[must_use]
    pub fn turn(&self) -> &[Box<RawValue>] {
        &self.turn.messages
    }

    /// The messages that follow [`turn`](Self::turn) in the history: one result for each call, in call order.
    ///
    /// It takes `&Outcome`s or [`ToolResult`]s, in any order.
    ///
    /// # Errors
    ///
    /// If a call has no result or two, or a result answers none of the calls.
    pub fn result_messages(
        &self,
        results: impl IntoIterator<Item = impl Into<ToolResult>>,
    ) -> Result<Vec<Value>, ResultError> {
        let mut accepted = Vec::new();
        for result in results {
            result::accept(self.calls(), &mut accepted, result.into())?;
        }
        self.turn.result_messages(&accepted)
    }

    /// Sets the usage, for a transport or a test double that counts tokens itself.
    #[must_use]
    pub fn with_usage(self, usage: Usage) -> Self {
        Self { usage: Some(usage), ..self }
    }
}

fn stated(text: &str) -> Option<&str> {
    (!text.is_empty()).then_some(text)
}

/// The part of a reply that a conversation keeps.
#[derive(Debug, Clone)]
pub(super) struct Turn {
    pub(super) provider: Provider,
    pub(super) messages: Vec<Raw>,
    pub(super) calls: Vec<Call>,
    /// The ids of calls that came without one and need none. They are never sent.
    pub(super) local_ids: Vec<String>,
    /// The token of a turn that Gemini paused.
    pub(super) continuation: Option<String>,
}

impl Turn {
    pub(super) fn result_messages(&self, results: &[ToolResult]) -> Result<Vec<Value>, ResultError> {
        let answers = self.calls.iter().map(|call| {
            let result = result::find(results, call).ok_or_else(|| ResultError::Missing(call.id().into()))?;
            let id = (!self.local_ids.iter().any(|id| id == call.id())).then(|| call.id());
            Ok(Answer { id, name: call.name(), result })
        });
        let answers = answers.collect::<Result<Vec<_>, _>>()?;
        Ok(if answers.is_empty() { Vec::new() } else { self.provider.format().result_messages(&answers) })
    }
}

impl PartialEq for Turn {
    fn eq(&self, other: &Self) -> bool {
        (self.provider, &self.calls, &self.local_ids) == (other.provider, &other.calls, &other.local_ids)
            && self.continuation == other.continuation
            && self.messages.iter().map(|raw| raw.get()).eq(other.messages.iter().map(|raw| raw.get()))
    }
}

impl Eq for Turn {}
