//! What propose + approve + execute costs, against bare statements and against the size of the ledger.

use std::time::Instant;

use anyhow::{Result, ensure};
use ledger_tests::{Desk, Direct};

use crate::support::report;

const SMALL_ROWS: u32 = 1000;
const ROUNDS: u32 = 15;
/// Enough that each round pays its share of SQLite's checkpoints.
const CYCLES_PER_ROUND: u32 = 50;
/// A cycle also makes as many reads.
const COMMITS_PER_CYCLE: u32 = 4;

/// A ledger, and a table beside it for the bare statements.
struct Subject {
    desk: Desk,
    direct: Direct,
}

impl Subject {
    /// Runs one real cycle, and copies its row and events under random keys until there are `rows`.
    async fn fill(url: &str, rows: u32) -> Result<Self> {
        let (desk, mut direct) = (Desk::open(url, None).await?, Direct::to(url).await?);
        ensure!(desk.cycle("model").await.is_ok(), "a cycle failed");

        let columns = "id, revision, state, tenant, principal, call, target, effect, created_at, changed_at, \
            arguments, terms, progress, seal";
        let copy = |id: &str, hash: &str| {
            format!(
                "{id}, revision, state, tenant, principal, {hash}, {hash}, {hash}, created_at - {rows} + n, \
                 changed_at - {rows} + n, arguments, terms, progress, seal"
            )
        };
        let script = match direct {
            Direct::Sqlite(_) => format!(
                "pragma cache_size = -500000;
                 with recursive copies (n) as (select 2 union all select n + 1 from copies where n < {rows})
                 insert into @proposals ({columns}, last_event) select {}, last_event from @proposals, copies;
                 insert into @events select number, position, event from @proposals cross join @events
                     where number > 1 and proposal = 1 and position > 1;
                 pragma wal_checkpoint(truncate); pragma cache_size = -2000;
                 pragma synchronous = extra; pragma fullfsync = on;
                 create table @bare (id integer primary key, note text)",
                copy("randomblob(16)", "randomblob(32)")
            ),
            Direct::Postgres(_) => format!(
                "insert into @proposals ({columns}) select {} from @proposals, generate_series(2, {rows}) as n;
                 insert into @events (proposal, event) select number, event from @proposals, @events
                     where number > 1 order by number, position;
                 set synchronous_commit = on;
                 create table @bare (id bigint generated always as identity primary key, note text)",
                copy("uuid_send(gen_random_uuid())", "sha256(uuid_send(gen_random_uuid()))")
            ),
        };
        direct.run(&script).await?;
        if matches!(direct, Direct::Postgres(_)) {
            direct.run("vacuum analyze").await?;
            direct.run("checkpoint").await?;
        }
        Ok(Self { desk, direct })
    }

    /// The mean time of a cycle, in microseconds.
    async fn cycles(&self, round: u32) -> Result<f64> {
        let started = Instant::now();
        for number in 0..CYCLES_PER_ROUND {
            ensure!(self.desk.cycle(&format!("order-{round}-{number}")).await.is_ok(), "a cycle failed");
        }
        Ok(per_cycle(started))
    }

    /// The mean time of a cycle's number of prepared one-row inserts, each committed, in microseconds.
    async fn bare_commits(&mut self) -> Result<f64> {
        let started = Instant::now();
        for _ in 0..CYCLES_PER_ROUND * COMMITS_PER_CYCLE {
            match &mut self.direct {
                Direct::Sqlite(connection) => {
                    let insert = sqlx::query("insert into contract_runtime_bare (note) values ($1)");
                    insert.bind("bare").execute(connection).await?;
                }
                Direct::Postgres(connection) => {
                    let insert = sqlx::query("insert into contract_runtime.bare (note) values ($1)");
                    insert.bind("bare").execute(connection).await?;
                }
            }
        }
        Ok(per_cycle(started))
    }
}

fn per_cycle(started: Instant) -> f64 {
    started.elapsed().as_secs_f64() * 1e6 / f64::from(CYCLES_PER_ROUND)
}

pub async fn run(small: &str, large: &str, rows: u32) -> Result<()> {
    let (large, mut small) = (Subject::fill(large, rows).await?, Subject::fill(small, SMALL_ROWS).await?);

    let mut rounds = Vec::new();
    for round in 0..ROUNDS {
        rounds.push([small.bare_commits().await?, small.cycles(round).await?, large.cycles(round).await?]);
    }
    let report = |name: &str, figure: fn([f64; 3]) -> f64| report(name, rounds.iter().copied().map(figure));
    println!(
        "medians of {ROUNDS} interleaved rounds of {CYCLES_PER_ROUND} cycles; a cycle is 4 reads and 4 commits"
    );
    report("4 bare commits, µs", |[bare, ..]| bare);
    report(&format!("a cycle after {SMALL_ROWS} finished rows, µs"), |[_, small, _]| small);
    report(&format!("a cycle after {rows} finished rows, µs"), |[.., large]| large);
    report("cycle / 8 bare commits (one per statement)", |[bare, small, _]| small / (2.0 * bare));
    report("cycle / 4 bare commits (one per commit)", |[bare, small, _]| small / bare);
    report("large / small", |[_, small, large]| large / small);
    Ok(())
}
