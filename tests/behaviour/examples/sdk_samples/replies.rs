//! A first turn in each format, whole and streamed: some reasoning, some text and three calls.

use contract_runtime::Provider;
use serde_json::{Value, json};

/// Ids, names and arguments. One gets text, one an image and one an error.
fn calls() -> [(&'static str, &'static str, Value); 3] {
    [
        ("call_a", "status", json!({"id": "order-1"})),
        ("call_b", "chart", json!({})),
        ("call_c", "missing", json!({})),
    ]
}

const TEXT: &str = "Let me look.";
const SIGNATURE: &str = "c2lnbmVk";

/// A reply's body, and the events of the same reply as a stream.
pub fn first_turn(provider: Provider) -> (Value, String) {
    let (body, events) = match provider {
        Provider::OpenAiChat => chat(),
        Provider::OpenAiResponses => responses(),
        Provider::Anthropic => anthropic(),
        Provider::Gemini => gemini(),
        Provider::GeminiInteractions => interactions(),
        _ => bedrock(),
    };
    let prefix = if provider == Provider::Bedrock { "" } else { "data: " };
    (body, events.iter().map(|event| format!("{prefix}{event}\n\n")).collect::<Vec<_>>().concat())
}

fn chat() -> (Value, Vec<Value>) {
    let calls = calls().map(|(id, name, arguments)| {
        json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments.to_string()}})
    });
    let chunk = |delta| json!({"choices": [{"index": 0, "delta": delta}]});
    let mut events = vec![chunk(json!({"role": "assistant", "content": TEXT, "refusal": null}))];
    for (index, mut call) in calls.clone().into_iter().enumerate() {
        call["index"] = index.into();
        events.push(chunk(json!({"tool_calls": [call]})));
    }
    events.push(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls"}]}));
    let message = json!({"role": "assistant", "content": TEXT, "refusal": null, "tool_calls": calls});
    (json!({"choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}]}), events)
}

fn responses() -> (Value, Vec<Value>) {
    let text = json!({"type": "output_text", "text": TEXT, "annotations": []});
    let mut output = vec![
        json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}),
        json!({"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [text]}),
    ];
    output.extend(calls().map(|(id, name, arguments)| {
        json!({
            "type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name,
            "arguments": arguments.to_string(), "status": "completed",
        })
    }));
    let body = json!({"object": "response", "status": "completed", "output": output});
    let done =
        |(index, item)| json!({"type": "response.output_item.done", "output_index": index, "item": item});
    let end = json!({"type": "response.completed", "response": body});
    (body, output.iter().enumerate().map(done).chain([end]).collect())
}

fn anthropic() -> (Value, Vec<Value>) {
    let mut content = vec![
        json!({"type": "thinking", "thinking": "", "signature": SIGNATURE}),
        json!({"type": "text", "text": TEXT}),
    ];
    let mut blocks = vec![
        (
            json!({"type": "thinking", "thinking": ""}),
            json!({"type": "signature_delta", "signature": SIGNATURE}),
        ),
        (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": TEXT})),
    ];
    for (id, name, input) in calls() {
        content.push(json!({"type": "tool_use", "id": id, "name": name, "input": input}));
        blocks.push((
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
        ));
    }
    let mut events = vec![json!({"type": "message_start", "message": {"role": "assistant", "content": []}})];
    for (index, (start, delta)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}));
    events.push(json!({"type": "message_stop"}));
    (json!({"type": "message", "role": "assistant", "content": content, "stop_reason": "tool_use"}), events)
}

fn gemini() -> (Value, Vec<Value>) {
    let mut calls = calls().map(|(_, name, args)| json!({"functionCall": {"name": name, "args": args}}));
    calls[0]["thoughtSignature"] = SIGNATURE.into();
    let text = json!({"text": TEXT});
    let last = |parts: &[Value]| json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]});
    let first = json!({"candidates": [{"content": {"role": "model", "parts": [text]}}]});
    (last(&[&[text], &calls[..]].concat()), vec![first, last(&calls)])
}

fn interactions() -> (Value, Vec<Value>) {
    let text = json!({"type": "text", "text": TEXT});
    let mut steps = vec![
        json!({"type": "thought", "signature": SIGNATURE}),
        json!({"type": "model_output", "content": [text]}),
    ];
    let mut streamed = vec![
        (json!({"type": "thought"}), json!({"type": "thought_signature", "signature": SIGNATURE})),
        (json!({"type": "model_output"}), text),
    ];
    for (id, name, arguments) in calls() {
        steps.push(json!({"type": "function_call", "id": id, "name": name, "arguments": arguments}));
        streamed.push((
            json!({"type": "function_call", "id": id, "name": name, "arguments": {}}),
            json!({"type": "arguments_delta", "arguments": arguments.to_string()}),
        ));
    }
    let mut events = Vec::new();
    for (index, (start, delta)) in streamed.into_iter().enumerate() {
        events.push(json!({"event_type": "step.start", "index": index, "step": start}));
        events.push(json!({"event_type": "step.delta", "index": index, "delta": delta}));
        events.push(json!({"event_type": "step.stop", "index": index}));
    }
    events.push(json!({"event_type": "interaction.completed", "interaction": {"status": "requires_action"}}));
    (json!({"status": "requires_action", "steps": steps}), events)
}

fn bedrock() -> (Value, Vec<Value>) {
    let reasoning = json!({"text": "Hmm.", "signature": SIGNATURE});
    let mut content = vec![json!({"reasoningContent": {"reasoningText": reasoning}}), json!({"text": TEXT})];
    let delta =
        |index: usize, delta| json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}});
    let mut events = vec![
        json!({"messageStart": {"role": "assistant"}}),
        delta(0, json!({"reasoningContent": {"text": "Hmm."}})),
        delta(0, json!({"reasoningContent": {"signature": SIGNATURE}})),
        delta(1, json!({"text": TEXT})),
    ];
    for (index, (id, name, input)) in (2..).zip(calls()) {
        content.push(json!({"toolUse": {"toolUseId": id, "name": name, "input": input}}));
        let start = json!({"toolUse": {"toolUseId": id, "name": name}});
        events.push(json!({"contentBlockStart": {"contentBlockIndex": index, "start": start}}));
        events.push(delta(index, json!({"toolUse": {"input": input.to_string()}})));
    }
    events.push(json!({"messageStop": {"stopReason": "tool_use"}}));
    (
        json!({"output": {"message": {"role": "assistant", "content": content}}, "stopReason": "tool_use"}),
        events,
    )
}
