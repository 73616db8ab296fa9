use super::read::Approver;
use crate::{
    approval::{
        error::{ApprovalError, short},
        grant::{Grant, GrantTerms},
        ledger::Timestamp,
        policy::Action,
        record::Record,
        store::{ROUNDS, contended},
        terms::{ProposalDraft, tenant_key},
        token::Token,
    },
    tool::{Digest, Principal, ProposalId},
};

impl Approver {
    /// Approves a proposal, and stores a [`Grant`] for the next ones like it.
    ///
    /// The grant signs as an allowance does, and under the same conditions. Each use asks the policies whether `actor`
    /// could approve that write.
    ///
    /// # Errors
    /// As for [`approve`](Self::approve); when the proposal needs several people or has a grant already; when the
    /// terms allow nothing; and when the ledger keeps no grants.
    pub async fn grant(
        &self,
        id: ProposalId,
        digest: Digest,
        actor: &Principal,
        terms: &GrantTerms,
    ) -> Result<(Token, Grant), ApprovalError> {
        const GRANTED_BEFORE: &str = "a grant was already made from this proposal";

        if terms.uses == 0 || terms.lifetime.as_micros() == 0 {
            return Err(ApprovalError::unsuitable("a grant needs at least one use, and some time"));
        }
        // An older policy allows any action that it does not know, so granting must pass as `Action::Approve` too.
        let record = self.0.approvable(id, digest, actor).await?;
        if record.terms.rules.need.people() > 1 {
            return Err(ApprovalError::unsuitable("a grant cannot stand in for several people"));
        }
        self.0.permits(Action::Grant, &record, actor).await?;
        if self.0.load_grant(id, record.read.now).await?.is_some() {
            return Err(ApprovalError::unsuitable(GRANTED_BEFORE));
        }

        // The approval comes first, so that a grant never outlives a decision that lost its race.
        let token = self.approve_with_note(id, digest, actor, &terms.note).await?;
        let mut grant = Grant::new(&record, actor, terms);
        if !self.0.store_grant(&mut grant).await? {
            return Err(ApprovalError::unsuitable(GRANTED_BEFORE));
        }
        tracing::info!(grant = %id, tool = grant.tool(), "a grant was made");
        Ok((token, grant))
    }

    /// The tenant's grants, the newest first. Those that have ended stay for the retention period.
    ///
    /// # Errors
    /// When the ledger or a view policy cannot answer.
    pub async fn grants(&self, actor: &Principal) -> Result<Vec<Grant>, ApprovalError> {
        let (now, mut shown) = (self.0.store().now().await?.now, Vec::new());
        for mut grant in self.0.load_grants(tenant_key(actor), None, Timestamp::default(), now).await? {
            if self.0.settings().view_policies.is_empty()
                || self.0.may_view(&self.source_of(&grant).await?, actor).await?
            {
                self.0.count_uses(&mut grant).await?;
                shown.push(grant);
            }
        }
        Ok(shown)
    }

    /// Ends a grant. No write that has not started will use it. Revoking it again changes nothing.
    ///
    /// The policies are asked [`Action::Revoke`] about the proposal that it was made from.
    ///
    /// # Errors
    /// When the tenant has no such grant, or a policy refuses.
    pub async fn revoke_grant(
        &self,
        id: ProposalId,
        actor: &Principal,
        reason: &str,
    ) -> Result<Grant, ApprovalError> {
        let reason = short(reason)?;
        for _ in 0..ROUNDS {
            let grant = self.0.load_grant(id, self.0.store().now().await?.now).await?;
            let mut grant =
                grant.filter(|grant| grant.is_in_tenant_of(actor)).ok_or(ApprovalError::NotFound)?;
            let source = self.source_of(&grant).await?;
            if !self.0.may_view(&source, actor).await? {
                return Err(ApprovalError::NotFound);
            }
            self.0.permits(Action::Revoke, &source, actor).await?;
            self.0.count_uses(&mut grant).await?;
            if grant.revocation().is_some() {
                return Ok(grant);
            }
            grant = grant.revoked(actor, reason);
            if self.0.store_grant(&mut grant).await? {
                tracing::info!(grant = %id, tool = grant.tool(), "a grant was revoked");
                return Ok(grant);
            }
        }
        Err(contended().into())
    }

    /// The proposal that a grant was made from, which the policies are shown. If it has been pruned, they are shown a
    /// stand-in that has no arguments.
    async fn source_of(&self, grant: &Grant) -> Result<Record, ApprovalError> {
        if let Some(record) = self.0.load(grant.id()).await? {
            return Ok(record);
        }
        let draft = ProposalDraft::bare(
            grant.principal(),
            grant.tool(),
            grant.raw_target().unwrap_or_default(),
            "{}",
        );
        let store = self.0.store();
        Ok(Record::unstored(
            &draft,
            self.0.settings().proposal_lifetime,
            store.ledger_id,
            store.now().await?,
        )?)
    }
}
