//! These stop the server or fill the disk, so tests/interop/ledgers/run.sh runs them one at a time.

use std::{
    cell::{Cell, RefCell},
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::Path,
    time::Duration,
};

use anyhow::{Result, ensure};
use contract_runtime::Approvals;
use futures_util::future::{try_join, try_join_all};
use ledger_tests::{Cycle, Database, Desk, Effects, Request, setting};
use tempfile::TempDir;
use tokio::{
    process::Command,
    time::{sleep, timeout},
};

use crate::worker::{Worker, open_all};

const WORKERS: usize = 4;

/// Processes that propose, approve and execute without pause, and what each was told.
#[derive(Default)]
struct Load {
    cycles: RefCell<Vec<(usize, Cycle)>>,
    is_over: Cell<bool>,
}

impl Load {
    /// Keeps the same processes at work while `trouble` runs, and then checks the ledger and the effects.
    async fn through(
        url: &str,
        effects: Effects,
        trouble: impl AsyncFnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        let (load, mut workers) = (Self::default(), Worker::several(WORKERS)?);
        open_all(&mut workers, url, &effects).await?;
        let work = workers.iter_mut().enumerate().map(|(number, worker)| load.work(number, worker));
        let trouble = async {
            load.until_each(true).await?;
            trouble(&load).await?;
            load.is_over.set(true);
            Ok(())
        };
        try_join(try_join_all(work), trouble).await?;

        let desk = Desk::open(url, effects.clone()).await?;
        for (_, cycle) in load.cycles.take() {
            check(&desk, &effects, &cycle).await?;
        }
        Ok(())
    }

    async fn work(&self, number: usize, worker: &mut Worker) -> Result<()> {
        for round in (0..u32::MAX).take_while(|_| !self.is_over.get()) {
            let cycle: Cycle = worker.ask(&Request::Cycle { order: format!("{number}-{round}") }).await?;
            if !cycle.is_ok() {
                sleep(Duration::from_millis(20)).await;
            }
            self.cycles.borrow_mut().push((number, cycle));
        }
        worker.ask(&Request::Settle).await
    }

    /// Waits until each process has had a few more cycles that went through, or that did not.
    async fn until_each(&self, is_ok: bool) -> Result<()> {
        let start = self.cycles.borrow().len();
        let is_there = |worker| {
            let counts = |(number, cycle): &&(usize, Cycle)| *number == worker && cycle.is_ok() == is_ok;
            self.cycles.borrow()[start..].iter().filter(counts).count() >= 3
        };
        let waiting = async {
            while !(0..WORKERS).all(is_there) {
                sleep(Duration::from_millis(10)).await;
            }
        };
        Ok(timeout(Duration::from_mins(3), waiting).await?)
    }
}

/// All that a process was told is true, and an approval that was acknowledged ends in exactly one effect.
async fn check(desk: &Desk, effects: &Effects, cycle: &Cycle) -> Result<()> {
    let made = effects.count(&cycle.order)?;
    let Some(id) = cycle.proposal else {
        ensure!(made == 0, "{cycle:?}");
        return Ok(());
    };
    let trail = desk.trail(id).await?;
    let is_true = match (cycle.code.as_deref(), trail.as_slice()) {
        (Some("ok" | "uncertain"), ["pending", "approved", "running", "succeeded"]) => made == 1,
        (Some("unavailable"), ["pending", "approved"] | ["pending", "approved", "running", "approved"])
        | (None, ["pending"] | ["pending", "approved"]) => made == 0,
        _ => false,
    };
    ensure!(is_true, "{cycle:?} has {made} effects and the trail {trail:?}");
    if cycle.approved && !cycle.is_ok() {
        ensure!(desk.toolbox.resume(&desk.session, id).await.is_ok() && effects.count(&cycle.order)? == 1);
    }
    Ok(())
}

