use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

/// A wire format for tools, requests and replies. Compatible servers speak one of these too.
///
/// ```
/// use contract_runtime::Provider;
///
/// let provider: Provider = "openai-chat".parse()?;
/// let reply = provider.parse_reply(r#"{"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]}"#)?;
/// assert_eq!((reply.text(), reply.calls().len()), ("Hi", 0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI's Chat Completions: `openai-chat`.
    OpenAiChat,
    /// OpenAI's Responses: `openai-responses`.
    OpenAiResponses,
    /// Anthropic's Messages: `anthropic`.
    Anthropic,
    /// Gemini's `generateContent`: `gemini`.
    Gemini,
    /// Gemini's Interactions: `gemini-interactions`.
    GeminiInteractions,
    /// Amazon Bedrock's Converse: `bedrock`.
    Bedrock,
}

impl Provider {
    /// Every provider.
    pub const ALL: &[Self] = &[
        Self::OpenAiChat,
        Self::OpenAiResponses,
        Self::Anthropic,
        Self::Gemini,
        Self::GeminiInteractions,
        Self::Bedrock,
    ];

    /// The name that `FromStr` reads.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OpenAiChat => "openai-chat",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::GeminiInteractions => "gemini-interactions",
            Self::Bedrock => "bedrock",
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Provider {
    type Err = UnknownProvider;

    fn from_str(name: &str) -> Result<Self, UnknownProvider> {
        Self::ALL
            .iter()
            .copied()
            .find(|provider| provider.as_str() == name)
            .ok_or_else(|| UnknownProvider(name.into()))
    }
}

impl TryFrom<String> for Provider {
    type Error = UnknownProvider;

    fn try_from(name: String) -> Result<Self, UnknownProvider> {
        name.parse()
    }
}

impl From<Provider> for &str {
    fn from(provider: Provider) -> Self {
        provider.as_str()
    }
}

/// A name that is not a [`Provider`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownProvider(String);

impl fmt::Display for UnknownProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Provider::ALL.iter().map(|provider| provider.as_str()).collect();
        write!(f, "unknown provider {:?}; use one of {}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownProvider {}
