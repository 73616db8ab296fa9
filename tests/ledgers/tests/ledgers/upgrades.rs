//! From the first release's schema to today's, with its processes still running.

use anyhow::{Context, Result};
use contract_runtime::{
    ApprovalError, Principal, ProposalState,
    approval::{Notice, Query},
};
use ledger_tests::{Database, Desk, golden, manager, office::Office, on_both, setting};
use tokio::process::Command;

use crate::{
    golden::restore_format,
    notices::until_heard,
    worker::{Worker, open_all},
};

on_both!(several_processes_upgrade_at_once, later_additions_are_no_obstacle);

async fn several_processes_upgrade_at_once(database: Database) -> Result<()> {
    let rows = restore_format(&database, 1).await?;
    database.run("update @proposals set terms = '\"tool\":\"' where state = 'stale'").await?;
    open_all(&mut Worker::several(4)?, &database.url, &database.effects()).await?;
    assert_eq!(database.run("select version from @ledger; select additions from @ledger").await?, ["1", "1"]);

    let (_, approver) = golden::open(&database.url, golden::AGES).await?;
    assert_eq!(approver.count(Query::all().for_tool("transfer"), &manager()).await?, 9);
    let found = approver.list(Query::all().on_target("denied"), &manager()).await?;
    let denied = rows.iter().find(|facts| facts.state == ProposalState::Denied).context("no denied row")?;
    assert_eq!(found.proposals().iter().map(contract_runtime::Proposal::id).collect::<Vec<_>>(), [denied.id]);
    Ok(())
}

async fn later_additions_are_no_obstacle(database: Database) -> Result<()> {
    Desk::open(&database.url, None).await?;
    database.run("update @ledger set additions = 7").await?;
    assert!(Desk::open(&database.url, None).await?.cycle("order").await.is_ok());
    assert_eq!(database.run("select additions from @ledger").await?, ["7"]);
    Ok(())
}

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
async fn a_role_keeps_its_rights_and_gets_them_on_the_new_tables() -> Result<()> {
    let database = Database::postgres().await?;
    restore_format(&database, 1).await?;
    let role = &database.name;
    let grants = format!(
        "create role {role} login; grant usage on schema contract_runtime to {role};
         grant select on @ledger to {role};
         grant select, insert, update, delete on @proposals to {role};
         grant select, insert, delete on @events to {role};"
    );
    database.run(&grants).await?;
    Desk::open(&database.url, None).await?;

    let desk = Desk::open(&database.url.replace("//postgres@", &format!("//{role}@")), None).await?;
    desk.approvals.listen("test", |_: Notice| async { Ok(()) }).await?;
    let office = Office::beside(&desk)?;
    assert!(office.refund("order", 5).await.is_ok());
    assert_eq!(office.refund("declined", 5).await.code(), "tool_failed");
    assert_eq!(office.left().await?, [1495, 2995]);
    Ok(())
}

async fn first_release(database: &Database) -> Result<Worker> {
    let mut old = Worker::start(&mut Command::new(setting("CONTRACT_TEST_FIRST_RELEASE")?))?;
    old.ask::<String>(&("open", &database.url, database.effects())).await?;
    Ok(old)
}

async fn the_first_release_goes_on_beside_rules(database: Database) -> Result<()> {
    let mut old = first_release(&database).await?;
    assert_eq!(old.ask::<String>(&("cycle", "before", "")).await?, "ok");

    let (desk, heard) = (Desk::open(&database.url, database.effects()).await?, database.log("heard"));
    let log = heard.clone();
    let listener = move |notice: Notice| {
        let added = log.add(notice.state().as_str());
        async move { Ok(added?) }
    };
    desk.approvals.listen("test", listener).await?;
    assert_eq!(old.ask::<String>(&("cycle", "after", "")).await?, "ok");
    until_heard(&heard, &["pending", "approved", "running", "succeeded"].map(str::to_owned)).await?;
    assert_eq!(desk.approver.count(Query::all().on_target("after"), &manager()).await?, 1);
    let plain = desk.approved("plain").await?;
    assert_eq!(old.ask::<String>(&("execute", "plain", plain.expose())).await?, "ok");

    let office = Office::beside(&desk)?;
    let ruled = office.refund("two people", 500).await.proposal().context("no proposal")?.clone();
    let (id, digest) = (ruled.id(), ruled.digest());
    let refusal: String = old.ask(&("approve", id, digest)).await?;
    assert!(refusal.contains("format 2"), "{refusal}");
    assert_eq!(old.ask::<String>(&("cycle", "two people", "")).await?, "stopped");

    let first = desk.approver.approve(id, digest, &manager()).await;
    assert!(matches!(first, Err(ApprovalError::Waiting { agreed: 1, .. })), "{first:?}");
    let token = desk.approver.approve(id, digest, &Principal::new("second").in_tenant("acme")).await?;
    assert_eq!(old.ask::<String>(&("resume", id, "")).await?, "unavailable");
    assert_eq!(old.ask::<String>(&("execute", "two people", token.expose())).await?, "unavailable");
    assert_eq!(database.effects().count("two people")?, 0);
    assert!(office.toolbox.resume(&office.session, id).await.is_ok());

    // A rollback: the first release starts on the upgraded ledger.
    assert_eq!(first_release(&database).await?.ask::<String>(&("cycle", "rolled back", "")).await?, "ok");
    assert_eq!(database.effects().all()?, ["before", "after", "plain", "two people", "rolled back"]);
    Ok(())
}

#[tokio::test]
#[ignore = "needs a build of the first release: tests/interop/run ledgers"]
async fn the_first_release_goes_on_beside_rules_on_sqlite() -> Result<()> {
    the_first_release_goes_on_beside_rules(Database::sqlite()?).await
}

#[tokio::test]
#[ignore = "needs PostgreSQL and a build of the first release: tests/interop/run ledgers"]
async fn the_first_release_goes_on_beside_rules_on_postgres() -> Result<()> {
    the_first_release_goes_on_beside_rules(Database::postgres().await?).await
}
