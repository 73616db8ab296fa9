//! Ties a request's cancellation and progress to a call, and keeps count of the writes under way.

use std::pin::pin;

use http::request::Parts;
use rmcp::{
    RoleServer,
    model::{ProgressNotificationParam, ProgressToken},
    service::RequestContext,
};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::tool::{Cancellation, Controls, Progress};

/// Reports that wait for a slow client. Further ones are dropped, since a tool must not block on them.
const PROGRESS_BACKLOG: usize = 64;

/// The writes of one transport. Each holds a receiver, and the value says whether the transport has ended.
#[derive(Debug, Clone, Default)]
pub(super) struct Writes(watch::Sender<bool>);

impl Writes {
    /// Keeps further writes from starting, and waits until those that have started are recorded.
    pub(super) async fn finish(&self) {
        self.0.send_replace(true);
        self.0.closed().await;
    }
}

/// Runs `work` to its end with the controls of `request`. A cancelled request only cancels the controls.
pub(super) async fn drive<F: Future>(
    request: &RequestContext<RoleServer>,
    writes: Option<&Writes>,
    work: impl FnOnce(Controls) -> F,
) -> F::Output {
    let (cancellation, counted) = (Cancellation::new(), writes.map(|writes| writes.0.subscribe()));
    if request.ct.is_cancelled() || counted.as_ref().is_some_and(|has_ended| *has_ended.borrow()) {
        cancellation.cancel();
    }
    let token = request.meta.get_progress_token();
    let (reports, backlog) = token.is_some().then(|| mpsc::channel(PROGRESS_BACKLOG)).unzip();

    let mut controls = Controls::new().cancel_on(cancellation.clone());
    if let Some(trace_parent) = trace_parent(request) {
        controls = controls.trace_parent(trace_parent);
    }
    if reports.is_some() || counted.is_some() {
        controls = controls.on_progress(move |progress| {
            // A write keeps its listener until it is recorded, which can be after its call was answered.
            let _ = &counted;
            let _ = reports.as_ref().map(|reports| reports.try_send(progress));
        });
    }

    let work = async {
        let mut work = pin!(work(controls));
        tokio::select! {
            biased;
            output = &mut work => return output,
            () = request.ct.cancelled() => cancellation.cancel(),
        }
        work.await
    };
    match backlog.zip(token) {
        Some((backlog, token)) => Box::pin(with_progress(request, work, backlog, token)).await,
        None => work.await,
    }
}

fn trace_parent(request: &RequestContext<RoleServer>) -> Option<&str> {
    let in_header = || request.extensions.get::<Parts>()?.headers.get("traceparent")?.to_str().ok();
    request.meta.get_traceparent().or_else(in_header)
}

/// Sends every report that was made before `work` ended, and none after its result.
async fn with_progress<T>(
    request: &RequestContext<RoleServer>,
    work: impl Future<Output = T>,
    mut reports: mpsc::Receiver<Progress>,
    token: ProgressToken,
) -> T {
    let ended = CancellationToken::new();
    let work = async {
        let output = work.await;
        ended.cancel();
        output
    };
    let relay = async {
        let mut last = f64::NEG_INFINITY;
        while let Some(progress) = next_report(&mut reports, &ended).await {
            // The protocol demands that progress increases, and JSON has no NaN.
            if progress.done().is_finite() && progress.done() > last {
                last = progress.done();
                let mut notification = ProgressNotificationParam::new(token.clone(), last);
                notification.total = progress.total().filter(|total| total.is_finite());
                notification.message = progress.message().map(str::to_owned);
                let _ = request.peer.notify_progress(notification).await;
            }
        }
    };
    tokio::join!(work, request.ct.run_until_cancelled(relay)).0
}

async fn next_report(reports: &mut mpsc::Receiver<Progress>, ended: &CancellationToken) -> Option<Progress> {
    tokio::select! {
        biased;
        () = ended.cancelled() => reports.close(),
        report = reports.recv() => return report,
    }
    reports.recv().await
}
