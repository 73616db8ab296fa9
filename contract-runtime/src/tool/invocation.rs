use std::{
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{sync::SetOnce, time};

/// What a tool can know about its own call. Take it as a parameter of type `&Invocation`.
///
/// ```
/// use contract_runtime::{Invocation, Progress, tool};
///
/// /// Read the archive.
/// #[tool(read)]
/// async fn scan(invocation: &Invocation, pages: u32) {
///     for page in (1..=pages).take_while(|_| !invocation.is_cancelled()) {
///         invocation.report(Progress::new(page).with_total(pages));
///     }
/// }
/// ```
#[derive(Debug)]
pub struct Invocation {
    call_id: Arc<str>,
    deadline: time::Instant,
    controls: Controls,
}

impl Invocation {
    #[inline]
    pub(crate) fn new(call_id: Arc<str>, timeout: Duration, controls: Controls) -> Self {
        Self { call_id, deadline: time::Instant::now() + timeout, controls }
    }

    /// The provider's id for the call. It is not unique.
    #[must_use]
    pub fn call_id(&self) -> &str {
        &self.call_id
    }

    /// When the call times out.
    #[must_use]
    pub fn deadline(&self) -> Instant {
        self.deadline.into_std()
    }

    /// Whether the caller has cancelled, or the deadline has passed.
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled_by_caller() || time::Instant::now() >= self.deadline
    }

    /// Waits until [`is_cancelled`](Self::is_cancelled).
    ///
    /// A read is dropped at that point. A write goes on, and should stop where it can say what happened.
    pub async fn cancelled(&self) {
        match &self.controls.cancellation {
            Some(cancellation) => drop(time::timeout_at(self.deadline, cancellation.cancelled()).await),
            None => time::sleep_until(self.deadline).await,
        }
    }

    /// Tells the caller how far the work has come, if the caller listens.
    pub fn report(&self, progress: Progress) {
        if let Some(listener) = &self.controls.progress {
            listener(progress);
        }
    }

    #[inline]
    pub(crate) fn cancelled_by_caller(&self) -> bool {
        self.controls.cancellation.as_ref().is_some_and(Cancellation::is_cancelled)
    }

    #[inline]
    pub(crate) fn into_call_id(self) -> Arc<str> {
        self.call_id
    }
}

/// The caller's side of an [`Invocation`]: a way to cancel, and a listener for progress.
#[derive(Clone, Default)]
#[must_use]
pub struct Controls {
    cancellation: Option<Cancellation>,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Controls {
    /// No cancellation and no listener.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels the call when `cancellation` is cancelled. A write that has started is only told.
    pub fn cancel_on(self, cancellation: Cancellation) -> Self {
        Self { cancellation: Some(cancellation), ..self }
    }

    /// Calls `listener` with each report. It runs inside the tool, so it must not block.
    pub fn on_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(listener)), ..self }
    }
}

impl fmt::Debug for Controls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Controls").field("cancellation", &self.cancellation).finish_non_exhaustive()
    }
}

/// A switch that cancels calls or a run. Its clones share one state.
#[derive(Debug, Clone, Default)]
pub struct Cancellation(Arc<SetOnce<()>>);

impl Cancellation {
    /// A switch that is not yet cancelled.
    #[must_use]
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels. Doing so again changes nothing.
    pub fn cancel(&self) {
        let _ = self.0.set(());
    }

    /// Whether it has been cancelled.
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.0.initialized()
    }

    /// Waits until it is cancelled.
    pub async fn cancelled(&self) {
        self.0.wait().await;
    }
}

/// How far a tool's work has come.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    done: f64,
    total: Option<f64>,
    message: Option<String>,
}

impl Progress {
    /// This much is done, in any unit. Each report should be higher than the last.
    pub fn new(done: impl Into<f64>) -> Self {
        Self { done: done.into(), total: None, message: None }
    }

    /// Says how much there is in all.
    #[must_use]
    pub fn with_total(self, total: impl Into<f64>) -> Self {
        Self { total: Some(total.into()), ..self }
    }

    /// Says what is happening.
    #[must_use]
    pub fn with_message(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    /// How much is done.
    #[must_use]
    pub fn done(&self) -> f64 {
        self.done
    }

    /// How much there is in all, if known.
    #[must_use]
    pub fn total(&self) -> Option<f64> {
        self.total
    }

    /// What is happening, if the tool said.
    #[must_use]
    pub fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }
}
