//! Empty databases, and a way into them that goes round the library.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, PgConnection, Row, SqliteConnection, raw_sql,
    sqlite::SqliteConnectOptions,
};
use tempfile::TempDir;

use crate::Effects;

/// A value that tests/interop/ledgers/run.sh exports.
pub fn setting(name: &str) -> Result<String> {
    env::var(name).with_context(|| format!("{name} is not set; run tests/interop/run ledgers"))
}

/// A database of one test's own, and a folder for its files.
#[derive(Debug)]
pub struct Database {
    /// What `Approvals::open` takes.
    pub url: String,
    /// Its name on the server, or that of its file.
    pub name: String,
    folder: TempDir,
}

impl Database {
    /// A SQLite file that does not exist yet.
    pub fn sqlite() -> Result<Self> {
        let (folder, name) = (TempDir::new()?, "ledger.db".to_owned());
        Ok(Self { url: format!("sqlite://{}", folder.path().join(&name).display()), name, folder })
    }

    /// A new database on the test server.
    pub async fn postgres() -> Result<Self> {
        Self::postgres_with("").await
    }

    /// The same, with options for `create database`.
    pub async fn postgres_with(options: &str) -> Result<Self> {
        let (folder, port) = (TempDir::new()?, setting("CONTRACT_TEST_POSTGRES_PORT")?);
        let unique = folder.path().file_name().unwrap_or_default().to_string_lossy();
        let name = unique.to_lowercase().replace('.', "_");
        let url = |name: &str| format!("postgres://postgres@127.0.0.1:{port}/{name}?sslmode=disable");
        let create = format!("create database {name} template template0 {options}");
        Direct::to(&url("postgres")).await?.run(&create).await?;
        Ok(Self { url: url(&name), name, folder })
    }

    /// The URL that leads to it through the pooler, which is in transaction mode.
    pub fn pooled_url(&self) -> Result<String> {
        let port = setting("CONTRACT_TEST_PGBOUNCER_PORT")?;
        Ok(format!("postgres://postgres@127.0.0.1:{port}/{}?sslmode=disable", self.name))
    }

    /// A file in the test's folder, to count something other than refunds.
    #[must_use]
    pub fn log(&self, name: &str) -> Effects {
        Effects(self.folder().join(name))
    }

    /// Whether it is a SQLite file.
    #[must_use]
    pub fn is_sqlite(&self) -> bool {
        self.url.starts_with("sqlite:")
    }

    /// The test's folder.
    #[must_use]
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The SQLite file.
    #[must_use]
    pub fn file(&self) -> PathBuf {
        self.folder().join(&self.name)
    }

    /// Where the test's refunds are counted.
    #[must_use]
    pub fn effects(&self) -> Effects {
        Effects(self.folder().join("effects"))
    }

    /// [`Direct::run`] on a connection of its own.
    pub async fn run(&self, sql: &str) -> Result<Vec<String>> {
        let mut direct = Direct::to(&self.url).await?;
        let rows = direct.run(sql).await;
        direct.close().await?;
        rows
    }
}

/// A connection such as an administrator has.
#[derive(Debug)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Direct {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Direct {
    /// Connects, and creates a SQLite file if need be.
    pub async fn to(url: &str) -> Result<Self> {
        Ok(if url.starts_with("sqlite:") {
            Self::Sqlite(url.parse::<SqliteConnectOptions>()?.create_if_missing(true).connect().await?)
        } else {
            Self::Postgres(PgConnection::connect(url).await?)
        })
    }

    /// Runs statements, and gives the last column of each row as text. `@` stands for the tables' prefix.
    pub async fn run(&mut self, sql: &str) -> Result<Vec<String>> {
        let rows: sqlx::Result<_> = match self {
            Self::Sqlite(connection) => {
                let sql = AssertSqlSafe(sql.replace('@', "contract_runtime_"));
                let rows = raw_sql(sql).fetch_all(connection).await?;
                rows.iter().map(|row| row.try_get_unchecked(row.len() - 1)).collect()
            }
            Self::Postgres(connection) => {
                let sql = AssertSqlSafe(sql.replace('@', "contract_runtime."));
                let rows = raw_sql(sql).fetch_all(connection).await?;
                rows.iter().map(|row| row.try_get_unchecked(row.len() - 1)).collect()
            }
        };
        Ok(rows?)
    }

    /// Closes it, and waits until that is done.
    pub async fn close(self) -> Result<()> {
        match self {
            Self::Sqlite(connection) => Ok(connection.close().await?),
            Self::Postgres(connection) => Ok(connection.close().await?),
        }
    }
}
