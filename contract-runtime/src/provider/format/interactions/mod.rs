//! Gemini's Interactions.

mod stream;

use serde_json::{Value, json};

use super::{Assembler, Format, IMAGE_TYPES, Role, compact, text_of, text_or_blocks};
use crate::provider::{
    ModelError, Provider, Request, StopReason, ToolChoice, Usage,
    draft::Draft,
    json::{Object, raw},
    result::{Answer, Piece},
};

pub(super) struct Interactions;

impl Format for Interactions {
    fn landmark(&self) -> &'static str {
        "a `steps` list"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.has("steps")
            || body.label("object") == "interaction"
            || (body.has("status") && body.has("errors"))
    }

    fn is_event(&self, event: &Object) -> bool {
        let kind = event.label("event_type");
        kind.starts_with("interaction.") || kind.starts_with("step.")
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        if body.label("status") == "failed" {
            let error = body.list("errors")?.into_iter().next().unwrap_or_else(|| body.child("error"));
            return Err(ModelError::described_by(Provider::GeminiInteractions, &error));
        }
        (draft.id, draft.model) = (body.label("id"), body.label("model"));
        draft.usage = body.has("usage").then(|| usage(&body.child("usage")));
        draft.continuation = body.label("continuation_token");
        draft.set_stop(body.label("status"), |code| match code {
            "completed" => StopReason::Done,
            "requires_action" => StopReason::Calls,
            "incomplete" | "budget_exceeded" => StopReason::Truncated,
            "requires_continuation" | "in_progress" | "queued" => StopReason::Paused,
            _ => StopReason::Unknown,
        });
        let steps = body.list("steps")?;
        // A stored interaction lists its input too, with calls that were answered long ago.
        let is_input =
            |step: &Object| matches!(&*step.label("type"), "user_input" | "system_input" | "function_result");
        let input_steps = steps.iter().rposition(is_input).map_or(0, |last| last + 1);
        for mut step in steps.into_iter().skip(input_steps) {
            match step.label("type").as_str() {
                "function_call" => draft.add_object_call(&mut step, "id", "arguments")?,
                "model_output" => {
                    draft.text += &self.text_in(&step)?;
                    if step.has("error") {
                        draft.explanation = step.child("error").label("message");
                        draft.doubt(StopReason::BadOutput);
                    }
                }
                _ => {}
            }
            draft.turn.push(raw(&step));
        }
        Ok(())
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::Stream>::default()
    }

    fn text_message(&self, role: Role, text: &str) -> Value {
        let kind = if role == Role::User { "user_input" } else { "model_output" };
        json!({"type": kind, "content": [{"type": "text", "text": text}]})
    }

    fn text_in(&self, step: &Object) -> Result<String, ModelError> {
        if step.label("type") == "model_output" {
            text_of(&step.list("content")?, "text")
        } else {
            Ok(String::new())
        }
    }

    fn result_messages(&self, answers: &[Answer<'_>]) -> Vec<Value> {
        let step = |answer: &Answer<'_>| {
            let result = text_or_blocks(&answer.result.pieces(IMAGE_TYPES), |piece| match piece {
                Piece::Text(text) => json!({"type": "text", "text": text}),
                Piece::Image(image) => {
                    json!({"type": "image", "mime_type": image.media_type(), "data": image.base64()})
                }
            });
            compact(json!({
                "type": "function_result",
                "call_id": answer.id,
                "name": answer.name,
                "result": result,
                "is_error": answer.result.is_error().then_some(true),
            }))
        };
        answers.iter().map(step).collect()
    }

    fn settings(&self, request: &Request<'_>, model: &str) -> Value {
        let tool_choice = request.tools().map(|_| match request.tool_choice() {
            ToolChoice::Auto => json!("validated"),
            ToolChoice::None => json!("none"),
            ToolChoice::Required => json!("any"),
            ToolChoice::Tool(name) => json!({"allowed_tools": {"mode": "any", "tools": [name]}}),
        });
        let config = compact(json!({"max_output_tokens": request.max_tokens(), "tool_choice": tool_choice}));
        json!({
            "model": model,
            "generation_config": (config != json!({})).then_some(config),
            "stream": request.is_stream().then_some(true),
            "system_instruction": request.conversation().system(),
            "continuation_token": request.conversation().continuation(),
            "tools": request.tools(),
        })
    }

    fn history_key(&self) -> &'static str {
        "input"
    }
}

fn usage(usage: &Object) -> Usage {
    let input = usage.count("total_input_tokens").saturating_add(usage.count("total_tool_use_tokens"));
    Usage::new(input, usage.count("total_output_tokens"))
        .with_cached_tokens(usage.count("total_cached_tokens"))
        .plus_reasoning(usage.count("total_thought_tokens"))
}
