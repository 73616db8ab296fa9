//! The state machine. Every change to a stored proposal is worked out here, and nowhere else.

use super::{
    Record,
    audit::{Cause, StoredEvent},
    ledger::Timestamp,
    progress::{Approval, Attempt},
};
use crate::tool::{Output, Principal, ProposalState};

/// What an operator found out about an uncertain write.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Finding {
    /// It happened.
    Succeeded,
    /// It did not happen, and no longer can.
    NotApplied,
}

/// What the holder of a claim reports. Every text here may be shown to the model.
#[derive(Debug, Clone)]
pub(crate) enum Ending {
    /// With the result, unless that could not be shown.
    Succeeded(Option<Output>),
    NotApplied(String),
    /// The body failed or panicked without saying whether it changed anything.
    Unknown(Option<String>),
    /// The deadline passed, and the body is still at work.
    Overdue,
    /// A check said no, so the body never began.
    Outdated(String),
    /// A check gave no answer, so the body never began.
    Released,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Approve(&'a Approval),
    Deny { by: &'a Principal, reason: &'a str },
    Revoke { by: &'a Principal, reason: &'a str },
    Lapse,
    Outdate(&'a str),
    Claim { attempt: Attempt, deadline: Timestamp },
    End(&'a Ending),
    Reconcile { by: &'a Principal, finding: Finding, note: &'a str },
}

impl Step<'_> {
    /// The state that this step leads to from `from`, if it is allowed there.
    pub(super) fn leads(self, from: ProposalState) -> Option<(ProposalState, Cause)> {
        use ProposalState::{
            Approved, Denied, Expired, NotApplied, Pending, Revoked, Running, Stale, Succeeded, Uncertain,
        };

        Some(match (from, self) {
            (Pending, Self::Approve(_)) => (Approved, Cause::Decided),
            (Pending, Self::Deny { .. }) => (Denied, Cause::Decided),
            (Approved, Self::Revoke { .. }) => (Revoked, Cause::Decided),
            (Approved, Self::Claim { .. }) => (Running, Cause::Claimed),
            (Pending | Approved, Self::Lapse) => (Expired, Cause::Lapsed),
            (Pending | Approved, Self::Outdate(_)) | (Running, Self::End(Ending::Outdated(_))) => {
                (Stale, Cause::Outdated)
            }

            (Running, Self::End(Ending::Succeeded(_))) => (Succeeded, Cause::Finished),
            (Running, Self::End(Ending::NotApplied(_))) => (NotApplied, Cause::Finished),
            (Running, Self::End(Ending::Unknown(_))) => (Uncertain, Cause::Finished),
            (Running, Self::End(Ending::Released)) => (Approved, Cause::Released),
            (Running, Self::End(Ending::Overdue) | Self::Lapse) => (Uncertain, Cause::Lapsed),

            (Uncertain, Self::End(Ending::Succeeded(_))) => (Succeeded, Cause::LateResult),
            (Uncertain, Self::End(Ending::NotApplied(_) | Ending::Outdated(_) | Ending::Released)) => {
                (NotApplied, Cause::LateResult)
            }
            (Uncertain, Self::Reconcile { finding: Finding::Succeeded, .. }) => {
                (Succeeded, Cause::Reconciled)
            }
            (Uncertain, Self::Reconcile { finding: Finding::NotApplied, .. }) => {
                (NotApplied, Cause::Reconciled)
            }

            (NotApplied, Self::End(Ending::Succeeded(_))) => (Succeeded, Cause::Overridden),
            _ => return None,
        })
    }

    /// Whether it must reach the ledger before the row lapses. What has happened is recorded however late.
    pub(super) fn must_be_in_time(self) -> bool {
        matches!(self, Self::Approve(_) | Self::Deny { .. } | Self::Revoke { .. } | Self::Claim { .. })
    }

    /// The record after this step, not yet sealed, and its audit event.
    pub(super) fn take(self, record: &Record, at: Timestamp) -> Option<(Record, StoredEvent)> {
        let (state, cause) = self.leads(record.state())?;
        if !record.verified && matches!(state, ProposalState::Approved | ProposalState::Running) {
            return None;
        }
        let mut next = record.clone();
        let (progress, mut deadline) = (&mut next.progress, None);
        let (actor, note) = match self {
            Self::Approve(approval) => {
                progress.approval = Some(approval.clone());
                (Some(&approval.approver), None)
            }
            Self::Deny { by, reason } | Self::Revoke { by, reason } => (Some(by), Some(reason)),
            Self::Reconcile { by, note, .. } => (Some(by), Some(note)),
            Self::Outdate(reason) => (None, Some(reason)),
            Self::Claim { attempt, deadline: until } => {
                (progress.attempt, deadline) = (Some(attempt), Some(until));
                (Some(&record.terms.principal), None)
            }
            Self::Lapse | Self::End(Ending::Overdue) => (None, None),
            Self::End(ending) => {
                // A released approval belongs to no attempt, so that none can later report on it.
                let attempt = progress.attempt.filter(|_| state != ProposalState::Approved);
                progress.attempt = attempt.map(|attempt| Attempt { grace_ends_at: None, ..attempt });
                if let Ending::Succeeded(output) = ending {
                    progress.result = output.clone().map(Into::into);
                }
                (None, ending.reason())
            }
        };
        let note = note.filter(|note| !note.is_empty()).map(str::to_owned);
        // An operator's note is for the audit trail alone.
        progress.reason = note.clone().filter(|_| cause != Cause::Reconciled);
        next.row.lapses_at = match state {
            ProposalState::Approved => progress.approval.as_ref().map(|approval| approval.expires_at),
            _ => deadline,
        };
        (next.row.state, next.row.changed_at) = (state, at);
        next.row.revision = record.row.revision.checked_add(1)?;
        Some((next, StoredEvent { at, state, cause, actor: actor.cloned(), note }))
    }
}

impl Ending {
    /// For logs, which must not hold results.
    pub(crate) fn as_str(&self) -> &'static str {
        match self {
            Self::Succeeded(_) => "succeeded",
            Self::NotApplied(_) => "not_applied",
            Self::Unknown(_) | Self::Overdue => "unknown",
            Self::Outdated(_) | Self::Released => "never_began",
        }
    }

    fn reason(&self) -> Option<&str> {
        match self {
            Self::NotApplied(reason) | Self::Outdated(reason) => Some(reason),
            Self::Unknown(reason) => reason.as_deref(),
            Self::Succeeded(_) | Self::Overdue | Self::Released => None,
        }
    }
}
