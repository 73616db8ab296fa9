//! Runs an application's code so that its panics and hangs end in an outcome.

use std::{
    any::Any,
    fmt,
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    task::{Context, Poll},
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

/// Runs `future` until it ends, panics, passes the deadline or is cancelled.
pub(super) async fn within<T: Send>(
    invocation: &Invocation,
    mut future: BoxFuture<'_, T>,
) -> Result<T, Interrupted> {
    // Many futures never wait, and a timer would cost more than all the rest of their call.
    match poll_fn(|cx| Poll::Ready(poll_caught(&mut future, cx))).await {
        Poll::Ready(result) => result,
        Poll::Pending => Box::pin(race(invocation, future)).await,
    }
}

async fn race<T>(invocation: &Invocation, mut future: BoxFuture<'_, T>) -> Result<T, Interrupted> {
    let mut cancelled = pin!(invocation.cancelled());
    let result = poll_fn(|cx| {
        if let ready @ Poll::Ready(_) = poll_caught(&mut future, cx) {
            return ready;
        }
        // Tokio's timer panics on a runtime that has none.
        catch(|| cancelled.as_mut().poll(cx))?.map(|()| {
            Err(if invocation.cancelled_by_caller() { Interrupted::Cancelled } else { Interrupted::TimedOut })
        })
    })
    .await;
    // An unfinished future runs the application's destructors.
    catch(|| drop(future)).and(result)
}
