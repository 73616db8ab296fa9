use contract_runtime::{Approvals, Approved, Call, Contract, Effect, Principal, Toolbox, tool};

use crate::call;

/// Double a number.
#[tool(read)]
async fn double(n: u8) -> u16 {
    u16::from(n) * 2
}

/// Halve a number.
#[tool(read)]
async fn halve(n: u8) -> u8 {
    n / 2
}

/// Erase.
#[tool(write)]
async fn erase(_: &Approved) {}

/// Reset.
#[tool(write)]
async fn reset(_: &Approved) {}

fn names(toolbox: &Toolbox) -> Vec<&str> {
    toolbox.contracts().map(Contract::name).collect()
}

#[test]
fn a_name_is_taken_once() {
    let twice =
        Toolbox::<()>::builder().tool::<double>().tool::<halve>().tool::<double>().build().unwrap_err();
    assert_eq!(twice.tools().collect::<Vec<_>>(), ["double"]);
    assert!(twice.to_string().contains("twice"));

    let toolbox = Toolbox::<()>::builder().tool::<double>().build().unwrap();
    assert_eq!(toolbox.merge(&toolbox).unwrap_err(), twice);
}

#[tokio::test]
async fn merged_tools_keep_their_order_and_their_own_mode() {
    let lenient = Toolbox::builder().lenient(true).tool::<halve>().build().unwrap();
    let merged = lenient.merge(&Toolbox::builder().tool::<double>().build().unwrap()).unwrap();
    assert_eq!(names(&merged), ["halve", "double"]);

    let halved = call(&merged, &(), "halve", r#"{"n":"8"}"#).await;
    assert_eq!((halved.model_text(), halved.coercions().len()), ("4", 1));
    assert!(call(&merged, &(), "halve", r#"{"n":8}"#).await.coercions().is_empty());
    assert_eq!(call(&merged, &(), "double", r#"{"n":"8"}"#).await.code(), "invalid_arguments");
}

#[tokio::test]
async fn writes_merge_only_on_one_ledger() {
    let (approvals, approver) = Approvals::in_memory();
    let erasing = Toolbox::builder().approvals(approvals.clone()).tool::<erase>().build().unwrap();
    let resetting = |approvals| Toolbox::builder().approvals(approvals).tool::<reset>().build().unwrap();
    let error = erasing.merge(&resetting(Approvals::in_memory().0)).unwrap_err();
    assert_eq!(error.tools().collect::<Vec<_>>(), ["reset"]);

    let reads = Toolbox::builder().tool::<double>().build().unwrap();
    let merged = reads.merge(&erasing).unwrap().merge(&resetting(approvals)).unwrap();
    let held = call(&merged, &(), "reset", "").await;
    let proposal = held.proposal().unwrap();
    approver.approve(proposal.id(), proposal.digest(), &Principal::new("boss")).await.unwrap();
    assert_eq!(merged.resume(&(), proposal.id()).await.code(), "ok");
}

#[tokio::test]
async fn a_narrowed_toolbox_runs_nothing_else_even_with_an_approval() {
    let (approvals, approver) = Approvals::in_memory();
    let all = Toolbox::builder()
        .approvals(approvals)
        .tool::<double>()
        .tool::<erase>()
        .tool::<halve>()
        .build()
        .unwrap();
    let erase_call = Call::new("", "erase", "{}");
    let held = all.dispatch(&(), &erase_call).await;
    let proposal = held.proposal().unwrap();
    let token = approver.approve(proposal.id(), proposal.digest(), &Principal::new("boss")).await.unwrap();

    for reads in [all.filter(|tool| tool.effect() == Effect::Read), all.only(["halve", "double"]).unwrap()] {
        assert_eq!(names(&reads), ["double", "halve"]);
        assert_eq!(reads.dispatch(&(), &erase_call).await.code(), "unsupported_tool");
        assert_eq!(reads.execute(&(), &erase_call, &token).await.code(), "unsupported_tool");
        assert_eq!(reads.resume(&(), proposal.id()).await.code(), "unsupported_tool");
    }
    assert_eq!(
        all.execute(&(), &Call::new("", "double", r#"{"n":1}"#), &token).await.code(),
        "approval_invalid"
    );
    let executed = all.execute(&(), &erase_call, &token).await;
    assert!(executed.is_ok() && !executed.is_replay());
    assert_eq!(all.only(["double", "triple"]).unwrap_err().tools().collect::<Vec<_>>(), ["triple"]);
}
