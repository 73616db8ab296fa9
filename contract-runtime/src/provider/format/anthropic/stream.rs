use std::{borrow::Cow, collections::BTreeMap};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::provider::{
    delta::Delta,
    error::ModelError,
    format::{
        blocks::Blocks,
        draft::PROGRAMMATIC_CALLS,
        reader::{Announced, Announcement, Assembler, OnDelta, same_stop, stream_error, while_open},
    },
    json::{Object, Raw, parse},
    name::Provider,
};

#[derive(Default)]
pub(in crate::provider::format) struct Stream {
    message: Option<Object>,
    blocks: Blocks<Block>,
    /// What `message_delta` changed in the message and in its usage, whose counts are running totals.
    changes: BTreeMap<String, Raw>,
    usage: BTreeMap<String, Raw>,
    /// The stop reason of a message that came whole in `message_start`.
    early_stop: Option<Raw>,
    unsupported: Option<&'static str>,
    announced: Announced,
    closed: bool,
    calls: usize,
}

#[derive(Default)]
struct Block {
    start: Object,
    announcement: Announcement,
    /// The server closed it unfinished.
    incomplete: bool,
    text: String,
    thinking: String,
    signature: String,
    input: String,
    citations: Vec<Raw>,
    /// A compaction block's fields, which come whole.
    content: Option<Raw>,
    encrypted_content: Option<Raw>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Cow<'a, str>,
    index: Option<u64>,
    delta: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
    content_block: Option<Object>,
    usage: Option<Object>,
    incomplete: Option<bool>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Change {
    text: Option<String>,
    thinking: Option<String>,
    signature: Option<String>,
    partial_json: Option<String>,
    citation: Option<Raw>,
    content: Option<Raw>,
    encrypted_content: Option<Raw>,
}

impl Stream {
    fn begin(&mut self, index: Option<u64>, start: Object, on_delta: OnDelta<'_>) {
        let (text, thinking) = (start.label("text"), start.label("thinking"));
        on_delta(Delta::Text(&text));
        on_delta(Delta::Reasoning(&thinking));
        let mut announcement = Announcement::default();
        if start.label("type") == "tool_use" {
            self.calls += 1;
            announcement = self.announced.begin(&start.label("id"), &start.label("name"), on_delta);
        }
        self.blocks.start(index, Block { start, announcement, text, thinking, ..Block::default() });
        self.early_stop = None;
    }
}

impl Assembler for Stream {
    fn event(&mut self, text: &str, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let event: Event<'_> = parse(text)?;
        if event.kind == "error" || event.error.is_some() {
            return Err(stream_error(Provider::Anthropic, text));
        }
        let stop = self.changes.get("stop_reason").map(AsRef::as_ref);
        match (&*event.kind, event.delta) {
            ("message_start", _) => {
                let message: Object = parse(event.message.map_or("{}", RawValue::get))?;
                self.usage.extend(message.child("usage").present());
                for block in message.children("content") {
                    if !matches!(block.child("caller").label("type").as_str(), "" | "direct") {
                        self.unsupported = Some(PROGRAMMATIC_CALLS);
                    }
                    self.begin(None, block, on_delta);
                    self.early_stop = message.get("stop_reason").map(ToOwned::to_owned);
                }
                if self.message.replace(message.with("stop_reason", &())).is_some() {
                    return Err(ModelError::malformed("a second message begins inside the first"));
                }
            }
            ("content_block_start", _) => {
                while_open(stop)?;
                self.begin(event.index, event.content_block.unwrap_or_default(), on_delta);
            }
            ("content_block_delta", Some(delta)) => {
                while_open(stop)?;
                let delta: Change = parse(delta.get())?;
                let block = self.blocks.get(event.index)?;
                on_delta(Delta::Text(delta.text.as_deref().unwrap_or_default()));
                on_delta(Delta::Reasoning(delta.thinking.as_deref().unwrap_or_default()));
                block.announcement.pass_on(delta.partial_json.as_deref().unwrap_or_default(), on_delta);
                block.add(delta);
                self.early_stop = None;
            }
            ("content_block_stop", _) if event.incomplete == Some(true) => {
                self.blocks.get(event.index)?.incomplete = true;
            }
            ("message_delta", delta) => {
                let changes: Object = parse(delta.map_or("{}", RawValue::get))?;
                same_stop(stop, changes.get("stop_reason"))?;
                self.changes.extend(changes.present());
                self.usage.extend(event.usage.unwrap_or_default().present());
            }
            ("message_stop", _) => self.closed = true,
            _ => {}
        }
        Ok(())
    }

    fn calls(&self) -> usize {
        self.calls
    }

    fn is_closed(&self) -> bool {
        self.closed
    }

    fn unsupported(&self) -> Option<&'static str> {
        self.unsupported
    }

    fn finish(self: Box<Self>) -> Object {
        let mut message = self.message.unwrap_or_default();
        if self.closed {
            message.refresh("stop_reason", self.early_stop.as_deref());
        }
        message.update(self.changes);
        if !self.usage.is_empty() {
            message.set("usage", &self.usage);
        }
        let blocks: Vec<_> = self.blocks.finish(Block::finish).into_iter().flatten().collect();
        message.with("content", &blocks)
    }
}

impl Block {
    fn add(&mut self, delta: Change) {
        self.text.extend(delta.text);
        self.thinking.extend(delta.thinking);
        self.signature.extend(delta.signature);
        self.input.extend(delta.partial_json);
        self.citations.extend(delta.citation);
        self.content = delta.content.or(self.content.take());
        self.encrypted_content = delta.encrypted_content.or(self.encrypted_content.take());
    }

    fn finish(self) -> Option<Object> {
        if self.incomplete {
            return None;
        }
        let mut block = self.start;
        block.set_text("text", &self.text);
        block.set_text("thinking", &self.thinking);
        block.set_text("signature", &self.signature);
        block.set_arguments("input", &self.input);
        block.set_list("citations", &self.citations);
        block.refresh("content", self.content.as_deref());
        block.refresh("encrypted_content", self.encrypted_content.as_deref());
        Some(block)
    }
}
