//! Finding the write behind a call that comes again without its proposal's id.

use super::{
    approvals::Approvals,
    ledger::{LedgerError, Listing, Lookup, Search},
    machine::Transition,
    message::sha256,
    page::Query,
    record::Record,
    terms::{call_key, tenant_key},
};
use crate::tool::{Principal, ProposalState};

/// How many writes in one state are compared with a call, where the ledger cannot look that call up.
const MOST_COMPARED: u32 = 50;

impl Approvals {
    /// This very call's write that is running or uncertain, or else its last success. A person may have amended it.
    pub(crate) async fn last_start(
        &self,
        asker: &Principal,
        tool: &str,
        arguments: &str,
    ) -> Result<Option<Record>, LedgerError> {
        let (store, call) = (self.store(), call_key(asker, tool, sha256(arguments)));
        let (read, records) = store.find(Lookup { call: Some(call), ..Lookup::default() }).await?;
        if let Some(started) = records.into_iter().find(|record| record.state().is_fencing()) {
            return Ok(Some(started));
        }
        let (tenant, state) = (tenant_key(asker), ProposalState::Succeeded);
        let search = Search { call: Some(call), ..Search::new(tenant, state, 1) };
        let rows = match store.ledger.searches() {
            Some(searches) => store.bounded(|| searches.search(&search)).await?,
            None => {
                store
                    .bounded(|| {
                        store.ledger.list(Listing { tenant, state, below: None, limit: MOST_COMPARED })
                    })
                    .await?
            }
        };
        rows.into_iter().find(|row| search.matches(row)).map(|row| store.open(row, read)).transpose()
    }

    /// Whether its caller has yet to hear that it succeeded, and is still likely to be asking about that run.
    pub(crate) fn is_unheard(&self, record: &Record) -> bool {
        record.verified && record.progress.unheard && record.age() < self.settings().approval_lifetime
    }

    /// If this fails, the caller is merely told once more.
    pub(crate) async fn mark_heard(&self, record: &Record) {
        if let Err(error) = self.store().apply(record, Transition::Replay, record.read.now).await {
            tracing::warn!(proposal = %record.id(), cause = error.to_string(), "could not record a replay");
        }
    }

    /// A caller's latest writes with this tool that may have happened, or lately did. The doubtful come first.
    pub(crate) async fn started(&self, asker: &Principal, tool: &str) -> Result<Vec<Record>, LedgerError> {
        let (read, mut started) = (self.store().now().await?, Vec::new());
        for state in [ProposalState::Running, ProposalState::Uncertain, ProposalState::Succeeded] {
            let mut query = Query::in_state(state).asked_by(asker.clone()).for_tool(tool);
            if state == ProposalState::Succeeded {
                query.since = Some(read.now.minus(self.settings().proposal_lifetime.saturating_mul(2)));
            }
            let found = self.records(&query, tenant_key(asker), read, MOST_COMPARED).await?;
            started.extend(found.into_iter().map(|(_, record)| record));
        }
        Ok(started)
    }
}
