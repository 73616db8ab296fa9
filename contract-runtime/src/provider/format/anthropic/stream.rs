use std::{borrow::Cow, collections::BTreeMap};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::provider::{
    ModelError, Provider,
    format::{Assembler, blocks::Blocks, same_stop, stream_error, while_open},
    json::{Object, Raw, parse},
};

#[derive(Default)]
pub(super) struct Stream {
    message: Option<Object>,
    blocks: Blocks<Block>,
    /// What `message_delta` changed in the message and in its usage, whose counts are running totals.
    changes: BTreeMap<String, Raw>,
    usage: BTreeMap<String, Raw>,
    closed: bool,
    calls: usize,
}

#[derive(Default)]
struct Block {
    start: Object,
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
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Delta {
    text: Option<String>,
    thinking: Option<String>,
    signature: Option<String>,
    partial_json: Option<String>,
    citation: Option<Raw>,
    content: Option<Raw>,
    encrypted_content: Option<Raw>,
}

impl Assembler for Stream {
    fn event(&mut self, text: &str, on_text: &mut dyn FnMut(&str)) -> Result<(), ModelError> {
        let event: Event<'_> = parse(text)?;
        if event.kind == "error" || event.error.is_some() {
            return Err(stream_error(Provider::Anthropic, text));
        }
        let stop = self.changes.get("stop_reason").map(AsRef::as_ref);
        match (&*event.kind, event.delta) {
            ("message_start", _) => {
                let message: Object = parse(event.message.map_or("{}", RawValue::get))?;
                self.usage.extend(message.child("usage").present());
                if self.message.replace(message.with("stop_reason", &())).is_some() {
                    return Err(ModelError::malformed("a second message begins inside the first"));
                }
            }
            ("content_block_start", _) => {
                while_open(stop)?;
                let start = event.content_block.unwrap_or_default();
                let (text, thinking) = (start.label("text"), start.label("thinking"));
                on_text(&text);
                self.calls += usize::from(start.label("type") == "tool_use");
                self.blocks.start(event.index, Block { start, text, thinking, ..Block::default() });
            }
            ("content_block_delta", Some(delta)) => {
                while_open(stop)?;
                let delta: Delta = parse(delta.get())?;
                let block = self.blocks.get(event.index)?;
                on_text(delta.text.as_deref().unwrap_or_default());
                block.add(delta);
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

    fn finish(self: Box<Self>) -> Object {
        let mut message = self.message.unwrap_or_default();
        message.update(self.changes);
        if !self.usage.is_empty() {
            message.set("usage", &self.usage);
        }
        let mut blocks = self.blocks.finish(Block::finish);
        // A text block that got no text would be refused when it is sent back.
        blocks.retain(|block| block.label("type") != "text" || !block.label("text").is_empty());
        message.with("content", &blocks)
    }
}

impl Block {
    fn add(&mut self, delta: Delta) {
        self.text.extend(delta.text);
        self.thinking.extend(delta.thinking);
        self.signature.extend(delta.signature);
        self.input.extend(delta.partial_json);
        self.citations.extend(delta.citation);
        self.content = delta.content.or(self.content.take());
        self.encrypted_content = delta.encrypted_content.or(self.encrypted_content.take());
    }

    fn finish(self) -> Object {
        let mut block = self.start;
        block.set_text("text", &self.text);
        block.set_text("thinking", &self.thinking);
        block.set_text("signature", &self.signature);
        block.set_arguments("input", &self.input);
        block.set_list("citations", &self.citations);
        block.refresh("content", self.content.as_deref());
        block.refresh("encrypted_content", self.encrypted_content.as_deref());
        block
    }
}
