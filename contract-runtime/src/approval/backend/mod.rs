//! What a ledger must do, and the one that does it in memory. [`ledger`](super::ledger) makes them public.

mod clock;
mod error;
mod feed;
mod memory;
mod operations;
mod quotas;
mod random;
mod row;
mod search;
mod time;

pub use clock::ManualClock;
pub use error::{LedgerError, LedgerFuture};
pub use feed::{Backlog, Feed};
pub use memory::MemoryLedger;
pub use operations::Ledger;
pub use quotas::{Charge, GrantRow, Quotas, Spending};
pub(crate) use random::random;
pub use row::{Insertion, Listing, Lookup, Row, Snapshot};
pub use search::{Order, Search, Searches};
pub use time::Timestamp;
