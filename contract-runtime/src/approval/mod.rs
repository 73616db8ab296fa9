//! Proposals, tokens and the ledgers that keep them.

/// A toolbox's side of a ledger.
#[derive(Debug, Clone)]
pub struct Approvals;

/// The side of a ledger that decides.
#[derive(Debug, Clone)]
pub struct Approver;

/// An approval in transit.
#[derive(Debug, Clone)]
pub struct Token;

/// The keys that sign tokens.
#[derive(Debug, Clone)]
pub struct Keys;

impl Approvals {
    /// A ledger that lasts as long as the process.
    #[must_use]
    pub fn in_memory() -> (Self, Approver) {
        (Self, Approver)
    }

    pub(crate) fn same_ledger(&self, _other: &Self) -> bool {
        true
    }
}
