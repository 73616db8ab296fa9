use contract_runtime::{
    Provider,
    provider::{Conversation, ModelErrorKind, ReplyLimits, Request, StopReason, StreamParser, ToolResult},
};
use serde_json::{Value, json};

use crate::{
    captured,
    samples::{FRAGILE, Sample, TEXT, frame, parse_chunks, providers, turn_text},
};

fn sample(provider: Provider) -> Sample {
    Sample::new(provider).call("", "refund", FRAGILE)
}

fn streams() -> Vec<(Provider, String)> {
    providers().map(|provider| (provider, sample(provider).stream())).chain(captured::streams()).collect()
}

/// Where the event with the stop reason ends.
fn end_of_stop_event(stream: &str) -> usize {
    let marks = ["finish_reason\":\"", "stop_reason\":\"", "finishReason", "stopReason", ".completed\""];
    let mark = marks.iter().find_map(|mark| stream.find(mark)).unwrap();
    mark + stream[mark..].find('\n').unwrap()
}

#[test]
fn no_prefix_that_ends_before_the_stop_reason_has_a_call() {
    for (provider, stream) in streams() {
        let (whole, end) = (provider.parse_stream(&stream).unwrap(), end_of_stop_event(&stream));
        for length in 0..=stream.len() {
            let (reply, heard) = parse_chunks(provider, [&stream.as_bytes()[..length]]).unwrap();
            assert!(heard == reply.text() && whole.text().starts_with(&heard), "{provider} at {length}");
            if length < end {
                assert_eq!(
                    (reply.stop_reason(), reply.calls().len()),
                    (StopReason::EndedEarly, 0),
                    "{provider} at {length}"
                );
            } else {
                assert_eq!(
                    (reply.stop_reason(), reply.calls().len()),
                    (whole.stop_reason(), whole.calls().len())
                );
            }
        }
    }
}

#[test]
fn splitting_at_any_byte_gives_the_same_reply() {
    for (provider, stream) in streams() {
        let whole = provider.parse_stream(&stream).unwrap();
        let expected = (whole.clone(), whole.text().to_owned());
        // Chunks of one byte split it everywhere at once.
        for size in 1..=8 {
            assert_eq!(
                parse_chunks(provider, stream.as_bytes().chunks(size)).unwrap(),
                expected,
                "{provider} in {size}s"
            );
        }
        for at in (0..=stream.len()).step_by(37) {
            let halves: [_; 2] = stream.as_bytes().split_at(at).into();
            assert_eq!(parse_chunks(provider, halves).unwrap(), expected, "{provider} at {at}");
        }
    }
}

#[test]
fn a_bom_crlf_and_blank_lines_change_nothing_even_byte_by_byte() {
    for (provider, stream) in streams() {
        let saved = format!("\u{feff}{}\r\n\r\n", stream.replace('\n', "\r\n"));
        let (reply, _) = parse_chunks(provider, saved.as_bytes().chunks(1)).unwrap();
        assert_eq!(reply, provider.parse_stream(&stream).unwrap());
        assert_eq!(reply, provider.parse_stream(&format!("\n\n{}", stream.trim_end())).unwrap());
    }
    for provider in providers() {
        let body = sample(provider).body();
        assert_eq!(provider.parse_reply(&format!("\u{feff}\r\n{body}\r\n")), provider.parse_reply(&body));
    }
}

#[test]
fn text_is_heard_before_the_stream_ends() {
    for provider in providers() {
        let (mut parser, mut heard) = (StreamParser::new(provider), Vec::new());
        for line in sample(provider).stream().lines().filter(|line| !line.is_empty()) {
            parser.push_event(line.trim_start_matches("data: "), |text| heard.push(text.to_owned())).unwrap();
        }
        assert_eq!((heard.len(), heard.concat()), (2, TEXT.into()), "{provider}");
        assert_eq!(parser.finish(|_| {}).unwrap(), sample(provider).reply());
    }
}

#[test]
fn comments_and_unknown_events_are_skipped() {
    for provider in providers() {
        let unknown = frame(provider, [json!({"type": "new", "event_type": "new", "delta": [1], "new": {}})]);
        let noise =
            if provider == Provider::Bedrock { unknown } else { format!(": alive\n\nretry: 5\n{unknown}") };
        let separator = if provider == Provider::Bedrock { "\n" } else { "\n\n" };
        let padded =
            noise.clone() + &sample(provider).stream().replace(separator, &format!("{separator}{noise}"));
        assert_eq!(provider.parse_stream(&padded).unwrap(), sample(provider).reply());
    }
}

