use serde_json::value::RawValue;

use crate::provider::{
    error::ModelError,
    format::{
        draft::Draft,
        mend,
        reader::{Reader, content_text, labels, openai_usage},
    },
    json::{Object, argument_text, parse},
    name::Provider,
    stop::StopReason,
};

pub(in crate::provider::format) struct Chat;

impl Reader for Chat {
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
        draft.used_vendor_tool = is_filled_list(body.get("citations"));
        draft.text = self.text_in(&message)?;
        draft.set_stop(choice.label("finish_reason"), stop_reason);
        let native = choice.label("native_finish_reason");
        if draft.stop.is_some_and(StopReason::is_normal)
            && let Some(stop) = native_stop(&native)
        {
            draft.set_stop(native, |_| stop);
        }
        draft.explanation = message.read("refusal")?;
        if !draft.explanation.is_empty() {
            draft.doubt(StopReason::Refused);
        }

        let mut calls = message.list("tool_calls")?;
        for call in &mut calls {
            if call.label("type") == "custom" {
                draft.unsupported = Some("a call to a custom tool".into());
            }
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
            draft.turn.push(message.with("role", "assistant"));
        }
        Ok(())
    }

    fn mend(&self, mut message: Object) -> Option<Object> {
        let mut calls = message.children("tool_calls");
        for call in &mut calls {
            call.set("type", "function");
            mend::call_in(Provider::OpenAiChat, call, "function", "arguments");
        }
        // Servers fill in empty lists and objects that they refuse to be sent.
        if calls.is_empty() {
            message.remove("tool_calls");
        } else {
            message.set("tool_calls", &calls);
        }
        if calls.is_empty() && !message.child("function_call").label("name").is_empty() {
            mend::call_in(Provider::OpenAiChat, &mut message, "function_call", "arguments");
        } else if message.has("function_call") {
            message.remove("function_call");
        }
        if message.has("audio") && message.child("audio").label("id").is_empty() {
            message.remove("audio");
        }
        Some(message)
    }

    fn text_in(&self, message: &Object) -> Result<String, ModelError> {
        content_text(message.get("content"), "text")
    }

    fn reasoning_in(&self, message: &Object) -> String {
        let (plain, other) = (message.label("reasoning"), message.label("reasoning_content"));
        reasoning([&plain, &other], &message.children("reasoning_details"), message.get("content"))
    }

    fn shows_vendor_tool(&self, message: &Object) -> bool {
        ["annotations", "executed_tools"].iter().any(|key| is_filled_list(message.get(key)))
    }
}

/// Reasoning, from the first place that has any: servers differ in where they put it, and some use two places.
pub(super) fn reasoning(plain: [&str; 2], details: &[Object], content: Option<&RawValue>) -> String {
    if let Some(text) = plain.into_iter().find(|text| !text.is_empty()) {
        return text.into();
    }
    let mut text = labels(details, "text") + &labels(details, "summary");
    if let Some(parts) = content.map(RawValue::get).filter(|content| content.starts_with('[')) {
        for part in parse::<Vec<Object>>(parts).unwrap_or_default() {
            text += &content_text(part.get("thinking"), "text").unwrap_or_default();
        }
    }
    text
}

pub(super) fn is_filled_list(value: Option<&RawValue>) -> bool {
    value.is_some_and(|value| parse::<Vec<&RawValue>>(value.get()).is_ok_and(|items| !items.is_empty()))
}

/// What the reason of the server behind a gateway means, if it says that the turn did not finish.
pub(super) fn native_stop(code: &str) -> Option<StopReason> {
    Some(match code.to_ascii_lowercase().as_str() {
        "length"
        | "model_length"
        | "max_tokens"
        | "max_output_tokens"
        | "model_context_window_exceeded"
        | "incomplete" => StopReason::Truncated,
        "content_filter" | "safety" | "recitation" | "prohibited_content" | "blocklist" => {
            StopReason::Filtered
        }
        "refusal" => StopReason::Refused,
        "malformed_function_call" | "unexpected_tool_call" | "malformed_tool_use" => StopReason::BadOutput,
        _ => return None,
    })
}

pub(super) fn stop_reason(code: &str) -> StopReason {
    match code {
        "stop" | "eos" | "eos_token" | "end_turn" | "stop_sequence" => StopReason::Done,
        "tool_calls" | "function_call" => StopReason::Calls,
        "length" | "model_length" | "max_tokens" => StopReason::Truncated,
        "content_filter" => StopReason::Filtered,
        _ => StopReason::Unknown,
    }
}
