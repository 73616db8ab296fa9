//! The harness and the assertions that applications test with.

mod evaluation;
mod rules;
mod secrets;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

use contract_runtime::{
    Approved, Call, Caller, Principal, Toolbox,
    testing::{Harness, OutcomeAssertions},
    tool,
};
use serde_json::{Value, json};

#[derive(Clone)]
struct User(&'static str);

impl Caller for User {
    fn principal(&self) -> Principal {
        Principal::new(self.0).in_tenant("acme")
    }
}

/// Delete a note.
#[tool(write, authorize = user.0 == "ada")]
async fn delete_note(#[context] user: &User, _: &Approved, id: u32) -> Value {
    json!({"deleted": id, "by": user.0})
}

fn harness() -> Harness<User> {
    Harness::new(User("ada"), |approvals| {
        Toolbox::builder().approvals(approvals).tool::<delete_note>().build()
    })
}

#[tokio::test]
async fn an_approved_call_still_passes_every_gate() {
    let ada = harness();
    ada.call_approved("delete_note", json!({"id": 1}))
        .await
        .assert_result(json!({"by": "ada", "deleted": 1}));
    ada.call_approved("delete_note", "{").await.assert_code("invalid_arguments");
    ada.with_context(User("bob"))
        .call_approved("delete_note", json!({"id": 1}))
        .await
        .assert_code("not_authorized");
}

#[tokio::test]
async fn the_clock_makes_an_approval_lapse() {
    let harness = harness();
    let held = harness.call("delete_note", json!({"id": 1})).await;
    harness.approve(&held).await;
    harness.advance(Duration::from_mins(11));
    harness.resume(&held).await.assert_code("approval_expired");
}

#[tokio::test]
async fn a_denial_reaches_the_model() {
    let harness = harness();
    let held = harness.call("delete_note", json!({"id": 1})).await;
    harness.deny(&held, "Keep it.").await;
    harness
        .resume(&held)
        .await
        .assert_code("approval_denied")
        .assert_says("Keep it.")
        .assert_hides("deleted");
}

#[tokio::test]
async fn its_token_is_worthless_on_another_ledger() {
    let (first, second, call) = (harness(), harness(), Call::new("", "delete_note", r#"{"id":1}"#));
    let token = first.approve(&first.call(call.name(), call.arguments()).await).await;
    second.call(call.name(), call.arguments()).await.assert_code("approval_required");
    second.toolbox().execute(&User("ada"), &call, &token).await.assert_code("approval_invalid");
}

#[tokio::test]
async fn a_failed_assertion_shows_the_outcome() {
    let outcome = harness().call_approved("delete_note", json!({"id": 1})).await;
    let assertions: [&dyn Fn() -> _; 4] = [
        &|| outcome.assert_code("rejected"),
        &|| outcome.assert_result(json!({"deleted": 1})),
        &|| outcome.assert_says("bob"),
        &|| outcome.assert_hides("ada"),
    ];
    for assertion in assertions {
        let message = *catch_unwind(AssertUnwindSafe(assertion)).unwrap_err().downcast::<String>().unwrap();
        assert!(message.ends_with(r#"got `ok`: {"deleted":1,"by":"ada"}"#), "{message}");
    }
}
