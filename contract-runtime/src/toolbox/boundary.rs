//! Runs an application's code so that its panics and hangs end in an outcome.

use std::{
    any::Any,
    fmt,
    future::{pending, poll_fn},
    panic::{AssertUnwindSafe, catch_unwind},
    task::{Context, Poll, ready},
};

use crate::tool::{Invocation, handler::BoxFuture};

/// Why code gave no answer.
#[derive(Debug)]
pub(super) enum Interrupted {
    Panicked(String),
    TimedOut,
    Cancelled,
}

impl Interrupted {
    fn panicked(payload: &(dyn Any + Send)) -> Self {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        Self::Panicked(message.unwrap_or("no message").to_owned())
    }
}

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Panicked(message) => write!(f, "it panicked: {message}"),
            Self::TimedOut => f.write_str("it timed out"),
            Self::Cancelled => f.write_str("it was cancelled"),
        }
    }
}

#[inline]
pub(super) fn catch<T>(code: impl FnOnce() -> T) -> Result<T, Interrupted> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|payload| Interrupted::panicked(&*payload))
}

#[inline]
pub(super) fn poll_caught<T>(
    future: &mut BoxFuture<'_, T>,
    cx: &mut Context<'_>,
) -> Poll<Result<T, Interrupted>> {
    match catch(|| future.as_mut().poll(cx)) {
        Ok(poll) => poll.map(Ok),
        Err(panicked) => Poll::Ready(Err(panicked)),
    }
}

/// Runs `future` until it ends, panics, passes the deadline or is cancelled, and gives what `judge` makes of that.
///
/// `judge` is called from here, since handing a large value up through futures copies it at each step.
pub(super) fn within<'a, T: 'a, U>(
    invocation: &'a Invocation,
    mut future: BoxFuture<'a, T>,
    judge: impl Fn(Result<T, Interrupted>) -> U,
) -> impl Future<Output = U> {
    // The timer is made only once the future has to wait. Many never do, and it would cost more than their call.
    let mut timer: Option<BoxFuture<'a, ()>> = None;
    poll_fn(move |cx| match catch(|| future.as_mut().poll(cx)) {
        Ok(Poll::Ready(value)) => Poll::Ready(judge(Ok(value))),
        Err(panicked) => Poll::Ready(judge(Err(panicked))),
        Ok(Poll::Pending) => {
            // Tokio's timer panics on a runtime that has none.
            let rang = ready!(poll_caught(timer.get_or_insert_with(|| Box::pin(invocation.cancelled())), cx));
            let why =
                if invocation.cancelled_by_caller() { Interrupted::Cancelled } else { Interrupted::TimedOut };
            // Dropping an unfinished future runs the application's destructors, which may panic.
            let dropped = catch(|| future = Box::pin(pending()));
            Poll::Ready(judge(Err(match (dropped, rang) {
                (Err(panicked), _) | (_, Err(panicked)) => panicked,
                (Ok(()), Ok(())) => why,
            })))
        }
    })
}
