//! What has been spent, and what people have granted.

use std::time::Duration;

use super::{error::LedgerFuture, row::Row, time::Timestamp};
use crate::tool::{Digest, ProposalId};

/// The spends and grants that rules need. A ledger offers them through [`Ledger::quotas`](super::Ledger::quotas),
/// and then also answers [`Lookup::contested`](super::Lookup::contested).
///
/// A spend has a name, an amount, the id of its row and a time. Its time is the clock's, or that of the name's last
/// spend if that is later. It counts towards a window while its time is later than the clock less the window. Sums
/// are exact for any amounts. Spends outlive their rows.
pub trait Quotas: Send + Sync {
    /// The sum of a name's spends within `window`, or `u64::MAX` if it is more.
    fn spent(&self, name: Digest, window: Duration) -> LedgerFuture<'_, u64>;

    /// Stores a row, its audit event and one spend for each name in `charges`: all of them, or nothing.
    ///
    /// A row of revision 1 is inserted, with no cap. Any other replaces its predecessor, as in
    /// [`Ledger::update`](super::Ledger::update). Both obey `before` and the two unique rules. No other spend of these
    /// names may come between the check of the charges and the commit.
    fn spend<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
        charges: &'a [Charge],
    ) -> LedgerFuture<'a, Spending>;

    /// [`Ledger::update`](super::Ledger::update) with no time limit, which also deletes the row's spends if it succeeds.
    fn give_back<'a>(&'a self, row: &'a Row, event: &'a str) -> LedgerFuture<'a, bool>;

    /// Stores a grant of revision 1 if its id is new, or a later one in place of its predecessor.
    fn put_grant<'a>(&'a self, grant: &'a GrantRow) -> LedgerFuture<'a, bool>;

    /// The grant with this id.
    fn grant(&self, id: ProposalId) -> LedgerFuture<'_, Option<GrantRow>>;

    /// A tenant's grants whose `expires_at` is later than `after`, in one scope or in all, in any order.
    fn grants(
        &self,
        tenant: Digest,
        scope: Option<Digest>,
        after: Timestamp,
    ) -> LedgerFuture<'_, Vec<GrantRow>>;

    /// Deletes spends that were [to be kept](Charge::kept_for) until `by` or earlier, and grants that had expired by
    /// then. It may stop after `limit` of each, and answers whether there may be more.
    fn prune_quotas(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, bool>;
}

/// An amount to spend, and a limit that it must keep to.
///
/// Charges of one write that share a name have the same amount. Each is checked, and the amount is spent once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Charge {
    /// A hash of the tenant, the kind of quota and its name.
    pub name: Digest,
    /// At least 1.
    pub amount: u64,
    /// The most that the window's spends may add up to, this one included. It is `None` for a write that has already
    /// happened, which is spent whether or not there is room.
    pub most: Option<u64>,
    /// How far back spends count.
    pub window: Duration,
}

impl Charge {
    /// A charge with these values.
    #[must_use]
    pub fn new(name: Digest, amount: u64, most: Option<u64>, window: Duration) -> Self {
        Self { name, amount, most, window }
    }

    /// How long its spend must be kept: its window, and at least 400 days, since another tool may hold a longer
    /// window against the same name.
    #[must_use]
    pub fn kept_for(&self) -> Duration {
        self.window.max(Duration::from_hours(400 * 24))
    }
}

/// How [`Quotas::spend`] ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spending {
    /// The row, its event and its spends are stored.
    Stored,
    /// The row was out of date, late or a duplicate.
    Refused,
    /// A charge has no room. If the row would be refused too, either answer will do.
    Over,
}

/// One grant as a ledger keeps it. A ledger gives every field back exactly as it got it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct GrantRow {
    /// The primary key: the id of the proposal that it was made from.
    pub id: ProposalId,
    /// 1 when inserted, and one more with each update.
    pub revision: u32,
    /// A hash of the tenant. It never changes, nor do the next two.
    pub tenant: Digest,
    /// A hash of tenant, principal and tool.
    pub scope: Digest,
    /// When it ends.
    pub expires_at: Timestamp,
    /// What it allows, who made it and who revoked it, as JSON without U+0000.
    pub text: String,
    /// A signature over all the rest.
    pub seal: String,
}

impl GrantRow {
    /// A row to fill in from storage. Its other fields are zero or empty.
    #[must_use]
    pub fn new(id: ProposalId) -> Self {
        let zero = Digest::from_bytes([0; 32]);
        Self {
            id,
            revision: 0,
            tenant: zero,
            scope: zero,
            expires_at: Timestamp::default(),
            text: String::new(),
            seal: String::new(),
        }
    }
}
