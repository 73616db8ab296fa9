//! Servers that repeat, restate and postpone what they stream.

use contract_runtime::{
    Provider::{OpenAiChat, OpenAiResponses},
    provider::{Reply, StopReason},
};
use serde_json::{Value, json};

use crate::samples::{frame, turn_text};

const WHOLE: &str = r#"{"city":"Paris"}"#;

fn chat(deltas: impl IntoIterator<Item = Value>) -> Reply {
    let choices =
        deltas.into_iter().map(|delta| json!({"delta": delta})).chain([json!({"finish_reason": "stop"})]);
    OpenAiChat.parse_stream(&frame(OpenAiChat, choices.map(|choice| json!({"choices": [choice]})))).unwrap()
}

fn fragment(id: &str, name: &str, arguments: &str) -> Value {
    json!({"tool_calls": [{"index": 0, "id": id, "function": {"name": name, "arguments": arguments}}]})
}

fn arguments(reply: &Reply) -> Vec<&str> {
    reply.calls().iter().map(contract_runtime::Call::arguments).collect()
}

fn joined(fragments: &[(&str, &str, &str)]) -> Reply {
    chat(fragments.iter().map(|(id, name, arguments)| fragment(id, name, arguments)))
}

#[test]
fn a_chat_call_that_is_said_again_in_any_way_is_one_call() {
    let (head, tail) = (r#"{"city":"Pa"#, r#"ris"}"#);
    let ways: [&[_]; 10] = [
        &[("a", "f", head), ("", "", tail), ("a", "f", WHOLE)],
        &[("a", "f", head), ("", "", tail), ("", "", WHOLE)],
        &[("a", "f", head), ("", "", tail), ("", "f", WHOLE)],
        &[("a", "f", WHOLE), ("a", "f", r#"{ "city": "Paris" }"#)],
        &[("a", "f", WHOLE), ("a", "f", head), ("a", "f", tail), ("a", "f", WHOLE)],
        &[("a", "f", head), ("a", "f", WHOLE)],
        &[("a", "f", "{"), ("", "", head), ("", "", WHOLE)],
        &[("a", "f", "{}"), ("", "", head), ("", "", tail)],
        &[("a", "f", "{}"), ("a", "f", WHOLE)],
        &[("a", "f", WHOLE), ("a", "f", "{}")],
    ];
    for way in ways {
        assert_eq!(arguments(&joined(way)), [WHOLE], "{way:?}");
    }
}

#[test]
fn a_restatement_after_the_finish_leaves_the_turn_finished() {
    let call = json!({"choices": [{"delta": fragment("a", "f", WHOLE)}]});
    let events = [call.clone(), json!({"choices": [{"finish_reason": "tool_calls"}]}), call];
    assert_eq!(arguments(&OpenAiChat.parse_stream(&frame(OpenAiChat, events)).unwrap()), [WHOLE]);
}

#[test]
fn what_may_be_cut_off_or_says_two_things_is_never_made_whole() {
    let ways: [&[_]; 4] = [
        &[("a", "f", r#"{"a":"#), ("", "", r#"{"a":1}"#)],
        &[("a", "f", "{}"), ("", "", r#"{"city":"Pa"#)],
        &[("a", "f", "{}"), ("a", "f", r#"{"ci"#)],
        &[("a", "f", WHOLE), ("", "", r#"{"city":"Rome"}"#)],
    ];
    for way in ways {
        let reply = joined(way);
        assert!(
            arguments(&reply).iter().all(|text| serde_json::from_str::<Value>(text).is_err()),
            "{reply:?}"
        );
    }
    let nested = joined(&[("a", "f", r#"{"a":"#), ("a", "f", r#"{"a":1}"#), ("a", "f", "}")]);
    assert_eq!(arguments(&nested), [r#"{"a":{"a":1}}"#]);
    let two = joined(&[("a", "f", WHOLE), ("a", "f", r#"{"city":"Rome"}"#)]);
    assert_eq!(two.calls().len(), 2);
}

#[test]
fn a_responses_call_is_one_call_with_its_arguments_wherever_they_came() {
    let item =
        |text| json!({"type": "function_call", "id": "fc", "call_id": "a", "name": "f", "arguments": text});
    let stage = |stage, text| json!({"type": format!("response.output_item.{stage}"), "output_index": 0, "item": item(text)});
    let piece =
        |text| json!({"type": "response.function_call_arguments.delta", "item_id": "fc", "delta": text});
    let whole =
        json!({"type": "response.function_call_arguments.done", "output_index": 0, "arguments": WHOLE});
    let last =
        |output| json!({"type": "response.completed", "response": {"status": "completed", "output": output}});
    let (added, empty) = (stage("added", ""), stage("done", ""));
    for events in [
        vec![added.clone(), added.clone(), stage("done", WHOLE), stage("done", WHOLE), last(json!([]))],
        vec![added.clone(), piece("{\"city\":"), piece("\"Paris\"}"), empty.clone(), last(json!([]))],
        vec![added.clone(), piece(WHOLE), piece(WHOLE), stage("done", "{}"), last(json!([]))],
        vec![added.clone(), empty.clone(), whole, last(json!([]))],
        vec![added.clone(), empty.clone(), stage("done", WHOLE), last(json!([]))],
        vec![added.clone(), empty, last(json!([item(WHOLE)]))],
        vec![added, piece(WHOLE), last(json!([item("")]))],
    ] {
        let reply = OpenAiResponses.parse_stream(&frame(OpenAiResponses, &events)).unwrap();
        assert_eq!((reply.stop_reason(), arguments(&reply)), (StopReason::Calls, vec![WHOLE]), "{events:?}");
    }
}

#[test]
fn reasoning_details_are_joined_and_an_empty_reasoning_content_is_kept() {
    let text = |index, text| json!({"type": "reasoning.text", "index": index, "text": text});
    let signature = json!({"type": "reasoning.text", "index": 0, "signature": "s"});
    let encrypted = json!({"type": "reasoning.encrypted", "index": 0, "data": "x"});
    let pieces = [text(0, "a"), text(0, "b"), signature, encrypted.clone(), encrypted.clone(), text(1, "c")];
    let deltas = pieces.map(|piece| json!({"reasoning_details": [piece], "reasoning_content": ""}));
    let reply = chat(deltas.into_iter().chain([json!({"content": "Hi"})]));

    let turn: Value = serde_json::from_str(&turn_text(&reply)).unwrap();
    let first = json!({"type": "reasoning.text", "index": 0, "text": "ab", "signature": "s"});
    assert_eq!(turn[0]["reasoning_details"], json!([first, encrypted, encrypted, text(1, "c")]));
    assert_eq!((&turn[0]["reasoning_content"], &*reply.reasoning()), (&json!(""), "abc"));
}

#[test]
fn a_flood_of_blanks_is_kept_and_a_flood_of_restatements_stays_invalid() {
    let mut pieces = vec![("a", "f", "{")];
    pieces.extend(vec![("", "", " "); 500]);
    pieces.push(("", "", &WHOLE[1..]));
    let padded = format!("{{{}{}", " ".repeat(500), &WHOLE[1..]);
    assert_eq!(arguments(&joined(&pieces)), [&padded]);

    pieces.extend(vec![("", "", "{}"); 500]);
    assert_eq!(arguments(&joined(&pieces)), [padded + &"{}".repeat(500)]);
}
