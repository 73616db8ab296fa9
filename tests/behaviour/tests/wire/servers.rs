//! Where servers depart from their formats, and features that are not carried.

use std::time::Duration;

use contract_runtime::{
    Call,
    Provider::{self, Anthropic, Bedrock, Gemini, OpenAiChat, OpenAiResponses},
    provider::{
        Conversation, Delta, ModelErrorKind, Quirk, Quirks, Reply, ReplyLimits, Request, StopReason,
        StreamParser, ToolResult,
    },
};
use serde_json::{Value, json};

use crate::{
    samples::{Sample, TEXT, frame, providers, turn_text},
    shop::{dispatch_all, shop},
};

fn body(provider: Provider, request: &Request<'_>) -> Value {
    serde_json::from_str(&request.body(provider, "m").unwrap()).unwrap()
}

fn answered(reply: &Reply) -> Conversation {
    let mut conversation = Conversation::new().with_system("S").with_user("U");
    conversation.push_reply(reply);
    for call in reply.calls() {
        conversation.push_result(ToolResult::text(call.id(), "x")).unwrap();
    }
    conversation
}

#[test]
fn named_servers_get_the_request_that_they_take() {
    let conversation = answered(&Reply::from_calls([Call::new("call_1", "f", "{}")])).with_user("More");
    let request = Request::new(&conversation).with_max_tokens(50).with_stream(true);
    let sent = |name| body(OpenAiChat, &request.clone().with_quirks(Quirks::named(name).unwrap()));
    for name in ["Ollama", "mistral", "deepseek"] {
        assert_eq!((&sent(name)["max_tokens"], sent(name).get("max_completion_tokens")), (&json!(50), None));
    }
    assert_eq!(sent("deepseek")["messages"][2]["reasoning_content"], "");

    let mistral = sent("mistral");
    let messages = mistral["messages"].as_array().unwrap();
    let roles: Vec<_> = messages.iter().map(|message| &message["role"]).collect();
    assert_eq!(roles, ["system", "user", "assistant", "tool", "assistant", "user"]);
    assert_eq!([&messages[2]["tool_calls"][0]["id"], &messages[3]["tool_call_id"]], ["c00000000"; 2]);
    assert_eq!(mistral.get("stream_options"), None);
}

