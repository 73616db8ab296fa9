use std::{cmp::Reverse, slice};

use super::{
    Action, ApprovalError, Approvals, AuditEvent, Cursor, Finding, Page, Query, Record, Review, Token,
    claim::after,
    error::MAX_NOTE_BYTES,
    ledger::Listing,
    machine::Step,
    progress::{Approval, approval_message},
    store::{ROUNDS, contended},
    terms::tenant_key,
    upkeep::BATCH,
};
use crate::tool::{Digest, Principal, Proposal, ProposalId, ProposalState};

/// The side of a ledger that decides. Never give it to a tool. Clones are cheap and share everything.
///
/// Each method takes the acting principal, whom the application must have authenticated, and sees only that
/// principal's tenant.
///
/// ```
/// use contract_runtime::{Approver, Principal, approval::{ApprovalError, ProposalState}};
///
/// async fn deny_everything(approver: &Approver, manager: &Principal) -> Result<(), ApprovalError> {
///     for proposal in approver.list(ProposalState::Pending, manager).await?.proposals() {
///         println!("{} asks:\n{}", proposal.principal(), proposal.preview());
///         approver.deny(proposal.id(), proposal.digest(), manager, "We are closed today.").await?;
///     }
///     Ok(())
/// }
/// ```
#[derive(Debug, Clone)]
pub struct Approver(pub(super) Approvals);

impl Approver {
    /// One proposal.
    ///
    /// # Errors
    /// When the tenant has no such proposal, or the ledger cannot answer.
    pub async fn get(&self, id: ProposalId, actor: &Principal) -> Result<Proposal, ApprovalError> {
        Ok(self.load(id, actor).await?.to_proposal())
    }

    /// A page of the tenant's proposals, newest first. `query` is a [`ProposalState`] or a [`Query`].
    ///
    /// # Errors
    /// When the ledger cannot answer.
    pub async fn list(&self, query: impl Into<Query>, actor: &Principal) -> Result<Page, ApprovalError> {
        let (Query { state, after, limit }, store, tenant) =
            (query.into(), self.0.store(), tenant_key(actor));
        let read = store.now().await?;
        while store.lapse_due(Some(tenant), read, BATCH).await? {}

        let (below, mut rows) = (after.map(|Cursor(time, id)| (time, id)), Vec::new());
        for &state in state.as_ref().map_or(ProposalState::ALL, slice::from_ref) {
            // One row more than is shown tells whether there is a next page.
            let listing = Listing { tenant, state, below, limit: limit + 1 };
            rows.extend(store.bounded(|| store.ledger.list(listing)).await?);
            // A row that changed between two of these reads is there twice.
            rows.sort_by_key(|row| Reverse((row.created_at, row.id, row.revision)));
            rows.dedup_by_key(|row| row.id);
            rows.truncate(listing.limit as usize);
        }
        let more = rows.len() > limit as usize;
        rows.truncate(limit as usize);
        let next = rows.last().filter(|_| more).map(|row| Cursor(row.created_at, row.id));
        let proposals = rows.into_iter().map(|row| store.open(row, read).map(|record| record.to_proposal()));
        Ok(Page { proposals: proposals.collect::<Result<_, _>>()?, next })
    }

    /// Every change of a proposal, oldest first.
    ///
    /// # Errors
    /// When the tenant has no such proposal, or the ledger cannot answer.
    pub async fn audit(&self, id: ProposalId, actor: &Principal) -> Result<Vec<AuditEvent>, ApprovalError> {
        self.load(id, actor).await?;
        let store = self.0.store();
        let events = store.bounded(|| store.ledger.events(id)).await?;
        Ok(events.iter().map(|event| AuditEvent::decode(event)).collect::<Result<_, _>>()?)
    }

