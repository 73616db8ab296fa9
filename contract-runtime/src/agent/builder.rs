use std::{fmt, sync::Arc};

use serde_json::Value;

use super::{Agent, Answer, Budget, Settings, Shared};
use crate::{
    Toolbox,
    provider::{ExportError, ExportOptions, Exporter, Model},
    schema::SchemaError,
};

const DEFAULT_CONCURRENCY: usize = 8;

/// The name of every output format, for the providers that want one.
const FORMAT_NAME: &str = "answer";

/// Collects the parts of an [`Agent`].
#[must_use]
pub struct AgentBuilder<C = (), T = String> {
    settings: Settings,
    toolbox: Toolbox<C>,
    export_options: ExportOptions,
    answer: Answer<T, C>,
}

impl<C> AgentBuilder<C> {
    pub(super) fn new(model: Box<dyn Model>) -> Self {
        let settings = Settings {
            model,
            name: "agent".into(),
            system: None,
            prompt_version: None,
            budget: Budget::default(),
            concurrency: DEFAULT_CONCURRENCY,
            stream: false,
            max_tokens: None,
            options: Vec::new(),
            trace_content: false,
        };
        Self {
            settings,
            toolbox: Toolbox::builder().build().expect("a toolbox without tools has no faults"),
            export_options: ExportOptions::new(),
            answer: Answer::text(),
        }
    }

    /// Makes a run end in `answer`, and no longer in unchecked text.
    pub fn answer<T>(self, answer: Answer<T, C>) -> AgentBuilder<C, T> {
        let Self { settings, toolbox, export_options, .. } = self;
        AgentBuilder { settings, toolbox, export_options, answer }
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
    pub fn export_options(self, export_options: ExportOptions) -> Self {
        Self { export_options, ..self }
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
    pub fn trace_content(mut self, trace_content: bool) -> Self {
        self.settings.trace_content = trace_content;
        self
    }

    /// Finishes the agent, and exports its tools and its answer's schema once for all runs.
    ///
    /// # Errors
    /// When strict mode cannot express the answer's type, or the provider would refuse it or the tools.
    pub fn build(self) -> Result<Agent<C, T>, AgentError> {
        let Self { settings, toolbox, export_options, answer } = self;
        let reader = (answer.reader)().map_err(AgentError::Answer)?;

        let mut exporter = Exporter::new(settings.model.provider());
        let contracts = toolbox.contracts();
        let output_format = reader.schema().map(|schema| exporter.output_format(FORMAT_NAME, schema));
        let tools = (contracts.len() > 0).then(|| exporter.tools(contracts, &export_options));
        exporter.finish(()).map_err(AgentError::Export)?;

        Ok(Agent { shared: Arc::new(Shared { settings, toolbox, answer, reader, tools, output_format }) })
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
}

impl fmt::Display for AgentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answer(error) => write!(f, "cannot ask for an answer of this type: {error}"),
            Self::Export(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for AgentError {}
