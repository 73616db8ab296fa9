//! A bounded tool loop and typed structured output, over any model.
//!
//! An [`Agent`] asks a model, answers its calls through a [`Toolbox`], and asks again until there is an answer or
//! the [`Budget`] is spent. A write never runs by itself: the run ends as [`End::Paused`], and
//! [`Agent::resume`] takes it up again once a person has decided.

mod answer;
mod attempt;
mod budget;
mod builder;
mod check;
mod driver;
mod end;
mod event;
mod paused;
mod reader;
mod run;
mod start;
mod telemetry;

use std::{fmt, sync::Arc};

pub use answer::Answer;
pub use attempt::{Attempt, AttemptKind};
pub use budget::{Budget, Limit, Prices, Spent};
pub use builder::{AgentBuilder, AgentError};
pub use check::{Check, Flaw, Rejection};
pub use end::{End, Unanswered};
pub use event::Event;
pub use paused::Paused;
pub use run::{CallRecord, Run};
use serde_json::Value;
pub use start::Start;

use crate::{
    Toolbox,
    provider::{Conversation, Model},
};

/// A model with its instructions, its tools and its budget. It keeps no state, so one serves any number of runs.
///
/// `C` is the toolbox's context, and `T` is the answer: the model's text, unless an [`Answer`] gives it a type.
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
    shared: Arc<Shared<C, T>>,
}

struct Shared<C, T> {
    settings: Settings,
    toolbox: Toolbox<C>,
    answer: Answer<T, C>,
    reader: reader::Reader<T>,
    /// The toolbox and the answer's schema, as the model's provider takes them.
    tools: Option<Value>,
    output_format: Option<Value>,
}

/// What depends on neither the context nor the answer.
struct Settings {
    model: Box<dyn Model>,
    name: String,
    system: Option<String>,
    prompt_version: Option<String>,
    budget: Budget,
    concurrency: usize,
    stream: bool,
    max_tokens: Option<u32>,
    options: Vec<Value>,
    trace_content: bool,
}

impl<C> Agent<C> {
    /// Starts an agent with no instructions, no tools and the default [`Budget`].
    pub fn builder(model: impl Model + 'static) -> AgentBuilder<C> {
        AgentBuilder::new(Box::new(model))
    }
}

impl<C, T> Agent<C, T> {
    /// Starts a run from what the user said, or from a [`Conversation`] that is to go on. Await it.
    ///
    /// Calls that the conversation left without a result are closed, and do not run.
    pub fn run<'a>(&'a self, context: &'a C, input: impl Into<Conversation>) -> Start<'a, C, T> {
        Start::new(&self.shared, context, paused::State::new(input.into()))
    }

    /// Takes up a paused run, in this process or another. Await it.
    ///
    /// Each write that has been approved runs, and a refusal goes back to the model. While one is undecided or
    /// still running, the run pauses again without asking the model. Resuming one state twice repeats no call
    /// of the paused turn.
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
