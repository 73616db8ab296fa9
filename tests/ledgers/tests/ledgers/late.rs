//! Changes that wait for a lock until nobody wants them.

use std::{pin::pin, time::Duration};

use anyhow::Result;
use contract_runtime::{
    Approvals, ProposalState,
    approval::ledger::{self, Lookup, Spending, Timestamp},
};
use futures_util::future::join;
use ledger_tests::{Database, Desk, Direct, on_both};
use tokio::time::timeout;

on_both!(a_claim_that_outwaits_the_timeout_leaves_the_approval_usable, time_is_judged_after_any_lock);

async fn hold(database: &Database, postgres_lock: &str) -> Result<Direct> {
    let mut holder = Direct::to(&database.url).await?;
    let sql =
        if database.is_sqlite() { "begin immediate".to_owned() } else { format!("begin; {postgres_lock}") };
    holder.run(&sql).await?;
    Ok(holder)
}

async fn a_claim_that_outwaits_the_timeout_leaves_the_approval_usable(database: Database) -> Result<()> {
    let desk = Desk::open(&database.url, database.effects()).await?;
    let token = desk.approved("order").await?;
    let settings = Approvals::builder().ledger_timeout(Duration::from_secs(1));
    let impatient = Desk::open_with(settings, &database.url, Some(database.effects())).await?;

    let mut holder = hold(&database, "lock @proposals in share mode").await?;
    assert_eq!(impatient.execute("order", &token).await.code(), "unavailable");
    holder.run("commit").await?;
    impatient.approvals.wait_for_writes().await;

    assert_eq!(desk.state(token.proposal_id()).await?, ProposalState::Approved);
    assert_eq!(database.effects().count("order")?, 0);
    assert_eq!(desk.execute("order", &token).await.code(), "ok");
    assert_eq!(database.effects().count("order")?, 1);
    Ok(())
}

async fn time_is_judged_after_any_lock(database: Database) -> Result<()> {
    let mut lookup = Lookup::default();
    lookup.id = Some(Desk::open(&database.url, None).await?.propose("order").await?.id());
    let ledger = ledger::open(&database.url).await?;
    ledger.feed().unwrap().subscribe("test").await?;
    let locks = ["lock @proposals in share mode", "select 1 from @proposals for update", "lock @backlogs"];

    for lock in &locks[..if database.is_sqlite() { 1 } else { locks.len() }] {
        let mut holder = hold(&database, lock).await?;
        let mut snapshot = ledger.find(lookup).await?;
        let (mut row, before) =
            (snapshot.rows.remove(0), Timestamp::from_micros(snapshot.now.as_micros() + 500_000));
        row.revision += 1;
        let claim = ledger.quotas().unwrap().spend(&row, "{}", Some(before), &[]);
        let mut changes = pin!(join(ledger.update(&row, "{}", Some(before)), claim));
        let early = timeout(Duration::from_millis(600), &mut changes).await;
        holder.run("commit").await?;

        // On a slow machine they are late before they meet the lock.
        let (updated, spent) = match early {
            Ok(answers) => answers,
            Err(_) => changes.await,
        };
        assert_eq!((updated?, spent?), (false, Spending::Refused), "{lock}");
        assert_eq!(database.run("select count(*) from @events").await?, ["1"]);
    }
    Ok(())
}
