//! Where proposals are kept, and how to keep them somewhere else.
//!
//! A ledger knows nothing of the state machine. The library reads a row, works out the next one, and has the
//! ledger swap it in if nobody was faster. [`Ledger`] is all that plain approvals need. [`Searches`], [`Feed`] and
//! [`Quotas`] are optional. `testing::check_ledger` tests an implementation.

use std::sync::Arc;

pub use super::backend::*;

/// The ledger at a `sqlite://` or `postgres://` URL, for wrapping or testing. Most programs call
/// [`Approvals::open`](crate::Approvals::open) instead.
///
/// # Errors
/// When the URL is of neither kind, its feature is off, or the database cannot be opened.
pub async fn open(url: &str) -> Result<Arc<dyn Ledger>, LedgerError> {
    super::sql::open(url).await
}
