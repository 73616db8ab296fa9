use std::{collections::HashMap, fmt, sync::Arc, time::Duration};

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::{
    attempt::{Inner, Settings},
    client,
    credentials::{CredentialHook, Outgoing, insert},
    endpoint::Endpoint,
    error::ConfigError,
    model::HttpModel,
    redactor::Redactor,
    retries::Retries,
    vendor::{KeyHeader, Vendor},
};
use crate::provider::{ModelError, Provider, Quirk, Quirks, ReplyLimits};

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
}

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
    url: Option<String>,
    api_key: Option<String>,
    hook: Option<CredentialHook>,
    region: Option<String>,
    headers: Vec<(String, String)>,
    connect_timeout: Duration,
    environment: Option<HashMap<String, String>>,
}

impl HttpModelBuilder {
    fn new(provider: Provider, model: String) -> Self {
        let settings = Settings {
            provider,
            quirks: Quirks::default(),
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
            url: None,
            api_key: None,
            hook: None,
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

    /// Sends requests to exactly this URL, query included, in place of any base URL. It never gets the environment's
    /// key. One that ends in `:generateContent` or `:rawPredict` gets Google's other method for a stream.
    pub fn url(self, url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..self }
    }

    /// Allows for the quirks of a compatible server, such as [`Quirks::OLLAMA`].
    pub fn quirks(mut self, quirks: Quirks) -> Self {
        self.settings.quirks = quirks;
        self
    }

    /// Asks `hook` for headers before each attempt, for a token that expires or a signature. They replace any others
    /// of their names, and the environment's key is not used. A retryable error from the hook is retried.
    ///
    /// ```
    /// use contract_runtime::{Provider, http::HttpModel, provider::ModelError};
    ///
    /// # async fn fresh_token() -> Result<String, ModelError> { Ok(String::new()) }
    /// let model = "projects/my-project/locations/global/publishers/google/models/my-model";
    /// let vertex = HttpModel::builder(Provider::Gemini, "my-model")
    ///     .url(format!("https://aiplatform.googleapis.com/v1beta1/{model}:generateContent"))
    ///     .credentials(|_request| async {
    ///         Ok(vec![("authorization".into(), format!("Bearer {}", fresh_token().await?))])
    ///     });
    /// ```
    pub fn credentials<F>(self, hook: impl Fn(Outgoing) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Vec<(String, String)>, ModelError>> + Send + 'static,
    {
        Self { hook: Some(CredentialHook::new(hook)), ..self }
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
        let Settings { provider, options, .. } = &self.settings;
        if !options.iter().all(Value::is_object) {
            return Err(ConfigError::new("options must be a JSON object"));
        }
        let vendor = Vendor::of(*provider);
        let credentials = self.key_headers(vendor);
        let endpoint = self.endpoint(vendor, !credentials.is_empty())?;

        let mut redactor = Redactor::default();
        endpoint.url(false).query_pairs().for_each(|(name, value)| redactor.add_named(&name, &value));
        let fixed = [("content-type", "application/json")].into_iter().chain(vendor.headers.iter().copied());
        let credentials = credentials.iter().map(|(name, value)| (*name, value.as_str()));
        let own = self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let mut headers = HeaderMap::new();
        for (name, value) in fixed.chain(credentials).chain(own) {
            redactor.add_named(name, value);
            insert(&mut headers, name, value)?;
        }
        let client = client::for_model(&endpoint.url(false), self.connect_timeout)?;
        Ok(HttpModel(Arc::new(Inner {
            settings: self.settings,
            client,
            endpoint,
            headers,
            hook: self.hook,
            redactor,
        })))
    }

    fn endpoint(&self, vendor: &Vendor, has_key: bool) -> Result<Endpoint, ConfigError> {
        if let Some(url) = &self.url {
            return Endpoint::exact(url);
        }
        let Settings { provider, model, .. } = &self.settings;
        let base_url = match self.base_url.clone().or_else(|| self.variable(vendor.base_url_variable)) {
            Some(base_url) => base_url,
            None if !has_key && self.hook.is_none() => return Err(vendor.missing_key(*provider)),
            None => {
                let from_environment =
                    || self.variable("AWS_REGION").or_else(|| self.variable("AWS_DEFAULT_REGION"));
                vendor.default_url(self.region.clone().or_else(from_environment))?
            }
        };
        Endpoint::new(*provider, &base_url, model)
    }

    /// The headers that carry the key and name its account.
    fn key_headers(&self, vendor: &Vendor) -> Vec<(&'static str, String)> {
        let header = |style, key: &str| match style {
            KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
            KeyHeader::Named(name) => (name, key.into()),
        };
        if self.api_key.is_some() || self.base_url.is_some() || self.url.is_some() || self.hook.is_some() {
            let is_named = self.settings.quirks.has(Quirk::ApiKeyHeader);
            let style = if is_named { KeyHeader::Named("api-key") } else { vendor.key_header };
            let key = self.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
            return Vec::from_iter(key.map(|key| header(style, key)));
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
}

impl fmt::Debug for HttpModelBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpModelBuilder")
            .field("provider", &self.settings.provider)
            .field("name", &self.settings.model)
            .finish_non_exhaustive()
    }
}
