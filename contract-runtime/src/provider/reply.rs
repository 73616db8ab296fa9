use serde_json::{Value, value::RawValue};

use super::{
    format::{draft::Draft, writer::Role},
    json,
    name::Provider,
    result::{self, ResultError, ToolResult},
    stop::StopReason,
    turn::Turn,
    usage::Usage,
};
use crate::tool::Call;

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
    /// Whether the vendor ran a tool of its own, whose result the model has read.
    pub(super) used_vendor_tool: bool,
}

impl Reply {
    /// Applies the rules that all formats share. `unstated` is what it means that the body gives no stop reason.
    pub(super) fn from_draft(mut draft: Draft, provider: Provider, unstated: StopReason) -> Self {
        let mut stop = match (draft.stop.unwrap_or(unstated), draft.calls.is_empty()) {
            (StopReason::Done, false) => StopReason::Calls,
            (StopReason::Calls, true) => StopReason::BadOutput,
            (stop, _) => stop,
        };
        if let Some(feature) = draft.unsupported
            && !matches!(stop, StopReason::Refused | StopReason::Filtered | StopReason::EndedEarly)
        {
            (stop, draft.explanation) = (StopReason::Unsupported, feature);
        }
        let used_vendor_tool = draft.used_vendor_tool
            || draft.turn.iter().any(|message| provider.reader().shows_vendor_tool(message));

        let mut turn = Turn {
            provider,
            messages: Vec::new(),
            calls: Vec::new(),
            local_ids: Vec::new(),
            continuation: None,
        };
        if stop.is_normal() || (stop == StopReason::Paused && draft.calls.is_empty()) {
            turn.messages = Turn::mended(provider, draft.turn).iter().map(json::raw).collect();
            (turn.calls, turn.local_ids) = (draft.calls, draft.local_ids);
            turn.continuation =
                Some(draft.continuation).filter(|token| stop == StopReason::Paused && !token.is_empty());
        } else if !matches!(stop, StopReason::Refused | StopReason::Filtered | StopReason::BadOutput)
            && !draft.text.trim().is_empty()
        {
            // Providers refuse a history with unanswered calls or half a thinking block, so only text is kept.
            turn.messages.push(json::raw(&provider.writer().text_message(Role::Assistant, &draft.text)));
        }
        let Draft { stop_code, explanation, text, model, id, usage, .. } = draft;
        Self { turn, stop, stop_code, explanation, text, model, id, usage, used_vendor_tool }
    }

    /// Tells a listener of a reply that came whole.
    #[cfg(any(feature = "http", feature = "testing"))]
    pub(crate) fn replay(&self, on_delta: super::delta::DeltaListener<'_>) {
        use super::delta::Delta;
        for delta in [Delta::Reasoning(&self.reasoning()), Delta::Text(&self.text)] {
            if !matches!(delta, Delta::Reasoning("") | Delta::Text("")) {
                on_delta(delta);
            }
        }
    }

    /// The same reply, had the model given `text` as its finished answer.
    pub(crate) fn as_answer(&self, text: &str) -> Self {
        let provider = self.provider();
        let messages = vec![json::raw(&provider.writer().text_message(Role::Assistant, text))];
        let turn = Turn { provider, messages, calls: Vec::new(), local_ids: Vec::new(), continuation: None };
        Self { turn, stop: StopReason::Done, text: text.into(), ..self.clone() }
    }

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
    ///
    /// Where Responses gives a `final_answer`, the commentary before it is left out.
    #[must_use]
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The model's reasoning or its summary, as far as the provider shows it and the [`turn`](Self::turn) keeps it.
    #[must_use]
    pub fn reasoning(&self) -> String {
        self.turn.parsed().map(|message| self.provider().reader().reasoning_in(&message)).collect()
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

    /// What the model or the provider said about a refusal, a block or bad output, or the feature that is
    /// [`Unsupported`](StopReason::Unsupported).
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
    /// A turn that was cut short keeps only its text. One that was refused, filtered or bad is empty. What a
    /// server would refuse is mended: broken arguments become `{}`, an illegal name is respelt, and blank text goes.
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
