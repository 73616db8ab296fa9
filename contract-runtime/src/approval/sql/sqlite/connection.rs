//! One connection to the file.

use std::{sync::Arc, time::Duration};

use sqlx::{
    ConnectOptions, SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteRow},
};

use crate::approval::sql::common::{Columns, Connection, Failure, Value, query};

/// How long a statement waits for a lock before it is started again, and so how long it can outlive its future.
const LOCK_WAIT: Duration = Duration::from_millis(250);

/// `extra` is `full`, and also syncs the folder where a commit consists of deleting a rollback journal.
/// `fullfsync` is for macOS, whose plain sync stops at the drive's cache.
const SESSION: &str =
    "pragma synchronous = extra; pragma fullfsync = on; pragma journal_size_limit = 16777216";

const SURVEY: &str = "select application_id, encoding, \
    exists (select 1 from sqlite_schema where tbl_name not glob 'contract_runtime_*' \
        and tbl_name not glob 'sqlite_*') as is_shared \
    from pragma_application_id, pragma_encoding";

pub(super) async fn connect(options: SqliteConnectOptions) -> Result<SqliteConnection, Failure> {
    let mut connection = options.busy_timeout(LOCK_WAIT).connect().await?;
    connection.script(SESSION).await?;
    Ok(connection)
}

/// SQLite opens a file that it may not write without a word, so this tries a change and takes it back.
async fn check_writable(connection: &mut SqliteConnection) -> Result<(), Failure> {
    connection.script("begin").await?;
    let change = sqlx::raw_sql("update contract_runtime_ledger set version = version + 1");
    // Only a connection that may write can meet another writer's lock.
    if let Some(Err(cause)) = unless_locked(change.execute(&mut *connection).await).await {
        return Err(Failure::new(format!("the file or its folder cannot be written: {cause}")));
    }
    connection.script("rollback").await.map(drop)
}

impl Connection for SqliteConnection {
    type Row = SqliteRow;

    async fn adopt(&mut self, is_installed: bool) -> Result<(), Failure> {
        for file in self.script(SURVEY).await? {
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
                self.script("pragma journal_mode = wal").await?;
            }
        }
        if is_installed {
            check_writable(self).await?;
        }
        Ok(())
    }

    async fn begin_migration(&mut self) -> Result<(), Failure> {
        self.script("begin immediate").await.map(drop)
    }

    async fn commit_migration(&mut self) -> Result<(), Failure> {
        self.script("commit").await.map(drop)
    }

    async fn fetch(&mut self, sql: &Arc<str>, values: &[Value<'_>]) -> Result<Vec<SqliteRow>, Failure> {
        loop {
            if let Some(answer) = unless_locked(query(sql, values).fetch_all(&mut *self).await).await {
                return answer;
            }
        }
    }

    async fn script(&mut self, sql: &'static str) -> Result<Vec<SqliteRow>, Failure> {
        loop {
            if let Some(answer) = unless_locked(sqlx::raw_sql(sql).fetch_all(&mut *self).await).await {
                return answer;
            }
        }
    }

    async fn finish(self) {
        let _ = sqlx::Connection::close(self).await;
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
