//! A client that calls again is told what has happened meanwhile.

use contract_runtime::{Toolbox, mcp::Server};
use serde_json::{Value, json};

use crate::{
    client::{SESSIONS, STATELESS, code, soon, text},
    forms::Asked,
    rig::{EVERY_WAY, Rig, Way, payment},
};

#[track_caller]
fn assert_is_told(result: &Value) {
    let content = result["content"].to_string();
    assert!(content.contains("has already run") && content.contains(r#"{\"paid\":5}"#), "{result}");
    assert!(!text(result).starts_with("Not run"), "{result}");
}

#[tokio::test]
async fn a_write_whose_call_was_cancelled_gives_its_result_to_the_next_call_once() {
    for way in EVERY_WAY {
        let rig = Rig::new();
        let mut client = rig.connect(way, "ada").await;
        rig.start_slow_payment(&mut client).await;
        // From 2026-07-28 this breaks the stream.
        client.cancel().await;
        soon(rig.bank.stopped.notified()).await;
        rig.bank.release.notify_one();
        soon(rig.approvals.wait_for_writes()).await;

        let mut client = rig.connect(way, "ada").await;
        let result = client.call("pay_slowly", json!({"cents": 5})).await;
        assert_is_told(&result);
        assert_eq!(result["structuredContent"], json!({"paid": 5}));
        rig.only_proposal().await;
        assert_eq!(code(&client.call("pay_slowly", json!({"cents": 5})).await), "approval_required");
        assert_eq!(rig.bank.payments(), [5]);
    }
}

#[tokio::test]
async fn a_write_whose_client_vanished_is_told_first_even_on_a_server_that_waits() {
    for way in EVERY_WAY {
        let rig = Rig::new();
        let mut client = rig.connect(way, "ada").await;
        rig.start_slow_payment(&mut client).await;
        drop(client);
        rig.bank.release.notify_one();
        soon(rig.approvals.wait_for_writes()).await;

        let rig = rig.with(|server| server.with_wait(std::time::Duration::MAX));
        assert_is_told(&rig.connect(way, "ada").await.call("pay_slowly", json!({"cents": 5})).await);
        assert_eq!(rig.bank.payments(), [5]);
    }
}

#[tokio::test]
async fn a_write_that_someone_else_resumed_gives_its_result_and_no_form() {
    for way in EVERY_WAY {
        let rig = Rig::new();
        rig.connect(way, "ada").await.call("pay", payment(5)).await;
        let id = rig.approve().await.proposal_id();
        let elsewhere = mcp_tests::tools(rig.approvals.clone()).build().unwrap();
        assert!(elsewhere.resume(&rig.user("ada"), id).await.is_ok());

        let rig = rig.with_forms();
        let result = rig.connect(way, "ada").await.call("pay", payment(5)).await;
        assert_is_told(&result);
        assert_eq!((code(&result), rig.bank.payments()), ("ok", vec![5]));
    }
}

#[tokio::test]
async fn declining_a_repeat_does_not_hide_the_first_run() {
    let rig = Rig::new().with_forms();
    let mut client = rig.connect(Way::Pipe(SESSIONS), "ada").await;
    Asked::by(&mut client).await.answer(&mut client, crate::forms::yes()).await;
    let declined = Asked::by(&mut client).await.answer(&mut client, json!({"action": "decline"})).await;
    assert_eq!(code(&declined), "approval_denied");
    assert_is_told(&declined);
}

#[tokio::test]
async fn a_write_whose_tool_has_gone_is_not_reported_as_not_run() {
    for (to, expected) in [("bob", "output_withheld"), ("offline", "uncertain")] {
        let (rig, arguments) = (Rig::new(), json!({"to": to, "cents": 5}));
        let mut client = rig.connect(Way::Pipe(STATELESS), "ada").await;
        client.call("pay", arguments.clone()).await;
        rig.approve().await;
        client.call("pay", arguments.clone()).await;

        let empty = Toolbox::builder().approvals(rig.approvals.clone()).build().unwrap();
        let hidden = rig.server.clone().with_tool_filter(|_, tool| tool.name() != "pay");
        let mut rig = rig;
        for server in [Server::new("bank", "2", empty), hidden] {
            rig.server = server;
            for way in EVERY_WAY {
                let result = rig.connect(way, "ada").await.call("pay", arguments.clone()).await;
                assert!(code(&result) == expected && !text(&result).contains("Not run"), "{result}");

                let mut stranger = rig.connect(way, "eve").await;
                stranger.start("pay", arguments.clone()).await;
                assert_eq!(stranger.receive().await["error"]["code"], -32602);
            }
        }
    }
}
