//! Ledgers with rows of format 2 must open, verify and run for ever.

use std::time::Duration;

use anyhow::{Context, Result};
use contract_runtime::{
    ApprovalError, Principal,
    approval::{Notice, Query},
};
use ledger_tests::{
    Database,
    golden::Facts,
    golden_rules::{LISTENER, open},
    manager, on_both,
};
use tokio::{sync::mpsc, time::timeout};

use crate::golden::restore_format;

on_both!(format_2_reads_as_it_was_written, format_2_can_be_finished);

async fn format_2_reads_as_it_was_written(database: Database) -> Result<()> {
    let rows = restore_format(&database, 2).await?;
    let office = open(&database.url, None).await?;
    let page = office.approver.list(Query::all().most_urgent_first(), &manager()).await?;
    assert_eq!((rows.len(), page.proposals().len()), (7, 7));
    let mut unheard = Vec::new();
    for (facts, proposal) in rows.iter().zip(page.proposals()) {
        assert!(proposal.is_verified(), "{}", proposal.target());
        assert_eq!(&Facts::of(proposal, &office.approver, None).await?, facts);
        unheard.extend((1..=facts.trail.len()).map(|number| format!("{}-{number}", facts.id)));
    }
    assert_eq!(office.left().await?, [1500 - 40, 3000 - 40 - 150]);
    let grants = office.approver.grants(&manager()).await?;
    assert_eq!(
        grants.iter().map(|grant| (grant.is_live(), grant.uses_left())).collect::<Vec<_>>(),
        [(true, 1)]
    );

    let (sender, mut heard) = mpsc::unbounded_channel();
    let listener = move |notice: Notice| {
        let sent = sender.send(notice.id());
        async move { Ok(sent?) }
    };
    office.approver.approvals().listen(LISTENER, listener).await?;
    while !unheard.is_empty() {
        let id = timeout(Duration::from_mins(2), heard.recv()).await?.context("the listener has gone")?;
        unheard.retain(|other| *other != id);
    }
    Ok(())
}

async fn format_2_can_be_finished(database: Database) -> Result<()> {
    let rows = restore_format(&database, 2).await?;
    let (office, manager) = (open(&database.url, Some(database.effects())).await?, manager());
    let [allowed, _, voted, amended, successor, granted, _] = rows.as_slice() else { panic!("{rows:?}") };

    let again = office.approver.approve(voted.id, voted.digest, &manager).await;
    assert!(matches!(again, Err(ApprovalError::Waiting { agreed: 1, .. })), "{again:?}");
    office.approver.approve(voted.id, voted.digest, &Principal::new("second").in_tenant("acme")).await?;
    office.approver.approve(successor.id, successor.digest, &manager).await?;
    for facts in [allowed, voted, amended, granted, voted, successor, granted] {
        assert_eq!(office.toolbox.resume(&office.session, facts.id).await.code(), "ok", "{facts:?}");
    }
    assert!(office.refund("the grant's last use", 101).await.is_ok());
    assert_eq!(office.refund("past the grant", 101).await.code(), "approval_required");

    assert_eq!(database.effects().all()?, ["one vote of two", "amended", "granted", "the grant's last use"]);
    assert_eq!(office.left().await?, [1500 - 40, 3000 - 190 - 500 - 350 - 200 - 101]);
    Ok(())
}
