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
        if draft.terms.rules.need.people() > 1 || !self.keeps_quotas() {
            return Ok(Allowed::No(WhyAsked::NeedsPeople));
        }
        let record = self.unstored(draft, around)?;
        let (authority, signer) = match self.signer(&record, around).await? {
            Ok(signer) => signer,
            Err(why) => return Ok(Allowed::No(why)),
        };
        let record = self.sign(record, signer, authority);
        // This is read after the survey, so an amendment that is half stored shows in the one or the other.
        let window = record.allowance_used().map(Spend::longest_window).unwrap_or_default();
        if self.was_amended(&record, window).await? {
            return Ok(Allowed::No(WhyAsked::Amended));
        }
        Ok(Allowed::Yes(Box::new(record)))
    }

    /// The allowance or the grant that can sign, with its name, or else why none can.
    async fn signer(
        &self,
        record: &Record,
        around: &Surroundings,
    ) -> Result<Result<(Authority, String), WhyAsked>, LedgerError> {
        let has_asked = around.open().is_some() || around.refusal(self.settings().denial_hold).is_some();
        let mut why = WhyAsked::NeedsPeople;

        if let Some(allowance) = record.terms.rules.need.allowance() {
            why = match self.objection(Purse::Allowance, allowance, record, around).await? {
                Some(objection) => objection,
                None if has_asked => WhyAsked::TargetRefused,
                None => {
                    let names: Vec<_> = allowance.amounts().map(|(quota, _)| quota.name()).collect();
                    return Ok(Ok((Authority::Allowance, format!("allowance: {}", names.join(", ")))));
                }
            };
        }
        // A proposal that has asked a person never turns to a rule.
        if has_asked {
            return Ok(Err(why));
        }
        let grants = self.grants_that_cover(record).await.unwrap_or_else(|error| {
            tracing::warn!(cause = error.to_string(), "grants could not be read, so a person is asked");
            Vec::new()
        });
        for grant in grants {
            let spend = grant.one_use();
            match self.objection(Purse::Grant, &spend, record, around).await? {
                Some(objection) if why == WhyAsked::NeedsPeople => why = objection,
                None if self.maker_may_approve(&grant, record).await => {
                    let name = format!("grant: {} by {}", grant.id(), grant.maker().id());
                    return Ok(Ok((Authority::Grant { id: grant.id(), spend }, name)));
                }
                _ => {}
            }
        }
        Ok(Err(why))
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

    fn sign(&self, mut record: Record, signer: String, authority: Authority) -> Record {
        let approver = Principal::rule(signer, &record.terms.principal);
        let expires_at = record.read.now.plus(self.settings().approval_lifetime);
        let signature =
            self.store().keys.sign(approval_message(record.digest, &approver, expires_at)).encode();
        record.progress.approval = Some(Approval { approver, expires_at, signature });
        record.progress.authority = Some(authority);
        (record.row.state, record.row.lapses_at) = (ProposalState::Approved, Some(expires_at));
        record
    }
}
