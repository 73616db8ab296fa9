//! A write that waits for a person, as callers and approvers see it.

use std::fmt;

/// The random id of a proposal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ProposalId([u8; 16]);

impl fmt::Display for ProposalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// A write that a model asked for.
#[derive(Debug, Clone)]
pub struct Proposal {
    id: ProposalId,
}

impl Proposal {
    /// The id under which it is stored.
    #[must_use]
    pub fn id(&self) -> ProposalId {
        self.id
    }
}
