//! What it takes to read a format, and the helpers that several formats share.

use std::collections::HashSet;

use serde_json::value::RawValue;

use super::draft::Draft;
use crate::provider::{
    delta::Delta,
    error::ModelError,
    json::{self, Object},
    name::Provider,
    usage::Usage,
};

pub(in crate::provider) type OnDelta<'a> = &'a mut dyn FnMut(Delta<'_>);

/// A "message" is one element of a history: a message, an item or a step.
pub(in crate::provider) trait Reader {
    /// What [`is_reply`](Self::is_reply) looks for, in words.
    fn landmark(&self) -> &'static str;

    fn is_reply(&self, body: &Object) -> bool;

    fn is_event(&self, event: &Object) -> bool;

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError>;

    /// One of the model's messages as a server takes it back, or `None` if nothing is left of it.
    fn mend(&self, message: Object) -> Option<Object>;

    /// The text for the user in one of the model's messages.
    fn text_in(&self, message: &Object) -> Result<String, ModelError>;

    /// The readable reasoning in one of the model's messages.
    fn reasoning_in(&self, message: &Object) -> String;

    /// Whether the message shows that the vendor ran a tool of its own, such as a search, for the model.
    fn shows_vendor_tool(&self, message: &Object) -> bool;

    /// Whether the message holds reasoning that is valid only after the very history that led to it.
    fn is_bound_to_history(&self, _message: &Object) -> bool {
        false
    }
}

/// Collects the events of one stream.
pub(in crate::provider) trait Assembler: Send + Sync {
    fn event(&mut self, event: &str, on_delta: OnDelta<'_>) -> Result<(), ModelError>;

    /// How many calls have begun, so that a turn with too many is refused before it ends.
    fn calls(&self) -> usize;

    /// Whether the format's last event has come.
    fn is_closed(&self) -> bool {
        false
    }

    /// A feature that we do not carry, if only the events show it.
    fn unsupported(&self) -> Option<&'static str> {
        None
    }

    /// The body so far. It has a stop reason only if the stream gave one.
    fn finish(self: Box<Self>) -> Object;
}

/// The calls that a listener has been told of. One whose id will be replaced is left out, so no id ever changes.
#[derive(Default)]
pub(super) struct Announced(HashSet<String>);

/// The id under which a call's arguments are passed on, if it was announced.
#[derive(Default)]
pub(super) struct Announcement(Option<String>);

impl Announced {
    pub(super) fn begin(&mut self, id: &str, tool: &str, on_delta: OnDelta<'_>) -> Announcement {
        if json::is_blank(id) || !self.0.insert(id.into()) || tool.is_empty() {
            return Announcement(None);
        }
        on_delta(Delta::call(id, tool));
        Announcement(Some(id.into()))
    }
}

impl Announcement {
    pub(super) fn pass_on(&self, text: &str, on_delta: OnDelta<'_>) {
        if let Some(id) = &self.0 {
            on_delta(Delta::arguments(id, text));
        }
    }
}

/// The text of those `parts` whose type is `kind`.
pub(super) fn text_of(parts: &[Object], kind: &str) -> Result<String, ModelError> {
    parts.iter().filter(|part| part.label("type") == kind).map(|part| part.read::<String>("text")).collect()
}

/// The text of a `content` that is a string, or a list with parts of the type `kind`.
pub(super) fn content_text(content: Option<&RawValue>, kind: &str) -> Result<String, ModelError> {
    match content.map(RawValue::get) {
        None => Ok(String::new()),
        Some(parts) if parts.starts_with('[') => text_of(&json::parse::<Vec<_>>(parts)?, kind),
        Some(text) => json::parse(text),
    }
}

/// The strings under `key` in `parts`, joined.
pub(super) fn labels(parts: &[Object], key: &str) -> String {
    parts.iter().map(|part| part.label(key)).collect()
}

/// Usage as OpenAI counts it, under its two pairs of names.
pub(super) fn openai_usage(body: &Object, input: &str, output: &str) -> Option<Usage> {
    let usage = body.has("usage").then(|| body.child("usage"))?;
    let input_details = usage.child(&format!("{input}_details"));
    let counted = Usage::new(usage.count(input), usage.count(output))
        .with_cached_tokens(input_details.count("cached_tokens").max(usage.count("prompt_cache_hit_tokens")))
        .with_cache_write_tokens(input_details.count("cache_write_tokens"))
        .with_reasoning_tokens(usage.child(&format!("{output}_details")).count("reasoning_tokens"));
    Some(counted.at_least(usage.count("total_tokens")))
}

/// The error in an event that is known to report one.
pub(in crate::provider) fn stream_error(provider: Provider, event: &str) -> ModelError {
    ModelError::reported_in(provider, event)
        .unwrap_or_else(|| ModelError::described_by(provider, &Object::new()))
}

/// Refuses an event that would add to a turn, or end it in another way, once `stop` has ended it.
pub(super) fn while_open(stop: Option<&RawValue>) -> Result<(), ModelError> {
    stop.map_or(Ok(()), |_| Err(ModelError::malformed("the turn goes on after its stop reason")))
}

/// A stop reason may be repeated, but never replaced: that could turn a cut-off call into a finished one.
pub(super) fn same_stop(earlier: Option<&RawValue>, later: Option<&RawValue>) -> Result<(), ModelError> {
    while_open(earlier.filter(|earlier| later.is_some_and(|later| later.get() != earlier.get())))
}
