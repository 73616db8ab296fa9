//! Turns a write's rules into what the ledger is asked to spend.
//!
//! Allowances, ceilings and grants are all quotas to the ledger. It keeps a list of spends for each name, and what is
//! left of a quota is its most less the spends within its window. A write's spends follow its state:
//!
//! 1. While it is only proposed or approved, it has spent nothing and reserves nothing. Any check of the room at that
//!    time is advice, which may be out of date a moment later.
//! 2. Its claim checks the room and stores its spends in one transaction, so two writes cannot both take the last of it.
//! 3. If it turns out not to have happened, its spends are deleted in the transaction that records that. An uncertain
//!    write keeps them, because it may have happened.
//! 4. If it then turns out to have happened after all, it spends again, whether or not there is room.
//!
//! `Store::swap` is the only place that spends or gives back.

use super::{ledger::Charge, payload::Payload, progress::RuleSigner, record::Record};
use crate::tool::{Digest, Principal, ProposalState, Quota};

/// An allowance and a ceiling with the same name are counted apart, and so is a grant.
#[derive(Clone, Copy)]
pub(super) enum QuotaKind {
    Allowance,
    Ceiling,
    Grant,
}

/// A quota that has less left than a write would spend.
pub(crate) struct Shortfall {
    pub(crate) quota: Quota,
    pub(crate) amount: u64,
    pub(crate) left: u64,
}

impl QuotaKind {
    /// The kind of the quota that [`Record::allowance_used`] gives.
    pub(super) fn of_signer(record: &Record) -> Self {
        match record.progress.rule_signer {
            Some(RuleSigner::Grant { .. }) => Self::Grant,
            _ => Self::Allowance,
        }
    }

    /// The name under which the ledger keeps the spends of `quota`, in the tenant of `member`.
    pub(super) fn key(self, member: &Principal, quota: &Quota) -> Digest {
        let purpose = match self {
            Self::Allowance => "allowance",
            Self::Ceiling => "ceiling",
            Self::Grant => "grant",
        };
        Payload::new(purpose).optional(member.tenant()).field(quota.name()).hash()
    }
}

/// Whether a write in this state has happened, or may have.
pub(super) fn counts_as_spent(state: ProposalState) -> bool {
    state.is_fencing() || state == ProposalState::Succeeded
}

/// What this write spends: of the allowance or grant that signed it, and of its ceilings.
pub(super) fn charges_of(record: &Record) -> Vec<Charge> {
    let signer = (QuotaKind::of_signer(record), record.allowance_used());
    let ceiling = (QuotaKind::Ceiling, record.terms.rules.ceiling.as_ref());
    // A success is recorded after the fact, so no limit can refuse it.
    let is_limited = record.state() != ProposalState::Succeeded;

    let mut charges = Vec::new();
    for (kind, spend) in [signer, ceiling] {
        let Some(spend) = spend else { continue };
        for (quota, amount) in spend.amounts() {
            let name = kind.key(&record.terms.principal, quota);
            charges.push(Charge::new(name, amount, is_limited.then_some(quota.most()), quota.window()));
        }
    }
    charges
}
