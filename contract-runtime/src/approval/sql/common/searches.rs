//! Filtered lists, counts and states.

use super::{
    columns::{COLUMNS, Columns, proposals},
    database::SqlLedger,
    engine::Engine,
    failure::Failure,
    search_query::{SearchQuery, asks_about_lapses, has_indexed_filter},
    value::Values,
};
use crate::{
    approval::backend::{LedgerFuture, Order, Row, Search, Searches, Timestamp},
    tool::{ProposalId, ProposalState},
};

/// How many rows are looked at to tell few from many.
const SAMPLE: u32 = 256;

impl<E: Engine> SqlLedger<E> {
    /// The search to run and whether it walks the index `by_lapse`, or `None` if it has no rows.
    async fn plan(&self, search: &Search) -> Result<Option<(Search, bool)>, Failure> {
        if search.order == Order::Soonest && !has_indexed_filter(search) {
            return Ok(Some((search.clone(), true)));
        }
        let Some(search) = self.narrow(search).await? else { return Ok(None) };
        if search.order != Order::Soonest {
            return Ok(Some((search, false)));
        }
        // If few rows pass the filter, they are sorted. If many do, walking soon meets a page of them.
        let sample = Search { order: Order::Newest, after: None, limit: SAMPLE, ..search.clone() };
        let are_many = self.count_rows(&sample, false).await? == SAMPLE;
        Ok(Some((search, are_many)))
    }

    async fn count_rows(&self, search: &Search, by_lapse: bool) -> Result<u32, Failure> {
        let (query, mut values) = (SearchQuery::new(search, by_lapse), Values::default());
        let sql = format!("select count(*) as size from ({}) as found", query.sql::<E>("1", &mut values));
        self.pool.read(&sql.into(), &values.0).await?.pop().map_or(Ok(0), |found| found.number("size"))
    }

    /// The same search within tighter times of creation, or `None` if it has no rows.
    ///
    /// A search for live rows in order of creation would otherwise pass over every overdue one, and the other way
    /// round. If few rows lapse when it asks, their times bound it. If many do, the lifetimes of pending rows do.
    async fn narrow(&self, search: &Search) -> Result<Option<Search>, Failure> {
        let mut narrowed = search.clone();
        if !asks_about_lapses(search) {
            return Ok(Some(narrowed));
        }
        let Search { tenant, state, lapses_after, lapsed_by, .. } = *search;
        let sample =
            Search { lapses_after, lapsed_by, order: Order::Soonest, ..Search::new(tenant, state, SAMPLE) };
        let (sample, mut values) = (SearchQuery::new(&sample, true), Values::default());
        let sample = sample.sql::<E>("created_at", &mut values);
        let (prefix, tenant) = (E::PREFIX, values.add(&tenant));
        // Halved, it cannot overflow.
        let half = "lapses_at / 2 - created_at / 2";
        let lifetimes = format!(
            "select {half} from {prefix}proposals \
             where tenant in ({tenant}) and state = 'pending' and {half} is not null order by {half}"
        );
        let sql = format!(
            "select count(*) as size, min(created_at) as oldest, max(created_at) as newest, \
                 ({lifetimes} limit 1) as shortest, ({lifetimes} desc limit 1) as longest \
             from ({sample}) as sample"
        );
        let found = self.pool.read(&sql.into(), &values.0).await?.pop();
        let found = found.ok_or_else(|| Failure::new("a count gave no row"))?;

        let (since, last) = match found.number("size")? {
            0 => return Ok(None),
            1..SAMPLE => (found.integer("oldest")?, found.integer("newest")?),
            _ if state == ProposalState::Pending => (
                created_for(lapses_after, found.integer("longest")?, -2),
                created_for(lapsed_by, found.integer("shortest")?, 2),
            ),
            _ => (None, None),
        };
        narrowed.since = search.since.max(since.map(Timestamp::from_micros));
        let until = last.and_then(|last| last.checked_add(1)).map(Timestamp::from_micros);
        narrowed.until = search.until.into_iter().chain(until).min();
        Ok(Some(narrowed))
    }
}

/// When a row was created that lapses at this time, with `slack` for the rounding of half its lifetime.
fn created_for(lapse: Option<Timestamp>, half_lifetime: Option<i64>, slack: i64) -> Option<i64> {
    lapse?.as_micros().checked_sub(half_lifetime?.checked_mul(2)?)?.checked_add(slack)
}

impl<E: Engine> Searches for SqlLedger<E> {
    fn search<'a>(&'a self, search: &'a Search) -> LedgerFuture<'a, Vec<Row>> {
        Self::answer(async move {
            let Some((search, by_lapse)) = self.plan(search).await? else { return Ok(Vec::new()) };
            let (query, mut values) = (SearchQuery::new(&search, by_lapse), Values::default());
            let sql = query.sql::<E>(COLUMNS, &mut values);
            proposals(&self.pool.read(&sql.into(), &values.0).await?)
        })
    }

    fn count<'a>(&'a self, search: &'a Search) -> LedgerFuture<'a, u32> {
        Self::answer(async move {
            let mut search = search.clone();
            // Without a cursor the order makes no difference, so the cheapest is taken.
            if search.after.is_none() && asks_about_lapses(&search) {
                let is_filtered = has_indexed_filter(&search) || search.since.or(search.until).is_some();
                search.order = if is_filtered { Order::Newest } else { Order::Soonest };
            }
            match self.plan(&search).await? {
                Some((search, by_lapse)) => self.count_rows(&search, by_lapse).await,
                None => Ok(0),
            }
        })
    }

    fn states<'a>(&'a self, ids: &'a [ProposalId]) -> LedgerFuture<'a, Vec<(ProposalId, ProposalState)>> {
        let (prefix, clock) = (E::PREFIX, E::CLOCK);
        // The ids travel end to end in one value, so that the statement is the same for any number of them.
        let sql = format!(
            "with recursive places (place) as \
                 (select 1 union all select place + 16 from places where place + 16 <= length($1)) \
             select substr($1, place, 16) as id, coalesce(( \
                 select case when state = 'pending' and lapses_at <= {clock} then 'expired' else state end \
                 from {prefix}proposals where id = substr($1, place, 16) \
             ), '') as state from places"
        );
        Self::answer(async move {
            let joined: Vec<u8> = ids.iter().flat_map(|id| *id.as_bytes()).collect();
            let mut states = Vec::new();
            for found in self.pool.read(&sql.into(), &[joined.as_slice().into()]).await? {
                // A damaged row counts as missing, so that it does not fail the others.
                if let Ok(state) = found.text("state")?.parse() {
                    states.push((ProposalId::from_bytes(found.array("id")?), state));
                }
            }
            Ok(states)
        })
    }
}
