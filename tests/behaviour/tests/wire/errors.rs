use std::time::Duration;

use contract_runtime::{
    Provider::{self, Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses},
    provider::ModelErrorKind::{
        self, Authentication, InvalidRequest, Malformed, QuotaExhausted, RateLimited, Server, Timeout,
    },
};
use serde_json::{Value, json};

use crate::samples::{Sample, frame, providers};

#[test]
fn the_status_and_the_body_decide_the_kind_and_the_retry() {
    let spend_limit = json!({"error": {"type": "rate_limit_error", "details": {"error_code": "enforced_spend_limit_reached"}}});
    let cases = [
        (OpenAiChat, 429, json!({"error": {"code": "rate_limit_exceeded"}}), RateLimited, true),
        (
            OpenAiChat,
            429,
            json!({"error": {"type": "insufficient_quota", "code": null}}),
            QuotaExhausted,
            false,
        ),
        (
            OpenAiResponses,
            429,
            json!({"error": {"code": "project_spend_limit_exceeded"}}),
            QuotaExhausted,
            false,
        ),
        (OpenAiChat, 401, json!({"error": "Wrong key"}), Authentication, false),
        (OpenAiChat, 409, Value::Null, InvalidRequest, true),
        (Anthropic, 429, spend_limit, QuotaExhausted, false),
        (Anthropic, 402, Value::Null, QuotaExhausted, false),
        (Anthropic, 413, Value::Null, InvalidRequest, false),
        (Anthropic, 504, Value::Null, Timeout, true),
        (Anthropic, 529, Value::Null, Server, true),
        (Gemini, 409, Value::Null, InvalidRequest, false),
        (Gemini, 501, Value::Null, Server, false),
        (Bedrock, 408, json!({"message": "Slow"}), Timeout, true),
        (Bedrock, 424, json!({"message": "Broken"}), Server, false),
    ];
    for (provider, status, body, kind, retryable) in cases {
        let error = provider.parse_error(status, [], &body.to_string());
        assert_eq!(
            (error.kind(), error.is_retryable(), error.status()),
            (kind, retryable, Some(status)),
            "{provider} {body}"
        );
    }
}

