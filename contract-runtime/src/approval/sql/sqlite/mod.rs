//! A ledger in a file, for the processes of one machine.

mod location;

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use sqlx::{
    ConnectOptions, SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteRow},
};

use super::common::{COLUMNS, Columns, Engine, Failure, NEW_VALUES, Value, query, swap};
use crate::approval::ledger::{LedgerError, Timestamp};

/// How long a statement waits for a lock before it is started again, and so how long it can outlive its future.
const LOCK_WAIT: Duration = Duration::from_millis(250);

/// The system's clock once the statement has its lock, rounded down to a millisecond.
const CLOCK: &str = "cast(round(unixepoch('subsec') * 1000) as integer) * 1000";

/// `extra` is `full`, and also syncs the folder where a commit consists of deleting a rollback journal.
/// `fullfsync` is for macOS, whose plain sync stops at the drive's cache.
const SESSION: &str =
    "pragma synchronous = extra; pragma fullfsync = on; pragma journal_size_limit = 16777216";

const SURVEY: &str = "select application_id, encoding, \
    exists (select 1 from sqlite_schema where tbl_name not glob 'contract_runtime_*' \
        and tbl_name not glob 'sqlite_*') as is_shared \
    from pragma_application_id, pragma_encoding";

pub(super) struct Sqlite(SqliteConnectOptions);

impl Sqlite {
    pub(super) fn at(url: &str) -> Result<Self, LedgerError> {
        Ok(Self(location::parse(url)?.busy_timeout(LOCK_WAIT)))
    }
}

impl Engine for Sqlite {
    type Connection = SqliteConnection;
    type Row = SqliteRow;

    const NAME: &str = "SQLite";
    const PREFIX: &str = "contract_runtime_";
    const CONNECTIONS: usize = 4;
    // The file has one write lock. A queue in the process is fair, and polling for that lock is not.
    const WRITERS: usize = 1;

    const MIGRATIONS: &[&str] = &[include_str!("1.sql")];
    const BEGIN_MIGRATION: &str = "begin immediate";
    const IS_INSTALLED: &str = "select 1 from sqlite_schema where name = 'contract_runtime_ledger'";

    fn find(rows: Option<String>) -> String {
        rows.unwrap_or_else(|| "select null as id".to_owned())
    }

    fn insert() -> String {
        format!(
            "insert into contract_runtime_proposals ({COLUMNS}, last_event) select {NEW_VALUES}, $16 \
             where $17 > (select count(*) from contract_runtime_proposals \
                 where principal = $5 and state in ('pending', 'approved') and lapses_at > $9) \
             returning 1"
        )
    }

    fn update() -> String {
        format!("update contract_runtime_proposals set last_event = $8, {} returning 1", swap(CLOCK))
    }

    fn prune(chosen: &str) -> String {
        format!("delete from contract_runtime_proposals where id in ({chosen}) returning 1")
    }

    fn now(_: &[SqliteRow]) -> Result<Timestamp, Failure> {
        Ok(SystemTime::now().into())
    }

    fn is_past(time: Timestamp) -> bool {
        time <= SystemTime::now().into()
    }

    async fn connect(&self, first: bool) -> Result<SqliteConnection, Failure> {
        let options = if first { self.0.clone() } else { self.0.clone().create_if_missing(false) };
        let mut connection = options.connect().await?;
        Self::script(&mut connection, SESSION).await?;
        Ok(connection)
    }

    async fn adopt(connection: &mut SqliteConnection, is_installed: bool) -> Result<(), Failure> {
        for file in Self::script(connection, SURVEY).await? {
            if !is_installed && file.integer("application_id")? != Some(0) {
                return Err(Failure::new(
                    "the file's application id says that it belongs to another program",
                ));
            }
            if file.text("encoding")? != "UTF-8" {
                return Err(Failure::new("the file's encoding is not UTF-8"));
            }
            // The journal mode is kept in the file, so it is the application's to choose if it has tables there.
            if file.integer("is_shared")? == Some(0) {
                Self::script(connection, "pragma journal_mode = wal").await?;
            }
        }
        Ok(())
    }

    async fn fetch(
        connection: &mut SqliteConnection,
        sql: &Arc<str>,
        values: &[Value<'_>],
    ) -> Result<Vec<SqliteRow>, Failure> {
        loop {
            if let Some(answer) = unless_locked(query(sql, values).fetch_all(&mut *connection).await).await {
                return answer;
            }
        }
    }

    async fn script(connection: &mut SqliteConnection, sql: &'static str) -> Result<Vec<SqliteRow>, Failure> {
        loop {
            if let Some(answer) = unless_locked(sqlx::raw_sql(sql).fetch_all(&mut *connection).await).await {
                return answer;
            }
        }
    }
}

/// `None` if a lock was in the way, so that nothing happened. The caller's own timeout ends the waiting.
async fn unless_locked<T>(answer: sqlx::Result<T>) -> Option<Result<T, Failure>> {
    const BUSY: u32 = 5;
    const PROTOCOL: u32 = 15;

    let code = answer.as_ref().err().and_then(|error| error.as_database_error()?.code()?.parse::<u32>().ok());
    if matches!(code.map(|extended| extended & 0xff), Some(BUSY | PROTOCOL)) {
        // SQLite does not wait where that could deadlock, as when two processes switch to WAL at once.
        tokio::time::sleep(Duration::from_millis(1)).await;
        return None;
    }
    Some(answer.map_err(Failure::from))
}
