use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
};

use serde::Deserialize;
use serde_json::{json, value::RawValue};

use super::streamed::{Streamed, arguments_of};
use crate::provider::{
    delta::Delta,
    error::ModelError,
    format::{
        reader::{Assembler, OnDelta, stream_error},
        restated::one_of,
    },
    json::{Object, argument_text, parse},
    name::Provider,
};

/// Items are taken whole from `response.output_item.done`, where reasoning has its encrypted content. Compatible
/// servers may repeat that event, or leave the arguments out of it and send them only in other events.
#[derive(Default)]
pub(in crate::provider::format) struct Stream {
    response: Object,
    closed: bool,
    items_begun: usize,
    begun: HashSet<Identity>,
    items: Vec<Item>,
    /// The position in `items` of each that has an identity.
    done: HashMap<Identity, usize>,
    /// The text since the last whole item.
    open_text: String,
    streamed: Streamed,
    calls: usize,
}

/// An item's index, type, id and call id. Only with an index or an id does it tell items apart.
type Identity = (Option<u64>, [String; 3]);

struct Item {
    index: Option<u64>,
    fields: Object,
    /// Its position among the streamed calls.
    call: Option<usize>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Cow<'a, str>,
    output_index: Option<u64>,
    item_id: Option<&'a RawValue>,
    delta: Option<&'a RawValue>,
    arguments: Option<&'a RawValue>,
    item: Option<&'a RawValue>,
    response: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

impl Assembler for Stream {
    fn event(&mut self, text: &str, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let event: Event<'_> = parse(text)?;
        if event.kind == "error" || event.error.is_some() {
            return Err(stream_error(Provider::OpenAiResponses, text));
        }
        let index = event.output_index;
        match (event.kind.strip_prefix("response."), event.delta, event.item, event.response) {
            (Some("output_text.delta"), Some(delta), ..) => {
                let delta: String = parse(delta.get())?;
                on_delta(Delta::Text(&delta));
                self.open_text.push_str(&delta);
            }
            (Some("reasoning_summary_text.delta" | "reasoning_text.delta"), delta, ..) => {
                on_delta(Delta::Reasoning(&argument_text(delta)));
            }
            (Some("function_call_arguments.delta"), delta, ..) => {
                self.streamed.add_piece(
                    &argument_text(event.item_id),
                    index,
                    &argument_text(delta),
                    on_delta,
                );
            }
            (Some("function_call_arguments.done"), ..) => {
                self.streamed.set_whole(&argument_text(event.item_id), index, argument_text(event.arguments));
            }
            (Some("output_item.added"), _, item, _) => {
                self.begin(index, &parse(item.map_or("{}", RawValue::get))?, on_delta);
            }
            (Some("output_item.done"), _, Some(item), _) => self.end(index, parse(item.get())?),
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
        let Ok(listed) = self.response.list("output") else { return self.response };
        if self.response.label("status") == "completed"
            && self.items_begun > listed.len().max(self.items.len())
        {
            // An item began and never came whole, so part of the turn is lost.
            self.response.set("status", &());
        }
        let mut output = Vec::new();
        if listed.len() > self.items.len() {
            for (index, item) in (0..).zip(listed) {
                let call = self.streamed.find(&item.label("id"), Some(index));
                output.push(self.streamed.completed(item, call, None));
            }
            return self.response.with("output", &output);
        }
        self.items.sort_by_key(|item| item.index);
        for (position, item) in self.items.into_iter().enumerate() {
            output.push(self.streamed.completed(item.fields, item.call, listed.get(position)));
        }
        if !self.open_text.is_empty() {
            let content = json!([{"type": "output_text", "text": self.open_text, "annotations": []}]);
            output.push(
                Object::new().with("type", "message").with("role", "assistant").with("content", &content),
            );
        }
        self.response.with("output", &output)
    }
}

impl Stream {
    fn begin(&mut self, index: Option<u64>, item: &Object, on_delta: OnDelta<'_>) {
        if identity(index, item).is_some_and(|identity| !self.begun.insert(identity)) {
            return;
        }
        self.items_begun += 1;
        if item.label("type") == "function_call" {
            self.streamed.begin(index, item, on_delta);
        }
    }

    fn end(&mut self, index: Option<u64>, mut fields: Object) {
        let (identity, kind) = (identity(index, &fields), fields.label("type"));
        if kind == "message" {
            self.open_text.clear();
        }
        if let Some(&position) = identity.as_ref().and_then(|identity| self.done.get(identity))
            && let Some(earlier) = self.items.get_mut(position)
            && ["name", "content"]
                .iter()
                .all(|key| argument_text(earlier.fields.get(key)) == argument_text(fields.get(key)))
            && let Some(arguments) = one_of(&arguments_of(&earlier.fields), &arguments_of(&fields))
        {
            if kind == "function_call" {
                fields.set("arguments", arguments);
            }
            earlier.fields = fields;
            return;
        }
        self.calls += usize::from(kind == "function_call");
        self.done.extend(identity.map(|identity| (identity, self.items.len())));
        self.items.push(Item { index, call: self.streamed.find(&fields.label("id"), index), fields });
    }
}

fn identity(index: Option<u64>, item: &Object) -> Option<Identity> {
    (index.is_some() || !item.label("id").is_empty())
        .then(|| (index, ["type", "id", "call_id"].map(|key| item.label(key))))
}
