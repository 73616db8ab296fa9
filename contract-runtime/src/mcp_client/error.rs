use std::{error::Error, fmt, iter};

use rmcp::{
    ServiceError, service::ClientInitializeError, transport::streamable_http_client::StreamableHttpError,
};

use crate::tool::visible;

/// More than this of what a server says is left out of a message.
const LONGEST_CAUSE: usize = 600;

/// Why a server or one of its tools cannot be used. Whatever it quotes of the server is safe to print.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RemoteError(pub(super) String);

impl RemoteError {
    pub(super) fn caused(what: &str, cause: &(dyn Error + 'static)) -> Self {
        let (cause, mut text) = (without_transport_type(cause), String::new());
        for link in iter::successors(Some(cause), |&link| link.source()) {
            let said = without_urls(&link.to_string());
            if !text.contains(&said) {
                text = format!("{text}: {said}");
            }
        }
        text.truncate(text.floor_char_boundary(LONGEST_CAUSE));
        Self(format!("{what}{}", visible(&text)))
    }
}

/// rmcp's message would name the transport's Rust type, and leave out why a request failed.
fn without_transport_type<'e>(error: &'e (dyn Error + 'static)) -> &'e (dyn Error + 'static) {
    let failure = match (error.downcast_ref(), error.downcast_ref()) {
        (Some(ClientInitializeError::LegacyFallbackFailed { fallback, .. }), _) => {
            return without_transport_type(&**fallback);
        }
        (Some(ClientInitializeError::TransportError { error, .. }), _)
        | (_, Some(ServiceError::TransportSend(error))) => &*error.error,
        _ => return error,
    };
    match failure.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => error,
        _ => failure,
    }
}

/// reqwest names the URL in its errors, and a URL can hold a key.
fn without_urls(text: &str) -> String {
    let words: Vec<_> =
        text.split(' ').map(|word| if word.contains("://") { "(hidden)" } else { word }).collect();
    words.join(" ")
}

impl fmt::Display for RemoteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for RemoteError {}
