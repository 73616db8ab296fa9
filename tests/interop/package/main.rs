//! A user's whole program. It knows the library only as `contracts`, and has neither serde nor schemars.

use std::{
    error::Error,
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use contracts::{Approvals, Approved, Call, Controls, Need, Principal, Provider, Quota, Toolbox, tool};

static BALANCE: AtomicU32 = AtomicU32::new(100);

/// Read the balance, in cents.
#[tool(read, crate = ::contracts)]
async fn get_balance() -> u32 {
    BALANCE.load(Ordering::SeqCst)
}

/// Add to the balance.
#[tool(write, crate = ::contracts, preview = format!("Add {cents} cents"))]
async fn top_up(_: &Approved, #[schemars(range(min = 1, max = 500))] cents: u32) {
    BALANCE.fetch_add(cents, Ordering::SeqCst);
}

/// Give the customer a small credit.
#[tool(
    write,
    crate = ::contracts,
    approval = Need::Allowance(Quota::new("credits", 10, Duration::from_hours(24)).spend(*cents)),
)]
async fn credit(_: &Approved, cents: u32) {
    BALANCE.fetch_add(cents, Ordering::SeqCst);
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::builder()
        .approvals(approvals)
        .tool::<get_balance>()
        .tool::<top_up>()
        .tool::<credit>()
        .build()?;
    assert_eq!(toolbox.export(Provider::OpenAiResponses)?[1]["name"], "top_up");

    let too_much = Call::new("call_1", "top_up", r#"{"cents":501}"#);
    assert_eq!(toolbox.dispatch(&(), &too_much).await.code(), "invalid_arguments");

    let read = Call::new("call_2", "get_balance", "{}");
    let write = Call::new("call_3", "top_up", r#"{"cents":25}"#);
    let held = toolbox.dispatch(&(), &write).await;
    let proposal = held.proposal().ok_or("the write was refused")?;
    assert_eq!(toolbox.dispatch(&(), &read).await.model_text(), "100");

    let token = approver.approve(proposal.id(), proposal.digest(), &Principal::new("manager")).await?;
    assert_eq!(toolbox.execute(&(), &write, &token).await.code(), "ok");
    assert!(toolbox.execute(&(), &write, &token).await.is_replay());
    assert_eq!(toolbox.dispatch(&(), &read).await.model_text(), "125");

    for (cents, code) in [(7, "ok"), (6, "approval_required")] {
        let call = Call::new("call_4", "credit", format!(r#"{{"cents":{cents}}}"#));
        assert_eq!(
            toolbox.dispatch_or_resume(&(), &call, Controls::new().trusted_history()).await.code(),
            code
        );
    }
    assert_eq!(toolbox.dispatch(&(), &read).await.model_text(), "132");
    Ok(())
}
