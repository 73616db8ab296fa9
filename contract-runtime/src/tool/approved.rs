use super::{caller::Principal, proposal::ProposalId};

/// Proof that this write was approved, by people or by a rule, and that the approval is now spent.
///
/// Only the toolbox makes one, and it cannot be cloned, so a function that takes `&Approved` cannot be called
/// outside an approved write. Nothing stops a write from passing its own on to another.
///
/// ```
/// use contract_runtime::{Approved, ToolError, tool};
/// # async fn pay(_cents: u32, _key: &str) -> std::io::Result<()> { Ok(()) }
///
/// /// Pay the customer.
/// #[tool(write)]
/// async fn pay_out(approved: &Approved, cents: u32) -> Result<(), ToolError> {
///     Ok(pay(cents, approved.idempotency_key()).await?)
/// }
/// ```
#[derive(Debug)]
pub struct Approved {
    proposal_id: ProposalId,
    approver: Principal,
    idempotency_key: String,
}

impl Approved {
    pub(crate) fn new(proposal_id: ProposalId, approver: Principal) -> Self {
        Self { proposal_id, approver, idempotency_key: proposal_id.to_string() }
    }

    /// A key that is unique to this approval. Give it to the service that makes the change.
    #[must_use]
    pub fn idempotency_key(&self) -> &str {
        &self.idempotency_key
    }

    /// The proposal that was approved.
    #[must_use]
    pub fn proposal_id(&self) -> ProposalId {
        self.proposal_id
    }

    /// Who gave the approval that let it run: the last person, or [a rule](Principal::is_rule).
    #[must_use]
    pub fn approver(&self) -> &Principal {
        &self.approver
    }
}
