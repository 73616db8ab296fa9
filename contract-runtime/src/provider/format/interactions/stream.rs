use std::{borrow::Cow, collections::BTreeMap, mem};

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::provider::{
    delta::Delta,
    error::ModelError,
    format::{
        blocks::Blocks,
        reader::{Announced, Announcement, Assembler, OnDelta, labels, stream_error, text_of},
    },
    json::{Object, Raw, argument_text, parse},
    name::Provider,
};

#[derive(Default)]
pub(in crate::provider::format) struct Stream {
    interaction: BTreeMap<String, Raw>,
    /// The usage, status and continuation token that events gave along the way.
    progress: Object,
    steps: Blocks<StreamedStep>,
    open_steps: usize,
    announced: Announced,
    closed: bool,
    calls: usize,
}

#[derive(Default)]
struct StreamedStep {
    start: Object,
    announcement: Announcement,
    content: Vec<Object>,
    /// The text item that is still growing.
    text: String,
    annotations: Vec<Raw>,
    summary: Vec<Raw>,
    signature: String,
    arguments: String,
    /// The steps of Google's own tools get their fields whole.
    fields: BTreeMap<String, Raw>,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(rename = "event_type", borrow, default)]
    kind: Cow<'a, str>,
    index: Option<u64>,
    step: Option<Object>,
    delta: Option<&'a RawValue>,
    interaction: Option<Object>,
    status: Option<&'a RawValue>,
    usage: Option<&'a RawValue>,
    continuation_token: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Change<'a> {
    #[serde(rename = "type", borrow, default)]
    kind: Cow<'a, str>,
    text: Option<String>,
    signature: Option<String>,
    arguments: Option<&'a RawValue>,
    content: Option<Raw>,
    annotations: Option<Vec<Raw>>,
}

impl Assembler for Stream {
    fn event(&mut self, text: &str, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let event: Event<'_> = parse(text)?;
        if event.kind == "error" || event.error.is_some() {
            return Err(stream_error(Provider::GeminiInteractions, text));
        }
        self.progress.refresh("usage", event.usage);
        self.progress.refresh("continuation_token", event.continuation_token);
        match (&*event.kind, event.delta) {
            ("step.start", _) => {
                let step = event.step.unwrap_or_default();
                let mut announcement = Announcement::default();
                if step.label("type") == "function_call" {
                    self.calls += 1;
                    announcement = self.announced.begin(&step.label("id"), &step.label("name"), on_delta);
                }
                self.steps.start(
                    event.index,
                    StreamedStep { announcement, ..StreamedStep::begin(step, on_delta)? },
                );
                self.open_steps += 1;
                self.progress.set("status", &());
            }
            ("step.delta", Some(delta)) => self.steps.get(event.index)?.add(delta, on_delta)?,
            ("step.stop", _) => self.open_steps = self.open_steps.saturating_sub(1),
            ("interaction.status_update", _) => {
                let running = |status: &&RawValue| matches!(status.get(), r#""in_progress""# | r#""queued""#);
                self.progress.set("status", &event.status.filter(|status| !running(status)));
            }
            ("interaction.created", _) => {
                self.interaction.extend(event.interaction.unwrap_or_default().with("status", &()).present());
            }
            ("interaction.completed", _) => {
                self.interaction.extend(event.interaction.unwrap_or_default().present());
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

    fn finish(self: Box<Self>) -> Object {
        let mut body = self.progress;
        if self.open_steps > 0 && !self.closed {
            body.set("status", &());
        }
        body.update(self.interaction);
        body.set_list("steps", &self.steps.finish(StreamedStep::finish));
        body
    }
}

impl StreamedStep {
    fn begin(start: Object, on_delta: OnDelta<'_>) -> Result<Self, ModelError> {
        let mut step = Self { summary: start.read("summary")?, ..Self::default() };
        on_delta(Delta::Reasoning(&labels(&start.children("summary"), "text")));
        if start.label("type") == "model_output" {
            step.content = start.list("content")?;
            on_delta(Delta::Text(&text_of(&step.content, "text")?));
        }
        Ok(Self { start, ..step })
    }

    fn add(&mut self, json: &RawValue, on_delta: OnDelta<'_>) -> Result<(), ModelError> {
        let delta: Change<'_> = parse(json.get())?;
        match &*delta.kind {
            "text" => {
                on_delta(Delta::Text(delta.text.as_deref().unwrap_or_default()));
                self.text.extend(delta.text);
            }
            "text_annotation_delta" => self.annotations.extend(delta.annotations.into_iter().flatten()),
            "arguments_delta" => {
                let piece = argument_text(delta.arguments);
                self.announcement.pass_on(&piece, on_delta);
                self.arguments.push_str(&piece);
            }
            "thought_signature" => self.signature.extend(delta.signature),
            "thought_summary" => {
                on_delta(Delta::Reasoning(&parse::<Object>(json.get())?.child("content").label("text")));
                self.summary.extend(delta.content);
            }
            "image" | "audio" | "video" | "document" => {
                self.end_text();
                self.content.push(parse(json.get())?);
            }
            kind if kind.ends_with("_call") || kind.ends_with("_result") => {
                self.fields.extend(parse::<Object>(json.get())?.with("type", &()).present());
            }
            _ => {}
        }
        Ok(())
    }

    fn end_text(&mut self) {
        if !self.text.is_empty() {
            let mut item = Object::new().with("type", "text").with("text", &mem::take(&mut self.text));
            item.set_list("annotations", &mem::take(&mut self.annotations));
            self.content.push(item);
        }
    }

    fn finish(mut self) -> Object {
        self.end_text();
        let mut step = self.start;
        step.update(self.fields);
        step.set_list("content", &self.content);
        step.set_list("summary", &self.summary);
        step.set_text("signature", &self.signature);
        step.set_arguments("arguments", &self.arguments);
        step
    }
}
