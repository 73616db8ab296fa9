//! A desk that knows only plain approvals. It answers each request on its input with a line of JSON.
//!
//! tests/interop/ledgers/first-release.sh builds it against the first release, so it uses nothing newer.

use anyhow::{Result, bail};
use ledger_tests::{Desk, manager};
use serde_json::json;
use tokio::io::{self, AsyncBufReadExt, BufReader};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let (mut requests, mut desk) = (BufReader::new(io::stdin()).lines(), None);
    while let Some(line) = requests.next_line().await? {
        let (verb, first, second): (String, String, String) = serde_json::from_str(&line)?;
        let answer = match (verb.as_str(), &mut desk) {
            ("open", desk) => {
                *desk = Some(Desk::open(&first, Some(serde_json::from_value(json!(second))?)).await?);
                "ok".to_owned()
            }
            ("cycle", Some(desk)) => desk.cycle(&first).await.code.unwrap_or_else(|| "stopped".to_owned()),
            ("approve", Some(desk)) => {
                match desk.approver.approve(first.parse()?, second.parse()?, &manager()).await {
                    Ok(_) => "ok".to_owned(),
                    Err(error) => format!("{:#}", anyhow::Error::from(error)),
                }
            }
            ("resume", Some(desk)) => {
                desk.toolbox.resume(&desk.session, first.parse()?).await.code().to_owned()
            }
            ("execute", Some(desk)) => desk.execute(&first, &second.parse()?).await.code().to_owned(),
            _ => bail!("unknown request, or no ledger is open"),
        };
        println!("{}", json!(answer));
    }
    Ok(())
}
