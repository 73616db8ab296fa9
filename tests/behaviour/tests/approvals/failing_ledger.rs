//! No write starts without a recorded claim, and none that ran is ever called unavailable.

use std::time::Duration;

use behaviour_tests::Trace;
use contract_runtime::{ApprovalError, Gate, ProposalState};
use tokio::time::sleep;

use crate::{
    desk::{Behaviour, Desk, TIMEOUT, call},
    probe::Fault,
};

const OUTAGES: [Fault; 3] = [Fault::Refuse, Fault::Hang, Fault::Panic];

fn repair(desk: &Desk) {
    *desk.ledger.switches() = crate::probe::Switches::default();
}

#[tokio::test(start_paused = true)]
async fn nothing_runs_while_the_ledger_is_down_and_service_resumes() {
    for fault in OUTAGES {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        desk.ledger.switches().always = Some(fault);
        let outcomes = [
            desk.dispatch(&call("order-2", 1)).await,
            desk.execute(&ticket).await,
            desk.resume(&ticket.proposal).await,
        ];
        for outcome in outcomes {
            assert_eq!((outcome.code(), outcome.gate()), ("unavailable", Some(Gate::Approval)));
            assert!(!outcome.model_text().contains("secret"));
        }
        assert!(matches!(
            desk.approver.get(ticket.proposal.id(), &desk.manager).await,
            Err(ApprovalError::Ledger(_))
        ));
        repair(&desk);
        assert_eq!((desk.effects(), desk.execute(&ticket).await.code(), desk.effects()), (0, "ok", 1));
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_runs_without_a_recorded_claim() {
    for fault in OUTAGES {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        desk.ledger.switches().writing.insert(ProposalState::Running, fault);
        assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("unavailable", 0));
        repair(&desk);
        assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("ok", 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_is_made_once_although_every_reply_is_lost() {
    let desk = Desk::new();
    desk.ledger.switches().writing =
        ProposalState::ALL.iter().map(|&state| (state, Fault::LoseReply)).collect();
    assert_eq!(desk.dispatch(&call("order-1", 500)).await.code(), "unavailable");
    let proposal = desk.propose(&call("order-1", 500)).await;
    assert!(desk.approver.approve(proposal.id(), proposal.digest(), &desk.manager).await.is_err());

    assert_eq!((desk.resume(&proposal).await.code(), desk.effects()), ("ok", 1));
    assert_eq!(desk.causes(&proposal).await.len(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_was_stored_unbeknown_is_given_back() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.ledger.switches().writing.insert(ProposalState::Running, Fault::LoseReplyAndGoDown);
    assert_eq!(desk.execute(&ticket).await.code(), "unavailable");
    assert_eq!(desk.ledger.row(ticket.proposal.id()).await.state, ProposalState::Running);

    repair(&desk);
    desk.approvals.wait_for_writes().await;
    assert_eq!((desk.effects(), desk.execute(&ticket).await.code(), desk.effects()), (0, "ok", 1));
}

#[tokio::test(start_paused = true)]
async fn a_result_that_cannot_be_recorded_is_uncertain_until_the_ledger_is_back() {
    for fault in OUTAGES {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        desk.ledger.switches().writing.insert(ProposalState::Succeeded, fault);
        assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("uncertain", 1));

        sleep(Duration::from_mins(5)).await;
        desk.clock.advance(Duration::from_mins(5));
        assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
        repair(&desk);
        desk.approvals.wait_for_writes().await;
        assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("ok", 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_never_recorded_is_logged_and_stays_uncertain() {
    let (trace, desk) = (Trace::capture(), Desk::new());
    let ticket = desk.ticket().await;
    desk.ledger.switches().writing.insert(ProposalState::Succeeded, Fault::Refuse);
    assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
    desk.approvals.wait_for_writes().await;
    assert!(trace.errors().iter().any(|error| error.contains("gave up") && error.contains("succeeded")));

    repair(&desk);
    desk.clock.advance(TIMEOUT);
    assert_eq!((desk.dispatch(&ticket.call).await.code(), desk.effects()), ("uncertain", 1));
}

#[tokio::test]
async fn a_ledger_that_forgets_a_claim_makes_the_write_uncertain() {
    let (trace, desk) = (Trace::capture(), Desk::new());
    let ticket = desk.ticket().await;
    let backup = desk.ledger.row(ticket.proposal.id()).await;
    desk.shop.set("body", Behaviour::Wait);
    let execution = desk.begin(&ticket).await;
    desk.ledger.edit(backup.id, |row| *row = backup.clone()).await;

    desk.shop.go_on();
    assert_eq!(execution.await.unwrap().code(), "uncertain");
    desk.approvals.wait_for_writes().await;
    assert!(trace.errors().iter().any(|error| error.contains("lost its claim")));
}

#[test]
fn a_process_that_dies_in_the_body_leaves_an_uncertain_write() {
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let desk = Desk::new();
    desk.shop.set("body", Behaviour::Wait);
    let ticket = runtime().block_on(async {
        let ticket = desk.ticket().await;
        drop(desk.begin(&ticket).await);
        ticket
    });

    let next = desk.restarted(crate::desk::keys());
    runtime().block_on(async {
        assert_eq!(next.execute(&ticket).await.code(), "in_progress");
        next.clock.advance(TIMEOUT);
        assert_eq!((next.execute(&ticket).await.code(), next.effects()), ("uncertain", 1));
    });
}
