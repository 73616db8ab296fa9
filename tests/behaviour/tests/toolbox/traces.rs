use behaviour_tests::Trace;
use contract_runtime::{Approvals, Approved, Call, Controls, Principal, Toolbox, tool};

use crate::call;

/// Greet.
#[tool(read, version = 3, authorize = name != "root")]
async fn greet(name: String) -> String {
    format!("Hello, {name}")
}

/// Erase.
#[tool(write)]
async fn erase(_: &Approved) {
    tracing::info_span!("inside").in_scope(|| ());
}

#[tokio::test]
async fn each_call_has_a_span_with_its_outcome_and_no_content() {
    let (trace, toolbox) = (Trace::capture(), Toolbox::builder().tool::<greet>().build().unwrap());
    for (name, arguments) in
        [("greet", r#"{"name":"Ada"}"#), ("greet", r#"{"name":"root"}"#), ("made_up", "{}")]
    {
        let _ = call(&toolbox, &(), name, arguments).await;
    }
    let spans = trace.spans("execute_tool");
    let column = |field| spans.iter().map(|span| span.field(field)).collect::<Vec<_>>();
    assert_eq!(column("gen_ai.tool.name"), [Some("greet"), Some("greet"), Some("(unknown)")]);
    assert_eq!(column("gen_ai.tool.call.id"), [Some("call_1"); 3]);
    assert_eq!(column("contract.outcome"), [Some("ok"), Some("not_authorized"), Some("unsupported_tool")]);
    assert_eq!(column("contract.gate"), [None, Some("policy"), Some("allowlist")]);
    assert_eq!(column("contract.schema.version"), [Some("3"), Some("3"), None]);
    assert!(column("contract.latency_ms").iter().all(Option::is_some));
    assert!(!format!("{spans:?}").contains("Ada"));
}

#[tokio::test]
async fn content_is_recorded_on_request() {
    let (trace, toolbox) =
        (Trace::capture(), Toolbox::builder().trace_content(true).tool::<greet>().build().unwrap());
    let _ = call(&toolbox, &(), "greet", r#"{"name":"Ada"}"#).await;
    let span = &trace.spans("execute_tool")[0];
    assert_eq!(span.field("gen_ai.tool.call.arguments"), Some(r#"{"name":"Ada"}"#));
    assert_eq!(span.field("gen_ai.tool.call.result"), Some(r#""Hello, Ada""#));
}

#[tokio::test]
async fn a_resumed_write_runs_inside_its_calls_span() {
    let (trace, (approvals, approver)) = (Trace::capture(), Approvals::in_memory());
    let toolbox = Toolbox::builder().approvals(approvals).tool::<erase>().build().unwrap();
    let held = call(&toolbox, &(), "erase", "").await;
    let proposal = held.proposal().unwrap();
    approver.approve(proposal.id(), proposal.digest(), &Principal::new("boss")).await.unwrap();
    assert!(toolbox.resume(&(), proposal.id()).await.is_ok());

    let (spans, id) = (trace.spans("execute_tool"), proposal.id().to_string());
    for (span, outcome) in spans.iter().zip(["approval_required", "ok"]) {
        assert_eq!(span.field("contract.outcome"), Some(outcome));
        assert_eq!(
            (span.field("gen_ai.tool.name"), span.field("contract.proposal.id")),
            (Some("erase"), Some(&*id))
        );
    }
    assert_eq!((spans.len(), trace.spans("inside")[0].parent()), (2, Some("execute_tool")));
}

#[tokio::test]
async fn every_way_to_run_a_write_names_its_proposal() {
    let (trace, (approvals, approver)) = (Trace::capture(), Approvals::in_memory());
    let toolbox = Toolbox::builder().approvals(approvals).tool::<erase>().build().unwrap();
    let call = Call::new("call_1", "erase", "");
    let held = toolbox.dispatch(&(), &call).await;
    let proposal = held.proposal().unwrap();
    let token = approver.approve(proposal.id(), proposal.digest(), &Principal::new("boss")).await.unwrap();
    assert!(toolbox.execute(&(), &call, &token).await.is_ok());
    assert!(toolbox.resume_call(&(), &call, proposal.id(), Controls::new()).await.is_ok());

    let (spans, id) = (trace.spans("execute_tool"), proposal.id().to_string());
    assert_eq!(
        spans.iter().map(|span| span.field("contract.proposal.id")).collect::<Vec<_>>(),
        [Some(&*id); 3]
    );
}
