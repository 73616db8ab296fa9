use mcp_tests::Answer;
use serde_json::json;

use crate::site::{Site, assert_has, code, path, proposal};

#[tokio::test]
async fn a_write_runs_once_after_approval_and_across_a_restart() {
    let site = Site::pinned(json!({"find": "read", "save": "write"})).await;
    let mut host = site.host().await;
    assert_eq!(
        host.call("find", path("a")).await["content"],
        json!([{"type": "text", "text": r#"{"path":"a"}"#}])
    );
    let id = &proposal(&host.call("save", path("a")).await);
    host.leave().await;

    assert_has(&site.text(&["approvals", "list"]).await, &[id, "files: save"]);
    assert_has(&site.failure(&["approvals", "approve", id]).await, &[r#"path: "a""#, "--yes"]);
    assert_eq!(site.state(id).await, "pending");
    assert!(site.run(&["approvals", "approve", id], "y\n").await.status.success());

    let mut host = site.host().await;
    assert_eq!(code(&host.call("save", path("a")).await), "ok");
    let again = proposal(&host.call("save", path("a")).await);
    site.text(&["approvals", "deny", &again]).await;
    assert_eq!(code(&host.call("save", path("a")).await), "approval_denied");
    assert_eq!(site.server.script().calls.len(), 2);
    assert!(site.file("mcp.ledger.db").exists());
}

#[tokio::test]
async fn a_result_reaches_the_host_as_its_server_gave_it() {
    let site = Site::pinned(json!({"find": "read"})).await;
    let mut host = site.host().await;
    let image = json!({"type": "image", "data": "AQID", "mimeType": "image/png"});
    for text in ["One.", r#"{"n":1}"#] {
        for content in
            [json!([{"type": "text", "text": text}]), json!([image, {"type": "text", "text": text}])]
        {
            site.server.script().answer =
                Answer::Result(json!({"content": content, "structuredContent": {"n": 1}}));
            let result = host.call("find", path("a")).await;
            assert_eq!((&result["content"], &result["structuredContent"]), (&content, &json!({"n": 1})));
        }
    }
}

#[tokio::test]
async fn a_failure_holds_up_only_its_own_call_or_target() {
    let failure = json!({"isError": true, "content": [{"type": "text", "text": "No such file."}]});
    for (rule, first, reworded) in [
        (json!("write"), "uncertain", "approval_required"),
        (json!({"target": "path"}), "uncertain", "uncertain"),
        (json!({"target": "path", "errors_change_nothing": true}), "tool_failed", "approval_required"),
    ] {
        let site = Site::pinned(json!({"save": rule})).await;
        site.server.script().answer = Answer::Result(failure.clone());
        let mut host = site.host().await;
        site.text(&["approvals", "approve", &proposal(&host.call("save", path("a")).await), "--yes"]).await;
        assert_eq!(code(&host.call("save", path("a")).await), first);
        assert_eq!(code(&host.call("save", json!({"path": "a", "size": 1})).await), reworded);
        assert_eq!(code(&host.call("save", path("b")).await), "approval_required");
    }
}

#[tokio::test]
async fn an_allowance_a_ceiling_and_two_people_come_from_the_file() {
    let allowance = json!({"most": 10, "per": "1h", "argument": "size", "despite_untrusted": true});
    let save = json!({"target": "path", "allowance": allowance, "ceiling": {"most": 20, "per": "1d", "argument": "size"}});
    let site = Site::pinned(json!({"save": save, "find": {"people": 2}})).await;
    let mut host = site.host().await;
    for (size, expected) in
        [(7.5_f64, "ok"), (3.0, "approval_required"), (13.0, "rejected"), (-1.0, "rejected"), (2.0, "ok")]
    {
        let result = host.call("save", json!({"path": size.to_string(), "size": size})).await;
        assert_eq!(code(&result), expected, "{size}: {result}");
    }

    let id = &proposal(&host.call("find", path("a")).await);
    for (name, expected) in [("maria", "approval_required"), ("omar", "ok")] {
        site.text(&["approvals", "approve", id, "--yes", "--as", name]).await;
        assert_eq!(code(&host.call("find", path("a")).await), expected);
    }
}

#[tokio::test]
async fn an_approval_goes_stale_when_its_server_is_reached_in_another_way() {
    let site = Site::pinned(json!({"save": "write"})).await;
    let mut files = json!({"url": site.server.url, "tools": {"save": "write"}});
    let mut id = proposal(&site.host().await.call("save", path("a")).await);
    for (key, value) in [("url", json!("${URL}?shop=2")), ("headers", json!({"X-Account": "other"}))] {
        site.text(&["approvals", "approve", &id, "--yes"]).await;
        files[key] = value;
        site.configure(json!({"mcpServers": {"files": files}}));
        let result = site.host().await.call("save", path("a")).await;
        assert_eq!((code(&result), site.state(&id).await), ("approval_required", json!("stale")));
        id = proposal(&result);
    }
    assert!(site.server.script().calls.is_empty());
}

#[tokio::test]
async fn a_new_prefix_does_not_lift_the_fence_of_an_uncertain_write() {
    let tools = json!({"save": "write", "find": "write"});
    let site = Site::pinned(tools.clone()).await;
    site.server.script().answer = Answer::BrokenStream;
    let mut host = site.host().await;
    let id = &proposal(&host.call("save", path("a")).await);
    site.text(&["approvals", "approve", id, "--yes"]).await;
    assert_eq!(code(&host.call("save", path("a")).await), "uncertain");
    host.leave().await;

    site.configure(json!({"mcpServers": {"files": {"url": "${URL}", "prefix": "my_", "tools": tools}}}));
    let mut host = site.host().await;
    let refused = host.call("my_save", path("a")).await;
    assert_eq!(code(&refused), "rejected");
    assert_has(&refused.to_string(), &[id, "`save`"]);
    assert_eq!(code(&host.call("my_find", path("a")).await), "approval_required");

    site.text(&["approvals", "reconcile", id, "not-applied"]).await;
    assert_eq!(code(&host.call("my_save", path("a")).await), "approval_required");
    assert_has(&host.leave().await, &["uncertain writes: 1"]);
}
