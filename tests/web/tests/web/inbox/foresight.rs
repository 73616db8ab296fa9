//! A page says what will really happen, and offers no button that cannot work.

use std::time::Duration;

use contract_runtime::{
    Approvals, Controls, Keys, Proposal, ProposalState, ToolError,
    approval::{FourEyes, Review},
};
use serde_json::json;

use super::office::{Office, bare_inbox, path};
use crate::rig::person;

async fn assert_will_not_run(office: &Office, proposal: &Proposal, code: &str, words: &str) {
    let page = office.page("maria", proposal).await;
    page.says("It will not run")
        .says(words)
        .lacks(r#"value="approve""#)
        .lacks("runs once")
        .lacks("runs at once");
    assert_eq!(office.get("maria", &path(proposal)).await.json()["obstacle"]["code"], code);
}

#[tokio::test]
async fn what_the_tool_would_now_refuse_is_said_before_and_after_the_decision() {
    for (condition, code, words) in [
        ("order-1.frozen", "invalid", "this order is frozen."),
        ("order-1.foreign", "not_authorized", "may no longer do this"),
        ("order-1.euros", "preview_changed", "It would now be: Refund €50.00"),
    ] {
        let office = Office::new();
        let refund = office.refund("order-1", 5000).await;
        for state in [ProposalState::Pending, ProposalState::Approved] {
            office.set(condition, true);
            assert_will_not_run(&office, &refund, code, words).await;
            assert_eq!(office.state(&refund).await, state, "looking changes nothing");
            office.set(condition, false);
            assert_eq!(office.act("maria", &refund, "approve").await.status, 200);
        }
    }
}

#[tokio::test]
async fn the_ledger_alone_foresees_a_ceiling_and_an_identical_write() {
    let mut office = Office::running();
    let (first, second) = (office.refund("order-1", 50_000).await, office.refund("order-2", 40_000).await);
    let third = office.refund("order-3", 30_000).await;
    let twin = office.ask("bo", "refund", json!({"order_id": "order-1", "cents": 50_000})).await;
    office.act("maria", &first, "approve").await;
    office
        .page("maria", &second)
        .await
        .says("50,000 of 100,000 left, counted over 1 day. This would spend 40,000.");
    office.act("maria", &second, "approve").await;

    office.inbox = bare_inbox(office.approver.clone());
    assert_will_not_run(&office, &third, "over_ceiling", "only 10,000 is left of the 100,000").await;
    assert_will_not_run(&office, &twin, "overtaken", "an identical write has succeeded").await;
    assert_eq!(office.actions("maria", &third).await, json!(["deny"]));
}

#[tokio::test]
async fn a_fenced_write_says_so_and_can_be_started_once_its_target_is_free() {
    let office = Office::running();
    let (first, second) = (office.refund("order-1", 5000).await, office.refund("order-1", 3000).await);
    office.set("order-1.flaky", true);
    office.act("maria", &first, "approve").await;
    office.set("order-1.flaky", false);

    office
        .page("maria", &second)
        .await
        .says("It cannot start until someone has checked")
        .says(&path(&first))
        .lacks("at once");
    let page = office.press("maria", &second, &[("action", "approve")]).await;
    page.says("did not start: an earlier write on the same target must be checked first")
        .lacks("Start it now");

    office.act("maria", &first, "succeeded").await;
    office.page("maria", &second).await.says("Start it now");
    office.press("maria", &second, &[("action", "approve")]).await.says("It happened");
    assert_eq!(office.paid(), ["order-1 5000", "order-1 3000"]);
}

#[tokio::test]
async fn the_short_life_of_an_approval_is_said_beforehand_and_its_end_is_explained() {
    let office = Office::new();
    let (approved, ignored) = (office.refund("order-1", 5000).await, office.refund("order-2", 5000).await);
    office.clock.advance(Duration::from_secs(30));
    office
        .page("maria", &approved)
        .await
        .says("23 hours 59 minutes to decide")
        .says("must be within 10 minutes");
    office.act("maria", &approved, "approve").await;

    office.clock.advance(Duration::from_hours(24));
    office
        .page("maria", &approved)
        .await
        .says("approved by maria, but was not started before that approval ran out");
    office.page("maria", &ignored).await.says("Nobody decided in time").lacks("<form");
}

#[tokio::test]
async fn an_earlier_denial_of_the_same_request_is_shown_with_its_reason() {
    let office = Office::new();
    let first = office.refund("order-1", 5000).await;
    office.press("omar", &first, &[("action", "deny"), ("note", "Outside the return period")]).await;
    office.clock.advance(Duration::from_mins(12));

    let page = office.page("maria", &office.refund("order-1", 5000).await).await;
    page.says("The same request</a> was refused before. Denied by omar, 12 minutes ago")
        .says("Outside the return period");
    let reworded = office.page("maria", &office.refund("order-1", 4999).await).await;
    reworded
        .says("A request on the same target</a> was refused before")
        .says("Also on this target")
        .says("Outside the return period");
}

#[tokio::test]
async fn it_says_why_it_asks_and_what_the_model_had_read() {
    let office = Office::new();
    for (order, cents, controls, words) in [
        (
            "a",
            500,
            Controls::new().untrusted_from("read_ticket"),
            ["so nothing runs unasked", "text from read_ticket"],
        ),
        ("b", 5000, Controls::new().trusted_history(), ["The rule for this write", "no text from outsiders"]),
        ("c", 500, Controls::new(), ["10,000 of 10,000 left", "It is not known what the model had read"]),
    ] {
        let outcome =
            office.call("ada", "refund", json!({"order_id": order, "cents": cents}), controls).await;
        office.page("maria", outcome.proposal().unwrap()).await.says(words[0]).says(words[1]);
    }
}

#[tokio::test]
async fn a_policy_takes_its_buttons_away_and_still_guards_the_post() {
    let office = Office::with(Approvals::builder().policy(FourEyes), Ok);
    let refund = office.refund("order-1", 5000).await;
    assert_eq!(office.actions("maria", &refund).await, json!(["approve", "deny", "grant", "amend"]));
    assert_eq!(office.actions("ada", &refund).await, json!(["deny"]));
    office
        .page("ada", &refund)
        .await
        .says("You may not decide this: this needs someone other")
        .lacks(r#"value="approve""#);

    let refused = office.act("ada", &refund, "approve").await;
    assert_eq!((refused.status, &refused.json()["error"]), (403, &json!("refused")));
}

#[tokio::test]
async fn a_hidden_proposal_shows_nowhere() {
    let hide = |review: &Review| match review.proposal().principal().id() {
        "vip" if review.actor().id() == "maria" => Err(ToolError::new("private")),
        _ => Ok(()),
    };
    let office =
        Office::with(Approvals::builder().view_policy(hide), contract_runtime::inbox::Inbox::run_on_approval);
    let hidden = office.ask("vip", "refund", json!({"order_id": "order-1", "cents": 7777})).await;
    let shown = office.refund("order-1", 5000).await;
    office.set("order-1.flaky", true);
    office.act("omar", &hidden, "approve").await;

    let id = hidden.id().to_string();
    office.page("maria", &shown).await.says("It cannot start").lacks(&id).lacks("77.77");
    office.list("tab=all").await.lacks(&id).lacks("may or may not");
    office.list(&format!("q={id}")).await.lacks("77.77");
    assert_eq!(office.page("maria", &hidden).await.status, 404);
}

#[tokio::test]
async fn an_unverified_proposal_can_only_be_denied() {
    let mut office = Office::new();
    let refund = office.refund("order-1", 5000).await;
    let (_, approver) =
        Approvals::builder().build(office.ledger.clone(), Keys::new("other", [2; 32]).unwrap());
    office.inbox = bare_inbox(approver.clone());

    office.list("").await.says("Cannot be verified");
    office
        .page("maria", &refund)
        .await
        .says("cannot be verified")
        .lacks(r#"value="approve""#)
        .lacks(r#"value="grant""#);
    assert_eq!(office.act("maria", &refund, "approve").await.json()["error"], "unverified");
    office.press("maria", &refund, &[("action", "deny")]).await;
    assert_eq!(approver.get(refund.id(), &person("maria")).await.unwrap().state(), ProposalState::Denied);
}

#[tokio::test]
async fn a_finding_that_the_tool_has_confirmed_late_cannot_be_corrected() {
    let office = Office::new();
    let (refund, ada) = (office.refund("order-1", 5000).await, office.session("ada"));
    office.act("maria", &refund, "approve").await;
    office.set("order-1.slow", true);
    let find_it_done = async {
        while office.state(&refund).await != ProposalState::Running {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        office.clock.advance(Duration::from_hours(24));
        assert_eq!(
            office.act("maria", &refund, "succeeded").await.json()["actions"],
            json!(["correct_to_not_applied"])
        );
        office.set("order-1.slow", false);
    };
    let _ = tokio::join!(office.toolbox.resume(&ada, refund.id()), find_it_done);

    office.page("maria", &refund).await.says("The tool reported late").lacks("Correct the finding");
    assert_eq!(office.actions("maria", &refund).await, json!([]));
}
