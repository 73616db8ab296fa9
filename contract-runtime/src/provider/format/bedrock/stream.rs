use base64::{Engine, prelude::BASE64_STANDARD};
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use super::read::is_call;
use crate::provider::{
    delta::Delta,
    error::ModelError,
    format::{
        blocks::Blocks,
        reader::{Announced, Announcement, Assembler, OnDelta, same_stop, while_open},
    },
    json::{Object, Raw, argument_text, parse},
    name::Provider,
};

#[derive(Default)]
pub(in crate::provider::format) struct Stream {
    /// `stopReason` and `usage`.
    body: Object,
    blocks: Blocks<Block>,
    announced: Announced,
    calls: usize,
}

#[derive(Default)]
struct Block {
    start: Object,
    announcement: Announcement,
    text: String,
    citations: Vec<Raw>,
    input: String,
    /// What one of Bedrock's own tools returned.
    result: Vec<Raw>,
    reasoning: String,
    signature: String,
    redacted: Vec<u8>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event<'a> {
    #[serde(borrow)]
    content_block_start: Option<BlockEvent<'a>>,
    content_block_delta: Option<BlockEvent<'a>>,
    message_stop: Option<Object>,
    metadata: Option<Object>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct BlockEvent<'a> {
    content_block_index: Option<u64>,
    start: Option<Object>,
    #[serde(borrow)]
    delta: Option<Change<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change<'a> {
    text: Option<String>,
    citation: Option<Raw>,
    #[serde(borrow)]
    tool_use: Option<InputDelta<'a>>,
    tool_result: Option<Vec<Raw>>,
    reasoning_content: Option<ReasoningDelta>,
}

#[derive(Deserialize)]
struct InputDelta<'a> {
    #[serde(borrow)]
    input: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReasoningDelta {
    text: Option<String>,
    signature: Option<String>,
    redacted_content: Option<String>,
}

impl Assembler for Stream {
    fn event(&mut self, text: &str, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let event: Event<'_> = parse(text)?;
        if let Some(BlockEvent { content_block_index: index, delta: Some(delta), .. }) =
            event.content_block_delta
        {
            while_open(self.body.get("stopReason"))?;
            // Only a tool's block is announced.
            if delta.tool_use.is_none() && self.blocks.get(index).is_err() {
                self.blocks.start(index, Block::default());
            }
            on_delta(Delta::Text(delta.text.as_deref().unwrap_or_default()));
            self.blocks.get(index)?.add(delta, on_delta)?;
        } else if let Some(begun) = event.content_block_start {
            while_open(self.body.get("stopReason"))?;
            let start = begun.start.unwrap_or_default();
            let mut announcement = Announcement::default();
            if is_call(&start) {
                let call = start.child("toolUse");
                self.calls += 1;
                announcement = self.announced.begin(&call.label("toolUseId"), &call.label("name"), on_delta);
            }
            self.blocks.start(begun.content_block_index, Block { start, announcement, ..Block::default() });
        } else if let Some(stop) = event.message_stop {
            same_stop(self.body.get("stopReason"), stop.get("stopReason"))?;
            self.body.refresh("stopReason", stop.get("stopReason"));
        } else if let Some(metadata) = event.metadata {
            self.body.refresh("usage", metadata.get("usage"));
        } else if let Some(error) = ModelError::reported_in(Provider::Bedrock, text) {
            return Err(error);
        }
        Ok(())
    }

    fn calls(&self) -> usize {
        self.calls
    }

    fn finish(self: Box<Self>) -> Object {
        let blocks: Vec<_> = self.blocks.finish(Block::finish).into_iter().flatten().collect();
        let message = Object::new().with("role", "assistant").with("content", &blocks);
        self.body.with("output", &Object::new().with("message", &message))
    }
}

impl Block {
    fn add(&mut self, delta: Change<'_>, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        self.text.extend(delta.text);
        self.citations.extend(delta.citation);
        if let Some(call) = delta.tool_use {
            let piece = argument_text(call.input);
            self.announcement.pass_on(&piece, on_delta);
            self.input.push_str(&piece);
        }
        self.result.extend(delta.tool_result.into_iter().flatten());
        if let Some(reasoning) = delta.reasoning_content {
            on_delta(Delta::Reasoning(reasoning.text.as_deref().unwrap_or_default()));
            self.reasoning.extend(reasoning.text);
            self.signature.extend(reasoning.signature);
            let redacted = reasoning.redacted_content.unwrap_or_default();
            BASE64_STANDARD.decode_vec(redacted, &mut self.redacted).map_err(ModelError::malformed)?;
        }
        Ok(())
    }

    /// One block, as a rule. A model that sends reasoning and text under one index gets one of each.
    fn finish(self) -> Vec<Object> {
        let mut blocks = Vec::new();
        let mut add = |key: &str, value: Object| blocks.push(Object::new().with(key, &value));
        if !self.redacted.is_empty() {
            add(
                "reasoningContent",
                Object::new().with("redactedContent", &BASE64_STANDARD.encode(&self.redacted)),
            );
        }
        if !self.reasoning.is_empty() || !self.signature.is_empty() {
            let mut reasoning = Object::new().with("text", &self.reasoning);
            reasoning.set_text("signature", &self.signature);
            add("reasoningContent", Object::new().with("reasoningText", &reasoning));
        }
        if self.start.has("toolUse") {
            let mut call = self.start.child("toolUse").with("input", &Object::new());
            call.set_arguments("input", &self.input);
            add("toolUse", call);
        }
        if self.start.has("toolResult") {
            add("toolResult", self.start.child("toolResult").with("content", &self.result));
        }
        if !self.citations.is_empty() {
            let content = json!([{"text": self.text}]);
            add(
                "citationsContent",
                Object::new().with("content", &content).with("citations", &self.citations),
            );
        } else if !self.text.is_empty() {
            blocks.push(Object::new().with("text", &self.text));
        }
        blocks
    }
}
