//! A write happens once for its approval, and never without it.

use std::time::Duration;

use contract_runtime::{Call, Principal, ProposalState};

use crate::desk::{Behaviour, Desk, SECOND, TIMEOUT, Ticket, call, call_of, member};

#[tokio::test]
async fn none_without_an_approval() {
    let desk = Desk::new();
    let proposal = desk.propose(&call("order-1", 500)).await;
    assert_eq!(desk.dispatch(&call("order-1", 500)).await.code(), "approval_required");
    assert_eq!(desk.resume(&proposal).await.code(), "approval_required");
    assert_eq!(desk.effects(), 0);
}

#[tokio::test]
async fn none_from_dispatch_even_when_approved() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    assert_eq!(desk.propose(&ticket.call).await.state(), ProposalState::Approved);
    assert_eq!(desk.effects(), 0);
}

#[tokio::test]
async fn none_with_a_token_for_another_call_and_nothing_is_spent() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    for other in [
        call("order-1", 501),
        call("order-2", 500),
        call_of("voucher", "order-1", 500),
        Call::new("1", "count", "{}"),
        Call::new("1", "refund", "{"),
        Call::new("1", "refund", r#"{"order":"order-1","cents":null}"#),
        Call::new("1", "refund", r#"{"order":"order-1","cents":9,"cents":500}"#),
    ] {
        let outcome = desk.execute(&Ticket { call: other.clone(), ..ticket.clone() }).await;
        assert_eq!(outcome.code(), "approval_invalid", "{other:?}");
    }
    assert_eq!(desk.effects(), 0);
    assert!(desk.execute(&ticket).await.is_ok());
    assert_eq!(*desk.shop.effects(), ["order-1 500"]);
}

#[tokio::test]
async fn none_for_another_user_or_tenant() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let ann = || Principal::new("ann");
    for other in [member("bob"), member("manager"), ann().in_tenant("globex"), ann().in_tenant(""), ann()] {
        let other = desk.called_by(other);
        assert_eq!(other.execute(&ticket).await.code(), "approval_invalid");
        assert_eq!(other.resume(&ticket.proposal).await.code(), "approval_invalid");
    }
    assert_eq!((desk.effects(), desk.state(&ticket.proposal).await), (0, ProposalState::Approved));
}

#[tokio::test]
async fn numbers_that_a_float_would_merge_are_other_arguments() {
    let desk = Desk::new();
    let ticket = desk.ticket_for(call("order-1", (1 << 53) + 1)).await;
    let rounded = Ticket { call: call("order-1", 1 << 53), ..ticket.clone() };
    assert_eq!(desk.execute(&rounded).await.code(), "approval_invalid");
    assert!(desk.execute(&ticket).await.is_ok());
    assert_eq!(*desk.shop.effects(), ["order-1 9007199254740993"]);
}

#[tokio::test]
async fn another_spelling_and_call_id_are_the_same_call() {
    let desk = Desk::new();
    let call = Call::new("other", "refund", r#" { "cents": 5e2, "order": "order\u002d1" } "#);
    let outcome = desk.execute(&Ticket { call, ..desk.ticket().await }).await;
    assert_eq!((outcome.code(), outcome.call_id()), ("ok", "other"));
    assert_eq!(*desk.shop.effects(), ["order-1 500"]);
}

#[tokio::test]
async fn none_after_expiry() {
    let desk = Desk::new();
    let (early, late) = (desk.ticket().await, desk.ticket_for(call("order-2", 1)).await);
    desk.clock.advance(Duration::from_secs(599));
    assert!(desk.execute(&early).await.is_ok());
    desk.clock.advance(SECOND);
    assert_eq!(desk.execute(&late).await.code(), "approval_expired");
    assert_eq!(desk.resume(&late.proposal).await.code(), "approval_expired");
    assert_eq!(*desk.shop.effects(), ["order-1 500"]);
}

#[tokio::test]
async fn none_if_it_expires_or_is_revoked_while_authorize_runs() {
    for (revokes, code) in [(false, "approval_expired"), (true, "approval_denied")] {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        desk.shop.set("authorize", Behaviour::Wait);
        let execution = desk.begin(&ticket).await;
        if revokes {
            desk.approver.revoke(ticket.proposal.id(), &desk.manager, "").await.unwrap();
        } else {
            desk.clock.advance(Duration::from_mins(10));
        }
        desk.shop.go_on();
        assert_eq!((execution.await.unwrap().code(), desk.effects()), (code, 0));
    }
}

#[tokio::test]
async fn none_after_lost_access_until_it_is_back() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("authorize", Behaviour::No);
    assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("not_authorized", 0));
    desk.shop.set("authorize", Behaviour::Normal);
    assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("ok", 1));
}

#[tokio::test]
async fn none_after_a_changed_preview_or_target_even_if_it_changes_back() {
    let desk = Desk::new();
    for part in [&desk.shop.currency, &desk.shop.branch] {
        let ticket = desk.ticket().await;
        *part.lock().unwrap() = " elsewhere";
        assert_eq!(desk.execute(&ticket).await.code(), "approval_stale");
        *part.lock().unwrap() = "";
        assert_eq!(desk.execute(&ticket).await.code(), "approval_stale");
    }
    assert_eq!(desk.effects(), 0);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn one_after_64_concurrent_executes() {
    for _ in 0..5 {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        let racers = (0..64).map(|_| (desk.clone(), ticket.clone()));
        let tasks: tokio::task::JoinSet<_> =
            racers.map(|(desk, ticket)| async move { desk.execute(&ticket).await }).collect();
        let outcomes = tasks.join_all().await;
        assert!(
            outcomes.iter().all(|outcome| matches!(outcome.code(), "ok" | "in_progress")),
            "{outcomes:?}"
        );
        assert_eq!(outcomes.iter().filter(|outcome| outcome.is_ok() && !outcome.is_replay()).count(), 1);
        assert_eq!(desk.effects(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn one_and_uncertain_after_a_timeout_that_follows_the_effect() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::Slow(100 * TIMEOUT));
    assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
    assert_eq!(desk.state(&ticket.proposal).await, ProposalState::Uncertain);

    desk.approvals.wait_for_writes().await;
    desk.shop.set("body", Behaviour::Normal);
    assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
    assert_eq!(desk.dispatch(&ticket.call).await.code(), "uncertain");
    assert_eq!(desk.effects(), 1);
}
