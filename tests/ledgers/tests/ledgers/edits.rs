use anyhow::Result;
use contract_runtime::{ApprovalError, ProposalId};
use ledger_tests::{Database, Desk, call, manager, on_both};

on_both!(
    a_pending_row_set_to_approved_does_not_run,
    a_row_with_edited_arguments_does_not_run,
    a_spent_row_set_back_to_approved_does_not_run_again,
    a_row_that_cannot_be_read_is_named_and_does_not_run,
);

/// Changes the row of a proposal behind the library's back.
async fn edit(database: &Database, id: ProposalId, assignments: &str) -> Result<()> {
    let id = if database.is_sqlite() { format!("x'{id}'") } else { format!("'\\x{id}'") };
    let sql = format!("update @proposals set {assignments} where id = {id} returning 1");
    assert_eq!(database.run(&sql).await?.len(), 1);
    Ok(())
}

async fn a_pending_row_set_to_approved_does_not_run(database: Database) -> Result<()> {
    let desk = Desk::open(&database.url, database.effects()).await?;
    desk.approved("genuine").await?;
    let copied = |column| format!("{column} = (select {column} from @proposals where number = 1)");
    let approved = "state = 'approved'";
    let borrowed = format!("{approved}, revision = 2, {}, {}", copied("progress"), copied("seal"));

    for (order, assignments) in [("bare", approved), ("with another's approval", &borrowed)] {
        let id = desk.propose(order).await?.id();
        edit(&database, id, assignments).await?;
        assert_eq!(desk.toolbox.resume(&desk.session, id).await.code(), "approval_invalid");
    }
    assert_eq!(database.effects().all()?, [""; 0]);
    Ok(())
}

async fn a_row_with_edited_arguments_does_not_run(database: Database) -> Result<()> {
    let desk = Desk::open(&database.url, database.effects()).await?;
    let raise = "arguments = replace(arguments, '500', '900')";

    let token = desk.approved("approved").await?;
    edit(&database, token.proposal_id(), raise).await?;
    for cents in [500, 900] {
        let outcome = desk.toolbox.execute(&desk.session, &call("approved", cents), &token).await;
        assert_eq!(outcome.code(), "approval_invalid");
    }
    assert_eq!(desk.toolbox.resume(&desk.session, token.proposal_id()).await.code(), "approval_invalid");

    let id = desk.propose("pending").await?.id();
    edit(&database, id, raise).await?;
    let shown = desk.approver.get(id, &manager()).await?;
    let approval = desk.approver.approve(id, shown.digest(), &manager()).await;
    assert!(matches!(approval, Err(ApprovalError::Unverified)), "{approval:?}");
    assert_eq!(database.effects().all()?, [""; 0]);
    Ok(())
}

async fn a_spent_row_set_back_to_approved_does_not_run_again(database: Database) -> Result<()> {
    let desk = Desk::open(&database.url, database.effects()).await?;
    let token = desk.approved("order").await?;
    assert_eq!(desk.execute("order", &token).await.code(), "ok");

    edit(&database, token.proposal_id(), "state = 'approved'").await?;
    assert_eq!(desk.execute("order", &token).await.code(), "approval_invalid");
    assert_eq!(database.effects().count("order")?, 1);
    Ok(())
}

async fn a_row_that_cannot_be_read_is_named_and_does_not_run(database: Database) -> Result<()> {
    let desk = Desk::open(&database.url, database.effects()).await?;
    for (column, value) in [("state", "'Approved'"), ("revision", "-1"), ("target", "substr(target, 2)")] {
        let token = desk.approved(column).await?;
        let id = token.proposal_id();
        edit(&database, id, &format!("{column} = {value}")).await?;

        assert_eq!(desk.execute(column, &token).await.code(), "unavailable");
        let error = format!("{:#}", desk.state(id).await.unwrap_err());
        assert!(error.contains(&format!("proposal {id} cannot be read: the column `{column}`")), "{error}");
    }
    assert!(desk.cycle("sound").await.is_ok());
    assert_eq!(database.effects().all()?, ["sound"]);
    Ok(())
}
