use contract_runtime::{
    Call, Provider,
    provider::{Conversation, Request, ResultError, StopReason, ToolResult},
};
use serde_json::{Value, json};

use crate::{
    samples::{FRAGILE, SIGNATURE, Sample, providers},
    shop::shop,
};

const VERSION_1: &str = include_str!("golden/conversation-1.json");

/// Through a `Value` and pretty text, as a JSON column or a careless store would.
fn store_and_load(conversation: &Conversation) -> Conversation {
    serde_json::from_str(&format!("{:#}", serde_json::to_value(conversation).unwrap())).unwrap()
}

#[tokio::test]
async fn a_half_answered_turn_survives_a_pause_byte_for_byte() {
    for provider in providers() {
        let sample = Sample::new(provider).call("a", "refund", FRAGILE);
        for reply in sample.call("", "chart", r#"{"media_type":"image/png"}"#).replies() {
            let mut before = Conversation::new().with_system("S").with_user("U");
            before.push_reply(&reply);
            before.push_result(shop().0.dispatch(&(), &reply.calls()[1]).await).unwrap();

            let mut after = store_and_load(&before);
            assert_eq!(after, before);
            assert_eq!(after.pending_calls().collect::<Vec<_>>(), [&Call::new("a", "refund", FRAGILE)]);
            assert_eq!(after.answered_calls().map(|(call, _)| call.name()).collect::<Vec<_>>(), ["chart"]);

            after.push_result(ToolResult::error("a", "Denied")).unwrap();
            let body = Request::new(&after).body(provider, "m").unwrap();
            assert!(
                reply.turn().iter().all(|message| body.contains(message.get())) && body.contains(SIGNATURE),
                "{body}"
            );
            assert!(body.find("Denied").unwrap() < body.find("Sales").unwrap(), "{body}");
        }
    }
}

#[test]
fn no_request_is_built_while_a_call_has_no_result_and_none_gets_two() {
    let mut conversation = Conversation::new().with_user("U");
    assert_eq!(
        conversation.push_result(ToolResult::text("a", "x")),
        Err(ResultError::UnknownCall("a".into()))
    );
    // The second round reuses the id, as some servers do.
    for _ in 0..2 {
        conversation.push_reply(&Sample::new(Provider::OpenAiChat).call("a", "f", "{}").reply());
        let error = Request::new(&conversation).body(Provider::OpenAiChat, "m").unwrap_err();
        assert!(error.message().contains(r#""a" has no result"#), "{error}");
        conversation.push_result(ToolResult::text("a", "x")).unwrap();
        assert_eq!(
            conversation.push_result(ToolResult::text("a", "y")),
            Err(ResultError::Repeated("a".into()))
        );
    }
}

#[test]
fn only_plain_text_moves_between_providers() {
    let mut conversation = Conversation::new().with_user("U");
    conversation.push_assistant("A");
    assert!(providers().all(|provider| Request::new(&conversation).body(provider, "m").is_ok()));
    conversation.push_reply(&Sample::new(Provider::Gemini).reply());
    assert_eq!(conversation.provider(), Some(Provider::Gemini));
    let error = Request::new(&conversation).body(Provider::Anthropic, "m").unwrap_err();
    assert!(error.message().contains("gemini format"), "{error}");
}

#[test]
fn a_turn_that_gemini_paused_continues_from_the_original_history() {
    let cases = [
        (Provider::Gemini, "CONTINUATION", "continuationToken", "contents"),
        (Provider::GeminiInteractions, "requires_continuation", "continuation_token", "input"),
    ];
    for (provider, stop, token_key, history_key) in cases {
        let body = |conversation: &Conversation| -> Value {
            serde_json::from_str(&Request::new(&store_and_load(conversation)).body(provider, "m").unwrap())
                .unwrap()
        };
        let mut conversation = Conversation::new().with_user("U");
        let original = body(&conversation);
        for token in ["one", "two"] {
            let paused = Sample::new(provider)
                .stop(stop)
                .body()
                .replace(stop, &format!(r#"{stop}","{token_key}":"{token}"#));
            let reply = provider.parse_reply(&paused).unwrap();
            assert_eq!((reply.stop_reason(), reply.continuation_token()), (StopReason::Paused, Some(token)));
            conversation.push_reply(&reply);
            let next = body(&conversation);
            assert_eq!((&next[token_key], &next[history_key]), (&json!(token), &original[history_key]));
        }
        conversation.push_reply(&Sample::new(provider).reply());
        let finished = body(&conversation);
        assert_eq!((finished.get(token_key), finished.to_string().matches(SIGNATURE).count()), (None, 3));
    }
}

#[test]
fn version_1_opens_and_is_what_is_written() {
    let mut conversation: Conversation = serde_json::from_str(VERSION_1).unwrap();
    assert_eq!(
        serde_json::to_value(&conversation).unwrap(),
        serde_json::from_str::<Value>(VERSION_1).unwrap()
    );
    conversation.push_result(ToolResult::text("b", "Refunded")).unwrap();
    let body = Request::new(&conversation).body(Provider::Gemini, "m").unwrap();
    assert!(
        body.contains(r#""args":{"cents":1.50}"#) && body.contains("aW1n") && !body.contains("call_"),
        "{body}"
    );
}

#[test]
fn a_damaged_or_newer_store_is_refused_with_the_cause() {
    for (old, new, cause) in [
        (r#""version": 1"#, r#""version": 2"#, "version 2"),
        (r#"]}""#, r#"]},{}""#, "not a JSON object"),
        (r#""id": "b""#, r#""id": "call_0123456789abcdef""#, "same id"),
    ] {
        let error = serde_json::from_str::<Conversation>(&VERSION_1.replace(old, new)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
