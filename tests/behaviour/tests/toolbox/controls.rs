use std::{
    future::pending,
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use contract_runtime::{Call, Cancellation, Controls, Invocation, Progress, Toolbox, tool};
use tokio::sync::mpsc;

/// Report progress, then wait for ever.
#[tool(read)]
async fn crawl(#[context] starts: &AtomicU32, invocation: &Invocation) {
    starts.fetch_add(1, Ordering::SeqCst);
    invocation.report(Progress::new(1).with_total(4).with_message(invocation.call_id()));
    pending::<()>().await;
}

/// Tell the seconds left.
#[tool(read, timeout = Duration::from_secs(7))]
async fn time_left(invocation: &Invocation) -> (u64, bool) {
    let left = invocation.deadline() - tokio::time::Instant::now().into_std();
    (left.as_secs(), invocation.is_cancelled())
}

/// Finish after a moment.
#[tool(read, timeout = Duration::MAX)]
async fn patient() {
    tokio::task::yield_now().await;
}

fn toolbox() -> Toolbox<AtomicU32> {
    Toolbox::builder().tool::<crawl>().tool::<time_left>().tool::<patient>().build().unwrap()
}

#[tokio::test]
async fn progress_reaches_the_caller_who_can_then_cancel() {
    let (cancellation, (sender, mut reports)) = (Cancellation::new(), mpsc::unbounded_channel());
    let controls =
        Controls::new().cancel_on(cancellation.clone()).on_progress(move |step| sender.send(step).unwrap());
    let (toolbox, starts, call) = (toolbox(), AtomicU32::new(0), Call::new("call_7", "crawl", "{}"));
    let (outcome, report) = tokio::join!(toolbox.dispatch_with(&starts, &call, controls), async {
        reports.recv().await.inspect(|_| cancellation.cancel()).unwrap()
    });
    assert_eq!(report, Progress::new(1).with_total(4).with_message("call_7"));
    assert_eq!(outcome.code(), "tool_failed");
    assert!(outcome.model_text().contains("cancelled"));
}

#[tokio::test]
async fn a_call_that_is_already_cancelled_does_not_start() {
    let (cancellation, starts) = (Cancellation::new(), AtomicU32::new(0));
    cancellation.cancel();
    let controls = Controls::new().cancel_on(cancellation);
    let outcome = toolbox().dispatch_with(&starts, &Call::new("", "crawl", "{}"), controls).await;
    assert_eq!((outcome.code(), starts.into_inner()), ("tool_failed", 0));
    assert!(outcome.model_text().starts_with("Not run"));
}

#[tokio::test(start_paused = true)]
async fn the_deadline_follows_the_timeout_and_never_overflows() {
    let starts = AtomicU32::new(0);
    assert_eq!(crate::call(&toolbox(), &starts, "time_left", "").await.model_text(), "[7,false]");
    assert_eq!(crate::call(&toolbox(), &starts, "patient", "").await.code(), "ok");
    assert_eq!(toolbox().contract("crawl").unwrap().timeout(), Duration::from_mins(1));
}
