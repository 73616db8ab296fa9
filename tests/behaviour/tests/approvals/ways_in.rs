//! Finishing a write without a token.

use behaviour_tests::Trace;
use contract_runtime::{Approved, Call, Controls, Outcome, ProposalId, Toolbox, tool};

use crate::desk::{Behaviour, Desk, Session, call, call_of, member, refund_v2};

async fn resume_call(desk: &Desk, call: &Call, id: ProposalId) -> Outcome {
    desk.toolbox.resume_call(&desk.session, call, id, Controls::new()).await
}

#[tokio::test]
async fn resuming_for_a_call_runs_only_the_proposal_of_that_call() {
    let desk = Desk::new();
    let proposal = desk.propose(&call("order-1", 500)).await;
    assert_eq!(resume_call(&desk, &call("order-1", 500), proposal.id()).await.code(), "approval_required");
    desk.approve(&proposal).await;

    let (read, unknown) = (Call::new("1", "count", "{}"), Call::new("1", "nope", "{}"));
    for other in [call("order-1", 5), call_of("voucher", "order-1", 500), read, unknown] {
        assert_eq!(resume_call(&desk, &other, proposal.id()).await.code(), "approval_invalid");
    }
    let bob = desk.called_by(member("bob"));
    assert_eq!(resume_call(&bob, &call("order-1", 500), proposal.id()).await.code(), "approval_invalid");
    assert_eq!(desk.effects(), 0);

    for replay in [false, true] {
        let outcome = resume_call(&desk, &call("order-1", 500), proposal.id()).await;
        assert_eq!((outcome.code(), outcome.call_id(), outcome.is_replay()), ("ok", "call_1", replay));
    }
    assert_eq!(desk.effects(), 1);
}

#[tokio::test]
async fn calling_again_runs_an_approved_write_once() {
    let (trace, desk, refund) = (Trace::capture(), Desk::new(), call("order-1", 500));
    let again = || desk.toolbox.dispatch_or_resume(&desk.session, &refund, Controls::new());
    let first = again().await;
    assert_eq!((again().await.code(), desk.effects()), ("approval_required", 0));

    desk.approve(first.proposal().unwrap()).await;
    let (one, other) = tokio::join!(again(), again());
    assert!(one.is_ok() || other.is_ok());
    assert!(again().await.proposal().unwrap().preview().is_repeat());
    assert_eq!(desk.effects(), 1);
    assert_eq!(trace.spans("refunding")[0].parent(), Some("execute_tool"));
}

#[tokio::test]
async fn a_repaired_call_is_the_same_call() {
    let desk = Desk::new();
    let builder = Toolbox::builder().approvals(desk.approvals.clone()).lenient(true);
    let desk = Desk { toolbox: builder.tool::<refund_v2>().build().unwrap(), ..desk };
    let sloppy = Call::new("1", "refund", r#"{"order":"order-1","cents":"500"}"#);
    let ticket = desk.ticket_for(sloppy.clone()).await;
    assert_eq!(ticket.proposal.arguments(), r#"{"cents":500,"order":"order-1"}"#);
    assert!(resume_call(&desk, &sloppy, ticket.proposal.id()).await.is_ok());
}

#[tokio::test]
async fn only_a_known_proposal_of_a_listed_tool_is_resumed() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let unknown = desk.toolbox.resume(&desk.session, ProposalId::from_bytes([0; 16])).await;
    let narrowed = desk.toolbox.only(["voucher"]).unwrap().resume(&desk.session, ticket.proposal.id()).await;
    let no_ledger =
        Toolbox::<Session>::builder().build().unwrap().resume(&desk.session, ticket.proposal.id()).await;
    assert_eq!(
        [unknown.code(), narrowed.code(), no_ledger.code()],
        ["approval_invalid", "unsupported_tool", "approval_invalid"]
    );
    assert!(desk.resume(&ticket.proposal).await.is_ok());
}

#[tokio::test]
async fn a_call_that_comes_again_after_its_write_is_told_of_the_first() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    assert!(!desk.dispatch(&ticket.call).await.model_text().contains("already succeeded"));
    assert!(desk.execute(&ticket).await.is_ok());
    assert!(desk.dispatch(&ticket.call).await.model_text().contains("already succeeded"));
}

#[tokio::test]
async fn an_attempt_whose_authorize_loses_the_race_learns_that_the_write_ran() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let stop = contract_runtime::Cancellation::new();
    let (slow, id, controls) = (desk.clone(), ticket.proposal.id(), Controls::new().cancel_on(stop.clone()));
    desk.shop.set("authorize", Behaviour::Wait);
    let loser =
        desk.begin_with(async move { slow.toolbox.resume_with(&slow.session, id, controls).await }).await;

    desk.shop.set("authorize", Behaviour::Normal);
    assert!(desk.execute(&ticket).await.is_ok());
    stop.cancel();
    assert_eq!((loser.await.unwrap().code(), desk.effects()), ("output_withheld", 1));
}

/// The refund of a release with one more argument.
#[tool(write, name = "refund")]
async fn refund_with_note(_: &Approved, order: String, cents: u64, note: Option<String>) -> String {
    format!("{order} {cents} {note:?}")
}

#[tokio::test]
async fn a_deploy_never_makes_a_started_write_look_undone() {
    let desk = Desk::new();
    let done = desk.ticket_for(call("order-2", 1)).await;
    assert!(desk.execute(&done).await.is_ok());
    let (uncertain, open) = (desk.uncertain_ticket().await, desk.ticket_for(call("order-3", 1)).await);

    let builder = || Toolbox::builder().approvals(desk.approvals.clone());
    for (toolbox, codes) in [
        (builder().build(), ["output_withheld", "uncertain", "unsupported_tool"]),
        (
            builder().lenient(true).tool::<refund_with_note>().build(),
            ["output_withheld", "uncertain", "approval_stale"],
        ),
    ] {
        let deployed = Desk { toolbox: toolbox.unwrap(), ..desk.clone() };
        for (ticket, code) in [&done, &uncertain, &open].into_iter().zip(codes) {
            assert_eq!(resume_call(&deployed, &ticket.call, ticket.proposal.id()).await.code(), code);
        }
        let mismatched = resume_call(&deployed, &open.call, done.proposal.id()).await;
        assert!(mismatched.model_text().starts_with("Not run"));
    }
    assert_eq!(desk.effects(), 2);
}
