use std::{error::Error, fmt, time::Duration};

use super::{budget::Limit, check::Flaw, paused::Paused};
use crate::{
    approval::visible,
    provider::{ModelError, StopReason},
    schema::Problems,
    tool::Gate,
};

/// The most bytes of a refusal or of errors that `Display` shows.
const SHOWN_BYTES: usize = 1000;

/// Why a run ended. `Display` says it in one line that is safe for a terminal.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum End<T = String> {
    /// The model answered, and the answer passed every gate.
    #[non_exhaustive]
    Accepted {
        /// The answer.
        value: T,
        /// 1 for the first answer, 2 for its repair, and so on.
        attempt: u32,
    },
    /// A write waits for a person, or for its result. [`Agent::resume`](super::Agent::resume) goes on from here.
    Paused(Paused),
    /// The model declined, or the provider's filter blocked the prompt or the answer.
    #[non_exhaustive]
    Refused {
        /// What the model or the provider said. It can be empty.
        reason: String,
        /// Whether it was the filter.
        filtered: bool,
    },
    /// The last answer failed the schema or `validate`, and no repair is left or allowed.
    #[non_exhaustive]
    Invalid {
        /// The kind of failure.
        flaw: Flaw,
        /// What was wrong with the last answer.
        errors: Problems,
        /// How many answers the model gave.
        attempts: u32,
    },
    /// `authorize` said no to the answer.
    Denied,
    /// The model or a check gave no answer. The conversation can be run again as it is.
    #[non_exhaustive]
    Unavailable {
        /// [`Gate::Transport`] for the model, or else the gate of the check.
        gate: Gate,
        /// How long the server asks its client to wait.
        retry_after: Option<Duration>,
        /// The model's error, which tells whether trying again can help. A check's error is only logged.
        error: Option<ModelError>,
    },
    /// The reply was cut short by a limit, or stopped for an unknown reason. It is never completed or checked.
    Incomplete(StopReason),
    /// A write may or may not have happened. The model was not asked again, and a person must check.
    Uncertain,
    /// A paused call has no such proposal: the state was edited, or is another caller's or another ledger's.
    Mismatch,
    /// The budget is spent.
    Limit(Limit),
    /// The application cancelled.
    Cancelled,
    /// The reply waits for a feature of its provider that this library does not carry. None of its calls ran.
    #[non_exhaustive]
    Unsupported {
        /// The feature, in words.
        feature: String,
    },
}

impl<T> End<T> {
    /// Its stable name, such as `accepted`.
    #[must_use]
    pub fn code(&self) -> &'static str {
        match self {
            Self::Accepted { .. } => "accepted",
            Self::Paused(_) => "paused",
            Self::Refused { .. } => "refused",
            Self::Invalid { .. } => "invalid",
            Self::Denied => "denied",
            Self::Unavailable { .. } => "unavailable",
            Self::Incomplete(_) => "incomplete",
            Self::Uncertain => "uncertain",
            Self::Mismatch => "mismatch",
            Self::Limit(_) => "limit",
            Self::Cancelled => "cancelled",
            Self::Unsupported { .. } => "unsupported",
        }
    }

    /// The gate that stopped the run, if one did.
    #[must_use]
    pub fn gate(&self) -> Option<Gate> {
        match self {
            Self::Accepted { .. } | Self::Limit(_) | Self::Cancelled => None,
            Self::Refused { .. } | Self::Incomplete(_) | Self::Unsupported { .. } => Some(Gate::Transport),
            Self::Invalid { flaw, .. } => Some(flaw.gate()),
            Self::Denied => Some(Gate::Policy),
            Self::Unavailable { gate, .. } => Some(*gate),
            Self::Paused(_) | Self::Mismatch => Some(Gate::Approval),
            Self::Uncertain => Some(Gate::Execution),
        }
    }

    pub(super) fn model_failed(error: ModelError) -> Self {
        Self::Unavailable { gate: Gate::Transport, retry_after: error.retry_after(), error: Some(error) }
    }

    pub(super) fn into_value(self) -> Result<T, Unanswered> {
        match self {
            Self::Accepted { value, .. } => Ok(value),
            other => Err(Unanswered { code: other.code(), text: other.to_string() }),
        }
    }
}

impl<T> fmt::Display for End<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Accepted { .. } => f.write_str("the answer was accepted"),
            Self::Paused(_) => f.write_str("the run is paused at a write"),
            Self::Refused { reason, filtered } => {
                f.write_str(if *filtered {
                    "the provider's filter blocked it"
                } else {
                    "the model refused"
                })?;
                match reason.split_at(reason.floor_char_boundary(SHOWN_BYTES)) {
                    ("", _) => Ok(()),
                    (shown, rest) => {
                        write!(f, ": {}{}", visible(shown), if rest.is_empty() { "" } else { "…" })
                    }
                }
            }
            Self::Invalid { errors, .. } => {
                let summary = errors.summary(SHOWN_BYTES);
                let lines: Vec<_> =
                    summary.lines().map(|line| visible(line.trim_start_matches("- "))).collect();
                write!(f, "the answer is invalid: {}", lines.join("; "))
            }
            Self::Denied => f.write_str("the answer was denied by policy"),
            Self::Unavailable { error: Some(error), .. } => error.fmt(f),
            Self::Unavailable { gate, .. } => write!(f, "the {gate} check of the answer gave no verdict"),
            Self::Incomplete(StopReason::Truncated) => {
                f.write_str("the reply was cut off at its token limit")
            }
            Self::Incomplete(_) => f.write_str("the reply stopped for an unknown reason"),
            Self::Uncertain => f.write_str("a write may or may not have happened; a person must check it"),
            Self::Mismatch => f.write_str("the paused run does not match this caller's proposals"),
            Self::Limit(limit) => write!(f, "the run reached its limit on {limit}"),
            Self::Cancelled => f.write_str("the run was cancelled"),
            Self::Unsupported { feature } => {
                let shown = &feature[..feature.floor_char_boundary(SHOWN_BYTES)];
                write!(f, "the reply needs {}, which this library does not carry", visible(shown))
            }
        }
    }
}

/// A run that ended without an accepted answer, from [`Run::into_value`](super::Run::into_value).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unanswered {
    code: &'static str,
    text: String,
}

impl Unanswered {
    /// The [code](End::code) of the run's end.
    #[must_use]
    pub fn code(&self) -> &'static str {
        self.code
    }
}

impl fmt::Display for Unanswered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Error for Unanswered {}
