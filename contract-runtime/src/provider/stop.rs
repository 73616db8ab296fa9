use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a model stopped. Only [`Calls`](Self::Calls) comes with calls to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// It finished its answer.
    Done,
    /// It waits for the results of its calls.
    Calls,
    /// The model declined.
    Refused,
    /// The provider's filter blocked the prompt or the answer.
    Filtered,
    /// It ran into a limit on tokens or time.
    Truncated,
    /// The provider interrupted a long turn, which another request can continue.
    Paused,
    /// What the model wrote was malformed or broke its schema.
    BadOutput,
    /// The stream ended before it gave a stop reason.
    EndedEarly,
    /// The provider gave no reason, or one that is not known here.
    Unknown,
    /// It waits for something that this library does not carry, which the reply's explanation names.
    Unsupported,
}

impl StopReason {
    /// Whether the model ended its turn by itself: [`Done`](Self::Done) or [`Calls`](Self::Calls).
    #[must_use]
    pub fn is_normal(self) -> bool {
        matches!(self, Self::Done | Self::Calls)
    }

    /// Its stable name, such as `ended_early`.
    #[must_use]
    pub fn code(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Calls => "calls",
            Self::Refused => "refused",
            Self::Filtered => "filtered",
            Self::Truncated => "truncated",
            Self::Paused => "paused",
            Self::BadOutput => "bad_output",
            Self::EndedEarly => "ended_early",
            Self::Unknown => "unknown",
            Self::Unsupported => "unsupported",
        }
    }
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.code())
    }
}
