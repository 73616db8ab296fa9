//! One request and its response.

use std::time::Duration;

use bytes::Bytes;
use reqwest::{
    Client, RequestBuilder, Response,
    header::{CONTENT_TYPE, HeaderMap},
};
use serde_json::Value;
use tokio::time::timeout;

use super::{
    credentials::{CredentialHook, Outgoing, insert},
    endpoint::Endpoint,
    redactor::Redactor,
    response::{header, root_cause, wait_until_date},
    retries::Retries,
};
use crate::provider::{
    DeltaListener, ModelError, ModelErrorKind, Provider, Quirks, Reply, ReplyLimits, StopReason, StreamParser,
};

/// How much of an error's body is read.
const ERROR_BYTES: usize = 64 << 10;

pub(super) struct Inner {
    pub(super) settings: Settings,
    pub(super) client: Client,
    pub(super) endpoint: Endpoint,
    pub(super) headers: HeaderMap,
    pub(super) hook: Option<CredentialHook>,
    pub(super) redactor: Redactor,
}

/// What the builder hands over as it is.
#[derive(Clone)]
pub(super) struct Settings {
    pub(super) provider: Provider,
    pub(super) quirks: Quirks,
    pub(super) model: String,
    pub(super) options: Vec<Value>,
    pub(super) timeout: Duration,
    pub(super) stall_timeout: Duration,
    pub(super) retries: Retries,
    pub(super) limits: ReplyLimits,
}

impl Inner {
    pub(super) async fn attempt(
        &self,
        body: Bytes,
        stream: bool,
        quirks: Quirks,
        on_delta: DeltaListener<'_>,
    ) -> Result<Reply, ModelError> {
        let url = self.endpoint.url(stream);
        let (mut headers, mut fresh_redactor) = (self.headers.clone(), Redactor::default());
        if let Some(hook) = &self.hook {
            for (name, value) in
                hook.headers_for(Outgoing { url: url.to_string(), body: body.clone() }).await?
            {
                fresh_redactor.add_named(&name, &value);
                insert(&mut headers, &name, &value).map_err(ModelError::invalid_request)?;
            }
        }
        let request = self.client.post(url).headers(headers).body(body);
        let result = self.exchange(request, stream, quirks, on_delta).await;
        result.map_err(|error| error.map_text(|text| fresh_redactor.redact(&self.redactor.redact(text))))
    }

    async fn exchange(
        &self,
        request: RequestBuilder,
        stream: bool,
        quirks: Quirks,
        on_delta: DeltaListener<'_>,
    ) -> Result<Reply, ModelError> {
        let sending = request.send();
        // Without a stream, a server is silent for as long as the model thinks and writes.
        let response = if stream {
            self.unless_stalled(sending).await?
        } else {
            sending.await.map_err(|error| self.failed(error))?
        };
        if !response.status().is_success() {
            return Err(self.read_error(response).await);
        }
        let has_type =
            |media_type| header(&response, &CONTENT_TYPE).is_some_and(|given| given.starts_with(media_type));
        if has_type("text/event-stream") || (stream && !has_type("application/json")) {
            self.read_stream(response, quirks, on_delta).await
        } else {
            self.read_whole(response, quirks, on_delta).await
        }
    }

    async fn read_whole(
        &self,
        mut response: Response,
        quirks: Quirks,
        on_delta: DeltaListener<'_>,
    ) -> Result<Reply, ModelError> {
        let limits = self.settings.limits;
        limits.check_bytes(usize::try_from(response.content_length().unwrap_or(0)).unwrap_or(usize::MAX))?;
        let mut body = Vec::new();
        while let Some(chunk) = self.unless_stalled(response.chunk()).await? {
            limits.check_bytes(body.len().saturating_add(chunk.len()))?;
            body.extend_from_slice(&chunk);
        }
        let body = str::from_utf8(&body).map_err(ModelError::malformed)?;
        let reply = self.settings.provider.parse_reply_with_quirks(body, limits, quirks)?;
        reply.replay(on_delta);
        Ok(reply)
    }

    async fn read_stream(
        &self,
        mut response: Response,
        quirks: Quirks,
        on_delta: DeltaListener<'_>,
    ) -> Result<Reply, ModelError> {
        let mut parser =
            StreamParser::with_limits(self.settings.provider, self.settings.limits).with_quirks(quirks);
        let mut stall = None;
        while !parser.is_closed() {
            match self.unless_stalled(response.chunk()).await {
                Ok(Some(chunk)) => parser.push_deltas(&chunk, &mut *on_delta)?,
                // A connection that breaks is a stream that ends.
                ended => {
                    stall = ended.err().filter(|error| error.kind() == ModelErrorKind::Timeout);
                    break;
                }
            }
        }
        let reply = parser.finish_deltas(on_delta)?;
        match stall {
            Some(timeout) if reply.stop_reason() == StopReason::EndedEarly => Err(timeout),
            _ => Ok(reply),
        }
    }

    async fn read_error(&self, mut response: Response) -> ModelError {
        let status = response.status();
        if status.is_redirection() {
            let message = "the server redirects it; only a 307 or 308 within the same origin is followed, \
                so set the base URL to the final address";
            return ModelError::new(ModelErrorKind::Other, message).with_status(status.as_u16());
        }
        let mut body = Vec::new();
        while body.len() < ERROR_BYTES
            && let Ok(Some(chunk)) = self.unless_stalled(response.chunk()).await
        {
            body.extend(chunk.iter().take(ERROR_BYTES - body.len()));
        }
        let headers = response.headers().iter();
        let headers = headers.filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let error =
            self.settings.provider.parse_error(status.as_u16(), headers, &String::from_utf8_lossy(&body));

        match wait_until_date(&response) {
            Some(delay) if error.retry_after().is_none() => error.with_retry_after(delay),
            _ => error,
        }
    }

    async fn unless_stalled<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
    ) -> Result<T, ModelError> {
        let limit = self.settings.stall_timeout;
        let stalled =
            |_| ModelError::new(ModelErrorKind::Timeout, format!("the server was silent for {limit:?}"));
        timeout(limit, step).await.map_err(stalled)?.map_err(|error| self.failed(error))
    }

    fn failed(&self, error: reqwest::Error) -> ModelError {
        let kind = if error.is_timeout() { ModelErrorKind::Timeout } else { ModelErrorKind::Connection };
        ModelError::new(kind, format!("{}: {}", self.endpoint.shown(), root_cause(&error.without_url())))
    }
}
