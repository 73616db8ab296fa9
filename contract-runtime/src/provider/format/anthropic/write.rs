use serde_json::{Value, json};

use crate::{
    provider::{
        choice::ToolChoice,
        error::ModelError,
        format::writer::{Ask, Writer, compact, out_of_cache_reach, text_or_blocks, with_arguments},
        json::{Object, Raw, parse, raw},
        message::Pdf,
        result::{Answered, Piece},
    },
    tool::Call,
};

/// Anthropic has no default of its own.
const DEFAULT_MAX_TOKENS: u32 = 8192;

pub(in crate::provider::format) struct Anthropic;

impl Writer for Anthropic {
    fn block(&self, piece: &Piece<'_>) -> Value {
        match piece {
            Piece::Text(text) => json!({"type": "text", "text": text}),
            Piece::Image(image) => {
                json!({"type": "image", "source": source(image.media_type(), image.base64())})
            }
        }
    }

    fn pdf_block(&self, pdf: &Pdf, _number: usize) -> Value {
        let title = Some(pdf.name()).filter(|name| !name.is_empty());
        compact(json!({"type": "document", "source": source(Pdf::MEDIA_TYPE, pdf.base64()), "title": title}))
    }

    fn turn(&self, text: Option<&str>, calls: &[Call]) -> Vec<Raw> {
        let mut blocks =
            Vec::from_iter(text.map(|text| Object::new().with("type", "text").with("text", text)));
        for call in calls {
            let block =
                Object::new().with("type", "tool_use").with("id", call.id()).with("name", call.name());
            blocks.push(with_arguments(block, "input", call));
        }
        vec![raw(&Object::new().with("role", "assistant").with("content", &blocks))]
    }

    fn result_messages(&self, answers: &[Answered<'_>]) -> Vec<Value> {
        let block = |answer: &Answered<'_>| {
            compact(json!({
                "type": "tool_result",
                "tool_use_id": answer.id,
                "content": text_or_blocks(self, answer),
                "is_error": answer.result.is_error().then_some(true),
            }))
        };
        vec![json!({"role": "user", "content": answers.iter().map(block).collect::<Value>()})]
    }

    fn settings(&self, ask: &Ask<'_>) -> Value {
        let tool_choice = ask.tools.map(|_| match ask.tool_choice {
            ToolChoice::Auto => Value::Null,
            ToolChoice::None => json!({"type": "none"}),
            ToolChoice::Required => json!({"type": "any"}),
            ToolChoice::Tool(name) => json!({"type": "tool", "name": name}),
        });
        // The mark at the top level moves on with the history. The one on the instructions, which also covers the
        // tools, serves other conversations and outlives a trim.
        let mark = ask.cache_mark("ephemeral");
        let system = match (ask.system, &mark) {
            (Some(text), Some(mark)) => json!([{"type": "text", "text": text, "cache_control": mark}]),
            (text, _) => json!(text),
        };
        json!({
            "model": ask.model,
            "max_tokens": ask.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS),
            "stream": ask.stream.then_some(true),
            "system": system,
            "cache_control": mark,
            "tools": ask.tools,
            "tool_choice": tool_choice,
        })
    }

    fn history_key(&self) -> &'static str {
        "messages"
    }

    fn history(&self, ask: &Ask<'_>, mut messages: Vec<Raw>) -> Result<Vec<Raw>, ModelError> {
        if let Some(mark) = ask.cache_mark("ephemeral")
            && let Some(position) = out_of_cache_reach(&messages)
        {
            let message: Object = parse(messages[position].get())?;
            let as_block =
                |_| vec![Object::new().with("type", "text").with("text", &message.label("content"))];
            let mut blocks = message.list("content").unwrap_or_else(as_block);
            if let Some(last) = blocks.last_mut() {
                last.set("cache_control", &mark);
            }
            messages[position] = raw(&message.with("content", &blocks));
        }
        Ok(messages)
    }
}

fn source(media_type: &str, base64: &str) -> Value {
    json!({"type": "base64", "media_type": media_type, "data": base64})
}
