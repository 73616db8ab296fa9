//! The SQLite and PostgreSQL ledgers, as applications and their operators meet them.

mod conformance;
mod contention;
mod edits;
mod golden;
mod kills;
mod lost_replies;
mod opening;
mod outages;
mod postgres;
mod proxy;
mod sqlite;
mod storage;
mod worker;
