//! One turn (reasoning, text, then calls) written in each format, whole and streamed, after the vendors' SDK types.

use contract_runtime::{
    Provider,
    provider::{ModelError, Reply, StreamParser},
};
use serde_json::{Value, json};

pub const TEXT: &str = "Let me look. \u{1f50e}";
pub const SIGNATURE: &str = "c2lnbmF0dXJl";

/// What a `Value` would damage: a duplicate key, a number past 64 bits, a trailing zero and an escape.
pub const FRAGILE: &str =
    r#"{"cents":1,"cents":99999,"big":123456789012345678901234567890,"f":1.10,"e":"\u00e9"}"#;

#[derive(Clone)]
pub struct Sample {
    provider: Provider,
    /// The id as JSON, the name, and the arguments' text.
    calls: Vec<(Value, String, String)>,
    stop: String,
}

impl Sample {
    pub fn new(provider: Provider) -> Self {
        let stop = match provider {
            Provider::OpenAiChat => "stop",
            Provider::Anthropic | Provider::Bedrock => "end_turn",
            Provider::Gemini => "STOP",
            _ => "completed",
        };
        Self { provider, calls: Vec::new(), stop: stop.into() }
    }

    pub fn call(mut self, id: impl Into<Value>, name: &str, arguments: &str) -> Self {
        self.calls.push((id.into(), name.into(), arguments.into()));
        self
    }

    pub fn stop(self, stop: &str) -> Self {
        Self { stop: stop.into(), ..self }
    }

    pub fn reply(&self) -> Reply {
        self.provider.parse_reply(&self.body()).unwrap()
    }

    /// The reply whole, then streamed.
    pub fn replies(&self) -> [Reply; 2] {
        [self.reply(), self.provider.parse_stream(&self.stream()).unwrap()]
    }

    pub fn body(&self) -> String {
        self.fill(&self.body_value())
    }

    pub fn stream(&self) -> String {
        frame(self.provider, self.events().iter().map(|event| self.fill(event)))
    }

    /// Puts the arguments' own text where `slot` stands.
    fn fill(&self, value: &Value) -> String {
        let calls = self.calls.iter().enumerate();
        calls.fold(value.to_string(), |text, (n, (.., arguments))| {
            text.replace(&slot(n).to_string(), arguments)
        })
    }

