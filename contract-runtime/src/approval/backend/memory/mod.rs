//! A ledger in this process. It is also the plainest statement of what each operation means.

mod queue;
mod spends;
mod table;

use std::{
    collections::HashMap,
    fmt, future,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use super::{
    clock::{Clock, ManualClock},
    error::LedgerFuture,
    feed::{Backlog, Feed},
    operations::Ledger,
    quotas::{Charge, GrantRow, Quotas, Spending},
    random::random,
    row::{Insertion, Listing, Lookup, Row, Snapshot},
    search::{Search, Searches},
    time::Timestamp,
};
use crate::tool::{Digest, ProposalId, ProposalState};
use queue::Queue;
use spends::Spends;
use table::{ALWAYS, Group, Table, later_than, until};

/// A ledger that lasts as long as the process.
pub struct MemoryLedger {
    id: [u8; 16],
    clock: Clock,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    table: Table,
    queues: HashMap<String, Queue>,
    spends: Spends,
    grants: HashMap<ProposalId, GrantRow>,
}

impl Contents {
    fn store(&mut self, row: &Row, event: &str, now: Timestamp) {
        let heard = u32::try_from(self.table.events(row.id).len()).unwrap_or(u32::MAX);
        self.table.put(row, event);
        for queue in self.queues.values_mut() {
            if queue.get(row.id).is_none() {
                queue.put(Backlog::new(row.id, heard, 0), now);
            }
        }
    }

    fn update(&mut self, row: &Row, event: &str, before: Option<Timestamp>, now: Timestamp) -> bool {
        let allowed = before.is_none_or(|before| now < before) && self.table.admits(row, false);
        if allowed {
            self.store(row, event, now);
        }
        allowed
    }
}

impl MemoryLedger {
    /// An empty ledger on the system's clock. It also follows Tokio's clock when a test advances that.
    ///
    /// # Panics
    /// When the operating system gives no random numbers.
    #[must_use]
    pub fn new() -> Self {
        let id = random().expect("the operating system gives random numbers");
        Self { id, clock: Clock::running(), contents: Mutex::default() }
    }

    /// Puts it on a clock that a test controls.
    #[must_use]
    pub fn with_clock(self, clock: ManualClock) -> Self {
        Self { clock: Clock::Manual(clock), ..self }
    }

    fn answer<T: Send + 'static>(
        &self,
        operation: impl FnOnce(&mut Contents, Timestamp) -> T,
    ) -> LedgerFuture<'_, T> {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        Box::pin(future::ready(Ok(operation(&mut contents, self.clock.now()))))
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
        self.answer(|Contents { table, .. }, now| {
            let mut rows = Vec::from_iter(lookup.id.and_then(|id| table.row(id)).cloned());
            let groups = [
                lookup.call.map(Group::Unfinished),
                lookup.call.map(Group::Refused),
                lookup.target.map(Group::Fencing),
                lookup.effect.map(Group::Succeeded),
                lookup.contested.map(Group::OpenOnTarget),
                lookup.contested.map(Group::RefusedOnTarget),
            ];
            for group in groups.into_iter().flatten() {
                rows.extend(table.rows(group, ALWAYS).next_back().cloned());
            }
            Snapshot::new(now, rows)
        })
    }

    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion> {
        self.answer(|contents, now| {
            let (table, cap) = (&contents.table, cap as usize);
            if !table.admits(row, true) {
                return Insertion::Duplicate;
            }
            // A cap that is out of reach is not worth counting for.
            if table.len() >= cap
                && table.rows(Group::Open(row.principal), later_than(row.created_at)).count() >= cap
            {
                return Insertion::Full;
            }
            contents.store(row, event, now);
            Insertion::Stored
        })
    }

    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool> {
        self.answer(|contents, now| contents.update(row, event, before, now))
    }

    fn list(&self, Listing { tenant, state, below, limit }: Listing) -> LedgerFuture<'_, Vec<Row>> {
        let search = Search { after: below, ..Search::new(tenant, state, limit) };
        self.answer(|contents, _| contents.table.search(&search).into_iter().cloned().collect())
    }

    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>> {
        self.answer(|contents, _| {
            contents.table.rows(Group::Lapsing(tenant), until(by)).take(limit as usize).cloned().collect()
        })
    }

    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>> {
        self.answer(|contents, _| contents.table.events(id).to_vec())
    }

    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32> {
        self.answer(|Contents { table, queues, .. }, _| {
            let mut pruned = 0;
            while pruned < limit {
                let Some(id) = table.rows(Group::Finished, until(by)).next().map(|row| row.id) else { break };
                table.remove(id);
                for queue in queues.values_mut() {
                    queue.remove(id);
                }
                pruned += 1;
            }
            pruned
        })
    }

    fn searches(&self) -> Option<&dyn Searches> {
        Some(self)
    }

    fn feed(&self) -> Option<&dyn Feed> {
        Some(self)
    }

    fn quotas(&self) -> Option<&dyn Quotas> {
        Some(self)
    }
}

