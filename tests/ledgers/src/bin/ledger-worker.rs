//! One of the processes that share a ledger. It answers each [`Request`] on its input with a line of JSON.

use std::time::Duration;

use anyhow::{Result, bail};
use contract_runtime::Approvals;
use ledger_tests::{Desk, Request};
use serde_json::{Value, json};
use tokio::io::{self, AsyncBufReadExt, BufReader};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (mut requests, mut desk) = (BufReader::new(io::stdin()).lines(), None);
    while let Some(line) = requests.next_line().await? {
        let answer = match (serde_json::from_str(&line)?, &mut desk) {
            (Request::Open { url, effects }, desk) => {
                let settings = Approvals::builder().grace(Duration::ZERO).max_open_proposals(100_000);
                *desk = Some(Desk::open_with(settings, &url, Some(effects)).await?);
                Value::Null
            }
            (_, None) => bail!("no ledger is open"),
            (Request::Execute { order, token, stop_at }, Some(desk)) => {
                desk.session.stop_at = stop_at;
                json!(desk.execute(&order, &token.parse()?).await.code())
            }
            (Request::Cycle { order }, Some(desk)) => json!(desk.cycle(&order).await),
            (Request::Settle, Some(desk)) => {
                desk.approvals.wait_for_writes().await;
                Value::Null
            }
        };
        println!("{answer}");
    }
    Ok(())
}
