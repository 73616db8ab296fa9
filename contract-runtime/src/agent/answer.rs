use std::{
    fmt,
    future::poll_fn,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::Arc,
    task::Poll,
};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{
    check::{Check, Flaw, Rejection},
    reader::AnswerReader,
};
use crate::{
    schema::{Limits, Problems, SchemaError},
    tool::{Gate, ToolError, handler::BoxFuture},
};

type BoxedCheck<T, C, R> = Arc<dyn for<'a> Fn(&'a C, &'a T) -> BoxFuture<'a, R> + Send + Sync>;

/// What a run must end in: a value of type `T` that passes the schema, then `authorize`, then `validate`.
///
/// The schema and the checker are those of a tool's arguments. A type that is no struct, such as an enum or a list,
/// is asked for as `{"value": ..}`.
///
/// ```
/// use contract_runtime::{agent::{Agent, Answer, Rejection}, provider::Model};
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Complaint {
///     order_id: String,
///     summary: String,
/// }
///
/// struct Session { orders: Vec<String> }
///
/// # async fn read(model: impl Model + 'static, session: Session) -> Result<(), Box<dyn std::error::Error>> {
/// let answer = Answer::<Complaint, Session>::new()
///     .authorize(async |session, complaint| Ok(session.orders.contains(&complaint.order_id)))
///     .validate(async |_, complaint| match complaint.summary.trim() {
///         "" => Err(Rejection::mistake("The summary is blank.")),
///         _ => Ok(()),
///     });
/// let agent = Agent::builder(model).answer(answer).build()?;
///
/// let complaint = agent.run(&session, "order-1 came broken").await.into_value()?;
/// # Ok(()) }
/// ```
#[must_use]
pub struct Answer<T, C = ()> {
    pub(super) reader: fn() -> Result<AnswerReader<T>, SchemaError>,
    policy: Vec<BoxedCheck<T, C, Result<bool, ToolError>>>,
    semantic: Vec<BoxedCheck<T, C, Result<(), Rejection>>>,
    pub(super) repairs: u32,
    pub(super) limits: Limits,
    pub(super) version: Option<String>,
    pub(super) validator_version: Option<String>,
}

/// Why a gate stopped an answer.
pub(super) enum Stopped {
    Flawed(Flaw, Problems),
    Denied,
    NoVerdict(Gate),
}

impl<T: DeserializeOwned + JsonSchema, C> Answer<T, C> {
    /// An answer in the strict schema of `T`.
    pub fn new() -> Self {
        Self { version: Some("1".into()), ..Self::read_by(|| AnswerReader::json(false)) }
    }

    /// Asks for `T` with what strict mode cannot express translated, as [`adapt`](macro@crate::tool) does for a tool.
    pub fn adapt(self) -> Self {
        Self { reader: || AnswerReader::json(true), ..self }
    }
}

impl<T: DeserializeOwned + JsonSchema, C> Default for Answer<T, C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C> Answer<String, C> {
    /// An answer in free text, which has no schema but can have checks. Events show the text before any check.
    pub fn text() -> Self {
        Self::read_by(|| Ok(AnswerReader::Text(str::to_owned)))
    }
}

impl<T, C> Answer<T, C> {
    fn read_by(reader: fn() -> Result<AnswerReader<T>, SchemaError>) -> Self {
        Self {
            reader,
            policy: Vec::new(),
            semantic: Vec::new(),
            repairs: 1,
            limits: Limits::default(),
            version: None,
            validator_version: None,
        }
    }

    /// Adds a policy check: may this caller have this answer? `false` is final, and the model is told nothing.
    ///
    /// An unknown id should be `false`, not an error, so that it looks like a foreign one.
    pub fn authorize<F>(mut self, check: F) -> Self
    where
        F: AsyncFn(&C, &T) -> Result<bool, ToolError> + Send + Sync + 'static,
        F: for<'a> Check<'a, C, T, Result<bool, ToolError>>,
        C: 'static,
        T: 'static,
    {
        self.policy.push(boxed(check));
        self
    }

    /// Adds a semantic check: does the answer make sense now? These run after all policy checks.
    pub fn validate<F>(mut self, check: F) -> Self
    where
        F: AsyncFn(&C, &T) -> Result<(), Rejection> + Send + Sync + 'static,
        F: for<'a> Check<'a, C, T, Result<(), Rejection>>,
        C: 'static,
        T: 'static,
    {
        self.semantic.push(boxed(check));
        self
    }

    /// Sets how often the model may be asked to repair its answer. The default is once.
    pub fn repairs(self, repairs: u32) -> Self {
        Self { repairs, ..self }
    }

    /// Sets the checker's limits on size and depth, and the length of the errors that a repair sends.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets the version of the schema, for traces. The default is `1`.
    pub fn version(self, version: impl Into<String>) -> Self {
        Self { version: Some(version.into()), ..self }
    }

    /// Sets the version of the checks, for traces.
    pub fn validator_version(self, version: impl Into<String>) -> Self {
        Self { validator_version: Some(version.into()), ..self }
    }

    /// Takes the model's text through the gates, in order.
    pub(super) async fn judge(
        &self,
        reader: &AnswerReader<T>,
        context: &C,
        text: &str,
    ) -> Result<T, Stopped> {
        let read = caught(Gate::Schema, async { reader.read(text, &self.limits) }).await?;
        let value = read.map_err(|problems| Stopped::Flawed(Flaw::Schema, problems))?;
        for check in &self.policy {
            let allowed = caught(Gate::Policy, async { check(context, &value).await }).await?;
            if !allowed.map_err(|error| no_verdict(Gate::Policy, &error))? {
                return Err(Stopped::Denied);
            }
        }
        for check in &self.semantic {
            if let Err(rejection) = caught(Gate::Semantic, async { check(context, &value).await }).await? {
                let (flaw, text) = rejection.0.map_err(|error| no_verdict(Gate::Semantic, &error))?;
                return Err(Stopped::Flawed(flaw, Problems::one("", text)));
            }
        }
        Ok(value)
    }
}

fn boxed<T: 'static, C: 'static, R>(
    check: impl for<'a> Check<'a, C, T, R> + Send + Sync + 'static,
) -> BoxedCheck<T, C, R> {
    Arc::new(move |context, value| Box::pin(check(context, value)))
}

/// Runs the application's code, so that its panic leaves `gate` without a verdict.
async fn caught<R>(gate: Gate, code: impl Future<Output = R>) -> Result<R, Stopped> {
    let mut code = pin!(code);
    poll_fn(|cx| match catch_unwind(AssertUnwindSafe(|| code.as_mut().poll(cx))) {
        Ok(poll) => poll.map(Ok),
        Err(_) => Poll::Ready(Err(no_verdict(gate, &"it panicked"))),
    })
    .await
}

fn no_verdict(gate: Gate, cause: &dyn fmt::Display) -> Stopped {
    tracing::error!(gate = gate.as_str(), cause = cause.to_string(), "a check of an answer gave no verdict");
    Stopped::NoVerdict(gate)
}

impl<T, C> fmt::Debug for Answer<T, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answer")
            .field("type", &std::any::type_name::<T>())
            .field("repairs", &self.repairs)
            .finish_non_exhaustive()
    }
}
