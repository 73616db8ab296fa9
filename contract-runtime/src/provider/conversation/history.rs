use super::entry::{Entry, REPAIR_OPENING};
use crate::{
    provider::{
        error::ModelError,
        format::mend,
        json,
        message::{Message, UserMessage},
        name::Provider,
        reply::Reply,
        result::{self, ResultError, ToolResult},
    },
    tool::Call,
};

/// A history of user text, model turns and results, from which each [`Request`](crate::provider::Request) is built.
///
/// It serializes with a version, in any serde format, and comes back with every turn byte for byte, even
/// while calls wait for their results. Once it holds a turn, it continues in that turn's format, until it is
/// [made portable](Self::make_portable).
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
    pub(super) system: Option<String>,
    pub(super) entries: Vec<Entry>,
    pub(super) trust: Trust,
    /// Calls whose result in the history says only that the real one will come later.
    pub(super) deferred: Vec<Call>,
}

#[derive(Debug, Clone, Default)]
pub(super) enum Trust {
    #[default]
    Trusted,
    /// With the tool that first brought an outsider's text in, if it is known.
    Untrusted(Option<String>),
}

/// The tool's name is left out, since storing a conversation may lose it.
impl PartialEq for Trust {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl Eq for Trust {}

impl Trust {
    /// The call's name is text that the model wrote, and an approver is shown it. So only a legal tool name is kept.
    pub(super) fn lost_to(call: Option<&Call>) -> Self {
        let is_legal = |name: &&str| mend::name(Provider::OpenAiChat, name) == *name;
        Self::Untrusted(call.map(Call::name).filter(is_legal).map(Into::into))
    }
}

impl Conversation {
    pub(crate) const REPAIR_OPENING: &str = REPAIR_OPENING;

    /// A conversation with nothing in it.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the application's instructions to the model. Blank text means none.
    #[must_use]
    pub fn with_system(mut self, text: impl Into<String>) -> Self {
        self.replace_system(Some(text.into()));
        self
    }

    pub(crate) fn replace_system(&mut self, text: Option<String>) -> Option<String> {
        std::mem::replace(&mut self.system, text.filter(|text| !json::is_blank(text)))
    }

    /// Adds what the user said, and returns the conversation.
    #[must_use]
    pub fn with_user(mut self, text: impl Into<String>) -> Self {
        self.push_user(text);
        self
    }

    /// Adds what the user said.
    pub fn push_user(&mut self, text: impl Into<String>) {
        self.entries.push(Entry::User(text.into(), Vec::new()));
    }

    /// Adds what the user said, with its attachments.
    pub fn push_user_message(&mut self, message: UserMessage) {
        if message.marked_untrusted || !message.attachments.is_empty() {
            self.mark_untrusted();
        }
        self.entries.push(Entry::User(message.text, message.attachments));
    }

    /// Adds an earlier answer as plain text, which every provider can read.
    pub fn push_assistant(&mut self, text: impl Into<String>) {
        self.entries.push(Entry::assistant(text.into()));
    }

    /// Adds a model's turn. Each of its calls needs a result before the next request. After a
    /// [`Paused`](crate::provider::StopReason::Paused) turn, the next request continues it.
    pub fn push_reply(&mut self, reply: &Reply) {
        if reply.used_vendor_tool {
            self.mark_untrusted();
        }
        if !reply.turn().is_empty() || reply.continuation_token().is_some() {
            self.entries.push(Entry::Native(reply.turn.clone(), Vec::new()));
        }
    }

    /// Answers one call of the last turn with an `&Outcome` or a [`ToolResult`]. Any order will do.
    ///
    /// # Errors
    ///
    /// If that turn has no such call, or the call has a result already.
    pub fn push_result(&mut self, result: impl Into<ToolResult>) -> Result<(), ResultError> {
        let result = result.into();
        let Some((calls, results)) = self.entries.iter_mut().rev().find_map(Entry::exchange_mut) else {
            return Err(ResultError::UnknownCall(result.call_id().into()));
        };
        let call = calls.iter().find(|call| call.id() == result.call_id());
        let loses_trust = !result.is_trusted() && self.trust == Trust::Trusted;
        result::accept(calls, results, result)?;
        if loses_trust {
            self.trust = Trust::lost_to(call);
        }
        Ok(())
    }

