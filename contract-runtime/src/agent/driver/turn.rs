//! The calls of one turn. However the turn ends, each call gets one result, or waits for its proposal.

use std::{future::poll_fn, mem, task::Poll};

use super::{Driver, Flow};
use crate::{
    BoxFuture, Call, Cancellation, Controls, Effect, Gate, Outcome, OutcomeKind, ProposalId,
    agent::{CallRecord, End, Event, Paused},
    provider::ToolResult,
    tool::Verdict,
};

/// A call's place in its turn, its record, and the proposal that it may wait for.
type Answered = (usize, CallRecord, Option<ProposalId>);

impl<C: Sync, T: Send + Sync> Driver<'_, C, T> {
    /// Runs the reads together, and then proposes the writes one by one.
    pub(super) async fn answer_calls(&mut self) -> Flow<T> {
        let calls: Vec<_> = self.state.conversation.pending_calls().cloned().enumerate().collect();
        let count = u32::try_from(calls.len()).unwrap_or(u32::MAX);
        if let Err(end) = self.may_go_on(count) {
            let skipped = calls.into_iter().map(|(place, call)| self.record(place, not_started(&call), call));
            let skipped = skipped.collect();
            return self.settle(skipped, Err(end));
        }
        self.state.spent.calls = self.state.spent.calls.saturating_add(count);

        let toolbox = &self.agent.toolbox;
        let (writes, reads): (Vec<_>, Vec<_>) = calls.into_iter().partition(|(_, call)| {
            toolbox.contract(call.name()).is_some_and(|contract| contract.effect() == Effect::Write)
        });
        let mut answered = self.dispatch(reads, self.agent.settings.concurrency, Vec::new()).await;
        answered = self.dispatch(writes, 1, answered).await;
        self.settle(answered, self.watch.check())
    }

    /// Keeps up to `width` of `calls` running, and adds their records to `answered`.
    async fn dispatch(
        &mut self,
        calls: Vec<(usize, Call)>,
        width: usize,
        mut answered: Vec<Answered>,
    ) -> Vec<Answered> {
        let Self { agent, context, listener, watch, .. } = self;
        let (toolbox, context, watch, halt) = (&agent.toolbox, *context, &*watch, Cancellation::new());
        let mut queue = calls.into_iter();
        let mut running: Vec<BoxFuture<'_, (usize, Call, Outcome)>> = Vec::new();

        let all = async {
            loop {
                while running.len() < width
                    && let Some((place, call)) = queue.next()
                {
                    if watch.check::<T>().is_err() || verdict_on::<T>(&answered).is_err() {
                        let outcome = not_started(&call);
                        running.push(Box::pin(async move { (place, call, outcome) }));
                        continue;
                    }
                    listener(Event::Call(&call));
                    let controls = Controls::new().cancel_on(halt.clone());
                    running.push(Box::pin(async move {
                        let outcome = toolbox.dispatch_with(context, &call, controls).await;
                        (place, call, outcome)
                    }));
                }
                let Some((place, call, outcome)) = first_finished(&mut running).await else { break };
                let mut proposal = outcome.proposal().map(crate::Proposal::id);
                // One approval runs one write, so a twin must not be told that it ran as well.
                let twin = proposal.take_if(|id| answered.iter().any(|(.., earlier)| *earlier == Some(*id)));
                let record = CallRecord { outcome: twin.map_or(outcome, |_| repeated(&call)), call };
                listener(Event::Outcome(&record));
                answered.push((place, record, proposal));
            }
        };
        watch.signal(&halt, all).await;
        answered
    }

    /// Asks the ledger about each write that the run waits for, which runs those that are approved.
    pub(super) async fn resume_writes(&mut self) -> Flow<T> {
        let calls: Vec<_> = self.state.conversation.pending_calls().cloned().collect();
        let mut answered = Vec::new();
        for (place, (call, proposal)) in calls.into_iter().zip(mem::take(&mut self.state.waiting)).enumerate()
        {
            let controls = if self.watch.check::<T>().is_ok() && verdict_on::<T>(&answered).is_ok() {
                self.watch.write_controls()
            } else {
                // Nothing more may start, but only the ledger knows whether another process has run this one.
                let halt = Cancellation::new();
                halt.cancel();
                Controls::new().cancel_on(halt)
            };
            (self.listener)(Event::Call(&call));
            let outcome = self.agent.toolbox.resume_call(self.context, &call, proposal, controls).await;
            let unsettled = matches!(
                outcome.kind(),
                OutcomeKind::ApprovalRequired | OutcomeKind::InProgress | OutcomeKind::Unavailable
            );
            let (place, record, _) = self.record(place, outcome, call);
            answered.push((place, record, unsettled.then_some(proposal)));
        }
        self.settle(answered, self.watch.check())
    }

    /// Gives results to the calls that a conversation brought along unanswered.
    pub(super) fn close_abandoned_calls(&mut self) {
        let text = "This call has no result: the conversation went on without it. Do not assume that it ran.";
        let conversation = &mut self.state.conversation;
        let results: Vec<_> =
            conversation.pending_calls().map(|call| ToolResult::error(call.id(), text)).collect();
        for result in results {
            self.push_result(result);
        }
    }

    fn record(&mut self, place: usize, outcome: Outcome, call: Call) -> Answered {
        let record = CallRecord { call, outcome };
        (self.listener)(Event::Outcome(&record));
        (place, record, None)
    }

    /// Puts the results into the conversation, and pauses for the rest unless the run ends anyway.
    fn settle(&mut self, mut answered: Vec<Answered>, otherwise: Flow<T>) -> Flow<T> {
        let flow = verdict_on(&answered).and(otherwise);
        answered.sort_by_key(|(place, ..)| *place);
        for (_, record, proposal) in answered {
            match proposal.filter(|_| flow.is_ok()) {
                Some(proposal) => self.state.waiting.push(proposal),
                None => self.push_result(ToolResult::from(&record.outcome)),
            }
            self.calls.push(record);
        }
        if self.state.waiting.is_empty() {
            return flow;
        }
        self.state.spent.time = self.watch.elapsed();
        Err(End::Paused(Paused::new(self.state.clone())))
    }

    fn push_result(&mut self, result: ToolResult) {
        // Each result answers a pending call. Were one refused, the next request would name the call.
        let _ = self.state.conversation.push_result(result);
    }
}

