//! What every ledger does.

use super::{
    error::LedgerFuture,
    feed::Feed,
    quotas::Quotas,
    row::{Insertion, Listing, Lookup, Row, Snapshot},
    search::Searches,
    time::Timestamp,
};
use crate::tool::{Digest, ProposalId};

/// A table of [`Row`]s with their audit events, and a clock.
///
/// Each write is atomic, and durable once it is answered. Each read sees every write that was answered before it
/// began. Two rules must hold across all processes, as unique indexes would have it:
///
/// ```sql
/// unique (call)   where state in ('pending', 'approved', 'running', 'uncertain')
/// unique (target) where state in ('running', 'uncertain')
/// ```
///
/// An operation that cannot tell whether it took effect returns an error, and the library reads the row to find
/// out. Any future may be dropped. Methods that later versions add will have a default.
pub trait Ledger: Send + Sync + 'static {
    /// Random bytes, chosen when the ledger was created and kept with it. They tie a token to this ledger.
    fn id(&self) -> [u8; 16];

    /// Reads the clock, and the rows that `lookup` describes. There may be none.
    fn find(&self, lookup: Lookup) -> LedgerFuture<'_, Snapshot>;

    /// Stores a new row with its first audit event.
    ///
    /// It is refused if `cap` or more rows with the same `principal` are pending or approved and have a `lapses_at`
    /// later than this row's `created_at`. Counting and storing are one atomic step.
    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion>;

    /// Replaces the row with this id, and appends an audit event. Fields that never change need not be written.
    ///
    /// It changes nothing and answers `false` unless all of these hold: the stored revision is one less than
    /// `row.revision`; the clock reads less than `before`, if that is given; and neither unique rule is broken.
    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool>;

    /// One page of a tenant's rows in one state, newest first.
    fn list(&self, listing: Listing) -> LedgerFuture<'_, Vec<Row>>;

    /// Any `limit` of the rows whose `lapses_at` is `by` or earlier, in one tenant or in all.
    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>>;

    /// The audit events of a row, oldest first. There are none if there is no such row.
    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>>;

    /// Deletes up to `limit` finished rows whose `changed_at` is `by` or earlier, with their events. It answers
    /// how many.
    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32>;

    /// Its filtered lists and counts, if it has them. Without them the library reads pages and filters them itself.
    fn searches(&self) -> Option<&dyn Searches> {
        None
    }

    /// Its record of what each listener has yet to hear, if it keeps one. Without it, `listen` is refused.
    fn feed(&self) -> Option<&dyn Feed> {
        None
    }

    /// Its quotas and grants, if it keeps them. Without them, a toolbox refuses tools that have rules.
    fn quotas(&self) -> Option<&dyn Quotas> {
        None
    }
}
