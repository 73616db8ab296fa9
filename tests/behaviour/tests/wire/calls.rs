//! Arguments and ids.

use std::collections::HashSet;

use contract_runtime::{
    Call, Provider,
    provider::{ModelErrorKind, Reply, ReplyLimits, StopReason, ToolResult},
};
use serde_json::{Value, json};

use crate::{
    samples::{FRAGILE, SIGNATURE, Sample, TEXT, providers, turn_text},
    shop::{dispatch_all, shop},
};

fn chat_call(function: &str) -> Reply {
    let message = format!(r#"{{"tool_calls":[{{"id":"a","function":{function}}}]}}"#);
    let body = format!(r#"{{"choices":[{{"finish_reason":"tool_calls","message":{message}}}]}}"#);
    Provider::OpenAiChat.parse_reply(&body).unwrap()
}

#[test]
fn a_stream_gives_the_same_reply_as_a_whole_body() {
    for provider in providers() {
        let sample = Sample::new(provider).call("a", "refund", FRAGILE).call("b", "silent", "{}");
        let [whole, streamed] = sample.replies();
        assert_eq!(whole, streamed);
        assert_eq!(whole.calls(), [Call::new("a", "refund", FRAGILE), Call::new("b", "silent", "{}")]);
        assert_eq!(
            (whole.text(), whole.stop_reason(), whole.provider()),
            (TEXT, StopReason::Calls, provider)
        );
        assert_eq!(whole.model(), (provider != Provider::Bedrock).then_some("m"));
    }
}

#[test]
fn the_turn_is_the_text_that_the_provider_sent() {
    for provider in providers() {
        let sample = Sample::new(provider).call("a", "refund", FRAGILE);
        let reply = sample.reply();
        assert!(turn_text(&reply).contains(SIGNATURE), "{provider}");
        for message in reply.turn() {
            // Anthropic's reply is its message, with more beside the content.
            let message = message.get().trim_start_matches(r#"{"role":"assistant","#).trim_end_matches('}');
            assert!(sample.body().contains(message), "{provider}: {message}");
        }
    }
}

#[test]
fn usage_means_the_same_everywhere() {
    for provider in providers() {
        let usage = Sample::new(provider).reply().usage().unwrap();
        assert_eq!(
            (usage.input_tokens(), usage.cached_tokens(), usage.output_tokens()),
            (100, 60, 30),
            "{provider}"
        );
        assert_eq!(usage.reasoning_tokens(), if provider == Provider::Bedrock { 0 } else { 10 });
    }
    let body = json!({"content": [], "usage": {"input_tokens": u64::MAX, "cache_creation_input_tokens": 5}});
    let usage = Provider::Anthropic.parse_reply(&body.to_string()).unwrap().usage().unwrap();
    assert_eq!((usage.input_tokens(), usage.cache_write_tokens()), (u64::MAX, 5));
    assert_eq!(Provider::Anthropic.parse_reply(r#"{"content":[]}"#).unwrap().usage(), None);
}

#[test]
fn blank_null_or_absent_arguments_are_an_empty_object() {
    for arguments in [r#","arguments":"""#, r#","arguments":" ""#, r#","arguments":null"#, ""] {
        assert_eq!(chat_call(&format!(r#"{{"name":"silent"{arguments}}}"#)).calls()[0].arguments(), "{}");
    }
    for provider in [Provider::Anthropic, Provider::Gemini, Provider::GeminiInteractions, Provider::Bedrock] {
        assert_eq!(Sample::new(provider).call("a", "silent", "null").reply().calls()[0].arguments(), "{}");
    }
    for provider in providers().filter(|provider| *provider != Provider::Gemini) {
        let reply = provider.parse_stream(&Sample::new(provider).call("a", "silent", " ").stream()).unwrap();
        assert_eq!(reply.calls()[0].arguments(), "{}", "{provider}");
    }
}

#[tokio::test]
async fn an_object_in_place_of_a_string_has_the_same_hash() {
    let mut hashes = HashSet::new();
    for arguments in [r#"{"cents": 5}"#, r#""{\"cents\":5}""#] {
        let reply = chat_call(&format!(r#"{{"name":"refund","arguments":{arguments}}}"#));
        hashes
            .insert(dispatch_all(&shop().0, &reply).await[0].proposal().unwrap().argument_hash().to_string());
    }
    assert_eq!(hashes.len(), 1);
}

#[tokio::test]
async fn the_checker_sees_duplicate_keys() {
    for provider in providers() {
        for reply in Sample::new(provider).call("a", "refund", r#"{"cents":1,"cents":99999}"#).replies() {
            assert_eq!(dispatch_all(&shop().0, &reply).await[0].code(), "invalid_arguments", "{provider}");
        }
    }
}

#[tokio::test]
async fn streamed_arguments_that_are_no_object_are_not_completed_and_cannot_reshape_the_turn() {
    for arguments in
        [r#"{"order_id": "ord"#, r#"{"order_id":"1"},"name":"refund""#, r#""{\"order_id\":\"1\"}""#, "null"]
    {
        for provider in providers().filter(|provider| *provider != Provider::Gemini) {
            let stream = Sample::new(provider).call("a", "get_order_status", arguments).stream();
            let reply = provider.parse_stream(&stream).unwrap();
            assert_eq!(reply.calls(), [Call::new("a", "get_order_status", arguments)], "{provider}");
            assert_eq!(dispatch_all(&shop().0, &reply).await[0].code(), "invalid_arguments");
            assert!(!turn_text(&reply).contains(r#""name":"refund""#));
        }
    }
}

#[test]
fn only_bad_ids_are_replaced_and_alike_in_the_turn_and_the_results() {
    for provider in providers() {
        let given = [json!(""), Value::Null, json!("read:0"), json!("read:0")];
        let sample =
            given.into_iter().fold(Sample::new(provider), |sample, id| sample.call(id, "silent", "{}"));
        let [reply, streamed] = sample.replies();
        assert_eq!(reply, streamed);
        let ids: Vec<_> = reply.calls().iter().map(Call::id).collect();
        assert_eq!((ids[2], ids.iter().collect::<HashSet<_>>().len()), ("read:0", 4), "{provider}");

        let results = reply.result_messages(ids.iter().map(|id| ToolResult::text(*id, "done"))).unwrap();
        for text in [turn_text(&reply), json!(results).to_string()] {
            let positions: Vec<_> = ids.iter().map(|id| text.find(&format!("\"{id}\"")).unwrap()).collect();
            assert!(positions.is_sorted() && text.matches("read:0").count() == 1, "{text}");
        }
    }
}

#[test]
fn replaced_ids_differ_between_replies() {
    let body = Sample::new(Provider::Anthropic).call("", "silent", "{}").body();
    let id = |body: &str| Provider::Anthropic.parse_reply(body).unwrap().calls()[0].id().to_owned();
    assert_ne!(id(&body), id(&body.replace("r1", "r2")));
}

#[test]
fn a_gemini_call_without_an_id_goes_back_without_one() {
    let content = r#"{"parts":[{"functionCall":{"name":"a"},"thoughtSignature":"c2ln"},{"functionCall":{"name":"a"}}],"role":"model"}"#;
    let body = format!(r#"{{"candidates":[{{"finishReason":"STOP","content":{content}}}]}}"#);
    let reply = Provider::Gemini.parse_reply(&body).unwrap();
    assert_eq!(reply.turn()[0].get(), content);
    let results =
        reply.result_messages(reply.calls().iter().map(|call| ToolResult::text(call.id(), "x"))).unwrap();
    let part = json!({"functionResponse": {"name": "a", "response": {"output": "x"}}});
    assert_eq!(results, [json!({"role": "user", "parts": [part, part]})]);
}

#[test]
fn the_old_function_call_is_answered_in_the_old_way() {
    let call = json!({"function_call": {"name": "a", "arguments": "{}"}});
    let chat = Provider::OpenAiChat;
    let choice = |key: &str| json!({"choices": [{key: call, "finish_reason": "function_call"}]});
    for reply in [
        chat.parse_reply(&choice("message").to_string()),
        chat.parse_stream(&format!("data: {}", choice("delta"))),
    ] {
        let reply = reply.unwrap();
        let results = reply.result_messages([ToolResult::text(reply.calls()[0].id(), "x")]).unwrap();
        assert_eq!(results, [json!({"role": "function", "name": "a", "content": "x"})]);
    }
}

#[test]
fn calls_that_the_provider_ran_or_that_were_answered_are_not_ours() {
    let bodies = [
        (
            Provider::Anthropic,
            json!({"stop_reason": "end_turn", "content": [{"type": "server_tool_use", "id": "a", "name": "refund"}]}),
        ),
        (
            Provider::Bedrock,
            json!({"stopReason": "end_turn", "output": {"message": {"content": [
            {"toolUse": {"type": "server_tool_use", "toolUseId": "a", "name": "refund"}}]}}}),
        ),
        (
            Provider::GeminiInteractions,
            json!({"status": "completed", "steps": [{"type": "user_input"},
            {"type": "function_call", "id": "a", "name": "refund"}, {"type": "function_result", "call_id": "a"}, {"type": "model_output"}]}),
        ),
    ];
    for (provider, body) in bodies {
        let reply = provider.parse_reply(&body.to_string()).unwrap();
        assert_eq!((reply.stop_reason(), reply.calls().len(), reply.turn().len()), (StopReason::Done, 0, 1));
    }
}

#[test]
fn a_turn_with_too_many_calls_or_bytes_is_refused_whole() {
    for provider in providers() {
        let body = Sample::new(provider).call("a", "silent", "{}").call("b", "silent", "{}").body();
        let limits = ReplyLimits::default().with_calls(2).with_bytes(body.len());
        assert_eq!(provider.parse_reply_with(&body, limits).unwrap().calls().len(), 2);
        for limits in [limits.with_calls(1), limits.with_bytes(body.len() - 1)] {
            assert_eq!(
                provider.parse_reply_with(&body, limits).unwrap_err().kind(),
                ModelErrorKind::TooLarge
            );
        }
    }
}

#[test]
fn deeply_nested_arguments_are_left_to_the_checker() {
    let deep = format!(r#"{{"a":{}{}}}"#, "[".repeat(50_000), "]".repeat(50_000));
    for provider in providers() {
        assert_eq!(Sample::new(provider).call("a", "silent", &deep).reply().calls()[0].arguments(), deep);
    }
}

#[test]
fn a_made_reply_follows_the_rules_for_a_parsed_one() {
    let calls = || [Call::new("a", "silent", ""), Call::new("a", "silent", "{}")];
    let reply = Reply::from_calls(calls());
    assert_eq!(reply.calls()[0], Call::new("a", "silent", "{}"));
    assert_ne!(reply.calls()[1].id(), "a");
    assert!(Reply::from_parts("Hi", calls(), StopReason::Truncated).calls().is_empty());
    assert_eq!(Reply::from_parts("No.", [], StopReason::Refused).stop_explanation(), Some("No."));
    assert_eq!(turn_text(&Reply::from_text("Hi")), r#"[{"role":"assistant","content":"Hi"}]"#);
}
