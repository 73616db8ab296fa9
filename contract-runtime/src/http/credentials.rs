use std::{fmt, sync::Arc};

use bytes::Bytes;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::error::ConfigError;
use crate::{provider::ModelError, tool::handler::BoxFuture};

pub(super) type CredentialHook =
    Arc<dyn Fn(Outgoing) -> BoxFuture<'static, Result<Vec<(String, String)>, ModelError>> + Send + Sync>;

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
