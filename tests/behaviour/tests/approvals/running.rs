//! How a started write ends: errors, deadlines, late results, cancellation.

use behaviour_tests::Trace;
use contract_runtime::{
    ApprovalError, Cancellation, Controls, Outcome, ProposalState,
    approval::{Cause, Finding},
};
use tokio::{task::JoinHandle, time::Instant};

use crate::desk::{Behaviour, Desk, GRACE, SECOND, TIMEOUT, Ticket, call};

#[tokio::test]
async fn each_ending_has_its_code_and_state_and_is_replayed() {
    use ProposalState::{NotApplied, Succeeded, Uncertain};

    for (behaviour, code, state, effects, said) in [
        (Behaviour::No, "tool_failed", NotApplied, 0, "the card is closed."),
        (Behaviour::ShownError, "uncertain", Uncertain, 1, "the bank said maybe."),
        (Behaviour::HiddenError, "uncertain", Uncertain, 1, "Do not try again"),
        (Behaviour::Panic, "uncertain", Uncertain, 1, "Do not try again"),
        (Behaviour::HugeResult, "output_withheld", Succeeded, 1, "Do not repeat"),
    ] {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        desk.shop.set("body", behaviour);
        let first = desk.execute(&ticket).await;
        desk.shop.set("body", Behaviour::Normal);
        for (outcome, replay) in [(first, false), (desk.execute(&ticket).await, true)] {
            let text = outcome.model_text();
            assert_eq!((outcome.code(), outcome.is_replay()), (code, replay), "{behaviour:?}");
            assert!(text.contains(said) && !text.contains("secret") && text.len() <= 2048, "{text}");
        }
        assert_eq!((desk.state(&ticket.proposal).await, desk.effects()), (state, effects));
        assert!(!desk.ledger.row(ticket.proposal.id()).await.progress.contains("secret"));
    }
}

#[tokio::test]
async fn a_recorded_reason_is_kept_from_a_caller_who_lost_access() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::No);
    assert!(desk.execute(&ticket).await.model_text().contains("card"));
    desk.shop.set("authorize", Behaviour::No);
    let outcome = desk.execute(&ticket).await;
    assert!(outcome.code() == "tool_failed" && !outcome.model_text().contains("card"));
}

#[tokio::test]
async fn a_hidden_error_is_logged_and_the_body_runs_in_the_span_of_its_call() {
    let (trace, desk) = (Trace::capture(), Desk::new());
    let ticket = desk.uncertain_ticket().await;
    let (errors, id) = (trace.errors(), ticket.proposal.id().to_string());
    assert!(
        errors.iter().any(|error| error.contains("secret: no route") && error.contains(&id)),
        "{errors:?}"
    );
    assert_eq!(trace.spans("refunding")[0].parent(), Some("execute_tool"));
}

#[tokio::test(start_paused = true)]
async fn a_result_within_the_grace_period_is_recorded_late() {
    let (desk, start) = (Desk::new(), Instant::now());
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::Slow(TIMEOUT + GRACE / 2));
    assert_eq!((desk.execute(&ticket).await.code(), start.elapsed()), ("uncertain", TIMEOUT));

    desk.approvals.wait_for_writes().await;
    assert_eq!(desk.causes(&ticket.proposal).await[3..], [Cause::Lapsed, Cause::LateResult]);
    assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("ok", 1));
}

#[tokio::test(start_paused = true)]
async fn a_body_is_dropped_when_the_grace_period_ends() {
    let (desk, start) = (Desk::new(), Instant::now());
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::Wait);
    assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
    desk.approvals.wait_for_writes().await;
    assert_eq!(
        (start.elapsed(), desk.state(&ticket.proposal).await),
        (TIMEOUT + GRACE, ProposalState::Uncertain)
    );
}

#[tokio::test(start_paused = true)]
async fn the_deadline_signals_the_body_which_can_still_say_that_nothing_happened() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::StopWhenCancelled);
    assert_eq!(desk.execute(&ticket).await.code(), "uncertain");
    desk.approvals.wait_for_writes().await;
    assert_eq!(desk.state(&ticket.proposal).await, ProposalState::NotApplied);
    desk.propose(&ticket.call).await;
}

