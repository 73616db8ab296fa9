//! Answers to approval requests.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use contract_runtime::{
    Approvals, ProposalState, ToolError,
    approval::{Action, Query, Review},
};
use serde_json::{Value, json};
use web_tests::shop::Session;

use super::desk::{Desk, answer, chunks, kinds, only, text, user};
use crate::rig::person;

#[tokio::test]
async fn an_answer_passes_the_policies_and_asks_again_until_enough_people_have_agreed() {
    let desk = Desk::new();
    let asked = desk.ask_refund(60_000).await;
    assert_eq!(asked["approvalDescriptor"]["preview"]["summary"], "Refund $600.00 on order-1");
    for (decider, remark) in [("", "someone else"), ("ada", "someone other than"), ("maria", "1 of the 2")] {
        let said = desk.answer(decider, &asked, true).await;
        assert_eq!(kinds(&said), "start tool-approval-request finish");
        assert!(said[1]["approvalDescriptor"]["remark"].as_str().unwrap().contains(remark), "{said:?}");
    }
    assert!(desk.paid().is_empty());

    desk.post("ada", "omar", answer(&asked, true)).await.says(r#""output":{"receipt":18446744073709551615"#);
    assert_eq!(desk.paid(), ["order-1 60000"]);
    let listed = desk.approver.list(Query::all(), &person("maria")).await.unwrap();
    assert_eq!(listed.proposals()[0].references()["chat"], "chat-1");
}

#[tokio::test]
async fn a_no_never_starts_a_write_that_someone_else_has_approved() {
    let desk = Desk::new();
    let asked = desk.ask_refund(5000).await;
    desk.approve(&asked).await;

    let said = desk.answer("maria", &asked, false).await;
    only(&said, "tool-output-denied");
    assert!(text(&said).contains("took the approval back: Because") && desk.paid().is_empty());
}

#[tokio::test]
async fn an_answer_counts_only_in_the_chat_that_waits_for_it() {
    let desk = Desk::new();
    let asked = desk.ask_refund(5000).await;
    let said = chunks(&desk.post("bo", "maria", answer(&asked, true)).await);
    assert_eq!(kinds(&said), "start tool-output-error finish");
    assert_eq!(desk.approver.count(ProposalState::Pending, &person("maria")).await.unwrap(), 1);
}

#[tokio::test]
async fn the_user_can_talk_on_while_a_write_waits() {
    let desk = Desk::new();
    let asked = desk.ask_refund(5000).await;
    let said = desk.say("Any news?").await;
    assert!(
        kinds(&said).ends_with("text-end tool-input-available tool-approval-request finish-step finish"),
        "{said:?}"
    );
    let again = only(&said, "tool-approval-request");
    assert_eq!(again["approvalDescriptor"]["proposalId"], asked["approvalId"]);

    assert!(text(&desk.answer("maria", again, true).await).contains("18446744073709551615"));
    assert_eq!(desk.paid(), ["order-1 5000"]);
}

#[tokio::test]
async fn a_no_that_is_refused_starts_nothing() {
    let no_revoking = |review: &Review| match review.action() {
        Action::Revoke => Err(ToolError::new("only the owner revokes")),
        _ => Ok(()),
    };
    let as_it_is: fn(&mut Value) = |_| {};
    for (decider, spoil) in [
        ("maria", as_it_is),
        ("", as_it_is),
        ("rival", as_it_is),
        ("maria", |asked| asked["approvalDescriptor"]["digest"] = "0".repeat(64).into()),
        ("maria", |asked| asked["approvalDescriptor"] = Value::Null),
        ("maria", |asked| asked["approvalId"] = "0".repeat(32).into()),
    ] {
        let desk = Desk::with(Approvals::builder().policy(no_revoking));
        let mut asked = desk.ask_refund(5000).await;
        desk.approve(&asked).await;
        spoil(&mut asked);

        let said = desk.answer(decider, &asked, false).await;
        assert_eq!(only(&said, "tool-output-available")["preliminary"], true, "{decider} {asked}");
        let with_words = desk.post_to("chat-1", "ada", decider, &[answer(&asked, false), user("Stop")]).await;
        with_words.says("Your no was not stored");
        assert!(desk.paid().is_empty(), "{decider} {asked}");

        // The approval stands, so a post without the no goes on.
        desk.say("Go on").await;
        assert_eq!(desk.paid(), ["order-1 5000"]);
    }
}

#[tokio::test]
async fn a_no_that_could_not_be_stored_is_left_for_the_client_to_send_again() {
    let is_down = Arc::new(AtomicBool::new(false));
    let is_seen_down = Arc::clone(&is_down);
    let desk = Desk::with(Approvals::builder().policy(move |_: &Review| {
        if is_seen_down.load(Ordering::SeqCst) { Err(std::io::Error::other("down").into()) } else { Ok(()) }
    }));
    let asked = desk.ask_refund(5000).await;
    desk.approve(&asked).await;

    is_down.store(true, Ordering::SeqCst);
    assert_eq!(kinds(&desk.answer("maria", &asked, false).await), "start error finish");
    is_down.store(false, Ordering::SeqCst);
    only(&desk.answer("maria", &asked, false).await, "tool-output-denied");
    assert!(desk.paid().is_empty());
}

#[tokio::test]
async fn a_no_to_a_request_that_was_amended_does_not_start_the_new_one() {
    let (desk, omar) = (Desk::new(), person("omar"));
    let asked = desk.ask_refund(5000).await;
    let old = desk.approve(&asked).await;
    let session = Session { customer: person("ada"), world: desk.world.path().into() };
    let arguments = r#"{"order_id": "order-1", "cents": 3000}"#;
    let new = desk.toolbox.amend(&session, old.id(), old.digest(), &omar, arguments).await.unwrap();
    desk.approver.approve(new.id(), new.digest(), &omar).await.unwrap();

    desk.post("ada", "maria", answer(&asked, false)).await.says("so it was not stored");
    assert!(desk.paid().is_empty());
}

#[tokio::test]
async fn a_request_that_the_chat_has_forgotten_is_not_said_not_to_have_run() {
    let desk = Desk::new();
    let asked = desk.ask_refund(5000).await;
    desk.answer("maria", &asked, true).await;
    desk.post_to("chat-2", "ada", "maria", &[answer(&asked, true)])
        .await
        .says("may have run")
        .lacks("Not run");
}

#[tokio::test]
async fn the_answers_of_a_post_are_bounded_and_count_once_for_each_proposal_where_a_no_wins() {
    let desk = Desk::new();
    let asked = desk.ask_refund(5000).await;
    let post = async |approvals: &[bool]| {
        let parts: Vec<_> = approvals.iter().map(|&yes| answer(&asked, yes)["parts"][0].take()).collect();
        desk.post("ada", "maria", json!({"id": "m", "role": "assistant", "parts": parts})).await
    };
    assert_eq!(post(&[true; 257]).await.says("at most 256 answers").status, 400);
    only(&chunks(&post(&[true, false, true]).await), "tool-output-denied");
    only(&chunks(&post(&[true; 256]).await), "tool-output-denied");
    assert!(desk.paid().is_empty());
}
