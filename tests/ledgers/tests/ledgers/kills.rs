use std::time::Duration;

use anyhow::{Result, bail};
use contract_runtime::{ProposalState, Token, approval::Finding};
use ledger_tests::{Database, Desk, Point, manager, on_both};
use tokio::time::sleep;

use crate::worker::Worker;

on_both!(killed_before_the_claim, killed_after_the_claim, killed_after_the_effect, killed_after_the_record);

const ORDER: &str = "order";

/// Kills a process at `point`, and only then opens the ledger again, so that SQLite has to recover its log.
async fn crash(database: &Database, point: Point) -> Result<(Desk, Token)> {
    let token = Desk::open(&database.url, None).await?.approved(ORDER).await?;
    // Only a claim that is left behind has to run out.
    let seconds = if matches!(point, Point::AfterClaim | Point::AfterEffect) { 10 } else { 600 };
    let mut worker = Worker::with_timeout(seconds)?;
    worker.open(&database.url, database.effects()).await?;
    assert_eq!(worker.execute(ORDER, &token, Some(point)).await?, "stopped");
    worker.kill().await?;
    Ok((Desk::open(&database.url, database.effects()).await?, token))
}

/// Neither the token nor another refund of the order runs, before the claim's deadline or after it.
async fn fence_holds(desk: &Desk, token: &Token, rival: &Token) -> Result<()> {
    for _ in 0..600 {
        let state = desk.state(token.proposal_id()).await?;
        let codes = [
            desk.execute(ORDER, token).await.code(),
            desk.dispatch(ORDER, 499).await.code(),
            desk.toolbox.resume(&desk.session, rival.proposal_id()).await.code(),
        ];
        if state == ProposalState::Uncertain {
            assert_eq!(codes, ["uncertain"; 3]);
            return Ok(());
        }
        assert_eq!(state, ProposalState::Running);
        assert!(codes.iter().all(|code| matches!(*code, "in_progress" | "uncertain")), "{codes:?}");
        sleep(Duration::from_millis(500)).await;
    }
    bail!("the claim never ran out")
}

/// Crashes with the claim held, and reconciles. Gives the number of effects before and after the rival then runs.
async fn crash_and_reconcile(database: &Database, point: Point, finding: Finding) -> Result<[usize; 2]> {
    let rival = {
        let desk = Desk::open(&database.url, None).await?;
        let proposal = desk.dispatch(ORDER, 1).await.proposal().unwrap().clone();
        desk.approver.approve(proposal.id(), proposal.digest(), &manager()).await?
    };
    let (desk, token) = crash(database, point).await?;
    fence_holds(&desk, &token, &rival).await?;

    let id = token.proposal_id();
    let state = desk.approver.reconcile(id, finding, &manager(), "looked at the shop").await?.state();
    assert_eq!(desk.trail(id).await?, ["pending", "approved", "running", "uncertain", state.as_str()]);
    let told = if finding == Finding::Succeeded { "output_withheld" } else { "tool_failed" };
    assert_eq!(desk.execute(ORDER, &token).await.code(), told);

    let before = database.effects().count(ORDER)?;
    assert_eq!(desk.toolbox.resume(&desk.session, rival.proposal_id()).await.code(), "ok");
    Ok([before, database.effects().count(ORDER)?])
}

async fn killed_before_the_claim(database: Database) -> Result<()> {
    let (desk, token) = crash(&database, Point::BeforeClaim).await?;
    assert_eq!(desk.state(token.proposal_id()).await?, ProposalState::Approved);
    assert_eq!(database.effects().count(ORDER)?, 0);

    assert_eq!(desk.execute(ORDER, &token).await.code(), "ok");
    assert_eq!(database.effects().count(ORDER)?, 1);
    Ok(())
}

async fn killed_after_the_claim(database: Database) -> Result<()> {
    assert_eq!(crash_and_reconcile(&database, Point::AfterClaim, Finding::NotApplied).await?, [0, 1]);
    Ok(())
}

async fn killed_after_the_effect(database: Database) -> Result<()> {
    assert_eq!(crash_and_reconcile(&database, Point::AfterEffect, Finding::Succeeded).await?, [1, 2]);
    Ok(())
}

async fn killed_after_the_record(database: Database) -> Result<()> {
    let (desk, token) = crash(&database, Point::AfterRecord).await?;
    assert_eq!(desk.state(token.proposal_id()).await?, ProposalState::Succeeded);

    let outcome = desk.execute(ORDER, &token).await;
    assert_eq!((outcome.model_text(), outcome.is_replay()), (r#""500 cents on order""#, true));
    assert_eq!(database.effects().count(ORDER)?, 1);
    Ok(())
}
