//! What a write costs that an allowance signs under a ceiling, against a cycle and against the spends in its window.

use std::time::Duration;

use anyhow::{Result, ensure};
use contract_runtime::{Approved, Call, Controls, Need, Quota, Toolbox, tool};
use ledger_tests::{Desk, Session};

use crate::support::{copies, empty, micros, report, tidy};

const ROUNDS: u32 = 41;
const WRITES_PER_ROUND: u32 = 10;

fn plenty() -> Quota {
    Quota::new("plenty", u64::MAX, Duration::from_hours(24))
}

/// Refund an order.
#[tool(
    write,
    preview = format!("Refund {cents} cents on {order}"),
    target = order,
    approval = Need::Allowance(plenty().spend(*cents)),
    quota = plenty().spend(*cents),
)]
async fn refund(_approved: &Approved, order: String, cents: u32) -> String {
    format!("{cents} cents on {order}")
}

struct Subject {
    desk: Desk,
    toolbox: Toolbox<Session>,
}

impl Subject {
    /// Makes one real write, and copies its spends into the moments before it.
    async fn fill(url: &str, spends: u32) -> Result<Self> {
        let (desk, mut direct) = (Desk::open(url, None).await?, empty(url).await?);
        let toolbox = Toolbox::builder().approvals(desk.approvals.clone()).tool::<refund>().build()?;
        let subject = Self { desk, toolbox };
        subject.write(&ledger_tests::call("model", 1)).await?;
        let id = if url.starts_with("sqlite:") { "randomblob(16)" } else { "uuid_send(gen_random_uuid())" };
        let sql = format!(
            "{} insert into @spends select name, at - n, position - n, {id}, high, low, total_high, total_low - n, \
             kept_until - n from @spends, copies",
            copies(spends - 1)
        );
        direct.run(&sql).await?;
        tidy(&mut direct).await?;
        let left = subject.desk.approvals.ceiling_left(&plenty(), &ledger_tests::manager()).await?;
        ensure!(left == u64::MAX - u64::from(spends), "the copies do not count");
        Ok(subject)
    }

    async fn write(&self, call: &Call) -> Result<()> {
        let controls = Controls::new().trusted_history();
        ensure!(
            self.toolbox.dispatch_or_resume(&self.desk.session, call, controls).await.is_ok(),
            "a write failed"
        );
        Ok(())
    }

    async fn writes(&self, round: u32) -> Result<()> {
        for number in 0..WRITES_PER_ROUND {
            self.write(&ledger_tests::call(&format!("allowed-{round}-{number}"), 1)).await?;
        }
        Ok(())
    }

    async fn cycles(&self, round: u32) -> Result<()> {
        for number in 0..WRITES_PER_ROUND {
            ensure!(self.desk.cycle(&format!("asked-{round}-{number}")).await.is_ok(), "a cycle failed");
        }
        Ok(())
    }
}

pub async fn run(small: &str, large: &str) -> Result<()> {
    let (small, large) = (Subject::fill(small, 100).await?, Subject::fill(large, 100_000).await?);
    let mut rounds = Vec::new();
    for round in 0..ROUNDS {
        let cycles = micros(small.cycles(round)).await?;
        large.cycles(round).await?;
        rounds.push([cycles, micros(small.writes(round)).await?, micros(large.writes(round)).await?]);
    }
    println!("allowed writes; medians of {ROUNDS} interleaved rounds of {WRITES_PER_ROUND}");
    report("an allowed write, µs", rounds.iter().map(|[_, small, _]| small / f64::from(WRITES_PER_ROUND)));
    report("allowed write / cycle", rounds.iter().map(|[cycles, small, _]| small / cycles));
    report("after 100,000 spends / after 100", rounds.iter().map(|[_, small, large]| large / small));
    Ok(())
}
