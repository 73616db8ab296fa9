use std::{fmt, time::SystemTime};

use serde::{Deserialize, Serialize};

use super::ledger::{LedgerError, Timestamp};
use crate::tool::{Principal, ProposalState};

/// One change of a proposal. It is written in the same transaction as the change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AuditEvent(pub(super) StoredEvent);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct StoredEvent {
    pub(super) at: Timestamp,
    pub(super) state: ProposalState,
    pub(super) cause: Cause,
    pub(super) actor: Option<Principal>,
    pub(super) note: Option<String>,
}

/// What brought about an [`AuditEvent`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// A model's call was stored.
    Proposed,
    /// An approver approved, denied or revoked it.
    Decided,
    /// Its time ran out.
    Lapsed,
    /// What was shown no longer holds.
    Outdated,
    /// A process claimed it, in order to run it.
    Claimed,
    /// A check after the claim gave no answer, so the body never began.
    Released,
    /// Its body ended in time.
    Finished,
    /// Its attempt reported back after it had become uncertain.
    LateResult,
    /// An operator found out what happened.
    Reconciled,
    /// Its attempt reported success after an operator had recorded that nothing happened.
    Overridden,
}

impl AuditEvent {
    /// When it happened, by the ledger's clock.
    #[must_use]
    pub fn at(&self) -> SystemTime {
        self.0.at.into()
    }

    /// The state that the proposal entered.
    #[must_use]
    pub fn state(&self) -> ProposalState {
        self.0.state
    }

    /// What brought it about.
    #[must_use]
    pub fn cause(&self) -> Cause {
        self.0.cause
    }

    /// Who proposed, decided, claimed or reconciled.
    #[must_use]
    pub fn actor(&self) -> Option<&Principal> {
        self.0.actor.as_ref()
    }

    /// The reason or note that came with it. Pass it through [`visible`](super::visible) before showing it.
    #[must_use]
    pub fn note(&self) -> Option<&str> {
        self.0.note.as_deref()
    }

    pub(super) fn decode(text: &str) -> Result<Self, LedgerError> {
        let unreadable = |error| LedgerError::new(format!("an audit event cannot be read: {error}"));
        serde_json::from_str(text).map(Self).map_err(unreadable)
    }
}

impl StoredEvent {
    pub(super) fn encode(&self) -> Result<String, LedgerError> {
        serde_json::to_string(self).map_err(LedgerError::new)
    }
}

impl Cause {
    /// Its stable name, such as `late_result`.
    #[must_use]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Proposed => "proposed",
            Self::Decided => "decided",
            Self::Lapsed => "lapsed",
            Self::Outdated => "outdated",
            Self::Claimed => "claimed",
            Self::Released => "released",
            Self::Finished => "finished",
            Self::LateResult => "late_result",
            Self::Reconciled => "reconciled",
            Self::Overridden => "overridden",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
