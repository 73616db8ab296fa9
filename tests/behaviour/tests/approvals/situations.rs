//! The same call, met again in each state.

use std::time::Duration;

use contract_runtime::{Approvals, Part, Principal, ProposalState, approval::Finding};

use crate::desk::{Behaviour, Desk, SECOND, Ticket, call, call_of, member, refund_v2, refund_with_reason};

#[tokio::test]
async fn dispatching_again_finds_the_open_proposal_and_tells_its_state() {
    let desk = Desk::new();
    let first = desk.propose(&call("order-1", 500)).await;
    let second = desk.propose(&call("order-1", 500)).await;
    assert_eq!(
        (second.id(), second.digest(), second.state()),
        (first.id(), first.digest(), ProposalState::Pending)
    );

    let token = desk.approve(&first).await;
    desk.clock.advance(SECOND);
    let third = desk.propose(&call("order-1", 500)).await;
    assert_eq!((third.id(), third.state()), (first.id(), ProposalState::Approved));
    let again = desk.approver.approve(third.id(), third.digest(), &member("deputy")).await.unwrap();
    assert_eq!(again.expose(), token.expose());
    assert_eq!(desk.get(&first).await.approver(), Some(&desk.manager));
}

#[tokio::test]
async fn a_changed_preview_or_contract_replaces_the_open_proposal() {
    let desk = Desk::new();
    let first = desk.ticket().await;
    *desk.shop.currency.lock().unwrap() = " EUR";
    let second = desk.propose(&first.call).await;
    let third = desk.deployed::<refund_v2>().propose(&first.call).await;

    assert_eq!(desk.state(&first.proposal).await, ProposalState::Stale);
    assert_eq!(desk.state(&second).await, ProposalState::Stale);
    assert_eq!((desk.state(&third).await, third.version()), (ProposalState::Pending, "2"));
    assert_eq!((desk.execute(&first).await.code(), desk.effects()), ("approval_stale", 0));
}

#[tokio::test]
async fn an_approval_from_before_a_deploy_is_stale() {
    let desk = Desk::new();
    for release in [desk.deployed::<refund_v2>(), desk.deployed::<refund_with_reason>()] {
        assert_eq!(release.execute(&desk.ticket().await).await.code(), "approval_stale");
        let ticket = desk.ticket().await;
        let other = Ticket { call: call("order-1", 501), ..ticket.clone() };
        assert_eq!(release.execute(&other).await.code(), "approval_invalid");
        assert_eq!(release.resume(&ticket.proposal).await.code(), "approval_stale");
        assert_eq!(desk.execute(&ticket).await.code(), "approval_stale");
    }
    assert_eq!(desk.effects(), 0);
}

#[tokio::test]
async fn a_denial_holds_for_ten_minutes_and_the_model_is_told_why() {
    let desk = Desk::new();
    let denied = desk.deny(&desk.propose(&call("order-1", 500)).await, "Ask for a photo first.").await;
    desk.clock.advance(Duration::from_secs(599));
    for outcome in [desk.dispatch(&call("order-1", 500)).await, desk.resume(&denied).await] {
        assert_eq!(outcome.code(), "approval_denied");
        assert!(outcome.model_text().contains("Ask for a photo first."));
    }
    desk.propose(&call("order-1", 400)).await;
    desk.clock.advance(SECOND);
    assert_ne!(desk.propose(&call("order-1", 500)).await.id(), denied.id());
}

#[tokio::test]
async fn a_revoked_approval_is_denied() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.approver.revoke(ticket.proposal.id(), &desk.manager, "").await.unwrap();
    assert_eq!(desk.execute(&ticket).await.code(), "approval_denied");
    assert_eq!(desk.dispatch(&ticket.call).await.code(), "approval_denied");
    assert_eq!(desk.effects(), 0);
}

