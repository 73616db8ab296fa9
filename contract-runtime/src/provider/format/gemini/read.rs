use crate::provider::{
    error::ModelError,
    format::{draft::Draft, mend, reader::Reader},
    json::{Object, argument_text},
    name::Provider,
    stop::StopReason,
    usage::Usage,
};

pub(in crate::provider::format) struct Gemini;

impl Reader for Gemini {
    fn landmark(&self) -> &'static str {
        "`candidates` or `promptFeedback`"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.has("candidates") || body.has("promptFeedback") || body.has("usageMetadata")
    }

    fn is_event(&self, event: &Object) -> bool {
        self.is_reply(event)
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        (draft.id, draft.model) = (body.label("responseId"), body.label("modelVersion"));
        draft.usage = body.has("usageMetadata").then(|| usage(&body.child("usageMetadata")));
        let feedback = body.child("promptFeedback");
        if !matches!(feedback.label("blockReason").as_str(), "" | "BLOCKED_REASON_UNSPECIFIED") {
            draft.set_stop(feedback.label("blockReason"), |_| StopReason::Filtered);
            draft.explanation = feedback.label("blockReasonMessage");
            return Ok(());
        }
        let candidate = body.list("candidates")?.into_iter().next().unwrap_or_default();
        draft.set_stop(candidate.label("finishReason"), stop_reason);
        draft.continuation = candidate.label("continuationToken");
        if !draft.stop.is_some_and(StopReason::is_normal) {
            draft.explanation = candidate.label("finishMessage");
        }
        draft.used_vendor_tool = ["groundingMetadata", "urlContextMetadata"]
            .iter()
            .any(|key| candidate.child(key).keys().next().is_some());
        let content: Object = candidate.read("content")?;
        let mut parts = content.list("parts")?;
        for part in &mut parts {
            if part.has("functionCall") {
                let mut call = part.read("functionCall")?;
                read_call(&mut call, draft)?;
                part.set("functionCall", &call);
            } else {
                draft.text += &spoken(part)?;
            }
        }
        draft.turn.push(content.with("parts", &parts).with("role", "model"));
        Ok(())
    }

    fn mend(&self, message: Object) -> Option<Object> {
        let mut parts = message.children("parts");
        let is_plain = |part: &Object| part.keys().all(|key| matches!(key, "text" | "thought"));
        parts.retain(|part| !is_plain(part) || !part.label("text").is_empty());
        for part in &mut parts {
            if part.has("functionCall") {
                mend::call_in(Provider::Gemini, part, "functionCall", "args");
            }
        }
        (!parts.is_empty()).then(|| message.with("parts", &parts))
    }

    fn text_in(&self, message: &Object) -> Result<String, ModelError> {
        message.list("parts")?.iter().map(spoken).collect()
    }

    fn reasoning_in(&self, message: &Object) -> String {
        let thoughts = message.children("parts").into_iter().filter(|part| part.read("thought") == Ok(true));
        thoughts.map(|part| part.label("text")).collect()
    }

    fn shows_vendor_tool(&self, message: &Object) -> bool {
        message
            .children("parts")
            .iter()
            .any(|part| part.has("toolResponse") || part.has("codeExecutionResult"))
    }
}

fn spoken(part: &Object) -> Result<String, ModelError> {
    if part.read("thought")? { Ok(String::new()) } else { part.read("text") }
}

fn read_call(call: &mut Object, draft: &mut Draft) -> Result<(), ModelError> {
    // Vertex AI can be asked to send arguments in pieces. A piece must not pass for a whole call.
    if call.has("partialArgs") {
        draft.unsupported = Some("streamed function call arguments (`partialArgs`)".into());
    } else if call.read("willContinue")? {
        draft.doubt(StopReason::BadOutput);
    }
    if draft.unsupported.is_some() {
        return Ok(());
    }
    let (name, arguments) = (call.label("name"), argument_text(call.get("args")));
    if call.keys().any(|key| key == "id") {
        draft.add_call(call, "id", name, arguments)
    } else {
        draft.add_call_without_id(name, arguments)
    }
}

fn usage(usage: &Object) -> Usage {
    let input = usage.count("promptTokenCount").saturating_add(usage.count("toolUsePromptTokenCount"));
    Usage::new(input, usage.count("candidatesTokenCount"))
        .with_cached_tokens(usage.count("cachedContentTokenCount"))
        .plus_reasoning(usage.count("thoughtsTokenCount"))
        .at_least(usage.count("totalTokenCount"))
}

pub(super) fn stop_reason(code: &str) -> StopReason {
    match code {
        "STOP" => StopReason::Done,
        "MAX_TOKENS" => StopReason::Truncated,
        "SAFETY" | "RECITATION" | "LANGUAGE" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "ESCALATION" => {
            StopReason::Filtered
        }
        "MODEL_ARMOR"
        | "PUP_LIMITED_DISABLED"
        | "IMAGE_SAFETY"
        | "IMAGE_PROHIBITED_CONTENT"
        | "IMAGE_RECITATION" => StopReason::Filtered,
        "CONTINUATION" => StopReason::Paused,
        "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" | "MALFORMED_RESPONSE" => StopReason::BadOutput,
        _ => StopReason::Unknown,
    }
}
