//! One post of a chat, in a task of its own.
//!
//! 1. The browser's answers are decided, but only for proposals that the stored chat waits for.
//! 2. The stored chat is run on, unless a no was not stored. Nothing of the browser's history enters it.
//! 3. The chat is saved, and only then does the stream end. So the next post finds it.
//!
//! A reader who goes away stops the run only while the model is being asked. Calls are always seen through.

use std::{
    collections::HashSet,
    future::{IntoFuture, pending, poll_fn},
    pin::pin,
};

use bytes::Bytes;
use tokio::{
    sync::{mpsc::UnboundedSender, watch},
    time,
};

use super::{
    chunks::Chunks,
    decisions::{self, Leave},
    ending::{Ending, still_waits},
    request::{Answer, Posted},
    stored::{Held, History, RENEW_EVERY},
};
use crate::{
    agent::{Agent, End, Event, Run},
    approval::Approver,
    provider::{StopReason, UserMessage},
    tool::{Caller, Cancellation, Principal},
};

const MOST_ENDINGS: usize = 32;
const UNKNOWN: &str = "This chat does not wait for that request, so your answer was not stored. The request may \
                       have run: check before you ask for it again.";
const NO_IN_DOUBT: &str = "Your no may not have been stored, so the chat did not go on. Send it again.";
const NO_REFUSED: &str = "Your no was not stored, so the chat did not go on to your message.";
pub(super) const STOPPING: &str = "The server is stopping. Try again in a moment.";
const NOT_SAVED: &str = "The chat could not be saved, so the assistant may not remember this turn.";

pub(super) struct Turn<C> {
    pub(super) agent: Agent<C>,
    pub(super) context: C,
    pub(super) decider: Option<(Approver, Principal)>,
    pub(super) held: Held,
    pub(super) sender: UnboundedSender<Bytes>,
    /// A shutdown waits until this is dropped.
    pub(super) is_shut_down: watch::Receiver<bool>,
}

impl<C: Caller> Turn<C> {
    pub(super) async fn take(mut self, Posted { chat_id, said, answers, shown, .. }: Posted) {
        let agent = self.agent.clone();
        let secretive =
            agent.toolbox().contracts().filter(|contract| contract.input_schema().has_secrets()).collect();
        let decider = self.decider.as_ref().map(|(_, person)| person.clone());
        let mut chunks = Chunks::start(self.sender.clone(), shown, secretive, decider);
        let (leave, awaited) = self.decide(answers, &mut chunks).await;
        let has_spoken = said.is_some();
        if let Some((id, message)) = said {
            self.hear_user(id, message);
        }

        let (mut reason, mut error) = ("stop", None);
        let state = &self.held.state;
        if leave == Leave::Nothing {
            (reason, error) = ("error", Some(NO_IN_DOUBT));
        } else if state.unanswered.is_some() || !state.history.waiting().is_empty() {
            let run = self.run(&chat_id, leave, &mut chunks).await;
            (reason, error) = match run.end() {
                End::Cancelled if *self.is_shut_down.borrow() => ("error", Some(STOPPING)),
                End::Cancelled if leave == Leave::Look && has_spoken => ("error", Some(NO_REFUSED)),
                End::Cancelled if leave == Leave::Look => ("tool-calls", None),
                end => finish_of(end),
            };
            // An answer must get a new state even if it named the wrong call, or the client would post it for ever.
            for call_id in
                awaited.iter().filter(|id| run.calls().iter().all(|record| record.call().id() != *id))
            {
                chunks.end_call(call_id, &Ending::Error(UNKNOWN.into()));
            }
            self.note(run);
        }
        match self.held.release().await {
            Ok(true) => {}
            failed => {
                let cause =
                    failed.err().map_or("another request took it over".into(), |error| error.to_string());
                tracing::error!(cause, "a chat could not be saved");
                (reason, error) = ("error", Some(NOT_SAVED));
            }
        }
        chunks.finish(self.held.revision, reason, error);
    }

