use std::sync::{Arc, Mutex};

use contract_runtime::{
    Cancellation, Controls, Image, Limits, Part, Toolbox,
    mcp_client::{Endpoint, Remote},
};
use mcp_tests::{Answer, Scripted};
use serde_json::json;

use super::bridge::{Bridge, path, until};
use crate::rig::{Rig, listen};

#[tokio::test]
async fn a_read_passes_the_gates_and_goes_out_with_its_header_and_trace() {
    let server = Scripted::start().await;
    let mut bridge = Bridge::to(Endpoint::url(&server.url).unwrap().with_header("X-Key", "k").unwrap()).await;
    bridge.import("find", "save", |tool| tool);
    assert_eq!(bridge.call("find", json!({"size": 1})).await.code(), "invalid_arguments");

    let trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
    let outcome = bridge.call_with("find", path("a"), Controls::new().trace_parent(trace)).await;
    assert_eq!((outcome.model_text(), outcome.is_trusted()), (r#"{"path":"a"}"#, false));
    let script = server.script();
    assert_eq!((script.calls.len(), &script.calls[0]["_meta"]["traceparent"]), (1, &json!(trace)));
    assert_eq!(script.headers["x-key"], "k");
}

#[tokio::test]
async fn a_result_keeps_its_text_and_images_and_names_what_it_lacks() {
    let (bridge, server) = Bridge::scripted().await;
    let content = json!([
        {"type": "text", "text": "Here."},
        {"type": "image", "mimeType": "image/png", "data": "AQID"},
        {"type": "resource", "resource": {"uri": "file:///a", "text": "Inside."}},
        {"type": "audio", "mimeType": "audio/wav", "data": "AQID"},
    ]);
    server.script().answer = Answer::Result(json!({"content": content, "structuredContent": {"n": 1}}));
    let outcome = bridge.call("find", path("a")).await;
    let text = |text: &str| Part::Text(text.into());
    let image = Part::Image(Image::new("image/png", [1, 2, 3]));
    assert_eq!(outcome.parts(), [text("Here."), image, text("Inside."), text("[Left out: a sound]")]);
    assert_eq!(outcome.json(), Some(r#"{"n":1}"#));
}

#[tokio::test]
async fn a_result_must_fit_its_schema_and_the_limits() {
    let (mut bridge, server) = Bridge::scripted().await;
    server.script().tools[0]["outputSchema"] = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {"n": {"type": "integer", "format": "unix-time", "x-unit": "s"}},
        "required": ["n"],
    });
    bridge.pin().await;
    let builder = Toolbox::builder().lenient(true).limits(Limits::default().with_output_bytes(100));
    bridge.toolbox = builder.tools(bridge.tool("find").read()).build().unwrap();
    let long = json!([{"type": "text", "text": "x".repeat(100)}]);
    for (result, expected) in [
        (json!({"content": [], "structuredContent": {"n": 1}}), "ok"),
        (json!({"content": [], "structuredContent": {"n": "1"}}), "invalid_output"),
        (json!({"content": []}), "invalid_output"),
        (json!({"content": long, "structuredContent": {"n": 1}}), "invalid_output"),
    ] {
        server.script().answer = Answer::Result(result.clone());
        assert_eq!(bridge.call("find", path("a")).await.code(), expected, "{result}");
    }
}

#[tokio::test]
async fn a_cancelled_read_is_cancelled_on_its_server() {
    let (bridge, server) = Bridge::scripted().await;
    server.script().answer = Answer::Never;
    let stop = Cancellation::new();
    let cancel = async {
        until(|| server.script().calls.len() == 1).await;
        stop.cancel();
    };
    let (outcome, ()) =
        tokio::join!(bridge.call_with("find", path("a"), Controls::new().cancel_on(stop.clone())), cancel);
    assert_eq!(outcome.code(), "tool_failed");
    until(|| server.script().cancellations == 1).await;
}

#[tokio::test]
async fn a_server_of_2026_reports_progress_in_order_and_announces_its_changes() {
    let mut rig = Rig::new();
    let replacer;
    (rig.server, replacer) = rig.server.replaceable();
    let url = listen(rig.service(), "").await.url;
    let mut bridge =
        Bridge::to(Endpoint::url(&url).unwrap().with_header("Authorization", "Bearer ada").unwrap()).await;
    bridge.import("test_tool_with_progress", "pay", |tool| tool);

    let reports = Arc::new(Mutex::new(Vec::new()));
    let heard = Arc::clone(&reports);
    let controls =
        Controls::new().on_progress(move |report| heard.lock().unwrap().push(report.done().to_string()));
    assert!(bridge.call_with("test_tool_with_progress", json!({}), controls).await.is_ok());
    assert_eq!(*reports.lock().unwrap(), ["0", "50", "100"]);

    let known = bridge.remote.last_listing();
    replacer.replace(Toolbox::builder().build().unwrap());
    let next =
        tokio::time::timeout(std::time::Duration::from_secs(50), bridge.remote.next_listing(known.as_ref()));
    assert_eq!(next.await.expect("only the idle listing would have found it").definitions().count(), 0);
}

#[tokio::test]
async fn an_expired_session_is_opened_again_before_anything_is_sent() {
    let (bridge, server) = Bridge::scripted().await;
    let id = bridge.approved("save", path("a")).await;
    server.script().session += 1;
    assert!(bridge.resume(id).await.is_ok());
    assert_eq!(server.script().calls.len(), 1);
}

#[tokio::test]
async fn errors_name_their_cause_and_no_secret() {
    let server = Scripted::start().await;
    server.script().is_down = true;
    let endpoint = Endpoint::url(&format!("{}?key=hunter2", server.url)).unwrap();
    let error = Remote::start("other", endpoint.clone()).list().await.unwrap_err().to_string();
    assert!(error.contains("`other`") && error.contains("503"), "{error}");

    let refused = endpoint.clone().with_header("X-Key", "hunter2\r\nEvil: 1").unwrap_err();
    assert!(!format!("{error} {refused} {endpoint:?}").contains("hunter2"));
    assert!(Endpoint::url("file:///etc/passwd").is_err());
}
