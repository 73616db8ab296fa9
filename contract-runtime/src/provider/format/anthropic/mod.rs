//! Anthropic's Messages.

mod stream;

use serde_json::{Value, json};

use super::{Assembler, Format, IMAGE_TYPES, compact, text_of, text_or_blocks};
use crate::provider::{
    ModelError, Request, StopReason, ToolChoice, Usage,
    draft::Draft,
    json::{Object, raw},
    result::{Answer, Piece},
};

/// Anthropic has no default of its own.
const DEFAULT_MAX_TOKENS: u32 = 8192;

pub(super) struct Anthropic;

impl Format for Anthropic {
    fn landmark(&self) -> &'static str {
        "a `content` list"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.get("content").is_some_and(|content| content.get().starts_with('['))
    }

    fn is_event(&self, event: &Object) -> bool {
        let kind = event.label("type");
        kind.starts_with("message_") || kind.starts_with("content_block_")
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        (draft.id, draft.model) = (body.label("id"), body.label("model"));
        draft.usage = body.has("usage").then(|| usage(&body.child("usage")));
        draft.explanation = body.child("stop_details").label("explanation");
        draft.set_stop(body.label("stop_reason"), |code| match code {
            "end_turn" | "stop_sequence" => StopReason::Done,
            "tool_use" => StopReason::Calls,
            "max_tokens" | "model_context_window_exceeded" => StopReason::Truncated,
            "refusal" => StopReason::Refused,
            "pause_turn" => StopReason::Paused,
            "schema_enforcement_failed" => StopReason::BadOutput,
            _ => StopReason::Unknown,
        });
        let mut blocks = body.list("content")?;
        draft.text = text_of(&blocks, "text")?;
        for block in blocks.iter_mut().filter(|block| block.label("type") == "tool_use") {
            draft.add_object_call(block, "id", "input")?;
        }
        if !blocks.is_empty() {
            draft.turn.push(raw(&Object::new().with("role", "assistant").with("content", &blocks)));
        }
        Ok(())
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::Stream>::default()
    }

    fn result_messages(&self, answers: &[Answer<'_>]) -> Vec<Value> {
        let block = |answer: &Answer<'_>| {
            let content = text_or_blocks(&answer.result.pieces(IMAGE_TYPES), |piece| match piece {
                Piece::Text(text) => json!({"type": "text", "text": text}),
                Piece::Image(image) => json!({
                    "type": "image",
                    "source": {"type": "base64", "media_type": image.media_type(), "data": image.base64()},
                }),
            });
            compact(json!({
                "type": "tool_result",
                "tool_use_id": answer.id,
                "content": content,
                "is_error": answer.result.is_error().then_some(true),
            }))
        };
        vec![json!({"role": "user", "content": answers.iter().map(block).collect::<Value>()})]
    }

    fn settings(&self, request: &Request<'_>, model: &str) -> Value {
        let tool_choice = request.tools().map(|_| match request.tool_choice() {
            ToolChoice::Auto => Value::Null,
            ToolChoice::None => json!({"type": "none"}),
            ToolChoice::Required => json!({"type": "any"}),
            ToolChoice::Tool(name) => json!({"type": "tool", "name": name}),
        });
        json!({
            "model": model,
            "max_tokens": request.max_tokens().unwrap_or(DEFAULT_MAX_TOKENS),
            "stream": request.is_stream().then_some(true),
            "system": request.conversation().system(),
            "tools": request.tools(),
            "tool_choice": tool_choice,
        })
    }

    fn history_key(&self) -> &'static str {
        "messages"
    }
}

fn usage(usage: &Object) -> Usage {
    Usage::new(usage.count("input_tokens"), usage.count("output_tokens"))
        .with_reasoning_tokens(usage.child("output_tokens_details").count("thinking_tokens"))
        .plus_cache(usage.count("cache_read_input_tokens"), usage.count("cache_creation_input_tokens"))
}
