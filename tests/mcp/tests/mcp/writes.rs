//! Approval outside the client.

use behaviour_tests::Trace;
use contract_runtime::{DynamicTool, ProposalState, Toolbox, mcp::Server};
use serde_json::json;

use crate::{
    client::{STATELESS, code, text},
    forms::{answer_to, yes},
    rig::{EVERY_WAY, Rig, Way, manager, payment},
};

#[tokio::test]
async fn a_write_waits_for_approval_and_then_the_same_call_runs_it_once() {
    for way in EVERY_WAY {
        let rig = Rig::new()
            .with(|server| server.with_approval_hint(|proposal| format!("See /inbox/{}", proposal.id())));
        let mut client = rig.connect(way, "ada").await;
        let waiting = client.call("pay", payment(5)).await;
        let id = rig.only_proposal().await.id();
        assert_eq!(code(&waiting), "approval_required");
        assert!(
            text(&waiting).starts_with("Not run") && text(&waiting).contains(&format!("See /inbox/{id}"))
        );
        assert_eq!(waiting["_meta"]["contract-runtime/proposal"], id.to_string());
        assert_eq!(client.call("pay", payment(5)).await, waiting);

        let token = rig.approve().await;
        assert!(rig.bank.payments().is_empty());
        assert_eq!(client.call("pay", payment(5)).await["structuredContent"], json!({"paid": 5}));
        assert_eq!(code(&client.call("pay", payment(5)).await), "approval_required");
        assert_eq!(rig.bank.payments(), [5]);
        let signature = token.expose().rsplit('.').next().unwrap();
        assert!(!client.transcript.contains(signature));
    }
}

#[tokio::test]
async fn an_approval_serves_neither_other_arguments_nor_another_caller() {
    for way in EVERY_WAY {
        let rig = Rig::new();
        let (mut ada, mut eve) = (rig.connect(way, "ada").await, rig.connect(way, "eve").await);
        ada.call("pay", payment(1 << 53)).await;
        rig.approve().await;
        assert_eq!(code(&ada.call("pay", payment((1 << 53) + 1)).await), "approval_required");
        assert_eq!(code(&eve.call("pay", payment(1 << 53)).await), "approval_required");
        assert!(rig.bank.payments().is_empty());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_that_race_for_one_approval_pay_once() {
    for way in EVERY_WAY {
        let rig = Rig::new();
        let mut client = rig.connect(way, "ada").await;
        client.call("pay", payment(5)).await;
        rig.approve().await;
        for _ in 0..8 {
            client.start("pay", payment(5)).await;
        }
        for _ in 0..8 {
            client.result().await;
        }
        assert_eq!(rig.bank.payments(), [5]);
    }
}

#[tokio::test]
async fn a_denial_and_its_reason_reach_the_client() {
    let rig = Rig::new();
    let mut client = rig.connect(Way::Pipe(STATELESS), "ada").await;
    client.call("pay", payment(5)).await;
    let proposal = rig.only_proposal().await;
    rig.approver.deny(proposal.id(), proposal.digest(), &manager(), "Too much.").await.unwrap();
    let result = client.call("pay", payment(5)).await;
    assert_eq!(code(&result), "approval_denied");
    assert!(text(&result).contains("Too much.") && rig.bank.payments().is_empty());
}

#[tokio::test]
async fn without_the_option_a_clients_answer_approves_nothing() {
    let rig = Rig::new();
    let mut client = rig.connect(Way::Pipe(STATELESS), "ada").await;
    let state = client.call("pay", payment(5)).await["_meta"]["contract-runtime/proposal"].take();
    assert_eq!(code(&answer_to(&mut client, "pay", payment(5), &state, yes()).await), "approval_required");
    assert_eq!(rig.only_proposal().await.state(), ProposalState::Pending);
}

#[tokio::test]
async fn a_recorded_result_is_checked_against_the_schema_that_is_listed_now() {
    let mut rig = Rig::new();
    let deploy = |rig: &Rig, kind: &str| {
        let tool = DynamicTool::write("act", "Act.", json!({"type": "object", "properties": {}}), |_, _| {
            Box::pin(async { Ok(json!(7)) })
        });
        let builder = Toolbox::builder().approvals(rig.approvals.clone());
        let toolbox = builder.tools(tool.output_schema(json!({"type": kind}))).build().unwrap();
        Server::new("bank", "1", toolbox).with_form_approval(rig.approver.clone())
    };
    rig.server = deploy(&rig, "integer");
    let mut client = rig.connect(Way::Pipe(STATELESS), "ada").await;
    let state = client.call("act", json!({})).await["requestState"].take();
    assert_eq!(answer_to(&mut client, "act", json!({}), &state, yes()).await["structuredContent"], 7);

    rig.server = deploy(&rig, "string");
    let trace = Trace::capture();
    let mut client = rig.connect(Way::Pipe(STATELESS), "ada").await;
    let result = answer_to(&mut client, "act", json!({}), &state, yes()).await;
    assert_eq!((code(&result), result.get("structuredContent")), ("output_withheld", None));
    assert_eq!(trace.errors().len(), 1);
}
