use std::{pin::pin, time::Duration};

use anyhow::Result;
use contract_runtime::{Approvals, ProposalState};
use futures_util::future::{join_all, try_join_all};
use ledger_tests::{Cycle, Database, Desk, Direct, Request, manager, on_both};
use tokio::time::timeout;

use crate::worker::{Worker, open_all};

on_both!(
    twelve_processes_spend_one_token_once,
    twelve_processes_create_one_ledger,
    the_cap_is_exact_across_connections,
    a_long_lock_is_waited_out,
    dropped_calls_leave_no_lock_and_no_half_change,
);

async fn twelve_processes_spend_one_token_once(database: Database) -> Result<()> {
    let (desk, mut workers) = (Desk::open(&database.url, None).await?, Worker::several(12)?);
    let mut refunded = Vec::new();
    for round in 0..100 {
        let order = format!("order-{round}");
        let token = desk.approved(&order).await?;
        open_all(&mut workers, &database.url, &database.effects()).await?;
        let codes =
            try_join_all(workers.iter_mut().map(|worker| worker.execute(&order, &token, None))).await?;

        assert!(codes.iter().all(|code| code == "ok" || code == "in_progress"), "{codes:?}");
        assert!(codes.iter().any(|code| code == "ok"), "{codes:?}");
        assert_eq!(desk.trail(token.proposal_id()).await?, ["pending", "approved", "running", "succeeded"]);
        refunded.push(order);
        assert_eq!(database.effects().all()?, refunded);
    }
    Ok(())
}

async fn twelve_processes_create_one_ledger(first: Database) -> Result<()> {
    let mut workers = Worker::several(12)?;
    for _ in 0..8 {
        let database = if first.is_sqlite() { Database::sqlite()? } else { Database::postgres().await? };
        open_all(&mut workers, &database.url, &database.effects()).await?;
        let cycles = workers.iter_mut().enumerate().map(|(number, worker)| async move {
            worker.ask::<Cycle>(&Request::Cycle { order: number.to_string() }).await
        });

        // A process that had kept a ledger id of its own would have sealed its row with it.
        let desk = Desk::open(&database.url, None).await?;
        for cycle in try_join_all(cycles).await? {
            assert!(cycle.is_ok(), "{cycle:?}");
            assert!(desk.approver.get(cycle.proposal.unwrap(), &manager()).await?.is_verified());
        }
        assert_eq!(database.effects().all()?.len(), 12);
    }
    Ok(())
}

async fn the_cap_is_exact_across_connections(database: Database) -> Result<()> {
    for cap in 1..=10 {
        let open = |_| Desk::open_with(Approvals::builder().max_open_proposals(cap), &database.url, None);
        let desks = try_join_all((0..8).map(open)).await?;
        let orders: Vec<_> = (0..desks.len()).map(|number| format!("{cap}-{number}")).collect();
        let outcomes = join_all(desks.iter().zip(&orders).map(|(desk, order)| desk.dispatch(order, 1))).await;

        assert_eq!(outcomes.iter().filter_map(|outcome| outcome.proposal()).count(), 1, "at a cap of {cap}");
    }
    Ok(())
}

/// A connection that keeps all others from writing until it commits.
async fn lock(database: &Database) -> Result<Direct> {
    let mut holder = Direct::to(&database.url).await?;
    let sql = if database.is_sqlite() { "begin immediate" } else { "begin; lock @proposals in share mode" };
    holder.run(sql).await?;
    Ok(holder)
}

async fn a_long_lock_is_waited_out(database: Database) -> Result<()> {
    let desk = Desk::open(&database.url, database.effects()).await?;
    let token = desk.approved("order").await?;
    let mut holder = lock(&database).await?;

    let mut executing = pin!(desk.execute("order", &token));
    assert!(timeout(Duration::from_secs(3), &mut executing).await.is_err());
    assert_eq!(database.effects().count("order")?, 0);
    // Reading and opening wait for no writer.
    assert_eq!(desk.state(token.proposal_id()).await?, ProposalState::Approved);
    Desk::open(&database.url, None).await?;

    holder.run("commit").await?;
    assert_eq!(executing.await.code(), "ok");
    assert_eq!(database.effects().count("order")?, 1);
    Ok(())
}

async fn dropped_calls_leave_no_lock_and_no_half_change(database: Database) -> Result<()> {
    let desk = Desk::open(&database.url, database.effects()).await?;
    let mut holder = lock(&database).await?;
    // More than there are connections, first while they wait for the lock and then at any point.
    for number in 0..40 {
        if number == 16 {
            holder.run("commit").await?;
        }
        let patience = Duration::from_millis(if number < 16 { 50 } else { number - 16 });
        let _ = timeout(patience, desk.approved(&number.to_string())).await;
    }

    assert!(desk.cycle("afterwards").await.is_ok());
    assert!(Desk::open(&database.url, None).await?.cycle("elsewhere").await.is_ok());
    let torn = "select number from @proposals where revision <> (select count(*) from @events where proposal = number)";
    assert_eq!(database.run(torn).await?, [""; 0]);
    Ok(())
}
