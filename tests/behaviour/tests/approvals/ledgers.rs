//! The exported suites on the memory ledger, and opening others.

use std::sync::Arc;

use behaviour_tests::Trace;
use contract_runtime::{
    Approvals, ProposalState,
    approval::ledger::{Ledger, MemoryLedger},
    testing::{check_ledger, check_ledger_against_model},
};
use tracing::Level;

use crate::{
    desk::{Desk, keys},
    probe::{Fault, Probe},
};

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn the_memory_ledger_conforms_even_when_it_is_not_empty() {
    let ledger: Arc<dyn Ledger> = Arc::new(MemoryLedger::new());
    check_ledger(Arc::clone(&ledger)).await;
    check_ledger(ledger).await;
}

#[tokio::test]
async fn a_ledger_that_yields_at_every_operation_conforms() {
    check_ledger(Arc::new(Probe::new(MemoryLedger::new()))).await;
}

#[tokio::test]
#[should_panic(expected = "update answers")]
async fn the_suite_fails_a_broken_ledger() {
    let ledger = Probe::new(MemoryLedger::new());
    ledger.switches().writing.insert(ProposalState::Uncertain, Fault::Refuse);
    check_ledger(Arc::new(ledger)).await;
}

#[tokio::test]
async fn random_steps_agree_with_the_model_and_reach_every_kind_of_change() {
    let trace = Trace::capture();
    let ledger: Arc<dyn Ledger> = Arc::new(MemoryLedger::new());
    for seed in 0..8 {
        check_ledger_against_model(Arc::clone(&ledger), seed, 400).await;
    }
    let changes = [trace.events(Level::INFO), trace.events(Level::WARN), trace.errors()].concat();
    let causes = ["decided", "lapsed", "outdated", "released", "finished", "late_result", "reconciled"];
    let states = ProposalState::ALL.iter().map(|state| state.as_str());
    for word in states.chain(causes).chain(["after an operator"]) {
        assert!(changes.iter().any(|change| change.contains(word)), "no step led to {word}");
    }
}

#[tokio::test]
async fn a_whole_write_takes_four_reads_and_four_writes() {
    let desk = Desk::new();
    tokio::time::pause();
    assert!(desk.execute(&desk.ticket().await).await.is_ok());
    let switches = desk.ledger.switches();
    assert_eq!((switches.reads, switches.writes), (4, 4));
}

#[tokio::test]
async fn a_url_of_no_known_kind_is_refused_without_its_password() {
    for url in ["mysql://app:hunter2@db/app", "app:hunter2@db", "hunter2", ""] {
        let error = Approvals::open(url, keys()).await.unwrap_err();
        let told = format!("{error} {error:?}");
        assert!(told.contains("sqlite://") && !told.contains("hunter2"), "{told}");
    }
}
