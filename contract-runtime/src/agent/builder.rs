use std::{fmt, sync::Arc, time::Duration};

use serde_json::Value;

use super::{
    answer::Answer,
    budget::Budget,
    handle::Agent,
    offer::{self, Offer},
    settings::{Settings, Shared},
};
use crate::{
    provider::{ExportError, ExportOptions, Model, Quirk},
    schema::SchemaError,
    toolbox::{BuildError, Toolbox},
};

const DEFAULT_CONCURRENCY: usize = 8;

impl<C> Agent<C> {
    /// Starts an agent with no instructions, no tools and the default [`Budget`].
    pub fn builder(model: impl Model + 'static) -> AgentBuilder<C> {
        AgentBuilder::new(Box::new(model))
    }
}

/// Collects the parts of an [`Agent`].
#[must_use]
pub struct AgentBuilder<C = (), T = String> {
    settings: Settings,
    toolbox: Toolbox<C>,
    answer: Answer<T, C>,
}

impl<C> AgentBuilder<C> {
    fn new(model: Box<dyn Model>) -> Self {
        let settings = Settings {
            model,
            name: "agent".into(),
            system: None,
            prompt_version: None,
            budget: Budget::default(),
            concurrency: DEFAULT_CONCURRENCY,
            stream: false,
            max_tokens: None,
            max_history_tokens: None,
            prompt_cache: None,
            options: Vec::new(),
            export_options: ExportOptions::new(),
            offered: None,
            answer_as_tool: None,
            trace_content: false,
        };
        Self {
            settings,
            toolbox: Toolbox::builder().build().expect("a toolbox without tools has no faults"),
            answer: Answer::text(),
        }
    }

    /// Makes a run end in `answer`, and no longer in unchecked text.
    pub fn answer<T>(self, answer: Answer<T, C>) -> AgentBuilder<C, T> {
        let Self { settings, toolbox, .. } = self;
        AgentBuilder { settings, toolbox, answer }
    }
}

impl<C, T> AgentBuilder<C, T> {
    /// Sets the instructions. They replace any that a conversation or a paused run brings.
    pub fn system(mut self, text: impl Into<String>) -> Self {
        self.settings.system = Some(text.into());
        self
    }

    /// Sets the tools that the model may call.
    pub fn tools(self, toolbox: Toolbox<C>) -> Self {
        Self { toolbox, ..self }
    }

    /// Sets how the tools are exported.
    pub fn export_options(mut self, export_options: ExportOptions) -> Self {
        self.settings.export_options = export_options;
        self
    }

    /// Offers only these tools, unless a run or a round [chooses others](super::Overrides::with_offered_tools). The toolbox
    /// may then hold more than the provider takes in one request.
    pub fn offered_tools(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.settings.offered = Some(names.into_iter().map(|name| name.as_ref().into()).collect());
        self
    }

    /// Sets whether the model gives a typed answer by calling a tool, `final_answer`, instead of in an output format.
    ///
    /// By default it does so only if the model's [quirks](crate::provider::Quirks) require it.
    pub fn answer_as_tool(mut self, as_tool: bool) -> Self {
        self.settings.answer_as_tool = Some(as_tool);
        self
    }

    /// Keeps the history within so many [estimated tokens](crate::provider::Conversation::estimated_tokens).
    ///
    /// Before a request that would have more, the run's conversation is
    /// [trimmed](crate::provider::Conversation::trim_to) to three quarters of that, so that the next few requests
    /// share a prefix which the provider can cache. The model's last turn, all after it, and the user's message that led
    /// to it always stay, even if they have more.
    pub fn max_history_tokens(mut self, tokens: u64) -> Self {
        self.settings.max_history_tokens = Some(tokens);
        self
    }

    /// Asks the provider to cache each prompt, as
    /// [`Request::with_prompt_cache`](crate::provider::Request::with_prompt_cache) does.
    pub fn prompt_cache(mut self, lifetime: Duration) -> Self {
        self.settings.prompt_cache = Some(lifetime);
        self
    }

