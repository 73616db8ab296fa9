//! One module for each wire format.
//!
//! A stream is assembled into the body that the same reply has when it is not streamed, so one reader
//! decides what both mean.

mod anthropic;
mod bedrock;
mod blocks;
mod chat;
mod gemini;
mod interactions;
mod responses;

use serde_json::{Value, json, value::RawValue};

use super::{
    ModelError, Provider, Request, Usage,
    draft::Draft,
    json::{Object, Raw},
    result::{Answer, Piece, join_text},
};

/// The image types that every format with images takes, but for Gemini's `generateContent`.
const IMAGE_TYPES: &[&str] = &["image/png", "image/jpeg", "image/webp", "image/gif"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    User,
    Assistant,
}

impl Role {
    fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

pub(super) trait Format {
    /// What [`is_reply`](Self::is_reply) looks for, in words.
    fn landmark(&self) -> &'static str;

    fn is_reply(&self, body: &Object) -> bool;

    fn is_event(&self, event: &Object) -> bool;

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError>;

    fn assembler(&self) -> Box<dyn Assembler>;

    fn text_message(&self, role: Role, text: &str) -> Value {
        json!({"role": role.as_str(), "content": text})
    }

    /// The text in one of the model's messages. Only a format that continues a turn by token needs it.
    fn text_in(&self, _message: &Object) -> Result<String, ModelError> {
        Ok(String::new())
    }

    fn result_messages(&self, answers: &[Answer<'_>]) -> Vec<Value>;

    /// The request without its history. A `null` at the top level is left out.
    fn settings(&self, request: &Request<'_>, model: &str) -> Value;

    fn history_key(&self) -> &'static str;

    fn history(&self, _system: Option<&str>, messages: Vec<Raw>) -> Result<Vec<Raw>, ModelError> {
        Ok(messages)
    }
}

/// Collects the events of one stream.
pub(super) trait Assembler: Send + Sync {
    fn event(&mut self, event: &str, on_text: &mut dyn FnMut(&str)) -> Result<(), ModelError>;

    /// How many calls have begun, so that a turn with too many is refused before it ends.
    fn calls(&self) -> usize;

    /// Whether the format's last event has come.
    fn is_closed(&self) -> bool {
        false
    }

    /// The body so far. It has a stop reason only if the stream gave one.
    fn finish(self: Box<Self>) -> Object;
}

impl Provider {
    pub(super) fn format(self) -> &'static dyn Format {
        match self {
            Self::OpenAiChat => &chat::Chat,
            Self::OpenAiResponses => &responses::Responses,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
            Self::GeminiInteractions => &interactions::Interactions,
            Self::Bedrock => &bedrock::Bedrock,
        }
    }
}

/// A result as a string if it is all text, and otherwise as a list of the format's blocks.
fn text_or_blocks(pieces: &[Piece<'_>], block: impl Fn(&Piece<'_>) -> Value) -> Value {
    if pieces.iter().all(|piece| matches!(piece, Piece::Text(_))) {
        join_text(pieces).into()
    } else {
        pieces.iter().map(block).collect()
    }
}

/// The text of those `parts` whose type is `kind`.
fn text_of(parts: &[Object], kind: &str) -> Result<String, ModelError> {
    parts.iter().filter(|part| part.label("type") == kind).map(|part| part.read::<String>("text")).collect()
}

/// Usage as OpenAI counts it, under its two pairs of names.
fn openai_usage(body: &Object, input: &str, output: &str) -> Option<Usage> {
    let usage = body.has("usage").then(|| body.child("usage"))?;
    let input_details = usage.child(&format!("{input}_details"));
    let usage = Usage::new(usage.count(input), usage.count(output))
        .with_cached_tokens(input_details.count("cached_tokens"))
        .with_cache_write_tokens(input_details.count("cache_write_tokens"))
        .with_reasoning_tokens(usage.child(&format!("{output}_details")).count("reasoning_tokens"));
    Some(usage)
}

/// The error in an event that is known to report one.
pub(super) fn stream_error(provider: Provider, event: &str) -> ModelError {
    ModelError::reported_in(provider, event)
        .unwrap_or_else(|| ModelError::described_by(provider, &Object::new()))
}

/// Refuses an event that would add to a turn, or end it in another way, once `stop` has ended it.
fn while_open(stop: Option<&RawValue>) -> Result<(), ModelError> {
    stop.map_or(Ok(()), |_| Err(ModelError::malformed("the turn goes on after its stop reason")))
}

/// A stop reason may be repeated, but never replaced: that could turn a cut-off call into a finished one.
fn same_stop(earlier: Option<&RawValue>, later: Option<&RawValue>) -> Result<(), ModelError> {
    while_open(earlier.filter(|earlier| later.is_some_and(|later| later.get() != earlier.get())))
}

/// `value` without those of its own fields that are `null`.
fn compact(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    value
}
