use serde_json::{Value, json};

use crate::{
    provider::{
        choice::ToolChoice,
        format::writer::{Ask, Role, Writer, compact, text_or_blocks, with_arguments},
        json::{Object, Raw, raw},
        message::Pdf,
        result::{Answered, Piece},
    },
    tool::Call,
};

pub(in crate::provider::format) struct Interactions;

impl Writer for Interactions {
    fn block(&self, piece: &Piece<'_>) -> Value {
        match piece {
            Piece::Text(text) => json!({"type": "text", "text": text}),
            Piece::Image(image) => {
                json!({"type": "image", "mime_type": image.media_type(), "data": image.base64()})
            }
        }
    }

    fn pdf_block(&self, pdf: &Pdf, _number: usize) -> Value {
        json!({"type": "document", "mime_type": Pdf::MEDIA_TYPE, "data": pdf.base64()})
    }

    fn user_message(&self, blocks: Vec<Value>) -> Value {
        Value::from_iter([("type", Value::from("user_input")), ("content", blocks.into())])
    }

    fn turn(&self, text: Option<&str>, calls: &[Call]) -> Vec<Raw> {
        let mut steps = Vec::from_iter(text.map(|text| raw(&self.text_message(Role::Assistant, text))));
        for call in calls {
            let step =
                Object::new().with("type", "function_call").with("id", call.id()).with("name", call.name());
            steps.push(raw(&with_arguments(step, "arguments", call)));
        }
        steps
    }

    fn text_message(&self, role: Role, text: &str) -> Value {
        let kind = if role == Role::User { "user_input" } else { "model_output" };
        json!({"type": kind, "content": [{"type": "text", "text": text}]})
    }

    fn result_messages(&self, answers: &[Answered<'_>]) -> Vec<Value> {
        let step = |answer: &Answered<'_>| {
            compact(json!({
                "type": "function_result",
                "call_id": answer.id,
                "name": answer.name,
                "result": text_or_blocks(self, answer),
                "is_error": answer.result.is_error().then_some(true),
            }))
        };
        answers.iter().map(step).collect()
    }

    fn settings(&self, ask: &Ask<'_>) -> Value {
        let tool_choice = ask.tools.map(|_| match ask.tool_choice {
            ToolChoice::Auto => json!("validated"),
            ToolChoice::None => json!("none"),
            ToolChoice::Required => json!("any"),
            ToolChoice::Tool(name) => json!({"allowed_tools": {"mode": "any", "tools": [name]}}),
        });
        let config = compact(json!({"max_output_tokens": ask.max_tokens, "tool_choice": tool_choice}));
        json!({
            "model": ask.model,
            "generation_config": (config != json!({})).then_some(config),
            "stream": ask.stream.then_some(true),
            "system_instruction": ask.system,
            "continuation_token": ask.continuation,
            "tools": ask.tools,
        })
    }

    fn history_key(&self) -> &'static str {
        "input"
    }
}
