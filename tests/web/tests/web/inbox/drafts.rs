//! When a decision is not taken, what was typed survives and a reload only reads.

use contract_runtime::{
    Approvals, ProposalState, ToolError,
    approval::{Action, Review},
    inbox::Inbox,
};

use super::office::{Office, filled, path};

/// One that a cookie can carry, and one that it cannot.
fn notes() -> [String; 2] {
    ["The photo shows damage".into(), "損".repeat(1000)]
}

#[tokio::test]
async fn the_loser_of_a_race_learns_who_decided_what_and_what_is_left_to_do() {
    for note in notes() {
        let office = Office::new();
        let refund = office.refund("order-1", 5000).await;
        let form = filled(&office.page("maria", &refund).await, &[("action", "deny"), ("note", &note)]);
        office.act("omar", &refund, "approve").await;

        let page = office.browse("maria", &path(&refund), Some(&form)).await;
        page.says("It was approved by omar").says("You can still take the approval back");
        page.says("<details open>").says(&format!("{note}</textarea>"));
    }
}

#[tokio::test]
async fn a_note_is_shown_even_when_nothing_is_left_to_do() {
    let office = Office::running();
    for (order, first, words) in
        [("a", "deny", "It was denied by omar"), ("b", "approve", "had already been decided")]
    {
        let refund = office.refund(order, 5000).await;
        let form =
            filled(&office.page("maria", &refund).await, &[("action", "approve"), ("note", "Looks right")]);
        office.act("omar", &refund, first).await;
        office.browse("maria", &path(&refund), Some(&form)).await.says(words).says("Looks right");
        office.page("maria", &refund).await.lacks("Looks right");
    }
}

#[tokio::test]
async fn a_second_approver_is_told_that_another_was_first() {
    let office = Office::new();
    let refund = office.refund("order-1", 5000).await;
    let form = filled(&office.page("maria", &refund).await, &[("action", "approve")]);
    office.act("omar", &refund, "approve").await;
    office
        .browse("maria", &path(&refund), Some(&form))
        .await
        .says("already been approved by omar")
        .says("Approved by maria");
}

#[tokio::test]
async fn when_the_ledger_is_down_a_reload_decides_nothing() {
    for note in notes() {
        let office = Office::running();
        let refund = office.refund("order-1", 5000).await;
        let form = filled(&office.page("maria", &refund).await, &[("action", "approve"), ("note", &note)]);
        office.ledger.set_down(true);
        let was_redirected = office.browse_once("maria", &path(&refund), Some(&form)).await.status == 303;
        assert_eq!(was_redirected, note.len() < 100);
        let reload =
            async || office.browse("maria", &path(&refund), (!was_redirected).then_some(&form)).await;

        let page = reload().await;
        assert_eq!(page.says("may or may not have been stored").says(&note).lacks("hunter2").status, 503);
        office.ledger.set_down(false);
        let page = reload().await;
        page.says("It waits for a decision").says(&format!("{note}</textarea>"));
        assert_eq!(office.state(&refund).await, ProposalState::Pending);

        office
            .browse("maria", &path(&refund), Some(&filled(&page, &[("action", "approve"), ("note", &note)])))
            .await;
        assert_eq!(office.paid(), ["order-1 5000"]);
    }
}

#[tokio::test]
async fn signing_in_again_leads_back_to_the_note_for_its_author_alone() {
    for (returner, sees_it) in [("maria", true), ("omar", false)] {
        let office = Office::new();
        let refund = office.refund("order-1", 5000).await;
        let form =
            filled(&office.page("maria", &refund).await, &[("action", "approve"), ("note", "Half typed")]);
        let address = format!("{}?q=ada", path(&refund));

        let page = office.browse("", &address, Some(&form)).await;
        page.says("nothing was changed").lacks("order-1");
        page.says(&format!("/login?next=%2Finbox%2Fproposals%2F{}%3Fq%3Dada", refund.id()));
        assert_eq!(
            office.browse(returner, &address, None).await.text.contains("Half typed</textarea>"),
            sees_it
        );
        assert_eq!(office.state(&refund).await, ProposalState::Pending);
    }
}

#[tokio::test]
async fn a_note_is_shown_when_the_only_button_left_takes_none() {
    let no_revoking = |review: &Review| match review.action() {
        Action::Revoke => Err(ToolError::new("only the owner revokes")),
        _ => Ok(()),
    };
    let office = Office::with(Approvals::builder().policy(no_revoking), Inbox::run_on_approval);
    let refund = office.refund("order-1", 5000).await;
    let form = filled(&office.page("maria", &refund).await, &[("action", "deny"), ("note", "Looks wrong")]);
    office.approver.approve(refund.id(), refund.digest(), &crate::rig::person("omar")).await.unwrap();
    office.browse("maria", &path(&refund), Some(&form)).await.says("Start it now").says("Looks wrong");
}
