//! One of the processes that share a ledger. It answers each [`Request`] on its input with a line of JSON.

use std::{env, future, time::Duration};

use anyhow::{Result, bail};
use contract_runtime::{Approvals, approval::Notice};
use ledger_tests::{Desk, Request, office::Office};
use serde_json::{Value, json};
use tokio::io::{self, AsyncBufReadExt, BufReader};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (mut requests, mut desk) = (BufReader::new(io::stdin()).lines(), None);
    while let Some(line) = requests.next_line().await? {
        let answer = match (serde_json::from_str(&line)?, &mut desk) {
            (Request::Open { url, effects }, desk) => {
                let mut settings = Approvals::builder().grace(Duration::ZERO).max_open_proposals(100_000);
                if let Ok(seconds) = env::var("LEDGER_TIMEOUT") {
                    settings = settings.ledger_timeout(Duration::from_secs(seconds.parse()?));
                }
                *desk = Some(Desk::open_with(settings, &url, Some(effects)).await?);
                Value::Null
            }
            (_, None) => bail!("no ledger is open"),
            (Request::Execute { order, token, stop_at }, Some(desk)) => {
                desk.session.stop_at = stop_at;
                json!(desk.execute(&order, &token.parse()?).await.code())
            }
            (Request::Cycle { order }, Some(desk)) => json!(desk.cycle(&order).await),
            (Request::Refund { order, cents, stop_at }, Some(desk)) => {
                desk.session.stop_at = stop_at;
                json!(Office::beside(desk)?.see_through(&order, cents).await?.code())
            }
            (Request::Listen { heard, hangs }, Some(desk)) => {
                let listener = move |notice: Notice| {
                    let added = heard.add(&notice.id());
                    async move { if hangs { future::pending().await } else { Ok(added?) } }
                };
                desk.approvals.listen("test", listener).await?;
                Value::Null
            }
            (Request::Settle, Some(desk)) => {
                desk.approvals.wait_for_writes().await;
                Value::Null
            }
        };
        println!("{answer}");
    }
    Ok(())
}
