//! OpenAI's Chat Completions.

mod calls;
mod stream;

use serde_json::{Value, json, value::RawValue};

use super::{Assembler, Format, openai_usage, text_of};
use crate::provider::{
    ModelError, Provider, Request, StopReason, ToolChoice,
    draft::Draft,
    json::{Object, Raw, argument_text, parse, raw},
    result::Answer,
};

pub(super) struct Chat;

impl Format for Chat {
    fn landmark(&self) -> &'static str {
        "`choices` with a `message`"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.list("choices").is_ok_and(|choices| choices.first().is_some_and(|choice| choice.has("message")))
    }

    fn is_event(&self, event: &Object) -> bool {
        event
            .list("choices")
            .is_ok_and(|choices| choices.iter().any(|choice| !choice.has("message") || choice.has("delta")))
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        let choice = body.list("choices")?.into_iter().next().unwrap_or_default();
        if let Some(failed) = [body, &choice].into_iter().find(|holder| holder.has("error")) {
            return Err(ModelError::described_by(Provider::OpenAiChat, &failed.child("error")));
        }
        let mut message: Object = choice.read("message")?;
        (draft.id, draft.model) = (body.label("id"), body.label("model"));
        draft.usage = openai_usage(body, "prompt_tokens", "completion_tokens");
        draft.text = content_text(message.get("content"))?;
        draft.set_stop(choice.label("finish_reason"), stop_reason);
        draft.explanation = message.read("refusal")?;
        if !draft.explanation.is_empty() {
            draft.doubt(StopReason::Refused);
        }

        let mut calls = message.list("tool_calls")?;
        for call in &mut calls {
            let function: Object = call.read("function")?;
            draft.add_call(call, "id", function.label("name"), argument_text(function.get("arguments")))?;
        }
        message.set_list("tool_calls", &calls);
        let legacy = message.child("function_call");
        let has_legacy_call = calls.is_empty() && !legacy.label("name").is_empty();
        if has_legacy_call {
            draft.add_call_without_id(legacy.label("name"), argument_text(legacy.get("arguments")))?;
        }
        if !calls.is_empty() || has_legacy_call || !draft.text.is_empty() {
            draft.turn.push(raw(&message.with("role", "assistant")));
        }
        Ok(())
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::Stream>::default()
    }

    fn result_messages(&self, answers: &[Answer<'_>]) -> Vec<Value> {
        let message = |answer: &Answer<'_>| match answer.id {
            Some(id) => json!({"role": "tool", "tool_call_id": id, "content": answer.result.to_text()}),
            None => json!({"role": "function", "name": answer.name, "content": answer.result.to_text()}),
        };
        answers.iter().map(message).collect()
    }

    fn settings(&self, request: &Request<'_>, model: &str) -> Value {
        let tool_choice = request.tools().map(|_| match request.tool_choice() {
            ToolChoice::Auto => Value::Null,
            ToolChoice::None => json!("none"),
            ToolChoice::Required => json!("required"),
            ToolChoice::Tool(name) => json!({"type": "function", "function": {"name": name}}),
        });
        json!({
            "model": model,
            "max_completion_tokens": request.max_tokens(),
            "stream": request.is_stream().then_some(true),
            "stream_options": request.is_stream().then(|| json!({"include_usage": true})),
            "tools": request.tools(),
            "tool_choice": tool_choice,
        })
    }

    fn history_key(&self) -> &'static str {
        "messages"
    }

    fn history(&self, system: Option<&str>, messages: Vec<Raw>) -> Result<Vec<Raw>, ModelError> {
        let system = system.map(|text| raw(&json!({"role": "system", "content": text})));
        Ok(system.into_iter().chain(messages).collect())
    }
}

/// Some compatible servers send a list of parts where OpenAI sends a string.
fn content_text(content: Option<&RawValue>) -> Result<String, ModelError> {
    match content.map(RawValue::get) {
        None => Ok(String::new()),
        Some(parts) if parts.starts_with('[') => text_of(&parse::<Vec<_>>(parts)?, "text"),
        Some(text) => parse(text),
    }
}

fn stop_reason(code: &str) -> StopReason {
    match code {
        "stop" => StopReason::Done,
        "tool_calls" | "function_call" => StopReason::Calls,
        "length" => StopReason::Truncated,
        "content_filter" => StopReason::Filtered,
        _ => StopReason::Unknown,
    }
}
