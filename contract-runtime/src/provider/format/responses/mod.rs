//! OpenAI's Responses.

mod stream;

use serde_json::{Value, json};

use super::{Assembler, Format, IMAGE_TYPES, openai_usage, text_of, text_or_blocks};
use crate::provider::{
    ModelError, Provider, Request, StopReason, ToolChoice,
    draft::Draft,
    json::{Object, argument_text, raw},
    result::{Answer, Piece},
};

pub(super) struct Responses;

impl Format for Responses {
    fn landmark(&self) -> &'static str {
        "an `output` list"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.get("output").is_some_and(|output| output.get().starts_with('['))
            || body.label("object") == "response"
    }

    fn is_event(&self, event: &Object) -> bool {
        event.label("type").starts_with("response.")
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        (draft.id, draft.model) = (body.label("id"), body.label("model"));
        draft.usage = openai_usage(body, "input_tokens", "output_tokens");
        read_status(body, draft)?;
        let items = body.list("output")?;
        // Remarks on the way would spoil a typed answer.
        let has_answer = items.iter().any(|item| item.label("phase") == "final_answer");
        for mut item in items {
            match item.label("type").as_str() {
                "function_call" => {
                    if matches!(item.label("status").as_str(), "incomplete" | "in_progress") {
                        draft.doubt(StopReason::Truncated);
                    }
                    let (name, arguments) = (item.label("name"), argument_text(item.get("arguments")));
                    draft.add_call(&mut item, "call_id", name, arguments)?;
                }
                "message" => {
                    let parts = item.list("content")?;
                    if !has_answer || item.label("phase") != "commentary" {
                        draft.text += &text_of(&parts, "output_text")?;
                    }
                    for refusal in parts.iter().filter(|part| part.label("type") == "refusal") {
                        draft.explanation += &refusal.label("refusal");
                        draft.doubt(StopReason::Refused);
                    }
                }
                _ => {}
            }
            draft.turn.push(raw(&item));
        }
        Ok(())
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::Stream>::default()
    }

    fn result_messages(&self, answers: &[Answer<'_>]) -> Vec<Value> {
        let item = |answer: &Answer<'_>| {
            let output = text_or_blocks(&answer.result.pieces(IMAGE_TYPES), |piece| match piece {
                Piece::Text(text) => json!({"type": "input_text", "text": text}),
                Piece::Image(image) => {
                    let url = format!("data:{};base64,{}", image.media_type(), image.base64());
                    json!({"type": "input_image", "image_url": url})
                }
            });
            json!({"type": "function_call_output", "call_id": answer.id, "output": output})
        };
        answers.iter().map(item).collect()
    }

    fn settings(&self, request: &Request<'_>, model: &str) -> Value {
        let tool_choice = request.tools().map(|_| match request.tool_choice() {
            ToolChoice::Auto => Value::Null,
            ToolChoice::None => json!("none"),
            ToolChoice::Required => json!("required"),
            ToolChoice::Tool(name) => json!({"type": "function", "name": name}),
        });
        json!({
            "model": model,
            "max_output_tokens": request.max_tokens(),
            "stream": request.is_stream().then_some(true),
            "instructions": request.conversation().system(),
            "tools": request.tools(),
            "tool_choice": tool_choice,
        })
    }

    fn history_key(&self) -> &'static str {
        "input"
    }
}

fn read_status(body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
    let status = body.label("status");
    if status == "failed" || body.has("error") {
        let error = body.child("error");
        let code = error.label("code");
        if !code.ends_with("_policy") && !code.ends_with("_policy_violation") {
            return Err(ModelError::described_by(Provider::OpenAiResponses, &error));
        }
        draft.explanation = error.label("message");
        draft.set_stop(code, |_| StopReason::Filtered);
        return Ok(());
    }
    let reason = body.child("incomplete_details").label("reason");
    if reason.is_empty() {
        draft.set_stop(status, |status| match status {
            "completed" => StopReason::Done,
            "incomplete" => StopReason::Truncated,
            "queued" | "in_progress" => StopReason::Paused,
            _ => StopReason::Unknown,
        });
    } else {
        draft.set_stop(reason, |reason| match reason {
            "max_output_tokens" | "max_messages" | "reasoning_deadline_exceeded" => StopReason::Truncated,
            "content_filter" => StopReason::Filtered,
            "steered" => StopReason::Paused,
            _ => StopReason::Unknown,
        });
    }
    Ok(())
}
