//! The application's own table of chats. A lease on a row lets one replica at a time resume its run.
//!
//! The ledger runs a write once however often a run is resumed, but each resume would ask the model and answer.
//!
//! 1. `take` raises the row's turn and sets a lease in one statement, so only one replica gets the run.
//! 2. That replica resumes it, within a budget of time that is shorter than the lease.
//! 3. `save` stores what came of it, only if the turn is still its own. A replica that stalled past its lease has
//!    been overtaken, and its answer is dropped.

use std::{path::Path, time::Duration};

use anyhow::Result;
use contract_runtime::agent::{Paused, Run};
use sqlx::{SqlitePool, query, query_as, query_scalar, sqlite::SqliteConnectOptions};

pub const LEASE: Duration = Duration::from_mins(2);

#[derive(Clone)]
pub struct Chats(SqlitePool);

impl Chats {
    pub async fn open(file: &Path) -> Result<Self> {
        let pool =
            SqlitePool::connect_with(SqliteConnectOptions::new().filename(file).create_if_missing(true))
                .await?;
        query(
            "create table if not exists chats (id text primary key, paused text, answer text, \
             turn integer not null default 0, leased_until integer not null default 0)",
        )
        .execute(&pool)
        .await?;
        Ok(Self(pool))
    }

    /// Adds a chat that is leased to its maker, since a decision can come before its run is saved. Gives the turn.
    pub async fn begin(&self, id: &str) -> Result<i64> {
        let sql = "insert into chats (id, leased_until) values (?, unixepoch() + ?) returning turn";
        Ok(query_scalar(sql).bind(id).bind(i64::try_from(LEASE.as_secs())?).fetch_one(&self.0).await?)
    }

    /// Leases a chat, and gives its turn and its paused run, if it has one. `None` while another holds the lease.
    pub async fn take(&self, id: &str) -> Result<Option<(i64, Option<Paused>)>> {
        let sql = "update chats set turn = turn + 1, leased_until = unixepoch() + ? \
                   where id = ? and leased_until <= unixepoch() returning turn, paused";
        let row =
            query_as(sql).bind(i64::try_from(LEASE.as_secs())?).bind(id).fetch_optional(&self.0).await?;
        let Some((turn, paused)): Option<(i64, Option<String>)> = row else { return Ok(None) };
        Ok(Some((turn, paused.as_deref().map(serde_json::from_str).transpose()?)))
    }

    /// Stores where `run` has got to, and ends the lease. `false` if another replica has taken the chat since.
    pub async fn save(&self, id: &str, turn: i64, run: &Run) -> Result<bool> {
        let paused = run.resumable().map(serde_json::to_string).transpose()?;
        let sql = "update chats set paused = ?, answer = ?, leased_until = 0 where id = ? and turn = ?";
        let saved = query(sql).bind(paused).bind(run.value()).bind(id).bind(turn).execute(&self.0).await?;
        Ok(saved.rows_affected() == 1)
    }

    /// Ends the lease, and leaves the chat as it was.
    pub async fn release(&self, id: &str, turn: i64) -> Result<()> {
        query("update chats set leased_until = 0 where id = ? and turn = ?")
            .bind(id)
            .bind(turn)
            .execute(&self.0)
            .await?;
        Ok(())
    }

    pub async fn any_is_paused(&self) -> Result<bool> {
        Ok(query_scalar("select exists (select 1 from chats where paused is not null)")
            .fetch_one(&self.0)
            .await?)
    }
}