/// Whether these outcomes end the run. An uncertain write outranks every other reason.
fn verdict_on<T>(answered: &[Answered]) -> Flow<T> {
    let any = |kind| answered.iter().any(|(_, record, _)| record.outcome.kind() == kind);
    if any(OutcomeKind::Uncertain) {
        Err(End::Uncertain)
    } else if any(OutcomeKind::ApprovalInvalid) {
        Err(End::Mismatch)
    } else {
        Ok(())
    }
}

/// Takes a future out of `running` when it is done. `None` if there is none.
async fn first_finished<V>(running: &mut Vec<BoxFuture<'_, V>>) -> Option<V> {
    poll_fn(|cx| {
        let finished =
            running.iter_mut().enumerate().find_map(|(at, future)| match future.as_mut().poll(cx) {
                Poll::Ready(value) => Some((at, value)),
                Poll::Pending => None,
            });
        match finished {
            Some((at, value)) => {
                drop(running.remove(at));
                Poll::Ready(Some(value))
            }
            None if running.is_empty() => Poll::Ready(None),
            None => Poll::Pending,
        }
    })
    .await
}

fn not_started(call: &Call) -> Outcome {
    let text = "Not run: the run ended before this call's turn came. It changed nothing.";
    Verdict::new(OutcomeKind::Unavailable, text).at(Gate::Execution).answering(call.shared_id())
}

fn repeated(call: &Call) -> Outcome {
    let text = "Not run: this repeats an earlier call of the same turn. See the result of that one.";
    Verdict::new(OutcomeKind::Rejected, text).answering(call.shared_id())
}
