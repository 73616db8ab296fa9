//! What differs between databases.

use std::{fmt, sync::Arc};

use super::{Columns, Value};
use crate::approval::ledger::Timestamp;

pub(crate) trait Engine: Send + Sync + 'static {
    type Connection: sqlx::Connection;
    type Row: Columns + Send;

    const NAME: &str;
    /// What stands before the name of each table.
    const PREFIX: &str;
    const CONNECTIONS: usize;
    /// How many of the connections may write at once.
    const WRITERS: usize;

    /// The script at index `n` takes a database from version `n` to the next. One that is released never changes.
    const MIGRATIONS: &[&str];
    /// Starts a transaction that no other migration can run beside.
    const BEGIN_MIGRATION: &str;
    /// Gives a row if the `ledger` table exists.
    const IS_INSTALLED: &str;

    /// The statement that gives `rows`, a query for proposals that may be absent, and what [`Self::now`] needs.
    fn find(rows: Option<String>) -> String;
    /// Takes the values of `columns::to_insert`, and gives a row unless the principal is at the cap.
    fn insert() -> String;
    /// Takes the values of `columns::to_update`, and gives a row if it changed one.
    fn update() -> String;
    /// Deletes the proposals that `chosen`, a query for their ids, gives, and gives a row for each.
    fn prune(chosen: &str) -> String;

    /// The ledger's clock, just after [`Self::find`] gave these rows.
    fn now(found: &[Self::Row]) -> Result<Timestamp, Failure>;

    /// Whether the ledger's clock is known, without asking the database, to have reached `time`.
    fn is_past(_time: Timestamp) -> bool {
        false
    }

    /// A connection whose commits are durable. Only the `first` may create the database.
    fn connect(&self, first: bool) -> impl Future<Output = Result<Self::Connection, Failure>> + Send;

    /// Refuses a database that cannot hold a ledger, and readies any other for its migrations.
    fn adopt(
        connection: &mut Self::Connection,
        is_installed: bool,
    ) -> impl Future<Output = Result<(), Failure>> + Send;

    /// Runs one prepared statement to its end.
    fn fetch(
        connection: &mut Self::Connection,
        sql: &Arc<str>,
        values: &[Value<'_>],
    ) -> impl Future<Output = Result<Vec<Self::Row>, Failure>> + Send;

    /// Runs any number of statements that take no values.
    fn script(
        connection: &mut Self::Connection,
        sql: &'static str,
    ) -> impl Future<Output = Result<Vec<Self::Row>, Failure>> + Send;
}

#[derive(Debug)]
pub(crate) enum Failure {
    /// A unique index refused the statement, which changed nothing.
    NotUnique,
    /// Only the message is kept: the details of a database's error can quote a row.
    Other(String),
}

impl Failure {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self::Other(message.to_string())
    }
}

impl From<sqlx::Error> for Failure {
    fn from(error: sqlx::Error) -> Self {
        match error.as_database_error() {
            Some(refusal) if refusal.is_unique_violation() => Self::NotUnique,
            Some(refusal) => Self::new(refusal.message()),
            None => Self::new(error),
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotUnique => "a unique index refused a row",
            Self::Other(message) => message,
        })
    }
}
