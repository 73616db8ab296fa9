//! The state machine. Every change to a stored proposal is worked out here, and nowhere else.

use super::{
    audit::{Cause, StoredEvent},
    ledger::Timestamp,
    progress::{Approval, Claimant},
    record::Record,
};
use crate::tool::{Output, Principal, ProposalId, ProposalState};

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
pub(crate) enum Ending {
    /// `result` is absent if it broke its schema. `unheard` says that it has not reached a caller who will call again.
    Succeeded {
        result: Option<Output>,
        unheard: bool,
    },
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
pub(super) enum Transition<'a> {
    /// An approval that does not change the state: one that is not the last, or that comes after the last.
    Agree {
        by: &'a Principal,
        note: &'a str,
    },
    Approve {
        approval: &'a Approval,
        note: &'a str,
    },
    Deny {
        by: &'a Principal,
        reason: &'a str,
    },
    Revoke {
        by: &'a Principal,
        reason: &'a str,
    },
    Amend {
        by: &'a Principal,
        successor: ProposalId,
    },
    /// The row's time has run out.
    Lapse,
    Outdate(&'a str),
    Claim {
        claimant: Claimant,
        deadline: Timestamp,
    },
    /// Uses up a revision, so that a claim which the ledger never answered can no longer be stored.
    BlockLateClaim,
    End(&'a Ending),
    Reconcile {
        by: &'a Principal,
        finding: Finding,
        note: &'a str,
    },
    Correct {
        by: &'a Principal,
        finding: Finding,
        note: &'a str,
    },
    /// A caller who had missed the result has now been given it.
    Replay,
}

impl Transition<'_> {
    /// The state that it takes this record to, and the cause for the audit trail. `None` means that it is not allowed in
    /// the record's state.
    pub(super) fn destination(self, record: &Record) -> Option<(ProposalState, Cause)> {
        use ProposalState::{
            Approved, Denied, Expired, NotApplied, Pending, Revoked, Running, Stale, Succeeded, Uncertain,
        };

        let by_rule = record.is_signed_by_rule();
        let has_not_reported = record.progress.claimant.is_some_and(|it| it.grace_ends_at.is_some());
        Some(match (record.state(), self) {
            (open @ (Pending | Approved), Self::Agree { .. }) => (open, Cause::Decided),
            (Pending, Self::Approve { .. }) => (Approved, Cause::Decided),
            (Pending, Self::Deny { .. }) => (Denied, Cause::Decided),
            (Pending | Approved, Self::Revoke { .. }) if record.agreed().next().is_some() => {
                (Revoked, Cause::Decided)
            }
            (Approved, Self::Revoke { .. }) => (Revoked, Cause::Decided),
            (Pending | Approved, Self::Amend { .. }) => (Stale, Cause::Amended),
            (Pending | Approved, Self::Lapse) => (Expired, Cause::Lapsed),
            (Pending | Approved, Self::Outdate(_)) | (Running, Self::End(Ending::Outdated(_))) => {
                (Stale, Cause::Outdated)
            }

            (Approved, Self::Claim { .. }) => {
                (Running, if by_rule { Cause::Allowed } else { Cause::Claimed })
            }
            // A rule signs for one claim only. If its row stayed approved, it could be resumed when the rule would no
            // longer sign it.
            (Approved, Self::BlockLateClaim) | (Running, Self::End(Ending::Released)) => {
                (if by_rule { Stale } else { Approved }, Cause::Released)
            }

            (Running, Self::End(Ending::Succeeded { .. })) => (Succeeded, Cause::Finished),
            (Running, Self::End(Ending::NotApplied(_))) => (NotApplied, Cause::Finished),
            (Running, Self::End(Ending::Unknown(_))) => (Uncertain, Cause::Finished),
            (Running, Self::End(Ending::Overdue) | Self::Lapse) => (Uncertain, Cause::Lapsed),

            (Uncertain, Self::End(Ending::Succeeded { .. })) => (Succeeded, Cause::LateResult),
            (Uncertain, Self::End(Ending::NotApplied(_) | Ending::Outdated(_) | Ending::Released)) => {
                (NotApplied, Cause::LateResult)
            }
            (Uncertain, Self::Reconcile { finding: Finding::Succeeded, .. })
            | (NotApplied, Self::Correct { finding: Finding::Succeeded, .. }) => {
                (Succeeded, Cause::Reconciled)
            }
            (Uncertain, Self::Reconcile { finding: Finding::NotApplied, .. })
            | (Succeeded, Self::Correct { finding: Finding::NotApplied, .. }) => {
                (NotApplied, Cause::Reconciled)
            }

            (NotApplied, Self::End(Ending::Succeeded { .. })) => (Succeeded, Cause::Overridden),
            // This confirms an operator's finding, which can then no longer be corrected.
            (Succeeded, Self::End(Ending::Succeeded { .. })) if has_not_reported => {
                (Succeeded, Cause::LateResult)
            }
            // The success was stored as if its caller would hear it, but the caller has been told `uncertain` or left.
            (Succeeded, Self::End(Ending::Succeeded { unheard: true, .. })) if !record.progress.unheard => {
                (Succeeded, Cause::LateResult)
            }
            (Succeeded, Self::Replay) => (Succeeded, Cause::Replayed),
            _ => return None,
        })
    }

    /// Whether it must reach the ledger before the row lapses. What has happened is recorded however late.
    pub(super) fn must_be_in_time(self) -> bool {
        matches!(
            self,
            Self::Agree { .. }
                | Self::Approve { .. }
                | Self::Deny { .. }
                | Self::Revoke { .. }
                | Self::Amend { .. }
                | Self::Claim { .. }
        )
    }

    /// The record's next revision, which is not yet sealed, and the audit event that goes with it.
    pub(super) fn applied_to(self, record: &Record, at: Timestamp) -> Option<(Record, StoredEvent)> {
        let (state, cause) = self.destination(record)?;
        // A row that fails its seal can be closed, but can never become one that may run.
        if !record.verified && (state.is_open() || state == ProposalState::Running) {
            return None;
        }
        let mut next = record.clone();
        next.row.revision = record.row.revision.checked_add(1)?;
        let (actor, note) = self.write_progress(&mut next);
        let note = note.filter(|note| !note.is_empty());

        if state != record.state() {
            // The notes of approvals and findings are for the audit trail alone.
            let is_for_model =
                matches!(self, Self::Deny { .. } | Self::Revoke { .. } | Self::Outdate(_) | Self::End(_));
            next.progress.reason = if is_for_model { note.clone() } else { None };
            next.row.lapses_at = match (self, &next.progress.approval) {
                (Self::Claim { deadline, .. }, _) => Some(deadline),
                (_, Some(approval)) if state == ProposalState::Approved => Some(approval.expires_at),
                _ => None,
            };
            (next.row.state, next.row.changed_at) = (state, at);
        }
        Some((next, StoredEvent { at, state, cause, actor, note }))
    }

    /// Notes it in the record's progress, and gives the event's actor and note.
    fn write_progress(self, record: &mut Record) -> (Option<Principal>, Option<String>) {
        match self {
            Self::Agree { by, note } => {
                if record.state() == ProposalState::Pending && record.would_count(by) {
                    record.progress.votes.push(by.clone());
                }
                (Some(by.clone()), Some(note.into()))
            }
            Self::Approve { approval, note } => {
                record.progress.approval = Some(approval.clone());
                (Some(approval.approver.clone()), Some(note.into()))
            }
            Self::Deny { by, reason: note }
            | Self::Revoke { by, reason: note }
            | Self::Reconcile { by, note, .. }
            | Self::Correct { by, note, .. } => (Some(by.clone()), Some(note.into())),
            Self::Amend { by, successor } => {
                record.progress.successor = Some(successor);
                (Some(by.clone()), Some(format!("replaced by {successor}")))
            }
            Self::Outdate(reason) => (None, Some(reason.into())),
            Self::Claim { claimant, .. } => {
                record.progress.claimant = Some(claimant);
                let rule = record.approver().filter(|approver| approver.is_rule());
                (Some(rule.unwrap_or(&record.terms.principal).clone()), None)
            }
            Self::Lapse | Self::BlockLateClaim | Self::End(Ending::Overdue) => (None, None),
            Self::End(ending) => {
                let is_running = record.state() == ProposalState::Running;
                let progress = &mut record.progress;
                progress.claimant = match ending {
                    // A released approval belongs to no attempt, so that none can later report on it.
                    Ending::Released if is_running => None,
                    _ => progress.claimant.map(|claimant| Claimant { grace_ends_at: None, ..claimant }),
                };
                if let Ending::Succeeded { result, unheard } = ending {
                    progress.unheard = *unheard;
                    if record.row.state != ProposalState::Succeeded {
                        progress.result = result.clone().map(Into::into);
                    }
                }
                (None, ending.reason().map(Into::into))
            }
            Self::Replay => {
                record.progress.unheard = false;
                (Some(record.terms.principal.clone()), None)
            }
        }
    }
}

/// The record as it would be after its lapse, if that is due. Nothing is stored.
pub(super) fn as_time_has_left_it(record: Record) -> Record {
    match record.row.lapses_at {
        Some(at) if record.is_due() => {
            Transition::Lapse.applied_to(&record, at).map_or(record, |(lapsed, _)| lapsed)
        }
        _ => record,
    }
}

impl Ending {
    /// Marks a success as unheard, and says whether that changed anything.
    pub(crate) fn mark_unheard(&mut self) -> bool {
        match self {
            Self::Succeeded { unheard, .. } => !std::mem::replace(unheard, true),
            _ => false,
        }
    }

    /// Its name for logs, which must not hold results.
    pub(crate) fn as_str(&self) -> &'static str {
        match self {
            Self::Succeeded { .. } => "succeeded",
            Self::NotApplied(_) => "not_applied",
            Self::Unknown(_) | Self::Overdue => "unknown",
            Self::Outdated(_) | Self::Released => "never_began",
        }
    }

    fn reason(&self) -> Option<&str> {
        match self {
            Self::NotApplied(reason) | Self::Outdated(reason) => Some(reason),
            Self::Unknown(reason) => reason.as_deref(),
            Self::Succeeded { .. } | Self::Overdue | Self::Released => None,
        }
    }
}