    /// Step 1. Also gives the calls of the answers that the run is to settle.
    async fn decide(&self, answers: Vec<Answer>, chunks: &mut Chunks<'_>) -> (Leave, Vec<String>) {
        let (state, ledger) = (&self.held.state, self.agent.toolbox().approvals());
        let (waiting, mut answered, mut told) = (state.history.waiting(), HashSet::new(), HashSet::new());
        let (mut leave, mut awaited) = (Leave::Run, Vec::new());
        for answer in answers {
            let is_first = answer.proposal.is_none_or(|id| answered.insert(id));
            let ending = state.endings.iter().find(|(id, _)| Some(*id) == answer.proposal);
            match (answer.proposal.filter(|id| waiting.contains(id)), ending) {
                (Some(id), _) if is_first => {
                    let (left, remark) = decisions::decide(ledger, self.decider.as_ref(), id, &answer).await;
                    leave = leave.max(left);
                    chunks.remarks.extend(remark.map(|remark| (answer.call_id.clone(), remark)));
                    awaited.push(answer.call_id);
                }
                (Some(_), _) => awaited.push(answer.call_id),
                (None, Some((_, ending))) if is_first => {
                    chunks.end_call(&answer.call_id, ending);
                    told.insert(answer.call_id);
                }
                (None, Some(_)) if told.contains(&answer.call_id) => {}
                (None, _) => {
                    // It may be about a proposal that one of those that wait has replaced.
                    if !answer.approved && !waiting.is_empty() {
                        leave = leave.max(Leave::Look);
                    }
                    chunks.end_call(&answer.call_id, &Ending::Error(UNKNOWN.into()));
                }
            }
        }
        (leave, awaited)
    }

    /// A message that is sent again after a failure is there already.
    fn hear_user(&mut self, id: String, message: UserMessage) {
        let state = &mut self.held.state;
        if state.unanswered.replace(id.clone()) == Some(id) {
            return;
        }
        match &mut state.history {
            History::Conversation(conversation) => conversation.push_user_message(message),
            History::Paused(paused) => *paused = paused.clone().with_user(message),
        }
    }

    /// Step 2.
    async fn run(&mut self, chat_id: &str, leave: Leave, chunks: &mut Chunks<'_>) -> Run {
        let (stop, history) = (Cancellation::new(), self.held.state.history.clone());
        let mut is_shut_down = self.is_shut_down.clone();
        if leave == Leave::Look {
            // A run that is cancelled from the start still asks the ledger about each write.
            stop.cancel();
        }
        let (mut resumed, mut endings) = (history.waiting().to_vec().into_iter(), Vec::new());
        let start = match history {
            History::Conversation(conversation) => self.agent.run(&self.context, conversation),
            History::Paused(paused) => self.agent.resume(&self.context, &paused),
        };
        let listener = |event: Event<'_>| {
            chunks.hear(event);
            match event {
                // A resumed run first tells of each write that it waited for, in their order.
                Event::Outcome(record) => {
                    if let Some(id) = resumed.next().filter(|_| !still_waits(record.outcome())) {
                        endings.push((id, Ending::of(record.outcome())));
                    }
                }
                Event::Request { .. } | Event::Text(_) | Event::Reasoning(_) if !chunks.has_reader() => {
                    stop.cancel();
                }
                _ => {}
            }
        };
        let run = {
            let start = start.reference("chat", chat_id).cancel_on(stop.clone()).on_every_event(listener);
            let mut run = start.into_future();
            let mut stop_at_shutdown = pin!(async {
                if is_shut_down.wait_for(|is_shut_down| *is_shut_down).await.is_ok() {
                    stop.cancel();
                }
                pending::<()>().await;
            });
            let mut running = poll_fn(|cx| {
                let _ = stop_at_shutdown.as_mut().poll(cx);
                run.as_mut().poll(cx)
            });
            loop {
                if let Ok(run) = time::timeout(RENEW_EVERY, &mut running).await {
                    break run;
                }
                // A comment keeps proxies from closing a quiet stream.
                let _ = self.sender.send(Bytes::from_static(b":\n\n"));
                if let Ok(false) = self.held.renew().await {
                    stop.cancel();
                }
            }
        };
        let kept = &mut self.held.state.endings;
        kept.append(&mut endings);
        kept.drain(..kept.len().saturating_sub(MOST_ENDINGS));
        run
    }

    fn note(&mut self, run: Run) {
        let state = &mut self.held.state;
        if !matches!(run.end(), End::Cancelled | End::Unavailable { .. } | End::Paused(_))
            || run.interim_value().is_some()
        {
            state.unanswered = None;
        }
        state.history = match run.resumable() {
            Some(paused) => History::Paused(paused.clone()),
            None => History::Conversation(run.into_conversation()),
        };
    }
}

/// The stream's finish reason, and words for the user if the run failed. A provider's own error is only logged.
fn finish_of(end: &End) -> (&'static str, Option<&'static str>) {
    let text = match end {
        End::Accepted { .. } => return ("stop", None),
        End::Paused(_) => return ("tool-calls", None),
        End::Incomplete(StopReason::Truncated) => return ("length", None),
        End::Cancelled => return ("other", None),
        End::Refused { .. } => return ("content-filter", Some("The assistant declined to answer.")),
        End::Uncertain => "A change may or may not have happened. A person must check it.",
        End::Limit(_) => "The assistant reached its limit for one answer.",
        _ => "The assistant could not answer. Try again.",
    };
    tracing::warn!(end = end.to_string(), "a chat's run ended without an answer");
    ("error", Some(text))
}
