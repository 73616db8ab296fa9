use std::{convert::Infallible, time::Duration};

use tracing::Instrument;

use super::{pause::Patience, state::Driver, watch::Flow};
use crate::agent::{end::End, paused::Paused, run::Run, telemetry::RunSpan};

impl<C: Sync, T: Send + Sync> Driver<'_, C, T> {
    pub(in crate::agent) async fn run(mut self) -> Run<T> {
        let span = RunSpan::start(self.agent, &self.state);
        let (end, interim_value) = self.until_end().instrument(span.span()).await;
        self.state.spent.time = self.watch.elapsed();
        let unfinished = if matches!(end, End::Paused(_)) { None } else { self.unfinished() };

        let Self { agent, state, attempts, calls, .. } = self;
        let (conversation, spent) = (state.conversation, state.spent);
        let run = Run { end, conversation, attempts, calls, spent, interim_value, unfinished };
        span.finish(&agent.settings, &run);
        run
    }

    /// The state to resume from, if the run has ended while writes still wait.
    fn unfinished(&mut self) -> Option<Paused> {
        let mut state = match self.interrupted.take() {
            Some(state) if !state.waiting.is_empty() => state,
            None if !self.state.waiting.is_empty() => self.state.clone(),
            _ => return None,
        };
        // With no time left, no resume could ever start the writes.
        let time = self.state.spent.time;
        state.spent.time = if time < self.agent.settings.budget.time() { time } else { Duration::ZERO };
        Some(Paused::new(state))
    }

    /// Also gives an answer that was accepted while writes still waited.
    async fn until_end(&mut self) -> (End<T>, Option<T>) {
        let mut patience = Patience::default();
        loop {
            let Err(end) = self.rounds().await;
            let (paused, interim_value) = match end {
                End::Accepted { value, .. } if !self.state.waiting.is_empty() => {
                    (self.snapshot(), Some(value))
                }
                End::Paused(paused) => (paused, None),
                end => return (end, None),
            };
            if !(self.plan.waits && self.wait(&paused, &mut patience).await) {
                return (End::Paused(paused), interim_value);
            }
        }
    }

    async fn rounds(&mut self) -> Flow<T, Infallible> {
        if self.state.waiting.is_empty() {
            self.close_abandoned_calls();
        } else {
            self.resume_writes().await?;
            // An interim answer may have spent the budget, but the model must still hear what came of a write.
            if self.state.conversation.ends_with_late_result() {
                self.ask().await?;
                self.answer_calls().await?;
            }
        }
        loop {
            self.may_go_on(0)?;
            self.ask().await?;
            self.answer_calls().await?;
        }
    }
}
