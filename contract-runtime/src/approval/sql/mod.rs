//! The SQLite and PostgreSQL ledgers.

use std::sync::Arc;

use super::ledger::{Ledger, LedgerError};

/// No error repeats the URL, which may hold a password.
#[expect(clippy::unused_async, reason = "opening a database waits")]
pub(super) async fn open(url: &str) -> Result<Arc<dyn Ledger>, LedgerError> {
    let feature = match url.split_once(':') {
        Some(("sqlite", _)) => "sqlite",
        Some(("postgres" | "postgresql", _)) => "postgres",
        _ => return Err(LedgerError::new("a ledger's URL starts with `sqlite://` or `postgres://`")),
    };
    Err(LedgerError::new(format!("this ledger needs the `{feature}` feature of contract-runtime")))
}
