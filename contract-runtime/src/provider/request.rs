use std::time::Duration;

use serde_json::{Map, Value};

use super::{
    choice::ToolChoice,
    conversation::Conversation,
    error::ModelError,
    format::writer::Ask,
    json::{self, Object},
    name::Provider,
    quirks::Quirks,
};

/// What to ask a model for. It borrows its parts, so making one for each round costs nothing.
///
/// ```
/// use contract_runtime::{Provider, provider::{Conversation, Request}};
///
/// let conversation = Conversation::new().with_user("Hello");
/// let body = Request::new(&conversation).with_max_tokens(50).body(Provider::Anthropic, "my-model")?;
/// assert_eq!(body, r#"{"model":"my-model","max_tokens":50,"messages":[{"role":"user","content":"Hello"}]}"#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Request<'a> {
    conversation: &'a Conversation,
    tools: Option<&'a Value>,
    tool_choice: ToolChoice,
    output_format: Option<&'a Value>,
    max_tokens: Option<u32>,
    stream: bool,
    quirks: Quirks,
    prompt_cache: Option<Duration>,
    options: Vec<&'a Value>,
}

impl<'a> Request<'a> {
    /// A request for the next turn of `conversation`.
    pub fn new(conversation: &'a Conversation) -> Self {
        Self {
            conversation,
            tools: None,
            tool_choice: ToolChoice::Auto,
            output_format: None,
            max_tokens: None,
            stream: false,
            quirks: Quirks::default(),
            prompt_cache: None,
            options: Vec::new(),
        }
    }

    /// The same request for another history, as a model needs that wraps another and trims what it sends.
    pub fn with_conversation(self, conversation: &'a Conversation) -> Self {
        Self { conversation, ..self }
    }

    /// Allows for the quirks of the server that will get it.
    pub fn with_quirks(self, quirks: Quirks) -> Self {
        Self { quirks, ..self }
    }

    /// Asks the provider to cache the tools, the instructions and the history for the next request.
    ///
    /// Anthropic and Bedrock keep them for five minutes, or for an hour if `lifetime` is longer than that. OpenAI
    /// and Gemini cache unasked, and are sent nothing.
    pub fn with_prompt_cache(self, lifetime: Duration) -> Self {
        Self { prompt_cache: Some(lifetime), ..self }
    }

    /// Offers the tools that [`Toolbox::export`](crate::Toolbox::export) gave for the same provider.
    pub fn with_tools(self, tools: &'a Value) -> Self {
        Self {
            tools: Some(tools).filter(|tools| tools.as_array().is_none_or(|list| !list.is_empty())),
            ..self
        }
    }

    /// Sets whether the model must call a tool. Without tools it has no effect.
    pub fn with_tool_choice(self, tool_choice: ToolChoice) -> Self {
        Self { tool_choice, ..self }
    }

    /// Asks for an answer in the format that [`Provider::output_format`] gave for the same provider.
    pub fn with_output_format(self, output_format: &'a Value) -> Self {
        Self { output_format: Some(output_format), ..self }
    }

    /// Limits the output tokens. The default is the provider's, or 8,192 for Anthropic, which needs a number.
    pub fn with_max_tokens(self, max_tokens: u32) -> Self {
        Self { max_tokens: Some(max_tokens), ..self }
    }

    /// Asks for a stream, with usage. Gemini's `generateContent` and Bedrock take this in the URL instead.
    pub fn with_stream(self, stream: bool) -> Self {
        Self { stream, ..self }
    }

    /// Merges a JSON object of the provider's own options into the body, after any given earlier.
    ///
    /// Objects are merged key by key, a list is appended to the body's, `null` removes a key, and any other
    /// value replaces the body's.
    pub fn with_options(mut self, options: &'a Value) -> Self {
        self.options.push(options);
        self
    }

    /// Merges `options` before all others, so that a request's own win over a client's.
    #[cfg(feature = "http")]
    pub(crate) fn with_default_options(mut self, options: &'a [Value]) -> Self {
        self.options.splice(..0, options);
        self
    }

    /// The history to continue.
    #[must_use]
    pub fn conversation(&self) -> &'a Conversation {
        self.conversation
    }

    /// The tools on offer, unless there are none.
    #[must_use]
    pub fn tools(&self) -> Option<&'a Value> {
        self.tools
    }

    /// Whether the model must call a tool.
    #[must_use]
    pub fn tool_choice(&self) -> &ToolChoice {
        &self.tool_choice
    }

    /// The format that the answer must have.
    #[must_use]
    pub fn output_format(&self) -> Option<&'a Value> {
        self.output_format
    }

    /// The limit on output tokens.
    #[must_use]
    pub fn max_tokens(&self) -> Option<u32> {
        self.max_tokens
    }

    /// Whether it asks for a stream.
    #[must_use]
    pub fn is_stream(&self) -> bool {
        self.stream
    }

    /// The provider's own options, in the order in which they are merged.
    #[must_use]
    pub fn options(&self) -> &[&'a Value] {
        &self.options
    }

    /// The quirks that it allows for.
    pub fn quirks(&self) -> Quirks {
        self.quirks
    }

    /// How long the prompt is to be cached.
    #[must_use]
    pub fn prompt_cache(&self) -> Option<Duration> {
        self.prompt_cache
    }

    /// The JSON text to send. Gemini's `generateContent` and Bedrock take `model` in the URL instead.
    ///
    /// # Errors
    ///
    /// If a call has no result, a turn is in another format, or the options are no object or set the history.
    pub fn body(&self, provider: Provider, model: &str) -> Result<String, ModelError> {
        let format = provider.writer();
        let ask = Ask {
            model,
            quirks: self.quirks,
            system: self.conversation.system(),
            tools: self.tools,
            tool_choice: &self.tool_choice,
            max_tokens: self.max_tokens,
            stream: self.stream,
            cache: self.prompt_cache,
            continuation: self.conversation.continuation(),
            has_calls: self.conversation.answered_calls().next().is_some(),
        };
        let mut settings = Map::new();
        for layer in
            [&format.settings(&ask)].into_iter().chain(self.output_format).chain(self.options.clone())
        {
            let not_an_object =
                || ModelError::invalid_request("options and output formats must be JSON objects");
            merge(&mut settings, layer.as_object().ok_or_else(not_an_object)?);
        }
        format.complete(&ask, &mut settings);
        let key = format.history_key();
        if settings.contains_key(key) {
            return Err(ModelError::invalid_request(format!(
                "`{key}` comes from the conversation, not options"
            )));
        }
        let history = format.history(&ask, self.conversation.render(provider, self.quirks, 0)?)?;
        let body: Object = settings.into_iter().map(|(key, value)| (key, json::raw(&value))).collect();
        Ok(Box::<str>::from(json::raw(&body.with(key, &history))).into())
    }
}

fn merge(target: &mut Map<String, Value>, layer: &Map<String, Value>) {
    for (key, value) in layer {
        match (target.get_mut(key), value) {
            (_, Value::Null) => drop(target.shift_remove(key)),
            (Some(Value::Object(old)), Value::Object(new)) => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) => old.extend_from_slice(new),
            _ => drop(target.insert(key.clone(), value.clone())),
        }
    }
}
