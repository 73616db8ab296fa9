//! The gates in front of a write, when they say no or cannot answer.

use contract_runtime::{
    Call, Gate, ProposalState,
    approval::{Cause, Query},
};

use crate::desk::{Behaviour, Desk, TIMEOUT, call};

const FAILURES: [Behaviour; 3] =
    [Behaviour::HiddenError, Behaviour::Panic, Behaviour::Slow(TIMEOUT.saturating_mul(2))];
const HOOKS: [(&str, Gate); 4] = [
    ("authorize", Gate::Policy),
    ("validate", Gate::Semantic),
    ("preview", Gate::Approval),
    ("target", Gate::Approval),
];

#[tokio::test]
async fn gates_answer_in_order_and_a_refused_call_is_not_stored() {
    let desk = Desk::new();
    desk.uncertain_ticket().await;
    desk.shop.set("authorize", Behaviour::No);
    desk.shop.set("validate", Behaviour::No);

    assert_eq!(desk.dispatch(&Call::new("1", "delete", "{")).await.code(), "unsupported_tool");
    assert_eq!(desk.dispatch(&Call::new("1", "refund", "{")).await.code(), "invalid_arguments");
    assert_eq!(desk.dispatch(&call("order-1", 1)).await.code(), "not_authorized");
    desk.shop.set("authorize", Behaviour::Normal);
    assert_eq!(desk.dispatch(&call("order-1", 1)).await.code(), "uncertain");
    assert_eq!(desk.dispatch(&call("order-2", 1)).await.code(), "rejected");
    assert_eq!(desk.approver.list(Query::all(), &desk.manager).await.unwrap().proposals().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn a_hook_that_cannot_answer_stores_nothing_runs_nothing_and_spends_nothing() {
    for ((hook, gate), failure) in HOOKS.into_iter().flat_map(|hook| FAILURES.map(|failure| (hook, failure)))
    {
        let desk = Desk::new();
        let ticket = desk.ticket().await;
        desk.shop.set(hook, failure);
        for outcome in [desk.dispatch(&call("order-2", 1)).await, desk.execute(&ticket).await] {
            assert_eq!((outcome.code(), outcome.gate()), ("unavailable", Some(gate)), "{hook} {failure:?}");
            assert!(!outcome.model_text().contains("secret"));
        }
        assert_eq!(desk.approver.list(Query::all(), &desk.manager).await.unwrap().proposals().len(), 1);
        assert_eq!((desk.state(&ticket.proposal).await, desk.effects()), (ProposalState::Approved, 0));

        desk.shop.set(hook, Behaviour::Normal);
        assert_eq!((desk.execute(&ticket).await.code(), desk.effects()), ("ok", 1));
    }
}

#[tokio::test]
async fn a_released_claim_is_audited_and_keeps_its_first_expiry() {
    use Cause::{Claimed, Decided, Proposed, Released};

    let desk = Desk::new();
    let ticket = desk.ticket().await;
    let expiry = desk.get(&ticket.proposal).await.expires_at();
    desk.clock.advance(TIMEOUT);
    desk.shop.set("validate", Behaviour::HiddenError);
    assert_eq!(desk.execute(&ticket).await.code(), "unavailable");
    assert_eq!(desk.causes(&ticket.proposal).await, [Proposed, Decided, Claimed, Released]);
    assert_eq!(desk.get(&ticket.proposal).await.expires_at(), expiry);
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_lapsed_in_a_hook_never_begins_and_frees_its_target() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("validate", Behaviour::Wait);
    let execution = desk.begin(&ticket).await;
    desk.clock.advance(TIMEOUT);
    assert_eq!(desk.state(&ticket.proposal).await, ProposalState::Uncertain);

    assert_eq!(execution.await.unwrap().code(), "unavailable");
    assert_eq!((desk.state(&ticket.proposal).await, desk.effects()), (ProposalState::NotApplied, 0));
}

#[tokio::test]
async fn a_claim_that_the_ledger_has_given_up_on_never_begins() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    // As when a machine sleeps: the ledger's clock passes the deadline, and the process's does not.
    desk.shop.set("preview", Behaviour::Wait);
    let execution = desk.begin(&ticket).await;
    desk.clock.advance(TIMEOUT);
    desk.shop.go_on();
    assert_eq!((execution.await.unwrap().code(), desk.effects()), ("unavailable", 0));
}

#[tokio::test(start_paused = true)]
async fn a_slow_authorize_takes_no_time_from_the_body() {
    let desk = Desk::new();
    let ticket = desk.ticket().await;
    desk.shop.set("authorize", Behaviour::Slow(TIMEOUT * 3 / 4));
    desk.shop.set("body", Behaviour::Slow(TIMEOUT * 3 / 4));
    assert_eq!(desk.execute(&ticket).await.code(), "ok");
}
