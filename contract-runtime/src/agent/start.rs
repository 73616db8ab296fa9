use std::fmt;

use super::{
    driver::{Driver, Plan},
    event::Event,
    overrides::Overrides,
    paused::RunState,
    run::Run,
    settings::Shared,
};
use crate::{
    provider::Conversation,
    tool::{Cancellation, Invocation, handler::BoxFuture},
};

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
    agent: &'a Shared<C, T>,
    context: &'a C,
    state: RunState,
    plan: Plan<'a>,
}

impl<'a, C, T> Start<'a, C, T> {
    pub(super) fn new(agent: &'a Shared<C, T>, context: &'a C, state: RunState) -> Self {
        Self { agent, context, state, plan: Plan::default() }
    }

    /// Calls `listener` with each event as it happens. The run waits for it, so it must not block.
    pub fn on_event(mut self, listener: impl FnMut(Event<'_>) + Send + 'a) -> Self {
        self.plan.listener = Some(Box::new(listener));
        self.plan.is_detailed = false;
        self
    }

    /// Like [`on_event`](Self::on_event), but `listener` also gets the sections of each reply, reasoning, arguments as
    /// they arrive, and the progress of tools.
    ///
    /// A run has one listener, so the last of these two calls counts. A failed request is not retried once the
    /// listener has been given a piece of its reply.
    pub fn on_every_event(mut self, listener: impl FnMut(Event<'_>) + Send + 'a) -> Self {
        self.plan.listener = Some(Box::new(listener));
        self.plan.is_detailed = true;
        self
    }

    /// Ends the run when `cancellation` is cancelled. A write that has started is only told, and is awaited.
    pub fn cancel_on(mut self, cancellation: Cancellation) -> Self {
        self.plan.cancellation = cancellation;
        self
    }

    /// Overrides the agent's settings for this run.
    pub fn overrides(mut self, overrides: Overrides) -> Self {
        self.plan.overrides = overrides;
        self
    }

    /// Asks `choose` before each request for what to override in it, on top of the run's own overrides.
    /// It gets the round's number, from 1, and the conversation so far.
    pub fn each_round(mut self, choose: impl FnMut(u32, &Conversation) -> Overrides + Send + 'a) -> Self {
        self.plan.each_round = Some(Box::new(choose));
        self
    }

    /// Makes the run wait at a pause, and go on by itself once its writes are decided, in whichever process.
    ///
    /// [`Event::Waiting`] gives the state to store. Time spent waiting does not count against the budget. While the
    /// ledger cannot answer, the run tries again ever less often. Cancelled while it waits, it ends as paused.
    pub fn wait_for_decisions(mut self) -> Self {
        self.plan.waits_for_decisions = true;
        self
    }

    /// Stores a reference of your own, such as a chat's id, with each proposal that the run makes, as
    /// [`Controls::reference`](crate::Controls::reference) does. A paused run does not store it.
    pub fn reference(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.plan.controls = self.plan.controls.reference(name, value);
        self
    }

    /// Marks a run that a tool starts as untrusted, unless the model that called the tool had a trusted history.
    ///
    /// [`Conversation::mark_untrusted`] does the same for any other reason.
    pub fn called_from(mut self, invocation: &Invocation) -> Self {
        if !invocation.has_trusted_history() {
            self.state.conversation.mark_untrusted();
        }
        self
    }
}

impl<'a, C: Sync, T: Send + Sync> IntoFuture for Start<'a, C, T> {
    type Output = Run<T>;
    type IntoFuture = BoxFuture<'a, Run<T>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move { Driver::new(self.agent, self.context, self.state, self.plan).run().await })
    }
}

impl<C, T> fmt::Debug for Start<'_, C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Start").field("agent", &self.agent.settings.name).finish_non_exhaustive()
    }
}
