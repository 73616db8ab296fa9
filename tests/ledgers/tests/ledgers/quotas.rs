use std::{cell::Cell, time::Duration};

use anyhow::Result;
use contract_runtime::{ProposalState, approval::Query};
use futures_util::future::try_join_all;
use ledger_tests::{
    Database, Desk, Point, Request, manager,
    office::{Office, allowance, ceiling},
    on_both,
};
use serde_json::Value;
use tokio::time::timeout;

use crate::worker::Worker;

on_both!(twelve_processes_that_are_killed_pass_no_quota);

const POINTS: [Point; 4] = [Point::BeforeClaim, Point::AfterClaim, Point::AfterEffect, Point::AfterRecord];

/// Takes writes until there have been 1,000. They ask for 4,000 cents, which is more than the ceiling.
async fn race(database: &Database, next: &Cell<u32>) -> Result<()> {
    let start = async || {
        let mut worker = Worker::with_timeout(600)?;
        worker.open(&database.url, database.effects()).await?;
        anyhow::Ok(worker)
    };
    let mut worker = start().await?;
    while let number @ ..1000 = next.replace(next.get() + 1) {
        let order = format!("{}-{number}", if number % 10 == 3 { "declined" } else { "order" });
        let stop_at = (number % 20 == 0).then(|| POINTS[number as usize / 20 % POINTS.len()]);
        // Others are killed wherever they happen to be, which may be within a transaction.
        let is_cut_off = number % 40 == 11;
        let patience = if is_cut_off { Duration::from_millis((number / 40).into()) } else { Duration::MAX };
        let request = Request::Refund { order, cents: 1 + number % 7, stop_at };
        if let Ok(code) = timeout(patience, worker.ask::<String>(&request)).await {
            let code = code?;
            let expected = ["ok", "stopped", "tool_failed", "rejected", "approval_stale"];
            assert!(expected.contains(&code.as_str()), "write {number} was {code}");
        }
        if is_cut_off || stop_at.is_some() {
            worker.kill().await?;
            worker = start().await?;
        }
    }
    Ok(())
}

async fn twelve_processes_that_are_killed_pass_no_quota(database: Database) -> Result<()> {
    let office = Office::beside(&Desk::open(&database.url, None).await?)?;
    let next = Cell::new(0);
    try_join_all((0..12).map(|_| race(&database, &next))).await?;

    let (mut effects, mut query) = (database.effects().all()?, Query::all().with_limit(500));
    let (mut unasked, mut all, mut cut_off) = (0, 0, 0);
    loop {
        let page = office.approver.list(query.clone(), &manager()).await?;
        for proposal in page.proposals() {
            let (state, before) = (proposal.state(), effects.len());
            if state != ProposalState::Succeeded && !state.is_fencing() {
                continue;
            }
            effects.retain(|order| order != proposal.target());
            let runs = before - effects.len();
            assert!(runs == 1 || runs == 0 && state.is_fencing(), "{} ran {runs} times", proposal.target());

            let cents = serde_json::from_str::<Value>(proposal.arguments())?["cents"].as_u64().unwrap();
            all += cents;
            unasked += if proposal.approver() == Some(&manager()) { 0 } else { cents };
            cut_off += u32::from(state.is_fencing());
        }
        let Some(cursor) = page.next() else { break };
        query = query.after(cursor);
    }
    assert_eq!(effects, [""; 0], "these ran without being counted");
    assert!(cut_off >= 10, "only {cut_off} claims were cut off");
    assert!(unasked <= allowance().most() && all <= ceiling().most(), "{unasked} unasked, {all} in all");
    let left = office.left().await?;
    assert_eq!(left, [allowance().most() - unasked, ceiling().most() - all]);
    assert!(left.iter().all(|&cents| cents < 15), "both quotas were used up, but {left:?} is left");
    Ok(())
}