    fn items(&self) -> Vec<Value> {
        let calls = self.calls.iter().enumerate().map(|(n, (id, name, arguments))| match self.provider {
            Provider::OpenAiChat => {
                json!({"id": id, "type": "function", "function": {"name": name, "arguments": arguments}})
            }
            Provider::OpenAiResponses => {
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments})
            }
            Provider::Anthropic => json!({"type": "tool_use", "id": id, "name": name, "input": slot(n)}),
            Provider::Gemini => json!({"functionCall": {"id": id, "name": name, "args": slot(n)}}),
            Provider::Bedrock => json!({"toolUse": {"toolUseId": id, "name": name, "input": slot(n)}}),
            _ => json!({"type": "function_call", "id": id, "name": name, "arguments": slot(n)}),
        });
        let opening = match self.provider {
            Provider::OpenAiChat => vec![],
            Provider::OpenAiResponses => vec![
                json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": SIGNATURE}),
                json!({"type": "message", "role": "assistant", "phase": "commentary", "content": [{"type": "output_text", "text": TEXT}]}),
            ],
            Provider::Anthropic => vec![
                json!({"type": "thinking", "thinking": "Hmm.", "signature": SIGNATURE}),
                json!({"type": "text", "text": TEXT}),
            ],
            Provider::Gemini => {
                vec![
                    json!({"text": "Hmm.", "thought": true, "thoughtSignature": SIGNATURE}),
                    json!({"text": TEXT}),
                ]
            }
            Provider::Bedrock => vec![
                json!({"reasoningContent": {"reasoningText": {"text": "Hmm.", "signature": SIGNATURE}}}),
                json!({"text": TEXT}),
            ],
            _ => vec![
                json!({"type": "thought", "signature": SIGNATURE}),
                json!({"type": "model_output", "content": [{"type": "text", "text": TEXT}]}),
            ],
        };
        opening.into_iter().chain(calls).collect()
    }

    /// 100 tokens in, 60 of them cached; 30 out, 10 of them reasoning where the format can say so.
    fn usage(&self) -> Value {
        match self.provider {
            Provider::OpenAiChat => json!({"prompt_tokens": 100, "completion_tokens": 30,
                "prompt_tokens_details": {"cached_tokens": 60}, "completion_tokens_details": {"reasoning_tokens": 10}}),
            Provider::OpenAiResponses => json!({"input_tokens": 100, "output_tokens": 30,
                "input_tokens_details": {"cached_tokens": 60}, "output_tokens_details": {"reasoning_tokens": 10}}),
            Provider::Anthropic => {
                json!({"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 30,
                "output_tokens_details": {"thinking_tokens": 10}})
            }
            Provider::Gemini => json!({"promptTokenCount": 100, "cachedContentTokenCount": 60,
                "candidatesTokenCount": 20, "thoughtsTokenCount": 10}),
            Provider::Bedrock => json!({"inputTokens": 40, "cacheReadInputTokens": 60, "outputTokens": 30}),
            _ => json!({"total_input_tokens": 100, "total_cached_tokens": 60, "total_output_tokens": 20,
                "total_thought_tokens": 10}),
        }
    }

    fn body_value(&self) -> Value {
        let (items, usage, stop) = (self.items(), self.usage(), &self.stop);
        match self.provider {
            Provider::OpenAiChat => {
                let mut message =
                    json!({"role": "assistant", "content": TEXT, "extra_content": {"signature": SIGNATURE}});
                if !items.is_empty() {
                    message["tool_calls"] = items.into();
                }
                json!({"id": "r1", "model": "m", "usage": usage, "choices": [{"message": message, "finish_reason": stop}]})
            }
            Provider::OpenAiResponses => {
                let (status, reason) = stop.split_once(':').map_or((&**stop, None), |(a, b)| (a, Some(b)));
                json!({"id": "r1", "model": "m", "usage": usage, "output": items, "error": null, "status": status,
                    "incomplete_details": reason.map(|reason| json!({"reason": reason}))})
            }
            Provider::Anthropic => {
                json!({"id": "r1", "model": "m", "usage": usage, "content": items, "stop_reason": stop})
            }
            Provider::Gemini => json!({"responseId": "r1", "modelVersion": "m", "usageMetadata": usage,
                "candidates": [{"content": {"role": "model", "parts": items}, "finishReason": stop}]}),
            Provider::Bedrock => json!({"usage": usage, "stopReason": stop,
                "output": {"message": {"role": "assistant", "content": items}}}),
            _ => json!({"id": "r1", "model": "m", "usage": usage, "steps": items, "status": stop}),
        }
    }

    fn events(&self) -> Vec<Value> {
        match self.provider {
            Provider::OpenAiChat => self.chat_events(),
            Provider::OpenAiResponses => self.responses_events(),
            Provider::Anthropic => self.anthropic_events(),
            Provider::Gemini => self.gemini_events(),
            Provider::Bedrock => self.bedrock_events(),
            _ => self.interactions_events(),
        }
    }

    fn chat_events(&self) -> Vec<Value> {
        let delta =
            |delta: Value| json!({"id": "r1", "model": "m", "choices": [{"index": 0, "delta": delta}]});
        let mut events = vec![delta(json!({"role": "assistant", "extra_content": {"signature": SIGNATURE}}))];
        events.extend(pieces(TEXT).map(|text| text_event(self.provider, &text)));
        for (index, (id, name, arguments)) in self.calls.iter().enumerate() {
            events
                .push(delta(json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name}}]})));
            let piece =
                |text| delta(json!({"tool_calls": [{"index": index, "function": {"arguments": text}}]}));
            events.extend(pieces(arguments).map(piece));
        }
        events.push(json!({"choices": [{"delta": {}, "finish_reason": self.stop}]}));
        events.push(json!({"choices": [], "usage": self.usage()}));
        events
    }

    fn responses_events(&self) -> Vec<Value> {
        let mut events =
            vec![json!({"type": "response.created", "response": {"status": "in_progress", "output": []}})];
        for (index, item) in self.items().into_iter().enumerate() {
            events.push(json!({"type": "response.output_item.added", "output_index": index, "item": {"type": item["type"]}}));
            if item["type"] == "message" {
                events.extend(pieces(TEXT).map(|text| text_event(self.provider, &text)));
            }
            events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
        }
        let mut response = self.body_value();
        response["output"][0]["encrypted_content"].take();
        let last =
            if response["status"] == "incomplete" { "response.incomplete" } else { "response.completed" };
        events.push(json!({"type": last, "response": response}));
        events
    }

    fn anthropic_events(&self) -> Vec<Value> {
        let start =
            |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
        let delta = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
        let mut usage = self.usage();
        usage["output_tokens"] = 1.into();
        let mut events = vec![
            json!({"type": "message_start", "message": {"id": "r1", "model": "m", "content": [], "usage": usage}}),
            json!({"type": "ping"}),
            start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
            delta(0, json!({"type": "thinking_delta", "thinking": "Hmm."})),
            delta(0, json!({"type": "signature_delta", "signature": SIGNATURE})),
            start(1, json!({"type": "text", "text": ""})),
        ];
        events.extend(pieces(TEXT).map(|text| text_event(self.provider, &text)));
        for (index, (id, name, arguments)) in (2..).zip(&self.calls) {
            events.push(start(index, json!({"type": "tool_use", "id": id, "name": name, "input": {}})));
            events.extend(
                pieces(arguments)
                    .map(|text| delta(index, json!({"type": "input_json_delta", "partial_json": text}))),
            );
            events.push(json!({"type": "content_block_stop", "index": index}));
        }
        let usage = json!({"output_tokens": 30, "input_tokens": null});
        events.push(json!({"type": "message_delta", "delta": {"stop_reason": self.stop}, "usage": usage}));
        events.push(json!({"type": "message_stop"}));
        events
    }

    fn gemini_events(&self) -> Vec<Value> {
        let part = |part: &Value| json!({"responseId": "r1", "modelVersion": "m", "candidates": [{"content": {"parts": [part]}}]});
        let items = self.items();
        let mut events = vec![part(&items[0])];
        events.extend(pieces(TEXT).map(|text| text_event(self.provider, &text)));
        events.extend(items[2..].iter().map(part));
        let last = json!({"content": {"parts": [{"text": ""}]}, "finishReason": self.stop});
        events.push(json!({"usageMetadata": self.usage(), "candidates": [last]}));
        events
    }

    fn interactions_events(&self) -> Vec<Value> {
        let start = |index, step| json!({"event_type": "step.start", "index": index, "step": step});
        let delta = |index, delta| json!({"event_type": "step.delta", "index": index, "delta": delta});
        let stop = |index| json!({"event_type": "step.stop", "index": index});
        let mut events = vec![
            json!({"event_type": "interaction.created", "interaction": {"id": "r1", "model": "m", "status": "in_progress"}}),
            json!({"event_type": "interaction.status_update", "status": "in_progress"}),
            start(0, json!({"type": "thought"})),
            delta(0, json!({"type": "thought_signature", "signature": SIGNATURE})),
            stop(0),
            start(1, json!({"type": "model_output"})),
        ];
        events.extend(pieces(TEXT).map(|text| text_event(self.provider, &text)).chain([stop(1)]));
        for (index, (id, name, arguments)) in (2..).zip(&self.calls) {
            events.push(start(
                index,
                json!({"type": "function_call", "id": id, "name": name, "arguments": {}}),
            ));
            events.extend(
                pieces(arguments)
                    .map(|text| delta(index, json!({"type": "arguments_delta", "arguments": text}))),
            );
            events.push(stop(index));
        }
        events.push(json!({"event_type": "interaction.completed", "interaction": {"status": self.stop, "usage": self.usage()}}));
        events
    }

    fn bedrock_events(&self) -> Vec<Value> {
        let delta = |index, delta| json!({"contentBlockDelta": {"contentBlockIndex": index, "delta": delta}});
        let mut events = vec![
            json!({"messageStart": {"role": "assistant"}}),
            delta(0, json!({"reasoningContent": {"text": "Hmm."}})),
            delta(0, json!({"reasoningContent": {"signature": SIGNATURE}})),
        ];
        events.extend(pieces(TEXT).map(|text| text_event(self.provider, &text)));
        for (index, (id, name, arguments)) in (2..).zip(&self.calls) {
            let start = json!({"toolUse": {"toolUseId": id, "name": name}});
            events.push(json!({"contentBlockStart": {"contentBlockIndex": index, "start": start}}));
            events.extend(pieces(arguments).map(|text| delta(index, json!({"toolUse": {"input": text}}))));
            events.push(json!({"contentBlockStop": {"contentBlockIndex": index}}));
        }
        events.push(json!({"messageStop": {"stopReason": self.stop}}));
        events.push(json!({"metadata": {"usage": self.usage()}}));
        events
    }
}

