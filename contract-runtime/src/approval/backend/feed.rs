//! What each listener has yet to hear.

use std::time::Duration;

use super::error::LedgerFuture;
use crate::tool::ProposalId;

/// A queue for each listener, of the rows that have audit events which it has not heard. A ledger offers it through
/// [`Ledger::feed`](super::Ledger::feed).
///
/// The write that stores an event also gives each subscribed listener a [`Backlog`] for that row, due at once, unless
/// it has one. A new backlog has heard all of the row's earlier events. Pruning a row deletes its backlogs.
///
/// A listener's name has 1 to 64 ASCII letters, digits and `-_.:/`.
pub trait Feed: Send + Sync {
    /// Starts to keep backlogs for this listener. Doing so again changes nothing.
    fn subscribe<'a>(&'a self, listener: &'a str) -> LedgerFuture<'a, ()>;

    /// Stops keeping them, and deletes those that it has.
    fn unsubscribe<'a>(&'a self, listener: &'a str) -> LedgerFuture<'a, ()>;

    /// Gives up to `limit` backlogs that are due, the longest due first, and makes them due again after `lease`.
    ///
    /// Reading and postponing are one atomic step, so that two processes do not take the same one.
    fn take<'a>(&'a self, listener: &'a str, lease: Duration, limit: u32) -> LedgerFuture<'a, Vec<Backlog>>;

    /// Deletes the backlog if it has heard all of its row's events. Otherwise stores it, due after `delay`.
    ///
    /// An event that is stored at the same moment must not be lost. Nothing changes if the stored backlog is gone or
    /// has heard more.
    fn settle<'a>(&'a self, listener: &'a str, backlog: Backlog, delay: Duration) -> LedgerFuture<'a, ()>;
}

/// How far one listener has come in one row's audit trail.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backlog {
    /// The row.
    pub id: ProposalId,
    /// How many of its events the listener has heard, or came too late for.
    pub heard: u32,
    /// How often the listener has failed on the next one.
    pub failures: u32,
}

impl Backlog {
    /// A backlog with these values.
    #[must_use]
    pub fn new(id: ProposalId, heard: u32, failures: u32) -> Self {
        Self { id, heard, failures }
    }
}
