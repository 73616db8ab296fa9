use super::{tools::Toolbox, write};
use crate::{
    approval::ApprovalError,
    tool::{Caller, Digest, Principal, Proposal, ProposalId},
};

impl<C: Caller> Toolbox<C> {
    /// Lets the approver `actor` change the arguments of an open proposal, and gives the proposal that replaces it.
    ///
    /// `context` is the asker's, since the new arguments pass every gate as the asker. `arguments` is JSON in the form
    /// of [`Proposal::arguments`], and `digest` is that of the proposal as it was shown. The application must have
    /// authenticated `actor`, and the policies must let them approve.
    ///
    /// The old proposal goes stale. The new one has its own preview and need, takes over no approvals, and never uses
    /// an allowance or a grant. Whoever resumes the old one is led to the new one, and the model is told what changed.
    ///
    /// # Errors
    /// As for [`Approver::approve`](crate::Approver::approve), and [`Stopped`](ApprovalError::Stopped) when a gate
    /// refuses the new arguments.
    pub async fn amend(
        &self,
        context: &C,
        id: ProposalId,
        digest: Digest,
        actor: &Principal,
        arguments: &str,
    ) -> Result<Proposal, ApprovalError> {
        let approvals = self.approvals().ok_or(ApprovalError::NotFound)?;
        let old = approvals.amendable(id, digest, actor).await?;
        write::amend(approvals, self.allowlist(), context, old, actor, arguments).await
    }
}
