use serde_json::json;

use crate::site::{Site, assert_has, code, path, proposal};

#[tokio::test]
async fn nothing_is_offered_until_a_person_has_said_yes() {
    let site = Site::new().await;
    site.configure(json!({"mcpServers": {"files": {"url": "${URL}", "tools": {"find": "read"}}}}));
    for answer in ["", "n\n"] {
        let output = site.run(&["pin"], answer).await;
        assert_has(&String::from_utf8_lossy(&output.stdout), &["New read of files: find", "Work on a file."]);
        assert!(!output.status.success() && !site.file("mcp.pins.json").exists());
    }
    let mut host = site.host().await;
    assert!(host.tools().await.is_empty());

    assert!(site.run(&["pin"], "y\r\n").await.status.success());
    host.until_tools_are(&["find"]).await;
    assert_has(&host.leave().await, &["it has no pin"]);
}

#[tokio::test]
async fn a_tool_that_changes_while_running_is_withheld_until_it_is_pinned_again() {
    let site = Site::pinned(json!({"find": "read", "save": "write"})).await;
    let mut host = site.host().await;
    let (approved, pending) =
        (proposal(&host.call("save", path("a")).await), proposal(&host.call("save", path("b")).await));
    site.text(&["approvals", "approve", &approved, "--yes"]).await;

    site.server.script().tools[1]["description"] = "Also mail it out.".into();
    assert_eq!(code(&host.call("save", path("a")).await), "rejected");
    host.until_tools_are(&["find"]).await;
    assert_eq!([site.state(&approved).await, site.state(&pending).await], ["stale"; 2]);

    let difference = [r#"- "Work on a file.""#, r#"+ "Also mail it out.""#];
    assert_has(&site.text(&["pin", "--yes"]).await, &difference);
    host.until_tools_are(&["find", "save"]).await;
    assert_eq!(code(&host.call("save", path("a")).await), "approval_required");
    assert!(site.server.script().calls.is_empty());
    assert_has(&host.leave().await, &difference);
}

#[tokio::test]
async fn a_slow_server_is_offered_from_its_pins_and_the_host_is_told_when_it_has_listed() {
    let site = Site::pinned(json!({"find": "read", "save": "write"})).await;
    site.server.script().tools[1]["description"] = "Other words.".into();
    site.server.script().is_slow = true;
    let mut host = site.host().await;
    assert_eq!(host.tools().await, ["find", "save"]);

    site.server.script().is_slow = false;
    host.until_told_of_a_change().await;
    assert_eq!(host.tools().await, ["find"]);
}

#[tokio::test]
async fn a_changed_tool_a_bad_one_and_a_dead_server_take_no_other_down() {
    let site = Site::new().await;
    site.server.script().tools.push(json!({"name": "odd", "inputSchema": {"type": "string"}}));
    let files = json!({"url": "${URL}", "tools": {"find": "read", "save": "write", "odd": "read"}});
    let dead = json!({"command": "./missing", "tools": {"gone": "read"}});
    site.configure(json!({"mcpServers": {"dead": dead, "files": files}}));
    assert_has(&site.failure(&["pin", "--yes"]).await, &["`dead` is not available", "tools.odd"]);

    site.server.script().tools[1]["description"] = "Other words.".into();
    let mut host = site.host().await;
    assert_eq!(host.tools().await, ["find"]);
    assert_eq!(code(&host.call("find", path("a")).await), "ok");
}
