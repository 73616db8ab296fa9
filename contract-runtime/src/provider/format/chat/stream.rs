use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    calls::{CallDelta, Calls, FunctionDelta},
    content_text, stop_reason,
};
use crate::provider::{
    ModelError, Provider,
    format::{Assembler, stream_error},
    json::{Object, Raw, argument_text, parse},
};

#[derive(Default)]
pub(super) struct Stream {
    /// `id`, `model` and `usage`.
    body: Object,
    finish_reason: String,
    content: String,
    refusal: String,
    calls: Calls,
    legacy_name: String,
    legacy_arguments: String,
    // Compatible servers add these, and some need them back.
    reasoning: String,
    reasoning_content: String,
    reasoning_details: Vec<Raw>,
    extra_content: Option<Raw>,
}

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    model: Option<&'a RawValue>,
    usage: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    choices: Option<Vec<Choice<'a>>>,
}

#[derive(Deserialize)]
struct Choice<'a> {
    index: Option<u64>,
    #[serde(borrow)]
    delta: Option<Delta<'a>>,
    finish_reason: Option<String>,
    error: Option<Object>,
}

#[derive(Deserialize)]
struct Delta<'a> {
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    refusal: Option<String>,
    tool_calls: Option<Vec<CallDelta<'a>>>,
    function_call: Option<FunctionDelta<'a>>,
    reasoning: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Raw>>,
    extra_content: Option<Raw>,
}

impl Stream {
    fn add(&mut self, delta: Delta<'_>, on_text: &mut dyn FnMut(&str)) -> Result<(), ModelError> {
        let text = content_text(delta.content)?;
        on_text(&text);
        self.content.push_str(&text);
        self.refusal.extend(delta.refusal);
        self.reasoning.extend(delta.reasoning);
        self.reasoning_content.extend(delta.reasoning_content);
        self.reasoning_details.extend(delta.reasoning_details.into_iter().flatten());
        self.extra_content = delta.extra_content.or(self.extra_content.take());
        if let Some(function) = delta.function_call {
            self.legacy_name.extend(function.name);
            self.legacy_arguments.push_str(&argument_text(function.arguments));
        }
        let calls_before = self.calls.len();
        delta.tool_calls.into_iter().flatten().for_each(|call| self.calls.add(call));
        if self.calls.len() > calls_before && stop_reason(&self.finish_reason).is_normal() {
            // Some servers finish after each call. A call that begins later needs a finish of its own.
            self.finish_reason.clear();
        }
        Ok(())
    }
}

impl Assembler for Stream {
    fn event(&mut self, event: &str, on_text: &mut dyn FnMut(&str)) -> Result<(), ModelError> {
        let chunk: Chunk<'_> = parse(event)?;
        if chunk.error.is_some() {
            return Err(stream_error(Provider::OpenAiChat, event));
        }
        for (key, value) in [("id", chunk.id), ("model", chunk.model), ("usage", chunk.usage)] {
            self.body.refresh(key, value);
        }
        for choice in chunk.choices.into_iter().flatten().filter(|choice| choice.index.unwrap_or(0) == 0) {
            if let Some(error) = &choice.error {
                return Err(ModelError::described_by(Provider::OpenAiChat, error));
            }
            if let Some(delta) = choice.delta {
                self.add(delta, on_text)?;
            }
            // A later "stop" must not hide an earlier "length".
            if let Some(reason) = choice.finish_reason.filter(|reason| !reason.is_empty())
                && (self.finish_reason.is_empty() || stop_reason(&self.finish_reason).is_normal())
            {
                self.finish_reason = reason;
            }
        }
        Ok(())
    }

    fn calls(&self) -> usize {
        self.calls.len()
    }

    fn finish(self: Box<Self>) -> Object {
        let content = (!self.content.is_empty()).then_some(&self.content);
        let mut message = Object::new().with("role", "assistant").with("content", &content);
        message.set_text("refusal", &self.refusal);
        message.set_text("reasoning", &self.reasoning);
        message.set_text("reasoning_content", &self.reasoning_content);
        message.set_list("reasoning_details", &self.reasoning_details);
        message.refresh("extra_content", self.extra_content.as_deref());
        message.set_list("tool_calls", &self.calls.finish());
        if !self.legacy_name.is_empty() {
            let call =
                Object::new().with("name", &self.legacy_name).with("arguments", &self.legacy_arguments);
            message.set("function_call", &call);
        }
        let choice = Object::new().with("message", &message).with("finish_reason", &self.finish_reason);
        self.body.with("choices", &[choice])
    }
}
