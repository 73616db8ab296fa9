use std::fmt;

/// Why a request to a model gave no reply.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ModelErrorKind {
    /// No response came in time, or the response stalled.
    Timeout,
    /// The server could not be reached, or the connection broke.
    Connection,
    /// Too many requests or tokens for now.
    RateLimited,
    /// The account is out of credit or over its spending limit. Waiting does not help.
    QuotaExhausted,
    /// The server failed or is overloaded.
    Server,
    /// The key is missing, wrong or not allowed to do this.
    Authentication,
    /// The request could not be built, or the server refused it as it is.
    InvalidRequest,
    /// The response is not in the provider's format.
    Malformed,
    /// The response is over one of the [`ReplyLimits`](crate::provider::ReplyLimits).
    TooLarge,
    /// Any other failure.
    Other,
    // New kinds go at the end, because a program can cast a kind to its number.
    /// The provider's filter blocked the prompt.
    Filtered,
    /// The server could not read what its model wrote, such as a call. The model may do better if it is told.
    BadOutput,
}

impl ModelErrorKind {
    /// Its stable name, such as `rate_limited`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::Timeout => "timeout",
            Self::Connection => "connection",
            Self::RateLimited => "rate_limited",
            Self::QuotaExhausted => "quota_exhausted",
            Self::Server => "server",
            Self::Authentication => "authentication",
            Self::InvalidRequest => "invalid_request",
            Self::Malformed => "malformed",
            Self::TooLarge => "too_large",
            Self::Filtered => "filtered",
            Self::BadOutput => "bad_output",
            Self::Other => "other",
        }
    }

    pub(super) fn summary(self) -> &'static str {
        match self {
            Self::Timeout => "the model did not answer in time",
            Self::Connection => "the connection to the model failed",
            Self::RateLimited => "the provider's rate limit was reached",
            Self::QuotaExhausted => "the account's quota is used up",
            Self::Server => "the provider's server failed",
            Self::Authentication => "authentication failed",
            Self::InvalidRequest => "the request is invalid",
            Self::Malformed => "cannot read the reply",
            Self::TooLarge => "too large",
            Self::Filtered => "the provider's filter blocked the prompt",
            Self::BadOutput => "the server could not read what the model wrote",
            Self::Other => "the request to the model failed",
        }
    }

    pub(super) fn is_transient(self) -> bool {
        matches!(self, Self::Timeout | Self::Connection | Self::RateLimited | Self::Server)
    }

    pub(in crate::provider) fn of_status(status: u16) -> Self {
        match status {
            401 | 403 => Self::Authentication,
            402 => Self::QuotaExhausted,
            408 | 504 => Self::Timeout,
            429 => Self::RateLimited,
            424 | 500..=599 => Self::Server,
            400..=499 => Self::InvalidRequest,
            _ => Self::Other,
        }
    }
}

impl fmt::Display for ModelErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