    /// Sets how much one run may spend.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.settings.budget = budget;
        self
    }

    /// Sets how many reads of one turn run at once: 8 by default, and at least 1.
    pub fn concurrency(mut self, reads: usize) -> Self {
        self.settings.concurrency = reads.max(1);
        self
    }

    /// Asks for streamed replies, so that [`Event::Text`](super::Event::Text) comes piece by piece.
    pub fn stream(mut self, stream: bool) -> Self {
        self.settings.stream = stream;
        self
    }

    /// Limits the output tokens of each reply.
    pub fn max_tokens(mut self, max_tokens: u32) -> Self {
        self.settings.max_tokens = Some(max_tokens);
        self
    }

    /// Merges the provider's own options into each request, as
    /// [`Request::with_options`](crate::provider::Request::with_options) does.
    pub fn options(mut self, options: Value) -> Self {
        self.settings.options.push(options);
        self
    }

    /// Names the task in traces and metrics. The default is `agent`. It is a label, so keep the names few.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.settings.name = name.into();
        self
    }

    /// Sets the version of the instructions, for traces.
    pub fn prompt_version(mut self, version: impl Into<String>) -> Self {
        self.settings.prompt_version = Some(version.into());
        self
    }

    /// Puts each request's conversation and each reply on its span. They are left out by default, as they may be
    /// private. A toolbox has [a switch of its own](crate::ToolboxBuilder::trace_content).
    ///
    /// It has no effect if a tool takes a [`Secret`](crate::schema::Secret), which could be anywhere in those texts.
    pub fn trace_content(mut self, trace_content: bool) -> Self {
        self.settings.trace_content = trace_content;
        self
    }

    /// Finishes the agent, and exports its tools and its answer's schema once for all runs.
    ///
    /// # Errors
    /// When strict mode cannot express the answer's type, or the provider would refuse it or the tools.
    pub fn build(self) -> Result<Agent<C, T>, AgentError> {
        let Self { mut settings, toolbox, answer } = self;
        // The user's and the model's own words can hold a secret too, where no schema says so.
        settings.trace_content &= !toolbox.contracts().any(|contract| contract.input_schema().has_secrets());
        let reader = (answer.reader)().map_err(AgentError::Answer)?;

        let quirks = settings.model.quirks();
        let needs_tool = quirks.has(Quirk::NoFormat)
            || (quirks.has(Quirk::NoFormatWithTools) && toolbox.contracts().len() > 0);
        let answer_tool = match reader.schema() {
            Some(schema) if settings.answer_as_tool.unwrap_or(needs_tool) => {
                Some(offer::answer_tool(&toolbox, schema).map_err(AgentError::Offer)?)
            }
            _ => None,
        };
        let offered = match &settings.offered {
            Some(names) => toolbox.only(names).map_err(AgentError::Offer)?,
            None => toolbox.clone(),
        };
        let (provider, form) = (settings.model.provider(), (reader.schema(), answer_tool.as_ref()));
        let offer = Offer::export(offered, &toolbox, provider, &settings.export_options, form)
            .map_err(AgentError::Export)?;
        Ok(Agent { shared: Arc::new(Shared { settings, toolbox, answer, reader, answer_tool, offer }) })
    }
}

impl<C, T> fmt::Debug for AgentBuilder<C, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AgentBuilder").field("toolbox", &self.toolbox).finish_non_exhaustive()
    }
}

/// Why an [`Agent`] cannot be built.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum AgentError {
    /// Strict mode cannot express the answer's type.
    Answer(SchemaError),
    /// The provider would refuse the tools or the answer's schema.
    Export(ExportError),
    /// A tool to offer is not in the toolbox, or the answer cannot be made a tool.
    Offer(BuildError),
}

impl fmt::Display for AgentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answer(error) => write!(f, "cannot ask for an answer of this type: {error}"),
            Self::Export(error) => error.fmt(f),
            Self::Offer(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for AgentError {}
