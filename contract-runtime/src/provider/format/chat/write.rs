use serde_json::{Value, json};

use crate::{
    provider::{
        choice::ToolChoice,
        error::ModelError,
        format::writer::{Ask, Writer, data_url},
        json::{Object, Raw, parse, raw},
        message::Pdf,
        quirks::Quirk,
        result::{Answered, Piece},
    },
    tool::Call,
};

pub(in crate::provider::format) struct Chat;

impl Writer for Chat {
    fn block(&self, piece: &Piece<'_>) -> Value {
        match piece {
            Piece::Text(text) => json!({"type": "text", "text": text}),
            Piece::Image(image) => {
                json!({"type": "image_url", "image_url": {"url": data_url(image.media_type(), image.base64())}})
            }
        }
    }

    fn pdf_block(&self, pdf: &Pdf, _number: usize) -> Value {
        json!({"type": "file", "file": {"filename": pdf.name(), "file_data": data_url(Pdf::MEDIA_TYPE, pdf.base64())}})
    }

    fn turn(&self, text: Option<&str>, calls: &[Call]) -> Vec<Raw> {
        let item = |call: &Call| {
            let function = json!({"name": call.name(), "arguments": call.arguments()});
            json!({"id": call.id(), "type": "function", "function": function})
        };
        let calls: Value = calls.iter().map(item).collect();
        vec![raw(&json!({"role": "assistant", "content": text, "tool_calls": calls}))]
    }

    fn result_messages(&self, answers: &[Answered<'_>]) -> Vec<Value> {
        let message = |answer: &Answered<'_>| match answer.id {
            Some(id) => json!({"role": "tool", "tool_call_id": id, "content": answer.result.to_text()}),
            None => json!({"role": "function", "name": answer.name, "content": answer.result.to_text()}),
        };
        answers.iter().map(message).collect()
    }

    fn settings(&self, ask: &Ask<'_>) -> Value {
        let tool_choice = ask.tools.map(|_| match ask.tool_choice {
            ToolChoice::Auto => Value::Null,
            ToolChoice::None => json!("none"),
            ToolChoice::Required => json!("required"),
            ToolChoice::Tool(name) => json!({"type": "function", "function": {"name": name}}),
        });
        let limit = if ask.quirks.has(Quirk::OldMaxTokens) { "max_tokens" } else { "max_completion_tokens" };
        let asks_for_usage = ask.stream && !ask.quirks.has(Quirk::NoStreamOptions);
        json!({
            "model": ask.model,
            limit: ask.max_tokens,
            "stream": ask.stream.then_some(true),
            "stream_options": asks_for_usage.then(|| json!({"include_usage": true})),
            "cache_control": ask.cache_mark("ephemeral").filter(|_| ask.quirks.has(Quirk::NeedsCacheControl)),
            "tools": ask.tools,
            "tool_choice": tool_choice,
        })
    }

    fn history_key(&self) -> &'static str {
        "messages"
    }

    fn history(&self, ask: &Ask<'_>, mut messages: Vec<Raw>) -> Result<Vec<Raw>, ModelError> {
        if ask.quirks.has(Quirk::NoExtraFields) {
            for message in &mut messages {
                let fields: Object = parse(message.get())?;
                if fields.label("role") == "assistant" {
                    *message = raw(&without_extra_fields(fields));
                }
            }
        }
        if ask.quirks.has(Quirk::NeedsReasoningContent) {
            for message in &mut messages {
                let fields: Object = parse(message.get())?;
                if fields.label("role") == "assistant" && !fields.has("reasoning_content") {
                    *message = raw(&fields.with("reasoning_content", ""));
                }
            }
        }
        let system = ask.system.map(|text| raw(&json!({"role": "system", "content": text})));
        Ok(system.into_iter().chain(messages).collect())
    }
}

fn without_extra_fields(turn: Object) -> Object {
    let only = |object: Object, keys: &[&str]| -> Object {
        object.present().filter(|(key, _)| keys.contains(&key.as_str())).collect()
    };
    let calls = turn.children("tool_calls").into_iter();
    let calls: Vec<_> = calls.map(|call| only(call, &["id", "type", "function"])).collect();
    let mut turn = only(turn, &["role", "content", "function_call"]);
    turn.set_list("tool_calls", &calls);
    turn
}
