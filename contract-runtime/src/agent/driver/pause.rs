//! Pausing for writes, and going on.
//!
//! A write that the run waits for is a *pending* call, which has no result and so blocks the next request, or a
//! *deferred* one, whose result tells the model to wait. Pending calls are deferred only when the model has something
//! else to answer: the user's words, or the late result of another write.

use std::{mem, time::Duration};

use tokio::time::sleep;

use super::{
    results::{Settled, controls_for, push_result, verdict_on},
    state::Driver,
    watch::{Flow, first_finished},
};
use crate::{
    agent::{
        end::End,
        event::Event,
        paused::{Paused, State},
    },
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

/// How long a waiting run sleeps when no decision can wake it. That doubles while nothing changes.
#[derive(Default)]
pub(super) struct Patience {
    /// The proposals and the number of requests at the last wait.
    last: (Vec<ProposalId>, usize),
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
        let settled = self.ask_ledger(calls).await;
        let flow = verdict_on(&settled).and(self.watch.check());

        let (deferred, pending) = settled.split_at(deferred_count.min(settled.len()));
        self.enter_outcomes(&flow, |state, may_stay_open| catch_up(state, deferred, pending, may_stay_open));
        let conversation = &self.state.conversation;
        let has_nothing_to_ask =
            conversation.pending_calls().next().is_some() || conversation.ends_with_answer();
        self.calls.extend(settled.into_iter().map(|call| call.record));

        flow?;
        if has_nothing_to_ask { Err(End::Paused(self.snapshot())) } else { Ok(()) }
    }

    /// Asks about each write that the run waits for, which runs those that are approved.
    async fn ask_ledger(&mut self, calls: Vec<Call>) -> Vec<Settled> {
        // A run that waited has these writes on record already, with the outcomes that are about to be replaced.
        self.calls.retain(|record| record.awaits.is_none());
        let mut settled = Vec::new();
        for (place, (call, proposal)) in calls.into_iter().zip(mem::take(&mut self.state.waiting)).enumerate()
        {
            let mut cancellation = self.plan.cancellation.clone();
            if self.watch.check::<T>().is_err() || verdict_on::<T>(&settled).is_err() {
                // Nothing more may start, but only the ledger knows whether another process has run this one.
                cancellation = Cancellation::new();
                cancellation.cancel();
            }
            let controls = self.events.hearing(
                &call,
                controls_for(&self.state.conversation, &self.plan.controls).cancel_on(cancellation),
            );
            self.events.emit(Event::Call(&call));
            let resumed = self.agent.toolbox.resume_call(self.context, &call, proposal, controls);
            let outcome = self.events.while_reporting(resumed).await;
            let awaits = match outcome.kind() {
                // A proposal that a person has amended is replaced by another.
                OutcomeKind::ApprovalRequired => Some(outcome.proposal().map_or(proposal, Proposal::id)),
                OutcomeKind::InProgress | OutcomeKind::Unavailable => Some(proposal),
                _ => None,
            };
            let finished = Settled::new(place, call, outcome, awaits).unless_twin(&settled, &[]);
            self.events.emit(Event::Outcome(&finished.record));
            settled.push(finished);
        }
        settled
    }

    /// Waits until resuming may get further. `false` means that the run was cancelled first.
    pub(super) async fn wait(&mut self, paused: &Paused, patience: &mut Patience) -> bool {
        let now = (self.state.waiting.clone(), self.attempts.len());
        let has_moved = now != patience.last;
        if has_moved {
            *patience = Patience { last: now, delay: SHORTEST_DELAY };
            self.events.emit(Event::Waiting(paused));
        } else {
            patience.delay = LONGEST_DELAY.min(patience.delay * 2);
        }

        let (delay, cancellation) = (patience.delay, &self.plan.cancellation);
        let mut reasons: Vec<BoxFuture<'_, ()>> = vec![Box::pin(cancellation.cancelled())];
        for record in self.calls.iter().filter(|record| record.awaits.is_some()) {
            let decision = match (record.outcome.proposal(), self.agent.toolbox.approvals()) {
                (Some(proposal), Some(approvals)) => Some(approvals.wait(proposal.id())),
                _ => None,
            };
            reasons.push(Box::pin(async move {
                // Whatever the ledger says, the loop must not spin.
                if !has_moved {
                    sleep(SHORTEST_DELAY).await;
                }
                let is_decided = match decision {
                    Some(decision) => decision.await.is_ok(),
                    None => false,
                };
                if !is_decided {
                    sleep(delay).await;
                }
            }));
        }
        first_finished(&mut reasons).await;
        self.watch.restart(self.state.spent.time);
        !cancellation.is_cancelled()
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

/// Gives each decided write its result, and goes on waiting for the others.
fn catch_up(state: &mut State, deferred: &[Settled], pending: &[Settled], may_stay_open: bool) {
    let (conversation, waiting) = (&mut state.conversation, &mut state.waiting);
    let has_news = conversation.ends_with_user() || deferred.iter().any(|call| call.record.awaits.is_none());
    for call in deferred {
        if let Some(proposal) = call.record.awaits {
            conversation.keep_deferred(call.record.call.clone());
            waiting.push(proposal);
        }
    }
    for call in pending {
        let Some(proposal) = call.record.awaits.filter(|_| may_stay_open || has_news) else {
            push_result(conversation, call.result());
            continue;
        };
        waiting.push(proposal);
        if has_news {
            let text = if call.record.outcome.proposal().is_some() { AWAITS_PERSON } else { AWAITS_OUTCOME };
            let _ = conversation.defer(&call.record.call, text);
        }
    }
    for call in deferred.iter().filter(|call| call.record.awaits.is_none()) {
        let _ = conversation.push_late_result(call.record.call.clone(), call.result());
    }
}
