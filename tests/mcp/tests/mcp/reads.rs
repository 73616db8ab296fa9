use behaviour_tests::Trace;
use contract_runtime::mcp::Server;
use serde_json::{Value, json};
use tracing::Level;

use crate::{
    client::{Client, SESSIONS, STATELESS, code, text},
    rig::{EVERY_WAY, Rig, Way},
};

#[tokio::test]
async fn every_result_fits_its_listed_schema_and_is_wrapped_only_where_it_must_be() {
    let reserved = "$serde_json::private::RawValue";
    let cases = [
        ("whoami", json!({}), json!({"name": "ada"}), false),
        ("labels", json!({"keys": []}), json!({}), false),
        ("payments", json!({}), json!([]), true),
        ("count", json!({}), json!(null), true),
        ("maybe", json!({"some": false}), json!(null), true),
        ("maybe", json!({"some": true}), json!({"extra": [1]}), true),
        ("anything", json!({"json": "7"}), json!(7), true),
        ("anything", json!({"json": "{}"}), json!({}), true),
        ("anything", json!({"json": format!("[\"{reserved}\"]")}), json!([reserved]), true),
        ("forest", json!({}), json!([{"children": [{"children": []}]}]), true),
        ("chain", json!({}), json!([[[]]]), true),
    ];
    let rig = Rig::new();
    for way in EVERY_WAY {
        let mut client = rig.connect(way, "ada").await;
        let tools = client.tools().await;
        for (name, arguments, value, is_bare) in cases.clone() {
            let expected =
                if is_bare && client.revision != STATELESS { json!({"result": value}) } else { value };
            let result = client.call(name, arguments).await;
            assert_eq!(result.get("structuredContent"), Some(&expected), "{name} {way:?}");
            assert_eq!(text(&result), expected.to_string());
            let tool = tools.iter().find(|tool| tool["name"] == name).unwrap();
            assert!(jsonschema::is_valid(&tool["outputSchema"], &expected), "{name} {way:?}");
        }
    }
}

