//! Retention, shutdown and clocks.

use std::time::Duration;

use contract_runtime::{ApprovalError, Approvals, ProposalState, approval::Query};

use crate::desk::{Behaviour, Desk, SECOND, call, keys, member, refund_v2};

const MONTH: Duration = Duration::from_hours(30 * 24);

#[tokio::test(start_paused = true)]
async fn pruning_takes_finished_rows_never_uncertain_ones_and_re_arms_no_token() {
    let desk = Desk::new();
    let (uncertain, spent) = (desk.uncertain_ticket().await, desk.ticket_for(call("order-2", 1)).await);
    assert!(desk.execute(&spent).await.is_ok());
    desk.propose(&call("order-3", 1)).await;

    desk.clock.advance(MONTH.saturating_sub(SECOND));
    assert_eq!(desk.approvals.prune().await.unwrap(), 0);
    desk.clock.advance(SECOND);
    assert_eq!(desk.approvals.prune().await.unwrap(), 1);
    assert_eq!((desk.execute(&spent).await.code(), desk.effects()), ("approval_invalid", 2));
    assert!(matches!(
        desk.approver.audit(spent.proposal.id(), &desk.manager).await,
        Err(ApprovalError::NotFound)
    ));

    desk.clock.advance(100 * MONTH);
    assert_eq!(desk.approvals.prune().await.unwrap(), 1);
    assert_eq!(desk.state(&uncertain.proposal).await, ProposalState::Uncertain);
}

#[tokio::test]
async fn a_short_retention_cannot_hide_a_success_from_an_open_proposal() {
    let desk = Desk::with(Approvals::builder().retention(Duration::ZERO));
    let bob = desk.called_by(member("bob"));
    let waiting = bob.propose(&call("order-1", 500)).await;
    assert!(desk.execute(&desk.ticket().await).await.is_ok());
    desk.clock.advance(Duration::from_hours(23));
    assert_eq!(desk.approvals.prune().await.unwrap(), 0);
    bob.approve(&waiting).await;
    assert_eq!(bob.resume(&waiting).await.code(), "approval_stale");
}

#[tokio::test]
async fn a_busy_process_prunes_by_itself() {
    let desk = Desk::new();
    for cents in 0..512 {
        desk.clock.advance(2 * MONTH);
        desk.propose(&call("order-1", cents)).await;
    }
    desk.approvals.wait_for_writes().await;
    assert_eq!(desk.approver.list(Query::all(), &desk.manager).await.unwrap().proposals().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn shutting_down_waits_for_running_writes_and_starts_no_more() {
    let desk = Desk::new();
    let (running, later) = (desk.ticket().await, desk.ticket_for(call("order-2", 1)).await);
    desk.shop.set("body", Behaviour::Wait);
    drop(desk.begin(&running).await);
    desk.shop.set("body", Behaviour::Normal);

    assert!(tokio::time::timeout(SECOND, desk.approvals.shut_down()).await.is_err());
    assert_eq!(desk.execute(&later).await.code(), "unavailable");
    desk.shop.go_on();
    desk.approvals.shut_down().await;
    assert_eq!(desk.state(&running.proposal).await, ProposalState::Succeeded);
    assert!(desk.restarted(keys()).execute(&later).await.is_ok());
}

#[tokio::test(start_paused = true)]
async fn the_default_ledger_follows_tokios_clock() {
    let (approvals, approver) = Approvals::in_memory();
    let desk = Desk { approvals, approver, ..Desk::new() }.deployed::<refund_v2>();
    let ticket = desk.ticket().await;
    tokio::time::advance(Duration::from_hours(1)).await;
    assert_eq!(desk.execute(&ticket).await.code(), "approval_expired");
}

#[tokio::test]
async fn endless_settings_overflow_nothing() {
    let endless = Duration::MAX;
    let settings =
        Approvals::builder().proposal_lifetime(endless).approval_lifetime(endless).denial_hold(endless);
    let desk = Desk::with(settings.grace(endless).retention(endless).ledger_timeout(endless));
    let ticket = desk.ticket().await;
    desk.clock.advance(1200 * MONTH);
    assert!(ticket.proposal.time_left() > Some(1200 * MONTH));
    assert!(desk.execute(&ticket).await.is_ok());
    assert_eq!(desk.approvals.prune().await.unwrap(), 0);
}
