//! The listeners' backlogs. Triggers add and delete them, so that the writes of any release are heard.

use std::time::Duration;

use super::{columns::Columns, database::SqlLedger, engine::Engine, failure::Failure, value::Value};
use crate::{
    approval::backend::{Backlog, Feed, LedgerFuture},
    tool::ProposalId,
};

/// The listener `$1`, written so that the planner looks for the proposal and not through the index `due`.
const OF_LISTENER: &str = "listener || '' = $1";

impl<E: Engine> SqlLedger<E> {
    /// Runs a statement that does no harm if it runs twice.
    async fn write_repeatably(&self, sql: String, values: &[Value<'_>]) -> Result<Vec<E::Row>, Failure> {
        self.pool.write(&sql.into(), values, |_| true).await
    }
}

impl<E: Engine> Feed for SqlLedger<E> {
    fn subscribe<'a>(&'a self, listener: &'a str) -> LedgerFuture<'a, ()> {
        let sql = format!("insert into {}listeners values ($1) on conflict do nothing", E::PREFIX);
        Self::answer(async move { self.write_repeatably(sql, &[Value::Name(listener)]).await.map(drop) })
    }

    fn unsubscribe<'a>(&'a self, listener: &'a str) -> LedgerFuture<'a, ()> {
        let sql = format!("delete from {}listeners where name = $1", E::PREFIX);
        Self::answer(async move { self.write_repeatably(sql, &[Value::Name(listener)]).await.map(drop) })
    }

    fn take<'a>(&'a self, listener: &'a str, lease: Duration, limit: u32) -> LedgerFuture<'a, Vec<Backlog>> {
        let (prefix, clock) = (E::PREFIX, E::CLOCK);
        let due = E::among(&format!(
            "select proposal from {prefix}backlogs where listener = $1 and due_at <= (select {clock}) \
             order by due_at limit $3"
        ));
        let sql = format!(
            "update {prefix}backlogs set due_at = {clock} + $2 where {OF_LISTENER} and proposal {due} \
             returning proposal, heard, failures"
        );
        Self::answer(async move {
            let values = [Value::Name(listener), lease.into(), limit.into()];
            let mut taken = Vec::new();
            for backlog in self.write_repeatably(sql, &values).await? {
                let id = ProposalId::from_bytes(backlog.array("proposal")?);
                taken.push(Backlog::new(id, backlog.number("heard")?, backlog.number("failures")?));
            }
            Ok(taken)
        })
    }

    fn settle<'a>(&'a self, listener: &'a str, backlog: Backlog, delay: Duration) -> LedgerFuture<'a, ()> {
        let (prefix, clock) = (E::PREFIX, E::CLOCK);
        let sql = format!(
            "update {prefix}backlogs set heard = $3, failures = $4, due_at = {clock} + $5 \
             where {OF_LISTENER} and proposal = $2 and heard <= $3"
        );
        Self::answer(async move {
            let Backlog { id, heard, failures } = backlog;
            let values = [Value::Name(listener), (&id).into(), heard.into(), failures.into(), delay.into()];
            self.write_repeatably(sql, &values).await.map(drop)
        })
    }
}
