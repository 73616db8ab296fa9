//! Connections, opened as they are needed.
//!
//! sqlx's pool makes two more round trips for each statement, keeps a connection whose statement never answered,
//! and reports a server that is down as a timeout. Here a connection is used again only after a clean answer.

use std::{
    mem,
    pin::pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio::{
    runtime::Handle,
    sync::{OwnedSemaphorePermit, Semaphore},
    time::timeout,
};

use super::{
    engine::{Connection, Engine},
    failure::Failure,
    migrate,
    value::Value,
};

/// A firewall may forget a quiet connection without telling either end.
const LONGEST_IDLE: Duration = Duration::from_mins(1);

/// How long to wait for a dropped statement before asking the server about it, and then for that answer.
const PATIENCE: Duration = Duration::from_secs(10);

/// Whether rows settle a statement, although an earlier try of it may have taken effect.
pub(super) type IsConclusive<E> = fn(&[<E as Engine>::Row]) -> bool;

pub(super) struct Pool<E: Engine> {
    engine: E,
    ledger_id: [u8; 16],
    places: Arc<Semaphore>,
    writers: Arc<Semaphore>,
    /// With the time of their last use, the latest last.
    idle: Mutex<Vec<(E::Connection, Instant)>>,
}

/// A statement's place in the pool, and its connection while it awaits an answer.
struct Checkout<'a, E: Engine> {
    pool: &'a Arc<Pool<E>>,
    permits: Vec<OwnedSemaphorePermit>,
    connection: Option<E::Connection>,
}

impl<E: Engine> Pool<E> {
    pub(super) fn new(engine: E, ledger_id: [u8; 16], first: E::Connection) -> Arc<Self> {
        Arc::new(Self {
            engine,
            ledger_id,
            places: Arc::new(Semaphore::new(E::CONNECTIONS)),
            writers: Arc::new(Semaphore::new(E::WRITERS)),
            idle: Mutex::new(vec![(first, Instant::now())]),
        })
    }

    pub(super) async fn read(
        self: &Arc<Self>,
        sql: &Arc<str>,
        values: &[Value<'_>],
    ) -> Result<Vec<E::Row>, Failure> {
        self.run(Vec::new(), sql, values, |_| true).await
    }

    pub(super) async fn write(
        self: &Arc<Self>,
        sql: &Arc<str>,
        values: &[Value<'_>],
        is_conclusive: IsConclusive<E>,
    ) -> Result<Vec<E::Row>, Failure> {
        let writer = Arc::clone(&self.writers).acquire_owned().await.map_err(Failure::new)?;
        self.run(vec![writer], sql, values, is_conclusive).await
    }

    /// A connection that has lain idle may be dead, so a failure there earns a second try on a new one.
    async fn run(
        self: &Arc<Self>,
        mut permits: Vec<OwnedSemaphorePermit>,
        sql: &Arc<str>,
        values: &[Value<'_>],
        is_conclusive: IsConclusive<E>,
    ) -> Result<Vec<E::Row>, Failure> {
        permits.push(Arc::clone(&self.places).acquire_owned().await.map_err(Failure::new)?);
        let mut checkout = Checkout { pool: self, permits, connection: None };
        let mut doubt = None;
        if let Some(connection) = self.take_idle() {
            match checkout.run_on(connection, sql, values).await {
                Err(failure @ Failure::Other(_)) => doubt = Some(failure),
                answer => return answer,
            }
        }
        let connection = migrate::reopen(&self.engine, self.ledger_id).await?;
        match (checkout.run_on(connection, sql, values).await, doubt) {
            (Ok(rows), _) if is_conclusive(&rows) => Ok(rows),
            (_, Some(failure)) => Err(failure),
            (answer, None) => answer,
        }
    }

    /// Waits for a statement that nobody wants any more. It gives up only if the server is not at work on any such
    /// statement or cannot say, as when the network has lost the connection.
    async fn see_out(self: Arc<Self>, connection: E::Connection, is_busy: &str) {
        let (mut finished, is_busy) = (pin!(connection.finish()), is_busy.into());
        while timeout(PATIENCE, &mut finished).await.is_err() {
            match timeout(PATIENCE, self.read(&is_busy, &[])).await {
                Ok(Ok(statements)) if !statements.is_empty() => {}
                _ => return,
            }
        }
    }

    fn take_idle(&self) -> Option<E::Connection> {
        let mut idle = self.idle();
        idle.retain(|(_, last_used)| last_used.elapsed() < LONGEST_IDLE);
        idle.pop().map(|(connection, _)| connection)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(E::Connection, Instant)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<E: Engine> Checkout<'_, E> {
    async fn run_on(
        &mut self,
        connection: E::Connection,
        sql: &Arc<str>,
        values: &[Value<'_>],
    ) -> Result<Vec<E::Row>, Failure> {
        let answer = self.connection.insert(connection).fetch(sql, values).await;
        if let Some(connection) = self.connection.take()
            && !matches!(answer, Err(Failure::Other(_)))
        {
            self.pool.idle().push((connection, Instant::now()));
        }
        answer
    }
}

/// A server that waits for a lock or a standby does not notice that its client has gone. If a dropped statement freed
/// its place, each timeout would leave one more connection there.
impl<E: Engine> Drop for Checkout<'_, E> {
    fn drop(&mut self) {
        if let Some(connection) = self.connection.take()
            && let Some(is_busy) = E::IS_BUSY
            && let Ok(runtime) = Handle::try_current()
        {
            let (pool, permits) = (Arc::clone(self.pool), mem::take(&mut self.permits));
            runtime.spawn(async move {
                pool.see_out(connection, is_busy).await;
                drop(permits);
            });
        }
    }
}
