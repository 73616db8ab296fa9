use std::{collections::HashMap, fmt, sync::Arc, time::Duration};

use reqwest::{
    Client, StatusCode,
    header::{HeaderMap, HeaderName, HeaderValue},
    redirect,
};
use serde_json::Value;

use super::{
    ConfigError, HttpModel, Inner, Retries, Settings, client,
    endpoint::Endpoint,
    secrets::Secrets,
    vendor::{KeyHeader, Vendor},
};
use crate::{Provider, provider::ReplyLimits};

const MOST_REDIRECTS: usize = 3;

/// Configures an [`HttpModel`].
///
/// ```
/// use contract_runtime::{Provider, http::HttpModel};
///
/// let local = HttpModel::builder(Provider::OpenAiChat, "my-model")
///     .base_url("http://127.0.0.1:8080")
///     .options(serde_json::json!({"temperature": 0}))
///     .build()?;
/// assert_eq!(local.url(), "http://127.0.0.1:8080/v1/chat/completions");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct HttpModelBuilder {
    settings: Settings,
    base_url: Option<String>,
    api_key: Option<String>,
    region: Option<String>,
    headers: Vec<(String, String)>,
    connect_timeout: Duration,
    environment: Option<HashMap<String, String>>,
}

impl HttpModelBuilder {
    pub(super) fn new(provider: Provider, model: String) -> Self {
        let settings = Settings {
            provider,
            model,
            options: Vec::new(),
            timeout: Duration::from_mins(10),
            stall_timeout: Duration::from_mins(5),
            retries: Retries::default(),
            limits: ReplyLimits::default(),
        };
        Self {
            settings,
            base_url: None,
            api_key: None,
            region: None,
            headers: Vec::new(),
            connect_timeout: Duration::from_secs(10),
            environment: None,
        }
    }

    /// Sends requests to a compatible server. It then needs no key, and never gets the environment's.
    pub fn base_url(self, base_url: impl Into<String>) -> Self {
        Self { base_url: Some(base_url.into()), ..self }
    }

    /// Sets the key, in place of the environment's.
    pub fn api_key(self, api_key: impl Into<String>) -> Self {
        Self { api_key: Some(api_key.into()), ..self }
    }

    /// Sets Bedrock's region, in place of `AWS_REGION` or `AWS_DEFAULT_REGION`.
    pub fn region(self, region: impl Into<String>) -> Self {
        Self { region: Some(region.into()), ..self }
    }

    /// Reads keys, base URLs and the region from these variables, and not from the process's.
    pub fn environment(
        self,
        variables: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        Self { environment: Some(variables.collect()), ..self }
    }

    /// Sends a header with every request, in place of any other of its name.
    pub fn header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// Merges options into every request, as [`Request::with_options`](crate::provider::Request::with_options)
    /// does, and ahead of the request's own.
    pub fn options(mut self, options: Value) -> Self {
        self.settings.options.push(options);
        self
    }

