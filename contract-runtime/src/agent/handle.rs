use std::{fmt, sync::Arc};

use super::{
    paused::{Paused, RunState},
    settings::Shared,
    start::Start,
};
use crate::{provider::Conversation, toolbox::Toolbox};

/// A model with its instructions, its tools and its budget. It keeps no state, so one serves any number of runs.
///
/// `C` is the toolbox's context, and `T` is the answer: the model's text, unless an [`Answer`](super::Answer) gives it a type.
/// Clones are cheap.
///
/// ```
/// use contract_runtime::{Toolbox, agent::Agent, provider::Model, tool};
///
/// /// Look up the status of an order.
/// #[tool(read)]
/// async fn get_order_status(order_id: String) -> String {
///     format!("{order_id} has shipped")
/// }
///
/// # async fn ask(model: impl Model + 'static) -> Result<(), Box<dyn std::error::Error>> {
/// let toolbox = Toolbox::builder().tool::<get_order_status>().build()?;
/// let agent = Agent::builder(model).system("You help with orders.").tools(toolbox).build()?;
///
/// let answer = agent.run(&(), "Where is order-1?").await.into_value()?;
/// # Ok(()) }
/// ```
pub struct Agent<C = (), T = String> {
    pub(super) shared: Arc<Shared<C, T>>,
}

impl<C, T> Agent<C, T> {
    /// Starts a run from what the user said, or from a [`Conversation`] that is to go on. Await it.
    ///
    /// Calls that the conversation left without a result are closed, and do not run.
    pub fn run<'a>(&'a self, context: &'a C, input: impl Into<Conversation>) -> Start<'a, C, T> {
        Start::new(&self.shared, context, RunState::new(input.into()))
    }

    /// Takes up a paused run, in this process or another. Await it.
    ///
    /// Each write that has been approved runs, and a refusal goes back to the model. While one is undecided or
    /// still running, the run pauses again without asking the model, unless [the user has
    /// spoken](Paused::with_user). Resuming one state twice repeats no call of the paused turn.
    pub fn resume<'a>(&'a self, context: &'a C, paused: &Paused) -> Start<'a, C, T> {
        Start::new(&self.shared, context, paused.state().clone())
    }

    /// The tools that its model may call.
    #[must_use]
    pub fn toolbox(&self) -> &Toolbox<C> {
        &self.shared.toolbox
    }
}

impl<C, T> Clone for Agent<C, T> {
    fn clone(&self) -> Self {
        Self { shared: Arc::clone(&self.shared) }
    }
}

impl<C, T> fmt::Debug for Agent<C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shared { settings, toolbox, .. } = &*self.shared;
        f.debug_struct("Agent")
            .field("name", &settings.name)
            .field("model", &settings.model.name())
            .field("toolbox", toolbox)
            .field("budget", &settings.budget)
            .finish_non_exhaustive()
    }
}
