//! Each decision reads the row, asks the policies and swaps in the next revision. If someone else was faster, it
//! starts again, so that it is always judged against the row that it replaces.

use super::read::Approver;
use crate::{
    approval::{
        audit::Cause,
        error::{ApprovalError, short},
        machine::{Finding, Transition},
        policy::Action,
        record::Record,
        store::{ROUNDS, contended},
        terms::Success,
        token::Token,
    },
    tool::{Digest, Principal, Proposal, ProposalId, ProposalState},
};

impl Approver {
    /// Approves a pending proposal. `digest` must be that of the proposal as it was shown.
    ///
    /// While it stays approved, approving again gives the same token, which still names the person who completed the
    /// approval. Anyone else who approves it then is noted in the audit trail.
    ///
    /// # Errors
    /// When it is unknown, not what was shown, unverified, no longer open, or refused by a policy. If it needs more
    /// people, the approval is recorded and the error is [`Waiting`](ApprovalError::Waiting).
    pub async fn approve(
        &self,
        id: ProposalId,
        digest: Digest,
        actor: &Principal,
    ) -> Result<Token, ApprovalError> {
        self.approve_with_note(id, digest, actor, "").await
    }

    /// [`approve`](Self::approve), with a note for the audit trail. The model is not given it.
    ///
    /// # Errors
    /// As for `approve`.
    pub async fn approve_with_note(
        &self,
        id: ProposalId,
        digest: Digest,
        actor: &Principal,
        note: &str,
    ) -> Result<Token, ApprovalError> {
        let (store, note) = (self.0.store(), short(note)?);
        for _ in 0..ROUNDS {
            let record = self.0.approvable(id, digest, actor).await?;
            let (now, needed) = (record.read.now, record.terms.rules.need.people());
            let agreed = u32::try_from(record.agreed().count()).unwrap_or(u32::MAX);
            let agreed = agreed.saturating_add(record.would_count(actor).into());

            let approval;
            let transition = match record.token() {
                Some(token) if record.approver() == Some(actor) && note.is_empty() => return Ok(token),
                None if agreed >= needed => {
                    approval = self.0.approval(&record, actor.clone());
                    Transition::Approve { approval: &approval, note }
                }
                _ => Transition::Agree { by: actor, note },
            };
            if let Some(decided) = store.apply(&record, transition, now).await? {
                return decided.token().ok_or(ApprovalError::Waiting { agreed, needed });
            }
        }
        Err(contended().into())
    }

    /// Denies a pending proposal, whoever has agreed to it so far. The model is given `reason`, which may be empty.
    ///
    /// # Errors
    /// When it is unknown, not what was shown, no longer pending, or refused by a policy.
    pub async fn deny(
        &self,
        id: ProposalId,
        digest: Digest,
        actor: &Principal,
        reason: &str,
    ) -> Result<Proposal, ApprovalError> {
        let deny = Transition::Deny { by: actor, reason: short(reason)? };
        self.decide(id, Some(digest), actor, Action::Deny, deny).await
    }

    /// Takes an approval back before its write starts, which ends the proposal. The model is given `reason`, which
    /// may be empty.
    ///
    /// # Errors
    /// When the proposal is unknown or no longer open, nobody has approved it, or a policy refuses.
    pub async fn revoke(
        &self,
        id: ProposalId,
        actor: &Principal,
        reason: &str,
    ) -> Result<Proposal, ApprovalError> {
        let revoke = Transition::Revoke { by: actor, reason: short(reason)? };
        self.decide(id, None, actor, Action::Revoke, revoke).await
    }

    /// Records what became of an uncertain write, which frees its target. `note` goes to the audit trail only.
    ///
    /// # Errors
    /// When the proposal is unknown or not uncertain, a policy refuses, or the finding is
    /// [`NotApplied`](Finding::NotApplied) while the write may still be at work.
    pub async fn reconcile(
        &self,
        id: ProposalId,
        finding: Finding,
        actor: &Principal,
        note: &str,
    ) -> Result<Proposal, ApprovalError> {
        let reconcile = Transition::Reconcile { by: actor, finding, note: short(note)? };
        self.decide(id, None, actor, Action::Reconcile(finding), reconcile).await
    }

    /// Replaces a finding that was wrong by the opposite one. The audit trail keeps both, and quotas follow the new one.
    ///
    /// # Errors
    /// As for [`reconcile`](Self::reconcile), and when the tool itself reported how the write ended.
    pub async fn correct(
        &self,
        id: ProposalId,
        finding: Finding,
        actor: &Principal,
        note: &str,
    ) -> Result<Proposal, ApprovalError> {
        let correct = Transition::Correct { by: actor, finding, note: short(note)? };
        self.decide(id, None, actor, Action::Reconcile(finding), correct).await
    }

    async fn decide(
        &self,
        id: ProposalId,
        shown: Option<Digest>,
        actor: &Principal,
        action: Action,
        transition: Transition<'_>,
    ) -> Result<Proposal, ApprovalError> {
        let store = self.0.store();
        for _ in 0..ROUNDS {
            let record = self.0.load_for(actor, id, shown).await?;
            let Some((state, _)) = transition.destination(&record) else {
                return Err(ApprovalError::WrongState(record.state()));
            };
            if matches!(transition, Transition::Correct { .. }) && !self.rests_on_a_finding(&record).await? {
                return Err(ApprovalError::unsuitable(
                    "its tool reported how it ended, so there is no finding to correct",
                ));
            }
            self.0.permits(action, &record, actor).await?;

            let now = record.read.now;
            let at = match (state, record.body_may_work_until()) {
                (ProposalState::NotApplied, Some(end)) => {
                    return Err(ApprovalError::StillInGrace(end.since(now)));
                }
                (ProposalState::Succeeded, _) => Success::time_after(store.last_success(&record).await?, now),
                _ => now,
            };
            if let Some(decided) = store.apply(&record, transition, at).await? {
                return Ok(decided.to_proposal());
            }
        }
        Err(contended().into())
    }

    async fn rests_on_a_finding(&self, record: &Record) -> Result<bool, ApprovalError> {
        let trail = self.0.store().trail(record.id()).await?;
        Ok(record.progress.result.is_none()
            && trail.last().is_some_and(|event| event.cause() == Cause::Reconciled))
    }
}
