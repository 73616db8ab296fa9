//! A real server's replies.

use contract_runtime::{
    Provider,
    provider::{ModelErrorKind, Reply, StopReason, Usage},
};

use crate::shop::{dispatch_all, shop};

const ENDPOINTS: [(Provider, &str); 3] = [
    (Provider::OpenAiChat, "chat"),
    (Provider::OpenAiResponses, "responses"),
    (Provider::Anthropic, "messages"),
];

fn capture(name: &str) -> String {
    std::fs::read_to_string(format!("{}/tests/wire/captures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn whole_and_streamed(provider: Provider, stem: &str) -> [Reply; 2] {
    [
        provider.parse_reply(&capture(&format!("{stem}.json"))).unwrap(),
        provider.parse_stream(&capture(&format!("{stem}_stream.sse"))).unwrap(),
    ]
}

pub fn streams() -> Vec<(Provider, String)> {
    let per_endpoint = ENDPOINTS.into_iter().flat_map(|(provider, endpoint)| {
        ["auto", "truncated"].map(|case| (provider, format!("{endpoint}_tool_{case}")))
    });
    let more = [(Provider::OpenAiChat, "chat_tool_two_calls".into())];
    per_endpoint
        .chain(more)
        .map(|(provider, stem)| (provider, capture(&format!("{stem}_stream.sse"))))
        .collect()
}

#[tokio::test]
async fn a_lookup_is_answered_under_its_own_id() {
    for (provider, endpoint) in ENDPOINTS {
        for reply in whole_and_streamed(provider, &format!("{endpoint}_tool_auto")) {
            assert_eq!(reply.stop_reason(), StopReason::Calls);
            assert_eq!(reply.model(), Some("SmolLM2-360M-Instruct"));
            let usage = reply.usage().unwrap();
            assert_eq!((usage.input_tokens(), usage.output_tokens()), (383, 37), "{provider}");

            let messages = reply.result_messages(dispatch_all(&shop().0, &reply).await).unwrap();
            let message = messages[0].to_string();
            assert!(
                message.contains("order-1 is shipped") && message.contains(reply.calls()[0].id()),
                "{message}"
            );
        }
    }
}

#[tokio::test]
async fn a_cut_off_call_never_runs_even_when_it_is_marked_completed() {
    for (provider, endpoint) in ENDPOINTS {
        for reply in whole_and_streamed(provider, &format!("{endpoint}_tool_truncated")) {
            let codes: Vec<_> =
                dispatch_all(&shop().0, &reply).await.iter().map(contract_runtime::Outcome::code).collect();
            if provider == Provider::OpenAiResponses {
                assert_eq!(codes, ["invalid_arguments"]);
            } else {
                assert_eq!(
                    (reply.stop_reason(), codes.len(), reply.turn().len()),
                    (StopReason::Truncated, 0, 0)
                );
            }
        }
    }
}

#[test]
fn an_answer_has_text_and_no_calls() {
    for (provider, endpoint) in ENDPOINTS {
        let reply = provider.parse_reply(&capture(&format!("{endpoint}_after_tool_result.json"))).unwrap();
        assert_eq!((reply.stop_reason(), reply.calls().len()), (StopReason::Done, 0));
        assert!(reply.text().contains("shipped"), "{}", reply.text());
    }
    let reply = Provider::OpenAiResponses.parse_reply(&capture("responses_after_tool_result.json")).unwrap();
    assert_eq!(reply.usage(), Some(Usage::new(457, 6).with_cached_tokens(456)));
}

#[test]
fn two_streamed_calls_stay_apart() {
    let reply = Provider::OpenAiChat.parse_stream(&capture("chat_tool_two_calls_stream.sse")).unwrap();
    assert_eq!(reply.calls().len(), 2);
    assert!(
        reply.calls().iter().all(|call| serde_json::from_str::<serde_json::Value>(call.arguments()).is_ok())
    );
}

#[test]
fn an_error_body_becomes_a_typed_error() {
    let error = Provider::OpenAiChat.parse_reply(&capture("chat_error_bad_tool_choice.json")).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the request is invalid (HTTP 400): invalid_request_error: Invalid tool_choice: nope"
    );
    let error = Provider::Anthropic.parse_reply(&capture("messages_error_no_messages.json")).unwrap_err();
    assert_eq!((error.kind(), error.status()), (ModelErrorKind::Server, Some(500)));
}
