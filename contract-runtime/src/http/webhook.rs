//! Notices as Standard Webhooks 1.0.0. One notice is one request; the feed does the retrying.

use std::{
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{
    Client, Response, Url,
    header::{CONTENT_TYPE, RETRY_AFTER},
    redirect,
};
use serde_json::{Value, json};
use sha2::Sha256;
use tokio::time::Instant;

use super::{
    client,
    error::ConfigError,
    response::{header, root_cause, wait_until_date},
};
use crate::{
    approval::{Listener, ListenerError, Notice},
    tool::{handler::BoxFuture, rfc3339},
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);

/// How long an overloaded endpoint is left alone if it does not say.
const DEFAULT_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_hours(24);

const MAX_BODY_BYTES: usize = 19_999;
const MAX_SUMMARY_BYTES: usize = 4096;

/// A [`Listener`] that posts each [`Notice`] to one endpoint, signed as [Standard Webhooks] say.
///
/// ```no_run
/// use contract_runtime::{Approvals, http::Webhook};
///
/// # async fn start(approvals: Approvals) -> Result<(), Box<dyn std::error::Error>> {
/// let webhook = Webhook::new("https://pager.example/hooks", std::env::var("WEBHOOK_SECRET")?)?;
/// approvals.listen("pager", webhook).await?;
/// # Ok(()) }
/// ```
///
/// The body is `{"type": "proposal.pending", "timestamp": .., "data": ..}`, with the proposal's new state in `type`
/// and the serialized notice as `data`. `webhook-id` is the notice's id, by which a receiver drops a repeat.
///
/// A body has under 20 kB. To that end a summary is cut after 4,096 bytes, and if that is not enough, `references`
/// and then the other texts become `null`. In both cases `data.truncated` is `true`.
///
/// | The answer | What follows |
/// |---|---|
/// | 2xx | The notice has been heard. |
/// | 429, 502 or 504, or a failure with `retry-after` | Nothing is sent for that time, up to a day, or else for 5 s. |
/// | 410 | This value and its clones send no more. The ledger keeps the notices for the next listener of that name. |
/// | Any other, or none | The notice is sent again later. A redirect is never followed. |
///
/// The URL is taken on trust. If your customers choose it, keep it off internal addresses.
///
/// [Standard Webhooks]: https://www.standardwebhooks.com
#[derive(Clone)]
pub struct Webhook {
    client: Client,
    url: Url,
    keys: Vec<Hmac<Sha256>>,
    timeout: Duration,
    state: Arc<Mutex<EndpointState>>,
}

/// What the endpoint has asked for, which holds for all notices.
#[derive(Default)]
struct EndpointState {
    is_gone: bool,
    paused_until: Option<Instant>,
}

impl Webhook {
    /// Sends to `url`. `secret` is `whsec_` and the base64 of 24 to 64 random bytes; give each endpoint its own.
    ///
    /// # Errors
    /// When the URL or the secret is malformed. No message quotes either.
    pub fn new(url: impl AsRef<str>, secret: impl AsRef<str>) -> Result<Self, ConfigError> {
        let (url, key) = (parse_url(url.as_ref())?, parse_secret(secret.as_ref())?);
        let client = client::build(Client::builder().redirect(redirect::Policy::none()), &url)?;
        Ok(Self { client, url, keys: vec![key], timeout: DEFAULT_TIMEOUT, state: Arc::default() })
    }

    /// Adds a signature with another secret, so that the receiver can move from one to the other at its own pace.
    ///
    /// # Errors
    /// When the secret is malformed.
    pub fn with_extra_secret(mut self, secret: impl AsRef<str>) -> Result<Self, ConfigError> {
        self.keys.push(parse_secret(secret.as_ref())?);
        Ok(self)
    }

    /// Sets how long the endpoint has to answer. The default is 15 seconds, which is half the time that
    /// [a listener has](crate::approval::ApprovalsBuilder::ledger_timeout) by default. The shorter of the two holds.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    async fn deliver(&self, notice: Notice) -> Result<(), ListenerError> {
        self.require_open()?;
        let (id, body) = (notice.id(), body_of(&notice));
        let timestamp = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
        let request = self
            .client
            .post(self.url.clone())
            .timeout(self.timeout)
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &id)
            .header("webhook-timestamp", timestamp)
            .header("webhook-signature", self.signatures(&format!("{id}.{timestamp}.{body}")))
            .body(body);
        match request.send().await {
            Ok(response) if response.status().is_success() => Ok(()),
            Ok(response) => Err(self.heed(&response)),
            Err(error) if error.is_timeout() => {
                Err(self.failure(format_args!("gave no answer within {:?}", self.timeout)))
            }
            Err(error) => {
                Err(self.failure(format_args!("was not reached: {}", root_cause(&error.without_url()))))
            }
        }
    }

    fn signatures(&self, content: &str) -> String {
        let mut signatures = Vec::new();
        for key in &self.keys {
            let signature = key.clone().chain_update(content).finalize().into_bytes();
            signatures.push(format!("v1,{}", BASE64_STANDARD.encode(signature)));
        }
        signatures.join(" ")
    }

    fn require_open(&self) -> Result<(), ListenerError> {
        let (state, now) = (self.state(), Instant::now());
        match state.paused_until {
            _ if state.is_gone => Err(self.failure("has answered 410 Gone, so nothing is sent to it")),
            Some(end) if now < end => Err(self.failure("has asked for a pause").with_retry_after(end - now)),
            _ => Ok(()),
        }
    }

    /// The answer's body is never read: it could be endless, or quote the request.
    fn heed(&self, response: &Response) -> ListenerError {
        let status = response.status();
        let is_overloaded = matches!(status.as_u16(), 429 | 502 | 504);
        let pause = retry_after(response).or(is_overloaded.then_some(DEFAULT_PAUSE));
        let pause = pause.unwrap_or_default().min(LONGEST_PAUSE);

        let mut state = self.state();
        state.is_gone |= status.as_u16() == 410;
        state.paused_until = state.paused_until.max(Some(Instant::now() + pause));
        let advice =
            if status.is_redirection() { "; no redirect is followed, so change the URL" } else { "" };
        self.failure(format_args!("answered {status}{advice}")).with_retry_after(pause)
    }

    fn state(&self) -> MutexGuard<'_, EndpointState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn failure(&self, what: impl fmt::Display) -> ListenerError {
        format!("the webhook at {} {what}", self.origin()).into()
    }

    /// All that is shown of the URL, since its path is often a secret too.
    fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}

