use std::borrow::Cow;

use serde::Deserialize;
use serde_json::{json, value::RawValue};

use crate::provider::{
    ModelError, Provider,
    format::{Assembler, stream_error},
    json::{Object, Raw, parse, raw},
};

/// Items are taken whole from `response.output_item.done`, where reasoning has its encrypted content.
#[derive(Default)]
pub(super) struct Stream {
    response: Object,
    closed: bool,
    items_begun: usize,
    items: Vec<(Option<u64>, Raw)>,
    /// The text since the last whole item.
    open_text: String,
    calls: usize,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Cow<'a, str>,
    output_index: Option<u64>,
    delta: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    response: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

impl Assembler for Stream {
    fn event(&mut self, text: &str, on_text: &mut dyn FnMut(&str)) -> Result<(), ModelError> {
        let event: Event<'_> = parse(text)?;
        if event.kind == "error" || event.error.is_some() {
            return Err(stream_error(Provider::OpenAiResponses, text));
        }
        match (event.kind.strip_prefix("response."), event.delta, event.item, event.response) {
            (Some("output_text.delta"), Some(delta), ..) => {
                let delta: String = parse(delta.get())?;
                on_text(&delta);
                self.open_text.push_str(&delta);
            }
            (Some("output_item.added"), ..) => self.items_begun += 1,
            (Some("output_item.done"), _, Some(item), _) => {
                match parse::<Object>(item.get())?.label("type").as_str() {
                    "message" => self.open_text.clear(),
                    "function_call" => self.calls += 1,
                    _ => {}
                }
                self.items.push((event.output_index, item.to_owned()));
            }
            (Some("created"), .., Some(response)) => {
                self.response = parse::<Object>(response.get())?.with("status", &());
            }
            (Some(status @ ("completed" | "incomplete" | "failed")), .., Some(response)) => {
                self.response = parse(response.get())?;
                if status != "completed" || !self.response.has("status") {
                    self.response.set("status", status);
                }
                self.closed = true;
            }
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

    fn finish(mut self: Box<Self>) -> Object {
        let listed = self.response.read::<Vec<&RawValue>>("output").map_or(0, |items| items.len());
        if self.response.label("status") == "completed" && self.items_begun > listed.max(self.items.len()) {
            // An item began and never came whole, so part of the turn is lost.
            self.response.set("status", &());
        }
        if listed > self.items.len() {
            return self.response;
        }
        self.items.sort_by_key(|(index, _)| *index);
        let mut output: Vec<_> = self.items.into_iter().map(|(_, item)| item).collect();
        if !self.open_text.is_empty() {
            let content = json!([{"type": "output_text", "text": self.open_text, "annotations": []}]);
            output.push(raw(&json!({"type": "message", "role": "assistant", "content": content})));
        }
        self.response.with("output", &output)
    }
}
