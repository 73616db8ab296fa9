use std::mem;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::read::stop_reason;
use crate::provider::{
    delta::Delta,
    error::ModelError,
    format::reader::{Assembler, OnDelta, stream_error},
    json::{Object, parse},
    name::Provider,
};

/// Parts come whole. Runs of plain text are joined; a part with a signature is never joined to another.
#[derive(Default)]
pub(in crate::provider::format) struct Stream {
    body: Object,
    candidate: Object,
    finish_reason: String,
    parts: Vec<Object>,
    run: String,
    run_is_thought: bool,
    calls: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Chunk<'a> {
    #[serde(borrow)]
    candidates: Option<Vec<Candidate<'a>>>,
    response_id: Option<&'a RawValue>,
    model_version: Option<&'a RawValue>,
    usage_metadata: Option<&'a RawValue>,
    prompt_feedback: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Candidate<'a> {
    index: Option<u64>,
    content: Option<Content>,
    finish_reason: Option<String>,
    #[serde(borrow)]
    finish_message: Option<&'a RawValue>,
    continuation_token: Option<&'a RawValue>,
    grounding_metadata: Option<Object>,
    url_context_metadata: Option<Object>,
}

#[derive(Deserialize)]
struct Content {
    parts: Option<Vec<Object>>,
}

impl Stream {
    fn add(&mut self, part: Object, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let (text, is_thought): (String, bool) = (part.read("text")?, part.read("thought")?);
        on_delta(if is_thought { Delta::Reasoning(&text) } else { Delta::Text(&text) });
        let is_plain = part.keys().all(|key| matches!(key, "text" | "thought"));
        if !is_plain || is_thought != self.run_is_thought {
            self.end_run();
        }
        if is_plain {
            self.run.push_str(&text);
            self.run_is_thought = is_thought;
        } else {
            self.calls += usize::from(part.child("functionCall").has("name"));
            self.parts.push(part);
        }
        Ok(())
    }

    fn end_run(&mut self) {
        if !self.run.is_empty() {
            let part = Object::new().with("text", &mem::take(&mut self.run));
            self.parts.push(if self.run_is_thought { part.with("thought", &true) } else { part });
        }
    }
}

impl Assembler for Stream {
    fn event(&mut self, event: &str, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let chunk: Chunk<'_> = parse(event)?;
        if chunk.error.is_some() {
            return Err(stream_error(Provider::Gemini, event));
        }
        self.body.refresh("responseId", chunk.response_id);
        self.body.refresh("modelVersion", chunk.model_version);
        self.body.refresh("usageMetadata", chunk.usage_metadata);
        self.body.refresh("promptFeedback", chunk.prompt_feedback);
        for candidate in chunk.candidates.into_iter().flatten().filter(|found| found.index.unwrap_or(0) == 0)
        {
            for part in candidate.content.and_then(|content| content.parts).into_iter().flatten() {
                self.add(part, on_delta)?;
            }
            self.candidate.refresh("finishMessage", candidate.finish_message);
            self.candidate.refresh("continuationToken", candidate.continuation_token);
            for sources in
                [candidate.grounding_metadata, candidate.url_context_metadata].into_iter().flatten()
            {
                if sources.keys().next().is_some() {
                    self.candidate.set("groundingMetadata", &sources);
                }
            }
            // A later STOP must not hide an earlier MAX_TOKENS.
            if let Some(reason) = candidate.finish_reason
                && !matches!(reason.as_str(), "" | "FINISH_REASON_UNSPECIFIED")
                && (self.finish_reason.is_empty() || stop_reason(&self.finish_reason).is_normal())
            {
                self.finish_reason = reason;
            }
        }
        Ok(())
    }

    fn calls(&self) -> usize {
        self.calls
    }

    fn finish(mut self: Box<Self>) -> Object {
        self.end_run();
        let content = Object::new().with("role", "model").with("parts", &self.parts);
        let candidate = self.candidate.with("content", &content).with("finishReason", &self.finish_reason);
        self.body.with("candidates", &[candidate])
    }
}
