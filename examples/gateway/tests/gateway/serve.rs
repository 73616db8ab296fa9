use std::fs;

use reqwest::Client;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::site::{Site, assert_has, path, soon};

const GOLDEN: &str = include_str!("accounts-1.json");

/// The running gateway, and the URL of its inbox.
async fn serve(site: &Site) -> (impl Sized + use<>, String) {
    let mut gateway = site.spawn(&["serve", "--port", "0", "--wait", "2m"]);
    let mut lines = BufReader::new(gateway.stdout.take().unwrap()).lines();
    let first = soon(lines.next_line()).await.unwrap().unwrap();
    ((gateway, lines), first.split_whitespace().last().unwrap().to_owned())
}

fn client() -> Client {
    Client::builder().no_proxy().tls_certs_only([]).build().unwrap()
}

#[tokio::test]
async fn the_golden_accounts_sign_in_and_sessions_are_capped() {
    let site = Site::pinned(json!({"save": "write"})).await;
    fs::write(site.file("mcp.accounts.json"), format!("\u{feff}{}", GOLDEN.replace('\n', "\r\n"))).unwrap();
    let ((_gateway, inbox), http) = (serve(&site).await, client());
    let page = http.get(&inbox).basic_auth("owner", Some("the-password-of-the-owner"));
    assert_eq!(page.send().await.unwrap().status(), 200);

    let info = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info});
    let opening = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    for count in 1..=129 {
        let request = http.post(inbox.replace("/inbox", "/mcp")).bearer_auth("the-token-of-every-client");
        let request = request.header("accept", "application/json, text/event-stream").json(&opening);
        assert_eq!(request.send().await.unwrap().status(), if count <= 128 { 200 } else { 429 });
    }
}

#[tokio::test]
async fn bad_accounts_are_named_with_their_fault_and_left_as_they_are() {
    let site = Site::pinned(json!({"save": "write"})).await;
    for (old, new, fault) in [
        (": 1,", r#": 2, "roles": [],"#, "format 2"),
        ("bearer", "baerer", "line 3"),
        ("the-token-of-every-client", "short", "under 20 characters"),
        ("the-token-of-every-client", "the-password-of-the-owner", "used twice"),
        (r#""owner""#, r#""a:b""#, "colon"),
    ] {
        let text = GOLDEN.replace(old, new);
        fs::write(site.file("mcp.accounts.json"), &text).unwrap();
        let message = site.failure(&["serve", "--port", "0"]).await;
        assert_has(&message, &["mcp.accounts.json", fault]);
        assert!(!message.contains("-of-"), "{message}");
        assert_eq!(fs::read_to_string(site.file("mcp.accounts.json")).unwrap(), text);
    }
}

#[tokio::test]
async fn a_waiting_call_runs_when_the_inbox_approves_and_no_credential_works_as_the_other() {
    let site = Site::pinned(json!({"save": "write"})).await;
    let (_gateway, inbox) = &serve(&site).await;
    let written = fs::read_to_string(site.file("mcp.accounts.json")).unwrap();
    let accounts: Value = serde_json::from_str(&written).unwrap();
    let (bearer, password) = (accounts["bearer"].as_str().unwrap(), accounts["approvers"]["owner"].as_str());
    #[cfg(unix)]
    for file in ["mcp.accounts.json", "mcp.key", "mcp.ledger.db"] {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(site.file(file).metadata().unwrap().mode() & 0o077, 0, "{file}");
    }
    let masked = written.replace(bearer, "the-token-of-every-client");
    assert_eq!(masked.replace(password.unwrap(), "the-password-of-the-owner"), GOLDEN);

    let http = client();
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
