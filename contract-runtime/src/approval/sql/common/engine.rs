//! What differs between databases.

use std::sync::Arc;

use super::{columns::Columns, failure::Failure, value::Value};
use crate::approval::backend::Timestamp;

pub(crate) trait Engine: Send + Sync + 'static {
    type Connection: Connection<Row = Self::Row>;
    type Row: Columns + Send;

    const NAME: &str;
    /// What stands before the name of each table.
    const PREFIX: &str;
    const CONNECTIONS: usize;
    /// How many of the connections may write at once.
    const WRITERS: usize;

    /// The first schema, and then each addition to it. One that is released never changes.
    const MIGRATIONS: &[&str];
    /// Gives the `name` of each column of the `ledger` table, if that exists.
    const LEDGER_COLUMNS: &str;
    /// Gives a row while the server is at work on an old statement of a ledger. `None` if no statement outlives its
    /// connection.
    const IS_BUSY: Option<&str>;
    /// An expression for the ledger's clock.
    const CLOCK: &str;
    /// The function that finds a text within a text.
    const POSITION: &str;
    /// Takes the values of `value::to_update`, also deletes the row's spends, and gives a row if it changed one.
    const GIVE_BACK: &str;
    /// Takes a time and a limit, and gives at least `limit` rows if it may have left something.
    const PRUNE_QUOTAS: &str;

    /// The statement that gives `rows`, a query for proposals that may be absent, and what [`Self::now`] needs.
    fn find(rows: Option<String>) -> String;
    /// Takes the values of `value::to_insert` with a cap, and gives a row unless the principal is at the cap.
    fn insert() -> String;
    /// Takes the values of `value::to_update`, and gives a row if it changed one.
    fn update() -> String;
    /// Gives a row whose `outcome` is `stored` if it was, and else one with `over` if a limit has no room.
    fn spend(spend: &SpendPlaceholders) -> String;
    /// Deletes the proposals that `chosen`, a query for their ids, gives, and gives a row for each.
    fn prune(chosen: &str) -> String;
    /// The end of a condition that a value is among those of `chosen`, leaving out rows that others are changing.
    fn among(chosen: &str) -> String;
    /// What the indexes keep of the member of `json` that starts with `marker`. Both are expressions.
    fn member_key(json: &str, marker: &str) -> String;

    /// The ledger's clock, just after [`Self::find`] gave these rows.
    fn now(found: &[Self::Row]) -> Result<Timestamp, Failure>;

    /// Whether the ledger's clock is known, without asking the database, to have reached `time`.
    fn is_past(_time: Timestamp) -> bool {
        false
    }

    /// A connection whose commits are durable. Only the `first` may create the database.
    fn connect(&self, first: bool) -> impl Future<Output = Result<Self::Connection, Failure>> + Send;
}

pub(crate) trait Connection: Send + 'static {
    type Row;

    /// Refuses a database that cannot hold a ledger, and readies any other for its migrations.
    fn adopt(&mut self, is_installed: bool) -> impl Future<Output = Result<(), Failure>> + Send;

    /// Starts a transaction that no other migration can run beside.
    fn begin_migration(&mut self) -> impl Future<Output = Result<(), Failure>> + Send;

    fn commit_migration(&mut self) -> impl Future<Output = Result<(), Failure>> + Send;

    /// Runs one statement to its end.
    fn fetch(
        &mut self,
        sql: &Arc<str>,
        values: &[Value<'_>],
    ) -> impl Future<Output = Result<Vec<Self::Row>, Failure>> + Send;

    /// Runs any number of statements that take no values.
    fn script(&mut self, sql: &'static str) -> impl Future<Output = Result<Vec<Self::Row>, Failure>> + Send;

    /// Waits for the end of a statement whose future was dropped, and closes. That rolls back what is not committed.
    fn finish(self) -> impl Future<Output = ()> + Send;
}

/// The placeholders of a statement that stores a row with its spends. The row's own values come first.
pub(crate) struct SpendPlaceholders {
    /// Whether those are the values of `value::to_insert` with a time limit, and not of `value::to_update`.
    pub(crate) is_new: bool,
    /// A name, a window, and the high and low half of the most that the window may hold so far.
    pub(crate) limits: Vec<[String; 4]>,
    /// A name, the high and low half of an amount, and how long it is kept. The names ascend.
    pub(crate) entries: Vec<[String; 4]>,
}

/// A query for the `high` and `low` half of what a name has spent within a window. It gives no row for nothing.
pub(crate) fn window_sum<E: Engine>(name: &str, window: &str) -> String {
    let (spends, clock) = (format!("select * from {}spends where name in ({name})", E::PREFIX), E::CLOCK);
    format!(
        "select newest.total_high - oldest.total_high + oldest.high as high, \
             newest.total_low - oldest.total_low + oldest.low as low \
         from ({spends} and at > (select {clock} - {window}) order by at, position limit 1) as oldest, \
             ({spends} order by at desc, position desc limit 1) as newest"
    )
}