#[tokio::test]
async fn after_success_the_same_call_is_a_repeat_or_rejected() {
    let desk = Desk::new();
    let mut last = None;
    // The clock stands still, so only the library can keep these in order.
    for round in 1..=6 {
        let ticket = desk.ticket().await;
        assert_eq!(ticket.proposal.repeat_of(), last);
        assert_eq!(ticket.proposal.preview().to_string().contains("repeat"), last.is_some());
        assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("ok", round));
        last = Some(ticket.proposal.id());
    }
    assert_eq!(desk.propose(&call("order-1", 499)).await.repeat_of(), None);
    desk.shop.set("validate", Behaviour::No);
    assert_eq!(desk.dispatch(&call("order-1", 500)).await.code(), "rejected");
}

#[tokio::test]
async fn validate_saying_no_at_execute_spends_the_approval() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("validate", Behaviour::No);
    let outcome = desk.execute(&ticket).await;
    assert!(outcome.code() == "rejected" && outcome.model_text().contains("already refunded"));
    desk.shop.set("validate", Behaviour::Normal);
    assert_eq!(desk.execute(&ticket).await.code(), "approval_stale");
    assert_eq!((desk.state(&ticket.proposal).await, desk.effects()), (ProposalState::Stale, 0));
}

#[tokio::test]
async fn an_identical_write_that_succeeded_meanwhile_makes_an_approval_stale() {
    let desk = Desk::new();
    let bob = desk.called_by(member("bob"));
    for round in 1..=3 {
        let (anns, bobs) = (desk.ticket().await, bob.ticket().await);
        assert!(desk.execute(&anns).await.is_ok());
        assert_eq!((bob.execute(&bobs).await.code(), desk.effects()), ("approval_stale", round));
    }
}

#[tokio::test]
async fn so_does_one_that_succeeds_just_before_the_claim() {
    let desk = Desk::new();
    let bob = desk.called_by(member("bob"));
    let (anns, bobs) = (desk.ticket().await, bob.ticket().await);
    desk.shop.set("authorize", Behaviour::Wait);
    let execution = bob.begin(&bobs).await;
    desk.shop.set("authorize", Behaviour::Normal);
    assert!(desk.execute(&anns).await.is_ok());
    desk.shop.go_on();
    assert_eq!((execution.await.unwrap().code(), desk.effects()), ("approval_stale", 1));
}

#[tokio::test]
async fn executing_again_replays_the_record_even_past_expiry_or_a_deploy() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let first = desk.execute(&ticket).await;
    assert_eq!(first.model_text(), format!(r#""{} by manager""#, ticket.proposal.id()));
    assert!(!first.is_replay());

    desk.clock.advance(Duration::from_hours(48));
    desk.shop.set("validate", Behaviour::No);
    let release = desk.deployed::<refund_v2>();
    for again in
        [desk.execute(&ticket).await, release.execute(&ticket).await, release.resume(&ticket.proposal).await]
    {
        assert_eq!((again.code(), again.json(), again.is_replay()), ("ok", first.json(), true));
    }
    assert_eq!(desk.effects(), 1);
}

#[tokio::test]
async fn a_replay_has_the_text_and_images_too() {
    let desk = Desk::new();
    let ticket = desk.ticket_for(call_of("voucher", "order-1", 5)).await;
    let (first, again) = (desk.execute(&ticket).await, desk.execute(&ticket).await);
    assert!(matches!(first.parts(), [Part::Text(_), Part::Image(_)]));
    assert_eq!((again.parts(), again.json(), desk.effects()), (first.parts(), Some("5"), 1));
}

#[tokio::test]
async fn a_caller_who_is_not_authorized_now_learns_only_that_it_happened() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    assert!(desk.execute(&ticket).await.is_ok());

    let without_the_tool = Desk { toolbox: desk.toolbox.only(["count"]).unwrap(), ..desk.clone() };
    let mut outcomes = vec![
        without_the_tool.resume(&ticket.proposal).await,
        desk.deployed::<refund_with_reason>().execute(&ticket).await,
    ];
    for behaviour in [Behaviour::No, Behaviour::HiddenError] {
        desk.shop.set("authorize", behaviour);
        outcomes.push(desk.execute(&ticket).await);
    }
    for outcome in outcomes {
        assert_eq!(outcome.code(), "output_withheld");
        assert!(outcome.json().is_none() && !outcome.model_text().contains("manager"));
    }
}

