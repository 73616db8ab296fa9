//! A ledger on any [`Engine`]. Each operation is one statement, so a dropped future leaves no transaction open.

mod columns;
mod engine;
mod migrate;
mod pool;
mod statements;

use std::{sync::Arc, time::Duration};

use tokio::{sync::Semaphore, time};

pub(super) use columns::{Columns, Value, query};
pub(super) use engine::{Engine, Failure};
pub(super) use statements::{COLUMNS, NEW_VALUES, swap};

use crate::{
    approval::ledger::{
        Insertion, Ledger, LedgerError, LedgerFuture, Listing, Lookup, Row, Snapshot, Timestamp,
    },
    tool::{Digest, ProposalId},
};
use pool::Pool;
use statements::Statements;

const OPENING_TIMEOUT: Duration = Duration::from_mins(1);

pub(super) async fn open<E: Engine>(engine: E) -> Result<Arc<dyn Ledger>, LedgerError> {
    let failed = |cause| LedgerError::new(format!("the {} ledger cannot be opened: {cause}", E::NAME));
    let (connection, id) = time::timeout(OPENING_TIMEOUT, migrate::open(&engine))
        .await
        .map_err(|_| failed(Failure::new(format!("it was locked or silent for {OPENING_TIMEOUT:?}"))))?
        .map_err(failed)?;
    Ok(Arc::new(SqlLedger {
        id,
        pool: Pool::new(engine, id, connection),
        writers: Semaphore::new(E::WRITERS),
        statements: Statements::new::<E>(),
    }))
}

struct SqlLedger<E: Engine> {
    id: [u8; 16],
    pool: Pool<E>,
    writers: Semaphore,
    statements: Statements,
}

impl<E: Engine> SqlLedger<E> {
    async fn read(&self, sql: &Arc<str>, values: &[Value<'_>]) -> Result<Vec<E::Row>, Failure> {
        self.pool.run(sql, values, |_| true).await
    }

    /// Gives the number of rows changed.
    async fn write(&self, sql: &Arc<str>, values: &[Value<'_>]) -> Result<usize, Failure> {
        let _turn = self.writers.acquire().await.map_err(Failure::new)?;
        // A second try that changes nothing may have been forestalled by the first.
        Ok(self.pool.run(sql, values, |changed| !changed.is_empty()).await?.len())
    }

    async fn rows(&self, sql: &Arc<str>, values: &[Value<'_>]) -> Result<Vec<Row>, Failure> {
        columns::proposals(&self.read(sql, values).await?)
    }

    fn answer<'a, T>(work: impl Future<Output = Result<T, Failure>> + Send + 'a) -> LedgerFuture<'a, T> {
        Box::pin(async { work.await.map_err(|cause| LedgerError::new(format!("{}: {cause}", E::NAME))) })
    }
}

impl<E: Engine> Ledger for SqlLedger<E> {
    fn id(&self) -> [u8; 16] {
        self.id
    }

    fn find(&self, Lookup { id, call, target, effect, .. }: Lookup) -> LedgerFuture<'_, Snapshot> {
        Self::answer(async move {
            let sql =
                self.statements.find([id.is_some(), call.is_some(), target.is_some(), effect.is_some()]);
            let values =
                [id.as_ref().into(), call.as_ref().into(), target.as_ref().into(), effect.as_ref().into()];
            let found = self.read(sql, &values).await?;
            Ok(Snapshot::new(E::now(&found)?, columns::proposals(&found)?))
        })
    }

    fn insert<'a>(&'a self, row: &'a Row, event: &'a str, cap: u32) -> LedgerFuture<'a, Insertion> {
        Self::answer(async move {
            match self.write(&self.statements.insert, &columns::to_insert(row, event, cap)).await {
                Ok(0) => Ok(Insertion::Full),
                Ok(_) => Ok(Insertion::Stored),
                Err(Failure::NotUnique) => Ok(Insertion::Duplicate),
                Err(failure) => Err(failure),
            }
        })
    }

    fn update<'a>(
        &'a self,
        row: &'a Row,
        event: &'a str,
        before: Option<Timestamp>,
    ) -> LedgerFuture<'a, bool> {
        Self::answer(async move {
            if before.is_some_and(E::is_past) {
                return Ok(false);
            }
            match self.write(&self.statements.update, &columns::to_update(row, event, before)).await {
                Ok(changed) => Ok(changed > 0),
                Err(Failure::NotUnique) => Ok(false),
                Err(failure) => Err(failure),
            }
        })
    }

    fn list(&self, Listing { tenant, state, below, limit }: Listing) -> LedgerFuture<'_, Vec<Row>> {
        Self::answer(async move {
            // Longer than any id, and so above them all.
            let top = (Timestamp::from_micros(i64::MAX), Value::Bytes(Some(&[u8::MAX; 17])));
            let (time, id) = below.as_ref().map_or(top, |(time, id)| (*time, id.into()));
            let values = [(&tenant).into(), state.as_str().into(), time.into(), id, limit.into()];
            self.rows(&self.statements.list, &values).await
        })
    }

    fn due(&self, tenant: Option<Digest>, by: Timestamp, limit: u32) -> LedgerFuture<'_, Vec<Row>> {
        Self::answer(async move {
            self.rows(&self.statements.due, &[tenant.as_ref().into(), by.into(), limit.into()]).await
        })
    }

    fn events(&self, id: ProposalId) -> LedgerFuture<'_, Vec<String>> {
        Self::answer(async move {
            let events = self.read(&self.statements.events, &[(&id).into()]).await?;
            events.iter().map(|event| Ok(event.text("event")?.to_owned())).collect()
        })
    }

    fn prune(&self, by: Timestamp, limit: u32) -> LedgerFuture<'_, u32> {
        Self::answer(async move {
            let pruned = self.write(&self.statements.prune, &[by.into(), limit.into()]).await?;
            pruned.try_into().map_err(Failure::new)
        })
    }
}
