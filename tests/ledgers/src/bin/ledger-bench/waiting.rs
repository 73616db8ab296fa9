//! How soon `wait` hears of a decision in another process, and how many queries waiters cost.

use std::{
    env,
    sync::atomic::{AtomicBool, AtomicU32, Ordering},
    time::{Duration, SystemTime},
};

use anyhow::{Result, ensure};
use contract_runtime::{Approvals, ProposalId};
use futures_util::future::{join, join_all};
use ledger_tests::{Desk, manager};
use tokio::{process::Command, time::timeout};
use tracing::{Event, Subscriber, subscriber::set_global_default};
use tracing_subscriber::{Layer, filter::DynFilterFn, layer::Context, prelude::*};

use crate::support::empty;

/// The first argument of the other process.
pub const DECIDE: &str = "--decide";

const DECISIONS: usize = 20;
const WATCHED_FOR: Duration = Duration::from_millis(2900);

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static QUERIES: AtomicU32 = AtomicU32::new(0);

/// Counts the statements that sqlx logs.
struct Counter;

impl<S: Subscriber> Layer<S> for Counter {
    fn on_event(&self, _: &Event<'_>, _: Context<'_, S>) {
        QUERIES.fetch_add(1, Ordering::Relaxed);
    }
}

pub async fn decide(url: &str, id: ProposalId) -> Result<()> {
    let approver = Desk::open(url, None).await?.approver;
    approver.approve(id, approver.get(id, &manager()).await?.digest(), &manager()).await?;
    Ok(())
}

pub async fn run(url: &str) -> Result<()> {
    empty(url).await?;
    let desk = Desk::open_with(Approvals::builder().max_open_proposals(2000), url, None).await?;
    let mut ids = Vec::new();
    for order in 0..1000 + DECISIONS {
        ids.push(desk.propose(&order.to_string()).await?.id());
    }

    let mut longest = Duration::ZERO;
    for id in ids.drain(..DECISIONS) {
        let mut other = Command::new(env::current_exe()?);
        let waiting = async { desk.approvals.wait(id).await.map(|_| SystemTime::now()) };
        let (ended, status) = join(waiting, other.args([DECIDE, url, &id.to_string()]).status()).await;
        ensure!(status?.success(), "the other process failed");
        longest = longest.max(ended?.duration_since(desk.approver.get(id, &manager()).await?.changed_at())?);
    }
    println!("the longest of {DECISIONS} waits after a decision in another process: {longest:.0?}");

    let is_query =
        DynFilterFn::new(|event, _| event.target() == "sqlx::query" && IS_COUNTING.load(Ordering::Relaxed));
    set_global_default(tracing_subscriber::registry().with(Counter.with_filter(is_query)))?;
    for waiters in [10, 1000] {
        // The poller of the earlier waiters ends at its next turn.
        tokio::time::sleep(Duration::from_secs(1)).await;
        IS_COUNTING.store(true, Ordering::Relaxed);
        let waiting = join_all(ids[..waiters].iter().map(|&id| desk.approvals.wait(id)));
        ensure!(timeout(WATCHED_FOR, waiting).await.is_err(), "a wait ended without a decision");
        IS_COUNTING.store(false, Ordering::Relaxed);
        println!("queries of {waiters} waiters in {WATCHED_FOR:?}: {}", QUERIES.swap(0, Ordering::Relaxed));
    }
    Ok(())
}
