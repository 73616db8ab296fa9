//! An HTTP client for each provider, and for servers that are compatible with one, and a sender of webhooks.
//! Needs the feature `http`.

mod attempt;
mod builder;
mod client;
mod endpoint;
mod error;
mod retries;
mod secrets;
mod vendor;
mod webhook;

use std::{fmt, sync::Arc, time::Duration};

use reqwest::{Client, header::HeaderMap};
use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

pub use self::{builder::HttpModelBuilder, error::ConfigError, retries::Retries, webhook::Webhook};
use self::{endpoint::Endpoint, secrets::Secrets};
use crate::{
    BoxFuture, Provider,
    provider::{Model, ModelError, ModelErrorKind, Reply, ReplyLimits, Request, StopReason, TextListener},
};

/// A [`Model`] behind a provider's HTTP API. Clones share their connections.
///
/// Bedrock is never streamed: a request for a stream gets its text in one piece.
///
/// ```no_run
/// use contract_runtime::{
///     Provider,
///     http::HttpModel,
///     provider::{Conversation, Model, Request},
/// };
///
/// # async fn ask() -> Result<(), Box<dyn std::error::Error>> {
/// let model = HttpModel::from_env(Provider::Anthropic, "claude-sonnet-5")?;
/// let conversation = Conversation::new().with_user("Say hello.");
/// let request = Request::new(&conversation).with_stream(true);
/// let reply = model.send(request, &mut |text| print!("{text}")).await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct HttpModel(Arc<Inner>);

struct Inner {
    settings: Settings,
    client: Client,
    endpoint: Endpoint,
    headers: HeaderMap,
    secrets: Secrets,
}

/// What the builder hands over as it is.
#[derive(Clone)]
struct Settings {
    provider: Provider,
    model: String,
    options: Vec<Value>,
    timeout: Duration,
    stall_timeout: Duration,
    retries: Retries,
    limits: ReplyLimits,
}

impl HttpModel {
    /// Starts to configure a client for `model`.
    pub fn builder(provider: Provider, model: impl Into<String>) -> HttpModelBuilder {
        HttpModelBuilder::new(provider, model.into())
    }

    /// A client with the default settings, and the key from the vendor's usual environment variable.
    ///
    /// # Errors
    ///
    /// As for [`HttpModelBuilder::build`].
    pub fn from_env(provider: Provider, model: impl Into<String>) -> Result<Self, ConfigError> {
        Self::builder(provider, model).build()
    }

    /// Where requests go, without the URL's query, which may hold a secret.
    #[must_use]
    pub fn url(&self) -> &str {
        self.0.endpoint.shown()
    }
}

impl Inner {
    async fn send(&self, request: Request<'_>, on_text: TextListener<'_>) -> Result<Reply, ModelError> {
        let Settings { provider, model, options, retries, timeout: total, .. } = &self.settings;
        let stream = request.is_stream() && *provider != Provider::Bedrock;
        let body = bytes::Bytes::from(request.with_default_options(options).body(*provider, model)?);
        let started = Instant::now();
        let time_left = || total.saturating_sub(started.elapsed());
        let mut retries_made = 0;
        loop {
            let mut delivered = false;
            let mut on_text = |text: &str| {
                delivered = true;
                on_text(text);
            };
            let timed_out = |_| ModelError::new(ModelErrorKind::Timeout, format!("the limit is {total:?}"));
            let attempt = timeout(time_left(), self.attempt(body.clone(), stream, &mut on_text));
            let result = attempt.await.map_err(timed_out).flatten();
            let (cause, asked_delay) = match &result {
                Ok(reply) if reply.stop_reason() == StopReason::EndedEarly => {
                    (reply.stop_reason().code(), None)
                }
                Err(error) if error.is_retryable() => (error.kind().code(), error.retry_after()),
                _ => return result,
            };
            // The listener cannot unhear text, so a second attempt would garble it.
            let delay =
                retries.delay(retries_made, asked_delay).filter(|delay| !delivered && *delay < time_left());
            let Some(delay) = delay else { return result };
            retries_made += 1;
            tracing::warn!(%provider, model, cause, ?delay, retry = retries_made, "retrying a model request");
            sleep(delay).await;
        }
    }
}

impl Model for HttpModel {
    fn provider(&self) -> Provider {
        self.0.settings.provider
    }

    fn name(&self) -> &str {
        &self.0.settings.model
    }

    fn send<'a>(
        &'a self,
        request: Request<'a>,
        on_text: TextListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let result = self.0.send(request, on_text).await;
            result.map_err(|error| error.map_text(|text| self.0.secrets.redact(text)))
        })
    }
}

impl fmt::Debug for HttpModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpModel")
            .field("provider", &self.provider())
            .field("name", &self.name())
            .field("url", &self.url())
            .finish_non_exhaustive()
    }
}
