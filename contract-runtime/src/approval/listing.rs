//! Answering a [`Query`] without writing anything.
//!
//! A row whose time has run out keeps its stored state until someone loads it. Writing those lapses first would make
//! a page cost as much as there are overdue rows. So a listing asks for them by their time, and shows them as lapsed.

use super::{
    approvals::Approvals,
    error::ApprovalError,
    ledger::{LedgerError, Listing, Order, Row, Search, Timestamp},
    machine::as_time_has_left_it,
    page::{Cursor, Page, Query},
    record::{ClockReading, Record},
    store::BATCH,
    terms::{principal_key, tenant_key},
};
use crate::tool::{Digest, Principal, ProposalState};

/// How many proposals one page may pass over that its reader must not see.
const MOST_HIDDEN: usize = 5000;

impl Approvals {
    pub(super) async fn page(&self, query: &Query, viewer: &Principal) -> Result<Page, ApprovalError> {
        let (records, next) = self.visible(query, query.limit, viewer).await?;
        Ok(Page { proposals: records.iter().map(Record::to_proposal).collect(), next })
    }

    pub(super) async fn count(&self, query: &Query, viewer: &Principal) -> Result<u32, ApprovalError> {
        let (store, query) = (self.store(), query.clone().after(None));
        // A view policy must be asked about each proposal, so the ledger cannot do the counting.
        let (Some(searches), true) = (store.ledger.searches(), self.settings().view_policies.is_empty())
        else {
            let (records, _) = self.visible(&query, Query::MOST_COUNTED, viewer).await?;
            return Ok(records.len().try_into().unwrap_or(Query::MOST_COUNTED));
        };
        let mut count = 0;
        for search in searches_for(&query, tenant_key(viewer), store.now().await?.now) {
            if count < Query::MOST_COUNTED {
                // The order does not change a count, and this one needs no sorting.
                let order = if search.lapses_after.is_some() { Order::Soonest } else { Order::Newest };
                let search = Search { limit: Query::MOST_COUNTED - count, order, ..search };
                count += store.bounded(|| searches.count(&search)).await?.min(search.limit);
            }
        }
        Ok(count)
    }

    /// Up to `limit` of the records that `viewer` may see, and where the rest begin.
    async fn visible(
        &self,
        query: &Query,
        limit: u32,
        viewer: &Principal,
    ) -> Result<(Vec<Record>, Option<Cursor>), ApprovalError> {
        let (read, mut query) = (self.store().now().await?, query.clone());
        let (mut shown, mut hidden) = (Vec::new(), 0);
        loop {
            // One more than is shown tells whether there is a next page.
            let batch = self.records(&query, tenant_key(viewer), read, limit + 1).await?;
            let is_last_batch = batch.len() <= limit as usize;
            for (place, record) in batch {
                if shown.len() >= limit as usize || hidden >= MOST_HIDDEN {
                    return Ok((shown, query.after));
                }
                query.after = Some(place);
                if self.may_view(&record, viewer).await? {
                    shown.push(record);
                } else {
                    hidden += 1;
                }
            }
            if is_last_batch {
                return Ok((shown, None));
            }
        }
    }

    /// The first `limit` records that fit the query, each with its place in the order.
    pub(super) async fn records(
        &self,
        query: &Query,
        tenant: Digest,
        read: ClockReading,
        limit: u32,
    ) -> Result<Vec<(Cursor, Record)>, LedgerError> {
        let (order, mut rows) = (order_of(query), Vec::new());
        for search in searches_for(query, tenant, read.now) {
            rows.extend(self.rows(&Search { limit, ..search }).await?);
            // A row that changed between two of these reads is there twice.
            rows.sort_by(|one, other| {
                order.compare(order.place(one), order.place(other)).then(other.revision.cmp(&one.revision))
            });
            rows.dedup_by_key(|row| row.id);
            rows.truncate(limit as usize);
        }

        let mut records = Vec::with_capacity(rows.len());
        for row in rows {
            let (time, id) = order.place(&row);
            records.push((Cursor(time, id), as_time_has_left_it(self.store().decode(row, read)?)));
        }
        Ok(records)
    }

    /// On a ledger without searches, this reads the rows of the state page by page, and filters them.
    async fn rows(&self, search: &Search) -> Result<Vec<Row>, LedgerError> {
        let store = self.store();
        if let Some(searches) = store.ledger.searches() {
            return store.bounded(|| searches.search(search)).await;
        }
        let (order, limit) = (search.order, search.limit as usize);
        let is_ledgers_order = order == Order::Newest;
        let below = search.after.filter(|_| is_ledgers_order);
        let mut listing = Listing { tenant: search.tenant, state: search.state, below, limit: search.limit };
        let mut found = Vec::new();
        loop {
            let page = store.bounded(|| store.ledger.list(listing)).await?;
            let end = page.last().map(|row| (row.created_at, row.id));
            let is_last_page = page.len() < listing.limit as usize
                || end == listing.below
                || end.map(|(time, _)| time) < search.since;
            found.extend(page.into_iter().filter(|row| search.matches(row)));
            found.sort_by(|one, other| order.compare(order.place(one), order.place(other)));
            found.truncate(limit);
            if is_last_page || is_ledgers_order && found.len() == limit {
                return Ok(found);
            }
            (listing.below, listing.limit) = (end, BATCH);
        }
    }
}

fn runs_out(state: ProposalState) -> bool {
    state.is_open() || state == ProposalState::Running
}

fn order_of(query: &Query) -> Order {
    match query.state {
        _ if !query.most_urgent_first => Order::Newest,
        Some(state) if runs_out(state) => Order::Soonest,
        _ => Order::Oldest,
    }
}

/// One search for each stored state in which a row can be that the query wants.
fn searches_for(query: &Query, tenant: Digest, now: Timestamp) -> Vec<Search> {
    let stored_as = |state| Search {
        principal: query.asker.as_ref().map(principal_key),
        call: query.call,
        tool: query.tool.clone(),
        target: query.target.clone(),
        since: query.since,
        until: query.until,
        order: order_of(query),
        after: query.after.map(|Cursor(time, id)| (time, id)),
        ..Search::new(tenant, state, 0)
    };
    let overdue = |state| Search { lapsed_by: Some(now), ..stored_as(state) };
    match query.state {
        Some(state) if runs_out(state) => vec![Search { lapses_after: Some(now), ..stored_as(state) }],
        // The overdue come first, so that a row which lapses between two reads is not missed.
        Some(state @ ProposalState::Expired) => {
            vec![overdue(ProposalState::Pending), overdue(ProposalState::Approved), stored_as(state)]
        }
        Some(state @ ProposalState::Uncertain) => vec![overdue(ProposalState::Running), stored_as(state)],
        Some(state) => vec![stored_as(state)],
        None => ProposalState::ALL.iter().copied().map(stored_as).collect(),
    }
}
