//! Pauses a run for its writes, and takes it up again.
//!
//! A write that the run waits for is in the conversation in one of two ways:
//!
//! - A *pending* call has no result. No provider takes a request with such a call, so the model cannot be asked.
//! - A *deferred* call has a result that only tells the model to wait. Its real result is added later.
//!
//! A write starts out pending. It is deferred only when the model has something else to answer: the user's next
//! words, or the late result of another write. `RunState::waiting` has the proposal of each deferred call, and then that
//! of each pending one.
//!
//! Resuming has these steps:
//!
//! 1. Ask the toolbox to finish each write. The ledger starts a write at most once, so it is safe for two processes to
//!    resume the same state.
//! 2. Give each write that has ended its result, and keep waiting for the others.
//! 3. Pause again, unless the model now has something to answer.

use std::{mem, time::Duration};

use tokio::time::sleep;

use super::{
    results::{AnsweredCall, controls_for, end_caused_by, push_result},
    state::Driver,
    watch::{Flow, first_finished},
};
use crate::{
    agent::{
        end::End,
        event::Event,
        paused::{Paused, RunState},
    },
    approval::Approvals,
    provider::ToolResult,
    tool::{Call, Cancellation, OutcomeKind, Proposal, ProposalId, handler::BoxFuture},
};

const SHORTEST_DELAY: Duration = Duration::from_millis(250);
const LONGEST_DELAY: Duration = Duration::from_secs(30);

const AWAITS_PERSON: &str = "No result yet: this write has not run, and awaits a person's decision. Do not say that \
    it is done, and do not call it again. You will be told what came of it.";
const AWAITS_OUTCOME: &str = "No result yet: whether this write has run is not known now. Do not say that it is \
    done, and do not call it again. You will be told what came of it.";
const ABANDONED: &str =
    "This call has no result: the conversation went on without it. Do not assume that it ran.";

/// How long a waiting run sleeps when no decision can wake it. The delay doubles while resuming changes nothing.
#[derive(Default)]
pub(super) struct WaitBackoff {
    /// The proposals and the number of requests at the last wait.
    last_position: (Vec<ProposalId>, usize),
    delay: Duration,
}