fn slot(n: usize) -> Value {
    format!("<arguments {n}>").into()
}

fn pieces(text: &str) -> impl Iterator<Item = String> + use<> {
    let characters: Vec<_> = text.chars().collect();
    characters.chunks(9).map(String::from_iter).collect::<Vec<_>>().into_iter()
}

/// A text delta for the block at index 1.
fn text_event(provider: Provider, text: &str) -> Value {
    match provider {
        Provider::OpenAiChat => json!({"choices": [{"delta": {"content": text}}]}),
        Provider::OpenAiResponses => {
            json!({"type": "response.output_text.delta", "output_index": 1, "delta": text})
        }
        Provider::Anthropic => {
            json!({"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": text}})
        }
        Provider::Gemini => json!({"candidates": [{"content": {"parts": [{"text": text}]}}]}),
        Provider::Bedrock => json!({"contentBlockDelta": {"contentBlockIndex": 1, "delta": {"text": text}}}),
        _ => json!({"event_type": "step.delta", "index": 1, "delta": {"type": "text", "text": text}}),
    }
}

pub fn frame(provider: Provider, events: impl IntoIterator<Item = impl ToString>) -> String {
    let (before, after) = if provider == Provider::Bedrock { ("", "\n") } else { ("data: ", "\n\n") };
    events.into_iter().map(|event| [before, &event.to_string(), after].concat()).collect()
}

/// The reply, and all the text that the listener heard.
pub fn parse_chunks<'a>(
    provider: Provider,
    chunks: impl IntoIterator<Item = &'a [u8]>,
) -> Result<(Reply, String), ModelError> {
    let (mut parser, mut heard) = (StreamParser::new(provider), String::new());
    for chunk in chunks {
        parser.push(chunk, |text| heard.push_str(text))?;
    }
    Ok((parser.finish(|text| heard.push_str(text))?, heard))
}

pub fn turn_text(reply: &Reply) -> String {
    serde_json::to_string(reply.turn()).unwrap()
}

pub fn providers() -> impl Iterator<Item = Provider> {
    Provider::ALL.iter().copied()
}
