use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    calls::{CallDelta, Calls, FunctionDelta},
    details::Details,
    read::{is_filled_list, native_stop, reasoning, stop_reason},
};
use crate::provider::{
    delta::Delta,
    error::ModelError,
    format::reader::{Assembler, OnDelta, content_text, stream_error},
    json::{Object, Raw, argument_text, parse},
    name::Provider,
};

#[derive(Default)]
pub(in crate::provider::format) struct Stream {
    /// `id`, `model`, `usage` and `citations`.
    body: Object,
    finish_reason: String,
    native_finish_reason: String,
    /// How many calls had begun when the finish reason came.
    finished_calls: usize,
    content: String,
    refusal: String,
    calls: Calls,
    legacy_name: String,
    legacy_arguments: String,
    // Compatible servers add these, and some need them back.
    reasoning: String,
    reasoning_content: Option<String>,
    reasoning_details: Details,
    extra_content: Option<Raw>,
}

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
    usage: Option<&'a RawValue>,
    citations: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    choices: Option<Vec<Choice<'a>>>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    delta: Option<Change<'a>>,
    finish_reason: Option<String>,
    native_finish_reason: Option<&'a RawValue>,
    error: Option<Object>,
}

#[derive(Deserialize)]
struct Change<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallDelta<'a>>>,
    function_call: Option<FunctionDelta<'a>>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Object>>,
    annotations: Option<&'a RawValue>,
    executed_tools: Option<&'a RawValue>,
    extra_content: Option<Raw>,
}

impl Stream {
    fn add(&mut self, delta: Change<'_>, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let details = delta.reasoning_details.unwrap_or_default();
        let plain =
            [&delta.reasoning, &delta.reasoning_content].map(|text| text.as_deref().unwrap_or_default());
        on_delta(Delta::Reasoning(&reasoning(plain, &details, delta.content)));
        let text = content_text(delta.content, "text")?;
        on_delta(Delta::Text(&text));
        self.content.push_str(&text);
        self.refusal.extend(delta.refusal);
        self.reasoning.extend(delta.reasoning);
        if let Some(text) = delta.reasoning_content {
            self.reasoning_content.get_or_insert_default().push_str(&text);
        }
        for piece in details {
            self.reasoning_details.add(piece);
        }
        for sources in [delta.annotations, delta.executed_tools] {
            if is_filled_list(sources) {
                self.body.refresh("citations", sources);
            }
        }
        self.extra_content = delta.extra_content.or(self.extra_content.take());
        if let Some(function) = delta.function_call {
            self.legacy_name.extend(function.name);
            self.legacy_arguments.push_str(&argument_text(function.arguments));
        }
        for call in delta.tool_calls.into_iter().flatten() {
            self.calls.add(call, on_delta);
        }
        Ok(())
    }
}

impl Assembler for Stream {
    fn event(&mut self, event: &str, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let chunk: Chunk<'_> = parse(event)?;
        if chunk.error.is_some() {
            return Err(stream_error(Provider::OpenAiChat, event));
        }
        for (key, value) in [("id", chunk.id), ("model", chunk.model), ("usage", chunk.usage)] {
            self.body.refresh(key, value);
        }
        if is_filled_list(chunk.citations) {
            self.body.refresh("citations", chunk.citations);
        }
        for choice in chunk.choices.into_iter().flatten().filter(|choice| choice.index.unwrap_or(0) == 0) {
            if let Some(error) = &choice.error {
                return Err(ModelError::described_by(Provider::OpenAiChat, error));
            }
            if let Some(delta) = choice.delta {
                self.add(delta, on_delta)?;
            }
            let native = argument_text(choice.native_finish_reason);
            if native_stop(&native).is_some() {
                self.native_finish_reason = native;
            }
            // A later "stop" must not hide an earlier "length".
            if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty())
                && (self.finish_reason.is_empty() || stop_reason(&self.finish_reason).is_normal())
            {
                self.finish_reason = reason;
                self.finished_calls = self.calls.len();
            }
        }
        Ok(())
    }

    fn calls(&self) -> usize {
        self.calls.len()
    }

    fn finish(mut self: Box<Self>) -> Object {
        let (calls, last_begun) = self.calls.finish();
        if last_begun > self.finished_calls && stop_reason(&self.finish_reason).is_normal() {
            // Some servers finish after each call. A call that begins later needs a finish of its own.
            self.finish_reason.clear();
        }
        let content = (!self.content.is_empty()).then_some(&self.content);
        let mut message = Object::new().with("role", "assistant").with("content", &content);
        message.set_text("refusal", &self.refusal);
        message.set_text("reasoning", &self.reasoning);
        if let Some(text) = &self.reasoning_content {
            message.set("reasoning_content", text);
        }
        message.set_list("reasoning_details", &self.reasoning_details.finish());
        message.refresh("extra_content", self.extra_content.as_deref());
        message.set_list("tool_calls", &calls);
        if !self.legacy_name.is_empty() {
            let call =
                Object::new().with("name", &self.legacy_name).with("arguments", &self.legacy_arguments);
            message.set("function_call", &call);
        }
        let choice = Object::new()
            .with("message", &message)
            .with("finish_reason", &self.finish_reason)
            .with("native_finish_reason", &self.native_finish_reason);
        self.body.with("choices", &[choice])
    }
}