#[tokio::test]
async fn an_uncertain_write_fences_its_target_until_it_is_reconciled() {
    let desk = Desk::new();
    let bob = desk.called_by(member("bob"));
    let waiting = bob.ticket_for(call("order-1", 7)).await;
    let ticket = desk.uncertain_ticket().await;

    assert_eq!(desk.dispatch(&call("order-1", 499)).await.code(), "uncertain");
    assert_eq!(bob.execute(&waiting).await.code(), "uncertain");
    desk.propose(&call("order-2", 500)).await;
    desk.propose(&call_of("voucher", "order-1", 500)).await;
    desk.called_by(Principal::new("ann").in_tenant("globex")).propose(&ticket.call).await;

    desk.approver.reconcile(ticket.proposal.id(), Finding::NotApplied, &desk.manager, "").await.unwrap();
    assert_eq!(desk.execute(&ticket).await.code(), "tool_failed");
    assert!(bob.execute(&waiting).await.is_ok());
}

#[tokio::test]
async fn a_running_write_fences_its_target_and_spends_no_other_approval() {
    let desk = Desk::new();
    let (first, second) = (desk.ticket().await, desk.ticket_for(call("order-1", 7)).await);
    desk.shop.set("body", Behaviour::Wait);
    let execution = desk.begin(&first).await;
    desk.shop.set("body", Behaviour::Normal);

    assert_eq!(desk.execute(&first).await.code(), "in_progress");
    assert_eq!(desk.execute(&second).await.code(), "in_progress");
    assert_eq!(desk.dispatch(&call("order-1", 8)).await.code(), "in_progress");
    desk.shop.go_on();
    assert!(execution.await.unwrap().is_ok() && desk.execute(&second).await.is_ok());
}

#[tokio::test]
async fn without_a_target_hook_the_fence_is_the_caller() {
    let desk = Desk::new();
    let ticket = desk.ticket_for(call_of("voucher", "order-1", 5)).await;
    desk.shop.set("body", Behaviour::Panic);
    assert_eq!((desk.execute(&ticket).await.code(), ticket.proposal.target()), ("uncertain", "ann"));
    assert_eq!(desk.dispatch(&call_of("voucher", "order-2", 6)).await.code(), "uncertain");
    desk.called_by(member("bob")).propose(&ticket.call).await;
}

#[tokio::test]
async fn the_fence_outlasts_a_new_version_and_a_new_target() {
    let desk = Desk::new();
    let ticket = desk.ticket_for(call("ann", 500)).await;
    desk.shop.set("body", Behaviour::HiddenError);
    assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
    // The later release has no target hook, so its target is the caller's id.
    assert_eq!(desk.deployed::<refund_v2>().dispatch(&call("order-9", 1)).await.code(), "uncertain");
    *desk.shop.branch.lock().unwrap() = " elsewhere";
    assert_eq!(desk.dispatch(&ticket.call).await.code(), "uncertain");
}

#[tokio::test]
async fn open_proposals_are_capped_for_each_principal() {
    let desk = Desk::with(Approvals::builder().max_open_proposals(2));
    let first = desk.propose(&call("order-1", 1)).await;
    desk.ticket().await;
    let full = desk.dispatch(&call("order-1", 3)).await;
    assert!(full.code() == "unavailable" && full.model_text().contains("too many"));
    assert_eq!(desk.propose(&call("order-1", 1)).await.id(), first.id());
    desk.called_by(member("bob")).propose(&call("order-1", 3)).await;

    desk.clock.advance(Duration::from_mins(10));
    desk.propose(&call("order-1", 3)).await;
}

#[tokio::test]
async fn a_proposal_expires_after_a_day() {
    let desk = Desk::new();
    let proposal = desk.propose(&call("order-1", 500)).await;
    desk.clock.advance(Duration::from_hours(23));
    assert_eq!(desk.get(&proposal).await.time_left(), Some(Duration::from_hours(1)));
    desk.clock.advance(Duration::from_hours(1));
    assert_ne!(desk.propose(&call("order-1", 500)).await.id(), proposal.id());
    assert_eq!(desk.resume(&proposal).await.code(), "approval_expired");
}