impl Listener for Webhook {
    fn hear(&self, notice: Notice) -> BoxFuture<'_, Result<(), ListenerError>> {
        Box::pin(self.deliver(notice))
    }
}

impl fmt::Debug for Webhook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Webhook").field("origin", &self.origin()).finish_non_exhaustive()
    }
}

fn parse_url(url: &str) -> Result<Url, ConfigError> {
    let fault = match Url::parse(url) {
        Err(error) => format!("is invalid ({error})"),
        Ok(url) if !matches!(url.scheme(), "http" | "https") => {
            "does not start with https:// or http://".into()
        }
        Ok(url) => return Ok(url),
    };
    Err(ConfigError::new(format!("the webhook's URL {fault}")))
}

fn parse_secret(secret: &str) -> Result<Hmac<Sha256>, ConfigError> {
    let secret = secret.trim_start_matches('\u{feff}').trim();
    let bytes = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret)).unwrap_or_default();
    match Hmac::new_from_slice(&bytes) {
        Ok(key) if (24..=64).contains(&bytes.len()) => Ok(key),
        _ => Err(ConfigError::new("a webhook's secret is `whsec_` and the base64 of 24 to 64 bytes")),
    }
}

/// The wait that `retry-after` asks for, as a number of seconds or as a date.
fn retry_after(response: &Response) -> Option<Duration> {
    match header(response, &RETRY_AFTER)?.parse() {
        Ok(seconds) => Some(Duration::from_secs(seconds)),
        Err(_) => wait_until_date(response),
    }
}

fn body_of(notice: &Notice) -> String {
    let kind = format!("proposal.{}", notice.state());
    let mut body = json!({"type": kind, "timestamp": rfc3339(notice.at()), "data": notice});
    if let Some(summary) = notice.summary().filter(|summary| summary.len() > MAX_SUMMARY_BYTES) {
        let start = summary.get(..summary.floor_char_boundary(MAX_SUMMARY_BYTES)).unwrap_or_default();
        body["data"]["summary"] = format!("{start}…").into();
        body["data"]["truncated"] = true.into();
    }
    let mut text = body.to_string();
    for member in ["references", "summary", "actor", "principal", "tool"] {
        if text.len() > MAX_BODY_BYTES {
            body["data"][member] = Value::Null;
            body["data"]["truncated"] = true.into();
            text = body.to_string();
        }
    }
    text
}
