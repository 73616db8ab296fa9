//! Whether an allowance or a grant signs a write in place of a person.
//!
//! Nothing is stored or spent here. A write that may run unasked becomes an approved record that exists only in
//! memory. Its claim stores it and spends its quotas in one transaction, and then looks at its surroundings again.

use super::{
    approvals::Approvals,
    charges::Purse,
    grant::Grant,
    ledger::LedgerError,
    policy::Action,
    progress::{Approval, Authority, approval_message},
    record::Record,
    survey::Surroundings,
    terms::Draft,
};
use crate::tool::{Principal, ProposalState, Spend, WhyAsked};

pub(crate) enum Allowed {
    /// Approved, and ready to be claimed.
    Yes(Box<Record>),
    No(WhyAsked),
}

impl Approvals {
    /// `around` must have been surveyed for a rule.
    pub(crate) async fn allow(
        &self,
        draft: &mut Draft,
        around: &Surroundings,
    ) -> Result<Allowed, LedgerError> {
        let has_asked = around.open().is_some() || around.refusal(self.settings().denial_hold).is_some();
        if draft.terms.rules.need.people() > 1 || !self.keeps_quotas() {
            return Ok(Allowed::No(WhyAsked::Rule));
        }
        let record = self.unstored(draft, around)?;
        let mut why = WhyAsked::Rule;

        if let Some(allowance) = record.terms.rules.need.allowance() {
            why = match self.objection(Purse::Allowance, allowance, &record, around).await? {
                Some(objection) => objection,
                None if has_asked => WhyAsked::TargetRefused,
                None => {
                    let names: Vec<_> = allowance.amounts().map(|(quota, _)| quota.name()).collect();
                    let signer = format!("allowance: {}", names.join(", "));
                    return Ok(self.sign(record, signer, Authority::Allowance));
                }
            };
        }
        // A proposal that has asked a person never turns to a rule.
        if has_asked {
            return Ok(Allowed::No(why));
        }
        for grant in self.grants_that_cover(&record).await? {
            let spend = grant.one_use();
            match self.objection(Purse::Grant, &spend, &record, around).await? {
                Some(objection) if why == WhyAsked::Rule => why = objection,
                None if self.maker_may_approve(&grant, &record).await => {
                    let signer = format!("grant: {} by {}", grant.id(), grant.maker().id());
                    return Ok(self.sign(record, signer, Authority::Grant { id: grant.id(), spend }));
                }
                _ => {}
            }
        }
        Ok(Allowed::No(why))
    }

    async fn objection(
        &self,
        purse: Purse,
        allowance: &Spend,
        record: &Record,
        around: &Surroundings,
    ) -> Result<Option<WhyAsked>, LedgerError> {
        if !record.terms.background.trusted_history && !allowance.accepts_untrusted() {
            return Ok(Some(WhyAsked::UntrustedText));
        }
        if let Some(objection) = around.objection(allowance) {
            return Ok(Some(objection));
        }
        let shortfall = self.store().shortfall(purse, &record.terms.principal, Some(allowance)).await?;
        Ok(shortfall.map(|_| WhyAsked::NoRoom))
    }

    /// A grant can do no more than its maker could do now. A policy that fails has said no.
    async fn maker_may_approve(&self, grant: &Grant, record: &Record) -> bool {
        matches!(self.shows(record, grant.maker()).await, Ok(true))
            && self.permits(Action::Approve, record, grant.maker()).await.is_ok()
    }

    fn sign(&self, mut record: Record, signer: String, authority: Authority) -> Allowed {
        let approver = Principal::rule(signer, &record.terms.principal);
        let expires_at = record.read.now.plus(self.settings().approval_lifetime);
        let signature =
            self.store().keys.sign(approval_message(record.digest, &approver, expires_at)).encode();
        record.progress.approval = Some(Approval { approver, expires_at, signature });
        record.progress.authority = Some(authority);
        (record.row.state, record.row.lapses_at) = (ProposalState::Approved, Some(expires_at));
        Allowed::Yes(Box::new(record))
    }
}