#[test]
fn a_missing_finish_counts_only_for_such_a_server_and_only_for_whole_calls() {
    let streamed = |quirks, text: &str| {
        let mut parser = StreamParser::new(OpenAiChat).with_quirks(quirks);
        parser.push(text.as_bytes(), |_| {}).unwrap();
        parser.finish(|_| {}).unwrap().stop_reason()
    };
    let cases = [("{}", StopReason::Calls), (r#"{"a":"#, StopReason::Truncated), ("", StopReason::Truncated)];
    for (arguments, stop) in cases {
        let sample = Sample::new(OpenAiChat).call("a", "f", arguments).stop("");
        let whole =
            OpenAiChat.parse_reply_with_quirks(&sample.body(), ReplyLimits::default(), Quirks::SNOWFLAKE);
        let done = sample.stream() + "data: [DONE]\n\n";
        assert_eq!([whole.unwrap().stop_reason(), streamed(Quirks::SNOWFLAKE, &done)], [stop; 2]);
        let cut = [streamed(Quirks::SNOWFLAKE, &sample.stream()), streamed(Quirks::default(), &done)];
        assert_eq!(cut, [StopReason::EndedEarly; 2]);
    }
}

#[test]
fn other_words_for_a_finish_are_understood_and_a_native_one_can_overrule() {
    for reply in Sample::new(OpenAiChat).stop("eos").replies() {
        assert_eq!(reply.stop_reason(), StopReason::Done);
    }
    let sample = Sample::new(OpenAiChat).call("a", "f", "{}").stop("tool_calls");
    let native = |text: String| {
        text.replace(r#""finish_reason""#, r#""native_finish_reason":"length","finish_reason""#)
    };
    for reply in
        [OpenAiChat.parse_reply(&native(sample.body())), OpenAiChat.parse_stream(&native(sample.stream()))]
    {
        assert_eq!(reply.unwrap().stop_reason(), StopReason::Truncated);
    }
}

#[test]
fn a_response_that_waits_for_what_is_not_carried_names_it_and_has_no_calls() {
    let call = json!({"type": "function_call", "call_id": "a", "name": "refund", "arguments": "{}"});
    let read =
        |output| OpenAiResponses.parse_reply(&json!({"status": "completed", "output": output}).to_string());
    for (item, feature) in [
        (json!({"type": "custom_tool_call", "call_id": "b"}), "custom_tool_call"),
        (json!({"type": "mcp_approval_request", "id": "b"}), "mcp_approval_request"),
        (json!({"type": "tool_search_call", "execution": "client"}), "tool_search_call"),
        (json!({"type": "invented_call", "call_id": "b"}), "invented_call"),
        (json!({"type": "function_call", "call_id": "b", "name": "refund", "namespace": "crm"}), "namespace"),
    ] {
        let reply = read(json!([call, item])).unwrap();
        assert_eq!((reply.stop_reason(), reply.calls().len()), (StopReason::Unsupported, 0));
        assert!(reply.stop_explanation().unwrap().contains(feature));
    }
    let hosted = ["shell_call", "shell_call_output"].map(|kind| json!({"type": kind, "call_id": "b"}));
    let reply = read(json!([hosted[0], hosted[1], call])).unwrap();
    let mut conversation = Conversation::new();
    conversation.push_reply(&reply);
    assert_eq!((reply.calls().len(), conversation.is_trusted()), (1, false));
}

#[test]
fn calls_that_claude_abandoned_are_dropped() {
    let call = |id| json!({"type": "tool_use", "id": id, "name": "f", "input": {}});
    let (thinking, fallback) = (json!({"type": "thinking", "thinking": "Hm"}), json!({"type": "fallback"}));
    let whole = json!({"stop_reason": "tool_use", "content": [thinking, call("a"), fallback, call("b")]});
    let start = |index, id| json!({"type": "content_block_start", "index": index, "content_block": call(id)});
    let events = [
        start(0, "a"),
        json!({"type": "content_block_stop", "index": 0, "incomplete": true}),
        start(1, "b"),
        json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}),
    ];
    for reply in
        [Anthropic.parse_reply(&whole.to_string()), Anthropic.parse_stream(&frame(Anthropic, events))]
    {
        let reply = reply.unwrap();
        assert_eq!(reply.calls(), [Call::new("b", "f", "{}")]);
        assert!(!turn_text(&reply).contains(r#""a""#) && !turn_text(&reply).contains("Hm"));
    }
}

#[test]
fn tokens_that_only_a_total_or_the_iterations_show_are_counted() {
    let usage = json!({"prompt_tokens": 30, "completion_tokens": 10, "total_tokens": 940});
    let chat = OpenAiChat.parse_reply(&json!({"choices": [{"message": {}}], "usage": usage}).to_string());
    let pass = |input| json!({"input_tokens": input, "output_tokens": 10});
    let usage = json!({"input_tokens": 30, "output_tokens": 10, "iterations": [pass(890), pass(30)]});
    let claude = Anthropic.parse_reply(&json!({"content": [], "usage": usage}).to_string());
    assert_eq!([chat, claude].map(|reply| reply.unwrap().usage().unwrap().total_tokens()), [940; 2]);
}

#[tokio::test]
async fn a_setting_moves_a_results_image_to_a_user_message() {
    for provider in providers() {
        let reply = Sample::new(provider).call("a", "chart", r#"{"media_type":"image/png"}"#).reply();
        let mut conversation = Conversation::new().with_user("U");
        conversation.push_reply(&reply);
        conversation.push_result(dispatch_all(&shop().0, &reply).await.remove(0)).unwrap();
        let quirks = Quirks::default().with(Quirk::NoImagesInResults);
        let text = Request::new(&conversation).with_quirks(quirks).body(provider, "m").unwrap();
        assert!(text.find("Image 1 follows").unwrap() < text.find("aW1n").unwrap(), "{text}");
        assert_eq!(text.matches("aW1n").count(), 1);
    }
}

#[test]
fn errors_whose_status_misleads_get_their_real_kind_and_cause() {
    let quota = |id| json!({"details": [{"violations": [{"quotaId": id}]}]});
    for (provider, status, error, kind) in [
        (OpenAiChat, 400, json!({"code": "content_filter"}), ModelErrorKind::Filtered),
        (OpenAiChat, 400, json!({"code": "tool_use_failed"}), ModelErrorKind::BadOutput),
        (
            OpenAiChat,
            429,
            json!({"message": "Limit on tokens per day (TPD)"}),
            ModelErrorKind::QuotaExhausted,
        ),
        (Gemini, 400, json!({"details": [{"reason": "API_KEY_INVALID"}]}), ModelErrorKind::Authentication),
        (Gemini, 429, quota("GenerateRequestsPerDayPerProject"), ModelErrorKind::QuotaExhausted),
        (Gemini, 429, quota("GenerateRequestsPerMinutePerProject"), ModelErrorKind::RateLimited),
    ] {
        let error =
            provider.parse_error(status, [("X-Request-Id", "req_1")], &json!({"error": error}).to_string());
        assert_eq!((error.kind(), error.request_id()), (kind, Some("req_1")));
        assert_eq!(error.is_retryable(), kind == ModelErrorKind::RateLimited);
    }
    let routed =
        json!({"error": {"message": "Failed", "metadata": {"raw": "No credit"}}, "request_id": "req_2"});
    let error = OpenAiChat.parse_error(400, [], &routed.to_string());
    assert!(error.to_string().ends_with("Failed: No credit (request req_2)"), "{error}");
}

#[test]
fn the_prompt_cache_marks_the_instructions_the_end_and_the_end_before_many_calls() {
    for (provider, mark) in [(Anthropic, "cache_control"), (Bedrock, "cachePoint")] {
        for (calls, minutes, marks) in [(1, 5, 2), (12, 60, 3)] {
            let sample =
                (0..calls).fold(Sample::new(provider), |sample, n| sample.call(format!("c{n}"), "f", "{}"));
            let conversation = answered(&sample.reply());
            let request = Request::new(&conversation);
            assert!(!request.body(provider, "m").unwrap().contains(mark));
            let text = request.with_prompt_cache(Duration::from_mins(minutes)).body(provider, "m").unwrap();
            assert_eq!(text.matches(mark).count(), marks, "{text}");
            assert_eq!(text.matches(r#""ttl":"1h""#).count(), if minutes > 5 { marks } else { 0 });
        }
    }
    let conversation = Conversation::new().with_user("U");
    let request = Request::new(&conversation).with_prompt_cache(Duration::from_mins(5));
    assert_eq!(body(OpenAiChat, &request).get("cache_control"), None);
    assert_eq!(
        body(OpenAiChat, &request.with_quirks(Quirks::OPENROUTER))["cache_control"]["type"],
        "ephemeral"
    );
}

#[test]
fn a_request_for_another_conversation_loses_nothing() {
    let (long, short) = (Conversation::new().with_user("Long"), Conversation::new().with_user("Short"));
    let options = json!({"temperature": 0});
    let request = Request::new(&long).with_options(&options).with_max_tokens(9);
    assert_eq!(request.options(), [&options]);
    let expected = request.body(Anthropic, "m").unwrap().replace("Long", "Short");
    assert_eq!(request.with_conversation(&short).body(Anthropic, "m").unwrap(), expected);
}

#[test]
fn deltas_tell_reasoning_and_the_arguments_of_calls_whose_ids_will_stay() {
    const ARGUMENTS: &str = r#"{"order_id":"order-1"}"#;
    for provider in providers() {
        let sample = Sample::new(provider).call("a", "f", ARGUMENTS).call("a", "g", "{}").call("", "h", "{}");
        let (mut parser, mut heard) = (StreamParser::new(provider), [const { String::new() }; 4]);
        let listener = |delta: Delta<'_>| match delta {
            Delta::Text(text) => heard[0] += text,
            Delta::Reasoning(text) => heard[1] += text,
            Delta::Call { call_id, tool, .. } => heard[2].extend([call_id, " ", tool]),
            Delta::Arguments { call_id: "a", text, .. } => heard[3] += text,
            other => panic!("{other:?}"),
        };
        parser.push_deltas(sample.stream().as_bytes(), listener).unwrap();
        // The samples of these two send their calls whole.
        let call = if matches!(provider, Gemini | OpenAiResponses) { ["", ""] } else { ["a f", ARGUMENTS] };
        assert_eq!(heard, [TEXT, &sample.reply().reasoning(), call[0], call[1]], "{provider}");
        assert_eq!(heard[1] == "Hmm.", matches!(provider, Anthropic | Gemini | Bedrock));
    }
}

#[test]
fn a_turn_of_another_server_loses_what_this_one_refuses() {
    let turn = |id: &str| {
        let call = json!({"id": id, "function": {"name": "f", "arguments": "{}"}, "extra_content": {"a": 1}});
        let message = json!({"content": "So", "tool_calls": [call], "reasoning": "Hm", "reasoning_content": "Hm",
            "reasoning_details": [{"type": "reasoning.text", "text": "Hm"}]});
        let reply = json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]});
        answered(&OpenAiChat.parse_reply(&reply.to_string()).unwrap())
    };
    let sent =
        |id: &str, quirks| body(OpenAiChat, &Request::new(&turn(id)).with_quirks(quirks))["messages"].take();

    let call = json!({"id": "abcdefghi", "type": "function", "function": {"name": "f", "arguments": "{}"}});
    let plain = json!({"role": "assistant", "content": "So", "tool_calls": [call]});
    assert_eq!(sent("abcdefghi", Quirks::MISTRAL)[2], plain);

    let long = "a".repeat(41);
    for (quirks, id) in
        [(Quirks::OPENAI, "c00000000"), (Quirks::AZURE, "c00000000"), (Quirks::default(), &long)]
    {
        let messages = sent(&long, quirks);
        assert_eq!([&messages[2]["tool_calls"][0]["id"], &messages[3]["tool_call_id"]], [id; 2]);
    }
}

#[test]
fn bedrock_is_never_sent_a_message_of_nothing_but_reasoning() {
    let reasoning = json!({"reasoningContent": {"reasoningText": {"text": "Hm", "signature": "s"}}});
    let with = |text| json!([reasoning, {"text": text}]);
    for (content, messages) in [(json!([reasoning]), 1), (with(" "), 1), (with("Hi"), 2)] {
        let message = json!({"role": "assistant", "content": content});
        let reply = json!({"stopReason": "end_turn", "output": {"message": message}});
        let conversation = answered(&Bedrock.parse_reply(&reply.to_string()).unwrap());
        assert_eq!(
            body(Bedrock, &Request::new(&conversation))["messages"].as_array().unwrap().len(),
            messages
        );
    }
}
