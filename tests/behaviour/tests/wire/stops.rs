use contract_runtime::{
    Provider::{self, Anthropic, Bedrock, Gemini, GeminiInteractions, OpenAiChat, OpenAiResponses},
    provider::StopReason::{self, BadOutput, Calls, Filtered, Paused, Refused, Truncated, Unknown},
};
use serde_json::json;

use crate::samples::{Sample, TEXT, frame, providers, turn_text};

const CODES: &[(Provider, StopReason, &str)] = &[
    (OpenAiChat, Calls, "stop tool_calls"),
    (OpenAiChat, Truncated, "length"),
    (OpenAiChat, Filtered, "content_filter"),
    (OpenAiResponses, Calls, "completed"),
    (OpenAiResponses, Truncated, "incomplete incomplete:max_output_tokens incomplete:max_messages"),
    (OpenAiResponses, Truncated, "incomplete:reasoning_deadline_exceeded"),
    (OpenAiResponses, Filtered, "incomplete:content_filter"),
    (OpenAiResponses, Paused, "queued in_progress incomplete:steered"),
    (OpenAiResponses, Unknown, "cancelled incomplete:completed"),
    (Anthropic, Calls, "tool_use end_turn stop_sequence"),
    (Anthropic, Truncated, "max_tokens model_context_window_exceeded"),
    (Anthropic, Refused, "refusal"),
    (Anthropic, Paused, "pause_turn"),
    (Anthropic, BadOutput, "schema_enforcement_failed"),
    (Gemini, Calls, "STOP"),
    (Gemini, Truncated, "MAX_TOKENS"),
    (Gemini, Filtered, "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION MODEL_ARMOR"),
    (Gemini, Paused, "CONTINUATION"),
    (Gemini, BadOutput, "MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL MALFORMED_RESPONSE"),
    (Gemini, Unknown, "OTHER TOO_MANY_TOOL_CALLS"),
    (GeminiInteractions, Calls, "requires_action completed"),
    (GeminiInteractions, Truncated, "incomplete budget_exceeded"),
    (GeminiInteractions, Paused, "requires_continuation"),
    (GeminiInteractions, Unknown, "cancelled"),
    (Bedrock, Calls, "tool_use end_turn stop_sequence"),
    (Bedrock, Truncated, "max_tokens model_context_window_exceeded"),
    (Bedrock, Filtered, "guardrail_intervened content_filtered"),
    (Bedrock, BadOutput, "malformed_tool_use malformed_model_output"),
];

#[test]
fn each_code_has_its_meaning_and_only_a_normal_stop_has_calls() {
    let invented = providers().map(|provider| (provider, Unknown, "invented_tomorrow"));
    for (provider, meaning, codes) in CODES.iter().copied().chain(invented) {
        for code in codes.split(' ') {
            for reply in Sample::new(provider).call("a", "refund", r#"{"cents":5}"#).stop(code).replies() {
                assert_eq!(reply.stop_reason(), meaning, "{provider} {code}");
                assert_eq!(reply.stop_code(), code.rsplit(':').next());
                assert_eq!(reply.calls().len(), usize::from(meaning == Calls));
                // What goes back must need no result, and nothing of a blocked turn may go back.
                let turn = turn_text(&reply);
                assert_eq!(turn.contains("refund"), meaning == Calls, "{turn}");
                assert_eq!(turn.contains(TEXT), !matches!(meaning, Refused | Filtered | BadOutput), "{turn}");
            }
        }
    }
}

#[test]
fn a_body_without_a_stop_reason_has_no_calls() {
    for provider in providers() {
        let reply = Sample::new(provider).call("a", "silent", "{}").stop("").reply();
        assert_eq!((reply.stop_reason(), reply.calls().len()), (Unknown, 0));
    }
}

#[test]
fn refusals_and_blocks_come_with_their_explanation() {
    let refusal = json!({"type": "message", "content": [{"type": "refusal", "refusal": "No."}]});
    let bodies = [
        (OpenAiChat, Refused, json!({"choices": [{"finish_reason": "stop", "message": {"refusal": "No."}}]})),
        (
            OpenAiResponses,
            Refused,
            json!({"status": "completed", "output": [refusal, {"type": "function_call", "name": "a"}]}),
        ),
        (
            OpenAiResponses,
            Filtered,
            json!({"status": "failed", "output": [], "error": {"code": "bio_policy", "message": "No."}}),
        ),
        (
            Anthropic,
            Refused,
            json!({"content": [], "stop_reason": "refusal", "stop_details": {"explanation": "No."}}),
        ),
        (
            Gemini,
            Filtered,
            json!({"promptFeedback": {"blockReason": "JAILBREAK", "blockReasonMessage": "No."}}),
        ),
    ];
    let chunks =
        [json!({"delta": {"refusal": "N"}}), json!({"delta": {"refusal": "o."}, "finish_reason": "stop"})];
    let streamed =
        OpenAiChat.parse_stream(&frame(OpenAiChat, chunks.map(|choice| json!({"choices": [choice]}))));
    let replies = bodies.map(|(provider, meaning, body)| (meaning, provider.parse_reply(&body.to_string())));
    for (meaning, reply) in replies.into_iter().chain([(Refused, streamed)]) {
        let reply = reply.unwrap();
        assert_eq!(
            (reply.stop_reason(), reply.stop_explanation(), reply.calls().len()),
            (meaning, Some("No."), 0)
        );
    }
}

#[test]
fn content_that_is_unfinished_overrules_a_normal_stop() {
    let piece = json!({"functionCall": {"name": "a", "willContinue": true}});
    let bodies = [
        (
            OpenAiResponses,
            Truncated,
            json!({"status": "completed", "output": [{"type": "function_call", "name": "a", "status": "incomplete"}]}),
        ),
        (Gemini, BadOutput, json!({"candidates": [{"finishReason": "STOP", "content": {"parts": [piece]}}]})),
        (Anthropic, BadOutput, json!({"stop_reason": "tool_use", "content": []})),
    ];
    for (provider, meaning, body) in bodies {
        let reply = provider.parse_reply(&body.to_string()).unwrap();
        assert_eq!((reply.stop_reason(), reply.calls().len()), (meaning, 0));
    }
}
