//! From a run's events to the chunks of the stream.
//!
//! The client fails a chat on a chunk about a call that its message does not show, and posts again for as long as an
//! answered call has no new state. So each call is shown before anything is said of it, and none is left open.

use std::collections::{BTreeMap, HashMap, HashSet};

use bytes::Bytes;
use serde::Serialize;
use serde_json::{Value, json, value::RawValue};
use tokio::sync::mpsc::UnboundedSender;

use super::ending::{Ending, still_waits};
use crate::{
    agent::{Event, Section},
    schema::{Arguments, Echoes, Limits},
    tool::{Call, Contract, Outcome, Principal, Proposal, rfc3339},
    web::to_json,
};

/// A chunk with one member of JSON text, whose numbers keep every digit.
#[derive(Serialize)]
struct WithJson<'a> {
    #[serde(flatten)]
    chunk: Value,
    #[serde(flatten)]
    member: BTreeMap<&'a str, &'a RawValue>,
}

pub(super) struct Chunks<'a> {
    sender: UnboundedSender<Bytes>,
    /// The tools that have a secret among their arguments.
    secretive: Vec<&'a Contract>,
    /// The secrets of the calls so far, which a report of progress might repeat.
    echoes: Echoes,
    /// Who decides, and so must see the secrets of their tenant's proposals.
    decider: Option<Principal>,
    shown: HashSet<String>,
    /// The calls whose arguments have begun to arrive, with their tools.
    unfinished: HashMap<String, String>,
    /// The approval requests that the current step does not show. The client answers only those that it does.
    unasked: Vec<(Call, Proposal)>,
    asked: Vec<(Call, Proposal)>,
    sections: u32,
    is_in_step: bool,
    /// For each call whose answer did not settle it, why.
    pub(super) remarks: HashMap<String, String>,
}

impl<'a> Chunks<'a> {
    pub(super) fn start(
        sender: UnboundedSender<Bytes>,
        shown: Vec<String>,
        secretive: Vec<&'a Contract>,
        decider: Option<Principal>,
    ) -> Self {
        let chunks = Self {
            sender,
            secretive,
            echoes: Echoes::default(),
            decider,
            shown: shown.into_iter().collect(),
            unfinished: HashMap::new(),
            unasked: Vec::new(),
            asked: Vec::new(),
            sections: 0,
            is_in_step: false,
            remarks: HashMap::new(),
        };
        // Without an id, the client keeps the message that it carries on, or names a new one itself.
        chunks.send(&json!({"type": "start"}));
        chunks
    }

    pub(super) fn has_reader(&self) -> bool {
        !self.sender.is_closed()
    }

    pub(super) fn hear(&mut self, event: Event<'_>) {
        match event {
            Event::Request { .. } => {
                self.end_step();
                self.unasked.append(&mut self.asked);
                self.is_in_step = true;
                self.send(&json!({"type": "start-step"}));
            }
            Event::SectionBegin(Section::Arguments { call_id, tool }) => {
                self.shown.remove(call_id);
                self.unfinished.insert(call_id.into(), tool.into());
                self.send(&json!({"type": "tool-input-start", "toolCallId": call_id, "toolName": tool}));
            }
            Event::Arguments { call_id, text } => {
                if self.unfinished.get(call_id).is_some_and(|tool| self.secretive(tool).is_none()) {
                    self.send(
                        &json!({"type": "tool-input-delta", "toolCallId": call_id, "inputTextDelta": text}),
                    );
                }
            }
            Event::SectionBegin(section) => {
                self.sections += 1;
                self.mark(section, "start");
            }
            Event::SectionEnd(section) => self.mark(section, "end"),
            Event::Text(text) => self.delta("text-delta", text),
            Event::Reasoning(text) => self.delta("reasoning-delta", text),
            Event::Call(call) => {
                if let Some(contract) = self.secretive(call.name()) {
                    let sent = Arguments::Sent(call.arguments());
                    self.echoes.merge(contract.input_schema().echoes(sent, &Limits::default()));
                }
                // A call from before a pause is shown only once there is something to say of it.
                if self.is_in_step {
                    self.show(call);
                }
            }
            Event::Progress { call_id, progress } => {
                let message = progress.message().map(|text| self.echoes.mask(text));
                let data = json!({"toolCallId": call_id, "done": progress.done(), "total": progress.total(), "message": message});
                self.send(&json!({"type": "data-progress", "id": call_id, "data": data}));
            }
            Event::Outcome(record) => self.outcome(record.call(), record.outcome()),
            Event::Attempt(_) | Event::Waiting(_) => {}
        }
    }

    /// Tells how a call ended, if the message shows it.
    pub(super) fn end_call(&self, call_id: &str, ending: &Ending) {
        match ending {
            _ if !self.shown.contains(call_id) => {}
            Ending::Output(json) => self.send_with(
                json!({"type": "tool-output-available", "toolCallId": call_id}),
                "output",
                json,
            ),
            Ending::Error(text) => {
                self.send(&json!({"type": "tool-output-error", "toolCallId": call_id, "errorText": text}));
            }
            Ending::Denied => self.send(&json!({"type": "tool-output-denied", "toolCallId": call_id})),
        }
    }

