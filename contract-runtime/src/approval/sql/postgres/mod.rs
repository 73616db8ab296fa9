//! A ledger on a PostgreSQL server, for any number of machines.

mod location;

use std::sync::Arc;

use sqlx::{
    ConnectOptions, PgConnection,
    postgres::{PgConnectOptions, PgRow},
};

use super::common::{COLUMNS, Columns, Engine, Failure, NEW_VALUES, Value, query, swap};
use crate::approval::ledger::{LedgerError, Timestamp};

const CLOCK: &str = "(extract(epoch from clock_timestamp()) * 1000000)::bigint";

/// Overrides whatever the server, the database, the role or the URL has set.
///
/// The server does not notice that a client has given up waiting for a lock, so the wait needs an end of its own.
///
/// Every statement is written for one index, so it is planned once. The planner is kept from other ways, which
/// look cheap while the tables are small and would stay in use as they grow.
const SESSION: &str = "set default_transaction_isolation = 'read committed'; \
    set search_path = pg_catalog; set lock_timeout = '1min'; \
    set plan_cache_mode = force_generic_plan; \
    set enable_seqscan = off; set enable_bitmapscan = off; set enable_sort = off; \
    set enable_hashjoin = off; set enable_mergejoin = off; set jit = off; \
    select pg_is_in_recovery()::text as is_standby, set_config('synchronous_commit', \
        case current_setting('synchronous_commit') when 'remote_apply' then 'remote_apply' else 'on' end, false)";

pub(super) struct Postgres(PgConnectOptions);

impl Postgres {
    pub(super) fn at(url: &str) -> Result<Self, LedgerError> {
        let options = location::parse(url)?.extra_float_digits(None);
        let name = options.get_application_name().unwrap_or("contract-runtime").to_owned();
        Ok(Self(options.application_name(&name)))
    }
}

impl Engine for Postgres {
    type Connection = PgConnection;
    type Row = PgRow;

    const NAME: &str = "PostgreSQL";
    const PREFIX: &str = "contract_runtime.";
    const CONNECTIONS: usize = 10;
    // The rest stay free for reading while commits wait for a disk or a standby.
    const WRITERS: usize = 8;

    const MIGRATIONS: &[&str] = &[include_str!("1.sql")];
    const BEGIN_MIGRATION: &str = "begin; select pg_advisory_xact_lock(1668576817, 0)";
    // `to_regclass` asks a cache, which waiting for the lock does not refresh.
    const IS_INSTALLED: &str =
        "select from pg_tables where schemaname = 'contract_runtime' and tablename = 'ledger'";

    fn find(rows: Option<String>) -> String {
        let rows = rows.unwrap_or_else(|| "select null::bytea as id".to_owned());
        format!("select * from (select {CLOCK} as now) as clock left join ({rows}) as found on true")
    }

    fn insert() -> String {
        format!(
            "with stored as (insert into contract_runtime.proposals ({COLUMNS}) select {NEW_VALUES} \
                 where contract_runtime.count_open($5, $9) < $17 returning number) \
             insert into contract_runtime.events (proposal, event) select number, $16 from stored returning 1"
        )
    }

    fn update() -> String {
        format!(
            "with changed as (update contract_runtime.proposals set {} returning number) \
             insert into contract_runtime.events (proposal, event) select number, $8 from changed returning 1",
            swap(CLOCK)
        )
    }

    fn prune(chosen: &str) -> String {
        format!(
            "with gone as (delete from contract_runtime.proposals \
                 where id = any (array({chosen} for update skip locked)) returning number), \
             trails as (delete from contract_runtime.events where proposal = any (array(select number from gone))) \
             select 1 from gone"
        )
    }

    fn now(found: &[PgRow]) -> Result<Timestamp, Failure> {
        let row = found.first().ok_or_else(|| Failure::new("the server did not tell the time"))?;
        row.number("now").map(Timestamp::from_micros)
    }

    async fn connect(&self, _: bool) -> Result<PgConnection, Failure> {
        let mut connection = self.0.connect().await?;
        for server in Self::script(&mut connection, SESSION).await? {
            if server.text("is_standby")? == "true" {
                return Err(Failure::new("the server is a standby, whose rows may be out of date"));
            }
        }
        Ok(connection)
    }

    async fn adopt(connection: &mut PgConnection, _: bool) -> Result<(), Failure> {
        for database in Self::script(connection, "show server_encoding").await? {
            let encoding = database.text("server_encoding")?;
            // The second stores any bytes as they come.
            if !matches!(encoding, "UTF8" | "SQL_ASCII") {
                return Err(Failure::new(format!("the database's encoding is {encoding}, and must be UTF8")));
            }
        }
        Ok(())
    }

    async fn fetch(
        connection: &mut PgConnection,
        sql: &Arc<str>,
        values: &[Value<'_>],
    ) -> Result<Vec<PgRow>, Failure> {
        Ok(query(sql, values).fetch_all(connection).await?)
    }

    async fn script(connection: &mut PgConnection, sql: &'static str) -> Result<Vec<PgRow>, Failure> {
        Ok(sqlx::raw_sql(sql).fetch_all(connection).await?)
    }
}
