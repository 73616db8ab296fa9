//! A ledger in a file, for the processes of one machine.
//!
//! A write of several statements begins `exclusive`, so that only its first can meet a lock. Its row is written
//! `or rollback`, so that a unique index ends the transaction, and each later step asks whether the last had `changes()`.

mod connection;
mod location;

use std::time::SystemTime;

use sqlx::{
    SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteRow},
};

use super::common::{COLUMNS, Engine, Failure, NEW_VALUES, SpendPlaceholders, window_sum};
use crate::approval::backend::{LedgerError, Timestamp};

pub(super) struct Sqlite(SqliteConnectOptions);

impl Sqlite {
    pub(super) fn at(url: &str) -> Result<Self, LedgerError> {
        location::parse(url).map(Self)
    }

    /// An insert that is open for its conditions.
    fn add_row() -> String {
        format!("into contract_runtime_proposals ({COLUMNS}, last_event) select {NEW_VALUES}, $16 where")
    }

    /// An update that is open for more conditions.
    fn replace_row() -> String {
        format!(
            "contract_runtime_proposals \
             set revision = $2, state = $3, changed_at = $4, lapses_at = $5, progress = $6, seal = $7, last_event = $8 \
             where id = $1 and revision = $2 - 1 and ($9 is null or {} < $9)",
            Self::CLOCK
        )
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

    const MIGRATIONS: &[&str] = &[include_str!("1.sql"), include_str!("2.sql")];
    const LEDGER_COLUMNS: &str = "select name from pragma_table_info('contract_runtime_ledger')";
    const IS_BUSY: Option<&str> = None;
    // The system's clock once the statement has its lock, rounded down to a millisecond.
    const CLOCK: &str = "cast(round(unixepoch('subsec') * 1000) as integer) * 1000";
    const POSITION: &str = "instr";

    const GIVE_BACK: &str = "begin exclusive; \
        update or rollback contract_runtime_proposals \
            set revision = $2, state = $3, changed_at = $4, lapses_at = $5, progress = $6, seal = $7, last_event = $8 \
            where id = $1 and revision = $2 - 1 returning 1; \
        update contract_runtime_spends set total_high = total_high - back.high, total_low = total_low - back.low \
            from (select later.rowid as place, sum(own.high) as high, sum(own.low) as low \
                from contract_runtime_spends as own cross join contract_runtime_spends as later \
                where changes() > 0 and own.proposal = $1 and later.name = own.name \
                    and (later.at, later.position) >= (own.at, own.position) \
                group by later.rowid) as back \
            where contract_runtime_spends.rowid = back.place; \
        delete from contract_runtime_spends where changes() > 0 and proposal = $1; \
        commit";

    const PRUNE_QUOTAS: &str = "delete from contract_runtime_spends where rowid in \
            (select rowid from contract_runtime_spends where kept_until <= $1 order by kept_until limit $2) \
            returning 1; \
        delete from contract_runtime_grants where rowid in \
            (select rowid from contract_runtime_grants where expires_at <= $1 limit $2) returning 1";

    fn find(rows: Option<String>) -> String {
        rows.unwrap_or_else(|| "select null as id".to_owned())
    }

    fn insert() -> String {
        format!(
            "insert {} $17 > (select count(*) from contract_runtime_proposals \
                 where principal = $5 and state in ('pending', 'approved') and lapses_at > $9) \
             returning 1",
            Self::add_row()
        )
    }

    fn update() -> String {
        format!("update {} returning 1", Self::replace_row())
    }

    fn spend(SpendPlaceholders { is_new, limits, entries }: &SpendPlaceholders) -> String {
        let clock = Self::CLOCK;
        let mut is_over = vec!["false".to_owned()];
        for [name, window, high, low] in limits {
            is_over.push(format!(
                "exists (select 1 from ({}) where (high + (low >> 32), low & 4294967295) > ({high}, {low}))",
                window_sum::<Self>(name, window)
            ));
        }
        let is_over = is_over.join(" or ");
        let write = if *is_new {
            format!("insert or rollback {} ($17 is null or {clock} < $17)", Self::add_row())
        } else {
            format!("update or rollback {}", Self::replace_row())
        };
        let mut steps = vec![
            format!("select 'over' as outcome where {is_over}"),
            format!("{write} and not ({is_over}) returning 'stored' as outcome"),
        ];
        for [name, high, low, kept_for] in entries {
            steps.push(format!(
                "insert into contract_runtime_spends \
                 select {name}, max(now, coalesce(at, 0)), coalesce(position, 0) + 1, $1, {high}, {low}, \
                     coalesce(total_high, 0) + {high}, coalesce(total_low, 0) + {low}, \
                     max(max(now, coalesce(at, 0)) + {kept_for}, coalesce(kept_until, 0)) \
                 from (select {clock} as now) left join (select * from contract_runtime_spends \
                     where name in ({name}) order by at desc, position desc limit 1) \
                 where changes() > 0"
            ));
        }
        format!("begin exclusive; {}; commit", steps.join("; "))
    }

    fn prune(chosen: &str) -> String {
        format!("delete from contract_runtime_proposals where id in ({chosen}) returning 1")
    }

    fn among(chosen: &str) -> String {
        format!("in ({chosen})")
    }

    fn member_key(json: &str, marker: &str) -> String {
        let start = format!("instr({json}, {marker})");
        format!(r#"substr({json}, {start}, instr(substr({json}, {start}, 200) || '","', '","') - 1)"#)
    }

    fn now(_: &[SqliteRow]) -> Result<Timestamp, Failure> {
        Ok(SystemTime::now().into())
    }

    fn is_past(time: Timestamp) -> bool {
        time <= SystemTime::now().into()
    }

    async fn connect(&self, first: bool) -> Result<SqliteConnection, Failure> {
        let options = self.0.clone();
        connection::connect(if first { options } else { options.create_if_missing(false) }).await
    }
}
