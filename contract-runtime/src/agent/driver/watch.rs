//! The two things that end a run from outside: cancellation and the clock.

use std::{future::poll_fn, pin::pin, task::Poll, time::Duration};

use tokio::time::{self, Instant};

use crate::{
    agent::{budget::Limit, end::End},
    tool::{Cancellation, handler::BoxFuture},
};

/// The result of a step of the loop. `Err` ends the run, for whatever reason, so that `?` leaves the loop.
pub(super) type Flow<T, V = ()> = Result<V, End<T>>;

pub(super) struct Watch {
    cancellation: Cancellation,
    started: Instant,
    /// The time spent before the last pause.
    earlier: Duration,
    limit: Duration,
}

impl Watch {
    pub(super) fn start(cancellation: Cancellation, earlier: Duration, limit: Duration) -> Self {
        Self { cancellation, started: Instant::now(), earlier, limit }
    }

    pub(super) fn elapsed(&self) -> Duration {
        self.earlier.saturating_add(self.started.elapsed())
    }

    pub(super) fn check<T>(&self) -> Flow<T> {
        if self.cancellation.is_cancelled() {
            Err(End::Cancelled)
        } else if self.elapsed() >= self.limit {
            Err(End::Limit(Limit::Time))
        } else {
            Ok(())
        }
    }

    /// Starts the clock again after a wait, from the time that had been spent before it.
    pub(super) fn restart(&mut self, earlier: Duration) {
        (self.started, self.earlier) = (Instant::now(), earlier);
    }

    /// Awaits `work`, or drops it if the run must end first.
    pub(super) async fn race<T, V>(&self, work: impl Future<Output = V>) -> Flow<T, V> {
        let mut work = pin!(work);
        let mut cancelled = pin!(self.cancellation.cancelled());
        let mut expired = pin!(time::sleep(self.limit.saturating_sub(self.elapsed())));
        poll_fn(|cx| {
            if let Poll::Ready(value) = work.as_mut().poll(cx) {
                Poll::Ready(Ok(value))
            } else if cancelled.as_mut().poll(cx).is_ready() {
                Poll::Ready(Err(End::Cancelled))
            } else {
                expired.as_mut().poll(cx).map(|()| Err(End::Limit(Limit::Time)))
            }
        })
        .await
    }

    /// Awaits `work` to its end. If the run must end first, this cancels `halt`, which tells `work` to wind down.
    pub(super) async fn await_and_halt<V>(&self, halt: &Cancellation, work: impl Future<Output = V>) -> V {
        let mut work = pin!(work);
        if let Ok(value) = self.race::<(), _>(work.as_mut()).await {
            return value;
        }
        halt.cancel();
        work.await
    }
}

/// Waits until one of `running` is done, and takes it out. `None` means that `running` is empty.
pub(super) async fn first_finished<V>(running: &mut Vec<BoxFuture<'_, V>>) -> Option<V> {
    poll_fn(|cx| {
        for at in 0..running.len() {
            if let Poll::Ready(value) = running[at].as_mut().poll(cx) {
                drop(running.remove(at));
                return Poll::Ready(Some(value));
            }
        }
        if running.is_empty() { Poll::Ready(None) } else { Poll::Pending }
    })
    .await
}