impl<C: Sync, T: Send + Sync> Driver<'_, C, T> {
    pub(super) fn snapshot(&mut self) -> Paused {
        self.state.spent.time = self.watch.elapsed();
        Paused::new(self.state.clone())
    }

    /// Brings the conversation up to date with the ledger. `Ok` means that the model has something to answer.
    pub(super) async fn resume_writes(&mut self) -> Flow<T> {
        let mut calls = self.state.conversation.take_deferred();
        let deferred_count = calls.len();
        calls.extend(self.state.conversation.pending_calls().cloned());
        let answered = self.finish_writes(calls).await;
        let flow = end_caused_by(&answered).and(self.watch.check());

        let (deferred, pending) = answered.split_at(deferred_count.min(answered.len()));
        self.enter_outcomes(&flow, |state, may_stay_open| {
            enter_results(state, deferred, pending, may_stay_open);
        });
        let conversation = &self.state.conversation;
        let has_nothing_to_ask =
            conversation.pending_calls().next().is_some() || conversation.ends_with_answer();
        self.calls.extend(answered.into_iter().map(|call| call.record));

        flow?;
        if has_nothing_to_ask { Err(End::Paused(self.snapshot())) } else { Ok(()) }
    }

    /// Step 1.
    async fn finish_writes(&mut self, calls: Vec<Call>) -> Vec<AnsweredCall> {
        // If this run has waited, it has these calls on record already. Their outcomes are about to be replaced.
        self.calls.retain(|record| record.awaits.is_none());
        let proposals = mem::take(&mut self.state.waiting);
        let mut answered = Vec::new();
        for (place, (call, proposal)) in calls.into_iter().zip(proposals).enumerate() {
            self.events.emit(Event::Call(&call));
            // The time budget does not reach a write that people have approved: only the caller may tell it to stop.
            let mut halt = self.plan.cancellation.clone();
            // If the run is ending, nothing more may start. We still ask, with a call that is already cancelled,
            // because only the ledger knows whether another process has run this write.
            if self.watch.check::<T>().is_err() || end_caused_by::<T>(&answered).is_err() {
                halt = Cancellation::new();
                halt.cancel();
            }
            let controls = controls_for(&self.state.conversation, &self.plan.controls).cancel_on(halt);
            let controls = self.events.with_progress_of(&call, controls);
            let resumed = self.agent.toolbox.resume_call(self.context, &call, proposal, controls);
            let outcome = self.events.while_reporting(resumed).await;

            let awaits = match outcome.kind() {
                // If a person has amended the proposal, the outcome names the one that replaced it.
                OutcomeKind::ApprovalRequired => Some(outcome.proposal().map_or(proposal, Proposal::id)),
                OutcomeKind::InProgress | OutcomeKind::Unavailable => Some(proposal),
                _ => None,
            };
            let finished = AnsweredCall::new(place, call, outcome, awaits).refused_if_repeat(&answered, &[]);
            self.events.emit(Event::Outcome(&finished.record));
            answered.push(finished);
        }
        answered
    }

    /// Waits until resuming may get further, or the run is cancelled. That time does not count against the budget.
    pub(super) async fn wait(&mut self, paused: &Paused, backoff: &mut WaitBackoff) {
        let position = (self.state.waiting.clone(), self.attempts.len());
        let has_moved = position != backoff.last_position;
        if has_moved {
            *backoff = WaitBackoff { last_position: position, delay: SHORTEST_DELAY };
            self.events.emit(Event::Waiting(paused));
        } else {
            backoff.delay = LONGEST_DELAY.min(backoff.delay * 2);
        }

        let mut wakers: Vec<BoxFuture<'_, ()>> = vec![Box::pin(self.plan.cancellation.cancelled())];
        for record in self.calls.iter().filter(|record| record.awaits.is_some()) {
            let undecided = self.agent.toolbox.approvals().zip(record.outcome.proposal().map(Proposal::id));
            wakers.push(Box::pin(wait_for_write(undecided, has_moved, backoff.delay)));
        }
        first_finished(&mut wakers).await;
        self.watch.restart(self.state.spent.time);
    }

    /// Gives results to the calls that a conversation brought along unanswered. None of them runs.
    pub(super) fn close_abandoned_calls(&mut self) {
        let conversation = &mut self.state.conversation;
        let closed = |call: &Call| ToolResult::error(call.id(), ABANDONED).trusted();
        for result in conversation.pending_calls().map(closed).collect::<Vec<_>>() {
            push_result(conversation, result);
        }
        for call in conversation.take_deferred() {
            let result = closed(&call);
            let _ = conversation.push_late_result(call, result);
        }
    }
}

/// Waits for the decision on an `undecided` proposal. If there is none to wait for, because the write is running or
/// the ledger is failing, it sleeps for `delay`.
async fn wait_for_write(undecided: Option<(&Approvals, ProposalId)>, has_moved: bool, delay: Duration) {
    // If the last resume changed nothing, an answer that comes at once would make the loop spin.
    if !has_moved {
        sleep(SHORTEST_DELAY).await;
    }
    if let Some((approvals, id)) = undecided
        && approvals.wait(id).await.is_ok()
    {
        return;
    }
    sleep(delay).await;
}

/// Step 2. If `may_stay_open` is false the run is ending, and a pending call gets its outcome so far as its result.
fn enter_results(
    state: &mut RunState,
    deferred: &[AnsweredCall],
    pending: &[AnsweredCall],
    may_stay_open: bool,
) {
    let (conversation, waiting) = (&mut state.conversation, &mut state.waiting);
    let has_news = conversation.ends_with_user() || deferred.iter().any(|call| call.record.awaits.is_none());

    for call in deferred {
        if let Some(proposal) = call.record.awaits {
            conversation.keep_deferred(call.record.call.clone());
            waiting.push(proposal);
        }
    }
    for call in pending {
        match call.record.awaits {
            // The model is about to be asked, so the call needs a result for now.
            Some(proposal) if has_news => {
                let text =
                    if call.record.outcome.proposal().is_some() { AWAITS_PERSON } else { AWAITS_OUTCOME };
                let _ = conversation.defer(&call.record.call, text);
                waiting.push(proposal);
            }
            Some(proposal) if may_stay_open => waiting.push(proposal),
            _ => push_result(conversation, call.result()),
        }
    }
    // Late results come last, because they can be added only when no call is pending.
    for call in deferred {
        if call.record.awaits.is_none() {
            let _ = conversation.push_late_result(call.record.call.clone(), call.result());
        }
    }
}
