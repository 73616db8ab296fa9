//! A `Ledger` that was written against the first release's trait.

use std::sync::Arc;

use contract_runtime::{
    ProposalId,
    approval::{
        Digest,
        ledger::{Insertion, Ledger, LedgerFuture, Listing, Lookup, MemoryLedger, Row, Snapshot, Timestamp},
    },
    testing::{check_ledger, check_ledger_against_model},
};

struct FirstRelease(MemoryLedger);

impl Ledger for FirstRelease {
    fn id(&self) -> [u8; 16] {
        self.0.id()
    }

    fn find(&self, asked: Lookup) -> LedgerFuture<'_, Snapshot> {
        let mut known = Lookup::default();
        (known.id, known.call, known.target, known.effect) =
            (asked.id, asked.call, asked.target, asked.effect);
        assert_eq!(known, asked, "it is asked nothing new");
        self.0.find(known)
    }

    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion> {
        self.0.insert(row, event, cap)
    }

    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool> {
        self.0.update(row, event, before)
    }

    fn list(&self, listing: Listing) -> LedgerFuture<'_, Vec<Row>> {
        self.0.list(listing)
    }

    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>> {
        self.0.due(tenant, by, limit)
    }

    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>> {
        self.0.events(id)
    }

    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32> {
        self.0.prune(by, limit)
    }
}

#[tokio::test]
async fn it_passes_the_suite_without_declaring_anything() {
    let ledger = Arc::new(FirstRelease(MemoryLedger::new()));
    check_ledger(ledger.clone()).await;
    check_ledger_against_model(ledger, 0, 100).await;
}
