use std::{
    collections::{BTreeSet, HashMap},
    fmt, future,
    ops::RangeInclusive,
    sync::{Mutex, PoisonError},
};

use super::{
    Insertion, Ledger, LedgerFuture, Listing, Lookup, ManualClock, Row, Snapshot, Timestamp, clock::Clock,
};
use crate::{
    approval::random,
    tool::{Digest, ProposalId, ProposalState},
};

/// A ledger that lasts as long as the process.
pub struct MemoryLedger {
    id: [u8; 16],
    clock: Clock,
    table: Mutex<Table>,
}

impl MemoryLedger {
    /// An empty ledger on the system's clock. It also follows Tokio's clock when a test advances that.
    ///
    /// # Panics
    /// When the operating system gives no random numbers.
    #[must_use]
    pub fn new() -> Self {
        let id = random().expect("the operating system gives random numbers");
        Self { id, clock: Clock::running(), table: Mutex::default() }
    }

    /// Puts it on a clock that a test controls.
    #[must_use]
    pub fn with_clock(self, clock: ManualClock) -> Self {
        Self { clock: Clock::Manual(clock), ..self }
    }

    fn answer<T: Send + 'static>(&self, operation: impl FnOnce(&mut Table) -> T) -> LedgerFuture<'_, T> {
        let mut table = self.table.lock().unwrap_or_else(PoisonError::into_inner);
        Box::pin(future::ready(Ok(operation(&mut table))))
    }
}

impl Default for MemoryLedger {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for MemoryLedger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryLedger").field("clock", &self.clock).finish_non_exhaustive()
    }
}

impl Ledger for MemoryLedger {
    fn id(&self) -> [u8; 16] {
        self.id
    }

    fn find(&self, lookup: Lookup) -> LedgerFuture<'_, Snapshot> {
        self.answer(|table| {
            let groups = [
                lookup.call.map(Group::Unfinished),
                lookup.call.map(Group::Refused),
                lookup.target.map(Group::Fencing),
                lookup.effect.map(Group::Succeeded),
            ];
            let latest =
                groups.into_iter().flatten().filter_map(|group| table.ids(group, ALWAYS).next_back());
            Snapshot::new(self.clock.now(), table.rows(lookup.id.into_iter().chain(latest), u32::MAX))
        })
    }

    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion> {
        self.answer(|table| {
            if table.rows.contains_key(&row.id) || table.collides(row) {
                return Insertion::Duplicate;
            }
            let unlapsed = (row.created_at, LAST_ID)..=*ALWAYS.end();
            // A cap that is out of reach is not worth counting for.
            let cap = cap as usize;
            if table.rows.len() >= cap && table.ids(Group::Open(row.principal), unlapsed).count() >= cap {
                return Insertion::Full;
            }
            table.put(row, Vec::new(), event);
            Insertion::Stored
        })
    }

    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool> {
        self.answer(|table| {
            let next_revision =
                table.rows.get(&row.id).and_then(|(stored, _)| stored.revision.checked_add(1));
            let allowed = next_revision == Some(row.revision)
                && before.is_none_or(|before| self.clock.now() < before)
                && !table.collides(row);
            if allowed {
                let events = table.remove(row.id);
                table.put(row, events, event);
            }
            allowed
        })
    }

    fn list(&self, Listing { tenant, state, below, limit }: Listing) -> LedgerFuture<'_, Vec<Row>> {
        self.answer(|table| {
            let group = Group::Listed(tenant, state);
            let (first, end) = ((group, *ALWAYS.start()), (group, below.unwrap_or(*ALWAYS.end())));
            table.rows(table.index.range(first..end).rev().map(|&(_, (_, id))| id), limit)
        })
    }

    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>> {
        self.answer(|table| table.rows(table.ids(Group::Lapsing(tenant), until(by)), limit))
    }

    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>> {
        self.answer(|table| table.rows.get(&id).map(|(_, events)| events.clone()).unwrap_or_default())
    }

    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32> {
        self.answer(|table| {
            let mut pruned = 0;
            while pruned < limit {
                let Some(id) = table.ids(Group::Finished, until(by)).next() else { break };
                table.remove(id);
                pruned += 1;
            }
            pruned
        })
    }
}

/// Rows that some operation looks for together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Unfinished(Digest),
    Fencing(Digest),
    Refused(Digest),
    Succeeded(Digest),
    Open(Digest),
    Lapsing(Option<Digest>),
    Listed(Digest, ProposalState),
    Finished,
}

/// A row's place in a group.
type Position = (Timestamp, ProposalId);

const LAST_ID: ProposalId = ProposalId::from_bytes([u8::MAX; 16]);
const ALWAYS: RangeInclusive<Position> = (Timestamp::from_micros(i64::MIN), ProposalId::from_bytes([0; 16]))
    ..=(Timestamp::from_micros(i64::MAX), LAST_ID);

fn until(time: Timestamp) -> RangeInclusive<Position> {
    *ALWAYS.start()..=(time, LAST_ID)
}

/// The groups that a row is in, each with the time that orders it there.
fn index_entries(row: &Row) -> impl Iterator<Item = (Group, Position)> {
    let changed_if = |member: bool| member.then_some(row.changed_at);
    [
        (Group::Unfinished(row.call), changed_if(!row.state.is_finished())),
        (Group::Fencing(row.target), changed_if(row.state.is_fencing())),
        (Group::Refused(row.call), changed_if(row.state.is_refused())),
        (Group::Succeeded(row.effect), changed_if(row.state == ProposalState::Succeeded)),
        (Group::Open(row.principal), row.lapses_at.filter(|_| row.state.is_open())),
        (Group::Lapsing(None), row.lapses_at),
        (Group::Lapsing(Some(row.tenant)), row.lapses_at),
        (Group::Listed(row.tenant, row.state), Some(row.created_at)),
        (Group::Finished, changed_if(row.state.is_finished())),
    ]
    .into_iter()
    .filter_map(|(group, time)| Some((group, (time?, row.id))))
}

#[derive(Default)]
struct Table {
    rows: HashMap<ProposalId, (Row, Vec<String>)>,
    index: BTreeSet<(Group, Position)>,
}

impl Table {
    fn ids(
        &self,
        group: Group,
        span: RangeInclusive<Position>,
    ) -> impl DoubleEndedIterator<Item = ProposalId> {
        self.index.range((group, *span.start())..=(group, *span.end())).map(|&(_, (_, id))| id)
    }

    fn rows(&self, ids: impl Iterator<Item = ProposalId>, limit: u32) -> Vec<Row> {
        ids.filter_map(|id| self.rows.get(&id)).take(limit as usize).map(|(row, _)| row.clone()).collect()
    }

    /// Whether storing the row would break a unique rule.
    fn collides(&self, row: &Row) -> bool {
        index_entries(row)
            .filter(|(group, _)| matches!(group, Group::Unfinished(_) | Group::Fencing(_)))
            .any(|(group, _)| self.ids(group, ALWAYS).any(|holder| holder != row.id))
    }

    fn put(&mut self, row: &Row, mut events: Vec<String>, event: &str) {
        events.push(event.to_owned());
        self.index.extend(index_entries(row));
        self.rows.insert(row.id, (row.clone(), events));
    }

    /// Takes a row out, and gives its events.
    fn remove(&mut self, id: ProposalId) -> Vec<String> {
        let Some((row, events)) = self.rows.remove(&id) else { return Vec::new() };
        for entry in index_entries(&row) {
            self.index.remove(&entry);
        }
        events
    }
}
