//! Answers the calls of one turn. However the turn ends, each call gets one result or waits for its proposal.
//!
//! 1. Check that the budget has room for all the calls. If it has not, none of them runs.
//! 2. Run the reads, several at a time.
//! 3. Dispatch the writes one at a time, so that none starts after an earlier one has turned out uncertain. A write
//!    that an allowance or a grant covers runs, and any other becomes a proposal.
//! 4. Put the results into the conversation. This comes last because the model chose all the calls before it saw any
//!    result, so an untrusted result of this turn must not keep an allowance from signing a write of this turn.
//! 5. Pause if a write waits for a person.
//!
//! If the run is cancelled or out of time, no further call starts. The running ones are told, and are awaited.

use std::future::ready;

use super::{
    results::{AnsweredCall, controls_for, end_caused_by, push_result},
    state::Driver,
    watch::{Flow, first_finished},
};
use crate::{
    agent::{end::End, event::Event},
    tool::{Call, Cancellation, Effect, Proposal, handler::BoxFuture},
};

impl<C: Sync, T: Send + Sync> Driver<'_, C, T> {
    pub(super) async fn answer_calls(&mut self) -> Flow<T> {
        let calls: Vec<_> = self.state.conversation.pending_calls().cloned().enumerate().collect();
        let count = u32::try_from(calls.len()).unwrap_or(u32::MAX);
        let mut answered = Vec::new();
        if let Err(end) = self.may_go_on(count) {
            for (place, call) in calls {
                let skipped = AnsweredCall::not_started(place, call);
                self.events.emit(Event::Outcome(&skipped.record));
                answered.push(skipped);
            }
            return self.end_turn(answered, Err(end));
        }
        self.state.spent.calls = self.state.spent.calls.saturating_add(count);

        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for (place, call) in calls {
            match self.callable.contract(call.name()) {
                Some(contract) if contract.effect() == Effect::Write => writes.push((place, call)),
                _ => reads.push((place, call)),
            }
        }
        self.dispatch(reads, self.agent.settings.concurrency, &mut answered).await;
        self.dispatch(writes, 1, &mut answered).await;
        self.end_turn(answered, self.watch.check())
    }

    /// Keeps up to `at_once` of `calls` running, and adds each to `answered` when it finishes.
    async fn dispatch(
        &mut self,
        calls: Vec<(usize, Call)>,
        at_once: usize,
        answered: &mut Vec<AnsweredCall>,
    ) {
        let Self { agent, context, plan, events, watch, state, callable, .. } = self;
        let (toolbox, context, watch) = (&*callable, *context, &*watch);
        let halt = Cancellation::new();
        let controls = controls_for(&state.conversation, &plan.controls).cancel_on(halt.clone());
        let mut queue = calls.into_iter();
        let mut running: Vec<BoxFuture<'_, AnsweredCall>> = Vec::new();

        let all_calls = async {
            loop {
                while running.len() < at_once
                    && let Some((place, call)) = queue.next()
                {
                    if watch.check::<T>().is_err() || end_caused_by::<T>(answered).is_err() {
                        running.push(Box::pin(ready(AnsweredCall::not_started(place, call))));
                        continue;
                    }
                    events.emit(Event::Call(&call));
                    // A lone call to the answer's tool has become the answer by now, so this one came with others.
                    if Some(call.name()) == agent.answer_tool_name() {
                        running.push(Box::pin(ready(AnsweredCall::early_answer(place, call))));
                        continue;
                    }
                    let controls = events.with_progress_of(&call, controls.clone());
                    running.push(Box::pin(async move {
                        let outcome = toolbox.dispatch_or_allow(context, &call, controls).await;
                        let proposal = outcome.proposal().map(Proposal::id);
                        AnsweredCall::new(place, call, outcome, proposal)
                    }));
                }
                let Some(finished) = events.while_reporting(first_finished(&mut running)).await else {
                    break;
                };
                let finished = finished.refused_if_repeat(answered, &state.waiting);
                events.emit(Event::Outcome(&finished.record));
                answered.push(finished);
            }
        };
        watch.await_and_halt(&halt, all_calls).await;
    }

    /// Steps 4 and 5. `interruption` is why the run must end even if the outcomes give no reason.
    fn end_turn(&mut self, mut answered: Vec<AnsweredCall>, interruption: Flow<T>) -> Flow<T> {
        let flow = end_caused_by(&answered).and(interruption);
        answered.sort_by_key(|call| call.place);
        self.enter_outcomes(&flow, |state, may_stay_open| {
            for call in &answered {
                match call.record.awaits {
                    Some(proposal) if may_stay_open => state.waiting.push(proposal),
                    _ => push_result(&mut state.conversation, call.result()),
                }
            }
        });
        self.calls.extend(answered.into_iter().map(|call| call.record));
        if self.state.conversation.pending_calls().next().is_some() {
            return Err(End::Paused(self.snapshot()));
        }
        flow
    }
}
