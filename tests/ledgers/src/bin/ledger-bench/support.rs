use std::time::Instant;

use anyhow::Result;
use ledger_tests::Direct;

/// Deletes all rows, and gives the connection that did it.
pub async fn empty(url: &str) -> Result<Direct> {
    let mut direct = Direct::to(url).await?;
    let sql = match direct {
        Direct::Sqlite(_) => "pragma cache_size = -500000; delete from @proposals; delete from @spends",
        Direct::Postgres(_) => "truncate @proposals, @events, @spends restart identity",
    };
    direct.run(sql).await?;
    Ok(direct)
}

/// Does the upkeep that a database would have done while it grew.
pub async fn tidy(direct: &mut Direct) -> Result<()> {
    let sql = match direct {
        Direct::Sqlite(_) => "pragma wal_checkpoint(truncate)",
        Direct::Postgres(_) => "vacuum analyze",
    };
    direct.run(sql).await.map(drop)
}

/// The start of a statement in which the table `copies` counts `n` from 1.
pub fn copies(count: u32) -> String {
    format!(
        "with recursive copies (n) as (select cast(1 as bigint) union all select n + 1 from copies where n < {count})"
    )
}

pub async fn micros(work: impl Future<Output = Result<()>>) -> Result<f64> {
    let started = Instant::now();
    work.await?;
    Ok(started.elapsed().as_secs_f64() * 1e6)
}

pub fn report(name: &str, figures: impl Iterator<Item = f64>) {
    let mut figures: Vec<_> = figures.collect();
    figures.sort_by(f64::total_cmp);
    let [low, median, high] = [1, 2, 3].map(|quarter| figures[figures.len() * quarter / 4]);
    println!("{name:<60}{median:>10.2}   (quartiles {low:.2} and {high:.2})");
}
