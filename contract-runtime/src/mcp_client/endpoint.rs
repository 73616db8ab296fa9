//! Where a server is.

use std::{
    collections::HashMap,
    ffi::{OsStr, OsString},
    fmt,
    net::IpAddr,
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::{
    StatusCode, Url,
    header::{HeaderName, HeaderValue},
    redirect::{Attempt, Policy},
};
use rmcp::transport::{
    StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
};
use sha2::{Digest, Sha256};

use super::error::RemoteError;
use crate::tool::visible;

const MOST_REDIRECTS: usize = 5;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The transport sets these itself.
const RESERVED_HEADERS: [&str; 4] = ["accept", "last-event-id", "mcp-protocol-version", "mcp-session-id"];

/// How to reach a server: a program to start, or a URL.
///
/// An approval holds only for the endpoint that it was given for. See [`with_identity`](Self::with_identity).
#[derive(Clone)]
#[must_use]
pub struct Endpoint {
    pub(super) place: Place,
    /// A hash, since what it stands for can hold a key.
    pub(super) identity: String,
    pub(super) message_bytes: usize,
    pub(super) listing_lifetime: Duration,
}

#[derive(Clone)]
pub(super) enum Place {
    Program(Program),
    Web(Web),
}

#[derive(Clone)]
pub(super) struct Program {
    pub(super) path: OsString,
    pub(super) arguments: Vec<OsString>,
    pub(super) environment: Vec<(OsString, OsString)>,
    pub(super) folder: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) struct Web {
    url: Url,
    headers: HashMap<HeaderName, HeaderValue>,
}

impl Endpoint {
    /// A program that speaks MCP on standard input and output.
    ///
    /// It gets the arguments and the directory of `command`. It inherits no environment variable, so set each one that
    /// it needs, such as `PATH`, on `command`. Each line of its standard error is logged through `tracing` at the level
    /// `info`, with control characters escaped.
    pub fn command(command: &Command) -> Self {
        let variables = command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
        let folder = command.get_current_dir().map(Path::as_os_str).unwrap_or_default();
        let identity = [folder, command.get_program()].into_iter().chain(command.get_args());
        let place = Place::Program(Program {
            path: command.get_program().into(),
            arguments: command.get_args().map(OsString::from).collect(),
            environment: variables.collect(),
            folder: command.get_current_dir().map(PathBuf::from),
        });
        Self::at(place, short_hash(identity.map(OsStr::as_encoded_bytes)))
    }

    /// A server that speaks streamable HTTP.
    ///
    /// # Errors
    /// When `url` is no `http` or `https` URL.
    pub fn url(url: &str) -> Result<Self, RemoteError> {
        match Url::parse(url) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => {
                let identity = short_hash([url.as_str().as_bytes()]);
                Ok(Self::at(Place::Web(Web { url, headers: HashMap::new() }), identity))
            }
            _ => Err(RemoteError("it is no URL that starts with http:// or https://".into())),
        }
    }

    fn at(place: Place, identity: String) -> Self {
        Self { place, identity, message_bytes: 16 << 20, listing_lifetime: Duration::from_secs(1) }
    }

    /// Sends a header, such as `Authorization`, with every request. It never goes to another origin.
    ///
    /// # Errors
    /// When it cannot be a header, the protocol sets it, or the endpoint is a program.
    pub fn with_header(mut self, name: &str, value: &str) -> Result<Self, RemoteError> {
        let refused = |reason: &str| RemoteError(format!("the header `{}` {reason}", visible(name)));
        let Place::Web(web) = &mut self.place else {
            return Err(refused("needs a URL, and this is a program"));
        };
        let name =
            HeaderName::try_from(name).map_err(|_| refused("has a character that no name may have"))?;
        let mut value =
            HeaderValue::try_from(value).map_err(|_| refused("has a control character in its value"))?;
        if RESERVED_HEADERS.contains(&name.as_str()) {
            return Err(refused("is set by the protocol; leave it out"));
        }
        value.set_sensitive(true);
        web.headers.insert(name, value);
        Ok(self)
    }

    /// Says which system stands behind the endpoint. When that changes, its approvals go stale and its grants no longer
    /// apply.
    ///
    /// By default it is the URL, or the program with its arguments and directory; headers and variables do not count.
    /// Set your own if one of those chooses the account, or if your processes reach one server in different ways. A
    /// hash of it is stored with each proposal, so it should hold no password that could be guessed.
    pub fn with_identity(self, identity: &str) -> Self {
        Self { identity: short_hash([identity.as_bytes()]), ..self }
    }

    /// Sets the largest message from the server. The default is 16 MiB.
    pub fn with_message_bytes(self, message_bytes: usize) -> Self {
        Self { message_bytes: message_bytes.max(1), ..self }
    }

    /// Sets how old the server's list of tools may be before a read asks for it again. The default is one second.
    ///
    /// The list is how a change is found that the server has not announced. A write always asks for it first.
    pub fn with_listing_lifetime(self, listing_lifetime: Duration) -> Self {
        Self { listing_lifetime, ..self }
    }
}

fn short_hash<'f>(fields: impl IntoIterator<Item = &'f [u8]>) -> String {
    let mut hash = Sha256::new();
    for field in fields {
        hash.update((field.len() as u64).to_be_bytes());
        hash.update(field);
    }
    BASE64_URL_SAFE_NO_PAD.encode(&hash.finalize()[..9])
}

impl Web {
    pub(super) fn transport(
        &self,
        message_bytes: usize,
    ) -> Result<StreamableHttpClientTransport<reqwest::Client>, RemoteError> {
        // A kept connection that the server has closed would leave a write uncertain for nothing.
        let mut client = reqwest::Client::builder()
            .pool_max_idle_per_host(0)
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(Policy::custom(follow_within_origin));
        if self.is_loopback() {
            client = client.no_proxy();
        }
        if self.url.scheme() == "http" {
            client = client.tls_certs_only([]);
        }
        let client =
            client.build().map_err(|error| RemoteError::caused("no HTTP client can be built", &error))?;
        let config = StreamableHttpClientTransportConfig::with_uri(self.url.as_str())
            .custom_headers(self.headers.clone())
            .max_sse_event_size(message_bytes)
            .max_json_response_size(message_bytes)
            .max_concurrent_requests(256)
            // Otherwise a call is posted a second time after a 404.
            .reinit_on_expired_session(false);
        Ok(StreamableHttpClientTransport::with_client(client, config))
    }

    fn is_loopback(&self) -> bool {
        let host = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    }
}

/// 307 and 308 say that the request was not carried out. Servers use them to add a slash to `/mcp`.
fn follow_within_origin(attempt: Attempt<'_>) -> reqwest::redirect::Action {
    let keeps_request =
        matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
    let keeps_origin = attempt.previous().iter().all(|url| url.origin() == attempt.url().origin());
    if keeps_request && keeps_origin && attempt.previous().len() <= MOST_REDIRECTS {
        attempt.follow()
    } else {
        attempt.stop()
    }
}

/// It leaves out the arguments, variables, path and headers, which can hold keys.
impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.place {
            Place::Program(program) => write!(f, "Endpoint({})", program.path.display()),
            Place::Web(web) => write!(f, "Endpoint({})", web.url.origin().ascii_serialization()),
        }
    }
}
