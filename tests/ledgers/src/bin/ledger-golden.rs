//! Fills the empty ledger at a URL with the rows of a format, and prints the facts about them. See `golden/make`.

use std::{env, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use contract_runtime::ProposalState::{self, Approved, Denied, Expired, Pending, Revoked, Running};
use ledger_tests::{
    Session,
    golden::{AGES, Facts, call, open},
    golden_rules, manager,
};
use tokio::time::timeout;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let url = env::args().nth(1).context("usage: ledger-golden URL [FORMAT]")?;
    let rows = match env::args().nth(2).as_deref() {
        None | Some("1") => every_state(url).await?,
        Some("2") => golden_rules::fill(&url).await?,
        Some(format) => bail!("there are no rows for format {format}"),
    };
    println!("{}", serde_json::to_string_pretty(&rows)?);
    Ok(())
}

async fn every_state(url: String) -> Result<Vec<Facts>> {
    let (session, manager, mut rows) = (Session::default(), manager(), Vec::new());
    for &state in ProposalState::ALL {
        let (toolbox, approver) = open(&url, if state == Expired { Duration::ZERO } else { AGES }).await?;
        let outcome = toolbox.dispatch(&session, &call(state)).await;
        let (id, digest) = outcome.proposal().map(|new| (new.id(), new.digest())).context("no proposal")?;
        let token = match state {
            Pending | Expired => None,
            Denied => approver.deny(id, digest, &manager, "Too much.").await.map(|_| None)?,
            _ => Some(approver.approve(id, digest, &manager).await?.expose().to_owned()),
        };
        match state {
            Pending | Expired | Denied | Approved => {}
            Revoked => drop(approver.revoke(id, &manager, "On second thoughts, no.").await?),
            Running => drop(timeout(Duration::from_secs(5), toolbox.resume(&session, id)).await),
            _ => drop(toolbox.resume(&session, id).await),
        }
        let proposal = approver.get(id, &manager).await?;
        ensure!(proposal.state() == state, "the row for {state} is {}", proposal.state());
        rows.push(Facts::of(&proposal, &approver, token).await?);
    }
    Ok(rows)
}
