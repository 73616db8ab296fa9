use serde_json::Value;

use super::{
    error::ModelError,
    format::mend,
    json::{self, Object, Raw},
    name::Provider,
    result::{self, Answered, ResultError, ToolResult},
};
use crate::tool::Call;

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
    /// The messages that a server will take back.
    pub(super) fn mended(provider: Provider, messages: impl IntoIterator<Item = Object>) -> Vec<Object> {
        messages.into_iter().filter_map(|message| provider.reader().mend(message)).collect()
    }

    pub(super) fn parsed(&self) -> impl Iterator<Item = Object> {
        // Each was an object when it was read or loaded.
        self.messages.iter().filter_map(|message| json::parse(message.get()).ok())
    }

    pub(super) fn text(&self) -> Result<String, ModelError> {
        self.parsed().map(|message| self.provider.reader().text_in(&message)).collect()
    }

    pub(super) fn result_messages(&self, results: &[ToolResult]) -> Result<Vec<Value>, ResultError> {
        result_messages(self.provider, &self.calls, &self.local_ids, results)
    }
}

/// One result for each of `calls`, in their order.
pub(super) fn result_messages(
    provider: Provider,
    calls: &[Call],
    local_ids: &[String],
    results: &[ToolResult],
) -> Result<Vec<Value>, ResultError> {
    let mut answers = Vec::new();
    for call in calls {
        let result = result::find(results, call).ok_or_else(|| ResultError::Missing(call.id().into()))?;
        let id = (!local_ids.iter().any(|id| id == call.id())).then(|| call.id());
        answers.push(Answered { id, name: mend::name(provider, call.name()), result });
    }
    Ok(if answers.is_empty() { Vec::new() } else { provider.writer().result_messages(&answers) })
}

impl PartialEq for Turn {
    fn eq(&self, other: &Self) -> bool {
        (self.provider, &self.calls, &self.local_ids) == (other.provider, &other.calls, &other.local_ids)
            && self.continuation == other.continuation
            && self.messages.iter().map(|raw| raw.get()).eq(other.messages.iter().map(|raw| raw.get()))
    }
}

impl Eq for Turn {}
