//! A memory ledger that a test can break, count and edit behind the library's back.

use std::{
    collections::HashMap,
    future,
    sync::{Mutex, MutexGuard},
};

use contract_runtime::{
    Digest, ProposalId, ProposalState,
    approval::{
        LedgerError,
        ledger::{Insertion, Ledger, LedgerFuture, Listing, Lookup, MemoryLedger, Row, Snapshot, Timestamp},
    },
};

#[derive(Debug, Clone, Copy)]
pub enum Fault {
    Refuse,
    LoseReply,
    /// Loses one reply, and then refuses everything.
    LoseReplyAndGoDown,
    Hang,
    Panic,
}

#[derive(Debug, Default)]
pub struct Switches {
    /// Every operation meets this.
    pub always: Option<Fault>,
    /// Each write of a row in this state meets this.
    pub writing: HashMap<ProposalState, Fault>,
    pub reads: usize,
    pub writes: usize,
}

#[derive(Debug)]
pub struct Probe {
    pub id: [u8; 16],
    pub inner: MemoryLedger,
    switches: Mutex<Switches>,
}

impl Probe {
    pub fn new(inner: MemoryLedger) -> Self {
        Self { id: inner.id(), inner, switches: Mutex::default() }
    }

    pub fn switches(&self) -> MutexGuard<'_, Switches> {
        self.switches.lock().unwrap()
    }

    pub async fn row(&self, id: ProposalId) -> Row {
        let mut lookup = Lookup::default();
        lookup.id = Some(id);
        self.inner.find(lookup).await.unwrap().rows.remove(0)
    }

    /// Changes a row as someone with access to the database, and without the key, could.
    pub async fn edit(&self, id: ProposalId, change: impl FnOnce(&mut Row)) {
        let original = self.row(id).await;
        let mut edited = original.clone();
        change(&mut edited);
        // The memory ledger can only replace a row by its next revision, so take it out and put it back.
        let mut gone = original;
        (gone.revision, gone.state, gone.changed_at) = (gone.revision + 1, ProposalState::Stale, LONG_AGO);
        let events = self.inner.events(id).await.unwrap();
        assert!(self.inner.update(&gone, "", None).await.unwrap());
        assert_eq!(self.inner.prune(LONG_AGO, 1).await.unwrap(), 1);
        assert_eq!(self.inner.insert(&edited, &events[0], u32::MAX).await.unwrap(), Insertion::Stored);
    }

    fn pass<'a, T: Send + 'a>(
        &'a self,
        written: Option<&Row>,
        operation: impl FnOnce() -> LedgerFuture<'a, T> + Send + 'a,
    ) -> LedgerFuture<'a, T> {
        let mut switches = self.switches();
        *(if written.is_some() { &mut switches.writes } else { &mut switches.reads }) += 1;
        let fault = switches.always.or(written.and_then(|row| switches.writing.get(&row.state).copied()));
        if let Some(Fault::LoseReplyAndGoDown) = fault {
            switches.always = Some(Fault::Refuse);
        }
        Box::pin(async move {
            // A real ledger waits, which lets other calls in between.
            tokio::task::yield_now().await;
            match fault {
                None => return operation().await,
                Some(Fault::Refuse) => {}
                Some(Fault::LoseReply | Fault::LoseReplyAndGoDown) => drop(operation().await),
                Some(Fault::Hang) => future::pending().await,
                Some(Fault::Panic) => panic!("secret: the ledger broke"),
            }
            Err(LedgerError::new("secret: the connection was reset"))
        })
    }
}

const LONG_AGO: Timestamp = Timestamp::from_micros(0);

impl Ledger for Probe {
    fn id(&self) -> [u8; 16] {
        self.id
    }

    fn find(&self, lookup: Lookup) -> LedgerFuture<'_, Snapshot> {
        self.pass(None, move || self.inner.find(lookup))
    }

    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion> {
        self.pass(Some(row), move || self.inner.insert(row, event, cap))
    }

    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool> {
        self.pass(Some(row), move || self.inner.update(row, event, before))
    }

    fn list(&self, listing: Listing) -> LedgerFuture<'_, Vec<Row>> {
        self.pass(None, move || self.inner.list(listing))
    }

    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>> {
        self.pass(None, move || self.inner.due(tenant, by, limit))
    }

    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>> {
        self.pass(None, move || self.inner.events(id))
    }

    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32> {
        self.pass(None, move || self.inner.prune(by, limit))
    }
}
