use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering},
    },
    time::Duration,
};

use crate::approval::{
    Digest, LedgerError, ProposalId,
    ledger::{Insertion, Ledger, LedgerFuture, Listing, Lookup, Row, Snapshot, Timestamp},
};

/// The ledger under test, with a clock that can run ahead and replies that can be lost.
pub(super) struct Rigged {
    inner: Arc<dyn Ledger>,
    skipped_hours: AtomicU32,
    lose_reply: AtomicBool,
}

impl Rigged {
    pub(super) fn new(inner: Arc<dyn Ledger>) -> Self {
        Self { inner, skipped_hours: AtomicU32::new(0), lose_reply: AtomicBool::new(false) }
    }

    pub(super) fn skip(&self, hours: u32) {
        self.skipped_hours.fetch_add(hours, Ordering::SeqCst);
    }

    /// The next update is made, and answered with an error.
    pub(super) fn lose_next_reply(&self) {
        self.lose_reply.store(true, Ordering::SeqCst);
    }

    fn skipped(&self) -> Duration {
        Duration::from_hours(self.skipped_hours.load(Ordering::SeqCst).into())
    }
}

impl Ledger for Rigged {
    fn id(&self) -> [u8; 16] {
        self.inner.id()
    }

    fn find(&self, lookup: Lookup) -> LedgerFuture<'_, Snapshot> {
        Box::pin(async move {
            let Snapshot { now, rows } = self.inner.find(lookup).await?;
            Ok(Snapshot::new(now.plus(self.skipped()), rows))
        })
    }

    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion> {
        self.inner.insert(row, event, cap)
    }

    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool> {
        Box::pin(async move {
            let made = self.inner.update(row, event, before.map(|time| time.minus(self.skipped()))).await?;
            let lost = self.lose_reply.swap(false, Ordering::SeqCst);
            if lost { Err(LedgerError::new("the reply was lost")) } else { Ok(made) }
        })
    }

    fn list(&self, listing: Listing) -> LedgerFuture<'_, Vec<Row>> {
        self.inner.list(listing)
    }

    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>> {
        self.inner.due(tenant, by, limit)
    }

    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>> {
        self.inner.events(id)
    }

    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32> {
        self.inner.prune(by, limit)
    }
}
