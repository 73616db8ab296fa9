use std::time::Duration;

use anyhow::Result;
use ledger_tests::{Cycle, Database, Effects, Request, on_both};
use tokio::time::{sleep, timeout};

use crate::worker::Worker;

on_both!(a_kill_between_a_change_and_its_notice_loses_none);

async fn replica(database: &Database, heard: &Effects, hangs: bool) -> Result<Worker> {
    // A lease lasts twice as long.
    let mut worker = Worker::with_variable("LEDGER_TIMEOUT", 5)?;
    worker.open(&database.url, database.effects()).await?;
    worker.ask::<()>(&Request::Listen { heard: heard.clone(), hangs }).await?;
    Ok(worker)
}

/// Makes a refund, and gives the ids of its four notices.
async fn change(worker: &mut Worker, order: &str) -> Result<Vec<String>> {
    let cycle: Cycle = worker.ask(&Request::Cycle { order: order.to_owned() }).await?;
    assert!(cycle.is_ok(), "{cycle:?}");
    Ok((1..=4).map(|number| format!("{}-{number}", cycle.proposal.unwrap())).collect())
}

pub async fn until_heard(heard: &Effects, ids: &[String]) -> Result<()> {
    timeout(Duration::from_mins(2), async {
        while !heard.all().map(|heard| ids.iter().all(|id| heard.contains(id)))? {
            sleep(Duration::from_millis(20)).await;
        }
        Ok(())
    })
    .await?
}

async fn a_kill_between_a_change_and_its_notice_loses_none(database: Database) -> Result<()> {
    let (begun, heard) = (database.log("begun"), database.log("heard"));
    let mut doomed = replica(&database, &begun, true).await?;
    let mut trails = vec![change(&mut doomed, "killed while telling").await?];
    until_heard(&begun, &trails[0][..1]).await?;
    trails.push(change(&mut doomed, "killed right after").await?);
    doomed.kill().await?;

    let mut replicas = [replica(&database, &heard, false).await?, replica(&database, &heard, false).await?];
    for number in 0..10 {
        trails.push(change(&mut replicas[number % 2], &number.to_string()).await?);
    }
    until_heard(&heard, &trails.concat()).await?;
    for trail in trails {
        let mut told: Vec<_> = heard.all()?.into_iter().filter(|id| trail.contains(id)).collect();
        told.dedup();
        assert_eq!(told, trail, "one proposal's notices come in order");
    }
    Ok(())
}
