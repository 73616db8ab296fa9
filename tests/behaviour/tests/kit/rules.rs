//! Testing an application's rules and policies.

use std::time::Duration;

use contract_runtime::{
    Approvals, Approved, Controls, Need, Principal, ProposalState, Quota, Toolbox,
    approval::{ApprovalsBuilder, FourEyes, WhyAsked},
    testing::{Harness, OutcomeAssertions},
    tool,
};
use serde_json::{Value, json};

fn small_refunds() -> Quota {
    Quota::new("small refunds", 100, Duration::from_hours(24))
}

/// Refund an order.
#[tool(
    write,
    authorize = *cents != 13,
    approval = match *cents {
        ..100 => Need::Allowance(small_refunds().spend(*cents)),
        100..1_000 => Need::People(1),
        _ => Need::People(3),
    },
    target = cents,
)]
async fn refund(_: &Approved, cents: u32) -> u32 {
    cents
}

fn harness(settings: ApprovalsBuilder) -> Harness {
    Harness::with_settings((), settings, |approvals| {
        Toolbox::builder().approvals(approvals).tool::<refund>().build()
    })
}

fn cents(cents: u32) -> Value {
    json!({"cents": cents})
}

#[tokio::test]
async fn a_need_is_told_and_nothing_is_stored_or_spent() {
    let harness = harness(Approvals::builder());
    assert_eq!(harness.need("refund", cents(60)).await, Need::Allowance(small_refunds().spend(60)));
    assert_eq!(harness.need("refund", cents(100)).await, Need::People(1));
    assert_eq!(harness.need("refund", cents(1_000)).await, Need::People(3));

    let (approver, anyone) = (harness.approver(), Principal::new("anyone"));
    assert_eq!(approver.count(ProposalState::Pending, &anyone).await.unwrap(), 0);
    assert_eq!(approver.approvals().allowance_left(&small_refunds(), &anyone).await.unwrap(), 100);
}

#[tokio::test]
#[should_panic(expected = "expected a need, got `not_authorized`")]
async fn a_call_that_is_stopped_has_no_need() {
    harness(Approvals::builder()).need("refund", cents(13)).await;
}

#[tokio::test]
async fn only_a_call_in_the_loop_with_a_trusted_history_uses_an_allowance() {
    let (harness, clean) = (harness(Approvals::builder()), Controls::new().trusted_history());
    harness.call_in_loop("refund", cents(60), clean.clone()).await.assert_result(60);
    for (held, why) in [
        (harness.call("refund", cents(1)).await, WhyAsked::Dispatched),
        (
            harness.call_in_loop("refund", cents(2), Controls::new().untrusted_from("mail")).await,
            WhyAsked::UntrustedText,
        ),
        (harness.call_in_loop("refund", cents(50), clean).await, WhyAsked::NoRoom),
    ] {
        assert_eq!(held.proposal().unwrap().why_asked(), Some(why));
    }
}

#[tokio::test]
async fn as_many_people_approve_as_the_rule_asks_for() {
    let harness = harness(Approvals::builder());
    harness.call_approved("refund", cents(1_000)).await.assert_result(1_000);

    let named = harness.with_approvers(["ann", "bob", "cy", "di"].map(Principal::new));
    let held = named.call("refund", cents(2_000)).await;
    let approved =
        named.approver().get(named.approve(&held).await.proposal_id(), &Principal::new("di")).await;
    assert_eq!(approved.unwrap().agreed(), ["ann", "bob", "cy"].map(Principal::new));
}

#[tokio::test]
#[should_panic(expected = "1 of the 3 people needed")]
async fn one_person_cannot_stand_in_for_three() {
    let alone = harness(Approvals::builder()).with_approvers(["ann"; 3].map(Principal::new));
    let _ = alone.call_approved("refund", cents(1_000)).await;
}

#[tokio::test]
#[should_panic(expected = "a policy refused")]
async fn the_applications_policies_hold() {
    let harness = harness(Approvals::builder().policy(FourEyes));
    let held = harness.call("refund", cents(500)).await;
    harness.with_approvers([held.proposal().unwrap().principal().clone()]).approve(&held).await;
}

#[tokio::test]
async fn the_applications_lifetimes_hold() {
    let harness = harness(Approvals::builder().proposal_lifetime(Duration::from_mins(1)));
    let held = harness.call("refund", cents(500)).await;
    harness.advance(Duration::from_mins(2));
    harness.resume(&held).await.assert_code("approval_expired");
}
