//! The SQLite and PostgreSQL ledgers.

#[cfg(any(feature = "sqlite", feature = "postgres"))]
mod common;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::sync::Arc;

use super::backend::{Ledger, LedgerError};

/// No error repeats the URL, which may hold a password.
#[cfg_attr(
    not(any(feature = "sqlite", feature = "postgres")),
    expect(clippy::unused_async, reason = "opening a database waits")
)]
pub(super) async fn open(url: &str) -> Result<Arc<dyn Ledger>, LedgerError> {
    // With a stray line break, a path would name another file, and so another ledger.
    if url.trim_matches(|character: char| character.is_whitespace() || character == '\u{feff}') != url {
        return Err(LedgerError::new(
            "the ledger's URL has a space, a line break or a byte order mark around it",
        ));
    }
    match url.split_once(':') {
        #[cfg(feature = "sqlite")]
        Some(("sqlite", _)) => Ok(Arc::new(common::SqlLedger::open(sqlite::Sqlite::at(url)?).await?)),
        #[cfg(not(feature = "sqlite"))]
        Some(("sqlite", _)) => Err(LedgerError::new("this ledger needs contract-runtime's `sqlite` feature")),
        #[cfg(feature = "postgres")]
        Some(("postgres" | "postgresql", _)) => {
            Ok(Arc::new(common::SqlLedger::open(postgres::Postgres::at(url)?).await?))
        }
        #[cfg(not(feature = "postgres"))]
        Some(("postgres" | "postgresql", _)) => {
            Err(LedgerError::new("this ledger needs contract-runtime's `postgres` feature"))
        }
        _ => Err(LedgerError::new("a ledger's URL starts with `sqlite://` or `postgres://`")),
    }
}
