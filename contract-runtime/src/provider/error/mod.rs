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
    pub(super) kind: ModelErrorKind,
    pub(super) retryable: bool,
    pub(super) status: Option<u16>,
    pub(super) retry_after: Option<Duration>,
    pub(super) code: Option<String>,
    pub(super) request_id: Option<Box<str>>,
    pub(super) message: String,
}

impl ModelError {
    /// An error that is retryable if its kind usually is.
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        let retryable = kind.is_transient();
        Self {
            kind,
            retryable,
            status: None,
            retry_after: None,
            code: None,
            request_id: None,
            message: message.into(),
        }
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

    /// The provider's id for the request, which its support asks for.
    #[must_use]
    pub fn request_id(&self) -> Option<&str> {
        self.request_id.as_deref()
    }

    /// Whether the server refuses reasoning in the history, as Claude does once the instructions, the tools or an
    /// earlier message have changed. [`make_portable`](super::Conversation::make_portable) drops that reasoning.
    #[must_use]
    pub fn is_stale_reasoning(&self) -> bool {
        let text = format!("{} {}", self.provider_code().unwrap_or_default(), self.message).to_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        let is_about_reasoning = has(&["thinking", "thought", "reasoning"]);
        self.kind == ModelErrorKind::InvalidRequest
            && (has(&["different conversation", "invalid_encrypted_content"])
                || (is_about_reasoning && has(&["signature", "bound", "binding", "prefix", "modified"])))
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
        let request_id = self.request_id.as_deref().map(|id| rewrite(id).into());
        Self { code: self.code.as_deref().map(&rewrite), request_id, message: rewrite(&self.message), ..self }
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
        if let Some(id) = self.request_id() {
            f.write_str(" (request ")?;
            write_inert(f, id)?;
            f.write_char(')')?;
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
