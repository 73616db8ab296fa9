//! What it takes to write a request in a format, and the helpers that several formats share.

use std::time::Duration;

use serde_json::{Map, Value, json};

use crate::{
    provider::{
        choice::ToolChoice,
        error::ModelError,
        json::{self, Object, Raw},
        message::Pdf,
        quirks::Quirks,
        result::{Answered, Piece, join_text},
    },
    tool::Call,
};

/// The image types that every format with images takes, but for Gemini's `generateContent`.
pub(super) const IMAGE_TYPES: &[&str] = &["image/png", "image/jpeg", "image/webp", "image/gif"];

/// How many blocks Claude searches backwards from a cache mark for an earlier entry.
const CACHE_REACH: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::provider) enum Role {
    User,
    Assistant,
}

impl Role {
    pub(super) fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
        }
    }
}

/// All of a request but its messages and options.
pub(in crate::provider) struct Ask<'a> {
    pub(in crate::provider) model: &'a str,
    pub(in crate::provider) quirks: Quirks,
    pub(in crate::provider) system: Option<&'a str>,
    pub(in crate::provider) tools: Option<&'a Value>,
    pub(in crate::provider) tool_choice: &'a ToolChoice,
    pub(in crate::provider) max_tokens: Option<u32>,
    pub(in crate::provider) stream: bool,
    pub(in crate::provider) cache: Option<Duration>,
    pub(in crate::provider) continuation: Option<&'a str>,
    /// Whether the history holds a call.
    pub(in crate::provider) has_calls: bool,
}

impl Ask<'_> {
    /// Claude's mark for the end of a prefix to cache, under the format's name for its `kind`.
    pub(super) fn cache_mark(&self, kind: &str) -> Option<Value> {
        let ttl = (self.cache? > Duration::from_mins(5)).then_some("1h");
        Some(compact(json!({"type": kind, "ttl": ttl})))
    }
}

pub(in crate::provider) trait Writer {
    fn text_message(&self, role: Role, text: &str) -> Value {
        json!({"role": role.as_str(), "content": text})
    }

    fn image_types(&self) -> &'static [&'static str] {
        IMAGE_TYPES
    }

    /// Text or an image, as a block of a user's message.
    fn block(&self, piece: &Piece<'_>) -> Value;

    /// A PDF as a block of a user's message. `number` tells it from the request's other PDFs.
    fn pdf_block(&self, pdf: &Pdf, number: usize) -> Value;

    fn user_message(&self, blocks: Vec<Value>) -> Value {
        Value::from_iter([("role", Value::from("user")), ("content", blocks.into())])
    }

    /// A turn that no server of this format wrote. It has calls, whose ids, names and arguments are acceptable.
    fn turn(&self, text: Option<&str>, calls: &[Call]) -> Vec<Raw>;

    fn result_messages(&self, answers: &[Answered<'_>]) -> Vec<Value>;

    /// The request without its history. A `null` at the top level is left out.
    fn settings(&self, ask: &Ask<'_>) -> Value;

    /// Adds what the server insists on, unless the application's options have supplied it.
    fn complete(&self, _ask: &Ask<'_>, _settings: &mut Map<String, Value>) {}

    fn history_key(&self) -> &'static str;

    fn history(&self, _ask: &Ask<'_>, messages: Vec<Raw>) -> Result<Vec<Raw>, ModelError> {
        Ok(messages)
    }
}

/// A result as a string if it is all text, and otherwise as a list of the format's blocks.
pub(super) fn text_or_blocks(writer: &dyn Writer, answer: &Answered<'_>) -> Value {
    let pieces = answer.result.pieces(writer.image_types());
    if pieces.iter().all(|piece| matches!(piece, Piece::Text(_))) {
        join_text(&pieces).into()
    } else {
        pieces.iter().map(|piece| writer.block(piece)).collect()
    }
}

pub(super) fn data_url(media_type: &str, base64: &str) -> String {
    format!("data:{media_type};base64,{base64}")
}

/// `holder` with the arguments of `call` as an object under `key`.
pub(super) fn with_arguments(mut holder: Object, key: &str, call: &Call) -> Object {
    holder.set_arguments(key, call.arguments());
    holder
}

/// The message that ended the previous request, if so many blocks follow it that it needs a cache mark of its own.
pub(super) fn out_of_cache_reach(messages: &[Raw]) -> Option<usize> {
    let (mut blocks, mut passed_model) = (0, false);
    for (position, message) in messages.iter().enumerate().rev() {
        let message: Object = json::parse(message.get()).ok()?;
        let is_model = message.label("role") == "assistant";
        if passed_model && !is_model {
            return (blocks >= CACHE_REACH).then_some(position);
        }
        passed_model |= is_model;
        blocks += message.children("content").len().max(1);
    }
    None
}

/// `value` without those of its own fields that are `null`.
pub(super) fn compact(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
    }
    value
}
