use crate::{
    approval::{
        approvals::Approvals,
        audit::{AuditEvent, Cause},
        charges::QuotaKind,
        error::ApprovalError,
        ledger::LedgerError,
        page::{Page, Query},
    },
    tool::{Principal, Proposal, ProposalId, Quota},
};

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
pub struct Approver(pub(in crate::approval) Approvals);

impl Approver {
    /// One proposal.
    ///
    /// # Errors
    /// When the tenant has no such proposal, or the ledger cannot answer.
    pub async fn get(&self, id: ProposalId, actor: &Principal) -> Result<Proposal, ApprovalError> {
        Ok(self.0.load_for(actor, id, None).await?.to_proposal())
    }

    /// A page of the tenant's proposals. `query` is a [`ProposalState`](crate::ProposalState) or a [`Query`].
    ///
    /// # Errors
    /// When the ledger or a view policy cannot answer.
    pub async fn list(&self, query: impl Into<Query>, actor: &Principal) -> Result<Page, ApprovalError> {
        self.0.page(&query.into(), actor).await
    }

    /// How many proposals all the pages of `query` hold. Counting stops at [`Query::MOST_COUNTED`], so that number
    /// means "that many or more". With a view policy, it also stops once it has passed over 5,000 hidden proposals.
    ///
    /// # Errors
    /// When the ledger or a view policy cannot answer.
    pub async fn count(&self, query: impl Into<Query>, actor: &Principal) -> Result<u32, ApprovalError> {
        self.0.count(&query.into(), actor).await
    }

    /// Every change of a proposal, oldest first.
    ///
    /// # Errors
    /// When the tenant has no such proposal, or the ledger cannot answer.
    pub async fn audit(&self, id: ProposalId, actor: &Principal) -> Result<Vec<AuditEvent>, ApprovalError> {
        self.0.load_for(actor, id, None).await?;
        let mut trail = self.0.store().trail(id).await?;
        // A revision that only blocks a late claim changes nothing, and so is not part of the story.
        trail.dedup_by(|event, before| event.cause() == Cause::Released && event.state() == before.state());
        Ok(trail)
    }

    /// The toolbox's side of the same ledger.
    #[must_use]
    pub fn approvals(&self) -> &Approvals {
        &self.0
    }
}

impl Approvals {
    /// How much is left now of an allowance. `member` is any principal of the tenant whose spending is meant.
    ///
    /// # Errors
    /// When the ledger keeps no quotas, or cannot answer.
    pub async fn allowance_left(&self, quota: &Quota, member: &Principal) -> Result<u64, LedgerError> {
        self.store().left(QuotaKind::Allowance, member, quota).await
    }

    /// How much is left now of a ceiling. `member` is any principal of the tenant whose spending is meant.
    ///
    /// # Errors
    /// When the ledger keeps no quotas, or cannot answer.
    pub async fn ceiling_left(&self, quota: &Quota, member: &Principal) -> Result<u64, LedgerError> {
        self.store().left(QuotaKind::Ceiling, member, quota).await
    }
}
