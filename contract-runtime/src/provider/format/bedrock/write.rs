use serde_json::{Map, Value, json};

use super::read::is_reasoning;
use crate::{
    provider::{
        choice::ToolChoice,
        error::ModelError,
        format::writer::{Ask, IMAGE_TYPES, Role, Writer, compact, out_of_cache_reach, with_arguments},
        json::{Object, Raw, parse, raw},
        message::Pdf,
        result::{Answered, Piece},
    },
    tool::Call,
};

pub(in crate::provider::format) struct Bedrock;

impl Writer for Bedrock {
    fn block(&self, piece: &Piece<'_>) -> Value {
        match piece {
            Piece::Text(text) => json!({"text": text}),
            Piece::Image(image) => {
                let format = image.media_type().trim_start_matches("image/");
                json!({"image": {"format": format, "source": {"bytes": image.base64()}}})
            }
        }
    }

    /// A document's name may hold little but letters, digits and single spaces, and no two may be the same.
    fn pdf_block(&self, pdf: &Pdf, number: usize) -> Value {
        let words = pdf.name().split(|character: char| !character.is_ascii_alphanumeric());
        let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        name.truncate(100);
        let name = format!("{} ({number})", name.trim_end());
        json!({"document": {"name": name.trim_start(), "format": "pdf", "source": {"bytes": pdf.base64()}}})
    }

    /// A document needs text beside it.
    fn user_message(&self, mut blocks: Vec<Value>) -> Value {
        if blocks.iter().all(|block| block.get("text").is_none()) {
            blocks.push(json!({"text": "(no text)"}));
        }
        Value::from_iter([("role", Value::from("user")), ("content", blocks.into())])
    }

    fn turn(&self, text: Option<&str>, calls: &[Call]) -> Vec<Raw> {
        let mut blocks = Vec::from_iter(text.map(|text| Object::new().with("text", text)));
        for call in calls {
            let head = Object::new().with("toolUseId", call.id()).with("name", call.name());
            blocks.push(Object::new().with("toolUse", &with_arguments(head, "input", call)));
        }
        vec![raw(&Object::new().with("role", "assistant").with("content", &blocks))]
    }

    fn text_message(&self, role: Role, text: &str) -> Value {
        json!({"role": role.as_str(), "content": [{"text": text}]})
    }

    fn result_messages(&self, answers: &[Answered<'_>]) -> Vec<Value> {
        vec![json!({"role": "user", "content": answers.iter().map(result_block).collect::<Value>()})]
    }

    fn settings(&self, ask: &Ask<'_>) -> Value {
        // There is no "none". Tools can be left out instead, but not once the history holds a call.
        let tools = ask.tools.filter(|_| ask.has_calls || *ask.tool_choice != ToolChoice::None);
        let system = |text| [json!({"text": text})].into_iter().chain(cache_point(ask)).collect::<Value>();
        let tool_choice = match ask.tool_choice {
            ToolChoice::Auto | ToolChoice::None => Value::Null,
            ToolChoice::Required => json!({"any": {}}),
            ToolChoice::Tool(name) => json!({"tool": {"name": name}}),
        };
        json!({
            "inferenceConfig": ask.max_tokens.map(|tokens| json!({"maxTokens": tokens})),
            "system": ask.system.map(system),
            "toolConfig": tools.map(|tools| compact(json!({"tools": tools, "toolChoice": tool_choice}))),
        })
    }

    /// A history with calls is refused unless some tool is on offer.
    fn complete(&self, ask: &Ask<'_>, settings: &mut Map<String, Value>) {
        if ask.has_calls && !settings.contains_key("toolConfig") {
            let spec = json!({
                "name": "no_tool",
                "description": "No tool is available now. Do not call this.",
                "inputSchema": {"json": {"type": "object", "properties": {}}},
            });
            settings.insert("toolConfig".into(), json!({"tools": [{"toolSpec": spec}]}));
        }
    }

    fn history_key(&self) -> &'static str {
        "messages"
    }

    /// Roles must alternate, so neighbours with the same role become one message.
    fn history(&self, ask: &Ask<'_>, messages: Vec<Raw>) -> Result<Vec<Raw>, ModelError> {
        let mut parsed =
            messages.iter().map(|message| parse(message.get())).collect::<Result<Vec<Object>, _>>()?;
        parsed.retain(|message| !message.children("content").iter().all(is_reasoning));
        let runs = parsed.chunk_by(|one, next| one.label("role") == next.label("role"));
        let mut messages = runs.map(|run| joined(run, None)).collect::<Result<Vec<_>, _>>()?;
        if let Some(point) = cache_point(ask) {
            for position in
                [out_of_cache_reach(&messages), messages.len().checked_sub(1)].into_iter().flatten()
            {
                messages[position] = joined(&[parse(messages[position].get())?], Some(&point))?;
            }
        }
        Ok(messages)
    }
}

fn cache_point(ask: &Ask<'_>) -> Option<Value> {
    Some(json!({"cachePoint": ask.cache_mark("default")?}))
}

/// The first of `messages`, with the content of them all and then `extra`.
fn joined(messages: &[Object], extra: Option<&Value>) -> Result<Raw, ModelError> {
    let mut blocks = Vec::new();
    for message in messages {
        blocks.extend(message.read::<Vec<Raw>>("content")?);
    }
    blocks.extend(extra.map(raw));
    Ok(raw(&messages.first().cloned().unwrap_or_default().with("content", &blocks)))
}

fn result_block(answer: &Answered<'_>) -> Value {
    let mut content: Vec<_> =
        answer.result.pieces(IMAGE_TYPES).iter().map(|piece| Bedrock.block(piece)).collect();
    if content.is_empty() {
        content.push(json!({"text": "(no output)"}));
    }
    let status = answer.result.is_error().then_some("error");
    json!({"toolResult": compact(json!({"toolUseId": answer.id, "content": content, "status": status}))})
}
