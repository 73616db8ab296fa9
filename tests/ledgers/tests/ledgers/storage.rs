use std::time::Duration;

use anyhow::Result;
use contract_runtime::{Approvals, Principal};
use ledger_tests::{Database, Desk, manager, on_both};

on_both!(any_text_comes_back_as_it_went_in, pruning_takes_the_audit_trail_with_it);

async fn any_text_comes_back_as_it_went_in(database: Database) -> Result<()> {
    let long = "é\0".repeat(40_000);
    for text in ["\0", "a\0b", "\\u0000 '\"; -- $1 ?", "\u{feff}\u{ffff}\u{10ffff}\r\n", "", &long] {
        let actor = Principal::new(text).in_tenant("acme");
        let note = &text[..text.floor_char_boundary(1000)];
        let (token, denied) = {
            let desk = Desk::open(&database.url, database.effects()).await?;
            let refused = desk.dispatch(text, 1).await.proposal().unwrap().clone();
            desk.approver.deny(refused.id(), refused.digest(), &actor, note).await?;
            let proposal = desk.propose(text).await?;
            let token = desk.approver.approve(proposal.id(), proposal.digest(), &actor).await?;
            assert_eq!(desk.execute(text, &token).await.code(), "ok");
            (token, refused.id())
        };

        let desk = Desk::open(&database.url, database.effects()).await?;
        let proposal = desk.approver.get(token.proposal_id(), &manager()).await?;
        assert_eq!(
            (proposal.is_verified(), proposal.target(), proposal.approver()),
            (true, text, Some(&actor))
        );
        let result: String = serde_json::from_str(desk.execute(text, &token).await.model_text())?;
        assert_eq!(result, format!("500 cents on {text}"));
        let denial = desk.approver.audit(denied, &manager()).await?.pop().unwrap();
        assert_eq!((denial.actor(), denial.note().unwrap_or_default()), (Some(&actor), note));
        assert_eq!(database.effects().count(text)?, 1);
    }
    Ok(())
}

async fn pruning_takes_the_audit_trail_with_it(database: Database) -> Result<()> {
    let desk = Desk::open(&database.url, database.effects()).await?;
    desk.approved("open").await?;
    let spent = desk.approved("spent").await?;
    assert_eq!(desk.execute("spent", &spent).await.code(), "ok");

    let none = Duration::ZERO;
    let forgetful = Approvals::builder()
        .retention(none)
        .proposal_lifetime(none)
        .approval_lifetime(none)
        .denial_hold(none);
    assert_eq!(Desk::open_with(forgetful, &database.url, None).await?.approvals.prune().await?, 1);

    assert_eq!(database.run("select count(*) from @events").await?, ["2"]);
    assert_eq!(desk.execute("spent", &spent).await.code(), "approval_invalid");
    assert_eq!(desk.trail(desk.propose("new").await?.id()).await?, ["pending"]);
    Ok(())
}
