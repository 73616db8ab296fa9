use serde_json::Value;

use crate::provider::ToolChoice;

/// Settings for one run or one round, in place of its agent's. What is not set stays as it was.
///
/// A paused run does not store them, so give them again when you resume it.
///
/// ```
/// use contract_runtime::{agent::{Agent, Overrides}, provider::ToolChoice};
///
/// # async fn ask(agent: Agent) {
/// let run = agent
///     .run(&(), "Where is order-1?")
///     .overrides(Overrides::new().with_system("Answer in French.").with_offered_tools(["find_order", "track"]))
///     .each_round(|round, _conversation| match round {
///         1 => Overrides::new().with_tool_choice(ToolChoice::Required),
///         _ => Overrides::new(),
///     })
///     .await;
/// # }
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Overrides {
    pub(super) system: Option<String>,
    pub(super) tools: Option<Vec<String>>,
    pub(super) tool_choice: Option<ToolChoice>,
    pub(super) max_tokens: Option<u32>,
    pub(super) options: Vec<Value>,
}

impl Overrides {
    /// Nothing is overridden.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces the instructions.
    pub fn with_system(self, text: impl Into<String>) -> Self {
        Self { system: Some(text.into()), ..self }
    }

    /// Offers only these tools of the agent's toolbox. A call to any other is `unsupported_tool`.
    ///
    /// A name that is not in the toolbox, or a set that the provider would refuse, ends the run as
    /// [`Unavailable`](super::End::Unavailable) before the request is sent.
    pub fn with_offered_tools(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { tools: Some(names.into_iter().map(|name| name.as_ref().into()).collect()), ..self }
    }

    /// Sets whether the model must call a tool. A call that the choice rules out is `unsupported_tool`.
    ///
    /// If the answer is given as a tool, [`ToolChoice::None`] leaves that one on offer.
    pub fn with_tool_choice(self, tool_choice: ToolChoice) -> Self {
        Self { tool_choice: Some(tool_choice), ..self }
    }

    /// Limits the output tokens of a reply.
    pub fn with_max_tokens(self, max_tokens: u32) -> Self {
        Self { max_tokens: Some(max_tokens), ..self }
    }

    /// Merges the provider's own options into the request, after the agent's.
    pub fn with_options(mut self, options: Value) -> Self {
        self.options.push(options);
        self
    }

    /// These, with `base` for what they leave open.
    pub(super) fn over(self, base: &Self) -> Self {
        Self {
            system: self.system.or_else(|| base.system.clone()),
            tools: self.tools.or_else(|| base.tools.clone()),
            tool_choice: self.tool_choice.or_else(|| base.tool_choice.clone()),
            max_tokens: self.max_tokens.or(base.max_tokens),
            options: base.options.iter().cloned().chain(self.options).collect(),
        }
    }
}
