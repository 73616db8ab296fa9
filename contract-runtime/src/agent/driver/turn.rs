//! The calls of one turn. However the turn ends, each call gets one result, or waits for its proposal.
//!
//! 1. The reads run together.
//! 2. The writes go one by one. One within an allowance runs, and any other becomes a proposal.
//! 3. Only then do the results enter the conversation. The model chose all the calls before it saw any result, so
//!    all are judged by the trust that the conversation had before.

use std::future::ready;

use super::{
    results::{Settled, controls_for, push_result, verdict_on},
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
        let mut settled = Vec::new();
        if let Err(end) = self.may_go_on(count) {
            for (place, call) in calls {
                let skipped = Settled::not_started(place, call);
                self.events.emit(Event::Outcome(&skipped.record));
                settled.push(skipped);
            }
            return self.end_turn(settled, Err(end));
        }
        self.state.spent.calls = self.state.spent.calls.saturating_add(count);

        let (writes, reads): (Vec<_>, Vec<_>) = calls.into_iter().partition(|(_, call)| {
            self.callable.contract(call.name()).is_some_and(|contract| contract.effect() == Effect::Write)
        });
        self.dispatch(reads, self.agent.settings.concurrency, &mut settled).await;
        self.dispatch(writes, 1, &mut settled).await;
        self.end_turn(settled, self.watch.check())
    }

    /// Keeps up to `width` of `calls` running, and adds them to `settled` as they finish.
    async fn dispatch(&mut self, calls: Vec<(usize, Call)>, width: usize, settled: &mut Vec<Settled>) {
        let Self { agent, context, plan, events, watch, state, callable, .. } = self;
        let (toolbox, context, watch, halt) = (&*callable, *context, &*watch, Cancellation::new());
        let controls = controls_for(&state.conversation, &plan.controls).cancel_on(halt.clone());
        let mut queue = calls.into_iter();
        let mut running: Vec<BoxFuture<'_, Settled>> = Vec::new();

        let all = async {
            loop {
                while running.len() < width
                    && let Some((place, call)) = queue.next()
                {
                    if watch.check::<T>().is_err() || verdict_on::<T>(settled).is_err() {
                        running.push(Box::pin(ready(Settled::not_started(place, call))));
                        continue;
                    }
                    events.emit(Event::Call(&call));
                    if Some(call.name()) == agent.answer_tool_name() {
                        running.push(Box::pin(ready(Settled::early_answer(place, call))));
                        continue;
                    }
                    let controls = events.hearing(&call, controls.clone());
                    running.push(Box::pin(async move {
                        let outcome = toolbox.dispatch_or_allow(context, &call, controls).await;
                        let proposal = outcome.proposal().map(Proposal::id);
                        Settled::new(place, call, outcome, proposal)
                    }));
                }
                let Some(finished) = events.while_reporting(first_finished(&mut running)).await else {
                    break;
                };
                let finished = finished.unless_twin(settled, &state.waiting);
                events.emit(Event::Outcome(&finished.record));
                settled.push(finished);
            }
        };
        watch.signal(&halt, all).await;
    }

    /// Puts the results into the conversation, and pauses for the rest unless the run ends anyway.
    fn end_turn(&mut self, mut settled: Vec<Settled>, otherwise: Flow<T>) -> Flow<T> {
        let flow = verdict_on(&settled).and(otherwise);
        settled.sort_by_key(|call| call.place);
        self.enter_outcomes(&flow, |state, may_stay_open| {
            for call in &settled {
                match call.record.awaits {
                    Some(proposal) if may_stay_open => state.waiting.push(proposal),
                    _ => push_result(&mut state.conversation, call.result()),
                }
            }
        });
        self.calls.extend(settled.into_iter().map(|call| call.record));
        if self.state.conversation.pending_calls().next().is_some() {
            return Err(End::Paused(self.snapshot()));
        }
        flow
    }
}
