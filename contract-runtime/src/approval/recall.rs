//! Finding the writes behind a call that comes without a proposal's id.

use std::time::Duration;

use super::{
    approvals::Approvals,
    ledger::{LedgerError, Listing, Lookup, Search},
    machine::{Transition, as_time_has_left_it},
    record::{ClockReading, Record},
    terms::{call_key, principal_key, tenant_key},
};
use crate::tool::{Digest, Principal, ProposalState};

/// How many rows in one state are compared with a call.
const MOST_COMPARED: u32 = 50;

/// What the ledger holds of one call. Either row may have arguments that a person has amended.
#[derive(Default)]
pub(crate) struct Past {
    /// Its proposal that is open, running or uncertain.
    pub(crate) unfinished: Option<Record>,
    pub(crate) last_success: Option<Record>,
}

impl Past {
    /// The call's proposal, if that is approved and has not started.
    pub(crate) fn approved(&self) -> Option<&Record> {
        self.unfinished.as_ref().filter(|record| record.state() == ProposalState::Approved)
    }
}

impl Approvals {
    pub(crate) async fn past(
        &self,
        asker: &Principal,
        tool: &str,
        arguments: &str,
    ) -> Result<Past, LedgerError> {
        let call = Some(call_key(asker, tool, Digest::of(arguments.as_bytes())));
        // In this order, a write that finishes between the two reads is seen twice, and not missed.
        let (read, records) = self.store().find(Lookup { call, ..Lookup::default() }).await?;
        let succeeded = Search { call, ..Search::new(tenant_key(asker), ProposalState::Succeeded, 1) };
        Ok(Past {
            unfinished: records.into_iter().find(|record| !record.state().is_finished()),
            last_success: self.newest(&succeeded, read).await?.into_iter().next(),
        })
    }

    /// Whether a person has amended this record's call within `window`.
    pub(super) async fn was_amended(&self, record: &Record, window: Duration) -> Result<bool, LedgerError> {
        let stale = Search::new(record.row.tenant, ProposalState::Stale, MOST_COMPARED);
        let found = self.newest(&Search { call: Some(record.row.call), ..stale }, record.read).await?;
        Ok(found.iter().any(|old| old.progress.successor.is_some() && old.age() < window))
    }

    /// The asker's latest writes with this tool: the running ones, the uncertain ones, and then those that lately
    /// succeeded.
    pub(crate) async fn started(&self, asker: &Principal, tool: &str) -> Result<Vec<Record>, LedgerError> {
        let (read, mut started) = (self.store().now().await?, Vec::new());
        for state in [ProposalState::Running, ProposalState::Uncertain, ProposalState::Succeeded] {
            let search = Search {
                principal: Some(principal_key(asker)),
                tool: Some(tool.to_owned()),
                ..Search::new(tenant_key(asker), state, MOST_COMPARED)
            };
            started.extend(self.newest(&search, read).await?);
        }
        started
            .retain(|record| record.state().is_fencing() || record.age() < self.settings().proposal_lifetime);
        Ok(started)
    }

    /// Whether the write succeeded without its caller hearing of it. After the lifetime of an approval this no longer
    /// counts, because a call that comes so late is more likely to be a new one.
    pub(crate) fn is_unheard(&self, record: &Record) -> bool {
        record.verified && record.progress.unheard && record.age() < self.settings().approval_lifetime
    }

    /// Records that the caller has been given the result. If that fails, it is merely given the result once more.
    pub(crate) async fn mark_heard(&self, record: &Record) {
        if let Err(error) = self.store().apply(record, Transition::Replay, record.read.now).await {
            tracing::warn!(proposal = %record.id(), cause = error.to_string(), "could not record a replay");
        }
    }

    /// The newest rows that match. A model's call must not cost more than one query here, so a ledger without searches
    /// is asked only for its newest page.
    async fn newest(&self, search: &Search, read: ClockReading) -> Result<Vec<Record>, LedgerError> {
        let store = self.store();
        let listing =
            Listing { tenant: search.tenant, state: search.state, below: None, limit: MOST_COMPARED };
        let rows = match store.ledger.searches() {
            Some(searches) => store.bounded(|| searches.search(search)).await?,
            None => store.bounded(|| store.ledger.list(listing)).await?,
        };
        let mut records = Vec::new();
        for row in rows.into_iter().filter(|row| search.matches(row)) {
            records.push(as_time_has_left_it(store.decode(row, read)?));
        }
        Ok(records)
    }
}