    /// Limits the whole of one request, with all its retries and waits. The default is 10 minutes.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.settings.timeout = timeout;
        self
    }

    /// Limits each attempt to connect. The default is 10 s.
    pub fn connect_timeout(self, connect_timeout: Duration) -> Self {
        Self { connect_timeout, ..self }
    }

    /// Limits the silence within a response, and before a streamed one. The default is 5 minutes.
    pub fn stall_timeout(mut self, stall_timeout: Duration) -> Self {
        self.settings.stall_timeout = stall_timeout;
        self
    }

    /// Sets how failed requests are retried. The default is twice.
    pub fn retries(mut self, retries: Retries) -> Self {
        self.settings.retries = retries;
        self
    }

    /// Sets how much a reply may hold. Reading stops at the limit.
    pub fn limits(mut self, limits: ReplyLimits) -> Self {
        self.settings.limits = limits;
        self
    }

    /// Checks the settings and makes the client. It sends nothing.
    ///
    /// # Errors
    ///
    /// If the vendor's own server would be asked without a key, or if a URL, name, header or option is invalid.
    pub fn build(self) -> Result<HttpModel, ConfigError> {
        let Settings { provider, model, options, .. } = &self.settings;
        if !options.iter().all(Value::is_object) {
            return Err(ConfigError::new("options must be a JSON object"));
        }
        let vendor = Vendor::of(*provider);
        let credentials = self.credentials(vendor);
        let base_url = match self.base_url.clone().or_else(|| self.variable(vendor.base_url_variable)) {
            Some(base_url) => base_url,
            None if credentials.is_empty() => return Err(vendor.missing_key(*provider)),
            None => {
                let from_environment =
                    || self.variable("AWS_REGION").or_else(|| self.variable("AWS_DEFAULT_REGION"));
                vendor.default_url(self.region.clone().or_else(from_environment))?
            }
        };
        let endpoint = Endpoint::new(*provider, &base_url, model)?;

        let mut secrets = Secrets::default();
        endpoint.url(false).query_pairs().for_each(|(name, value)| secrets.add_named(&name, &value));
        let fixed = [("content-type", "application/json")].into_iter().chain(vendor.headers.iter().copied());
        let credentials = credentials.iter().map(|(name, value)| (*name, value.as_str()));
        let own = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let mut headers = HeaderMap::new();
        for (name, value) in fixed.chain(credentials).chain(own) {
            secrets.add_named(name, value);
            insert(&mut headers, name, value)?;
        }
        let client = self.client(&endpoint)?;
        Ok(HttpModel(Arc::new(Inner { settings: self.settings, client, endpoint, headers, secrets })))
    }

    /// The headers that carry the key and name its account.
    fn credentials(&self, vendor: &Vendor) -> Vec<(&'static str, String)> {
        let header = |style, key: &str| match style {
            KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
            KeyHeader::Named(name) => (name, key.into()),
        };
        if self.api_key.is_some() || self.base_url.is_some() {
            let key = self.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
            return Vec::from_iter(key.map(|key| header(vendor.key_header, key)));
        }
        let key =
            vendor.key_variables.iter().find_map(|(name, style)| Some(header(*style, &self.variable(name)?)));
        let account = vendor
            .account_variables
            .iter()
            .filter_map(|(name, header)| Some((*header, self.variable(name)?)));
        key.map(|key| std::iter::once(key).chain(account).collect()).unwrap_or_default()
    }

    /// Without the white space that a `.env` file leaves. An empty variable counts as unset.
    fn variable(&self, name: &str) -> Option<String> {
        let value = match &self.environment {
            Some(variables) => variables.get(name)?.clone(),
            None => std::env::var(name).ok()?,
        };
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    }

    fn client(&self, endpoint: &Endpoint) -> Result<Client, ConfigError> {
        let url = endpoint.url(false);
        let origin = url.origin();
        // reqwest strips only the credentials that it knows from a redirect, and `x-api-key` is not one.
        let redirects = redirect::Policy::custom(move |attempt| {
            let keeps_body =
                matches!(attempt.status(), StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT);
            if keeps_body && attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        client::build(Client::builder().connect_timeout(self.connect_timeout).redirect(redirects), &url)
    }
}

/// The messages quote nothing unchecked: a name that is invalid may be a whole header line, key and all.
fn insert(headers: &mut HeaderMap, name: &str, value: &str) -> Result<(), ConfigError> {
    let name = HeaderName::try_from(name).map_err(|_| ConfigError::new("a header's name is invalid"))?;
    let mut value = HeaderValue::try_from(value).map_err(|_| {
        ConfigError::new(format!("the value of the `{name}` header holds a control character"))
    })?;
    value.set_sensitive(true);
    headers.try_insert(name, value).map(drop).map_err(|_| ConfigError::new("there are too many headers"))
}

impl fmt::Debug for HttpModelBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpModelBuilder")
            .field("provider", &self.settings.provider)
            .field("name", &self.settings.model)
            .finish_non_exhaustive()
    }
}
