use std::{
    collections::BTreeMap,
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
        self.controls.report(progress);
    }

    /// The W3C `traceparent` that the call came with, to pass on to the services that the tool calls.
    #[must_use]
    pub fn trace_parent(&self) -> Option<&str> {
        self.controls.origin.as_ref()?.trace_parent.as_deref()
    }

    /// Whether the caller has stated that the model had read no untrusted text when it chose this call.
    ///
    /// A tool that runs a model of its own should start it untrusted unless this holds.
    #[must_use]
    pub fn has_trusted_history(&self) -> bool {
        self.controls.has_trusted_history()
    }

    #[cfg(feature = "mcp-client")]
    pub(crate) fn progress_listener(&self) -> Option<Arc<dyn Fn(Progress) + Send + Sync>> {
        self.controls.progress.clone()
    }

    #[inline]
    pub(crate) fn cancelled_by_caller(&self) -> bool {
        self.controls.is_cancelled()
    }

    #[inline]
    pub(crate) fn into_call_id(self) -> Arc<str> {
        self.call_id
    }
}

/// The caller's side of an [`Invocation`]: a way to cancel, a listener for progress, and where the call came from.
#[derive(Clone, Default)]
#[must_use]
pub struct Controls {
    cancellation: Option<Cancellation>,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
    /// Shared, so that a call which says nothing of its origin pays nothing for it.
    origin: Option<Arc<Origin>>,
}

#[derive(Debug, Clone, Default)]
struct Origin {
    trusted_history: bool,
    untrusted_from: Option<String>,
    references: BTreeMap<String, String>,
    trace_parent: Option<String>,
}

impl Controls {
    /// No cancellation, no listener, and a history that is not trusted.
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

    /// States that the model has read no untrusted text, so that allowances and grants may apply.
    ///
    /// That holds while every outcome that it was given [is trusted](super::Outcome::is_trusted), and no message holds
    /// an attachment or an outsider's words.
    pub fn trusted_history(mut self) -> Self {
        self.origin().trusted_history = true;
        self
    }

    /// States that the model has read untrusted text from `tool`, which the approver is then told. The history is
    /// untrusted even if [`trusted_history`](Self::trusted_history) is called too.
    pub fn untrusted_from(mut self, tool: impl Into<String>) -> Self {
        self.origin().untrusted_from = Some(tool.into());
        self
    }

    /// Stores a reference of your own, such as a chat's id, with the proposal that this call makes.
    ///
    /// Notices carry it. A call that finds its proposal already open leaves the references as they are. Names and
    /// values may have 4,096 bytes in all; with more, a write is `unavailable`.
    pub fn reference(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.origin().references.insert(name.into(), value.into());
        self
    }

    /// Carries a W3C `traceparent` to [the tool](Invocation::trace_parent). One that is malformed is left out.
    pub fn trace_parent(mut self, trace_parent: &str) -> Self {
        let is_hex = |field: &str| field.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        if trace_parent.split('-').map(str::len).eq([2, 32, 16, 2]) && trace_parent.split('-').all(is_hex) {
            self.origin().trace_parent = Some(trace_parent.to_owned());
        }
        self
    }

    pub(crate) fn report(&self, progress: Progress) {
        if let Some(listener) = &self.progress {
            listener(progress);
        }
    }

    fn origin(&mut self) -> &mut Origin {
        Arc::make_mut(self.origin.get_or_insert_default())
    }

    #[inline]
    pub(crate) fn is_cancelled(&self) -> bool {
        self.cancellation.as_ref().is_some_and(Cancellation::is_cancelled)
    }

    pub(crate) fn has_trusted_history(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.trusted_history && origin.untrusted_from.is_none())
    }

    pub(crate) fn untrusted_tool(&self) -> Option<String> {
        self.origin.as_ref()?.untrusted_from.clone()
    }

    pub(crate) fn references(&self) -> BTreeMap<String, String> {
        self.origin.as_ref().map(|origin| origin.references.clone()).unwrap_or_default()
    }

    /// The same origin, with no way to cancel and no listener.
    pub(crate) fn detached(&self) -> Self {
        Self { origin: self.origin.clone(), ..Self::default() }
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
