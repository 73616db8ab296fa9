use contract_runtime::{
    Outcome,
    Provider::{self, Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses},
    provider::{ResultError, ToolResult},
};
use serde_json::{Value, json};

use crate::{
    samples::{Sample, providers},
    shop::{dispatch_all, shop},
};

async fn message(provider: Provider, name: &str, arguments: Value) -> Value {
    let reply = Sample::new(provider).call("a", name, &arguments.to_string()).reply();
    reply.result_messages(dispatch_all(&shop().0, &reply).await).unwrap().remove(0)
}

#[test]
fn each_format_has_its_shape_and_its_error_flag() {
    let expected = [
        (
            OpenAiChat,
            json!([{"role": "tool", "tool_call_id": "a", "content": "yes"}, {"role": "tool", "tool_call_id": "b", "content": "no"}]),
        ),
        (
            OpenAiResponses,
            json!([{"type": "function_call_output", "call_id": "a", "output": "yes"},
            {"type": "function_call_output", "call_id": "b", "output": "no"}]),
        ),
        (
            Anthropic,
            json!([{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": "yes"},
            {"type": "tool_result", "tool_use_id": "b", "content": "no", "is_error": true}]}]),
        ),
        (
            Gemini,
            json!([{"role": "user", "parts": [{"functionResponse": {"id": "a", "name": "f", "response": {"output": "yes"}}},
            {"functionResponse": {"id": "b", "name": "g", "response": {"error": "no"}}}]}]),
        ),
        (
            GeminiInteractions,
            json!([{"type": "function_result", "call_id": "a", "name": "f", "result": "yes"},
            {"type": "function_result", "call_id": "b", "name": "g", "result": "no", "is_error": true}]),
        ),
        (
            Bedrock,
            json!([{"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": [{"text": "yes"}]}},
            {"toolResult": {"toolUseId": "b", "content": [{"text": "no"}], "status": "error"}}]}]),
        ),
    ];
    for (provider, expected) in expected {
        let reply = Sample::new(provider).call("a", "f", "{}").call("b", "g", "{}").reply();
        let out_of_order = [ToolResult::error("b", "no"), ToolResult::text("a", "yes")];
        assert_eq!(json!(reply.result_messages(out_of_order).unwrap()), expected);
    }
}

#[tokio::test]
async fn a_read_a_denied_write_and_an_unknown_tool_get_three_results_in_order() {
    for provider in providers() {
        let (toolbox, approver) = shop();
        let sample = Sample::new(provider).call("a", "get_order_status", r#"{"order_id":"order-1"}"#);
        let reply = sample.call("b", "refund", r#"{"cents":5}"#).call("c", "delete_order", "{}").reply();
        let proposal = dispatch_all(&toolbox, &reply).await[1].proposal().unwrap().clone();
        approver.deny(proposal.id(), proposal.digest(), proposal.principal(), "").await.unwrap();

        let outcomes = dispatch_all(&toolbox, &reply).await;
        assert_eq!(
            outcomes.iter().map(Outcome::code).collect::<Vec<_>>(),
            ["ok", "approval_denied", "unsupported_tool"]
        );
        let text = json!(reply.result_messages(&outcomes).unwrap()).to_string();
        let said = [
            &json!("order-1 is shipped"),
            &json!(outcomes[1].model_text()),
            &json!(outcomes[2].model_text()),
        ];
        assert!(
            said.map(|said| text.find(said.to_string().trim_matches('"')).unwrap()).is_sorted(),
            "{text}"
        );
        assert!(outcomes[1..].iter().all(|outcome| outcome.model_text().starts_with("Not run")), "{text}");
    }
}

#[test]
fn results_must_match_calls_one_to_one() {
    let reply = Sample::new(Anthropic).call("a", "f", "{}").call("b", "f", "{}").reply();
    let answer = |ids: &[&str]| reply.result_messages(ids.iter().map(|id| ToolResult::text(*id, "x")));
    assert_eq!(answer(&["a"]), Err(ResultError::Missing("b".into())));
    assert_eq!(answer(&["a", "a"]), Err(ResultError::Repeated("a".into())));
    assert_eq!(answer(&["a", "b", "c"]), Err(ResultError::UnknownCall("c".into())));
    assert_eq!(Sample::new(Anthropic).reply().result_messages(Vec::<Outcome>::new()), Ok(vec![]));
}

#[tokio::test]
async fn gemini_gets_json_as_text_only_if_it_would_misread_it() {
    for (result, as_text) in [
        (json!({"rows": [1, 2.5, null], "note": "$ref"}), false),
        (Value::Null, false),
        (json!({"rows": [{"$ref": "#/a"}]}), true),
        (json!({"id": 9_007_199_254_740_993_u64}), true),
    ] {
        let message = message(Gemini, "echo", json!({"json": result.to_string()})).await;
        let expected = if as_text { result.to_string().into() } else { result };
        assert_eq!(message["parts"][0]["functionResponse"]["response"], json!({"output": expected}));
    }
}

#[tokio::test]
async fn images_go_where_the_format_has_room_for_them() {
    let text = |kind| [json!({"type": kind, "text": "[1,2]"}), json!({"type": kind, "text": "Sales"})];
    let ([data, words], [input_data, input_words]) = (text("text"), text("input_text"));
    let source = json!({"type": "base64", "media_type": "image/png", "data": "aW1n"});
    let expected = [
        (OpenAiChat, "/content", json!("[1,2]\nSales\n[An image (image/png) could not be included.]")),
        (
            OpenAiResponses,
            "/output",
            json!([input_data, input_words, {"type": "input_image", "image_url": "data:image/png;base64,aW1n"}]),
        ),
        (Anthropic, "/content/0/content", json!([data, words, {"type": "image", "source": source}])),
        (
            Gemini,
            "/parts/0/functionResponse",
            json!({"id": "a", "name": "chart", "response": {"output": "[1,2]\nSales"},
            "parts": [{"inlineData": {"mimeType": "image/png", "data": "aW1n"}}]}),
        ),
        (
            GeminiInteractions,
            "/result",
            json!([data, words, {"type": "image", "mime_type": "image/png", "data": "aW1n"}]),
        ),
        (
            Bedrock,
            "/content/0/toolResult/content",
            json!([{"text": "[1,2]"}, {"text": "Sales"}, {"image": {"format": "png", "source": {"bytes": "aW1n"}}}]),
        ),
    ];
    for (provider, pointer, expected) in expected {
        let png = message(provider, "chart", json!({"media_type": "image/png"})).await;
        assert_eq!(png.pointer(pointer), Some(&expected), "{provider}");
        let svg = message(provider, "chart", json!({"media_type": "image/svg+xml"})).await.to_string();
        assert!(svg.contains("could not be included") && !svg.contains("aW1n"), "{svg}");
    }
}

#[tokio::test]
async fn an_empty_result_has_no_blank_block() {
    assert_eq!(message(Anthropic, "silent", json!({})).await["content"][0]["content"], "");
    let bedrock = message(Bedrock, "silent", json!({})).await;
    assert_eq!(bedrock["content"][0]["toolResult"]["content"], json!([{"text": "(no output)"}]));
}
