use serde_json::{Value, json};

use crate::{
    provider::{
        choice::ToolChoice,
        format::writer::{Ask, Role, Writer, compact, with_arguments},
        json::{Object, Raw, raw},
        message::Pdf,
        result::{Answered, Piece, join_text},
    },
    tool::Call,
};

const IMAGE_TYPES: &[&str] = &["image/png", "image/jpeg", "image/webp"];

/// What Gemini takes in place of its own signature, on a call that another model made.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(in crate::provider::format) struct Gemini;

impl Writer for Gemini {
    fn image_types(&self) -> &'static [&'static str] {
        IMAGE_TYPES
    }

    fn block(&self, piece: &Piece<'_>) -> Value {
        match piece {
            Piece::Text(text) => json!({"text": text}),
            Piece::Image(image) => {
                json!({"inlineData": {"mimeType": image.media_type(), "data": image.base64()}})
            }
        }
    }

    fn pdf_block(&self, pdf: &Pdf, _number: usize) -> Value {
        json!({"inlineData": {"mimeType": Pdf::MEDIA_TYPE, "data": pdf.base64()}})
    }

    fn user_message(&self, blocks: Vec<Value>) -> Value {
        Value::from_iter([("role", Value::from("user")), ("parts", blocks.into())])
    }

    fn turn(&self, text: Option<&str>, calls: &[Call]) -> Vec<Raw> {
        let mut parts = Vec::from_iter(text.map(|text| Object::new().with("text", text)));
        for (position, call) in calls.iter().enumerate() {
            let head = Object::new().with("id", call.id()).with("name", call.name());
            let part = Object::new().with("functionCall", &with_arguments(head, "args", call));
            parts.push(if position == 0 { part.with("thoughtSignature", NO_SIGNATURE) } else { part });
        }
        vec![raw(&Object::new().with("role", "model").with("parts", &parts))]
    }

    fn text_message(&self, role: Role, text: &str) -> Value {
        json!({"role": if role == Role::User { "user" } else { "model" }, "parts": [{"text": text}]})
    }

    fn result_messages(&self, answers: &[Answered<'_>]) -> Vec<Value> {
        vec![json!({"role": "user", "parts": answers.iter().map(result_part).collect::<Value>()})]
    }

    fn settings(&self, ask: &Ask<'_>) -> Value {
        // There is no strict flag on a tool: VALIDATED is AUTO with decoding held to the schemas.
        let calling = ask.tools.map(|_| match ask.tool_choice {
            ToolChoice::Auto => json!({"mode": "VALIDATED"}),
            ToolChoice::None => json!({"mode": "NONE"}),
            ToolChoice::Required => json!({"mode": "ANY"}),
            ToolChoice::Tool(name) => json!({"mode": "ANY", "allowedFunctionNames": [name]}),
        });
        json!({
            "generationConfig": ask.max_tokens.map(|tokens| json!({"maxOutputTokens": tokens})),
            "systemInstruction": ask.system.map(|text| json!({"parts": [{"text": text}]})),
            "continuationToken": ask.continuation,
            "tools": ask.tools,
            "toolConfig": calling.map(|calling| json!({"functionCallingConfig": calling})),
        })
    }

    fn history_key(&self) -> &'static str {
        "contents"
    }
}

fn result_part(answer: &Answered<'_>) -> Value {
    let pieces = answer.result.pieces(IMAGE_TYPES);
    let text = join_text(&pieces);
    let value = answer.result.json().filter(|json| *json == text).and_then(structured).unwrap_or(text.into());
    let images =
        pieces.iter().filter(|piece| matches!(piece, Piece::Image(_))).map(|image| Gemini.block(image));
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
