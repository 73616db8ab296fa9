use std::{fmt, panic::AssertUnwindSafe, sync::Arc};

use bytes::Bytes;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::error::ConfigError;
use crate::{provider::ModelError, tool::handler::BoxFuture};

type Headers = Result<Vec<(String, String)>, ModelError>;
type MakeHeaders = dyn Fn(Outgoing) -> BoxFuture<'static, Headers> + Send + Sync;

/// Asserted to be unwind-safe because programs may rely on the builder being so, and a builder never calls it.
#[derive(Clone)]
pub(super) struct CredentialHook(Arc<AssertUnwindSafe<Box<MakeHeaders>>>);

impl CredentialHook {
    pub(super) fn new<F: Future<Output = Headers> + Send + 'static>(
        hook: impl Fn(Outgoing) -> F + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(AssertUnwindSafe(Box::new(move |request| Box::pin(hook(request))))))
    }

    pub(super) fn headers_for(&self, request: Outgoing) -> BoxFuture<'static, Headers> {
        (self.0.0)(request)
    }
}

/// A `POST` request that is about to be sent, as a [credential hook](super::HttpModelBuilder::credentials) sees it.
#[derive(Clone)]
pub struct Outgoing {
    pub(super) url: String,
    pub(super) body: Bytes,
}

impl Outgoing {
    /// The whole URL, encoded as it will be sent.
    #[must_use]
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The exact bytes of the body, whose type is `application/json`.
    #[must_use]
    pub fn body(&self) -> &[u8] {
        &self.body
    }
}

/// The URL's query and the body may be private.
impl fmt::Debug for Outgoing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Outgoing").field("body_bytes", &self.body.len()).finish_non_exhaustive()
    }
}

/// The messages quote nothing unchecked: a name that is invalid may be a whole header line, key and all.
pub(super) fn insert(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), ConfigError> {
    let name = HeaderName::try_from(name).map_err(|_| ConfigError::new("a header's name is invalid"))?;
    let mut value = HeaderValue::try_from(value).map_err(|_| {
        ConfigError::new(format!("the value of the `{name}` header holds a control character"))
    })?;
    value.set_sensitive(true);
    headers.try_insert(name, value).map(drop).map_err(|_| ConfigError::new("there are too many headers"))
}