    /// Approves a pending proposal. `digest` must be that of the proposal as it was shown.
    ///
    /// While it stays approved, approving again gives the same token, which still names the first approver.
    ///
    /// # Errors
    /// When it is unknown, not what was shown, unverified, no longer open, or refused by a policy.
    pub async fn approve(
        &self,
        id: ProposalId,
        digest: Digest,
        actor: &Principal,
    ) -> Result<Token, ApprovalError> {
        let store = self.0.store();
        for _ in 0..ROUNDS {
            let record = self.load_shown(id, Some(digest), actor).await?;
            if !record.state().is_open() {
                return Err(ApprovalError::WrongState(record.state()));
            }
            if !record.verified {
                return Err(ApprovalError::Unverified);
            }
            self.consult_policies(Action::Approve, &record, actor).await?;
            if let Some(token) = record.token() {
                return Ok(token);
            }
            let expires_at = record.read.now.plus(self.0.settings().approval_lifetime);
            let signature = store.keys.sign(approval_message(digest, actor, expires_at));
            let approval = Approval { approver: actor.clone(), expires_at, signature: signature.encode() };
            if store.apply(&record, Step::Approve(&approval), record.read.now).await?.is_some() {
                return Ok(Token::new(id, signature));
            }
        }
        Err(contended().into())
    }

    /// Denies a pending proposal. The model is given `reason`, which may be empty.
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
        let step = Step::Deny { by: actor, reason: short(reason)? };
        self.decide(id, Some(digest), actor, Action::Deny, step).await
    }

    /// Takes an approval back before its write starts. The model is given `reason`, which may be empty.
    ///
    /// # Errors
    /// When the proposal is unknown, is not in state `approved`, or a policy refuses.
    pub async fn revoke(
        &self,
        id: ProposalId,
        actor: &Principal,
        reason: &str,
    ) -> Result<Proposal, ApprovalError> {
        self.decide(id, None, actor, Action::Revoke, Step::Revoke { by: actor, reason: short(reason)? }).await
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
        let step = Step::Reconcile { by: actor, finding, note: short(note)? };
        self.decide(id, None, actor, Action::Reconcile(finding), step).await
    }

    async fn decide(
        &self,
        id: ProposalId,
        shown: Option<Digest>,
        actor: &Principal,
        action: Action,
        step: Step<'_>,
    ) -> Result<Proposal, ApprovalError> {
        let store = self.0.store();
        for _ in 0..ROUNDS {
            let record = self.load_shown(id, shown, actor).await?;
            if step.leads(record.state()).is_none() {
                return Err(ApprovalError::WrongState(record.state()));
            }
            self.consult_policies(action, &record, actor).await?;
            let now = record.read.now;
            let at = match (action, record.grace_ends_at()) {
                (Action::Reconcile(Finding::NotApplied), Some(end)) => {
                    return Err(ApprovalError::StillInGrace(end.since(now)));
                }
                (Action::Reconcile(Finding::Succeeded), _) => {
                    after(store.last_success(&record).await?.1, now)
                }
                _ => now,
            };
            if let Some(decided) = store.apply(&record, step, at).await? {
                return Ok(decided.to_proposal());
            }
        }
        Err(contended().into())
    }

    async fn load(&self, id: ProposalId, actor: &Principal) -> Result<Record, ApprovalError> {
        let record = self.0.load(id).await?;
        record.filter(|record| record.row.tenant == tenant_key(actor)).ok_or(ApprovalError::NotFound)
    }

    async fn load_shown(
        &self,
        id: ProposalId,
        shown: Option<Digest>,
        actor: &Principal,
    ) -> Result<Record, ApprovalError> {
        let record = self.load(id, actor).await?;
        if shown.is_some_and(|shown| shown != record.digest) {
            return Err(ApprovalError::DigestMismatch);
        }
        Ok(record)
    }

    async fn consult_policies(
        &self,
        action: Action,
        record: &Record,
        actor: &Principal,
    ) -> Result<(), ApprovalError> {
        let policies = &self.0.settings().policies;
        if policies.is_empty() {
            return Ok(());
        }
        let review = Review { action, actor: actor.clone(), proposal: record.to_proposal() };
        for policy in policies {
            let answer = self.0.store().bounded(|| Box::pin(async { Ok(policy.check(&review).await) })).await;
            let cause = match answer {
                Ok(Ok(())) => continue,
                Ok(Err(error)) => match error.shown() {
                    Some(reason) => return Err(ApprovalError::Refused(reason.to_owned())),
                    None => error.to_string(),
                },
                Err(interrupted) => interrupted.to_string(),
            };
            tracing::error!(proposal = %record.id(), cause, "a policy could not answer");
            return Err(ApprovalError::PolicyFailed);
        }
        Ok(())
    }
}

fn short(note: &str) -> Result<&str, ApprovalError> {
    (note.len() <= MAX_NOTE_BYTES).then_some(note).ok_or(ApprovalError::NoteTooLong)
}