#[test]
fn the_delay_comes_from_a_header_or_the_body() {
    let delay =
        |headers: &[(&str, &str)], body| Gemini.parse_error(429, headers.iter().copied(), body).retry_after();
    let millis = |count| Some(Duration::from_millis(count));
    assert_eq!(delay(&[("Retry-After", "2")], ""), millis(2000));
    assert_eq!(delay(&[("retry-after", "2"), ("retry-after-ms", "1500")], ""), millis(1500));
    assert_eq!(delay(&[("x-amz-retry-after", "250")], ""), millis(250));
    assert_eq!(
        delay(&[], r#"[{"error": {"code": 429, "details": [{}, {"retryDelay": "12.5s"}]}}]"#),
        millis(12_500)
    );
    for nonsense in ["-1", "NaN", "1e999", "soon"] {
        assert_eq!(delay(&[("retry-after", nonsense)], ""), None);
    }
}

#[test]
fn headers_can_name_the_error_and_overrule_the_retry() {
    assert!(!Anthropic.parse_error(500, [("x-should-retry", "false")], "").is_retryable());
    assert!(Anthropic.parse_error(400, [("x-should-retry", "true")], "").is_retryable());
    let error = Bedrock.parse_error(
        400,
        [("x-amzn-ErrorType", "ValidationException:http://x/")],
        r#"{"Message":"Bad"}"#,
    );
    assert_eq!((error.provider_code(), error.message()), (Some("ValidationException"), "Bad"));
}

#[test]
fn an_error_after_a_success_status_is_typed_whether_it_is_the_body_or_an_event() {
    let cases: [(Provider, Value, ModelErrorKind); 7] = [
        (OpenAiChat, json!({"error": {"type": "server_error", "message": "Oh"}}), Server),
        (
            OpenAiResponses,
            json!({"type": "error", "code": "rate_limit_exceeded", "message": "Oh"}),
            RateLimited,
        ),
        (Anthropic, json!({"type": "error", "error": {"type": "overloaded_error", "message": "Oh"}}), Server),
        (
            Gemini,
            json!({"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "message": "Oh"}}),
            RateLimited,
        ),
        (
            GeminiInteractions,
            json!({"event_type": "error", "error": {"code": "gateway_timeout", "message": "Oh"}}),
            Timeout,
        ),
        (Bedrock, json!({"throttlingException": {"message": "Oh"}}), RateLimited),
        (Bedrock, json!({"modelStreamErrorException": {"message": "Oh"}}), Server),
    ];
    for (provider, event, kind) in cases {
        let stream = Sample::new(provider).call("a", "silent", "{}").stream();
        let opening = &stream[..stream[..stream.len() / 2].rfind("}\n").unwrap() + 2];
        let (body, event) = (event.to_string(), frame(provider, [event]));
        let streams = [&body, &event, &format!("{opening}\n{event}")].map(|text| provider.parse_stream(text));
        for result in streams.into_iter().chain([provider.parse_reply(&body)]) {
            let error = result.unwrap_err();
            assert_eq!(
                (error.kind(), error.is_retryable(), error.message()),
                (kind, true, "Oh"),
                "{provider}"
            );
        }
    }
}

#[test]
fn a_reply_that_failed_is_an_error() {
    let error = json!({"code": "server_error", "message": "Oh"});
    let response = json!({"status": "failed", "output": [], "error": error});
    let results = [
        OpenAiResponses.parse_reply(&response.to_string()),
        OpenAiResponses.parse_stream(&frame(
            OpenAiResponses,
            [json!({"type": "response.failed", "response": response})],
        )),
        GeminiInteractions.parse_reply(&json!({"status": "failed", "errors": [error]}).to_string()),
        OpenAiChat.parse_reply(&json!({"choices": [{"message": {}, "error": error}]}).to_string()),
        OpenAiChat.parse_stream(&frame(
            OpenAiChat,
            [json!({"choices": [{"finish_reason": "error", "error": error}]})],
        )),
    ];
    for result in results {
        assert_eq!(result.map_err(|error| error.kind()), Err(Server));
    }
}

#[test]
fn another_providers_format_is_named() {
    for actual in providers() {
        let sample = Sample::new(actual).call("a", "silent", "{}");
        for expected in providers().filter(|expected| *expected != actual) {
            let wanted = format!("cannot read the reply: it is in the {actual} format, not {expected}");
            assert_eq!(expected.parse_reply(&sample.body()).unwrap_err().to_string(), wanted);
            assert_eq!(expected.parse_stream(&sample.stream()).unwrap_err().to_string(), wanted);
        }
    }
}

#[test]
fn input_of_the_wrong_kind_is_named() {
    let sample = Sample::new(OpenAiChat);
    let cases = [
        (OpenAiChat.parse_reply(" "), "it is empty"),
        (OpenAiChat.parse_reply("<html>"), "not a JSON object"),
        (OpenAiChat.parse_reply(&sample.body()[..40]), "EOF"),
        (OpenAiChat.parse_reply("{}"), "`choices`"),
        (OpenAiChat.parse_reply(r#"{"choices": []}"#), "`choices`"),
        (OpenAiChat.parse_reply(r#"{"choices": [{"delta": {}}]}"#), "one event of a stream"),
        (OpenAiChat.parse_reply(r#"{"choices": [{"message": {"tool_calls": 5}}]}"#), "`tool_calls`"),
        (OpenAiChat.parse_reply(&sample.stream()), "server-sent events"),
        (OpenAiChat.parse_stream(&sample.body()), "one whole openai-chat reply"),
        (OpenAiChat.parse_stream("<html>\n"), "not a stream of server-sent events"),
        (Bedrock.parse_stream(&Sample::new(Bedrock).body()), "one whole bedrock reply"),
        (Bedrock.parse_stream("\0\0\0\u{7b}\n"), "decoded Bedrock events"),
    ];
    for (result, cause) in cases {
        let error = result.unwrap_err();
        assert!(error.kind() == Malformed && error.message().contains(cause), "{error} lacks {cause}");
    }
}

#[test]
fn a_servers_text_is_shown_short_and_inert() {
    let error = OpenAiChat.parse_error(502, [], &format!("<h1>\u{1b}[2J\n\u{202e}\"é\"{}", "x".repeat(9000)));
    let shown = error.to_string();
    assert!(shown.contains(r#"<h1>\u{1b}[2J\n\u{202e}"é"x"#) && shown.len() < 1100, "{shown}");
}

#[test]
fn the_kinds_of_the_first_release_keep_their_numbers() {
    assert_eq!([Timeout, ModelErrorKind::TooLarge, ModelErrorKind::Other].map(|kind| kind as u8), [0, 8, 9]);
}
