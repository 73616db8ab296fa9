use std::time::Duration;

use anyhow::Result;
use contract_runtime::{ApprovalError, Approvals, ProposalState};
use ledger_tests::{Database, Desk, manager};

use crate::proxy::{Loss, Proxy};

async fn behind_proxy() -> Result<(Database, Proxy, Desk)> {
    let database = Database::postgres().await?;
    let proxy = Proxy::before(&database).await?;
    let settings = Approvals::builder().ledger_timeout(Duration::from_secs(5));
    let desk = Desk::open_with(settings, &proxy.url, Some(database.effects())).await?;
    Ok((database, proxy, desk))
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_proposal_or_an_approval_whose_reply_is_lost_is_found_again() -> Result<()> {
    let (database, proxy, desk) = behind_proxy().await?;
    proxy.lose("pending", Loss::Hangup);
    assert_eq!(desk.dispatch("order", 500).await.code(), "unavailable");
    let proposal = desk.propose("order").await?;
    assert_eq!(database.run("select count(*) from @proposals").await?, ["1"]);

    proxy.lose("approved", Loss::Hangup);
    let unanswered = desk.approver.approve(proposal.id(), proposal.digest(), &manager()).await;
    assert!(matches!(unanswered, Err(ApprovalError::Ledger(_))), "{unanswered:?}");
    assert_eq!(desk.state(proposal.id()).await?, ProposalState::Approved);

    assert!(desk.cycle("order").await.is_ok());
    assert_eq!(desk.trail(proposal.id()).await?, ["pending", "approved", "running", "succeeded"]);
    assert_eq!((proxy.lost(), database.effects().count("order")?), (2, 1));
    Ok(())
}

/// Executes a write, loses the reply to its step into `state`, and gives the code that the caller got. Whatever
/// that was, the same token then brings the write to one effect and a recorded success.
async fn execute_losing(state: &str, loss: Loss) -> Result<&'static str> {
    let (database, proxy, desk) = behind_proxy().await?;
    let token = desk.approved("order").await?;
    proxy.lose(state, loss);
    let code = desk.execute("order", &token).await.code();
    assert_eq!(proxy.lost(), 1);
    assert_eq!(database.effects().count("order")?, usize::from(code != "unavailable"), "{code}");

    proxy.restore();
    desk.approvals.wait_for_writes().await;
    assert_eq!(desk.execute("order", &token).await.code(), "ok");
    assert_eq!(desk.state(token.proposal_id()).await?, ProposalState::Succeeded);
    assert_eq!(database.effects().count("order")?, 1);
    Ok(code)
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_claim_whose_reply_is_lost_is_recognised_or_given_back() -> Result<()> {
    // Which of the two happens depends on how soon the ledger answers again.
    for loss in [Loss::Hangup, Loss::Silence] {
        assert!(matches!(execute_losing("running", loss).await?, "ok" | "unavailable"));
    }
    assert_eq!(execute_losing("running", Loss::Outage).await?, "unavailable");
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_result_whose_reply_is_lost_is_never_called_unavailable() -> Result<()> {
    for loss in [Loss::Hangup, Loss::Silence] {
        assert!(matches!(execute_losing("succeeded", loss).await?, "ok" | "uncertain"));
    }
    assert_eq!(execute_losing("succeeded", Loss::Outage).await?, "uncertain");
    Ok(())
}