#[tokio::test]
async fn a_key_that_serde_json_reserves_is_sent_as_a_key() {
    let mut client = Rig::new().connect(Way::Pipe(STATELESS), "ada").await;
    // This client's own parser would unfold the key if it came first.
    let result = client.call("labels", json!({"keys": ["!", "$serde_json::private::RawValue"]})).await;
    assert_eq!(result["structuredContent"]["$serde_json::private::RawValue"], "[1]");
    let result = client.call("labels", json!({"keys": ["$serde_json::private::RawValue"]})).await;
    assert_eq!((code(&result), text(&result)), ("ok", r#"{"$serde_json::private::RawValue":"[1]"}"#));
}

#[tokio::test]
async fn text_and_images_follow_the_data() {
    let result = Rig::new().connect(Way::Pipe(SESSIONS), "ada").await.call("chart", json!({})).await;
    let content = json!([
        {"type": "text", "text": r#"{"extra":1}"#},
        {"type": "text", "text": "One."},
        {"type": "image", "data": "cG5n", "mimeType": "image/png"},
    ]);
    assert_eq!((&result["content"], &result["structuredContent"]), (&content, &json!({"extra": 1})));
}

#[tokio::test]
async fn a_result_outside_its_schema_is_an_error_result_and_is_logged() {
    for (tool, path) in [("break_promise", "n"), ("not_a_number", "[0]")] {
        let trace = Trace::capture();
        let result = Rig::new().connect(Way::Pipe(STATELESS), "ada").await.call(tool, json!({})).await;
        assert_eq!((code(&result), result.get("structuredContent")), ("invalid_output", None));
        assert!(
            text(&result).contains(&format!("{path}:")) || text(&result).contains(&format!("`{path}`")),
            "{result}"
        );
        assert_eq!(trace.errors().len(), 1);
    }
}

#[tokio::test]
async fn no_structured_content_is_a_warning_only_if_a_schema_was_declared() {
    for (tool, warnings) in [("only_prose", 1), ("test_simple_text", 0)] {
        let trace = Trace::capture();
        let result = Rig::new().connect(Way::Pipe(STATELESS), "ada").await.call(tool, json!({})).await;
        assert_eq!((code(&result), result.get("structuredContent")), ("ok", None));
        assert_eq!(trace.events(Level::WARN).len(), warnings);
    }
}

#[tokio::test]
async fn a_call_that_a_gate_stops_is_an_error_result_and_the_server_goes_on() {
    let cases = [
        ("pay", json!({"to": "bob", "cents": "five", "extra": 1}), "invalid_arguments"),
        ("pay", json!({"to": "stranger", "cents": 5}), "not_authorized"),
        ("pay", json!({"to": "bob", "cents": 0}), "rejected"),
        ("crash", json!({}), "tool_failed"),
        ("time_out", json!({}), "tool_failed"),
        ("fail_secretly", json!({}), "tool_failed"),
    ];
    let rig = Rig::new();
    for way in EVERY_WAY {
        let mut client = rig.connect(way, "ada").await;
        for (tool, arguments, expected) in cases.clone() {
            let result = client.call(tool, arguments).await;
            assert_eq!((code(&result), result.get("structuredContent")), (expected, None));
        }
        assert!(!client.transcript.contains("a secret"));
        assert_eq!(code(&client.call("whoami", json!({})).await), "ok");
    }
}

#[tokio::test]
async fn an_unknown_tool_and_a_malformed_call_are_protocol_errors() {
    let rig = Rig::new();
    for way in EVERY_WAY {
        let mut client = rig.connect(way, "ada").await;
        let error = client.request("tools/call", json!({"name": "whoamy"})).await["error"].take();
        assert_eq!(error["code"], -32602);
        assert!(error["message"].as_str().unwrap().contains("whoami"));
        let malformed = client.request("tools/call", json!({"name": "whoami", "arguments": [1]})).await;
        assert_eq!(malformed["error"]["code"], -32602, "{way:?}");
        assert_eq!(code(&client.request("tools/call", json!({"name": "whoami"})).await["result"]), "ok");
    }
}

#[tokio::test]
async fn a_nullable_field_may_be_left_out_only_in_lenient_mode() {
    for (lenient, expected) in [(false, "invalid_arguments"), (true, "ok")] {
        let mut rig = Rig::new();
        let toolbox = mcp_tests::tools(rig.approvals.clone()).lenient(lenient).build().unwrap();
        rig.server = Server::new("bank", "1", toolbox);
        let result = rig.connect(Way::Pipe(STATELESS), "ada").await.call("numbers", json!({"long": 1})).await;
        assert_eq!(code(&result), expected);
    }
}

/// Sends a number exactly as it is spelled.
async fn send_number(client: &mut Client, field: &str, number: &str) -> Value {
    let mut arguments = json!({"long": null, "wide": null, "real": null});
    arguments[field] = "NUMBER".into();
    let message = client.message("tools/call", json!({"name": "numbers", "arguments": arguments}));
    client.write(&format!("{}\n", message.to_string().replace("\"NUMBER\"", number))).await;
    client.result().await
}

#[tokio::test]
async fn a_number_arrives_exactly_or_is_refused() {
    let mut client = Rig::new().connect(Way::Pipe(STATELESS), "ada").await;
    let exact = [
        ("long", "9007199254740993", json!(9_007_199_254_740_993_u64)),
        ("long", "18446744073709551615", json!(u64::MAX)),
        ("long", "2.5e2", json!(250)),
        ("wide", "18446744073709551615", json!("18446744073709551615")),
        ("real", "1e20", json!(1e20)),
        ("real", "-1e300", json!(-1e300)),
        ("real", "51.248178375505404", json!(51.248_178_375_505_404)),
    ];
    for (field, number, expected) in exact {
        assert_eq!(send_number(&mut client, field, number).await["structuredContent"][field], expected);
    }
    for (field, number) in [("long", "9007199254740993.0"), ("wide", "18446744073709551617"), ("long", "-1")]
    {
        assert_eq!(code(&send_number(&mut client, field, number).await), "invalid_arguments", "{number}");
    }
}

#[tokio::test]
async fn progress_increases_and_comes_before_the_result() {
    let rig = Rig::new();
    for way in EVERY_WAY {
        let mut client = rig.connect(way, "ada").await;
        let mut message =
            client.request("tools/call", json!({"name": "count", "_meta": {"progressToken": "p"}})).await;
        for done in [1.0, 2.0, 3.0] {
            assert_eq!(message["method"], "notifications/progress");
            let expected =
                json!({"progressToken": "p", "progress": done, "total": 3.0, "message": "counting"});
            assert_eq!(message["params"], expected);
            message = client.receive().await;
        }
        assert_eq!(code(&message["result"]), "ok");
    }
}

#[tokio::test]
async fn large_results_that_look_like_messages_arrive_whole_and_apart() {
    let look_alike = r#"\"},"structuredContent":"é\u2028"}}"#;
    let values: Vec<_> =
        (0..6).map(|n| json!({"n": n, "rows": vec![format!("{look_alike}\r\n"); 300]})).collect();
    let mut client = Rig::new().connect(Way::Pipe(STATELESS), "ada").await;
    for value in &values {
        client.start("anything", json!({"json": value.to_string()})).await;
    }
    let mut received = Vec::new();
    for _ in &values {
        let mut result = client.receive().await["result"].take();
        assert_eq!(text(&result), result["structuredContent"].to_string());
        received.push(result["structuredContent"].take());
    }
    received.sort_by_key(|value| value["n"].as_u64());
    assert_eq!(received, values);
}
