//! Random histories of the worst that a model can write, trimmed, stored and moved between the formats.

use contract_runtime::{
    Image, Provider,
    provider::{Conversation, Reply, Request, ToolResult, UserMessage},
};
use fastrand::Rng;
use serde_json::{Value, json};

pub const SEEDS: u64 = 150;

const IDS: &[&str] =
    &["a", "a", "b", "", "call_0", "toolu_0123456789012345678901234567890123456789012345678901"];
const NAMES: &[&str] = &["refund", "refund", "", "multi_tool_use.parallel", "get order", "9é<|call|>"];
const TEXTS: &[&str] = &["Let me see.", "", " ", "\n\n", "\u{a0}"];
const ARGUMENTS: &[&str] = &[
    r#"{"cents":5}"#,
    "{}",
    "",
    r#"{"title": "Em"#,
    "[1]",
    "null",
    "7",
    r#"{"a":"\ud800"}"#,
    r#"{"":1e999}"#,
];

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn reply(random: &mut Rng, provider: Provider) -> Reply {
    let (text, mut calls) = (pick(random, TEXTS), Vec::new());
    for _ in 0..random.usize(..4) {
        let (id, name) =
            (pick(random, IDS), pick(random, NAMES).repeat(if random.u8(..9) == 0 { 30 } else { 1 }));
        let written = pick(random, ARGUMENTS);
        let input = serde_json::from_str(written).unwrap_or(json!(written));
        calls.push(match provider {
            Provider::OpenAiChat => json!({"id": id, "function": {"name": name, "arguments": written}}),
            Provider::OpenAiResponses => {
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": written})
            }
            Provider::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": input}),
            Provider::Gemini => json!({"functionCall": {"id": id, "name": name, "args": input}}),
            Provider::Bedrock => json!({"toolUse": {"toolUseId": id, "name": name, "input": input}}),
            _ => json!({"type": "function_call", "id": id, "name": name, "arguments": input}),
        });
    }
    let after = |opening: [Value; 2]| opening.into_iter().chain(calls.clone()).collect::<Value>();
    let body = match provider {
        Provider::OpenAiChat => {
            json!({"choices": [{"finish_reason": "stop", "message": {"content": text, "tool_calls": calls}}]})
        }
        Provider::OpenAiResponses => json!({"status": "completed", "output": after([
            json!({"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": "c2ln"}),
            json!({"type": "message", "id": "msg", "status": "completed", "role": "assistant",
                "content": [{"type": "output_text", "text": text, "annotations": []}]}),
        ])}),
        Provider::Anthropic => json!({"stop_reason": "end_turn", "content": after([
            json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}),
            json!({"type": "text", "text": text}),
        ])}),
        Provider::Gemini => json!({"candidates": [{"finishReason": "STOP", "content": {"parts": after([
            json!({"text": "Hm.", "thought": true, "thoughtSignature": "c2ln"}),
            json!({"text": text}),
        ])}}]}),
        Provider::Bedrock => json!({"stopReason": "end_turn", "output": {"message": {"content": after([
            json!({"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}}),
            json!({"text": text}),
        ])}}}),
        _ => json!({"status": "completed", "steps": after([
            json!({"type": "thought", "signature": "c2ln"}),
            json!({"type": "model_output", "content": [{"type": "text", "text": text}]}),
        ])}),
    };
    provider.parse_reply(&body.to_string()).unwrap()
}

/// The requests of one conversation, each with its format and the conversation as it then stood.
pub fn requests(seed: u64) -> Vec<(Provider, Conversation, Value)> {
    let mut random = Rng::with_seed(seed);
    let any_provider = |random: &mut Rng| Provider::ALL[random.usize(..Provider::ALL.len())];
    let (mut provider, mut requests) = (any_provider(&mut random), Vec::new());
    let mut conversation = Conversation::new().with_system("Help.").with_user("Hello");
    for _ in 0..8 {
        let reply = reply(&mut random, provider);
        conversation.push_reply(&reply);
        if reply.calls().is_empty() || random.u8(..4) == 0 {
            let files =
                UserMessage::new(pick(&mut random, TEXTS)).with_image(Image::new("image/png", b"png"));
            let files = files.with_pdf("my  file.pdf", b"%PDF-1.7");
            conversation.push_user_message(if random.bool() { files } else { "Go on.".into() });
        }
        // All of these happen while calls still wait for their results.
        match random.u8(..6) {
            0 => drop(conversation.keep_last(random.usize(..4))),
            1 => drop(conversation.trim_to(random.u64(..400))),
            2 => conversation = serde_json::from_value(json!(conversation)).unwrap(),
            3 | 4 => {
                conversation.make_portable();
                provider = any_provider(&mut random);
            }
            _ => {}
        }
        for call in reply.calls().iter().rev() {
            conversation.push_result(ToolResult::text(call.id(), "Done.")).unwrap();
        }
        let mut request = Request::new(&conversation);
        if random.bool() {
            request = request.with_prompt_cache(std::time::Duration::from_hours(1));
        }
        let body = serde_json::from_str(&request.body(provider, "gemini-flash-latest").unwrap()).unwrap();
        requests.push((provider, conversation.clone(), body));
    }
    requests
}
