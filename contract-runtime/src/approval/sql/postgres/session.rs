//! One connection, to the server itself or to a pooler.
//!
//! A pooler may hand the server's connection to another client after each transaction. So nothing may be left on it,
//! neither a setting nor a prepared statement, and nothing may be expected to be there.

use std::{fmt::Write, sync::Arc};

use sqlx::{AssertSqlSafe, PgConnection, postgres::PgRow};

use crate::approval::sql::common::{Columns, Connection, Failure, Value, query};

/// These override whatever the server, the database, the role or the URL has set.
///
/// The server does not notice that a client has given up waiting for a lock, so the wait needs an end of its own.
///
/// Every statement is written for one index, so it is planned once. The planner is kept from other ways, which
/// look cheap while the tables are small and would stay in use as they grow.
const SETTINGS: &[&str] = &[
    "search_path = pg_catalog",
    "bytea_output = hex",
    "lock_timeout = '1min'",
    "idle_in_transaction_session_timeout = '1min'",
    "plan_cache_mode = force_generic_plan",
    "enable_seqscan = off",
    "enable_bitmapscan = off",
    "enable_sort = off",
    "enable_hashjoin = off",
    "enable_mergejoin = off",
    "jit = off",
];

/// A setting's source is `client` only if it came in the message that started the server's process. A pooler starts
/// that process itself, and passes a client's name on with `set`. It could be configured with the same name, so the two
/// other settings that sqlx starts with must show as well.
const SURVEY: &str = "select pg_catalog.pg_is_in_recovery()::text as is_standby, \
    pg_catalog.current_setting('synchronous_commit') as synchronous_commit, \
    coalesce(pg_catalog.current_setting('enable_incremental_sort', true), '') as incremental_sort, \
    coalesce((select setting from pg_catalog.pg_settings \
        where name = 'application_name' and source = 'client' and 2 = (select count(*) from pg_catalog.pg_settings \
            where name in ('DateStyle', 'TimeZone') and source = 'client')), '') as started_for";

pub(crate) struct Session {
    connection: PgConnection,
    /// What each transaction starts with, unless the server's connection is ours alone and keeps its settings.
    preamble: Option<Arc<str>>,
    is_migrating: bool,
}

impl Session {
    /// `name` is the `application_name` that the connection was started with.
    pub(super) async fn start(connection: PgConnection, name: &str) -> Result<Self, Failure> {
        let mut session = Self { connection, preamble: None, is_migrating: false };
        let server = session.script(SURVEY).await?.pop();
        let server = server.ok_or_else(|| Failure::new("the server did not describe itself"))?;
        if server.text("is_standby")? == "true" {
            return Err(Failure::new("the server is a standby, whose rows may be out of date"));
        }
        let mut settings = SETTINGS.to_vec();
        if server.text("synchronous_commit")? == "remote_apply" {
            settings.push("synchronous_commit = remote_apply");
        } else {
            settings.push("synchronous_commit = on");
        }
        // PostgreSQL 12 does not have it.
        if !server.text("incremental_sort")?.is_empty() {
            settings.push("enable_incremental_sort = off");
        }

        if !name.is_empty() && server.text("started_for")? == name {
            let settings = settings.join("; set ");
            session
                .send(format!("set default_transaction_isolation = 'read committed'; set {settings}"))
                .await?;
        } else {
            let settings = settings.join("; set local ");
            session.preamble =
                Some(format!("begin isolation level read committed; set local {settings}").into());
        }
        Ok(session)
    }

    /// Sends statements in one message. They are put together from constants and what [`with_literals`] gives.
    async fn send(&mut self, sql: impl Into<Arc<str>>) -> Result<Vec<PgRow>, Failure> {
        Ok(sqlx::raw_sql(AssertSqlSafe(sql.into())).fetch_all(&mut self.connection).await?)
    }

