//! Gemini's `generateContent`.

mod stream;

use serde_json::{Value, json};

use super::{Assembler, Format, Role, compact};
use crate::provider::{
    ModelError, Request, StopReason, ToolChoice, Usage,
    draft::Draft,
    json::{Object, argument_text, raw},
    result::{Answer, Piece, join_text},
};

const IMAGE_TYPES: &[&str] = &["image/png", "image/jpeg", "image/webp"];

pub(super) struct Gemini;

impl Format for Gemini {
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
        if !parts.is_empty() {
            draft.turn.push(raw(&content.with("parts", &parts).with("role", "model")));
        }
        Ok(())
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::Stream>::default()
    }

    fn text_message(&self, role: Role, text: &str) -> Value {
        json!({"role": if role == Role::User { "user" } else { "model" }, "parts": [{"text": text}]})
    }

    fn text_in(&self, message: &Object) -> Result<String, ModelError> {
        message.list("parts")?.iter().map(spoken).collect()
    }

    fn result_messages(&self, answers: &[Answer<'_>]) -> Vec<Value> {
        vec![json!({"role": "user", "parts": answers.iter().map(result_part).collect::<Value>()})]
    }

    fn settings(&self, request: &Request<'_>, _model: &str) -> Value {
        // There is no strict flag on a tool: VALIDATED is AUTO with decoding held to the schemas.
        let calling = request.tools().map(|_| match request.tool_choice() {
            ToolChoice::Auto => json!({"mode": "VALIDATED"}),
            ToolChoice::None => json!({"mode": "NONE"}),
            ToolChoice::Required => json!({"mode": "ANY"}),
            ToolChoice::Tool(name) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
        });
        json!({
            "generationConfig": request.max_tokens().map(|tokens| json!({"maxOutputTokens": tokens})),
            "systemInstruction": request.conversation().system().map(|text| json!({"parts": [{"text": text}]})),
            "continuationToken": request.conversation().continuation(),
            "tools": request.tools(),
            "toolConfig": calling.map(|calling| json!({"functionCallingConfig": calling})),
        })
    }

    fn history_key(&self) -> &'static str {
        "contents"
    }
}

fn spoken(part: &Object) -> Result<String, ModelError> {
    if part.read("thought")? { Ok(String::new()) } else { part.read("text") }
}

fn read_call(call: &mut Object, draft: &mut Draft) -> Result<(), ModelError> {
    if call.has("partialArgs") || call.read("willContinue")? {
        // Vertex AI can be asked to send arguments in pieces. A piece must not pass for a whole call.
        draft.doubt(StopReason::BadOutput);
    }
    let (name, arguments) = (call.label("name"), argument_text(call.get("args")));
    if call.keys().any(|key| key == "id") {
        draft.add_call(call, "id", name, arguments)
    } else {
        draft.add_call_without_id(name, arguments)
    }
}

fn result_part(answer: &Answer<'_>) -> Value {
    let pieces = answer.result.pieces(IMAGE_TYPES);
    let text = join_text(&pieces);
    let value = answer.result.json().filter(|json| *json == text).and_then(structured).unwrap_or(text.into());
    let images = pieces.iter().filter_map(|piece| match piece {
        Piece::Image(image) => {
            Some(json!({"inlineData": {"mimeType": image.media_type(), "data": image.base64()}}))
        }
        Piece::Text(_) => None,
    });
    let response = compact(json!({
        "id": answer.id,
        "name": answer.name,
        "response": if answer.result.is_error() { json!({"error": value}) } else { json!({"output": value}) },
        "parts": Some(images.collect::<Vec<_>>()).filter(|images| !images.is_empty()),
    }));
    json!({"functionResponse": response})
}

/// `json` as a value, unless it has to go as text to reach the model unharmed.
fn structured(json: &str) -> Option<Value> {
    serde_json::from_str(json).ok().filter(|value: &Value| is_carried(value) && raw(value).get() == json)
}

/// Gemini reads a `$ref` key as a reference to a part, and holds every number as a double.
fn is_carried(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.iter().all(|(key, field)| key != "$ref" && is_carried(field)),
        Value::Array(items) => items.iter().all(is_carried),
        Value::Number(number) => number.as_i128().is_none_or(|whole| whole.unsigned_abs() <= 1 << 53),
        _ => true,
    }
}

fn usage(usage: &Object) -> Usage {
    let input = usage.count("promptTokenCount").saturating_add(usage.count("toolUsePromptTokenCount"));
    Usage::new(input, usage.count("candidatesTokenCount"))
        .with_cached_tokens(usage.count("cachedContentTokenCount"))
        .plus_reasoning(usage.count("thoughtsTokenCount"))
}

fn stop_reason(code: &str) -> StopReason {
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
