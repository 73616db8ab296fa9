//! An open database, on which the other files implement a ledger's traits.

use std::sync::Arc;

use super::{engine::Engine, failure::Failure, migrate, pool::Pool, statements::Statements, value::Value};
use crate::approval::backend::{LedgerError, LedgerFuture};

pub(crate) struct SqlLedger<E: Engine> {
    pub(super) id: [u8; 16],
    pub(super) pool: Arc<Pool<E>>,
    pub(super) statements: Statements,
}

impl<E: Engine> SqlLedger<E> {
    pub(crate) async fn open(engine: E) -> Result<Self, LedgerError> {
        let failed = |cause| LedgerError::new(format!("the {} ledger cannot be opened: {cause}", E::NAME));
        let (connection, id) = migrate::open(&engine).await.map_err(failed)?;
        Ok(Self { id, pool: Pool::new(engine, id, connection), statements: Statements::new::<E>() })
    }

    /// Runs a statement that gives a row for each that it changes, and counts them.
    pub(super) async fn change(&self, sql: &Arc<str>, values: &[Value<'_>]) -> Result<usize, Failure> {
        // A second try that changes nothing may have been forestalled by the first.
        Ok(self.pool.write(sql, values, |changed| !changed.is_empty()).await?.len())
    }

    /// Whether such a statement changed a row.
    pub(super) async fn swap(&self, sql: &Arc<str>, values: &[Value<'_>]) -> Result<bool, Failure> {
        match self.change(sql, values).await {
            Ok(changed) => Ok(changed > 0),
            Err(Failure::Refused) => Ok(false),
            Err(failure) => Err(failure),
        }
    }

    pub(super) fn answer<'a, T>(
        work: impl Future<Output = Result<T, Failure>> + Send + 'a,
    ) -> LedgerFuture<'a, T> {
        Box::pin(async { work.await.map_err(|cause| LedgerError::new(format!("{}: {cause}", E::NAME))) })
    }
}