    /// Runs a statement that is not kept. It takes two messages, so only a transaction keeps them on one server.
    async fn fetch_unnamed(&mut self, sql: &Arc<str>, values: &[Value<'_>]) -> Result<Vec<PgRow>, Failure> {
        Ok(query(sql, values).persistent(false).fetch_all(&mut self.connection).await?)
    }

    async fn fetch_pooled(
        &mut self,
        preamble: Arc<str>,
        sql: &Arc<str>,
        values: &[Value<'_>],
    ) -> Result<Vec<PgRow>, Failure> {
        if let Some(whole) = with_literals(sql, values) {
            return self.send(format!("{preamble}; {whole}; commit")).await;
        }
        self.send(preamble).await?;
        let rows = self.fetch_unnamed(sql, values).await?;
        self.script("commit").await?;
        Ok(rows)
    }
}

/// The statement with its values written out, which saves three round trips. `None` if one of them is a text, which
/// must stay out of the statements that servers and clients log.
fn with_literals(sql: &str, values: &[Value<'_>]) -> Option<String> {
    let mut pieces = sql.split('$');
    let mut whole = pieces.next()?.to_owned();
    for piece in pieces {
        let (number, rest) = piece.split_at(piece.bytes().take_while(u8::is_ascii_digit).count());
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.:/".contains(&byte);
        match *values.get(number.parse::<usize>().ok()?.checked_sub(1)?)? {
            Value::Integer(None) => whole.push_str("null::bigint"),
            Value::Integer(Some(number)) => write!(whole, "'{number}'::bigint").ok()?,
            Value::Bytes(None) => whole.push_str("null::bytea"),
            Value::Bytes(Some(bytes)) => {
                whole.push_str("decode('");
                for byte in bytes {
                    write!(whole, "{byte:02x}").ok()?;
                }
                whole.push_str("', 'hex')");
            }
            Value::Name(name) if name.bytes().all(is_plain) => write!(whole, "'{name}'::text").ok()?,
            Value::Name(_) | Value::Text(_) => return None,
        }
        whole.push_str(rest);
    }
    Some(whole)
}

impl Connection for Session {
    type Row = PgRow;

    async fn adopt(&mut self, _: bool) -> Result<(), Failure> {
        for database in self.script("show server_encoding").await? {
            let encoding = database.text("server_encoding")?;
            // The second stores any bytes as they come.
            if !matches!(encoding, "UTF8" | "SQL_ASCII") {
                return Err(Failure::new(format!("the database's encoding is {encoding}, and must be UTF8")));
            }
        }
        Ok(())
    }

    async fn begin_migration(&mut self) -> Result<(), Failure> {
        self.is_migrating = true;
        let begin = self.preamble.as_deref().unwrap_or("begin");
        self.send(format!("{begin}; select pg_advisory_xact_lock(1668576817, 0)")).await.map(drop)
    }

    async fn commit_migration(&mut self) -> Result<(), Failure> {
        self.is_migrating = false;
        self.script("commit").await.map(drop)
    }

    async fn fetch(&mut self, sql: &Arc<str>, values: &[Value<'_>]) -> Result<Vec<PgRow>, Failure> {
        match self.preamble.clone() {
            None => Ok(query(sql, values).fetch_all(&mut self.connection).await?),
            Some(_) if self.is_migrating => self.fetch_unnamed(sql, values).await,
            Some(preamble) => {
                let answer = self.fetch_pooled(preamble, sql, values).await;
                // After any other failure the connection is closed.
                if matches!(answer, Err(Failure::Refused)) {
                    self.script("rollback").await?;
                }
                answer
            }
        }
    }

    async fn script(&mut self, sql: &'static str) -> Result<Vec<PgRow>, Failure> {
        self.send(sql).await
    }

    async fn finish(mut self) {
        if sqlx::Connection::ping(&mut self.connection).await.is_ok() {
            let _ = sqlx::Connection::close(self.connection).await;
        }
    }
}