#[test]
fn a_damaged_event_fails_the_stream_for_good() {
    for provider in providers() {
        let stream = sample(provider).stream().replacen("Let me", "Let \"me", 1);
        let mut parser = StreamParser::new(provider);
        let error = parser.push(stream.as_bytes(), |_| {}).unwrap_err();
        assert!(
            error.kind() == ModelErrorKind::Malformed && error.message().starts_with("event "),
            "{error}"
        );
        assert_eq!(parser.push(b"", |_| {}), Err(error.clone()));
        assert_eq!(parser.finish(|_| {}), Err(error));
    }
}

#[test]
fn a_stream_past_a_limit_is_refused() {
    for provider in providers() {
        let stream = sample(provider).stream();
        let limits = ReplyLimits::default().with_stream_bytes(stream.len());
        let parse = |limits| {
            let mut parser = StreamParser::with_limits(provider, limits);
            stream.as_bytes().chunks(7).try_for_each(|chunk| parser.push(chunk, |_| {}))?;
            parser.finish(|_| {})
        };
        assert!(parse(limits).is_ok());
        for limits in
            [limits.with_stream_bytes(stream.len() - 1), limits.with_bytes(60), limits.with_calls(0)]
        {
            assert_eq!(parse(limits).unwrap_err().kind(), ModelErrorKind::TooLarge, "{provider} {limits:?}");
        }
    }
}

#[test]
fn too_many_calls_are_refused_before_the_stream_ends() {
    for provider in providers() {
        let stream = sample(provider).call("b", "silent", "{}").stream();
        let push = |calls| {
            StreamParser::with_limits(provider, ReplyLimits::default().with_calls(calls))
                .push(stream.as_bytes(), |_| {})
        };
        assert_eq!((push(2), push(1).unwrap_err().kind()), (Ok(()), ModelErrorKind::TooLarge), "{provider}");
    }
}

