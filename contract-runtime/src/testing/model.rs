//! A model that follows a script.

use std::{
    collections::VecDeque,
    future,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use serde_json::Value;

use crate::{
    provider::{
        Delta, DeltaListener, Model, ModelError, ModelErrorKind, Provider, Quirks, Reply, Request,
        StopReason, StreamParser, TextListener, Usage,
    },
    tool::{Call, handler::BoxFuture},
};

/// A [`Model`] that gives the replies of a script in order, and keeps the requests that it gets.
///
/// Clones share both, so keep one to look at. Past the end of its script it gives an error.
///
/// ```
/// use contract_runtime::{agent::Agent, testing::ScriptedModel};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let model = ScriptedModel::new().call("delete_everything", "{}").text("I could not.");
/// let run = Agent::builder(model.clone()).build()?.run(&(), "Tidy up.").await;
///
/// assert_eq!(run.calls()[0].outcome().code(), "unsupported_tool");
/// assert_eq!(model.requests().len(), 2);
/// # Ok(()) }
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ScriptedModel {
    provider: Provider,
    quirks: Quirks,
    script: Arc<Mutex<Script>>,
}

#[derive(Debug, Default)]
struct Script {
    steps: VecDeque<ScriptedReply>,
    forever: bool,
    usage: Option<Usage>,
    calls: usize,
    requests: Vec<Value>,
}

#[derive(Debug, Clone)]
enum ScriptedReply {
    Whole(Box<Result<Reply, ModelError>>),
    Stream(String),
    Hang,
}

impl ScriptedModel {
    /// An empty script in the [`OpenAiChat`](Provider::OpenAiChat) format, which every kind of step can have.
    pub fn new() -> Self {
        Self::speaking(Provider::OpenAiChat)
    }

    /// An empty script in `provider`'s format, for [recorded bodies](Self::body) and [streams](Self::stream).
    pub fn speaking(provider: Provider) -> Self {
        Self { provider, quirks: Quirks::default(), script: Arc::default() }
    }

    /// Gives it the quirks of a server, which an agent then allows for.
    pub fn with_quirks(self, quirks: Quirks) -> Self {
        Self { quirks, ..self }
    }

    /// Adds an answer.
    pub fn text(self, text: impl Into<String>) -> Self {
        self.reply(Reply::from_text(text))
    }

    /// Adds a turn with one call. `arguments` is JSON text or a [`Value`].
    pub fn call(self, tool: &str, arguments: impl ToString) -> Self {
        self.calls([(tool, arguments)])
    }

    /// Adds a turn with several calls. The script's calls have the ids `call_1`, `call_2` and so on.
    pub fn calls<'a>(self, calls: impl IntoIterator<Item = (&'a str, impl ToString)>) -> Self {
        let numbered = |(tool, arguments): (&str, String)| {
            let mut script = self.lock();
            script.calls += 1;
            Call::new(format!("call_{}", script.calls), tool, arguments)
        };
        let calls = calls.into_iter().map(|(tool, arguments)| (tool, arguments.to_string()));
        let reply = Reply::from_calls(calls.map(numbered));
        self.reply(reply)
    }

    /// Adds a refusal.
    pub fn refusal(self, reason: impl Into<String>) -> Self {
        self.reply(Reply::from_parts(reason, [], StopReason::Refused))
    }

    /// Adds any reply.
    pub fn reply(self, reply: Reply) -> Self {
        self.then(ScriptedReply::Whole(Box::new(Ok(reply))))
    }

    /// Adds the recorded JSON body of a reply. One that cannot be read is that step's error.
    pub fn body(self, body: &str) -> Self {
        let parsed = self.provider.parse_reply(body);
        self.then(ScriptedReply::Whole(Box::new(parsed)))
    }

    /// Adds a recorded stream, whose text is heard piece by piece.
    pub fn stream(self, events: impl Into<String>) -> Self {
        self.then(ScriptedReply::Stream(events.into()))
    }

    /// Adds a failed request.
    pub fn error(self, error: ModelError) -> Self {
        self.then(ScriptedReply::Whole(Box::new(Err(error))))
    }

    /// Adds a request that is never answered.
    pub fn hang(self) -> Self {
        self.then(ScriptedReply::Hang)
    }

    /// Repeats the last step for ever.
    pub fn forever(self) -> Self {
        self.lock().forever = true;
        self
    }

    /// Sets the usage of every reply that states none.
    pub fn with_usage(self, usage: Usage) -> Self {
        self.lock().usage = Some(usage);
        self
    }

    /// The body of each request so far, as the provider would have got it.
    #[must_use]
    pub fn requests(&self) -> Vec<Value> {
        self.lock().requests.clone()
    }

    fn then(self, step: ScriptedReply) -> Self {
        self.lock().steps.push_back(step);
        self
    }

    fn lock(&self) -> MutexGuard<'_, Script> {
        self.script.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn next_step(&self, request: &Request<'_>) -> Result<ScriptedReply, ModelError> {
        let body = request.body(self.provider, self.name())?;
        let mut script = self.lock();
        script.requests.push(serde_json::from_str(&body).unwrap_or(Value::String(body)));
        let repeats = script.forever && script.steps.len() == 1;
        let step = if repeats { script.steps.front().cloned() } else { script.steps.pop_front() };
        step.ok_or_else(|| {
            let message = format!("the script has no step for request {}", script.requests.len());
            ModelError::new(ModelErrorKind::Other, message)
        })
    }
}

impl Default for ScriptedModel {
    fn default() -> Self {
        Self::new()
    }
}

impl Model for ScriptedModel {
    fn provider(&self) -> Provider {
        self.provider
    }

    fn name(&self) -> &'static str {
        "scripted"
    }

    fn quirks(&self) -> Quirks {
        self.quirks
    }

    fn send<'a>(
        &'a self,
        request: Request<'a>,
        on_text: TextListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { self.send_with_deltas(request, &mut Delta::text_only(on_text)).await })
    }

    fn send_with_deltas<'a>(
        &'a self,
        request: Request<'a>,
        on_delta: DeltaListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let reply = match self.next_step(&request)? {
                ScriptedReply::Whole(reply) => (*reply).inspect(|reply| reply.replay(on_delta))?,
                ScriptedReply::Stream(events) => {
                    let mut parser = StreamParser::new(self.provider).with_quirks(request.quirks());
                    parser.push_deltas(events.as_bytes(), &mut *on_delta)?;
                    parser.finish_deltas(on_delta)?
                }
                ScriptedReply::Hang => future::pending().await,
            };
            Ok(match (reply.usage(), self.lock().usage) {
                (None, Some(usage)) => reply.with_usage(usage),
                _ => reply,
            })
        })
    }
}
