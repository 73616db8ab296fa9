//! Tells the application's listener what happens, and puts the pieces of a reply into sections.

use std::{future::poll_fn, mem, pin::pin, task::Poll};

use tokio::sync::mpsc::{self, Receiver, Sender};

use crate::{
    agent::event::{Event, Section},
    provider::{Delta, Reply},
    tool::{Call, Controls, Progress},
};

/// How many reports of progress may wait to be passed on.
const MOST_REPORTS: usize = 256;

pub(super) type EventListener<'a> = Box<dyn FnMut(Event<'_>) + Send + 'a>;

/// A call's id, and what its tool said.
type ProgressReport = (String, Progress);

pub(super) struct Events<'a> {
    listener: Option<EventListener<'a>>,
    /// A tool reports from wherever it runs, so its reports queue here. Only a detailed listener has a queue.
    reports: Option<(Sender<ProgressReport>, Receiver<ProgressReport>)>,
    /// The name of the answer's tool. A call to it is not shown as a call, but later as the text of the answer.
    answer_tool: Option<&'a str>,
    open_prose: Option<Section<'static>>,
    open_calls: Vec<OpenCall>,
    heard_reasoning: bool,
}

struct OpenCall {
    id: String,
    tool: String,
    heard_arguments: bool,
}

impl<'a> Events<'a> {
    pub(super) fn new(
        listener: Option<EventListener<'a>>,
        is_detailed: bool,
        answer_tool: Option<&'a str>,
    ) -> Self {
        let reports = is_detailed.then(|| mpsc::channel(MOST_REPORTS));
        Self {
            listener,
            reports,
            answer_tool,
            open_prose: None,
            open_calls: Vec::new(),
            heard_reasoning: false,
        }
    }

    pub(super) fn is_detailed(&self) -> bool {
        self.reports.is_some()
    }

    pub(super) fn emit(&mut self, event: Event<'_>) {
        if let Some(listener) = &mut self.listener {
            listener(event);
        }
    }

    pub(super) fn delta(&mut self, delta: Delta<'_>) {
        match delta {
            Delta::Text("") | Delta::Reasoning("") => {}
            Delta::Text(text) => {
                self.switch_section(Some(Section::Text));
                self.emit(Event::Text(text));
            }
            _ if !self.is_detailed() => {}
            Delta::Reasoning(text) => {
                self.heard_reasoning = true;
                self.switch_section(Some(Section::Reasoning));
                self.emit(Event::Reasoning(text));
            }
            Delta::Call { tool, .. } if Some(tool) == self.answer_tool => {}
            Delta::Call { call_id, tool } => self.begin_call(call_id, tool),
            Delta::Arguments { call_id, text } => {
                if let Some(call) = self.open_calls.iter_mut().find(|call| call.id == call_id) {
                    call.heard_arguments = true;
                    self.emit(Event::Arguments { call_id, text });
                }
            }
        }
    }

    /// Emits the parts of `reply` that were not streamed, and ends every open section.
    pub(super) fn end_reply(&mut self, reply: Option<&Reply>) {
        if let Some(reply) = reply.filter(|_| self.is_detailed()) {
            if !self.heard_reasoning {
                self.delta(Delta::Reasoning(&reply.reasoning()));
            }
            for call in reply.calls() {
                self.complete_call(call);
            }
        }
        self.switch_section(None);
        for call in mem::take(&mut self.open_calls) {
            self.emit(Event::SectionEnd(Section::Arguments { call_id: &call.id, tool: &call.tool }));
        }
        self.heard_reasoning = false;
    }

    /// Ends the open section of text or reasoning and begins `section`. Nothing happens if that one is already open.
    pub(super) fn switch_section(&mut self, section: Option<Section<'static>>) {
        if !self.is_detailed() || self.open_prose == section {
            return;
        }
        if let Some(open) = mem::replace(&mut self.open_prose, section) {
            self.emit(Event::SectionEnd(open));
        }
        if let Some(section) = section {
            self.emit(Event::SectionBegin(section));
        }
    }

    fn begin_call(&mut self, id: &str, tool: &str) {
        if self.open_calls.iter().all(|call| call.id != id) {
            self.switch_section(None);
            self.open_calls.push(OpenCall { id: id.into(), tool: tool.into(), heard_arguments: false });
            self.emit(Event::SectionBegin(Section::Arguments { call_id: id, tool }));
        }
    }

    fn complete_call(&mut self, call: &Call) {
        self.begin_call(call.id(), call.name());
        if !self.open_calls.iter().any(|open| open.id == call.id() && open.heard_arguments) {
            self.emit(Event::Arguments { call_id: call.id(), text: call.arguments() });
        }
    }

    /// Adds to `controls` a way for the tool of `call` to report its progress, if the listener wants that.
    pub(super) fn with_progress_of(&self, call: &Call, controls: Controls) -> Controls {
        let Some((sender, _)) = &self.reports else { return controls };
        let (sender, id) = (sender.clone(), call.id().to_owned());
        controls.on_progress(move |progress| drop(sender.try_send((id.clone(), progress))))
    }

    /// Awaits `work`, and passes on the reports that come meanwhile.
    pub(super) async fn while_reporting<V>(&mut self, work: impl Future<Output = V>) -> V {
        let mut work = pin!(work);
        poll_fn(|cx| {
            let poll = work.as_mut().poll(cx);
            while let Some((_, receiver)) = &mut self.reports
                && let Poll::Ready(Some((id, progress))) = receiver.poll_recv(cx)
            {
                self.emit(Event::Progress { call_id: &id, progress: &progress });
            }
            // Tokio's cooperative budget can stop the loop above early. When the work is done, the queue is emptied
            // regardless, so that no report comes after its call's outcome.
            while poll.is_ready()
                && let Some((_, receiver)) = &mut self.reports
                && let Ok((id, progress)) = receiver.try_recv()
            {
                self.emit(Event::Progress { call_id: &id, progress: &progress });
            }
            poll
        })
        .await
    }
}
