use std::fmt;

use super::{Event, Run, Shared, driver::Driver, paused::State};
use crate::{BoxFuture, Cancellation, provider::Conversation};

pub(super) type Listener<'a> = Box<dyn FnMut(Event<'_>) + Send + 'a>;

/// A run that starts when it is awaited, on a Tokio runtime with a timer. Its future is `Send`.
///
/// Dropping that future loses the run, but does not stop a write that has started. To keep the run, cancel it.
///
/// ```
/// use contract_runtime::{Cancellation, agent::{Agent, Event}};
///
/// # async fn watch(agent: Agent, stop_button: Cancellation) {
/// let mut tools_used = Vec::new();
/// let run = agent
///     .run(&(), "Where is order-1?")
///     .cancel_on(stop_button)
///     .on_event(|event| {
///         if let Event::Call(call) = event {
///             tools_used.push(call.name().to_owned());
///         }
///     })
///     .await;
/// # }
/// ```
#[must_use = "a run does nothing until it is awaited"]
pub struct Start<'a, C, T> {
    pub(super) agent: &'a Shared<C, T>,
    pub(super) context: &'a C,
    pub(super) state: State,
    pub(super) listener: Listener<'a>,
    pub(super) cancellation: Cancellation,
}

impl<'a, C, T> Start<'a, C, T> {
    pub(super) fn new(agent: &'a Shared<C, T>, context: &'a C, state: State) -> Self {
        Self { agent, context, state, listener: Box::new(|_| {}), cancellation: Cancellation::new() }
    }

    /// Calls `listener` with each event as it happens. The run waits for it, so it must not block.
    pub fn on_event(self, listener: impl FnMut(Event<'_>) + Send + 'a) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Ends the run when `cancellation` is cancelled. A write that has started is only told, and is awaited.
    pub fn cancel_on(self, cancellation: Cancellation) -> Self {
        Self { cancellation, ..self }
    }
}

impl<'a, C: Sync, T: Send + Sync> IntoFuture for Start<'a, C, T> {
    type Output = Run<T>;
    type IntoFuture = BoxFuture<'a, Run<T>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { Driver::new(self).run().await })
    }
}

impl<C, T> fmt::Debug for Start<'_, C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Start").field("agent", &self.agent.settings.name).finish_non_exhaustive()
    }
}

/// A conversation in which the user has said this.
impl From<String> for Conversation {
    fn from(text: String) -> Self {
        Self::new().with_user(text)
    }
}

/// A conversation in which the user has said this.
impl<S: AsRef<str> + ?Sized> From<&S> for Conversation {
    fn from(text: &S) -> Self {
        Self::new().with_user(text.as_ref())
    }
}
