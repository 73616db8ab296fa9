use std::{fmt, time::SystemTime};

use serde::{Deserialize, Serialize, Serializer, ser::SerializeStruct};

use super::ledger::{LedgerError, Timestamp};
use crate::tool::{Principal, ProposalState, rfc3339};

/// One change of a proposal. It is written in the same transaction as the change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AuditEvent(pub(super) StoredEvent);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct StoredEvent {
    pub(super) at: Timestamp,
    pub(super) state: ProposalState,
    pub(super) cause: Cause,
    pub(super) actor: Option<Principal>,
    pub(super) note: Option<String>,
}

/// An event in the ledger. The first release cannot read a cause that it does not know, and a replay can happen to a
/// row that it otherwise reads. So a replay is stored as `finished`, with a mark.
#[derive(Serialize, Deserialize)]
struct EventText {
    at: Timestamp,
    state: ProposalState,
    cause: Cause,
    actor: Option<Principal>,
    note: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    replayed: bool,
}

/// What brought about an [`AuditEvent`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Cause {
    /// A model's call was stored.
    Proposed,
    /// An approver approved, denied or revoked it. An approval that is not the last leaves it pending.
    Decided,
    /// Its time ran out.
    Lapsed,
    /// What was shown no longer holds.
    Outdated,
    /// A process claimed it, in order to run it.
    Claimed,
    /// A claim was given up before the body began, as a check or the ledger gave no answer.
    Released,
    /// Its body ended in time.
    Finished,
    /// Its attempt reported back after it had become uncertain, or after its caller had stopped waiting.
    LateResult,
    /// An operator found out what happened, or corrected an earlier finding.
    Reconciled,
    /// Its attempt reported success after an operator had recorded that nothing happened.
    Overridden,
    /// An allowance or a grant signed it, and it was claimed in the same step.
    Allowed,
    /// A person changed its arguments, which made a new proposal.
    Amended,
    /// Its result had not reached the caller, who has now been given it.
    Replayed,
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

    /// Who proposed, decided, amended, claimed or reconciled, or the rule that signed.
    #[must_use]
    pub fn actor(&self) -> Option<&Principal> {
        self.0.actor.as_ref()
    }

    /// The reason or note that came with it. Pass it through [`visible`](super::visible()) before showing it.
    #[must_use]
    pub fn note(&self) -> Option<&str> {
        self.0.note.as_deref()
    }

    pub(super) fn decode(text: &str) -> Result<Self, LedgerError> {
        let unreadable = |error| LedgerError::new(format!("an audit event cannot be read: {error}"));
        let EventText { at, state, cause, actor, note, replayed } =
            serde_json::from_str(text).map_err(unreadable)?;
        Ok(Self(StoredEvent {
            at,
            state,
            cause: if replayed { Cause::Replayed } else { cause },
            actor,
            note,
        }))
    }
}

/// An object with `at` (RFC 3339, in UTC), `state`, `cause`, `actor` and `note`.
impl Serialize for AuditEvent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut view = serializer.serialize_struct("AuditEvent", 5)?;
        view.serialize_field("at", &rfc3339(self.at()))?;
        view.serialize_field("state", &self.state())?;
        view.serialize_field("cause", &self.cause())?;
        view.serialize_field("actor", &self.actor())?;
        view.serialize_field("note", &self.note())?;
        view.end()
    }
}

impl StoredEvent {
    pub(super) fn encode(&self) -> Result<String, LedgerError> {
        let Self { at, state, cause, actor, note } = self.clone();
        let replayed = cause == Cause::Replayed;
        let cause = if replayed { Cause::Finished } else { cause };
        serde_json::to_string(&EventText { at, state, cause, actor, note, replayed })
            .map_err(LedgerError::new)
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
            Self::Allowed => "allowed",
            Self::Amended => "amended",
            Self::Replayed => "replayed",
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
