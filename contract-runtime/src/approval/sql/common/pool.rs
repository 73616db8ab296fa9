//! Connections, opened as they are needed.
//!
//! sqlx's pool makes two more round trips for each statement, keeps a connection whose statement never answered,
//! and reports a server that is down as a timeout. Here a connection is used again only after a clean answer.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio::sync::Semaphore;

use super::{Engine, Failure, Value, migrate};

/// A firewall may forget a quiet connection without telling either end.
const LONGEST_IDLE: Duration = Duration::from_mins(1);

pub(super) struct Pool<E: Engine> {
    engine: E,
    ledger_id: [u8; 16],
    places: Semaphore,
    /// With the time of their last use, the latest last.
    idle: Mutex<Vec<(E::Connection, Instant)>>,
}

impl<E: Engine> Pool<E> {
    pub(super) fn new(engine: E, ledger_id: [u8; 16], first: E::Connection) -> Self {
        let idle = Mutex::new(vec![(first, Instant::now())]);
        Self { engine, ledger_id, places: Semaphore::new(E::CONNECTIONS), idle }
    }

    /// Runs a statement. A connection that has lain idle may be dead, so a failure there earns a second try on a
    /// new one. Its rows count only if they are `conclusive`, since the first try may have taken effect.
    pub(super) async fn run(
        &self,
        sql: &Arc<str>,
        values: &[Value<'_>],
        conclusive: fn(&[E::Row]) -> bool,
    ) -> Result<Vec<E::Row>, Failure> {
        let _place = self.places.acquire().await.map_err(Failure::new)?;
        let mut doubt = None;
        if let Some(connection) = self.take_idle() {
            match self.run_on(connection, sql, values).await {
                Err(failure @ Failure::Other(_)) => doubt = Some(failure),
                answer => return answer,
            }
        }
        let connection = migrate::reopen(&self.engine, self.ledger_id).await?;
        match (self.run_on(connection, sql, values).await, doubt) {
            (Ok(rows), _) if conclusive(&rows) => Ok(rows),
            (_, Some(failure)) => Err(failure),
            (answer, None) => answer,
        }
    }

    async fn run_on(
        &self,
        mut connection: E::Connection,
        sql: &Arc<str>,
        values: &[Value<'_>],
    ) -> Result<Vec<E::Row>, Failure> {
        let answer = E::fetch(&mut connection, sql, values).await;
        if !matches!(answer, Err(Failure::Other(_))) {
            self.idle().push((connection, Instant::now()));
        }
        answer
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
