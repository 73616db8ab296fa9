use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::id::ParseError;

/// Where a proposal stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ProposalState {
    /// It waits for a decision.
    Pending,
    /// It is approved, and has not started.
    Approved,
    /// It has been claimed, and its deadline has not passed.
    Running,
    /// It may have happened. It stays so until a late result or an operator says.
    Uncertain,
    /// It happened.
    Succeeded,
    /// It was started, and changed nothing.
    NotApplied,
    /// An approver said no.
    Denied,
    /// Its approval was taken back before it started.
    Revoked,
    /// It was not decided, or not started, in time.
    Expired,
    /// What was shown is no longer what would happen.
    Stale,
}

impl ProposalState {
    /// Every state.
    pub const ALL: &[Self] = &[
        Self::Pending,
        Self::Approved,
        Self::Running,
        Self::Uncertain,
        Self::Succeeded,
        Self::NotApplied,
        Self::Denied,
        Self::Revoked,
        Self::Expired,
        Self::Stale,
    ];

    /// Its stable name, such as `not_applied`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Running => "running",
            Self::Uncertain => "uncertain",
            Self::Succeeded => "succeeded",
            Self::NotApplied => "not_applied",
            Self::Denied => "denied",
            Self::Revoked => "revoked",
            Self::Expired => "expired",
            Self::Stale => "stale",
        }
    }

    /// Whether it is `pending` or `approved`, and so counts towards its principal's cap.
    #[must_use]
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Approved)
    }

    /// Whether it is `running` or `uncertain`, and so keeps other writes off its target.
    #[must_use]
    pub fn is_fencing(self) -> bool {
        matches!(self, Self::Running | Self::Uncertain)
    }

    /// Whether it is neither open nor fencing, and so is pruned in time.
    #[must_use]
    pub fn is_finished(self) -> bool {
        !self.is_open() && !self.is_fencing()
    }

    /// Whether it is `denied` or `revoked`, and so holds off the same call for a while.
    #[must_use]
    pub fn is_refused(self) -> bool {
        matches!(self, Self::Denied | Self::Revoked)
    }
}

impl fmt::Display for ProposalState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for ProposalState {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::ALL.iter().copied().find(|state| state.as_str() == text).ok_or(ParseError::expected(
            "pending, approved, running, uncertain, succeeded, not_applied, denied, revoked, expired or stale",
        ))
    }
}
