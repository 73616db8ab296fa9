//! Decides whether an allowance or a grant signs a write in place of a person.
//!
//! 1. Try the tool's own allowance, and then each grant that covers the call. One signs if the model's history is
//!    trusted enough for it, the other rows raise no objection, and it has room.
//! 2. Check that no person has lately amended this same call.
//! 3. Give an approved record that exists only in memory. Nothing is stored or spent here.
//!
//! Another write can take the room, or a person can deny a write on the same target, just after we have looked. So the
//! [claim](super::claim) stores the row and spends its quotas in one transaction, and then looks for objections again.

use super::{
    approvals::Approvals, charges::QuotaKind, grant::Grant, ledger::LedgerError, policy::Action,
    progress::RuleSigner, record::Record, survey::Surroundings, terms::ProposalDraft,
};
use crate::tool::{Principal, ProposalState, Spend, WhyAsked};

pub(crate) enum Allowed {
    /// A rule has signed it, and it is ready to be claimed.
    Yes(Box<Record>),
    No(WhyAsked),
}

impl Approvals {
    /// `surroundings` must come from a [survey](Self::survey) that was made `for_rule`.
    pub(crate) async fn allow(
        &self,
        draft: &mut ProposalDraft,
        surroundings: &Surroundings,
    ) -> Result<Allowed, LedgerError> {
        if draft.terms.rules.need.people() > 1 || !self.keeps_quotas() {
            return Ok(Allowed::No(WhyAsked::NeedsPeople));
        }
        let record = self.unstored(draft, surroundings)?;
        let allowed = self.try_each_rule(record, surroundings).await?;

        // An amendment makes the old row stale and then stores the new one. We read the stale rows after the survey
        // read the open ones, so an amendment that is under way shows in at least one of the two.
        if let Allowed::Yes(record) = &allowed
            && let Some(allowance) = record.allowance_used()
            && self.was_amended(record, allowance.longest_window()).await?
        {
            return Ok(Allowed::No(WhyAsked::Amended));
        }
        Ok(allowed)
    }

    /// Step 1. If none signs, the approver is told the first objection that was met.
    async fn try_each_rule(
        &self,
        record: Record,
        surroundings: &Surroundings,
    ) -> Result<Allowed, LedgerError> {
        // A call that has been put to a person is never decided by a rule instead.
        let has_asked_a_person = surroundings.open_proposal().is_some()
            || surroundings.refusal(self.settings().denial_hold).is_some();
        let mut first_objection = None;

        if let Some(allowance) = record.terms.rules.need.allowance() {
            match self.objection(QuotaKind::Allowance, allowance, &record, surroundings).await? {
                Some(objection) => first_objection = Some(objection),
                // The denial is older than the allowance's window, but still holds off this very call.
                None if has_asked_a_person => first_objection = Some(WhyAsked::TargetRefused),
                None => {
                    let names: Vec<_> = allowance.amounts().map(|(quota, _)| quota.name()).collect();
                    let name = format!("allowance: {}", names.join(", "));
                    return Ok(self.sign(record, name, RuleSigner::Allowance));
                }
            }
        }

        let grants = if has_asked_a_person { Vec::new() } else { self.grants_or_none(&record).await };
        for grant in grants {
            let spend = grant.one_use();
            if let Some(objection) = self.objection(QuotaKind::Grant, &spend, &record, surroundings).await? {
                first_objection.get_or_insert(objection);
            } else if self.maker_may_approve(&grant, &record).await {
                let name = format!("grant: {} by {}", grant.id(), grant.maker().id());
                return Ok(self.sign(record, name, RuleSigner::Grant { id: grant.id(), spend }));
            }
        }
        Ok(Allowed::No(first_objection.unwrap_or(WhyAsked::NeedsPeople)))
    }

    /// The grants that cover the call. If they cannot be read, a person can still be asked.
    async fn grants_or_none(&self, record: &Record) -> Vec<Grant> {
        match self.grants_that_cover(record).await {
            Ok(grants) => grants,
            Err(error) => {
                tracing::warn!(cause = error.to_string(), "grants could not be read, so a person is asked");
                Vec::new()
            }
        }
    }

    /// Why an allowance, or one use of a grant, cannot sign the write. `None` means that it can.
    async fn objection(
        &self,
        kind: QuotaKind,
        allowance: &Spend,
        record: &Record,
        surroundings: &Surroundings,
    ) -> Result<Option<WhyAsked>, LedgerError> {
        if !record.terms.background.trusted_history && !allowance.accepts_untrusted() {
            return Ok(Some(WhyAsked::UntrustedText));
        }
        if let Some(objection) = surroundings.objection(allowance) {
            return Ok(Some(objection));
        }
        if self.store().shortfall(kind, &record.terms.principal, allowance).await?.is_some() {
            return Ok(Some(WhyAsked::NoRoom));
        }
        Ok(None)
    }

    /// A grant can do no more than its maker could do now. A policy that fails counts as a refusal.
    async fn maker_may_approve(&self, grant: &Grant, record: &Record) -> bool {
        matches!(self.may_view(record, grant.maker()).await, Ok(true))
            && self.permits(Action::Approve, record, grant.maker()).await.is_ok()
    }

    /// Step 3. `name` is what the audit trail shows in place of a person.
    fn sign(&self, mut record: Record, name: String, signer: RuleSigner) -> Allowed {
        let approval = self.approval(&record, Principal::rule(name, &record.terms.principal));
        (record.row.state, record.row.lapses_at) = (ProposalState::Approved, Some(approval.expires_at));
        record.progress.approval = Some(approval);
        record.progress.rule_signer = Some(signer);
        Allowed::Yes(Box::new(record))
    }
}
