use std::{fmt, sync::Arc};

use tokio::time::{Instant, sleep, timeout};

use super::attempt::{Inner, Settings};
use crate::{
    provider::{
        Delta, DeltaListener, Model, ModelError, ModelErrorKind, Provider, Quirks, Reply, Request,
        StopReason, TextListener,
    },
    tool::handler::BoxFuture,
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
pub struct HttpModel(pub(super) Arc<Inner>);

impl HttpModel {
    /// Where requests go, without the URL's query, which may hold a secret.
    #[must_use]
    pub fn url(&self) -> &str {
        self.0.endpoint.shown()
    }
}

impl Inner {
    /// `on_delta` says whether it passed the delta on, after which the request is not sent again.
    async fn send(
        &self,
        request: Request<'_>,
        on_delta: &mut (dyn FnMut(Delta<'_>) -> bool + Send),
    ) -> Result<Reply, ModelError> {
        let Settings { provider, quirks, model, options, retries, timeout: total, .. } = &self.settings;
        let stream = request.is_stream() && *provider != Provider::Bedrock;
        let quirks = quirks.and(request.quirks());
        let body = bytes::Bytes::from(
            request.with_quirks(quirks).with_default_options(options).body(*provider, model)?,
        );
        let started = Instant::now();
        let time_left = || total.saturating_sub(started.elapsed());
        let mut retries_made = 0;
        loop {
            let mut delivered = false;
            let mut on_delta = |delta: Delta<'_>| delivered |= on_delta(delta);
            let timed_out = |_| ModelError::new(ModelErrorKind::Timeout, format!("the limit is {total:?}"));
            let attempt = timeout(time_left(), self.attempt(body.clone(), stream, quirks, &mut on_delta));
            let result = attempt.await.map_err(timed_out).flatten();
            let (cause, asked_delay) = match &result {
                Ok(reply) if reply.stop_reason() == StopReason::EndedEarly => {
                    (reply.stop_reason().code(), None)
                }
                Err(error) if error.is_retryable() => (error.kind().code(), error.retry_after()),
                _ => return result,
            };
            let delay = match retries.delay(retries_made, asked_delay) {
                // Once the listener has been given a piece of the reply, a second attempt would repeat it.
                Some(delay) if !delivered && delay < time_left() => delay,
                _ => return result,
            };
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
            let mut on_delta = |delta: Delta<'_>| {
                let Delta::Text(text) = delta else { return false };
                on_text(text);
                true
            };
            self.0.send(request, &mut on_delta).await
        })
    }

    fn send_with_deltas<'a>(
        &'a self,
        request: Request<'a>,
        on_delta: DeltaListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let mut on_delta = |delta: Delta<'_>| {
                on_delta(delta);
                true
            };
            self.0.send(request, &mut on_delta).await
        })
    }

    fn quirks(&self) -> Quirks {
        self.0.settings.quirks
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
