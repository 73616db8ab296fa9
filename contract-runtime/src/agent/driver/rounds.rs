//! The loop itself.
//!
//! 1. If the run was paused, ask the ledger about its writes, and run those that are approved (`pause`).
//! 2. Check the budget, and ask the model (`ask`).
//! 3. Answer the calls of its reply (`turn`), and go back to step 2.
//!
//! The loop has no exit of its own. Any step ends the run by returning `Err(End)`, and that includes an accepted
//! answer and a pause. A run that waits for decisions sleeps at a pause, and then starts again at step 1.

use std::{convert::Infallible, time::Duration};

use tracing::Instrument;

use super::{pause::WaitBackoff, state::Driver, watch::Flow};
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
        // A state whose time is all spent gets its time anew. Otherwise no resume could ever start its writes.
        let time = self.state.spent.time;
        state.spent.time = if time < self.agent.settings.budget.time() { time } else { Duration::ZERO };
        Some(Paused::new(state))
    }

    /// Gives the run's end. If an answer was accepted while writes still waited, the end is a pause, and that answer
    /// comes with it.
    async fn until_end(&mut self) -> (End<T>, Option<T>) {
        let mut backoff = WaitBackoff::default();
        loop {
            let Err(end) = self.rounds().await;
            let (paused, interim_value) = match end {
                End::Accepted { value, .. } if !self.state.waiting.is_empty() => {
                    (self.snapshot(), Some(value))
                }
                End::Paused(paused) => (paused, None),
                end => return (end, None),
            };
            if !self.plan.waits_for_decisions {
                return (End::Paused(paused), interim_value);
            }
            self.wait(&paused, &mut backoff).await;
            if self.plan.cancellation.is_cancelled() {
                return (End::Paused(paused), interim_value);
            }
        }
    }

    async fn rounds(&mut self) -> Flow<T, Infallible> {
        if self.state.waiting.is_empty() {
            self.close_abandoned_calls();
        } else {
            self.resume_writes().await?;
            // This round skips the budget's check. An answer during the pause may have spent the budget, and the
            // model must still hear what came of a write.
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
