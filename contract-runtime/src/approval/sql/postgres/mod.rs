//! A ledger on a PostgreSQL server, for any number of machines.
//!
//! A write is a `case`, since its branches are tried in order. It calls the functions of `2.sql`.

mod location;
mod session;
mod tls;
mod tunnel;

use sqlx::{ConnectOptions, PgConnection, postgres::PgRow};
use tokio::time;

use super::common::{COLUMNS, Columns, Engine, Failure, NEW_VALUES, SpendPlaceholders};
use crate::approval::backend::{LedgerError, Timestamp};
use location::Location;
use session::Session;

const REPLACE_ROW: &str = "contract_runtime.replace_row($1, $2, $3, $4, $5, $6, $7, $8)";

pub(super) struct Postgres(Location);

impl Postgres {
    pub(super) fn at(url: &str) -> Result<Self, LedgerError> {
        let refused = |reason| LedgerError::new(format!("the PostgreSQL ledger cannot be opened: {reason}"));
        Location::parse(url).map(Self).map_err(refused)
    }

    async fn dial(&self) -> Result<PgConnection, Failure> {
        let Location { options, address, authority, .. } = &self.0;
        match authority {
            Some(authority) => tunnel::connect(options, address, authority).await,
            None => Ok(options.connect().await?),
        }
    }
}

impl Engine for Postgres {
    type Connection = Session;
    type Row = PgRow;

    const NAME: &str = "PostgreSQL";
    const PREFIX: &str = "contract_runtime.";
    const CONNECTIONS: usize = 10;
    // The rest stay free for reading while commits wait for a disk or a standby.
    const WRITERS: usize = 8;

    const MIGRATIONS: &[&str] = &[include_str!("1.sql"), include_str!("2.sql")];
    // `to_regclass` asks a cache, which waiting for the migration's lock does not refresh.
    const LEDGER_COLUMNS: &str = "select attname::text as name from pg_catalog.pg_attribute where attrelid = \
        (select oid from pg_catalog.pg_class where relname = 'ledger' and relnamespace = \
            (select oid from pg_catalog.pg_namespace where nspname = 'contract_runtime'))";
    const IS_BUSY: Option<&str> = Some(
        "select from pg_stat_activity where datname = current_database() and state = 'active' \
         and application_name = current_setting('application_name') and query_start < now() - interval '5 s'",
    );
    const CLOCK: &str = "(extract(epoch from clock_timestamp()) * 1000000)::bigint";
    const POSITION: &str = "strpos";
    const GIVE_BACK: &str = "select 1 where contract_runtime.give_back($1, $2, $3, $4, $5, $6, $7, $8)";
    const PRUNE_QUOTAS: &str = "select from generate_series(1, contract_runtime.prune_quotas($1, $2))";

    fn find(rows: Option<String>) -> String {
        let rows = rows.unwrap_or_else(|| "select null::bytea as id".to_owned());
        format!("select * from (select {} as now) as clock left join ({rows}) as found on true", Self::CLOCK)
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
            "select 1 where case when {} >= $9 then false when {REPLACE_ROW} then contract_runtime.in_time($9) end",
            Self::CLOCK
        )
    }

    fn spend(SpendPlaceholders { is_new, limits, entries }: &SpendPlaceholders) -> String {
        let (write, before) = if *is_new {
            (format!("contract_runtime.add_row({NEW_VALUES}, $16)"), "$17")
        } else {
            (REPLACE_ROW.to_owned(), "$9")
        };
        let mut steps = Vec::new();
        for [name, ..] in entries {
            steps.push(format!("when not contract_runtime.lock_name({name}) then ''"));
        }
        for limit in limits {
            steps.push(format!("when not contract_runtime.has_room({}) then 'over'", limit.join(", ")));
        }
        steps.push(format!("when {} >= {before} then '' when not {write} then ''", Self::CLOCK));
        for entry in entries {
            steps.push(format!("when not contract_runtime.add_spend($1, {}) then ''", entry.join(", ")));
        }
        format!(
            "select case {} when contract_runtime.in_time({before}) then 'stored' end as outcome",
            steps.join(" ")
        )
    }

    fn prune(chosen: &str) -> String {
        format!(
            "with gone as (delete from contract_runtime.proposals where id {} returning number), \
             trails as (delete from contract_runtime.events where proposal = any (array(select number from gone))) \
             select 1 from gone",
            Self::among(chosen)
        )
    }

    fn among(chosen: &str) -> String {
        format!("= any (array({chosen} for update skip locked))")
    }

    fn member_key(json: &str, marker: &str) -> String {
        format!(r#"split_part(substr({json} collate "C", strpos({json}, {marker}), 200), '","', 1)"#)
    }

    fn now(found: &[PgRow]) -> Result<Timestamp, Failure> {
        let row = found.first().ok_or_else(|| Failure::new("the server did not tell the time"))?;
        row.number("now").map(Timestamp::from_micros)
    }

    async fn connect(&self, _: bool) -> Result<Session, Failure> {
        let Location { options, connect_timeout, .. } = &self.0;
        let Ok(connection) = time::timeout(*connect_timeout, Box::pin(self.dial())).await else {
            return Err(Failure::new(format!("no connection was made within {connect_timeout:?}")));
        };
        Session::start(connection?, options.get_application_name().unwrap_or_default()).await
    }
}