impl Searches for MemoryLedger {
    fn search<'a>(&'a self, search: &'a Search) -> LedgerFuture<'a, Vec<Row>> {
        self.answer(|contents, _| contents.table.search(search).into_iter().cloned().collect())
    }

    fn count<'a>(&'a self, search: &'a Search) -> LedgerFuture<'a, u32> {
        self.answer(|contents, _| contents.table.search(search).len().try_into().unwrap_or(search.limit))
    }

    fn states<'a>(&'a self, ids: &'a [ProposalId]) -> LedgerFuture<'a, Vec<(ProposalId, ProposalState)>> {
        self.answer(|contents, now| {
            let mut states = Vec::new();
            for row in ids.iter().filter_map(|&id| contents.table.row(id)) {
                let has_expired = row.state == ProposalState::Pending && row.lapses_at <= Some(now);
                states.push((row.id, if has_expired { ProposalState::Expired } else { row.state }));
            }
            states
        })
    }
}

impl Feed for MemoryLedger {
    fn subscribe<'a>(&'a self, listener: &'a str) -> LedgerFuture<'a, ()> {
        self.answer(|contents, _| {
            contents.queues.entry(listener.to_owned()).or_default();
        })
    }

    fn unsubscribe<'a>(&'a self, listener: &'a str) -> LedgerFuture<'a, ()> {
        self.answer(|contents, _| drop(contents.queues.remove(listener)))
    }

    fn take<'a>(&'a self, listener: &'a str, lease: Duration, limit: u32) -> LedgerFuture<'a, Vec<Backlog>> {
        self.answer(|contents, now| {
            let Some(queue) = contents.queues.get_mut(listener) else { return Vec::new() };
            let taken = queue.due(now, limit);
            for &backlog in &taken {
                queue.put(backlog, now.plus(lease));
            }
            taken
        })
    }

    fn settle<'a>(&'a self, listener: &'a str, backlog: Backlog, delay: Duration) -> LedgerFuture<'a, ()> {
        self.answer(|Contents { table, queues, .. }, now| {
            let Some(queue) = queues.get_mut(listener) else { return };
            if queue.get(backlog.id).is_none_or(|stored| stored.heard > backlog.heard) {
                return;
            }
            if backlog.heard as usize >= table.events(backlog.id).len() {
                queue.remove(backlog.id);
            } else {
                queue.put(backlog, now.plus(delay));
            }
        })
    }
}

impl Quotas for MemoryLedger {
    fn spent(&self, name: Digest, window: Duration) -> LedgerFuture<'_, u64> {
        self.answer(|contents, now| {
            contents.spends.sum_after(name, now.minus(window)).try_into().unwrap_or(u64::MAX)
        })
    }

    fn spend<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
        charges: &'a [Charge],
    ) -> LedgerFuture<'a, Spending> {
        self.answer(|contents, now| {
            if before.is_some_and(|before| now >= before) || !contents.table.admits(row, row.revision == 1) {
                return Spending::Refused;
            }
            if !charges.iter().all(|charge| contents.spends.has_room(charge, now)) {
                return Spending::Over;
            }
            for charge in charges {
                contents.spends.add(row.id, charge, now);
            }
            contents.store(row, event, now);
            Spending::Stored
        })
    }

    fn give_back<'a>(&'a self, row: &'a Row, event: &'a str) -> LedgerFuture<'a, bool> {
        self.answer(|contents, now| {
            let updated = contents.update(row, event, None, now);
            if updated {
                contents.spends.give_back(row.id);
            }
            updated
        })
    }

    fn put_grant<'a>(&'a self, grant: &'a GrantRow) -> LedgerFuture<'a, bool> {
        self.answer(|Contents { grants, .. }, _| {
            let stored = grants.get(&grant.id).map_or(0, |stored| stored.revision);
            let follows = stored.checked_add(1) == Some(grant.revision);
            if follows {
                grants.insert(grant.id, grant.clone());
            }
            follows
        })
    }

    fn grant(&self, id: ProposalId) -> LedgerFuture<'_, Option<GrantRow>> {
        self.answer(|contents, _| contents.grants.get(&id).cloned())
    }

    fn grants(
        &self,
        tenant: Digest,
        scope: Option<Digest>,
        after: Timestamp,
    ) -> LedgerFuture<'_, Vec<GrantRow>> {
        let is_wanted = |grant: &&GrantRow| {
            grant.tenant == tenant
                && scope.is_none_or(|scope| grant.scope == scope)
                && grant.expires_at > after
        };
        self.answer(|contents, _| contents.grants.values().filter(is_wanted).cloned().collect())
    }

    fn prune_quotas(&self, by: Timestamp, _: u32) -> LedgerFuture<'_, bool> {
        self.answer(|contents, _| {
            contents.spends.prune(by);
            contents.grants.retain(|_, grant| grant.expires_at > by);
            false
        })
    }
}
