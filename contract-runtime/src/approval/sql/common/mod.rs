//! A ledger on any [`Engine`]. Each operation that writes is one transaction, sent whole.

mod columns;
mod database;
mod engine;
mod failure;
mod feed;
mod migrate;
mod operations;
mod pool;
mod quotas;
mod search_query;
mod searches;
mod statements;
mod value;

pub(super) use columns::{COLUMNS, Columns, NEW_VALUES};
pub(super) use database::SqlLedger;
#[cfg(feature = "sqlite")]
pub(super) use engine::window_sum;
pub(super) use engine::{Connection, Engine, SpendPlaceholders};
pub(super) use failure::Failure;
pub(super) use value::{Value, query};
