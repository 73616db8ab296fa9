//! Tests for any [`Ledger`]. They move time by wrapping the ledger, so its clock need not be settable.

mod feed;
mod flows;
mod model;
mod operations;
mod quotas;
mod reference;
mod rig;
mod rigged;
mod searches;
mod support;
mod table;

use std::sync::Arc;

use crate::approval::ledger::Ledger;

/// Checks each operation of a ledger, its atomicity under races, and whole writes on top of it.
///
/// It also checks the searches, the feed and the quotas, if the ledger declares them.
///
/// Give it a scratch ledger that nothing else is using, on a Tokio runtime with a timer. The ledger need not be
/// empty, and keeps some rows afterwards.
///
/// ```
/// use std::sync::Arc;
///
/// use contract_runtime::{approval::ledger::MemoryLedger, testing::check_ledger};
///
/// # #[tokio::main] async fn main() {
/// check_ledger(Arc::new(MemoryLedger::new())).await;
/// # }
/// ```
///
/// # Panics
/// With the rule that the ledger broke, or the error that it gave.
pub async fn check_ledger(ledger: Arc<dyn Ledger>) {
    let table = table::Table(Arc::clone(&ledger));
    operations::check(&table).await;
    if let Some(searches) = ledger.searches() {
        searches::check(&table, searches).await;
    }
    if let Some(feed) = ledger.feed() {
        feed::check(&table, feed).await;
    }
    if let Some(quotas) = ledger.quotas() {
        quotas::check(&table, quotas).await;
    }
    flows::check(&ledger).await;
}

/// Takes `steps` random steps on a ledger and on a simple model, and compares outcomes, states and side effects.
///
/// The steps propose, approve, deny, revoke, execute, finish, reconcile, change what the hooks say, and let time
/// pass. One seed always gives the same steps. The ledger must be as for [`check_ledger`].
///
/// # Panics
/// At the first difference, with the seed and the steps that led to it.
pub async fn check_ledger_against_model(ledger: Arc<dyn Ledger>, seed: u64, steps: usize) {
    model::check(ledger, seed, steps).await;
}
