mod body;
mod kind;

use std::{
    fmt::{self, Write},
    time::Duration,
};

pub use kind::ModelErrorKind;

/// The most characters of a message that `Display` shows.
const SHOWN_CHARS: usize = 1000;

/// A request to a model that gave no reply.
///
/// ```
/// use contract_runtime::{Provider, provider::ModelErrorKind};
///
/// let body = r#"{"error": {"type": "insufficient_quota", "message": "Check your plan."}}"#;
/// let error = Provider::OpenAiChat.parse_error(429, [("retry-after", "20")], body);
/// assert_eq!(error.kind(), ModelErrorKind::QuotaExhausted);
/// assert!(!error.is_retryable());
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelError {
    kind: ModelErrorKind,
    retryable: bool,
    status: Option<u16>,
    retry_after: Option<Duration>,
    code: Option<String>,
    message: String,
}

impl ModelError {
    /// An error that is retryable if its kind usually is.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        let retryable = kind.is_transient();
        Self { kind, retryable, status: None, retry_after: None, code: None, message: message.into() }
    }

    /// Sets the HTTP status.
    #[must_use]
    pub fn with_status(self, status: u16) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Sets how long the server asks its client to wait.
    #[must_use]
    pub fn with_retry_after(self, delay: Duration) -> Self {
        Self { retry_after: Some(delay), ..self }
    }

    /// Sets whether the same request may succeed later.
    #[must_use]
    pub fn with_retryable(self, retryable: bool) -> Self {
        Self { retryable, ..self }
    }

    /// What went wrong.
    #[must_use]
    pub fn kind(&self) -> ModelErrorKind {
        self.kind
    }

    /// Whether the same request may succeed later.
    #[must_use]
    pub fn is_retryable(&self) -> bool {
        self.retryable
    }

    /// How long the server asks its client to wait.
    #[must_use]
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    /// The HTTP status, or the one that the error's body stands for.
    #[must_use]
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// The provider's name for the error, such as `overloaded_error`.
    #[must_use]
    pub fn provider_code(&self) -> Option<&str> {
        self.code.as_deref()
    }

    /// The message as it came. `Display` shortens it and escapes its control characters.
    #[must_use]
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn malformed(cause: impl fmt::Display) -> Self {
        Self::new(ModelErrorKind::Malformed, cause.to_string())
    }

    pub(crate) fn invalid_request(cause: impl fmt::Display) -> Self {
        Self::new(ModelErrorKind::InvalidRequest, cause.to_string())
    }

    /// Rewrites each text that a server may have supplied.
    pub(crate) fn map_text(self, rewrite: impl Fn(&str) -> String) -> Self {
        Self { code: self.code.as_deref().map(&rewrite), message: rewrite(&self.message), ..self }
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.kind.summary())?;
        if let Some(status) = self.status {
            write!(f, " (HTTP {status})")?;
        }
        for text in [self.provider_code().unwrap_or_default(), &self.message] {
            if !text.is_empty() {
                f.write_str(": ")?;
                write_inert(f, text)?;
            }
        }
        Ok(())
    }
}

/// Writes a server's text so that it cannot drive a terminal or forge a line in a log.
fn write_inert(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let mut characters = text.chars();
    for character in characters.by_ref().take(SHOWN_CHARS) {
        match character {
            '"' | '\'' | '\\' => f.write_char(character)?,
            _ => write!(f, "{}", character.escape_debug())?,
        }
    }
    characters.next().map_or(Ok(()), |_| f.write_char('…'))
}

impl std::error::Error for ModelError {}
