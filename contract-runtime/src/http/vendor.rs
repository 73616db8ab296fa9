//! Each vendor's address, headers and environment variables, as its own SDK has them.

use super::error::ConfigError;
use crate::provider::Provider;

#[derive(Clone, Copy)]
pub(super) enum KeyHeader {
    Bearer,
    Named(&'static str),
}

pub(super) struct Vendor {
    /// How a key from the application is sent.
    pub(super) key_header: KeyHeader,
    /// In order of precedence.
    pub(super) key_variables: &'static [(&'static str, KeyHeader)],
    /// Headers that belong to the environment's key, by variable.
    pub(super) account_variables: &'static [(&'static str, &'static str)],
    pub(super) base_url_variable: &'static str,
    pub(super) headers: &'static [(&'static str, &'static str)],
    /// `{region}` stands for an AWS region.
    default_url: &'static str,
}

const OPENAI: Vendor = Vendor {
    key_header: KeyHeader::Bearer,
    key_variables: &[("OPENAI_API_KEY", KeyHeader::Bearer)],
    account_variables: &[("OPENAI_ORG_ID", "openai-organization"), ("OPENAI_PROJECT_ID", "openai-project")],
    base_url_variable: "OPENAI_BASE_URL",
    headers: &[],
    default_url: "https://api.openai.com",
};

const ANTHROPIC_KEY: KeyHeader = KeyHeader::Named("x-api-key");
const ANTHROPIC: Vendor = Vendor {
    key_header: ANTHROPIC_KEY,
    key_variables: &[("ANTHROPIC_API_KEY", ANTHROPIC_KEY), ("ANTHROPIC_AUTH_TOKEN", KeyHeader::Bearer)],
    account_variables: &[],
    base_url_variable: "ANTHROPIC_BASE_URL",
    headers: &[("anthropic-version", "2023-06-01")],
    default_url: "https://api.anthropic.com",
};

const GOOGLE_KEY: KeyHeader = KeyHeader::Named("x-goog-api-key");
const GOOGLE: Vendor = Vendor {
    key_header: GOOGLE_KEY,
    key_variables: &[("GOOGLE_API_KEY", GOOGLE_KEY), ("GEMINI_API_KEY", GOOGLE_KEY)],
    account_variables: &[],
    base_url_variable: "GOOGLE_GEMINI_BASE_URL",
    headers: &[],
    default_url: "https://generativelanguage.googleapis.com",
};

const AMAZON: Vendor = Vendor {
    key_header: KeyHeader::Bearer,
    key_variables: &[("AWS_BEARER_TOKEN_BEDROCK", KeyHeader::Bearer)],
    account_variables: &[],
    base_url_variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    headers: &[],
    default_url: "https://bedrock-runtime.{region}.amazonaws.com",
};

impl Vendor {
    pub(super) fn of(provider: Provider) -> &'static Self {
        match provider {
            Provider::OpenAiChat | Provider::OpenAiResponses => &OPENAI,
            Provider::Anthropic => &ANTHROPIC,
            Provider::Gemini | Provider::GeminiInteractions => &GOOGLE,
            Provider::Bedrock => &AMAZON,
        }
    }

    pub(super) fn default_url(&self, region: Option<String>) -> Result<String, ConfigError> {
        let Some((before, after)) = self.default_url.split_once("{region}") else {
            return Ok(self.default_url.into());
        };
        let region = region.ok_or_else(|| ConfigError::new("Bedrock needs a region: set AWS_REGION"))?;
        // It becomes part of the host that gets the key.
        if region.is_empty() || !region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Err(ConfigError::new("the AWS region must look like us-east-1"));
        }
        Ok(format!("{before}{region}{after}"))
    }

    pub(super) fn missing_key(&self, provider: Provider) -> ConfigError {
        let variables: Vec<_> = self.key_variables.iter().map(|(variable, _)| *variable).collect();
        ConfigError::new(format!(
            "no API key for {provider}: set {}, or give the base URL of a server that needs none",
            variables.join(" or ")
        ))
    }
}
