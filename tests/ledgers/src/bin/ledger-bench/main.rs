//! What pages, allowed writes, waiting and the cycle of a write cost, against the size of the ledger.
//!
//! ```sh
//! cargo run --release -p ledger-tests --bin ledger-bench -- SMALL_URL LARGE_URL [LARGE_ROWS]
//! ```
//!
//! Both URLs name empty databases, which it fills. tests/interop/ledgers/bench runs it on both engines.

mod allowed;
mod cycle;
mod pages;
mod support;
mod waiting;

use std::env;

use anyhow::{Result, bail, ensure};
use ledger_tests::{Desk, Direct};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let (small, large, rows) = match arguments.as_slice() {
        [verb, url, id] if verb == waiting::DECIDE => return waiting::decide(url, id.parse()?).await,
        [small, large] => (small, large, 1_000_000),
        [small, large, rows] => (small, large, rows.parse()?),
        _ => bail!("usage: ledger-bench SMALL_URL LARGE_URL [LARGE_ROWS]"),
    };
    for url in [small, large] {
        Desk::open(url, None).await?;
        let count = Direct::to(url).await?.run("select count(*) from @proposals").await?;
        ensure!(count == ["0"], "a ledger is not empty");
    }
    pages::run(small, large).await?;
    allowed::run(small, large).await?;
    waiting::run(small).await?;
    for url in [small, large] {
        support::empty(url).await?;
    }
    cycle::run(small, large, rows).await
}
