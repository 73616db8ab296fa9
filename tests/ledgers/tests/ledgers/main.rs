//! The SQLite and PostgreSQL ledgers, as applications and their operators meet them.

mod conformance;
mod contention;
mod edits;
mod first_release;
mod golden;
mod golden_rules;
mod kills;
mod late;
mod lost_replies;
mod notices;
mod opening;
mod outages;
mod pooler;
mod postgres;
mod proxy;
mod quotas;
mod sqlite;
mod storage;
mod upgrades;
mod urls;
mod worker;
