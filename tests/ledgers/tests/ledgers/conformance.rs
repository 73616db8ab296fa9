use anyhow::Result;
use contract_runtime::{
    approval::ledger,
    testing::{check_ledger, check_ledger_against_model},
};
use ledger_tests::{Database, on_both};

on_both!(the_conformance_suite_passes, random_histories_agree_with_the_model);

async fn the_conformance_suite_passes(database: Database) -> Result<()> {
    check_ledger(ledger::open(&database.url).await?).await;
    Ok(())
}

async fn random_histories_agree_with_the_model(database: Database) -> Result<()> {
    let ledger = ledger::open(&database.url).await?;
    for seed in 0..3 {
        check_ledger_against_model(ledger.clone(), seed, 300).await;
    }
    Ok(())
}
