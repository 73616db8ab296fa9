//! Finishing a write without a token.

use behaviour_tests::Trace;
use contract_runtime::{Call, Controls, Outcome, ProposalId, Toolbox};

use crate::desk::{Desk, Session, call, call_of, member, refund_v2};

async fn resume_call(desk: &Desk, call: &Call, id: ProposalId) -> Outcome {
    desk.toolbox.resume_call(&desk.session, call, id, Controls::new()).await
}

#[tokio::test]
async fn resuming_for_a_call_runs_only_the_proposal_of_that_call() {
    let desk = Desk::new();
    let proposal = desk.propose(&call("order-1", 500)).await;
    assert_eq!(resume_call(&desk, &call("order-1", 500), proposal.id()).await.code(), "approval_required");
    desk.approve(&proposal).await;

    for other in [call("order-1", 5), call_of("voucher", "order-1", 500), Call::new("1", "count", "{}")] {
        assert_eq!(resume_call(&desk, &other, proposal.id()).await.code(), "approval_invalid");
    }
    assert_eq!(
        resume_call(&desk, &Call::new("1", "nope", "{}"), proposal.id()).await.code(),
        "unsupported_tool"
    );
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
