use serde_json::{Value, json};

use crate::{
    provider::{
        choice::ToolChoice,
        format::writer::{Ask, Role, Writer, data_url, text_or_blocks},
        json::{Raw, raw},
        message::Pdf,
        result::{Answered, Piece},
    },
    tool::Call,
};

pub(in crate::provider::format) struct Responses;

impl Writer for Responses {
    fn block(&self, piece: &Piece<'_>) -> Value {
        match piece {
            Piece::Text(text) => json!({"type": "input_text", "text": text}),
            Piece::Image(image) => {
                json!({"type": "input_image", "image_url": data_url(image.media_type(), image.base64())})
            }
        }
    }

    fn pdf_block(&self, pdf: &Pdf, _number: usize) -> Value {
        json!({"type": "input_file", "filename": pdf.name(), "file_data": data_url(Pdf::MEDIA_TYPE, pdf.base64())})
    }

    /// An image needs a `detail` here, though not in a result.
    fn user_message(&self, mut blocks: Vec<Value>) -> Value {
        for block in &mut blocks {
            if block["type"] == "input_image" {
                block["detail"] = "auto".into();
            }
        }
        Value::from_iter([("role", Value::from("user")), ("content", blocks.into())])
    }

    fn turn(&self, text: Option<&str>, calls: &[Call]) -> Vec<Raw> {
        let mut items = Vec::from_iter(text.map(|text| raw(&self.text_message(Role::Assistant, text))));
        for call in calls {
            let (id, name, arguments) = (call.id(), call.name(), call.arguments());
            items.push(raw(
                &json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments}),
            ));
        }
        items
    }

    fn result_messages(&self, answers: &[Answered<'_>]) -> Vec<Value> {
        let item = |answer: &Answered<'_>| json!({"type": "function_call_output", "call_id": answer.id, "output": text_or_blocks(self, answer)});
        answers.iter().map(item).collect()
    }

    fn settings(&self, ask: &Ask<'_>) -> Value {
        let tool_choice = ask.tools.map(|_| match ask.tool_choice {
            ToolChoice::Auto => Value::Null,
            ToolChoice::None => json!("none"),
            ToolChoice::Required => json!("required"),
            ToolChoice::Tool(name) => json!({"type": "function", "name": name}),
        });
        json!({
            "model": ask.model,
            "max_output_tokens": ask.max_tokens,
            "stream": ask.stream.then_some(true),
            "instructions": ask.system,
            "tools": ask.tools,
            "tool_choice": tool_choice,
        })
    }

    fn history_key(&self) -> &'static str {
        "input"
    }
}
