//! However a stream's lines are cut or spelled, each call is read once, and nothing else passes for one.

use serde_json::json;
use tokio::task::yield_now;

use crate::{
    client::{Client, SESSIONS, code},
    rig::{Rig, Way},
};

fn whoami(id: u32) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"whoami"}}}}"#)
}

/// The ids of the results that come before the answer to one more call.
async fn ids_of_results(client: &mut Client) -> Vec<u64> {
    client.write(&format!("{}\n", whoami(999))).await;
    let mut ids = Vec::new();
    loop {
        let message = client.receive().await;
        match message["id"].as_u64() {
            Some(999) => return ids,
            Some(id) if message.get("result").is_some() => ids.push(id),
            _ => {}
        }
    }
}

#[tokio::test]
async fn calls_among_other_messages_are_each_answered_once_wherever_the_text_is_cut() {
    let ping = r#"{"jsonrpc":"2.0","id":12,"method":"ping"}"#;
    let text = format!("{}\n{}\r\n{ping}\n\nnot json\n{}\n", whoami(10), whoami(11), whoami(13));
    let mut client = Rig::new().connect(Way::Pipe(SESSIONS), "ada").await;
    for cut in 0..text.len() {
        client.write(&text[..cut]).await;
        yield_now().await;
        client.write(&text[cut..]).await;
        let mut ids = Vec::new();
        for _ in 0..4 {
            ids.push(client.receive().await["id"].as_u64().unwrap());
        }
        ids.sort_unstable();
        assert_eq!(ids, [10, 11, 12, 13], "cut at {cut}");
    }
    assert!(ids_of_results(&mut client).await.is_empty());
}

#[tokio::test]
async fn a_cancellation_that_comes_with_its_call_finds_it() {
    let rig = Rig::new();
    let (mut client, server) = rig.pipe(SESSIONS, "ada");
    client.open(json!({})).await;
    let call = client.message("tools/call", json!({"name": "hang"}));
    let cancellation =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": call["id"]}});
    client.write(&format!("{call}\n{cancellation}\n")).await;
    assert_eq!(code(&client.call("whoami", json!({})).await), "ok");
    client.end_input();

    // A call that is still under way would be given five seconds.
    tokio::time::pause();
    let ended_at = tokio::time::Instant::now();
    server.await.unwrap().unwrap();
    assert_eq!(ended_at.elapsed().as_secs(), 0);
}

#[tokio::test]
async fn the_end_of_a_line_that_is_too_long_is_no_call() {
    let rig = Rig::new().with(|server| server.with_message_bytes(1000));
    let mut client = rig.connect(Way::Pipe(SESSIONS), "ada").await;
    client.write(&"x".repeat(1001)).await;
    yield_now().await;
    client.write(&format!("{}\n", whoami(10))).await;
    assert!(ids_of_results(&mut client).await.is_empty());
}

#[tokio::test]
async fn a_call_may_be_spelled_in_any_way_that_is_still_json_rpc() {
    let mut client = Rig::new().connect(Way::Pipe(SESSIONS), "ada").await;
    for line in [
        format!("\u{feff}{}", whoami(10)),
        format!("  {}  ", whoami(10)),
        r#"{"params": {"name": "whoami"}, "method": "tools\/call", "id": 10, "jsonrpc": "2.0"}"#.into(),
    ] {
        client.write(&format!("{line}\n")).await;
        assert_eq!(client.result().await["structuredContent"]["name"], "ada", "{line}");
    }
    for line in [
        r#"["2.0","tools/call",10,{"name":"whoami"}]"#,
        r#"{"jsonrpc":"2.0","id":10,"method":"tools/call","params":[{},"whoami"]}"#,
        r#"{"jsonrpc":"1.0","id":10,"method":"tools/call","params":{"name":"whoami"}}"#,
        r#"{"jsonrpc":"2.0","id":10,"method":"prompts/get","params":{"name":"whoami"}}"#,
        r#"{"jsonrpc":"2.0","id":10,"method":"tools/call","params":{"name":"whoami"}}}"#,
    ] {
        client.write(&format!("{line}\n")).await;
        assert!(ids_of_results(&mut client).await.is_empty(), "{line}");
    }
}
