use reqwest::Url;

use super::error::ConfigError;
use crate::provider::Provider;

/// The URLs of one model.
pub(super) struct Endpoint {
    whole: Url,
    stream: Url,
    shown: String,
}

impl Endpoint {
    pub(super) fn new(provider: Provider, base_url: &str, model: &str) -> Result<Self, ConfigError> {
        // A URL parser drops or resolves these, whatever the escaping.
        if matches!(model.trim(), "" | "." | "..") || model.contains(char::is_control) {
            return Err(ConfigError::new(format!("{model:?} is not a model's name")));
        }
        let base = parse_base(base_url)?;
        let last = base.path().rsplit('/').find(|segment| !segment.is_empty());
        let has_version = last.is_some_and(|segment| segment.starts_with("v1"));
        let under = |version: Option<&str>, path: &[&str]| {
            let mut url = base.clone();
            if let Ok(mut segments) = url.path_segments_mut() {
                segments.pop_if_empty().extend(version.filter(|_| !has_version)).extend(path);
            }
            url
        };
        // OpenAI's base URLs end in their version, whatever that is called. A bare host gets the usual one.
        let openai_version = last.is_none().then_some("v1");
        let gemini = |method: &str| {
            let (collection, name) = match model.split_once('/') {
                Some(named @ ("models" | "tunedModels", _)) => named,
                _ => ("models", model),
            };
            under(Some("v1beta"), &[collection, &format!("{name}:{method}")])
        };
        let whole = match provider {
            Provider::OpenAiChat => under(openai_version, &["chat", "completions"]),
            Provider::OpenAiResponses => under(openai_version, &["responses"]),
            Provider::Anthropic => under(Some("v1"), &["messages"]),
            Provider::Gemini => gemini("generateContent"),
            Provider::GeminiInteractions => under(Some("v1beta"), &["interactions"]),
            Provider::Bedrock => under(None, &["model", model, "converse"]),
        };
        let mut stream = whole.clone();
        if provider == Provider::Gemini {
            stream = gemini("streamGenerateContent");
            stream.query_pairs_mut().append_pair("alt", "sse");
        }
        Ok(Self::of(whole, stream))
    }

    /// `url` as it is. Google names the method in it, and has another for streams.
    pub(super) fn exact(url: &str) -> Result<Self, ConfigError> {
        let whole = parse_base(url)?;
        let mut stream = whole.clone();
        if let Some(resource) = whole.path().strip_suffix(":generateContent") {
            stream.set_path(&format!("{resource}:streamGenerateContent"));
            stream.query_pairs_mut().append_pair("alt", "sse");
        } else if let Some(resource) = whole.path().strip_suffix(":rawPredict") {
            stream.set_path(&format!("{resource}:streamRawPredict"));
        }
        Ok(Self::of(whole, stream))
    }

    fn of(whole: Url, stream: Url) -> Self {
        let shown = format!("{}{}", whole.origin().ascii_serialization(), whole.path());
        Self { whole, stream, shown }
    }

    pub(super) fn url(&self, stream: bool) -> Url {
        if stream { self.stream.clone() } else { self.whole.clone() }
    }

    /// The URL for messages, without its query.
    pub(super) fn shown(&self) -> &str {
        &self.shown
    }
}

/// The messages leave the URL out, since it may hold a secret.
fn parse_base(base_url: &str) -> Result<Url, ConfigError> {
    let hint = "it should look like http://127.0.0.1:8080/v1";
    let url = Url::parse(base_url)
        .map_err(|error| ConfigError::new(format!("the base URL is invalid ({error}); {hint}")))?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(ConfigError::new(format!(
            "the base URL does not start with http:// or https://; {hint}"
        )));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(ConfigError::new("the base URL holds a user or a password; send a header instead"));
    }
    Ok(url)
}
