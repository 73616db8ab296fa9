//! A streamed reply in each provider's format.

use anyhow::{Result, bail};
use contract_runtime::Provider;
use serde_json::{Value, json};

/// The events of a reply, around its deltas.
pub struct Script {
    pub opening: Vec<Value>,
    /// The event that carries one piece of the text or of the arguments.
    pub delta: fn(&str) -> Value,
    pub closing: Vec<Value>,
}

/// A reply that says `whole`.
pub fn text(provider: Provider, whole: &str) -> Result<Script> {
    Ok(match provider {
        Provider::OpenAiChat => {
            chat(&json!({"role": "assistant"}), "stop", |piece| chat_chunk(&json!({"content": piece}), None))
        }
        Provider::OpenAiResponses => {
            let content = json!([{"type": "output_text", "text": whole, "annotations": []}]);
            let item = json!({"type": "message", "id": "msg_1", "role": "assistant", "content": content});
            responses(&item, |piece| responses_delta("response.output_text.delta", piece))
        }
        Provider::Anthropic => anthropic(
            &json!({"type": "text", "text": ""}),
            "end_turn",
            |piece| json!({"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": piece}}),
        ),
        Provider::Gemini => Script {
            opening: Vec::new(),
            delta: |piece| gemini_chunk(&json!({"content": {"role": "model", "parts": [{"text": piece}]}})),
            closing: vec![gemini_chunk(&json!({"finishReason": "STOP"}))],
        },
        Provider::GeminiInteractions => interactions(
            &json!({"type": "model_output"}),
            "completed",
            |piece| json!({"event_type": "step.delta", "index": 0, "delta": {"type": "text", "text": piece}}),
        ),
        Provider::Bedrock => bedrock(
            None,
            "end_turn",
            |piece| json!({"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"text": piece}}}),
        ),
        other => bail!("there is no script for {other}"),
    })
}

/// A reply with one call, whose arguments are `whole`. Gemini has none, since it sends a call in one piece.
pub fn call(provider: Provider, whole: &str) -> Result<Option<Script>> {
    Ok(Some(match provider {
        Provider::OpenAiChat => {
            let call = json!({"index": 0, "id": "call_1", "type": "function", "function": {"name": "save"}});
            chat(&json!({"role": "assistant", "tool_calls": [call]}), "tool_calls", |piece| {
                chat_chunk(&json!({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}), None)
            })
        }
        Provider::OpenAiResponses => {
            let item =
                json!({"type": "function_call", "call_id": "call_1", "name": "save", "arguments": whole});
            responses(&item, |piece| responses_delta("response.function_call_arguments.delta", piece))
        }
        Provider::Anthropic => {
            let block = json!({"type": "tool_use", "id": "toolu_1", "name": "save", "input": {}});
            anthropic(&block, "tool_use", |piece| {
                let delta = json!({"type": "input_json_delta", "partial_json": piece});
                json!({"type": "content_block_delta", "index": 0, "delta": delta})
            })
        }
        Provider::Gemini => return Ok(None),
        Provider::GeminiInteractions => {
            let step = json!({"type": "function_call", "id": "call_1", "name": "save", "arguments": {}});
            interactions(&step, "requires_action", |piece| {
                let delta = json!({"type": "arguments_delta", "arguments": piece});
                json!({"event_type": "step.delta", "index": 0, "delta": delta})
            })
        }
        Provider::Bedrock => {
            let start = json!({"toolUse": {"toolUseId": "tooluse_1", "name": "save"}});
            bedrock(
                Some(start),
                "tool_use",
                |piece| json!({"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"toolUse": {"input": piece}}}}),
            )
        }
        other => bail!("there is no script for {other}"),
    }))
}

/// An event as it is sent.
pub fn framed(provider: Provider, event: &Value) -> String {
    match event.get("type").or(event.get("event_type")).and_then(Value::as_str) {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None if provider == Provider::Bedrock => format!("{event}\n"),
        None => format!("data: {event}\n\n"),
    }
}

fn chat(first: &Value, finish: &str, delta: fn(&str) -> Value) -> Script {
    Script {
        opening: vec![chat_chunk(first, None)],
        delta,
        closing: vec![chat_chunk(&json!({}), Some(finish))],
    }
}

fn chat_chunk(delta: &Value, finish: Option<&str>) -> Value {
    json!({
        "id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1_800_000_000, "model": "model-1",
        "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
    })
}

fn responses(item: &Value, delta: fn(&str) -> Value) -> Script {
    let opening = vec![
        json!({"type": "response.created", "response": {"id": "resp_1", "status": "in_progress"}}),
        json!({"type": "response.output_item.added", "output_index": 0, "item": {"type": item["type"]}}),
    ];
    let response = json!({"id": "resp_1", "status": "completed", "output": [item]});
    let closing = vec![
        json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
        json!({"type": "response.completed", "response": response}),
    ];
    Script { opening, delta, closing }
}

fn responses_delta(kind: &str, piece: &str) -> Value {
    json!({"type": kind, "sequence_number": 7, "item_id": "item_1", "output_index": 0, "delta": piece})
}

fn anthropic(block: &Value, stop: &str, delta: fn(&str) -> Value) -> Script {
    let message = json!({"id": "msg_1", "type": "message", "role": "assistant", "content": []});
    let opening = vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
    ];
    let closing = vec![
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop}}),
        json!({"type": "message_stop"}),
    ];
    Script { opening, delta, closing }
}

fn gemini_chunk(candidate: &Value) -> Value {
    json!({"candidates": [candidate], "modelVersion": "model-1", "responseId": "response-1"})
}

fn interactions(step: &Value, status: &str, delta: fn(&str) -> Value) -> Script {
    let opening = vec![
        json!({"event_type": "interaction.created", "interaction": {"id": "1", "status": "in_progress"}}),
        json!({"event_type": "step.start", "index": 0, "step": step}),
    ];
    let closing = vec![
        json!({"event_type": "step.stop", "index": 0}),
        json!({"event_type": "interaction.completed", "interaction": {"id": "1", "status": status}}),
    ];
    Script { opening, delta, closing }
}

fn bedrock(start: Option<Value>, stop: &str, delta: fn(&str) -> Value) -> Script {
    let mut opening = vec![json!({"messageStart": {"role": "assistant"}})];
    opening.extend(start.map(|start| json!({"contentBlockStart": {"contentBlockIndex": 0, "start": start}})));
    let closing = vec![
        json!({"contentBlockStop": {"contentBlockIndex": 0}}),
        json!({"messageStop": {"stopReason": stop}}),
    ];
    Script { opening, delta, closing }
}