    /// Records that it holds text which an outsider wrote, as in instructions that quote a web page.
    pub fn mark_untrusted(&mut self) {
        if self.is_trusted() {
            self.trust = Trust::Untrusted(None);
        }
    }

    /// Whether the model has read nothing that an outsider wrote. Only then do allowances and grants apply.
    ///
    /// That ends with a result that is not trusted, a tool that the vendor ran, an attachment, a validator's
    /// mistake, or a mark by the application. Nothing restores it: not trimming, storing, pausing or changing
    /// provider.
    #[must_use]
    pub fn is_trusted(&self) -> bool {
        self.trust == Trust::Trusted
    }

    /// The tool whose result first made it untrusted, if that is known.
    ///
    /// If the conversation's very first result is an error, the name can be lost when it is stored. It stays untrusted.
    #[must_use]
    pub fn untrusted_from(&self) -> Option<&str> {
        match &self.trust {
            Trust::Trusted => None,
            Trust::Untrusted(tool) => tool.as_deref(),
        }
    }

    /// Its messages in order, as they read in any format, without the instructions.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = Message<'_>> + DoubleEndedIterator {
        self.entries.iter().map(Entry::message)
    }

    /// The application's instructions to the model.
    #[must_use]
    pub fn system(&self) -> Option<&str> {
        self.system.as_deref()
    }

    /// The calls of the last turn that have no result yet, in order.
    pub fn pending_calls(&self) -> impl Iterator<Item = &Call> {
        self.turns().next_back().into_iter().flat_map(|(calls, results)| {
            calls.iter().filter(move |call| result::find(results, call).is_none())
        })
    }

    /// Every call that has a result, beside that result, in order.
    pub fn answered_calls(&self) -> impl Iterator<Item = (&Call, &ToolResult)> {
        self.turns().flat_map(|(calls, results)| {
            calls.iter().filter_map(move |call| Some((call, result::find(results, call)?)))
        })
    }

    /// The format of its turns, or `None` while any provider can continue it.
    #[must_use]
    pub fn provider(&self) -> Option<Provider> {
        Some(self.entries.iter().find_map(Entry::native)?.provider)
    }

    fn turns(&self) -> impl DoubleEndedIterator<Item = (&[Call], &[ToolResult])> {
        self.entries.iter().filter_map(Entry::exchange)
    }

    /// The token with which the next request continues a paused turn.
    pub(in crate::provider) fn continuation(&self) -> Option<&str> {
        self.entries.last()?.continuation()
    }

    /// Where the pieces of a turn that is still being continued begin.
    pub(super) fn end_of_whole_turns(&self) -> usize {
        self.entries.len() - self.entries.iter().rev().map_while(Entry::continuation).count()
    }

    /// Puts the text of the pieces that `reply` continues in front of its own.
    pub(crate) fn rejoin(&self, mut reply: Reply) -> Result<Reply, ModelError> {
        for piece in self.entries[self.end_of_whole_turns()..].iter().rev().filter_map(Entry::native) {
            reply.text.insert_str(0, &piece.text()?);
        }
        Ok(reply)
    }
}

/// A conversation in which the user has said this.
impl From<UserMessage> for Conversation {
    fn from(message: UserMessage) -> Self {
        let mut conversation = Self::new();
        conversation.push_user_message(message);
        conversation
    }
}

/// A conversation in which the user has said this.
impl From<String> for Conversation {
    fn from(text: String) -> Self {
        Self::new().with_user(text)
    }
}

/// A conversation in which the user has said this.
impl<S: AsRef<str> + ?Sized> From<&S> for Conversation {
    fn from(text: &S) -> Self {
        Self::new().with_user(text.as_ref())
    }
}
