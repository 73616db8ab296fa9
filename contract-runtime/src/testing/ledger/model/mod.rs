//! Random steps, compared with simple models.

mod dice;
mod plain;
mod rules;
mod rules_reference;

use std::sync::Arc;

use crate::approval::ledger::Ledger;

pub(super) async fn check(ledger: Arc<dyn Ledger>, seed: u64, steps: usize) {
    plain::check(Arc::clone(&ledger), seed, steps).await;
    if ledger.quotas().is_some() {
        rules::check(ledger, seed, steps).await;
    }
}
