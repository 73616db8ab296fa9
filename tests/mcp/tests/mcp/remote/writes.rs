use contract_runtime::{ProposalState, mcp_client::RemoteTool};
use mcp_tests::Answer;
use serde_json::json;

use super::bridge::{Bridge, path, skip, until};

fn not_found() -> Answer {
    Answer::Result(json!({"isError": true, "content": [{"type": "text", "text": "No such file."}]}))
}

#[tokio::test]
async fn a_write_waits_whatever_its_server_hints_and_is_sent_once() {
    let (bridge, server) = Bridge::scripted().await;
    let id = bridge.approved("save", path("a")).await;
    assert!(server.script().calls.is_empty());
    for is_replay in [false, true] {
        let outcome = bridge.resume(id).await;
        assert_eq!((outcome.model_text(), outcome.is_replay()), (r#"{"path":"a"}"#, is_replay));
    }
    assert_eq!(server.script().calls.len(), 1);
}

#[tokio::test]
async fn a_write_without_an_answer_is_uncertain_under_any_setting_and_never_sent_again() {
    let asks = Answer::Result(json!({"resultType": "input_required", "requestState": "s"}));
    let odd = Answer::Result(json!({"content": 7}));
    for answer in
        [Answer::BrokenStream, Answer::Status(404), Answer::Status(502), Answer::Error(-32603), asks, odd]
    {
        let (mut bridge, server) = Bridge::scripted().await;
        bridge.import("find", "save", RemoteTool::errors_change_nothing);
        let id = bridge.approved("save", path("a")).await;
        server.script().answer = answer.clone();
        assert_eq!(bridge.resume(id).await.code(), "uncertain", "{answer:?}");

        server.script().answer = Answer::Echo;
        assert_eq!(bridge.resume(id).await.code(), "uncertain");
        assert_eq!(bridge.call("save", json!({"path": "a", "size": 1})).await.code(), "uncertain");
        assert_eq!(bridge.call("save", path("b")).await.code(), "approval_required");
        assert_eq!(server.script().calls.len(), 1, "{answer:?}");
    }
}

#[tokio::test]
async fn a_write_that_outlasts_its_timeout_and_grace_is_not_cancelled_on_its_server() {
    let (bridge, server) = Bridge::scripted().await;
    let id = bridge.approved("save", path("a")).await;
    server.script().answer = Answer::Never;
    let time_out = async {
        until(|| server.script().calls.len() == 1).await;
        skip(61).await;
    };
    assert_eq!(tokio::join!(bridge.resume(id), time_out).0.code(), "uncertain");
    skip(3_600).await;
    bridge.approvals.wait_for_writes().await;

    // Messages go out in order, so a cancellation would have arrived by the end of these.
    for _ in 0..2 {
        bridge.remote.list().await.unwrap();
    }
    assert_eq!(server.script().cancellations, 0);
}

#[tokio::test]
async fn a_reported_error_is_uncertain_unless_the_tool_is_known_to_change_nothing_then() {
    for answer in [not_found(), Answer::Error(-32602)] {
        let (mut bridge, server) = Bridge::scripted().await;
        server.script().answer = answer;
        let id = bridge.approved("save", path("a")).await;
        assert_eq!(bridge.resume(id).await.code(), "uncertain");

        bridge.import("find", "save", RemoteTool::errors_change_nothing);
        let id = bridge.approved("save", path("b")).await;
        assert_eq!(bridge.resume(id).await.code(), "tool_failed");
        assert_eq!(bridge.state(id).await, ProposalState::NotApplied);
    }
}

#[tokio::test]
async fn a_reads_error_is_shown() {
    let (bridge, server) = Bridge::scripted().await;
    server.script().answer = not_found();
    let outcome = bridge.call("find", path("a")).await;
    assert!(outcome.code() == "tool_failed" && outcome.model_text().contains("No such file."));
}

#[tokio::test]
async fn a_server_that_is_down_spends_no_approval() {
    let (bridge, server) = Bridge::scripted().await;
    let id = bridge.approved("save", path("a")).await;
    server.script().is_down = true;
    assert_eq!(bridge.resume(id).await.code(), "unavailable");
    assert_eq!(bridge.state(id).await, ProposalState::Approved);

    server.script().is_down = false;
    crate::client::soon(async {
        while !bridge.resume(id).await.is_ok() {
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    })
    .await;
    assert_eq!(server.script().calls.len(), 1);
}
