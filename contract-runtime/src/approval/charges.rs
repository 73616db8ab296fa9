//! From a write's rules to what the ledger is asked to spend.

use super::{ledger::Charge, message::Message, progress::Authority, record::Record};
use crate::tool::{Digest, Principal, ProposalState, Quota, Spend};

/// Each kind of quota has names of its own.
#[derive(Clone, Copy)]
pub(super) enum Purse {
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

impl Purse {
    /// The kind of [`Record::allowance_used`].
    pub(super) fn of_signer(record: &Record) -> Self {
        match record.progress.authority {
            Some(Authority::Grant { .. }) => Self::Grant,
            _ => Self::Allowance,
        }
    }

    pub(super) fn key(self, member: &Principal, quota: &Quota) -> Digest {
        let purpose = match self {
            Self::Allowance => "allowance",
            Self::Ceiling => "ceiling",
            Self::Grant => "grant",
        };
        Message::new(purpose).optional(member.tenant()).field(quota.name()).hash()
    }
}

/// Whether a write in this state has happened, or may have.
pub(super) fn counts_as_spent(state: ProposalState) -> bool {
    state.is_fencing() || state == ProposalState::Succeeded
}

/// All that this write spends while it [counts as spent](counts_as_spent).
pub(super) fn of(record: &Record) -> Vec<Charge> {
    let signer = Purse::of_signer(record);
    let mut charges = Vec::new();
    for (purse, spend) in
        [(signer, record.allowance_used()), (Purse::Ceiling, record.terms.rules.ceiling.as_ref())]
    {
        for (quota, amount) in spend.into_iter().flat_map(Spend::amounts) {
            let name = purse.key(&record.terms.principal, quota);
            charges.push(Charge::new(name, amount, Some(quota.most()), quota.window()));
        }
    }
    charges
}
