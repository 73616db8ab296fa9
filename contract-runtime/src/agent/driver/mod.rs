//! The loop: ask the model (`ask`), answer its calls (`turn`), and stop in time (`watch`).

mod ask;
mod turn;
mod watch;

use std::{convert::Infallible, mem};

use tracing::Instrument;
use watch::Watch;

use super::{
    Attempt, CallRecord, End, Run, Shared, Start, paused::State, start::Listener, telemetry::RunSpan,
};

/// `Err` ends the run, so that `?` leaves the loop.
type Flow<T, V = ()> = Result<V, End<T>>;

pub(super) struct Driver<'a, C, T> {
    agent: &'a Shared<C, T>,
    context: &'a C,
    listener: Listener<'a>,
    watch: Watch,
    state: State,
    attempts: Vec<Attempt>,
    calls: Vec<CallRecord>,
}

impl<'a, C: Sync, T: Send + Sync> Driver<'a, C, T> {
    pub(super) fn new(start: Start<'a, C, T>) -> Self {
        let Start { agent, context, mut state, listener, cancellation } = start;
        if let Some(system) = &agent.settings.system {
            state.conversation = mem::take(&mut state.conversation).with_system(system);
        }
        let watch = Watch::start(cancellation, state.spent.time, agent.settings.budget.time());
        Self { agent, context, listener, watch, state, attempts: Vec::new(), calls: Vec::new() }
    }

    pub(super) async fn run(mut self) -> Run<T> {
        let span = RunSpan::start(self.agent, &self.state);
        let Err(end) = self.rounds().instrument(span.span()).await;
        self.state.spent.time = self.watch.elapsed();

        let Self { agent, state, attempts, calls, .. } = self;
        let run = Run { end, conversation: state.conversation, attempts, calls, spent: state.spent };
        span.finish(&agent.settings, &run);
        run
    }

    async fn rounds(&mut self) -> Flow<T, Infallible> {
        if self.state.waiting.is_empty() {
            self.close_abandoned_calls();
        } else {
            self.resume_writes().await?;
        }
        loop {
            self.may_go_on(0)?;
            self.ask().await?;
            self.answer_calls().await?;
        }
    }

    /// Whether there is room for so many calls, and then a request that shows the model their results.
    fn may_go_on(&self, calls: u32) -> Flow<T> {
        self.watch.check()?;
        self.agent
            .settings
            .budget
            .reached(&self.state.spent, calls)
            .map_or(Ok(()), |limit| Err(End::Limit(limit)))
    }
}
