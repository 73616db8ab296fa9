//! Filtered lists and counts, for an approver's screen.

use std::cmp::Ordering;

use serde::Deserialize;

use super::{error::LedgerFuture, row::Row, time::Timestamp};
use crate::tool::{Digest, ProposalId, ProposalState};

/// The reads that an inbox and a waiting run need. A ledger offers them through
/// [`Ledger::searches`](super::Ledger::searches).
pub trait Searches: Send + Sync {
    /// The first `search.limit` rows that [match](Search::matches), in `search.order`.
    fn search<'a>(&'a self, search: &'a Search) -> LedgerFuture<'a, Vec<Row>>;

    /// How many rows [`search`](Self::search) would give.
    fn count<'a>(&'a self, search: &'a Search) -> LedgerFuture<'a, u32>;

    /// The state of each of these rows that exists, in any order and in one query.
    ///
    /// A pending row whose `lapses_at` the clock has reached is given as expired.
    fn states<'a>(&'a self, ids: &'a [ProposalId]) -> LedgerFuture<'a, Vec<(ProposalId, ProposalState)>>;
}

/// Which rows to give. Each field that is set must hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Search {
    /// The row's `tenant`.
    pub tenant: Digest,
    /// The row's `state`, as it is stored.
    pub state: ProposalState,
    /// `lapses_at` is later than this.
    pub lapses_after: Option<Timestamp>,
    /// `lapses_at` is this or earlier.
    pub lapsed_by: Option<Timestamp>,
    /// The row's `principal`.
    pub principal: Option<Digest>,
    /// The row's `call`.
    pub call: Option<Digest>,
    /// The member `tool` of the row's `terms`.
    pub tool: Option<String>,
    /// The member `target` of the row's `terms`.
    pub target: Option<String>,
    /// `created_at` is this or later.
    pub since: Option<Timestamp>,
    /// `created_at` is earlier than this.
    pub until: Option<Timestamp>,
    /// The order of the rows.
    pub order: Order,
    /// The row comes after this [place](Order::place) in that order.
    pub after: Option<(Timestamp, ProposalId)>,
    /// At most this many.
    pub limit: u32,
}

/// The order of a [`Search`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// Descending by `(created_at, id)`.
    Newest,
    /// Ascending by `(created_at, id)`.
    Oldest,
    /// Ascending by `(lapses_at, id)`. It comes only with [`Search::lapses_after`].
    Soonest,
}

impl Order {
    /// The values that a row is sorted by.
    #[must_use]
    pub fn place(self, row: &Row) -> (Timestamp, ProposalId) {
        match self {
            Self::Newest | Self::Oldest => (row.created_at, row.id),
            Self::Soonest => (row.lapses_at.unwrap_or_default(), row.id),
        }
    }

    pub(crate) fn compare(self, one: (Timestamp, ProposalId), other: (Timestamp, ProposalId)) -> Ordering {
        match self {
            Self::Newest => other.cmp(&one),
            Self::Oldest | Self::Soonest => one.cmp(&other),
        }
    }
}

#[derive(Deserialize)]
struct ToolAndTarget {
    tool: String,
    target: String,
}

impl Search {
    /// The newest `limit` rows of a tenant in one state.
    #[must_use]
    pub fn new(tenant: Digest, state: ProposalState, limit: u32) -> Self {
        Self {
            tenant,
            state,
            lapses_after: None,
            lapsed_by: None,
            principal: None,
            call: None,
            tool: None,
            target: None,
            since: None,
            until: None,
            order: Order::Newest,
            after: None,
            limit,
        }
    }

    /// Whether a row meets every condition. This is the definition that a ledger's query must agree with.
    #[must_use]
    pub fn matches(&self, row: &Row) -> bool {
        (row.tenant, row.state) == (self.tenant, self.state)
            && self.lapses_after.is_none_or(|time| row.lapses_at.is_some_and(|lapse| lapse > time))
            && self.lapsed_by.is_none_or(|time| row.lapses_at.is_some_and(|lapse| lapse <= time))
            && self.principal.is_none_or(|principal| row.principal == principal)
            && self.call.is_none_or(|call| row.call == call)
            && self.since.is_none_or(|time| row.created_at >= time)
            && self.until.is_none_or(|time| row.created_at < time)
            && self.after.is_none_or(|place| self.order.compare(place, self.order.place(row)).is_lt())
            && self.matches_terms(&row.terms)
    }

    fn matches_terms(&self, terms: &str) -> bool {
        if self.tool.is_none() && self.target.is_none() {
            return true;
        }
        let Ok(ToolAndTarget { tool, target }) = serde_json::from_str(terms) else { return false };
        self.tool.as_ref().is_none_or(|wanted| *wanted == tool)
            && self.target.as_ref().is_none_or(|wanted| *wanted == target)
    }
}
