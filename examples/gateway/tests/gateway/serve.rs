use std::fs;

use reqwest::Client;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::site::{Site, assert_has, path, soon};

#[tokio::test]
async fn a_waiting_call_runs_when_the_inbox_approves_and_no_credential_works_as_the_other() {
    let site = Site::pinned(json!({"save": "write"})).await;
    let mut gateway = site.spawn(&["serve", "--port", "0", "--wait", "2m"]);
    let mut lines = BufReader::new(gateway.stdout.take().unwrap()).lines();
    let first = soon(lines.next_line()).await.unwrap().unwrap();
    let inbox = first.split_whitespace().last().unwrap();
    let accounts: Value = serde_json::from_slice(&fs::read(site.file("mcp.accounts.json")).unwrap()).unwrap();
    let (bearer, password) = (accounts["bearer"].as_str().unwrap(), accounts["approvers"]["owner"].as_str());

    let http = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "progressToken": 1,
    });
    let params = json!({"name": "save", "arguments": path("a"), "_meta": meta});
    let call = |token: &str| {
        let request = http.post(inbox.replace("/inbox", "/mcp")).bearer_auth(token);
        let request =
            request.header("accept", "application/json, text/event-stream").header("mcp-name", "save");
        let request = request.header("mcp-protocol-version", "2026-07-28").header("mcp-method", "tools/call");
        request.json(&json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})).send()
    };
    assert_eq!(call(password.unwrap()).await.unwrap().status(), 401);
    for intruder in [
        http.get(inbox),
        http.get(inbox).bearer_auth(bearer),
        http.get(inbox).basic_auth("owner", Some(bearer)),
    ] {
        assert_eq!(intruder.send().await.unwrap().status(), 401);
    }

    let mut waiting = call(bearer).await.unwrap();
    while !String::from_utf8_lossy(&soon(waiting.chunk()).await.unwrap().unwrap()).contains("Waiting") {}
    let list = http.get(inbox).basic_auth("owner", password).header("accept", "application/json");
    let list: Value = list.send().await.unwrap().json().await.unwrap();
    let proposal = &list["proposals"][0];
    let page = format!("{inbox}/proposals/{}", proposal["id"].as_str().unwrap());
    let decision = json!({"action": "approve", "digest": proposal["digest"]});
    assert_eq!(
        http.post(page).basic_auth("owner", password).json(&decision).send().await.unwrap().status(),
        200
    );

    assert_has(&soon(waiting.text()).await.unwrap(), &[r#""isError":false"#]);
    assert_eq!(site.server.script().calls.len(), 1);
}