#[test]
fn text_that_comes_without_deltas_is_still_heard() {
    let provider = Provider::OpenAiResponses;
    let stream = frame(
        provider,
        [format!(r#"{{"type":"response.completed","response":{}}}"#, sample(provider).body())],
    );
    assert_eq!(parse_chunks(provider, [stream.as_bytes()]).unwrap(), (sample(provider).reply(), TEXT.into()));
}

#[test]
fn a_responses_item_that_never_comes_whole_voids_the_turn() {
    let call = json!({"type": "function_call", "call_id": "a", "name": "silent"});
    let event = |stage: &str| json!({"type": format!("response.output_item.{stage}"), "item": call});
    let last = json!({"type": "response.completed", "response": {"status": "completed", "output": []}});
    let stream = frame(Provider::OpenAiResponses, [event("added"), event("done"), event("added"), last]);
    assert_eq!(
        Provider::OpenAiResponses.parse_stream(&stream).unwrap().stop_reason(),
        StopReason::EndedEarly
    );
}

#[test]
fn blocks_that_must_go_back_are_rebuilt_from_their_deltas() {
    let turn = |provider: Provider, events: &[Value]| {
        let reply = provider.parse_stream(&frame(provider, events)).unwrap();
        serde_json::from_str::<Value>(&turn_text(&reply)).unwrap()
    };
    let blocks = [
        json!({"type": "redacted_thinking", "data": "AAAA"}),
        json!({"type": "thinking", "thinking": "", "signature": "c2ln"}),
        json!({"type": "text", "text": "Cited"}),
    ];
    let start = |block| json!({"type": "content_block_start", "index": u64::MAX, "content_block": block});
    let mut events = Vec::from(blocks.clone().map(start));
    events
        .push(json!({"type": "content_block_delta", "index": u64::MAX, "delta": {"citation": {"url": "u"}}}));
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": "pause_turn"}}));
    let cited = json!({"type": "text", "text": "Cited", "citations": [{"url": "u"}]});
    assert_eq!(turn(Provider::Anthropic, &events)[0]["content"], json!([blocks[0], blocks[1], cited]));

    let redacted = |bytes| json!({"contentBlockDelta": {"contentBlockIndex": 0, "delta": {"reasoningContent": {"redactedContent": bytes}}}});
    let events = [redacted("YQ=="), redacted("Yg=="), json!({"messageStop": {"stopReason": "end_turn"}})];
    assert_eq!(
        turn(Provider::Bedrock, &events)[0]["content"],
        json!([{"reasoningContent": {"redactedContent": "YWI="}}])
    );

    let parts = json!([{"text": "a"}, {"text": "b"}, {"text": "", "thoughtSignature": "c2ln"}]);
    let events = [json!({"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]})];
    assert_eq!(turn(Provider::Gemini, &events)[0]["parts"], json!([{"text": "ab"}, parts[2]]));
}

fn mutate(random: &mut fastrand::Rng, text: &str) -> Vec<u8> {
    const SPLICES: &[&str] =
        &["null", "[]", "{}", "-1", "1e999", "\"\"", "\\ud800", "\n\n", "18446744073709551615", "\u{feff}"];
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        let end = (at + random.usize(..200)).min(bytes.len() - 1).max(at);
        match random.u8(..5) {
            0 => bytes[at] = random.u8(..),
            1 => drop(bytes.drain(at..end)),
            2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
            // Swapping one value for another keeps the JSON whole, and so reaches further.
            _ => {
                let Some(colon) = bytes[at..].windows(2).position(|pair| pair == b"\":") else { continue };
                let start = at + colon + 2;
                let mut values = serde_json::Deserializer::from_slice(&bytes[start..]).into_iter::<Value>();
                values.next();
                let end = start + values.byte_offset();
                drop(bytes.splice(start..end, random.choice(SPLICES).unwrap().bytes()));
            }
        }
    }
    bytes
}

#[test]
fn mutated_input_never_panics_and_what_it_yields_can_be_answered() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut with_calls = 0;
    for (provider, stream) in streams() {
        let body = sample(provider).body();
        for _ in 0..250 {
            let streamed = parse_chunks(provider, mutate(&mut random, &stream).chunks(random.usize(1..500)));
            let whole = provider.parse_reply(&String::from_utf8_lossy(&mutate(&mut random, &body)));
            for reply in [streamed.map(|(reply, _)| reply), whole].into_iter().flatten() {
                assert_eq!(reply.calls().is_empty(), reply.stop_reason() != StopReason::Calls);
                with_calls += reply.calls().len().min(1);
                let mut conversation = Conversation::new().with_user("Hi");
                conversation.push_reply(&reply);
                for call in reply.calls() {
                    conversation.push_result(ToolResult::text(call.id(), "x")).unwrap();
                }
                Request::new(&conversation).body(provider, "m").unwrap();
            }
        }
    }
    assert!(with_calls > 300, "only {with_calls} mutants kept a call");
}

#[test]
fn nothing_after_the_stop_reason_can_bring_a_call() {
    type Stop = fn(&'static str) -> Value;
    let anthropic = |reason| json!({"type": "message_delta", "delta": {"stop_reason": reason}});
    let block = json!({"type": "tool_use", "id": "1", "name": "refund", "input": {}});
    let anthropic_call = json!({"type": "content_block_start", "index": 0, "content_block": block});
    let bedrock = |reason| json!({"messageStop": {"stopReason": reason}});
    let bedrock_call =
        json!({"contentBlockStart": {"start": {"toolUse": {"toolUseId": "1", "name": "refund"}}}});
    let formats: [(_, _, Stop); 2] =
        [(Provider::Anthropic, anthropic_call, anthropic), (Provider::Bedrock, bedrock_call, bedrock)];
    for (provider, call, stop) in formats {
        let parse = |events: &[Value]| provider.parse_stream(&frame(provider, events));
        for events in
            [&[call.clone(), stop("max_tokens"), stop("end_turn")][..], &[stop("end_turn"), call.clone()]]
        {
            assert_eq!(parse(events).unwrap_err().kind(), ModelErrorKind::Malformed, "{events:?}");
        }
        assert_eq!(parse(&[call, stop("tool_use"), stop("tool_use")]).unwrap().calls().len(), 1);
    }
}

#[test]
fn an_event_named_error_is_one_whatever_its_data() {
    let event = "event: error\ndata: {\"message\": \"out of credit\", \"type\": \"insufficient_quota\"}\n\n";
    for provider in providers().filter(|provider| *provider != Provider::Bedrock) {
        let stream = sample(provider).stream();
        let first = stream.split_inclusive("\n\n").next().unwrap();
        let error = provider.parse_stream(&format!("{first}{event}")).unwrap_err();
        assert_eq!((error.kind(), error.message()), (ModelErrorKind::QuotaExhausted, "out of credit"));
    }
}

#[test]
fn server_sent_events_are_read_in_each_spelling_that_the_standard_allows() {
    let comment = format!(": {}", "x".repeat(500));
    let lines = [
        &comment,
        "",
        "event: error",
        "",
        "id: 7",
        "retry: 100",
        "database: no data",
        r#"data:{"choices":[{"index":0,"#,
        "data",
        r#"data: "delta":{"content":" a: b"},"finish_reason":"stop"}]}"#,
        "",
        "data: [DONE]",
        "",
    ];
    for ending in ["\n", "\r", "\r\n"] {
        let stream = lines.join(ending) + ending;
        for size in [1, 2, 5, stream.len()] {
            let mut parser =
                StreamParser::with_limits(Provider::OpenAiChat, ReplyLimits::default().with_bytes(200));
            for chunk in stream.as_bytes().chunks(size) {
                parser.push(chunk, |_| {}).unwrap();
            }
            assert_eq!(parser.finish(|_| {}).unwrap().text(), " a: b", "{ending:?} by {size}");
        }
    }
}
