//! Each thing that an approver can do.

use std::time::Duration;

use contract_runtime::{
    Approvals, Controls, ProposalState, ToolError,
    approval::{Action, Review},
    inbox::Inbox,
};
use serde_json::json;

use super::office::{Office, filled, path};

#[tokio::test]
async fn an_approval_keeps_its_note_and_runs_nothing_unless_that_was_asked_for() {
    let office = Office::new();
    let refund = office.refund("order-1", 5000).await;
    let page =
        office.press("maria", &refund, &[("action", "approve"), ("note", "Checked\r\nthe photo")]).await;
    page.says("It was approved by maria, and has not started").says("Checked\nthe photo").lacks(r"\r");
    page.says("It runs once, when the client makes the same call again. If it has not started in 10 minutes");
    assert!(office.paid().is_empty());

    office
        .press("omar", &refund, &[("action", "revoke"), ("note", "Wrong order")])
        .await
        .says("taken back by omar");
    assert!(
        office.toolbox.resume(&office.session("ada"), refund.id()).await.model_text().contains("Wrong order")
    );
}

#[tokio::test]
async fn run_on_approval_pays_once_and_shows_every_digit_of_the_result() {
    let office = Office::running();
    let refund = office.refund("order-1", 5000).await;
    let form = filled(office.page("maria", &refund).await.says("it runs at once"), &[("action", "approve")]);
    for _ in 0..2 {
        let page = office.browse("maria", &path(&refund), Some(&form)).await;
        page.says("It happened, once, after maria approved it")
            .says("18446744073709551615")
            .lacks(r#"role="alert""#);
    }
    office.get("maria", &path(&refund)).await.says(r#""receipt":18446744073709551615"#);

    let again =
        office.call("ada", "refund", json!({"order_id": "order-1", "cents": 5000}), Controls::new()).await;
    assert!(again.is_ok() && again.is_replay(), "{again:?}");
    assert_eq!(office.paid(), ["order-1 5000"]);
}

#[tokio::test]
async fn only_the_chosen_proposals_run_on_approval() {
    let office =
        Office::with(Approvals::builder(), |inbox| inbox.run_on_approval_if(|it| it.target() == "order-2"));
    for order in ["order-1", "order-2"] {
        office.act("maria", &office.refund(order, 5000).await, "approve").await;
    }
    assert_eq!(office.paid(), ["order-2 5000"]);
}

#[tokio::test]
async fn a_write_goes_on_when_its_approver_has_gone() {
    let office = Office::running();
    let refund = office.refund("order-1", 5000).await;
    office.set("order-1.slow", true);
    let until = async |state| {
        while office.state(&refund).await != state {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::select! {
        _ = office.act("maria", &refund, "approve") => panic!("the write has not ended"),
        () = until(ProposalState::Running) => {}
    }
    office.page("maria", &refund).await.says("It can no longer be stopped");
    office.set("order-1.slow", false);
    until(ProposalState::Succeeded).await;
    assert_eq!(office.paid(), ["order-1 5000"]);
}

#[tokio::test]
async fn nothing_is_promised_for_an_asker_without_a_context() {
    let office = Office::running();
    let refund = office.ask("gone", "refund", json!({"order_id": "order-1", "cents": 5000})).await;
    office
        .page("maria", &refund)
        .await
        .says("It could not be checked")
        .lacks("at once")
        .lacks("Change the arguments");
    let page = office.press("maria", &refund, &[("action", "approve")]).await;
    page.says("It is approved, but did not start").lacks("Start it now");
    assert!(office.paid().is_empty());
}

#[tokio::test]
async fn two_people_see_who_has_agreed_and_the_second_starts_it() {
    let office = Office::running();
    let refund = office.refund("order-1", 60_000).await;
    office.page("maria", &refund).await.says("nothing runs until 1 other person has approved too");
    office.page("ada", &refund).await.says("your own approval would not count").lacks(r#"value="approve""#);

    let page = office.press("maria", &refund, &[("action", "approve")]).await;
    page.says("Your approval is recorded").lacks(r#"value="approve""#).lacks(r#"value="grant""#);
    office.list("").await.says("1 of 2 approvals").says("You approved");
    assert!(office.paid().is_empty());

    office.page("omar", &refund).await.says("1 of the 2 people needed: <bdi>maria").says("it runs at once");
    office.press("omar", &refund, &[("action", "approve")]).await;
    assert_eq!(office.paid(), ["order-1 60000"]);
}

#[tokio::test]
async fn an_amendment_is_reviewed_before_it_runs() {
    let office = Office::running();
    let refund = office.refund("order-1", 5000).await;
    let address = format!("{}/amend", path(&refund));
    let form = office.browse("maria", &address, None).await;
    let amend = async |cents| {
        let fields = [("action", "amend"), ("argument.0", cents), ("argument.1", "order-1")];
        office.browse("maria", &address, Some(&filled(&form, &fields))).await
    };
    amend("3,000").await.says("The value of cents cannot be read").says("3,000</textarea>");
    amend("0").await.says("The new arguments cannot be used: cents:");
    amend("200000").await.says("over a limit that no approval can lift").lacks("Repeating the same call");
    amend("5000").await.says("the same as the old");
    for _click in 0..2 {
        amend(" 3000\r\n")
            .await
            .says("Refund $30.00")
            .says("cents from 5000 to 3000")
            .lacks(r#"role="alert""#);
    }
    let late = amend("2500").await;
    late.says("came too late")
        .says("Go to the new request")
        .says("cents: 2500")
        .lacks("order_id: order-1</bdi>");
    assert!(office.paid().is_empty());

    let new = office.get("maria", "/inbox/").await.json()["proposals"][0].take();
    let approval = json!({"action": "approve", "digest": new["digest"]});
    office.post("maria", &format!("/inbox/proposals/{}", new["id"].as_str().unwrap()), approval).await;
    assert_eq!(office.paid(), ["order-1 3000"]);
}

#[tokio::test]
async fn amending_one_argument_leaves_the_others_exactly_as_they_were() {
    let office = Office::new();
    for text in ["\nfirst\nsecond", "a\r\nb\u{202e}\0", "back\\slash", "last\n", "\"quoted\" 12"] {
        let message =
            office.ask("ada", "send_message", json!({"to": "bo", "text": text, "copies": [u64::MAX]})).await;
        let address = format!("{}/amend", path(&message));
        let page = office.browse("maria", &address, None).await;
        let shown = |field: &str| {
            let (_, rest) = page.text.split_once(&format!(r#"name="{field}""#)).unwrap();
            let value = rest.split_once(">\n").unwrap().1.split_once("</textarea>").unwrap().0;
            value.replace("&#34;", "\"").replace('\n', "\r\n")
        };
        let (copies, body) = (shown("argument.0"), shown("argument.1"));
        let fields =
            [("action", "amend"), ("argument.0", &copies), ("argument.1", &body), ("argument.2", "cy")];
        office.browse("maria", &address, Some(&filled(&page, &fields))).await.says("Write to cy");

        let maria = crate::rig::person("maria");
        let successor = office.approver.get(message.id(), &maria).await.unwrap().successor().unwrap();
        let arguments = office.approver.get(successor, &maria).await.unwrap().arguments().to_owned();
        assert_eq!(arguments, message.arguments().replace(r#""bo""#, r#""cy""#));
    }
}

#[tokio::test]
async fn json_amends_with_whole_arguments() {
    let office = Office::new();
    let refund = office.refund("order-1", 5000).await;
    let body = json!({"action": "amend", "digest": refund.digest(), "arguments": {"order_id": "order-2", "cents": 7}});
    let new = office.post("maria", &path(&refund), body).await.json();
    assert_eq!(new["proposal"]["preview"]["summary"], "Refund $0.07 on order-2");
    assert_eq!(new["proposal"]["amendment"]["replaces"], json!(refund.id()));
}

#[tokio::test]
async fn a_grant_covers_the_next_ones_until_it_is_revoked() {
    let office = Office::running();
    let refund = office.refund("order-1", 5000).await;
    let grant = |uses| {
        [("action", "grant"), ("uses", uses), ("minutes", "60"), ("any_target", "on"), ("note", "Recall")]
    };
    office
        .press("maria", &refund, &grant("a few"))
        .await
        .says("whole number")
        .says(r#"value="a few""#)
        .says(" checked");
    office.press("maria", &refund, &grant("3")).await.says("It happened");

    let next = async |order: &str, controls| {
        office.call("ada", "refund", json!({"order_id": order, "cents": 4000}), controls).await
    };
    assert!(next("order-2", Controls::new().trusted_history()).await.is_ok());
    assert_eq!(next("order-3", Controls::new()).await.code(), "approval_required");
    office.list("tab=all").await.says("Needed no approval");

    let grants = office.browse("omar", "/inbox/grants", None).await;
    grants.says("In force").says("2 of 3").says("any target").says("Recall");
    let form = filled(&grants, &[("action", "revoke"), ("note", "Recall over")]);
    office
        .browse("omar", &format!("/inbox/grants/{}", refund.id()), Some(&form))
        .await
        .says("Revoked by")
        .says("Recall over");
    assert_eq!(office.get("omar", "/inbox/grants").await.json()["grants"][0]["live"], false);
    assert_eq!(next("order-4", Controls::new().trusted_history()).await.code(), "approval_required");
}

#[tokio::test]
async fn an_uncertain_write_gives_its_tools_advice_and_a_wrong_finding_is_corrected_on_the_record() {
    let office = Office::running();
    office.set("order-1.flaky", true);
    let refund = office.refund("order-1", 5000).await;
    let page = office.press("maria", &refund, &[("action", "approve")]).await;
    page.says("Look for order-1 in the bank").lacks("idempotency").lacks("hung up");

    let stale_form = filled(&page, &[("action", "succeeded"), ("note", "Seen it")]);
    office
        .press("maria", &refund, &[("action", "not_applied"), ("note", "Not in the list")])
        .await
        .says("according to maria");
    // Only someone who has seen the finding can overturn it.
    office.browse("maria", &path(&refund), Some(&stale_form)).await.says("came too late");
    assert_eq!(office.actions("omar", &refund).await, json!(["correct_to_succeeded"]));

    let page =
        office.press("omar", &refund, &[("action", "correct_to_succeeded"), ("note", "It came later")]).await;
    page.says("Found by maria not to have happened").says("Found by omar to have happened");
    assert_eq!(office.state(&refund).await, ProposalState::Succeeded);
}

#[tokio::test]
async fn a_second_click_on_a_grant_is_no_failure_but_other_terms_are() {
    for office in [Office::new(), Office::running()] {
        let refund = office.refund("order-1", 5000).await;
        let grant = async |name, uses: u32, minutes: u32| {
            let body =
                json!({"action": "grant", "digest": refund.digest(), "uses": uses, "minutes": minutes});
            office.post(name, &path(&refund), body).await.status
        };
        for (uses, minutes) in [(0, 60), (1001, 60), (3, 0), (3, 10_081)] {
            assert_eq!(grant("maria", uses, minutes).await, 400);
        }
        assert_eq!([grant("maria", 1000, 10_080).await, grant("maria", 1000, 10_080).await], [200, 200]);
        assert_eq!([grant("maria", 4, 10_080).await, grant("omar", 1000, 10_080).await], [409, 409]);
    }
}

#[tokio::test]
async fn grants_come_in_pages_and_only_someone_whom_the_policies_allow_is_offered_to_revoke() {
    let only_omar = |review: &Review| match (review.action(), review.actor().id()) {
        (Action::Revoke, "maria") => Err(ToolError::new("only omar revokes")),
        _ => Ok(()),
    };
    let office = Office::with(Approvals::builder().policy(only_omar), Ok);
    for order in 0..51 {
        let refund = office.refund(&order.to_string(), 5000).await;
        let body = json!({"action": "grant", "digest": refund.digest(), "uses": 1, "minutes": 1});
        office.post("maria", &path(&refund), body).await;
    }
    let first = office.get("maria", "/inbox/grants").await.json();
    assert_eq!(first["grants"].as_array().unwrap().len(), 50);
    assert_eq!([&first["next"], &first["revocable"]], [&json!(2), &json!([])]);
    let page = office.browse("maria", "/inbox/grants", None).await;
    page.says("/inbox/grants?page=2").lacks("End this grant");
    office.browse("omar", "/inbox/grants?page=2", None).await.says("End this grant").lacks("Next page");

    let last = office.get("omar", "/inbox/grants?page=2").await.json();
    let id = last["revocable"][0].as_str().unwrap();
    assert!(!first.to_string().contains(id));
    let address = format!("/inbox/grants/{id}");
    let form = filled(
        &office.page("maria", &office.refund("other", 5000).await).await,
        &[("action", "revoke"), ("grant", id), ("note", "Recall over")],
    );
    let form = form.replace("digest=", "unused=");
    office.browse("maria", &address, Some(&form)).await.says("only omar revokes").says("Recall over");
    assert_eq!(
        office.post("omar", &address, json!({"action": "revoke"})).await.json()["grant"]["live"],
        false
    );
}

#[tokio::test]
async fn a_stored_decision_is_never_reported_as_a_refusal() {
    let failures: [fn() -> ToolError; 2] =
        [|| ToolError::new("hidden"), || std::io::Error::other("down").into()];
    for failure in failures {
        let only_pending = move |review: &Review| match review.proposal().state() {
            ProposalState::Pending => Ok(()),
            _ => Err(failure()),
        };
        let office = Office::with(Approvals::builder().view_policy(only_pending), Inbox::run_on_approval);
        let (by_json, by_form) = (office.refund("order-1", 5000).await, office.refund("order-2", 5000).await);
        let answer = office.act("maria", &by_json, "approve").await;
        assert_eq!(
            (answer.says("decision is stored").status, &answer.json()["id"]),
            (200, &json!(by_json.id()))
        );
        office.press("maria", &by_form, &[("action", "approve")]).await.lacks("Nothing was changed");
        assert_eq!(office.paid(), ["order-1 5000", "order-2 5000"]);
    }
}