    /// `post` tells this stream from the chat's others.
    pub(super) fn finish(mut self, post: u32, reason: &str, error: Option<&str>) {
        for (call, proposal) in std::mem::take(&mut self.unasked) {
            self.shown.remove(call.id());
            self.show(&call);
            // The client gives an answer to the first request with its id, and posts only if that is in the last step.
            self.ask(&call, &proposal, &format!("{}.{post}", proposal.id()));
        }
        self.end_step();
        if let Some(text) = error {
            self.send(&json!({"type": "error", "errorText": text}));
        }
        self.send(&json!({"type": "finish", "finishReason": reason}));
        let _ = self.sender.send(Bytes::from_static(b"data: [DONE]\n\n"));
    }

    fn outcome(&mut self, call: &Call, outcome: &Outcome) {
        if let Some(proposal) = outcome.proposal() {
            if self.is_in_step || self.shown.contains(call.id()) {
                self.show(call);
                self.ask(call, proposal, &proposal.id().to_string());
                self.asked.push((call.clone(), proposal.clone()));
            } else {
                self.unasked.push((call.clone(), proposal.clone()));
            }
            return;
        }
        self.show(call);
        if !self.is_in_step && still_waits(outcome) {
            let output = json!({"status": outcome.code(), "message": outcome.masked().model_text(), "remark": self.remarks.get(call.id())});
            self.send(&json!({"type": "tool-output-available", "toolCallId": call.id(), "output": output, "preliminary": true}));
        } else {
            self.end_call(call.id(), &Ending::of(outcome));
        }
    }

    fn show(&mut self, call: &Call) {
        self.unfinished.remove(call.id());
        if self.shown.insert(call.id().into()) {
            let chunk =
                json!({"type": "tool-input-available", "toolCallId": call.id(), "toolName": call.name()});
            match self.secretive(call.name()) {
                Some(contract) => self.send_with(
                    chunk,
                    "input",
                    &contract.input_schema().masked(call.arguments(), &Limits::default()),
                ),
                None => self.send_with(chunk, "input", call.arguments()),
            }
        }
    }

    fn ask(&self, call: &Call, proposal: &Proposal, approval_id: &str) {
        let tenant = proposal.principal().tenant();
        let signs = self.decider.as_ref().is_some_and(|person| person.tenant() == tenant);
        let preview = if signs { proposal.preview().reveal() } else { proposal.preview() };
        let descriptor = json!({
            "proposalId": proposal.id(),
            "digest": proposal.digest(),
            "preview": preview,
            "why": proposal.why_asked().map(|why| why.to_string()),
            "untrustedFrom": proposal.untrusted_from(),
            "agreed": proposal.agreed().len(),
            "needed": proposal.need().people(),
            "expiresAt": proposal.expires_at().map(rfc3339),
            "remark": self.remarks.get(call.id()),
        });
        self.send(&json!({
            "type": "tool-approval-request",
            "approvalId": approval_id,
            "toolCallId": call.id(),
            "approvalDescriptor": descriptor,
            "reason": preview.summary().unwrap_or(preview.tool()),
        }));
    }

    fn end_step(&mut self) {
        for (call_id, tool) in std::mem::take(&mut self.unfinished) {
            let text = "Not run: the model's reply did not finish this call.";
            self.send(&json!({"type": "tool-input-error", "toolCallId": call_id, "toolName": tool, "input": {}, "errorText": text}));
        }
        if self.is_in_step {
            self.send(&json!({"type": "finish-step"}));
        }
    }

    fn secretive(&self, tool: &str) -> Option<&'a Contract> {
        self.secretive.iter().copied().find(|contract| contract.name() == tool)
    }

    fn mark(&self, section: Section<'_>, edge: &str) {
        let kind = match section {
            Section::Text => "text",
            Section::Reasoning => "reasoning",
            Section::Arguments { .. } => return,
        };
        self.send(&json!({"type": format!("{kind}-{edge}"), "id": self.sections.to_string()}));
    }

    fn delta(&self, kind: &str, text: &str) {
        self.send(&json!({"type": kind, "id": self.sections.to_string(), "delta": text}));
    }

    /// Text that is no JSON is sent as a string.
    fn send_with(&self, mut chunk: Value, name: &str, json: &str) {
        if let Ok(value) = serde_json::from_str(json) {
            return self.send(&WithJson { chunk, member: [(name, value)].into() });
        }
        chunk[name] = json.into();
        self.send(&chunk);
    }

    fn send(&self, chunk: &impl Serialize) {
        // The run goes on without a reader.
        let _ = self.sender.send(format!("data: {}\n\n", to_json(chunk)).into());
    }
}
