//! What a hook's expression can see and do.

use std::{
    cell::Cell,
    io,
    sync::atomic::{AtomicU32, Ordering::SeqCst},
};

use contract_runtime::{Approvals, Approved, Invocation, ToolError, Toolbox, tool};

use crate::{approve_and_run, ask, run};

async fn owner(id: &str) -> io::Result<&'static str> {
    tokio::task::yield_now().await;
    if id == "broken" {
        Err(io::Error::other("secret"))
    } else {
        Ok(if id == "mine" { "me" } else { "them" })
    }
}

async fn in_stock(count: u32) -> anyhow::Result<()> {
    tokio::task::yield_now().await;
    match count {
        0 => anyhow::bail!("secret"),
        1..=5 => Ok(()),
        _ => Err(ToolError::new("Only 5 are left.").into()),
    }
}

/// Reserve.
#[tool(
    read,
    authorize = owner(id).await? == "me" && invocation.call_id() == "call_1",
    validate = in_stock(*count).await,
)]
async fn quote(#[context] runs: &AtomicU32, invocation: &Invocation, id: String, count: u32) {
    runs.fetch_add(1, SeqCst);
}

#[tokio::test]
async fn hooks_await_and_fail_and_only_a_call_that_passes_both_runs() {
    let (toolbox, runs) = (Toolbox::builder().tool::<quote>().build().unwrap(), AtomicU32::new(0));
    for (id, count, code) in [
        ("theirs", 9, "not_authorized"),
        ("broken", 1, "unavailable"),
        ("mine", 9, "rejected"),
        ("mine", 0, "unavailable"),
        ("mine", 1, "ok"),
    ] {
        let outcome = ask(&toolbox, &runs, "quote", &format!(r#"{{"id":"{id}","count":{count}}}"#)).await;
        assert_eq!(outcome.code(), code, "{id} {count}");
        assert_eq!(outcome.model_text().contains("Only 5 are left."), code == "rejected");
        assert!(!outcome.model_text().contains("secret"));
        assert_eq!(runs.load(SeqCst), u32::from(code == "ok"));
    }
}

/// Divide.
#[tool(read, validate = if *by == 0 { Err(ToolError::new("Not by zero.")) } else { Ok(()) })]
async fn divide(number: Cell<u32>, by: u32) -> u32 {
    number.get() / by
}

#[tokio::test]
async fn validate_works_alone_and_an_argument_that_no_hook_uses_need_not_be_sync() {
    assert_eq!(run::<divide>(r#"{"number":6,"by":0}"#).await.code(), "rejected");
    assert_eq!(run::<divide>(r#"{"number":6,"by":2}"#).await.model_text(), "3");
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Account {
    id: String,
}

/// Charge an account.
#[tool(write, preview = format!("Charge {cents:>3} to {}", owner(&account.id).await?), target = account.id)]
async fn charge(_: &Approved, account: Account, cents: u32) -> Result<(), ToolError> {
    Err(ToolError::new("The bank did not answer."))
}

#[tokio::test]
async fn preview_is_shown_and_target_decides_what_is_fenced() {
    let (approvals, approver) = Approvals::in_memory();
    let toolbox = Toolbox::builder().approvals(approvals).tool::<charge>().build().unwrap();
    let propose = async |id: &str, cents: u32| {
        ask(&toolbox, &(), "charge", &format!(r#"{{"account":{{"id":"{id}"}},"cents":{cents}}}"#)).await
    };

    let held = propose("mine", 50).await;
    assert!(held.proposal().unwrap().preview().to_string().contains("Charge  50 to me"));
    assert_eq!(approve_and_run(&toolbox, &approver, &held).await.code(), "uncertain");

    assert_eq!(propose("mine", 60).await.code(), "uncertain");
    assert_eq!(propose("theirs", 60).await.code(), "approval_required");
    assert_eq!(propose("broken", 60).await.code(), "unavailable");
}

/// Order.
#[tool(
    read,
    validate = {
        in_stock(*count).await?;
        if *count == 3 {
            return Err(ToolError::new("Not three."));
        }
        Ok(())
    },
)]
async fn order(count: u32) {}

#[tokio::test]
async fn validate_can_be_a_block_that_never_names_its_error_type() {
    for (count, code) in [(0, "unavailable"), (1, "ok"), (3, "rejected"), (9, "rejected")] {
        assert_eq!(run::<order>(&format!(r#"{{"count":{count}}}"#)).await.code(), code, "{count}");
    }
}
