//! Amazon Bedrock's Converse.

mod stream;

use serde_json::{Value, json};

use super::{Assembler, Format, IMAGE_TYPES, Role, compact};
use crate::provider::{
    ModelError, Request, StopReason, ToolChoice, Usage,
    draft::Draft,
    json::{Object, Raw, parse, raw},
    result::{Answer, Piece},
};

pub(super) struct Bedrock;

impl Format for Bedrock {
    fn landmark(&self) -> &'static str {
        "`output.message`"
    }

    fn is_reply(&self, body: &Object) -> bool {
        body.has("stopReason") || body.child("output").has("message")
    }

    fn is_event(&self, event: &Object) -> bool {
        ["messageStart", "contentBlockStart", "contentBlockDelta", "messageStop"]
            .iter()
            .any(|key| event.has(key))
    }

    fn read(&self, body: &Object, draft: &mut Draft) -> Result<(), ModelError> {
        draft.usage = body.has("usage").then(|| usage(&body.child("usage")));
        draft.set_stop(body.label("stopReason"), |code| match code {
            "end_turn" | "stop_sequence" => StopReason::Done,
            "tool_use" => StopReason::Calls,
            "max_tokens" | "model_context_window_exceeded" => StopReason::Truncated,
            "guardrail_intervened" | "content_filtered" => StopReason::Filtered,
            "malformed_tool_use" | "malformed_model_output" => StopReason::BadOutput,
            _ => StopReason::Unknown,
        });
        let message: Object = body.read::<Object>("output")?.read("message")?;
        let mut blocks = message.list("content")?;
        for block in &mut blocks {
            draft.text += &block.read::<String>("text")?;
            for cited in block.child("citationsContent").list("content")? {
                draft.text += &cited.read::<String>("text")?;
            }
            if is_call(block) {
                let mut call = block.read("toolUse")?;
                draft.add_object_call(&mut call, "toolUseId", "input")?;
                block.set("toolUse", &call);
            }
        }
        if !blocks.is_empty() {
            draft.turn.push(raw(&message.with("role", "assistant").with("content", &blocks)));
        }
        Ok(())
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::<stream::Stream>::default()
    }

    fn text_message(&self, role: Role, text: &str) -> Value {
        json!({"role": role.as_str(), "content": [{"text": text}]})
    }

    fn result_messages(&self, answers: &[Answer<'_>]) -> Vec<Value> {
        vec![json!({"role": "user", "content": answers.iter().map(result_block).collect::<Value>()})]
    }

    fn settings(&self, request: &Request<'_>, _model: &str) -> Value {
        // There is no "none". Tools can be left out instead, but not once the history holds a call.
        let has_calls = request.conversation().answered_calls().next().is_some();
        let tools = request.tools().filter(|_| has_calls || *request.tool_choice() != ToolChoice::None);
        let tool_choice = match request.tool_choice() {
            ToolChoice::Auto | ToolChoice::None => Value::Null,
            ToolChoice::Required => json!({"any": {}}),
            ToolChoice::Tool(name) => json!({"tool": {"name": name}}),
        };
        json!({
            "inferenceConfig": request.max_tokens().map(|tokens| json!({"maxTokens": tokens})),
            "system": request.conversation().system().map(|text| json!([{"text": text}])),
            "toolConfig": tools.map(|tools| compact(json!({"tools": tools, "toolChoice": tool_choice}))),
        })
    }

    fn history_key(&self) -> &'static str {
        "messages"
    }

    /// Roles must alternate, so neighbours with the same role become one message.
    fn history(&self, _system: Option<&str>, messages: Vec<Raw>) -> Result<Vec<Raw>, ModelError> {
        let messages =
            messages.iter().map(|message| parse(message.get())).collect::<Result<Vec<Object>, _>>()?;
        let join = |run: &[Object]| {
            let contents = run.iter().map(|message| message.read("content"));
            let blocks = contents.collect::<Result<Vec<Vec<Raw>>, _>>()?.concat();
            Ok(raw(&run.first().cloned().unwrap_or_default().with("content", &blocks)))
        };
        messages.chunk_by(|one, next| one.label("role") == next.label("role")).map(join).collect()
    }
}

/// Bedrock runs its own tools itself.
fn is_call(block: &Object) -> bool {
    block.has("toolUse") && block.child("toolUse").label("type") != "server_tool_use"
}

fn result_block(answer: &Answer<'_>) -> Value {
    let block = |piece: &Piece<'_>| match piece {
        Piece::Text(text) => json!({"text": text}),
        Piece::Image(image) => {
            let format = image.media_type().trim_start_matches("image/");
            json!({"image": {"format": format, "source": {"bytes": image.base64()}}})
        }
    };
    let mut content: Vec<_> = answer.result.pieces(IMAGE_TYPES).iter().map(block).collect();
    if content.is_empty() {
        content.push(json!({"text": "(no output)"}));
    }
    let status = answer.result.is_error().then_some("error");
    json!({"toolResult": compact(json!({"toolUseId": answer.id, "content": content, "status": status}))})
}

fn usage(usage: &Object) -> Usage {
    Usage::new(usage.count("inputTokens"), usage.count("outputTokens"))
        .plus_cache(usage.count("cacheReadInputTokens"), usage.count("cacheWriteInputTokens"))
}