async fn server(action: &str) -> Result<()> {
    ensure!(Command::new(setting("CONTRACT_TEST_POSTGRES_CONTROL")?).arg(action).status().await?.success());
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL to itself: tests/interop/run ledgers"]
async fn postgres_restarts_under_load() -> Result<()> {
    let database = Database::postgres().await?;
    Load::through(&database.url, database.effects(), async |load| {
        for how in ["crash", "stop", "crash", "crash"] {
            server(how).await?;
            load.until_each(false).await?;
            server("start").await?;
            load.until_each(true).await?;
        }
        Ok(())
    })
    .await
}

#[tokio::test]
#[ignore = "needs PostgreSQL to itself: tests/interop/run ledgers"]
async fn no_call_fails_on_a_connection_from_before_a_restart() -> Result<()> {
    let database = Database::postgres().await?;
    let desk = Desk::open(&database.url, database.effects()).await?;
    let orders: Vec<_> = (0..10).map(|number| number.to_string()).collect();
    let tokens = try_join_all(orders.iter().map(|order| desk.approved(order))).await?;
    server("crash").await?;
    server("start").await?;

    let desk = &desk;
    try_join_all(orders.iter().zip(&tokens).map(|(order, token)| async move {
        ensure!(desk.execute(order, token).await.is_ok());
        Ok(())
    }))
    .await?;
    assert_eq!(database.effects().all()?.len(), orders.len());
    Ok(())
}

async fn require_standby(database: &Database, name: &str) -> Result<()> {
    database.run(&format!("alter system set synchronous_standby_names = '{name}'")).await?;
    database.run("select pg_reload_conf()").await.map(drop)
}

#[tokio::test]
#[ignore = "needs PostgreSQL to itself: tests/interop/run ledgers"]
async fn connections_do_not_pile_up_while_a_standby_is_missing() -> Result<()> {
    let database = Database::postgres().await?;
    let impatient = Approvals::builder().ledger_timeout(Duration::from_millis(300));
    let desk = Desk::open_with(impatient, &database.url, None).await?;
    let ours = "select count(*) from pg_stat_activity \
        where datname = current_database() and application_name = 'contract-runtime'";

    require_standby(&database, "missing").await?;
    // Long enough that the pool asks the server about the statements that it still waits for.
    let mut failed = 0;
    for order in 0..40 {
        failed += usize::from(desk.dispatch(&order.to_string(), 1).await.code() == "unavailable");
    }
    let connections = database.run(ours).await;
    require_standby(&database, "").await?;

    assert!(failed > 20, "only {failed} commits waited for the standby");
    let connections: u32 = connections?[0].parse()?;
    assert!(connections <= 10, "{connections} connections");
    timeout(Duration::from_mins(1), async { while desk.propose("afterwards").await.is_err() {} }).await?;
    Ok(())
}

/// Writes to a file until the disk is full, which must be soon.
fn fill(file: &Path) -> Result<()> {
    let written = io::copy(&mut io::repeat(1).take(64 << 20), &mut File::create(file)?);
    ensure!(written.is_err_and(|error| error.kind() == ErrorKind::StorageFull), "the disk is not small");
    Ok(())
}

#[tokio::test]
#[ignore = "needs a small file system: tests/interop/run ledgers"]
async fn sqlites_disk_fills_up_under_load() -> Result<()> {
    // Each new ledger has a short log, which must grow, and meets the end of the disk at another step.
    for _ in 0..4 {
        let folder = TempDir::new_in(setting("CONTRACT_TEST_SMALL_DISK")?)?;
        let (url, ballast) =
            (format!("sqlite://{}/ledger.db", folder.path().display()), folder.path().join("x"));
        let elsewhere = Database::sqlite()?;
        Load::through(&url, elsewhere.effects(), async |load| {
            fill(&ballast)?;
            load.until_each(false).await?;
            fs::remove_file(&ballast)?;
            load.until_each(true).await
        })
        .await?;
    }
    Ok(())
}