#[tokio::test]
async fn not_applied_can_be_recorded_only_after_grace_and_a_late_success_overrides_it_loudly() {
    let (trace, desk) = (Trace::capture(), Desk::new());
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::Wait);
    let execution = desk.begin(&ticket).await;
    let reconcile = || desk.approver.reconcile(ticket.proposal.id(), Finding::NotApplied, &desk.manager, "");

    assert!(matches!(reconcile().await, Err(ApprovalError::WrongState(ProposalState::Running))));
    desk.clock.advance((TIMEOUT + GRACE).saturating_sub(SECOND));
    assert!(matches!(reconcile().await, Err(ApprovalError::StillInGrace(SECOND))));
    desk.clock.advance(SECOND);
    assert_eq!(reconcile().await.unwrap().state(), ProposalState::NotApplied);
    let retry = desk.ticket().await;

    desk.shop.go_on();
    assert!(execution.await.unwrap().is_ok());
    assert_eq!(
        desk.causes(&ticket.proposal).await[3..],
        [Cause::Lapsed, Cause::Reconciled, Cause::Overridden]
    );
    assert!(trace.errors().iter().any(|error| error.contains("after an operator")));
    assert_eq!((desk.execute(&retry).await.code(), desk.effects()), ("approval_stale", 1));
}

#[tokio::test]
async fn a_dropped_caller_does_not_stop_the_write_or_its_record() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("body", Behaviour::Wait);
    let execution = desk.begin(&ticket).await;
    execution.abort();
    assert!(execution.await.unwrap_err().is_cancelled());

    desk.shop.go_on();
    desk.approvals.wait_for_writes().await;
    assert_eq!((desk.state(&ticket.proposal).await, desk.effects()), (ProposalState::Succeeded, 1));
}

async fn begin_and_cancel(desk: &Desk, ticket: &Ticket) -> JoinHandle<Outcome> {
    let (cancellation, Desk { toolbox, session, .. }, ticket) =
        (Cancellation::new(), desk.clone(), ticket.clone());
    let controls = Controls::new().cancel_on(cancellation.clone());
    let call = async move { toolbox.execute_with(&session, &ticket.call, &ticket.token, controls).await };
    let execution = desk.begin_with(call).await;
    cancellation.cancel();
    tokio::task::yield_now().await;
    execution
}

#[tokio::test]
async fn cancelling_only_signals_a_claimed_write() {
    for (part, behaviour, code, effects) in [
        ("validate", Behaviour::Wait, "ok", 1),
        ("body", Behaviour::Wait, "ok", 1),
        ("body", Behaviour::StopWhenCancelled, "tool_failed", 0),
    ] {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        desk.shop.set(part, behaviour);
        let execution = begin_and_cancel(&desk, &ticket).await;
        desk.shop.go_on();
        assert_eq!(
            (execution.await.unwrap().code(), desk.effects()),
            (code, effects),
            "{part} {behaviour:?}"
        );
    }
}

#[tokio::test]
async fn cancelling_before_the_claim_spends_and_stores_nothing() {
    let (desk, cancellation) = (Desk::new(), Cancellation::new());
    let ticket = desk.ticket().await;
    cancellation.cancel();
    let controls = Controls::new().cancel_on(cancellation);
    let resumed = desk.toolbox.resume_with(&desk.session, ticket.proposal.id(), controls.clone()).await;
    let proposed = desk.toolbox.dispatch_with(&desk.session, &call("order-2", 1), controls).await;
    assert_eq!((resumed.code(), proposed.code()), ("unavailable", "unavailable"));

    desk.shop.set("authorize", Behaviour::Wait);
    assert_eq!(begin_and_cancel(&desk, &ticket).await.await.unwrap().code(), "unavailable");
    assert_eq!((desk.state(&ticket.proposal).await, desk.effects()), (ProposalState::Approved, 0));
}

#[test]
fn a_runtime_without_a_timer_claims_nothing() {
    let (desk, builder) = (Desk::new(), tokio::runtime::Builder::new_current_thread);
    let (timed, timerless) = (builder().enable_time().build().unwrap(), builder().build().unwrap());
    let (approvals, approver) = contract_runtime::Approvals::in_memory();
    let desk = Desk { approvals, approver, ..desk }.deployed::<crate::desk::refund_v2>();
    let ticket = timerless.block_on(desk.ticket());
    assert_eq!(timerless.block_on(desk.execute(&ticket)).code(), "unavailable");
    assert_eq!((timed.block_on(desk.execute(&ticket)).code(), desk.effects()), ("ok", 1));
}
