//! How the golden ledgers of format 2 were filled.

use anyhow::{Context, Result, ensure};
use contract_runtime::{
    ApprovalError, Approvals,
    approval::{GrantTerms, Query, ledger},
};

use crate::{
    desk::{Desk, Effects, manager},
    golden::{AGES, Facts},
    office::Office,
};

/// The listener that has heard nothing.
pub const LISTENER: &str = "golden";

/// Opens a ledger on which nothing lapses.
pub async fn open(url: &str, effects: Option<Effects>) -> Result<Office> {
    let settings = Approvals::builder().proposal_lifetime(AGES).approval_lifetime(AGES).denial_hold(AGES);
    Office::beside(&Desk::open_with(settings, url, effects).await?)
}

/// Makes the rows, and gives the facts about them, the oldest first.
pub async fn fill(url: &str) -> Result<Vec<Facts>> {
    ledger::open(url).await?.feed().context("no feed")?.subscribe(LISTENER).await?;
    let (office, manager) = (open(url, None).await?, manager());
    let Office { approver, toolbox, session } = &office;
    let propose =
        async |order, cents| office.refund(order, cents).await.proposal().cloned().context("no proposal");

    ensure!(office.refund("allowed", 40).await.is_ok());
    ensure!(office.refund("declined", 7).await.code() == "tool_failed");

    let voted = propose("one vote of two", 500).await?;
    let vote = approver.approve_with_note(voted.id(), voted.digest(), &manager, "Fine by me.").await;
    ensure!(matches!(vote, Err(ApprovalError::Waiting { .. })));

    let amended = propose("amended", 400).await?;
    toolbox
        .amend(session, amended.id(), amended.digest(), &manager, r#"{"order":"amended","cents":350}"#)
        .await?;

    let granted = propose("granted", 200).await?;
    approver.grant(granted.id(), granted.digest(), &manager, &GrantTerms::new(2, AGES).any_target()).await?;
    ensure!(office.refund("by the grant", 150).await.is_ok());

    let mut rows = Vec::new();
    for proposal in approver.list(Query::all().most_urgent_first(), &manager).await?.proposals() {
        rows.push(Facts::of(proposal, approver, None).await?);
    }
    Ok(rows)
}
